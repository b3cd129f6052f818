//! When to repath for a target that moves, and when it has been reached.

use bevy::prelude::*;

use crate::{model::Reach, nav_graph::NavGraph};

/// A moving target causes a repath once it has moved this share of its distance from the follower.
const REPATH_DISTANCE_SHARE: f32 = 0.1;

/// The fewest ticks between repaths for a moving target. It must also keep still for this long to
/// count as stopped, since one that moves on a fixed step rests between steps.
const REPATH_INTERVAL: u64 = 6;

/// What a request remembers of the entity that it follows. Positions are at the map's own height.
pub(super) struct Pursuit {
    target: Vec3,
    /// The tick from which the target counts as stopped, unless it moves again.
    stops_at: u64,
    has_stopped: bool,
    /// See [`Sighting::is_goal_met`].
    is_goal_met: bool,
    /// Where the target was when the last search started.
    search_target: Vec3,
    search_tick: u64,
    /// Where the target was for the search that gave the present path.
    path_target: Option<Vec3>,
}

/// How a target and its follower stand on one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sighting {
    pub target: Vec3,
    /// From the follower to the target.
    pub distance: f32,
    /// Whether the follower is as near as its goal says, or as far.
    pub is_goal_met: bool,
    /// Whether it would be at the end of its path.
    pub path_meets_goal: bool,
    /// Whether it is an agent with no more path to walk.
    pub is_waiting: bool,
}

/// Whether `point` is within or beyond the distance from `target` that `reach` names, if it names one.
pub(super) fn meets_reach(nav: &NavGraph, point: Vec3, target: Vec3, reach: Reach) -> bool {
    let (limit, is_within) = match reach {
        Reach::Within(limit) => (limit, true),
        Reach::Beyond(limit) => (limit, false),
        Reach::At | Reach::NextTo => return false,
    };
    let (floors, distance) = nav.separation(point, target);
    match is_within {
        true => floors == 0 && distance <= limit,
        false => floors > 0 || distance > limit,
    }
}

/// NaN is never equal to itself, and must not cause a search on every frame.
fn is_same(a: Vec3, b: Vec3) -> bool {
    a == b || !a.is_finite() && !b.is_finite()
}

impl Pursuit {
    pub fn new(target: Vec3) -> Self {
        Self {
            target,
            stops_at: 0,
            has_stopped: true,
            is_goal_met: false,
            search_target: target,
            search_tick: 0,
            path_target: None,
        }
    }

    /// Takes in one tick, and returns whether to repath.
    pub fn update(&mut self, sighting: Sighting, tick: u64) -> bool {
        if !is_same(self.target, sighting.target) {
            self.stops_at = tick + REPATH_INTERVAL;
        }
        self.target = sighting.target;
        self.has_stopped = tick >= self.stops_at;
        self.is_goal_met = sighting.is_goal_met;
        let moved = self.target.distance(self.search_target);
        let is_slight = moved < sighting.distance * REPATH_DISTANCE_SHARE;
        let is_worthwhile = match sighting.is_waiting {
            true => !self.is_goal_met,
            false => self.has_stopped || !is_slight && !sighting.path_meets_goal,
        };
        is_worthwhile
            && tick >= self.search_tick + REPATH_INTERVAL
            && !is_same(self.target, self.search_target)
    }

    pub fn note_search(&mut self, tick: u64) {
        self.search_target = self.target;
        self.search_tick = tick;
    }

    /// Notes that the follower has a new path, which was found for the target at `target`.
    pub fn note_path(&mut self, target: Option<Vec3>) {
        self.path_target = target;
    }

    /// Whether the present path was found for the target at `target`.
    pub fn has_path_to(&self, target: Option<Vec3>) -> bool {
        self.path_target == target
    }

    /// Whether the target is where it was when the present path was found.
    pub fn is_on_target(&self) -> bool {
        self.has_path_to(Some(self.target))
    }

    /// Whether the end of the path is an arrival. Just behind a moving target it is not, or there
    /// would be one for every step.
    pub fn is_caught(&self) -> bool {
        self.is_goal_met || self.has_stopped && self.is_on_target()
    }
}
