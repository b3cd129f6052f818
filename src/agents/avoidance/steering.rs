//! What the plugin remembers about an agent that steers freely.

use bevy::prelude::*;

use super::{
    agent::AvoidanceAgent, local_boundary::LocalBoundary, path_following::CorridorState,
    priority_boost::PriorityBoost,
};
use crate::agents::Arrival;

/// An agent's part in a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// It is on no map, or has no need to steer.
    #[default]
    Absent,
    /// It stands still, or something else moves it.
    Fixed,
    Driven,
}

#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Steering {
    pub(super) role: Role,
    /// Which of the frame's maps it is on.
    pub(super) map: usize,
    /// Its turn among those who avoid, unless it does not.
    pub(super) nth: Option<usize>,
    pub(super) member: AvoidanceAgent,
    pub(super) walls: LocalBoundary,
    pub(super) corridor: CorridorState,
    /// The size of a cell or, on a waypoint graph, how far it may stray from its edge.
    pub(super) scale: f32,
    /// The radius of an agent on a waypoint graph that gave none.
    pub(super) assumed_radius: Option<f32>,
    /// Where it was when the frame began, and after the frame's first step.
    pub(super) origin: Vec3,
    pub(super) first_stop: Vec3,
    /// The way it points on the map, if its turns are limited.
    pub(crate) heading: Option<Vec2>,
    pub(super) stuck: StuckDetector,
    pub(super) arrival: Option<Arrival>,
}

/// Tells whether an agent is getting anywhere.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StuckDetector {
    /// The least distance that it has had left to go.
    pub best: f32,
    /// The seconds since that last fell.
    pub stall: f32,
    /// Where it was when it last counted as moving.
    spot: Vec2,
    has_complained: bool,
    pub boost: PriorityBoost,
    /// How often it has been cornered since `best` last fell.
    cornerings: u8,
}

impl StuckDetector {
    /// Notes a step of a member that has `left` to go.
    pub fn note(&mut self, member: &mut AvoidanceAgent, left: f32, seconds: f32) {
        // A slow agent is given the time that it needs.
        let stride = member.disc.radius.min(member.speed * 0.25);
        self.stall += seconds;
        member.motion.stillness += seconds;
        if left < self.best - stride {
            (self.best, self.stall, self.cornerings) = (left, 0.0, 0);
        }
        if self.stall == 0.0 || member.disc.centre.distance(self.spot) > member.disc.radius * 4.0 {
            (self.spot, member.motion.stillness) = (member.disc.centre, 0.0);
            self.has_complained &= self.is_shuttling();
        }
        if self.boost.note(member, seconds) {
            self.cornerings = self.cornerings.saturating_add(1);
        }
    }

    /// Two who cannot pass push each other to and fro, which is moving but gets them nowhere.
    fn is_shuttling(&self) -> bool {
        self.cornerings > 1
    }

    /// Whether it has only now got nowhere for longer than `patience`.
    pub fn runs_out(&mut self, member: &AvoidanceAgent, patience: f32) -> bool {
        let waited = match self.is_shuttling() {
            true => self.stall,
            false => member.motion.stillness,
        };
        waited > patience && !std::mem::replace(&mut self.has_complained, true)
    }
}
