//! Maps made of points and the edges between them.

mod astar;
mod cached;
mod changes;
mod clearance;
mod expander;
mod graph;
mod ground;
mod kind;
mod landmarks;
mod links;
mod local;
mod path_builder;
mod planner;
mod quadtree;
mod reduction;
mod spatial;
mod storeys;
mod surface;
mod tactics;
mod view;

pub use graph::WaypointGraph;
pub use quadtree::{Quadtree, QuadtreeError};
