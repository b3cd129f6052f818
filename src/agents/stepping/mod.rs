//! Agents that move a cell at a time, all together, and never share one.

mod board;
mod clock;
mod pace;
mod piece;
mod planner;
mod trail;

pub use clock::StepClock;
pub(super) use pace::step_agents;
pub use piece::Stepping;
