//! The system that keeps each [`FlowField`] up to date with its goal and its map.

use std::sync::Arc;

use bevy::{prelude::*, tasks::futures_lite::future::poll_once};

use super::{FlowField, cache::CachedField};
use crate::{
    requests::{Execution, Workers},
    task::{block_on, yield_now},
    world::{BackgroundJobs, Maps, NavSettings, OnMap, SpawnOrder},
};

/// The field for [`FlowField::traveller`], which the game reads while the next is built.
#[derive(Clone, Default)]
pub(super) struct PublishedField {
    pub current: Option<Arc<CachedField>>,
    next: Option<Arc<CachedField>>,
    /// The tick on which the last build started.
    build_tick: u64,
    /// The version of the field's own map on the last tick.
    map_version: u64,
}

pub(in crate::requests) fn update_fields(
    mut fields: Query<(&mut FlowField, Option<&OnMap>, &SpawnOrder)>,
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    workers: Res<Workers>,
    mut jobs: ResMut<BackgroundJobs>,
    mut last_goal_id: Local<u32>,
) {
    for (mut field, on_map, _) in fields.iter_mut().sort::<&SpawnOrder>() {
        let (is_changed, key, tick) = (field.is_changed(), OnMap::key(on_map), workers.tick);
        let FlowField {
            goal,
            traveller,
            cache,
            published,
        } = field.bypass_change_detection();
        if is_changed && cache.goal.as_deref() != Some(goal) {
            // Zero stands for no field.
            *last_goal_id = last_goal_id.wrapping_add(1).max(1);
            cache.set_goal(goal.clone(), *last_goal_id);
        }
        cache.remove_outdated(&maps);
        let Some(map) = maps.get(key).filter(|_| cache.goal.is_some()) else {
            published.current = None;
            published.next = None;
            continue;
        };

        let is_map_at_rest = published.map_version == map.version();
        published.map_version = map.version();
        let needs_build = published.current.as_ref().is_none_or(|old| {
            let has_waited = tick >= published.build_tick + u64::from(settings.recheck_interval);
            // A radius of NaN is never equal to itself, and must not start a build on every frame.
            let is_for_another = old.traveller != *traveller && (is_changed || has_waited);
            old.goal_id != cache.goal_id
                || is_for_another
                || old.version != map.version() && (is_map_at_rest || has_waited)
        });
        if needs_build
            && published.next.is_none()
            && let Some(next) =
                cache.get_or_insert(traveller.clone(), goal.reach, key, map, settings.execution)
        {
            build_in_background(&next, &mut jobs);
            published.next = Some(next);
            published.build_tick = tick;
        }

        let is_due = |next: &mut Arc<CachedField>| match settings.execution {
            Execution::Deterministic { delay } => tick >= published.build_tick + u64::from(delay),
            _ => next.is_built(),
        };
        if let Some(next) = published.next.take_if(is_due) {
            let _ = block_on(next.field.get());
            published.current = Some(next);
            field.set_changed();
        }
    }
}

/// The job ends early if nothing else holds the field any more.
fn build_in_background(cached: &Arc<CachedField>, jobs: &mut BackgroundJobs) {
    let weak = Arc::downgrade(cached);
    jobs.add(async move {
        while let Some(cached) = weak.upgrade()
            && poll_once(cached.field.get()).await.is_none()
        {
            yield_now().await;
        }
    });
}
