//! Maps made of points and the edges between them.

mod arcs;
mod changes;
mod graph;
mod quadtree;
mod roads;
mod surroundings;
mod view;

pub(crate) use arcs::Arcs;
pub use graph::{WaypointGraph, WaypointId};
pub use quadtree::{Quadtree, QuadtreeError};
pub(crate) use roads::Roads;
pub(crate) use view::GraphView;
