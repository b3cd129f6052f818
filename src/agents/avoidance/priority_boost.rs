//! How an agent that has nowhere to give way to takes the right of way instead.

use bevy::math::Vec2;

use super::agent::AvoidanceAgent;

/// An agent that is pushed for this many seconds, while no one gets anywhere, is cornered.
pub(super) const CORNERED_AFTER: f32 = 0.75;

/// What an agent adds to its right of way. It keeps that for the rest of its journey.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PriorityBoost {
    pub level: u8,
    /// The level of whoever pushed it last.
    pusher_level: u8,
    /// Where it has been pushed without giving ground, and for how many seconds.
    pinned_at: Vec2,
    pinned_for: f32,
}

impl PriorityBoost {
    /// Notes a substep, and returns whether the agent has just been cornered.
    pub fn note(&mut self, agent: &AvoidanceAgent, seconds: f32) -> bool {
        let (pusher, centre) = (agent.solver.inherited, agent.disc.centre);
        self.pinned_for = self.pinned_for.min(agent.solver.waited);
        if pusher <= agent.right_of_way {
            return false;
        }
        // Restart the timer if an agent with a higher boost starts pushing, or this one has moved. Otherwise
        // agents in a queue would keep raising their boosts over each other.
        if pusher.boost() > self.pusher_level || centre.distance(self.pinned_at) > agent.disc.radius
        {
            self.pinned_at = centre;
            self.pinned_for = 0.0;
        }
        self.pusher_level = pusher.boost();
        self.pinned_for += seconds;
        let is_cornered = self.pinned_for > CORNERED_AFTER;
        if is_cornered {
            self.level = self.pusher_level.saturating_add(1);
            self.pinned_for = 0.0;
        }
        is_cornered
    }
}
