//! Maps made of points and the edges between them.

mod graph;
mod roads;
mod surroundings;
mod view;

pub use graph::{WaypointGraph, WaypointId};
pub(crate) use roads::Roads;
pub(crate) use view::{Arcs, GraphView};
