//! When to plan again for a target that moves, and when it has been reached.

use bevy::prelude::*;

use crate::{model::Reach, nav_graph::NavGraph};

/// A moving target is planned for again once it has moved this share of its distance.
const SLACK: f32 = 0.1;

/// The fewest ticks between plans for a moving target. It must also keep still for this long to have
/// stopped, since one that moves on a fixed step rests between steps.
const REPATH_INTERVAL: u64 = 6;

/// What a request knows of the entity that it follows. Positions are at the map's own height.
pub(super) struct Pursuit {
    target: Vec3,
    /// The tick from which the target has stopped, unless it moves again.
    stops_at: u64,
    has_stopped: bool,
    /// Whether the follower is as near as it asked to be, or as far.
    is_met: bool,
    /// Where the target was for the last search, and the tick of that.
    asked: (Vec3, u64),
    /// Where the target was for the route that stands.
    pub aim: Option<Vec3>,
}

pub(super) struct Follower {
    pub position: Vec3,
    pub route_end: Option<Vec3>,
    /// Whether it is an agent that has run out of route.
    pub is_waiting: bool,
}

/// NaN is never equal to itself, and must not be asked about on every frame.
fn is_same(a: Vec3, b: Vec3) -> bool {
    a == b || !a.is_finite() && !b.is_finite()
}

impl Pursuit {
    pub fn new(target: Vec3) -> Self {
        Self {
            target,
            stops_at: 0,
            has_stopped: true,
            is_met: false,
            asked: (target, 0),
            aim: None,
        }
    }

    /// Takes in one tick, and returns whether to plan again.
    pub fn watch(
        &mut self,
        target: Vec3,
        follower: Follower,
        reach: Reach,
        nav: &NavGraph,
        tick: u64,
    ) -> bool {
        if !is_same(std::mem::replace(&mut self.target, target), target) {
            self.stops_at = tick + REPATH_INTERVAL;
        }
        let meets = |point: Vec3| {
            let gap = target - point;
            let shares_floor = nav.grid().is_none() || gap.dot(nav.plane().up()) == 0.0;
            match reach {
                Reach::Within(distance) => shares_floor && gap.length() <= distance,
                Reach::Beyond(distance) => !shares_floor || gap.length() > distance,
                Reach::At | Reach::NextTo => false,
            }
        };
        (self.has_stopped, self.is_met) = (tick >= self.stops_at, meets(follower.position));
        let (planned, planned_at) = self.asked;
        let is_slight = target.distance(planned) < target.distance(follower.position) * SLACK;
        let is_worth_it = match follower.is_waiting {
            true => !self.is_met,
            false => self.has_stopped || !is_slight && !follower.route_end.is_some_and(meets),
        };
        is_worth_it && tick >= planned_at + REPATH_INTERVAL && !is_same(target, planned)
    }

    pub fn note_search(&mut self, tick: u64) {
        self.asked = (self.target, tick);
    }

    pub fn is_on_target(&self) -> bool {
        self.aim == Some(self.target)
    }

    /// Whether the end of the route is an arrival. On the heels of a moving target it is not, or
    /// there would be one for every step.
    pub fn is_caught(&self) -> bool {
        self.is_met || self.has_stopped && self.is_on_target()
    }
}
