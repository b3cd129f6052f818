//! The component that makes an agent step.

use bevy::prelude::*;

use super::agent::StepState;
use crate::model::Place;

/// Makes a [`NavAgent`](crate::agents::NavAgent) move one cell, or one waypoint, on each step of the
/// [`StepClock`](super::StepClock). No two agents that have it ever share a cell or pass through each
/// other: they wait, step aside, or push. One that is pushed off its goal goes back when it can.
///
/// An agent put on a cell that is taken jumps to the nearest free one. The clock sets the pace and
/// not the agent's speed, except that one with no speed stays where it is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
#[require(StepState)]
#[doc(alias = "PIBT", alias = "MAPF", alias = "turn-based")]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::agents::stepping::piece"]
pub struct Stepping {
    /// An agent chooses before those of lower priority, who never push it. The default is 0.
    pub priority: i16,
    /// How many steps it sits out after each move, to be slower than the rest. The default is 0.
    pub rest: u32,
    /// How many steps it fails to move before it sends [`Stuck`](crate::agents::Stuck). The default
    /// is 12.
    pub patience: u32,
    #[reflect(ignore)]
    pub(super) place: Option<Place>,
}

impl Default for Stepping {
    fn default() -> Self {
        Self {
            priority: 0,
            rest: 0,
            patience: 12,
            place: None,
        }
    }
}

impl Stepping {
    /// Sets [`Self::priority`].
    pub fn with_priority(mut self, priority: i16) -> Self {
        self.priority = priority;
        self
    }

    /// Sets [`Self::rest`].
    pub fn with_rest(mut self, rest: u32) -> Self {
        self.rest = rest;
        self
    }

    /// The cell or waypoint that it holds, from the moment that it sets off there. `None` until it
    /// is on a map, and while there is no room for it.
    pub fn place(&self) -> Option<Place> {
        self.place
    }
}
