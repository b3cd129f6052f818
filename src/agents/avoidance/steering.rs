//! What the plugin remembers about an agent that steers freely.

use bevy::prelude::*;

use super::{agent::AvoidanceAgent, local_boundary::LocalBoundary, priority_boost::PriorityBoost};
use crate::agents::{
    Arrival, follow::CorridorState, motion::PlannedMotion, remainder::Remainder,
    stuck::StuckDetector,
};

/// An agent's part in a frame of steering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It is on no map, or has no need to steer.
    #[default]
    Absent,
    /// Others go round it. It stands still, or something else moves it.
    Fixed,
    Steered,
}

#[derive(Component, Clone, Debug, Default)]
#[require(PlannedMotion, StuckDetector)]
pub(crate) struct Steering {
    pub(super) role: Role,
    /// Which of the frame's maps it is on.
    pub(super) map: usize,
    /// Its index in the crowd, unless it avoids no one.
    pub(super) crowd_index: Option<usize>,
    /// What its neighbours see of it.
    pub(super) body: AvoidanceAgent,
    pub(super) boundary: LocalBoundary,
    pub(super) corridor: CorridorState,
    pub(super) boost: PriorityBoost,
    /// The size of a cell or, on a network, how far it may stray from its edge.
    pub(super) scale: f32,
    /// The radius of an agent on a network that gave none.
    pub(super) assumed_radius: Option<f32>,
    /// Where it was when the frame began.
    pub(super) frame_start: Vec3,
    pub(super) after_first_substep: Vec3,
    /// What rounding has taken off its moves, now and when the frame began.
    pub(super) remainder: Remainder,
    pub(super) start_remainder: Remainder,
    /// The way it points on the map, if its turns are limited.
    pub(super) heading: Option<Vec2>,
    /// How it has arrived, if it has on this frame.
    pub(super) arrival: Option<Arrival>,
}

impl Steering {
    pub fn heading(&self) -> Option<Vec2> {
        self.heading
    }
}
