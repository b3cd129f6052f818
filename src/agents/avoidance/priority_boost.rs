//! How a member that has nowhere to give way to takes the right of way instead.

use bevy::math::Vec2;

use super::agent::AvoidanceAgent;

/// A member that is pushed for this many seconds, while no one gets anywhere, is cornered.
pub(super) const CORNERED_AFTER: f32 = 0.75;

/// A member's claim to right of way, which it keeps for the rest of its order.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PriorityBoost {
    pub level: u8,
    /// The level of whoever pushed it last.
    rival: u8,
    /// Where it has been pushed without giving ground, and for how many seconds.
    spot: Vec2,
    pinned: f32,
}

impl PriorityBoost {
    /// Notes a step, and returns whether the member has just been cornered.
    pub fn note(&mut self, member: &AvoidanceAgent, seconds: f32) -> bool {
        let (pusher, centre) = (member.motion.inherited, member.disc.centre);
        self.pinned = self.pinned.min(member.motion.stillness);
        if pusher <= member.right_of_way {
            return false;
        }
        // A push that is new, or is working, gets its time. Otherwise a queue would outbid itself.
        if pusher.boost() > self.rival || centre.distance(self.spot) > member.disc.radius {
            (self.spot, self.pinned) = (centre, 0.0);
        }
        (self.rival, self.pinned) = (pusher.boost(), self.pinned + seconds);
        let is_cornered = self.pinned > CORNERED_AFTER;
        if is_cornered {
            (self.level, self.pinned) = (self.rival.saturating_add(1), 0.0);
        }
        is_cornered
    }
}
