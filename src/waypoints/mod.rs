//! Maps made of points and the edges between them.

mod cached;
mod changes;
mod core_labels;
mod expander;
mod graph;
mod links;
mod local;
mod methods;
mod planner;
mod quadtree;
mod spatial;
mod surface;
mod view;

pub(crate) use cached::CachedGraph;
pub use graph::{WaypointGraph, WaypointId};
pub(crate) use methods::path_along;
pub(crate) use planner::GraphPlanner;
pub use quadtree::{Quadtree, QuadtreeError};
pub(crate) use surface::GraphSurface;
pub(crate) use view::GraphView;
