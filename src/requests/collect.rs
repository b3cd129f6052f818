//! Deciding, each frame, which requests need a search.

use std::sync::Arc;

use bevy::{platform::time::Instant, prelude::*};

use super::{
    Execution, FlowField, Maps, NavSettings, NavStats, OnMap, PathStatus, Placement, Workers,
    asker::Asker,
    maps::Tracked,
    pursuit::Pursuit,
    ticket::{Claim, Ticket},
};
use crate::{
    route::{NavPath, PathError},
    search::SearchSettings,
};

/// The most routes that one frame sends to be checked for a cheaper one.
const RECHECKS_A_FRAME: u32 = 256;

/// New requests are taken in this many at a time, between looks at the clock.
const INTAKE: u32 = 2048;

pub(crate) fn collect_requests(
    mut askers: Query<Asker>,
    placement: Placement,
    existing: Query<()>,
    mut fields: Query<&mut FlowField>,
    maps: Res<Maps>,
    settings: Res<NavSettings>,
    mut workers: ResMut<Workers>,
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
    for mut asker in &mut askers {
        let key = OnMap::key(asker.on_map);
        let map = key.map_or(default_map, |_| maps.get(key));
        let version = map.map_or(0, Tracked::version);
        if !has_new_defaults && asker.is_undisturbed(key, version) {
            continue;
        }
        // The rest of a burst waits for the next frame, unless it is urgent.
        if asker.standing.asked.is_none() && asker.request.priority <= 0 {
            if is_full {
                continue;
            }
            taken_in += 1;
            is_full = taken_in.is_multiple_of(INTAKE)
                && !settings.execution.is_deterministic()
                && began.elapsed() > settings.frame_budget / 4;
        }
        if let Some(field) = asker.request.field {
            asker.notice_field(fields.get(field).map_or(0, FlowField::stamp));
        }
        asker.notice_request(key, has_new_defaults);
        if (asker.standing.seen != version || asker.standing.needs_survey) && asker.notice_map(map)
        {
            commands.entity(asker.entity).try_remove::<NavPath>();
        }
        let nav = match (map, key) {
            (Some(_), _)
                if asker
                    .rider
                    .as_ref()
                    .is_some_and(|rider| rider.seen != version) =>
            {
                continue;
            }
            (Some(map), _) => Ok(map),
            (None, Some(entity)) if !existing.contains(entity) => {
                Err(PathError::MapVanished(entity))
            }
            (None, _) => continue,
        };
        if nav.is_err() && *asker.status != PathStatus::Pending {
            continue;
        }
        let target = map.and_then(|map| asker.notice_target(map.nav(), &placement, tick));
        let Some(mut is_recheck) = asker.wants_search((rechecks > 0).then_some(horizon)) else {
            continue;
        };
        let start = asker.start(&placement);
        if is_recheck {
            rechecks -= 1;
            asker.standing.next_recheck = tick + u64::from(settings.recheck_interval.max(1));
            // Routes with different ends cannot be compared.
            let standing = &*asker.standing;
            is_recheck = (asker.rider.is_some() || start == standing.planned_start)
                && standing
                    .pursuit
                    .as_deref()
                    .is_none_or(Pursuit::is_on_target);
        }
        let question =
            nav.and_then(|map| asker.question(start, target, map, &settings, &mut fields));
        let is_idle_check = is_recheck && *asker.status == PathStatus::Found;
        let ticket = Arc::new(Ticket {
            entity: asker.entity,
            question,
            is_recheck,
            priority: if is_idle_check {
                i32::MIN
            } else {
                asker.request.priority.into()
            },
            due: match settings.execution {
                Execution::Deterministic { delay } => Some(tick + u64::from(delay)),
                _ => None,
            },
            answer: default(),
            is_cancelled: default(),
            restarts: default(),
            _census: workers.census.clone(),
        });
        let standing = &mut *asker.standing;
        (standing.is_outdated, standing.is_doubtful) = (false, false);
        standing.planned_start = start;
        match (target, &mut standing.pursuit) {
            (Some(Ok(target)), pursuit) => pursuit
                .get_or_insert_with(|| Pursuit::new(target).into())
                .note_search(tick),
            (_, pursuit) => *pursuit = None,
        }
        standing.search = Some(Claim(ticket.clone()));
        workers.submit(ticket);
        stats.searches += 1;
    }
    if rechecks > 0 {
        workers.recheck_horizon = tick + 1;
    }
    workers.dispatch(settings.execution);
    workers.collecting_took = began.elapsed();
}
