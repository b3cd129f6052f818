//! Maps made of cells.

mod area;
mod astar;
mod bits;
mod cached;
mod canonical;
mod changes;
mod components;
mod edits;
mod expander;
mod footprint;
mod geometry;
mod goal_cells;
mod jps;
mod lattice;
mod layout;
mod line_cells;
mod link_edges;
mod links;
mod local;
mod methods;
mod metric;
mod movement;
mod nav_grid;
mod octile_lines;
mod path_builder;
mod path_cells;
mod planner;
mod portal_heuristic;
mod raycast;
mod smoothing;
mod subgoals;
mod surface;
mod swept_line;
mod uniform_dijkstra;
mod view;

pub(crate) use cached::CachedGrid;

pub(crate) use footprint::Footprint;
pub(crate) use geometry::Geometry;
#[cfg(feature = "tiled")]
pub(crate) use lattice::outermost;
pub(crate) use lattice::{Lattice, cells_in};
pub use layout::Layout;
pub(crate) use link_edges::LinkEdges;
pub use links::{LinkId, NavLink};
pub(crate) use movement::Movement;
pub use movement::{CornerRule, DiagonalCost, Neighbourhood};
pub use nav_grid::NavGrid;
pub(crate) use octile_lines::Bends;
pub(crate) use path_builder::CellPath;

pub(crate) use planner::GridPlanner;
pub(crate) use surface::GridSurface;
pub(crate) use uniform_dijkstra::{is_uniform_grid, uniform_dijkstra};
pub(crate) use view::GridView;
