//! What the terrain does to an agent: it sets its pace, and the game may stop it at a border.
//!
//! An agent has a [`GroundState`] only while its profile has speeds, or something observes its
//! [`TerrainReached`]. Other agents never look at the ground.

mod announcements;
mod line;

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use smallvec::SmallVec;

use super::{
    TerrainReached,
    data::{AgentData, AgentDataItem},
    idle::Awake,
    motion::PlannedMotion,
};
use crate::{
    model::{Ground, NavProfile, NavTerrain, ObstacleId},
    nav_graph::NavGraph,
    world::{LiveMaps, Maps},
};
use announcements::Announcements;
use line::GroundLine;

#[derive(Clone, Debug)]
pub(super) struct GroundState {
    profile: NavProfile,
    /// The share of its speed that the ground under it allows.
    pace: f32,
    /// The terrain that it counts as on. Right at a border, that is the side that it came from.
    terrain: NavTerrain,
    /// `None` unless it is observed.
    announcements: Option<Announcements>,
}

/// Whose [`TerrainReached`] has an observer.
#[derive(Resource, Default)]
pub(super) struct ObservedAgents {
    all: bool,
    some: EntityHashSet,
}

pub(super) fn find_observed_agents(world: &mut World) {
    let observers = world
        .event_key::<TerrainReached>()
        .and_then(|key| world.observers().try_get_observers(key));
    let observed = observers.map_or_else(default, |observers| ObservedAgents {
        all: !observers.global_observers().is_empty(),
        some: observers.entity_observers().keys().copied().collect(),
    });
    *world.resource_mut() = observed;
}

pub(super) fn sync_ground(
    mut agents: Query<AgentData, Or<(Awake, With<PlannedMotion>)>>,
    observed: Res<ObservedAgents>,
    live: LiveMaps,
    maps: Res<Maps>,
    mut was_needed: Local<bool>,
) {
    let has_speeds = |nav: &NavGraph| nav.profiles().any(|(_, profile)| profile.has_speeds());
    let is_needed =
        observed.all || !observed.some.is_empty() || maps.iter().any(|map| has_speeds(map.nav()));
    if is_needed || *was_needed {
        for mut agent in &mut agents {
            let is_observed = observed.all || observed.some.contains(&agent.entity);
            if let Some(nav) = live.checked(&maps, agent.map_key()) {
                agent.sync_ground(nav, is_observed);
            }
        }
    }
    *was_needed = is_needed;
}

impl AgentDataItem<'_, '_> {
    fn sync_ground(&mut self, nav: &NavGraph, is_observed: bool) {
        let profile = nav.profile(self.state.profile);
        let Some(profile) = profile.filter(|profile| is_observed || profile.has_speeds()) else {
            self.state.ground = None;
            return;
        };
        let (position, is_new_journey) = (self.follower.position, self.has_first_path());
        let terrain = nav.terrain_at(position, &self.ignored_obstacles());
        let ground = self.state.ground.get_or_insert_with(|| {
            Box::new(GroundState {
                profile: profile.clone(),
                pace: 1.0,
                terrain,
                announcements: None,
            })
        });
        if ground.profile != *profile {
            ground.profile = profile.clone();
        }
        ground.pace = profile.speed(terrain);
        ground
            .announcements
            .take_if(|_| is_new_journey || !is_observed);
        if is_observed {
            let announcements = ground.announcements.get_or_insert_default();
            announcements.forget_those_left(position, terrain);
        }
    }

    fn ignored_obstacles(&self) -> SmallVec<[ObstacleId; 2]> {
        let requested = self.request.and_then(|request| request.traveller.ignored);
        self.follower
            .ignored
            .iter()
            .copied()
            .chain(requested)
            .collect()
    }

    /// Its top speed on the ground where it is.
    #[inline]
    pub fn speed(&self) -> f32 {
        let ground = self.state.ground.as_ref();
        ground.map_or(self.settings.speed, |ground| {
            self.settings.speed * ground.pace
        })
    }

    /// The most that its speed may be during this frame, in which it may leave slow ground.
    #[inline]
    pub fn top_speed(&self) -> f32 {
        self.speed().max(self.settings.speed)
    }

    /// Takes in that it has moved since it was synced.
    #[inline]
    pub fn update_pace(&mut self, nav: &NavGraph) {
        if (self.state.ground.as_ref()).is_some_and(|ground| ground.profile.has_speeds()) {
            let terrain = nav.terrain_at(self.follower.position, &self.ignored_obstacles());
            if let Some(ground) = &mut self.state.ground {
                ground.pace = ground.profile.speed(terrain);
            }
        }
    }

    /// The ground from `from` towards `to`, for at most `reach`, if it matters to the agent.
    fn trace(
        &mut self,
        nav: &NavGraph,
        [from, to]: [Vec3; 2],
        reach: f32,
    ) -> Option<(GroundLine, &mut GroundState)> {
        self.state.ground.as_ref()?;
        let ignored = self.ignored_obstacles();
        let ground = self.state.ground.as_deref_mut()?;
        let line = GroundLine::trace(nav, &ignored, ground, [from, to], reach)?;
        Some((line, ground))
    }

    /// How far it gets towards `to` in the time that it takes to go `budget` at its own speed. Takes what
    /// that uses off `budget`. `None` if the ground makes no difference.
    #[inline]
    pub fn cross_ground(
        &mut self,
        nav: &NavGraph,
        to: Vec3,
        budget: &mut f32,
        seconds: f32,
    ) -> Option<f32> {
        let highest_pace = self.state.ground.as_ref()?.profile.highest_speed();
        let (from, next_stride) = (self.follower.position, self.top_speed() * seconds);
        let (line, ground) = self.trace(nav, [from, to], *budget * highest_pace + next_stride)?;
        let wanted = line.distance_for(&ground.profile, *budget);
        let distance = ground.admit(&line, wanted, next_stride);
        if distance < from.distance(to) {
            *budget = 0.0;
            return Some(distance);
        }
        *budget = (*budget - line.effort(&ground.profile)).max(0.0);
        Some(f32::INFINITY)
    }

    /// Where it must stop on its way to `to`, if a border is in the way that the game has yet to hear of.
    /// It expects to go on straight for `next_stride`.
    #[inline]
    pub fn stop_before_border(
        &mut self,
        nav: &NavGraph,
        to: Vec3,
        next_stride: f32,
    ) -> Option<Vec3> {
        self.state.ground.as_ref()?.announcements.as_ref()?;
        let from = self.follower.position;
        let (direction, wanted) = ((to - from).try_normalize()?, from.distance(to));
        let (line, ground) = self.trace(nav, [from, to + direction * next_stride], f32::MAX)?;
        let distance = ground.admit(&line, wanted, next_stride);
        (distance < wanted).then(|| from + direction * distance)
    }

    /// The highest speed from which it can brake in time for the slow ground on its way to `to`.
    #[inline]
    pub fn speed_before_slow_ground(&mut self, nav: &NavGraph, to: Vec3) -> f32 {
        if !(self.state.ground.as_ref()).is_some_and(|ground| ground.profile.has_speeds()) {
            return f32::INFINITY;
        }
        let (settings, from) = (self.settings, self.follower.position);
        let braking_distance = self.speed().powi(2) / settings.acceleration;
        let Some((line, ground)) = self.trace(nav, [from, to], braking_distance) else {
            return f32::INFINITY;
        };
        (line.stretches(&ground.profile))
            .map(|(span, pace)| settings.speed_before(span.start, settings.speed * pace))
            .fold(f32::INFINITY, f32::min)
    }

    /// Announces every border on a step between two nodes, or across a link. Returns whether the game has
    /// yet to hear of any.
    #[inline]
    pub fn announce_step(&mut self, nav: &NavGraph, ends: [Vec3; 2], is_link: bool) -> bool {
        if (self.state.ground.as_ref()).is_none_or(|ground| ground.announcements.is_none()) {
            return false;
        }
        let line = match is_link {
            true => GroundLine::across_link(nav, &self.ignored_obstacles(), ends),
            false => self.trace(nav, ends, f32::MAX).map(|(line, _)| line),
        };
        let announcements = (self.state.ground.as_mut()).and_then(|it| it.announcements.as_mut());
        line.zip(announcements)
            .is_some_and(|(line, announcements)| announcements.announce_all(&line))
    }

    /// Takes in a whole step between two nodes, and returns its mean pace.
    #[inline]
    pub fn take_step(&mut self, nav: &NavGraph, ends: [Vec3; 2]) -> f32 {
        self.trace(nav, ends, f32::MAX)
            .map_or(1.0, |(line, ground)| {
                ground.pass(&line, line.length);
                line.length / line.effort(&ground.profile)
            })
    }

    /// Reports the borders that it has come to since this was last called.
    #[inline]
    pub fn take_terrain_events(&mut self, mut report: impl FnMut(TerrainReached)) {
        if self.state.ground.is_none() {
            return;
        }
        let announcements = (self.state.ground.as_mut()).and_then(|it| it.announcements.as_mut());
        for border in announcements.into_iter().flat_map(Announcements::take_new) {
            report(TerrainReached {
                entity: self.entity,
                terrain: border.terrain,
                is_edge: border.is_edge,
                from: border.sides[0],
                to: border.sides[1],
            });
        }
    }
}

impl GroundState {
    /// Goes `wanted` along `line`, or as much of that as the game has been told of. Returns how far.
    fn admit(&mut self, line: &GroundLine, wanted: f32, next_stride: f32) -> f32 {
        let announcements = self.announcements.as_mut();
        let distance = announcements.map_or(wanted, |it| it.admit(line, wanted, next_stride));
        self.pass(line, distance);
        distance
    }

    fn pass(&mut self, line: &GroundLine, distance: f32) {
        let mut passed = line
            .borders
            .iter()
            .filter(|border| border.distance < distance);
        if let Some(last) = passed.rfind(|border| !border.is_edge) {
            self.terrain = last.terrain;
        }
    }
}
