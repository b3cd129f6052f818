//! What avoiding agents know of each other.

use bevy::math::Vec2;

use super::{priority_boost::CORNERED_AFTER, spatial_hash::Disc};
use crate::{model::ProfileId, nav_graph::NavGraph, world::SpawnOrder};

/// Who gives way to whom: the lower to the higher.
///
/// Of two equals on the move, the one with less far to go leads. Giving way only widens that
/// difference, so no two agents take turns at pushing each other back. Only one that is cornered
/// overturns that order, with a priority boost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RightOfWay(u64);

impl RightOfWay {
    /// Of an agent that cannot be moved.
    pub const FIXED: Self = Self(u64::MAX << 8 | Self::HOPS);
    /// How many agents a push passes through.
    const HOPS: u64 = 12;

    pub fn new(priority: i16, boost: u8, distance_left: Option<f32>) -> Self {
        let urgency = distance_left.map_or(0, |left| u64::from(!left.to_bits()) << 8 | Self::HOPS);
        let boost = distance_left.map_or(0, |_| u64::from(boost));
        Self(u64::from(priority.cast_unsigned() ^ 0x8000) << 48 | boost << 40 | urgency)
    }

    pub fn boost(self) -> u8 {
        (self.0 >> 40) as u8
    }

    pub fn passed_on(self) -> Option<Self> {
        (self.0 & 0xFF > 0).then(|| Self(self.0 - 1))
    }
}

/// The solver's result for one agent, which is also its input on the next substep.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SolverState {
    pub velocity: Vec2,
    /// The velocity that it would have if those who must yield to it were out of its way.
    pub intended_velocity: Vec2,
    /// The right of way of whoever is pushing it.
    pub inherited: RightOfWay,
    /// How far it looks for neighbours beyond the least range, in its own radii.
    pub extra_range: f32,
    /// How much it bears right for oncoming traffic, from 0 to 1.
    pub veer: f32,
    /// The radius of the largest who is close ahead of it and not moving away, or else 0.
    pub blocker_radius: f32,
    /// Whether anyone is near.
    pub has_neighbours: bool,
    /// Whether any of them is under way.
    pub is_in_traffic: bool,
    /// Whether it touches an agent of its goal group who has arrived.
    pub touches_arrived: bool,
    /// Whether it touches the one whom it follows, or one who is on its goal and will not make room.
    pub is_goal_taken: bool,
    /// The seconds since it, or anyone that it is queueing with, last got anywhere.
    pub waited: f32,
}

impl SolverState {
    /// Of an agent that something else moves.
    pub fn moving_at(velocity: Vec2) -> Self {
        Self {
            velocity,
            intended_velocity: velocity,
            ..Self::default()
        }
    }
}

/// An agent, as its neighbours see it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AvoidanceAgent {
    pub disc: Disc,
    pub height: f32,
    /// Its map's index in the frame, if that map has thin walls.
    pub walled_map: Option<u16>,
    pub profile: ProfileId,
    pub speed: f32,
    /// The length of the substep that it is taking, or zero if it is taking none.
    pub seconds: f32,
    pub preferred_velocity: Vec2,
    /// Where it will stop, while it is on its way.
    pub goal: Option<Vec2>,
    pub right_of_way: RightOfWay,
    pub id: u64,
    pub order: SpawnOrder,
    /// Shared by those who have one goal. Those who follow an agent have its id.
    pub goal_group: u64,
    pub has_arrived: bool,
    /// The one of its goal's places that it has arrived at, even while it is pushed off it.
    pub claim: Option<Vec2>,
    /// While it is giving way or being given way to, the most that the radii of two who pass here can add up to.
    pub passing_room: Option<f32>,
    pub solver: SolverState,
    /// Where its walls begin and end in the crowd's list.
    pub walls: [u32; 2],
}

impl AvoidanceAgent {
    /// Whether `other`, who makes for another place of the same goal, must first try to go round it.
    #[inline]
    pub fn holds_place_against(&self, other: &Self) -> bool {
        self.claim.is_some()
            && other.goal.is_some()
            && self.goal_group == other.goal_group
            && other.solver.waited < CORNERED_AFTER
    }

    /// Whether it is on its way, at over half of the speed that it would like.
    #[inline]
    pub fn is_flowing(&self) -> bool {
        self.solver.velocity.dot(self.preferred_velocity)
            > 0.5 * self.preferred_velocity.length_squared()
    }

    /// Whether the two are known to have no room to pass, so that a sidestep would only wedge them.
    #[inline]
    pub fn is_in_single_file(&self, other: &Self) -> bool {
        let lacks_room = |agent: &Self| {
            agent
                .passing_room
                .is_some_and(|room| self.disc.radius + other.disc.radius > room)
        };
        (lacks_room(self) || lacks_room(other)) && other.right_of_way != RightOfWay::FIXED
    }

    /// Whether it heads into `other`, which lies `toward`, more than that does into it. `None` if they meet
    /// head-on, or one is at rest.
    pub fn is_behind(&self, other: &Self, toward: Vec2) -> Option<bool> {
        let (own, theirs) = (self.preferred_velocity, other.preferred_velocity);
        let is_head_on =
            own.dot(toward) >= 0.0 && theirs.dot(toward) <= 0.0 && own.dot(theirs) <= 0.0;
        (own != Vec2::ZERO && theirs != Vec2::ZERO && !is_head_on)
            .then(|| (own + theirs).dot(toward) > 0.0)
    }

    /// Whether a thin wall that neither can pass stands between the two.
    pub fn is_walled_off(&self, other: &Self, nav: &NavGraph) -> bool {
        let ends = [self, other].map(|agent| nav.plane().to_world(agent.disc.centre, agent.height));
        nav.is_walled_between(ends, [self.profile, other.profile])
    }

    pub fn effective_right_of_way(&self) -> RightOfWay {
        self.right_of_way.max(self.solver.inherited)
    }
}
