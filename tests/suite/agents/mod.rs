//! Agents that move along their paths.

mod avoidance;
pub mod behaviour;
mod carriers;
mod components;
mod congestion;
mod crowd_arrival;
mod displacement;
mod doors;
mod edges;
mod far_from_origin;
mod heights;
mod idle;
mod jams;
mod links;
mod mazes;
mod momentum;
mod pausing;
mod promises;
mod repathing;
mod stepping;
mod stepping_goals;
mod streaming;
mod stuck;
mod substeps;
mod terrain;
mod velocity;
mod walking;
mod waypoint_edges;

/// Cells (2, 0) and (4, 0) are 14 steps apart, round a wall.
const BEND: &str = "......./.#####./...#...";
