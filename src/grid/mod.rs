//! Maps made of cells.

mod anchors;
mod area;
mod astar;
mod bits;
mod cached;
mod canonical;
mod changes;
mod components;
mod digital_line;
mod edges;
mod edits;
mod expander;
mod footprint;
mod geometry;
mod goal_cells;
mod ground;
mod hex_bends;
mod jps;
mod kind;
mod lattice;
mod layout;
mod line_cells;
mod link_edges;
mod links;
mod local;
mod metric;
mod movement;
mod moves;
mod nav_grid;
mod octile_lines;
mod origin;
mod overlay;
mod path_builder;
mod path_cells;
mod planner;
mod portal_heuristic;
mod raycast;
mod reduction;
mod resize;
mod resize_changes;
mod shadows;
mod smoothing;
mod stamping;
mod subgoals;
mod surface;
mod swept_line;
mod tactics;
mod tie_breaking;
mod tree_tie_breaking;
mod uniform_dijkstra;
mod view;
mod viewshed;

#[cfg(feature = "tiled")]
pub(crate) use geometry::Geometry;
#[cfg(any(feature = "gizmos", feature = "tiled"))]
pub(crate) use lattice::cells_in;
#[cfg(feature = "tiled")]
pub(crate) use lattice::{Lattice, outermost};

pub use movement::{CornerRule, DiagonalCost, Neighbourhood};
pub use nav_grid::NavGrid;
