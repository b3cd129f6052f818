//! Going back to a goal that others have pushed an agent off, after it has arrived.

use bevy::prelude::*;

use super::{agent::RightOfWay, steered_agent::SteeredAgentItem, substep::Substep};
use crate::{
    agents::{Arrival, goal_area::Destination},
    model::{GoalArea, Reach, Surface},
    requests::PathRequest,
};

/// An agent that has been pushed waits until it has been left alone for this many seconds.
const REST: f32 = 0.5;
/// It gives up an attempt after coming no nearer for this many seconds.
const PATIENCE: f32 = 2.0;
/// The attempts that it makes between pushes by agents that have somewhere to go. The limit brings
/// agents to rest whose goals are too close together for all to stand on.
const MAX_ATTEMPTS: u8 = 4;
/// It does not go back for less than this share of its radius.
const TOLERANCE: f32 = 0.25;
/// The most bends that it remembers having been pushed round.
const MAX_BENDS: usize = 64;
/// For its right of way it counts as having this many more cells to go than it has, so that it gives
/// way to all who have a request.
const HANDICAP: f32 = 10_000.0;

/// The goal that an agent has arrived at.
#[derive(Clone, Debug)]
pub(super) struct Home {
    destination: Destination,
    /// The way back, nearest last: points that it has been pushed past, each in sight of the next.
    bends: Vec<Vec3>,
    last_position: Vec3,
    /// Whether steering has moved it. If not, any move was the game's, which it does not undo.
    was_pushed: bool,
    rested_for: f32,
    attempts_left: u8,
    attempt: Option<Attempt>,
}

#[derive(Clone, Copy, Debug)]
struct Attempt {
    least_distance: f32,
    stalled_for: f32,
}

impl Home {
    /// Puts off going back, at no cost in attempts.
    pub fn postpone(&mut self) {
        self.attempts_left = MAX_ATTEMPTS;
        self.attempt = None;
        self.rested_for = 0.0;
    }

    /// Whether it will make no attempt unless it is pushed again.
    pub fn is_settled(&self) -> bool {
        self.attempt.is_none()
            && (!self.was_pushed || self.attempts_left == 0 || self.rested_for > REST)
    }

    /// The point that it will go back to, unless anywhere in a range will do.
    pub fn own_place(&self) -> Option<Vec3> {
        let is_range = self
            .destination
            .area
            .as_ref()
            .is_some_and(GoalArea::is_range);
        (!is_range).then_some(self.destination.end)
    }

    /// Its place, if its goal has others that those who come later could take instead.
    pub fn claim(&self) -> Option<Vec3> {
        self.own_place()
            .filter(|_| !self.destination.is_single_point())
    }

    /// Keeps the way back in sight of an agent that has moved to `position`.
    fn track(&mut self, surface: &dyn Surface, position: Vec3) {
        let sees = |point| surface.can_steer_to(position, point, f32::MAX);
        let before_last = match self.bends[..] {
            [] => None,
            [_] => Some(self.destination.end),
            [.., point, _] => Some(point),
        };
        if before_last.is_some_and(sees) {
            self.bends.pop();
        } else if self.attempt.is_none() && self.bends.len() < MAX_BENDS && !sees(self.next_point())
        {
            self.bends.push(self.last_position);
        }
        self.last_position = position;
    }

    fn next_point(&self) -> Vec3 {
        self.bends.last().copied().unwrap_or(self.destination.end)
    }

    fn distance_from(&self, position: Vec3) -> f32 {
        let points = [position]
            .into_iter()
            .chain(self.bends.iter().rev().copied())
            .chain([self.destination.end]);
        points
            .clone()
            .zip(points.skip(1))
            .map(|(from, to)| from.distance(to))
            .sum()
    }

    /// Where to head for. Others may stand on the path's end, but a goal with a range has room farther in.
    fn aim(&self, surface: &dyn Surface, position: Vec3, reach: f32) -> Vec3 {
        let area = self
            .destination
            .area
            .as_ref()
            .filter(|area| matches!(area.reach, Reach::Within(_)) && self.bends.is_empty());
        let centre = area.and_then(|area| area.centres.first().copied());
        centre
            .filter(|&centre| surface.can_steer_to(position, centre, reach))
            .unwrap_or(self.next_point())
    }
}

impl SteeredAgentItem<'_, '_> {
    /// Remembers its goal as it arrives, unless it is one of a crowd round a single point.
    pub(super) fn set_home(&mut self, arrival: Arrival) {
        let is_short = arrival == Arrival::Crowd;
        // On its way it could come to rest where it may not end.
        let may_go_on = |request: &PathRequest| request.traveller.occupied.is_empty();
        let is_own = !is_short
            || !self.steering.body.solver.touches_arrived
                && self.agent.request.is_some_and(may_go_on)
                && self.agent.target().is_none();
        let destination = self
            .agent
            .destination()
            .filter(|_| is_own && self.priority().is_some());
        self.steering.was_crowded_out = is_short;
        self.steering.boost = default();
        self.steering.home = destination.map(|destination| {
            Box::new(Home {
                destination,
                bends: Vec::new(),
                last_position: self.agent.follower.position,
                was_pushed: is_short,
                rested_for: 0.0,
                attempts_left: MAX_ATTEMPTS,
                attempt: None,
            })
        });
    }

    /// Forgets its home if the game has taken it elsewhere, or has given it another request.
    #[inline]
    pub(super) fn check_home(&mut self, is_external: bool, seconds: f32) {
        let Some(home) = &self.steering.home else {
            return;
        };
        let (radius, position) = (self.steering.radius(), self.agent.follower.position);
        let farthest_push = if home.was_pushed {
            self.agent.top_speed() * seconds * 2.0 + radius
        } else {
            radius
        };
        let is_taken_away = position.distance(home.last_position) > farthest_push
            || !self.agent.is_moved_by_game() && position != self.steering.last_in_sight;
        if is_external || is_taken_away || !self.agent.has_arrived() {
            self.steering.home = None;
        }
    }

    /// Sets its preferred velocity, if it is on its way home. Returns the distance that its right of
    /// way then goes by.
    #[inline]
    pub(super) fn head_home(&mut self, surface: &dyn Surface, substep: &Substep) -> Option<f32> {
        self.steering.home.as_ref()?;
        let (priority, reach) = (self.priority()?, self.arrival_reach());
        let (nav, position) = (substep.nav(&self.steering), self.agent.follower.position);
        let steering = &mut *self.steering;
        let (home, body) = (steering.home.as_deref_mut()?, &mut steering.body);
        let is_shared = match home.destination.is_single_point() {
            true => body.solver.touches_arrived,
            false => substep
                .arrived
                .get(&body.goal_group)
                .is_some_and(|group| group.is_full_for(body.disc.radius)),
        };
        if is_shared {
            steering.home = None;
            return None;
        }
        let is_moving = body.solver.velocity != Vec2::ZERO;
        home.was_pushed |= is_moving;
        if position != home.last_position && home.was_pushed {
            home.track(surface, position);
        }
        let handicap = HANDICAP * steering.scale;
        if body.solver.inherited > RightOfWay::new(priority, 0, Some(handicap / 2.0)) {
            home.postpone();
        }
        let Some(attempt) = &home.attempt else {
            let is_pushed = body.solver.inherited != RightOfWay::default();
            home.rested_for = if is_pushed {
                0.0
            } else {
                home.rested_for + substep.seconds
            };
            let is_away = || {
                !home
                    .destination
                    .contains(nav, position, reach.max(body.disc.radius * TOLERANCE))
            };
            if home.was_pushed && home.attempts_left > 0 && home.rested_for > REST && is_away() {
                home.attempts_left -= 1;
                home.attempt = Some(Attempt {
                    least_distance: f32::INFINITY,
                    stalled_for: 0.0,
                });
            }
            return None;
        };
        let distance = home.distance_from(position);
        let aim = home.aim(surface, position, body.disc.radius * 4.0);
        // It goes a little way into a range, so that the next nudge does not take it out.
        let behind = position + (position - aim).normalize_or_zero() * body.disc.radius * 0.5;
        let is_home = home.destination.contains(nav, position, reach)
            && (distance <= reach || home.destination.contains(nav, behind, 0.0));
        if is_home || attempt.stalled_for > PATIENCE {
            home.attempt = None;
            home.rested_for = 0.0;
            return None;
        }
        let left = if aim == home.next_point() {
            distance
        } else {
            position.distance(aim)
        };
        home.attempt = Some(
            match left < attempt.least_distance - body.disc.radius * TOLERANCE {
                true => Attempt {
                    least_distance: left,
                    stalled_for: 0.0,
                },
                false => Attempt {
                    stalled_for: attempt.stalled_for + substep.seconds,
                    ..*attempt
                },
            },
        );
        let flat = |point| nav.plane().to_map(point).0;
        let speed = body
            .speed
            .min(left / substep.seconds)
            .min(self.agent.settings.speed_before(left, 0.0));
        body.preferred_velocity = flat(aim - position).normalize_or_zero() * speed;
        body.goal = Some(flat(aim));
        steering.corridor.to_aim = position.distance(aim);
        Some(handicap + left)
    }
}
