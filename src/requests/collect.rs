//! The system that observes every request, and starts the searches that are due.

use std::sync::Arc;

use bevy::{platform::time::Instant, prelude::*};

use super::{
    Execution, FlowField, NavSettings, NavStats, OnMap, PathStatus, Workers,
    job::{JobHandle, SearchJob},
    observe::{CollectedRequest, CollectedRequestItem},
    pursuit::Pursuers,
    repath::Repath,
    retries::Jitter,
    state::Event,
};
use crate::{
    model::PathError,
    search::SearchSettings,
    world::{BackgroundJobs, GroundHeights, MapHistory, Maps, SpawnOrder, WorldTransforms},
};

/// The most optional repaths that one frame starts.
const MAX_RECHECKS: u32 = 256;

/// New requests are collected this many at a time, between looks at the clock.
const INTAKE_BATCH: u32 = 2048;

/// Spreads a burst of new requests over several frames.
#[derive(Default)]
struct Intake {
    admitted: u32,
    is_full: bool,
}

impl Intake {
    /// Whether one more fits in the frame's collection, which started at `began`.
    fn admit(&mut self, began: Instant, settings: &NavSettings) -> bool {
        if self.is_full {
            return false;
        }
        self.admitted += 1;
        self.is_full = self.admitted.is_multiple_of(INTAKE_BATCH)
            && !settings.execution.is_deterministic()
            && began.elapsed() > settings.frame_budget / 4;
        true
    }
}

pub(crate) fn collect_requests(
    mut requests: Query<CollectedRequest>,
    transforms: WorldTransforms,
    grounds: GroundHeights,
    pursuers: Pursuers,
    existing: Query<()>,
    orders: Query<&SpawnOrder>,
    mut fields: Query<&mut FlowField>,
    (maps, time): (Res<Maps>, Res<Time>),
    settings: Res<NavSettings>,
    mut workers: ResMut<Workers>,
    mut background_jobs: ResMut<BackgroundJobs>,
    mut stats: ResMut<NavStats>,
    mut last_defaults: Local<SearchSettings>,
    mut commands: Commands,
) {
    let began = Instant::now();
    workers.tick += 1;
    let (tick, horizon) = (workers.tick, workers.recheck_horizon);
    // Comparing alone is not enough: a weight of NaN is never equal to itself.
    let has_new_defaults = settings.is_changed() && *last_defaults != settings.search;
    if has_new_defaults {
        *last_defaults = settings.search;
    }
    let default_map = maps.get(None);
    let mut rechecks_left = MAX_RECHECKS;
    let mut intake = Intake::default();
    let mut blocked_agents = 0;
    let map_of = |key: Option<Entity>| key.map_or(default_map, |_| maps.get(key));
    let mut collect = |mut item: CollectedRequestItem| {
        let key = OnMap::key(item.on_map);
        let map = map_of(key);
        let version = map.map_or(0, MapHistory::version);
        let may_wait = item.requester.state.request().is_none() && item.request.priority <= 0;
        if may_wait && !intake.admit(began, &settings) {
            return;
        }
        item.observe_field(&fields);
        item.observe_request(key, has_new_defaults);
        let cost_fell =
            map.is_some_and(|map| map.last_decrease > item.requester.state.map_version());
        item.observe_map(map, tick, &mut commands);

        // A search needs the map, and the agent's place on this version of it. A map that can never
        // come is an error, which is delivered as a result.
        let is_synced = item
            .follower()
            .is_none_or(|agent| agent.map_version == version);
        let is_pending = *item.requester.status == PathStatus::Pending;
        let map = match (map, key) {
            (Some(map), _) if is_synced => Ok(map),
            (None, Some(entity)) if is_pending && !existing.contains(entity) => {
                Err(PathError::MapVanished(entity))
            }
            _ => return,
        };
        let target = map
            .ok()
            .and_then(|map| item.observe_target(map.nav(), &transforms, &grounds, &pursuers, tick));
        if let Ok(map) = map {
            item.observe_walk(map.nav());
        }
        item.observe_back_off(tick, time.delta().is_zero());
        item.observe_path();
        item.observe_agent();
        let position = item.follower().map(|agent| agent.position);
        let jitter = item
            .has_no_way()
            .then(|| Jitter::new(tick, position.unwrap_or_default()));
        if let Some(jitter) = jitter.filter(|_| cost_fell && position.is_some()) {
            blocked_agents += 1;
            if jitter.retries_early(workers.blocked_agents, item.requester.state.early_retries()) {
                item.requester.send(Event::EarlyRetry);
            }
        }

        let state = &*item.requester.state;
        let Some(repath) = state.due_repath((rechecks_left > 0).then_some(horizon)) else {
            return;
        };
        let is_optional = matches!(repath, Repath::Optional(_));
        rechecks_left -= u32::from(is_optional);
        let start = item.start(&transforms);
        let is_recheck = is_optional && state.has_same_ends(start, item.follower().is_some());
        let job = Arc::new(SearchJob {
            entity: item.entity,
            query: map.and_then(|map| {
                item.query(repath.cause(), start, target, map, &settings, &mut fields)
            }),
            cause: repath.cause(),
            is_recheck,
            priority: match *item.requester.status {
                PathStatus::Found if is_recheck => i32::MIN,
                _ => item.request.priority.into(),
            },
            due: match settings.execution {
                Execution::Deterministic { delay } => Some(tick + u64::from(delay)),
                _ => None,
            },
            result: default(),
            is_cancelled: default(),
            _in_flight: workers.in_flight_counter.clone(),
        });
        item.requester.send(Event::SearchStarted {
            job: JobHandle(job.clone()),
            start,
            target: target.and_then(Result::ok),
            tick,
            recheck_interval: jitter.map_or(settings.recheck_interval, |jitter| {
                jitter.shorten(settings.recheck_interval)
            }),
        });
        workers.submit(job);
        stats.searches += 1;
    };
    // The order decides whose result comes first and who gets a recheck, so in lockstep it is not the query's.
    let mut in_order = Vec::new();
    for item in &mut requests {
        let key = OnMap::key(item.on_map);
        if !has_new_defaults && item.is_undisturbed(key, map_of(key).map_or(0, MapHistory::version))
        {
            continue;
        }
        match settings.execution.is_deterministic() {
            true => in_order.push((orders.get(item.entity).ok(), item)),
            false => collect(item),
        }
    }
    in_order.sort_by_key(|&(order, _)| order);
    for (_, item) in in_order {
        collect(item);
    }
    if blocked_agents > 0 {
        workers.blocked_agents = blocked_agents;
    }
    if rechecks_left > 0 {
        workers.recheck_horizon = tick + 1;
    }
    workers.submit_background(&mut background_jobs);
    workers.dispatch(settings.execution);
    workers.collect_time = began.elapsed();
}
