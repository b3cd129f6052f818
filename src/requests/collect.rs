//! Deciding, each frame, which requests need a search.

use std::sync::Arc;

use bevy::{platform::time::Instant, prelude::*};

use super::{
    Execution, FlowField, Maps, NavSettings, NavStats, OnMap, PathStatus, Workers, WorldTransforms,
    job::{JobHandle, SearchJob},
    pursuit::Pursuit,
    repath::RequestData,
};
use crate::{
    model::{NavPath, PathError},
    search::SearchSettings,
    world::{BackgroundJobs, MapHistory},
};

/// The most routes that one frame sends to be checked for a cheaper one.
const RECHECKS_A_FRAME: u32 = 256;

/// New requests are taken in this many at a time, between looks at the clock.
const INTAKE: u32 = 2048;

pub(crate) fn collect_requests(
    mut requests: Query<RequestData>,
    transforms: WorldTransforms,
    existing: Query<()>,
    mut fields: Query<&mut FlowField>,
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    mut workers: ResMut<Workers>,
    mut background_jobs: ResMut<BackgroundJobs>,
    mut stats: ResMut<NavStats>,
    mut last_search: Local<SearchSettings>,
    mut commands: Commands,
) {
    let began = Instant::now();
    workers.tick += 1;
    let (tick, horizon) = (workers.tick, workers.recheck_horizon);
    // A weight of NaN is never equal to itself.
    let has_new_defaults = settings.is_changed()
        && std::mem::replace(&mut *last_search, settings.search) != settings.search;
    let (default_map, mut rechecks) = (maps.get(None), RECHECKS_A_FRAME);
    let (mut taken_in, mut is_full) = (0u32, false);
    for mut data in &mut requests {
        let key = OnMap::key(data.on_map);
        let map = key.map_or(default_map, |_| maps.get(key));
        let version = map.map_or(0, MapHistory::version);
        if !has_new_defaults && data.is_undisturbed(key, version) {
            continue;
        }
        // The rest of a burst waits for the next frame, unless it is urgent.
        if data.state.asked.is_none() && data.request.priority <= 0 {
            if is_full {
                continue;
            }
            taken_in += 1;
            is_full = taken_in.is_multiple_of(INTAKE)
                && !settings.execution.is_deterministic()
                && began.elapsed() > settings.frame_budget / 4;
        }
        if let Some(field) = data.request.field {
            data.notice_field(fields.get(field).map_or(0, FlowField::goal_id));
        }
        data.notice_request(key, has_new_defaults);
        if (data.state.seen != version || data.state.needs_validation) && data.notice_map(map) {
            commands.entity(data.entity).try_remove::<NavPath>();
        }
        let nav = match (map, key) {
            (Some(_), _)
                if data
                    .follower
                    .as_ref()
                    .is_some_and(|follower| follower.map_version != version) =>
            {
                continue;
            }
            (Some(map), _) => Ok(map),
            (None, Some(entity)) if !existing.contains(entity) => {
                Err(PathError::MapVanished(entity))
            }
            (None, _) => continue,
        };
        if nav.is_err() && *data.status != PathStatus::Pending {
            continue;
        }
        let target = map.and_then(|map| data.notice_target(map.nav(), &transforms, tick));
        let Some(mut is_recheck) = data.wants_search((rechecks > 0).then_some(horizon)) else {
            continue;
        };
        let start = data.start(&transforms);
        if is_recheck {
            rechecks -= 1;
            data.state.next_recheck = tick + u64::from(settings.recheck_interval.max(1));
            // Routes with different ends cannot be compared.
            let state = &*data.state;
            is_recheck = (data.follower.is_some() || start == state.planned_start)
                && state.pursuit.as_deref().is_none_or(Pursuit::is_on_target);
        }
        let query = nav.and_then(|map| data.query(start, target, map, &settings, &mut fields));
        let is_idle_check = is_recheck && *data.status == PathStatus::Found;
        let job = Arc::new(SearchJob {
            entity: data.entity,
            query,
            is_recheck,
            priority: if is_idle_check {
                i32::MIN
            } else {
                data.request.priority.into()
            },
            due: match settings.execution {
                Execution::Deterministic { delay } => Some(tick + u64::from(delay)),
                _ => None,
            },
            result: default(),
            is_cancelled: default(),
            _in_flight: workers.in_flight_counter.clone(),
        });
        let state = &mut *data.state;
        (state.is_outdated, state.is_doubtful) = (false, false);
        state.planned_start = start;
        match (target, &mut state.pursuit) {
            (Some(Ok(target)), pursuit) => pursuit
                .get_or_insert_with(|| Pursuit::new(target).into())
                .note_search(tick),
            (_, pursuit) => *pursuit = None,
        }
        state.search = Some(JobHandle(job.clone()));
        workers.submit(job);
        stats.searches += 1;
    }
    if rechecks > 0 {
        workers.recheck_horizon = tick + 1;
    }
    workers.submit_background(&mut background_jobs);
    workers.dispatch(settings.execution);
    workers.collect_time = began.elapsed();
}
