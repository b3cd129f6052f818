//! The system that keeps each [`FlowField`] up to date with its goal and its map.

use std::{mem, sync::Arc};

use bevy::prelude::*;

use super::{FieldState, FlowField};
use crate::{
    model::{Goal, Place, Traveller},
    nav_graph::NavGraph,
    requests::{Workers, pursuit::locate_target},
    world::{
        BackgroundJobs, GroundHeights, MapHistory, Maps, NavSettings, OnMap, SpawnOrder,
        WorldTransforms,
    },
};

/// On a map of so few nodes, a whole field is quick enough to build as it is first read.
const TINY_MAP_NODES: usize = 128 * 128;

impl FieldState {
    /// Takes in what the game has changed.
    fn observe(&mut self, field: &FlowField, map: Option<&MapHistory>) {
        self.on_map.update(field, map);
        let new = self.on_map.goal(field);
        let is_known = |(goal, target): &(Arc<Goal>, _)| {
            // A goal at NaN is never equal to itself.
            let is_nan = |goal: &Goal| !goal.eq(goal);
            *target == field.target && (**goal == *new || is_nan(goal) && is_nan(new))
        };
        if !self.wanted.as_ref().is_some_and(is_known) {
            let goal = Arc::new(new.clone());
            self.published.goal = field.target.is_none().then(|| goal.clone());
            self.wanted = Some((goal, field.target));
        }
    }

    /// Whether the game's field is left unbuilt until it is first read, and built at that moment. In
    /// lockstep, a peer that has drawn it must not get it sooner than another.
    fn defers(&self, nav: &NavGraph) -> bool {
        !self.published.has_been_read()
            && (nav.nodes() <= TINY_MAP_NODES || self.execution.is_deterministic())
    }

    /// Whether to keep a whole field for the game to read. One with no followers is probably for that, but
    /// must leave room for all `fields` and their successors.
    fn should_publish(&self, nav: &NavGraph, fields: usize, is_new: bool) -> bool {
        let is_affordable = nav.whole_field_bytes() * fields <= nav.field_budget() / 2;
        self.published.has_been_read()
            || self.defers(nav)
            || !is_new && !self.has_had_followers && is_affordable
    }

    /// Aims the published field at a target, when that has come to another place.
    fn aim_at(&mut self, goal: &Goal, point: Vec3, nav: &NavGraph) {
        let surface = nav.navigator(Traveller::point()).surface(None);
        let node_of = |place: Place| surface.as_ref().ok()?.anchor(place);
        let is_there = |old: &Arc<Goal>| node_of(old.places()[0]) == node_of(point.into());
        if !self.published.goal.as_ref().is_some_and(is_there) {
            self.published.goal = Some(Arc::new(goal.moved_to(point.into())));
        }
    }
}

pub(in crate::requests) fn update_fields(
    mut fields: Query<(
        Entity,
        Option<&mut FlowField>,
        &mut FieldState,
        Option<&OnMap>,
        &SpawnOrder,
    )>,
    (transforms, grounds): (WorldTransforms, GroundHeights),
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    workers: Res<Workers>,
    mut jobs: ResMut<BackgroundJobs>,
    mut last_goal_id: Local<u32>,
) {
    let (tick, execution) = (workers.tick, settings.execution);
    let count = fields.iter().filter(|item| item.1.is_some()).count();
    let mut outdated = Vec::new();
    let mut building = 0;
    for (entity, field, mut state, on_map, _) in fields.iter_mut().sort::<&SpawnOrder>() {
        let Some(mut field) = field else {
            if state.wanted.is_some() {
                jobs.free(mem::take(&mut *state));
            }
            continue;
        };
        let (state, is_new) = (&mut *state, field.is_added());
        state.tick = tick;
        state.execution = execution;
        let map = maps.get(OnMap::key(on_map));
        if field.is_changed() || state.wanted.is_none() || !state.on_map.is_for(map) {
            state.observe(&field, map);
        }
        if let Some(map) = map {
            field.bypass_change_detection().carried = state.on_map.carried(map);
        }
        state.catch_up(&mut last_goal_id);
        state.cache.lockstep_fields = execution.is_deterministic().then_some(count);
        state.cache.free_outdated(&maps, tick, &mut jobs);

        (state.published).show(&mut field.bypass_change_detection().published);

        let is_published = |nav| state.should_publish(nav, count, is_new);
        let Some(map) = map.filter(|map| is_published(map.nav())) else {
            state.published.withdraw(&mut jobs);
            continue;
        };
        let locate = |target| locate_target(target, map, &transforms, &grounds);
        if let Some(point) = field.target.and_then(locate) {
            state.aim_at(&field.goal, point, map.nav());
        }
        let published = &mut state.published;
        let has_waited = tick >= published.build_tick + u64::from(settings.recheck_interval);
        if published.is_outdated(state.on_map.traveller(&field), map, has_waited) {
            outdated.push((published.build_tick, entity, map));
        }
        building += usize::from(published.is_building());
    }

    // Those that do not fit beside their successors are rebuilt one at a time, the oldest first.
    outdated.sort_by_key(|&(build_tick, ..)| build_tick);
    for (_, entity, map) in outdated {
        let Ok((_, Some(field), mut state, ..)) = fields.get_mut(entity) else {
            continue;
        };
        let is_deferred = state.defers(map.nav());
        let bytes = map.nav().whole_field_bytes() * (building + 1);
        let has_turn = building == 0 || map.nav().has_room_for_field(bytes);
        if is_deferred || has_turn || execution.is_deterministic() {
            let FieldState {
                published, on_map, ..
            } = &mut *state;
            published.begin(on_map.traveller(&field), map, tick, is_deferred, &mut jobs);
            building += usize::from(!is_deferred);
        }
    }
    for (_, field, mut state, on_map, _) in &mut fields {
        state.published.finish(execution, tick, &mut jobs);
        if let Some(map) = maps.get(OnMap::key(on_map)) {
            state.published.lay_at(map.space.offset);
        }
        if let Some(mut field) = field
            && (state.published).show(&mut field.bypass_change_detection().published)
        {
            field.set_changed();
        }
    }
}
