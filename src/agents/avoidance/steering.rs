//! What the plugin remembers about an agent that steers freely.

use bevy::prelude::*;

use super::{
    agent::AvoidanceAgent, give_way::GiveWay, homing::Home, local_boundary::LocalBoundary,
    priority_boost::PriorityBoost,
};
use crate::agents::{Arrival, follow::CorridorState, motion::PlannedMotion, remainder::Remainder};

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
#[require(PlannedMotion)]
pub(crate) struct Steering {
    pub(super) role: Role,
    /// Which of the frame's maps it is on.
    pub(super) map: usize,
    /// Its index in the crowd, unless it avoids no one.
    pub(super) crowd_index: Option<usize>,
    /// What its neighbours see of it.
    pub(super) body: AvoidanceAgent,
    pub(super) boundary: LocalBoundary,
    /// Whether walls took most of its preferred velocity on the last substep.
    pub(super) is_against_wall: bool,
    pub(super) corridor: CorridorState,
    pub(super) boost: PriorityBoost,
    /// `None` unless it has met someone whom it has no room to pass.
    pub(super) give_way: Option<Box<GiveWay>>,
    /// The size of a cell or, on a network, how far it may stray from its edge.
    pub(super) scale: f32,
    /// The radius of an agent on a network that gave none.
    pub(super) assumed_radius: Option<f32>,
    /// For how much of this frame steering has moved it.
    pub(in crate::agents) seconds_used: f32,
    /// Where it was when the frame began.
    pub(super) frame_start: Vec3,
    /// What rounding has taken off its moves, now and when the frame began.
    pub(super) remainder: Remainder,
    pub(super) start_remainder: Remainder,
    /// For one that the game moves, the last point of the frame that it can go straight to.
    pub(super) last_in_sight: Vec3,
    /// Into how many substeps it would cut this frame.
    pub(super) substeps: u32,
    /// Into how many parts it cuts each substep, since it is fast and has no one near.
    pub(super) parts: u32,
    pub(super) journey: Journey,
    /// That of its last path. See `RequestState::goal_version`.
    pub(super) goal_version: u32,
    /// Where it has arrived, while it would go back there.
    pub(super) home: Option<Box<Home>>,
    /// Whether it last arrived short of its goal, for want of room.
    pub(super) was_crowded_out: bool,
    /// The way it points on the map, if its turns are limited.
    pub(super) heading: Option<Vec2>,
    /// How it has arrived, if it has on this frame.
    pub(super) arrival: Option<Arrival>,
}

/// What an avoiding agent remembers on its way to one goal.
#[derive(Clone, Debug, Default)]
pub(super) struct Journey {
    /// The share of its preferred velocity that it has lately lost to others.
    pub slowdown: f32,
    /// The seconds until it may next look for a way round others.
    pub until_detour: f32,
    /// How often it has looked for a free part of its goal, and whether it wants to now.
    pub free_end_searches: u8,
    pub wants_free_end: bool,
    /// Whether it holds back from an end that is taken, so as not to push the other off it.
    pub is_waiting_for_end: bool,
    /// Its way back from a place that it was crowded out on and may not end on, last point first.
    pub retreat: Vec<Vec3>,
}

impl Steering {
    /// Whether it, or anyone that it is queueing behind, has moved well within the last `seconds`.
    pub fn is_in_moving_queue(&self, seconds: f32) -> bool {
        self.body.solver.has_neighbours && self.body.solver.waited < seconds * 0.9
    }

    /// The radius of its body.
    pub fn radius(&self) -> f32 {
        self.body.disc.radius
    }

    pub fn heading(&self) -> Option<Vec2> {
        self.heading
    }
}
