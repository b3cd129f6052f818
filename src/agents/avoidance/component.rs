//! The component that makes an agent keep clear of others.

use std::time::Duration;

use bevy::prelude::*;

use super::Steering;
use crate::agents::stuck::DEFAULT_PATIENCE;

/// Makes a [`NavAgent`](crate::agents::NavAgent) keep clear of the others that have it, on its map
/// and floor, and of walls.
///
/// Its body is a disc of the agent's radius. An agent with none gets 0.35 of a cell or, on a waypoint
/// graph, the distance that it first covers in a twelfth of a second.
///
/// Of two agents with one priority, an idle one gives way to a moving one, and otherwise the one with
/// farther to go gives way. Where there is no room to pass, it pulls over and waits, and if it is cornered
/// the other does. An agent with no speed, or one that is
/// [`Held`](crate::agents::Held), is never pushed: others go round it, wherever the game moves it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
#[require(Steering)]
#[non_exhaustive]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::agents::crowd::avoidance"]
#[doc(
    alias = "RVO",
    alias = "ORCA",
    alias = "LocalAvoidance",
    alias = "crowd"
)]
pub struct Avoidance {
    /// An agent gives way to any of higher priority, even an idle one. The default is 0.
    pub priority: i16,
    /// How long it comes no nearer its goal before it sends [`Stuck`](crate::agents::Stuck). The default is 3 s.
    pub patience: Duration,
}

impl Default for Avoidance {
    fn default() -> Self {
        Self {
            priority: 0,
            patience: Duration::from_secs_f32(DEFAULT_PATIENCE),
        }
    }
}

impl Avoidance {
    /// Sets [`Self::priority`].
    pub fn with_priority(mut self, priority: i16) -> Self {
        self.priority = priority;
        self
    }

    /// Sets [`Self::patience`].
    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }
}
