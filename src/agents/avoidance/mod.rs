//! Agents that steer freely near their paths: those that avoid each other, and those with momentum.

mod agent;
mod arrival;
mod component;
mod congestion;
mod give_way;
mod homing;
mod jammed;
mod kinematics;
mod linear_program;
mod local_boundary;
mod parallel;
mod preferred_velocity;
mod priority_boost;
mod rest;
mod retreat;
mod solver;
mod spatial_hash;
mod steered_agent;
mod steering;
mod substep;
mod system;
mod velocity_obstacle;

pub use component::Avoidance;
pub(super) use congestion::find_detours;
pub(super) use jammed::{Jammed, release_jammed_agents};
pub(super) use rest::is_crowd_awake;
pub(super) use steering::Steering;
pub(super) use system::steer_agents;
