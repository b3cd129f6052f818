//! What the stages that move an agent hand to the one that applies the move.

use bevy::prelude::*;

use super::{Arrival, LinkReached, TerrainReached, ViaReached};
use crate::requests::PathFollower;

/// An agent's move on one frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    /// Where the entity is to be, at the map's own height. For one that the game moves, it is where
    /// the entity already is, unless it jumps.
    pub position: Vec3,
    pub velocity: Vec3,
    pub milestone: Option<Milestone>,
}

/// What an agent has reached, for the game to be told.
#[derive(Clone, Copy, Debug)]
pub(super) enum Milestone {
    Terrain(TerrainReached),
    Post(ViaReached),
    Link(LinkReached),
    End(Arrival),
}

impl Motion {
    pub fn standing(follower: &PathFollower) -> Self {
        Self {
            position: follower.position,
            velocity: Vec3::ZERO,
            milestone: None,
        }
    }
}

/// The move that steering or stepping has chosen for an agent, until it is applied.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(super) struct PlannedMotion(pub Option<Motion>);
