//! When to repath for a target that moves, and when it has been reached.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{PathFollower, PathRequest};
use crate::{
    model::Reach,
    nav_graph::NavGraph,
    world::{GroundHeights, MapHistory, SpawnOrder, WorldTransforms},
};

/// A moving target causes a repath once it has moved this share of its distance from the follower.
pub(super) const REPATH_DISTANCE_SHARE: f32 = 0.1;

/// The fewest ticks between repaths for a moving target. It must also keep still for this long to
/// count as stopped, since one that moves on a fixed step rests between steps.
pub(super) const REPATH_INTERVAL: u64 = 6;

/// Bodies that have touched count as met until they are this many times as far apart.
const PARTED: f32 = 1.5;

/// The most agents that are seen to be a ring.
const MAX_RING: usize = 256;

/// Who follows whom.
#[derive(SystemParam)]
pub(crate) struct Pursuers<'w, 's> {
    agents: Query<'w, 's, (&'static PathRequest, &'static SpawnOrder), With<PathFollower>>,
}

impl Pursuers<'_, '_> {
    /// See [`Sighting::leads_ring`].
    pub(super) fn leads_ring(&self, agent: Entity) -> bool {
        (self.agents.get(agent)).is_ok_and(|(_, &order)| self.is_in_ring_from(agent, order))
    }

    pub(super) fn is_in_ring(&self, agent: Entity) -> bool {
        self.is_in_ring_from(agent, SpawnOrder::default())
    }

    /// Whether its targets lead back to `agent`, by way of none that was spawned before `first`.
    fn is_in_ring_from(&self, agent: Entity, first: SpawnOrder) -> bool {
        let target_of = |&follower: &Entity| {
            let (request, &order) = self.agents.get(follower).ok()?;
            let flees = matches!(request.goal.reach, Reach::Beyond(_));
            request.target.filter(|_| order >= first && !flees)
        };
        std::iter::successors(target_of(&agent), target_of)
            .take(MAX_RING)
            .any(|target| target == agent)
    }
}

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
    /// From the follower to the target.
    distance: f32,
    path_cost: Option<f32>,
    /// Whether the present path is no cheaper than the one before.
    has_stalled: bool,
    /// Whether it is standing still for the rest of its ring to come to it.
    is_standing: bool,
    /// Within this distance it has met its target, which it has touched. See [`Sighting::touches_ring`].
    met_within: Option<f32>,
    /// The last tick on which its goal was not met.
    unmet_tick: u64,
}

/// What a follower is to do on one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PursuitStep {
    GoOn,
    Repath,
    Stand,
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
    /// Whether it is the first of some agents who follow each other in a ring. Each arrives only when its
    /// target has stopped, so one must stop first.
    pub leads_ring: bool,
    /// Whether it is in such a ring, and other bodies let it come no nearer. They jostle, and never quite stop.
    pub touches_ring: bool,
}

/// Where a pursuit takes an entity to be: in map space, and at the map's own height.
pub(super) fn locate_target(
    entity: Entity,
    map: &MapHistory,
    transforms: &WorldTransforms,
    grounds: &GroundHeights,
) -> Option<Vec3> {
    let (nav, point) = (map.nav(), transforms.position(entity)?);
    let point = nav.plane().on_ground(point, grounds.of(entity));
    let point = point - map.space.offset;
    Some(match nav.is_network() {
        true => nav.project(point),
        false => nav.ground_near(point),
    })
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
            distance: 0.0,
            path_cost: None,
            has_stalled: false,
            is_standing: false,
            met_within: None,
            unmet_tick: 0,
        }
    }

    /// Takes in one tick.
    pub fn update(&mut self, sighting: Sighting, tick: u64) -> PursuitStep {
        if !is_same(self.target, sighting.target) {
            self.stops_at = tick + REPATH_INTERVAL;
        }
        self.target = sighting.target;
        self.has_stopped = tick >= self.stops_at;
        self.met_within.take_if(|limit| sighting.distance > *limit);
        if sighting.touches_ring {
            self.met_within.get_or_insert(sighting.distance * PARTED);
        }
        self.is_goal_met = sighting.is_goal_met || self.met_within.is_some();
        if !self.is_goal_met {
            self.unmet_tick = tick;
        }
        let closing_speed = self.distance - sighting.distance;
        self.distance = sighting.distance;

        let is_about_to_meet =
            !sighting.is_waiting && self.distance <= closing_speed * REPATH_INTERVAL as f32;
        let has_met = self.has_stopped || tick >= self.unmet_tick + 2 * REPATH_INTERVAL;
        let should_stand =
            self.is_standing || !self.is_goal_met && (self.has_stalled || is_about_to_meet);
        if sighting.leads_ring && !has_met && should_stand {
            self.is_standing = true;
            PursuitStep::Stand
        } else if self.is_standing {
            self.is_standing = false;
            self.has_stalled = false;
            self.path_cost = None;
            PursuitStep::Repath
        } else if self.needs_repath(sighting, tick) {
            PursuitStep::Repath
        } else {
            PursuitStep::GoOn
        }
    }

    fn needs_repath(&self, sighting: Sighting, tick: u64) -> bool {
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
    pub fn note_path(&mut self, target: Option<Vec3>, cost: f32) {
        self.path_target = target;
        // A flow field may lead to where the target was a moment before the search.
        self.search_target = target.unwrap_or(self.search_target);
        self.has_stalled = self.path_cost.is_some_and(|before| cost >= before);
        self.path_cost = Some(cost);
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
