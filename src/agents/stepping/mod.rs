//! Agents that move a cell at a time, all together, and never share one.

mod agent;
mod clock;
mod graph;
mod node_path;
mod pibt;
mod system;

pub use agent::Stepping;
pub use clock::StepClock;
pub(super) use system::step_agents;
