//! Walking a path to the letter, by distance, so that no speed or frame time overshoots a corner.

use bevy::prelude::*;

use super::{
    pass_points,
    walker::{Walker, end_traversal},
};
use crate::{
    agents::{data::AgentDataItem, motion::Milestone, remainder::Remainder, state::Locomotion},
    requests::Adherence,
};

impl Walker<'_> {
    /// Moves the agent's position as far as it can go on this frame, and returns its mean velocity.
    #[inline]
    pub fn walk(self, agent: &mut AgentDataItem) -> (Vec3, Option<Milestone>) {
        let (start, remainder) = (agent.follower.position, *agent.state.remainder);
        let milestone = self.walk_distance(agent, agent.settings.speed * self.seconds);
        let moved = (agent.follower.position - start) + (*agent.state.remainder - remainder);
        let velocity = moved / self.seconds;
        (
            velocity.map(|part| if part.is_finite() { part } else { 0.0 }),
            milestone,
        )
    }

    #[inline]
    fn walk_distance(self, agent: &mut AgentDataItem, mut distance: f32) -> Option<Milestone> {
        if let Some(traversal) = agent.state.traversal {
            (agent.follower.position, agent.state.remainder) =
                step(agent, traversal.to.point, &mut distance);
            if agent.follower.position != traversal.to.point {
                return None;
            }
            end_traversal(agent);
            // Only a link leaves one that steers on its path, and the way on from elsewhere is unchecked.
            if agent.locomotion() == Locomotion::Steered && !traversal.is_link() {
                return None;
            }
        }
        let path = agent
            .path()
            .filter(|_| !agent.follower.cursor.is_waiting())?;
        let current = pass_points(agent, path, |agent, segment| {
            let on_ground = agent.cross_ground(self.nav, segment.to, &mut distance, self.seconds);
            let (reached, remainder) = match on_ground {
                Some(mut stride) => step(agent, segment.to, &mut stride),
                None => step(agent, segment.to, &mut distance),
            };
            let reached = if reached == segment.to {
                reached
            } else {
                self.nav.onto_slope([agent.follower.position, reached])
            };
            if !self.may_advance(agent, path, segment, reached) {
                return false;
            }
            agent.follower.position = reached;
            agent.state.remainder = remainder;
            if reached == segment.to {
                agent.follower.cursor.adherence = Adherence::OnPath;
            }
            reached == segment.to
        });
        match current {
            Some(segment) => self.enter_link(agent, path, segment),
            None => agent
                .arrival()
                .filter(|_| agent.follower.cursor.is_on_path())
                .map(Milestone::End),
        }
    }
}

/// Where `distance` takes the agent towards `to`. What is not used of it is left.
#[inline]
fn step(agent: &AgentDataItem, to: Vec3, distance: &mut f32) -> (Vec3, Remainder) {
    let (from, mut remainder) = (agent.follower.position, agent.state.remainder);
    let way = (to - from) - *remainder;
    let gap = way.length();
    if gap <= *distance || from == to {
        *distance = (*distance - gap).max(0.0);
        return (to, default());
    }
    let reached = remainder.add(from, way * (*distance / gap));
    *distance = 0.0;
    // Rounding must not carry it past the end, where there may be a wall.
    (reached.clamp(from.min(to), from.max(to)), remainder)
}
