//! Agents that steer freely near their routes: those that avoid each other, and those with momentum.

mod agent;
mod component;
mod crowd_agent;
mod jam;
mod kinematics;
mod linear_program;
mod local_boundary;
mod path_following;
mod preferred_velocity;
mod priority_boost;
mod solver;
mod spatial_hash;
mod steering;
mod system;
mod velocity_obstacle;

pub use component::Avoidance;
pub(super) use jam::{Headway, free_jammed_agents};
pub(super) use steering::Steering;
pub(super) use system::{enlist_agents, steer_agents};
