//! Agents that steer freely near their routes: those that avoid each other, and those with momentum.

mod aim;
mod avoidance;
mod claim;
mod dodge;
mod drive;
mod driver;
mod handling;
mod index;
mod jam;
mod limits;
mod member;
mod pilot;
mod solver;
mod steering;
mod walls;

pub use avoidance::Avoidance;
pub(super) use drive::{drive_agents, enlist_agents};
pub(super) use jam::{Headway, free_jammed_agents};
pub(super) use steering::Steering;
