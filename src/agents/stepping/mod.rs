//! Agents that move a node at a time, all together, and never share one.

mod agent;
mod clock;
mod component;
mod free_nodes;
mod home;

mod node_path;
mod occupancy;
mod pibt;
mod settling;
mod slide;
mod step;
mod system;
mod terrain;

pub use clock::StepClock;
pub use component::Stepping;
pub(super) use system::step_agents;
