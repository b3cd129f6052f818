//! Maps made of cells.

mod area;
mod bits;
mod canonical;
mod cell;
mod changes;
mod crossings;
mod edits;
mod footprint;
mod geometry;
mod ground;
mod lattice;
mod layout;
mod links;
mod movement;
mod nav_grid;
mod sight;
mod steps;
mod strip;
mod trace;
mod view;

pub(crate) use area::{Area, Effort};
pub(crate) use bits::Bits;
pub(crate) use canonical::{ALL_TURNS, CANONICAL_TURNS};
pub use cell::{GridCell, NavTerrain};
pub(crate) use changes::GridChanges;
pub(crate) use crossings::{Crossing, Crossings};
pub(crate) use footprint::Footprint;
pub(crate) use geometry::Geometry;
pub(crate) use ground::Ground;
#[cfg(feature = "tiled")]
pub(crate) use lattice::outermost;
pub(crate) use lattice::{Lattice, cells_in};
pub use layout::Layout;
pub use links::{LinkId, NavLink};
pub(crate) use movement::{
    CELL_COST, DIAGONAL, DIRECTIONS, Movement, STRAIGHT, direction_of, in_cells,
};
pub use movement::{CornerRule, DiagonalCost, Neighbourhood};
pub use nav_grid::NavGrid;
pub(crate) use steps::{Patch, Steps};
pub(crate) use strip::Strip;
pub(crate) use trace::Trace;
pub(crate) use view::GridView;
