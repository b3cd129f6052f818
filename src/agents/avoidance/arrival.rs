//! When a steered agent stops: at its goal, or short of it where others leave no room.

use bevy::prelude::*;

use super::{steered_agent::SteeredAgentItem, substep::Substep};
use crate::{agents::Arrival, nav_graph::NavGraph};

/// The share of the ground round a goal that those who have arrived there are taken to cover.
const PACKING: f32 = 0.6;
/// An agent that has come no nearer for this many seconds stops beside its goal group, however far out.
const GIVE_UP_AFTER: f32 = 2.5;
/// An agent waits this many seconds for someone to get off a goal that is its alone.
const WAIT_FOR_OWN_GOAL: f32 = 1.5;
/// How often an agent looks for a free part of its goal before it takes it that there is none.
const MAX_FREE_END_SEARCHES: u8 = 16;

/// Those of one goal group who have arrived.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ArrivedGroup {
    /// The sum of the squares of their radii. It is exact, so the order of adding does not matter.
    pub area: f64,
    /// The radius of the smallest of them who found no room.
    pub least_crowded_out: Option<f32>,
}

impl ArrivedGroup {
    pub fn add(&mut self, other: Self) {
        self.area += other.area;
        let radii = self
            .least_crowded_out
            .into_iter()
            .chain(other.least_crowded_out);
        self.least_crowded_out = radii.reduce(f32::min);
    }

    /// Whether it is known to have no room for a body of `radius`.
    pub fn is_full_for(&self, radius: f32) -> bool {
        self.least_crowded_out.is_some_and(|least| least <= radius)
    }

    /// About how far its bodies would reach in single file, with one of `radius` behind them.
    fn longest_queue(&self, radius: f32) -> f32 {
        let area = self.area as f32;
        2.0 * (area / radius).max(area.sqrt()) + 2.0 * radius
    }
}

impl SteeredAgentItem<'_, '_> {
    /// Whether it is at its goal, or as near as others let it get. If so, notes how it has arrived.
    #[inline]
    pub(super) fn stops_here(&mut self, distance_left: f32, substep: &Substep) -> bool {
        self.steering.journey.is_waiting_for_end = false;
        let (body, is_moved_by_game) = (&self.steering.body, self.agent.is_moved_by_game());
        if distance_left >= body.disc.radius
            && !body.solver.touches_arrived
            && !body.solver.is_goal_taken
        {
            return false;
        }
        let (Some(at_goal), Some(path)) = (self.agent.arrival(), self.agent.path()) else {
            return false;
        };
        let last = path.points().len() - 1;
        let nav = substep.nav(&self.steering);
        let is_short =
            || distance_left > self.steering.scale * 0.01 && self.agent.is_short_of_range(nav);
        let is_at_end = distance_left <= self.arrival_reach()
            && self.agent.follower.cursor.next == last
            && !is_short();
        let arrival =
            if is_at_end || self.is_kept_from_end(distance_left) && self.meets_goal_here(nav) {
                at_goal
            } else if self.is_crowded_out(distance_left, substep) && !self.begin_retreat(nav) {
                Arrival::Crowd
            } else {
                return false;
            };
        // Only on the first substep is an agent that the game moves really where it seems to be.
        // A crowd may hold it back on only the later ones.
        if !is_moved_by_game || substep.is_first || arrival == Arrival::Crowd {
            self.steering.arrival = Some(arrival);
        }
        if is_at_end && !is_moved_by_game {
            self.agent.follower.position = path.points()[last];
            self.steering.body.solver.velocity = Vec2::ZERO;
        }
        true
    }

    /// How near a point it must come to count as there.
    pub(super) fn arrival_reach(&self) -> f32 {
        match self.agent.is_moved_by_game() {
            true => self.steering.radius() * 0.5,
            false => self.steering.scale * 0.01,
        }
    }

    /// Whether it has come up against others who have stopped at or before the end of its path.
    fn is_kept_from_end(&self, distance_left: f32) -> bool {
        let (body, stalled) = (&self.steering.body, self.stuck.since_nearer());
        body.solver.is_goal_taken
            || body.solver.touches_arrived
            || body.solver.has_neighbours && distance_left < body.disc.radius && stalled > 0.5
    }

    fn meets_goal_here(&self, nav: &NavGraph) -> bool {
        let area = self.agent.path().and_then(|path| path.goal_area.as_deref());
        area.is_some_and(|area| nav.is_in_range_of(area, self.agent.follower.position))
    }

    /// Whether there is no room for it at its goal. Where there may be some elsewhere, it asks for a
    /// path there.
    fn is_crowded_out(&mut self, distance_left: f32, substep: &Substep) -> bool {
        if !self.is_kept_from_end(distance_left) {
            return false;
        }
        let steering = &mut *self.steering;
        let (body, stalled) = (&steering.body, self.stuck.since_nearer());
        let group = substep.arrived.get(&body.goal_group);
        let radius = body.disc.radius;
        // One of its group who has stopped far from the goal is only in its way.
        let is_behind_group = body.solver.is_goal_taken
            || group.is_none_or(|group| distance_left < group.longest_queue(radius));
        let area = self.agent.path().and_then(|path| path.goal_area.as_deref());
        if let Some(area) = area.filter(|_| !group.is_some_and(|group| group.is_full_for(radius))) {
            // Within a range those who have arrived can make room by moving farther in.
            let is_range = area.is_range();
            let journey = &mut steering.journey;
            journey.is_waiting_for_end = !is_range && body.solver.is_goal_taken;
            journey.wants_free_end = (is_range || body.solver.is_goal_taken)
                && journey.free_end_searches < MAX_FREE_END_SEARCHES;
            // One that is only held up on its way to a free end has not found that there is no room.
            let has_found_none = self.agent.path().is_some_and(|path| path.has_no_free_end);
            return is_behind_group
                && stalled > GIVE_UP_AFTER * if has_found_none { 1.0 } else { 4.0 };
        }
        let is_following = self.agent.target().is_some();
        if group.is_none() && !is_following {
            return stalled > WAIT_FOR_OWN_GOAL;
        }
        let group_radius = (group.map_or(0.0, |group| group.area as f32) / PACKING).sqrt();
        !body.solver.touches_arrived
            || body.solver.is_goal_taken
            || distance_left < group_radius + radius
            || is_behind_group && stalled > GIVE_UP_AFTER
    }
}
