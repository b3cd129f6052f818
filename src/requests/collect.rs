//! The system that observes the requests that need it, and starts the searches that are due.

use std::{sync::Arc, time::Duration};

use bevy::{platform::time::Instant, prelude::*};

use super::{
    Execution, FieldState, NavSettings, NavStats, OnMap, PathStatus, Workers,
    agenda::{Agenda, Circumstances, ListedRequest, MAX_RECHECKS},
    job::{JobHandle, SearchJob},
    observe::{CollectedRequest, CollectedRequestItem},
    pursuit::Pursuers,
    repath::Repath,
    retries::Jitter,
    revalidation::Revalidation,
    state::Event,
    summary::Due,
};
use crate::{
    model::PathError,
    search::SearchSettings,
    world::{BackgroundJobs, GroundHeights, MapHistory, Maps, WorldTransforms},
};

/// Searches that can wait are started this many at a time, between looks at the clock.
const INTAKE_BATCH: u32 = 256;

/// Spreads a burst of searches over several frames.
struct Intake {
    began: Instant,
    /// `None` in lockstep, where nothing waits.
    budget: Option<Duration>,
    admitted: u32,
    is_full: bool,
}

impl Intake {
    /// Whether one more fits in the frame.
    fn admit(&mut self) -> bool {
        if self.is_full {
            return false;
        }
        self.admitted += 1;
        self.is_full = self.admitted.is_multiple_of(INTAKE_BATCH)
            && self
                .budget
                .is_some_and(|budget| self.began.elapsed() > budget);
        true
    }
}

pub(crate) fn collect_requests(
    mut requests: ParamSet<(
        Query<ListedRequest, With<PathStatus>>,
        Query<CollectedRequest>,
    )>,
    transforms: WorldTransforms,
    grounds: GroundHeights,
    pursuers: Pursuers,
    existing: Query<()>,
    mut agenda: Local<Agenda>,
    mut fields: Query<&mut FieldState>,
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
    let mut field_goal_ids: Vec<_> = fields.iter().map(FieldState::goal_id).collect();
    field_goal_ids.sort_unstable();
    let is_deterministic = settings.execution.is_deterministic();
    let circumstances = Circumstances {
        maps: &maps,
        field_goal_ids: &field_goal_ids,
        recheck_horizon: horizon,
        has_new_defaults,
        is_deterministic,
    };
    let mut unvalidated = agenda.update(&requests.p0(), &circumstances);
    let (mut requests, agenda) = (requests.p1(), &mut *agenda);

    let mut revalidation =
        Revalidation::new(&settings, Instant::now(), tick, workers.blocked_agents);
    let mut blocked = agenda.blocked.drain(..);
    while revalidation.has_time()
        && let Some(entry) = blocked.next().or_else(|| agenda.unvalidated.pop_front())
    {
        let Ok(mut item) = requests.get_mut(entry.1) else {
            continue;
        };
        let key = OnMap::key(item.on_map);
        item.observe_field(&fields);
        item.observe_request(&maps, false);
        let known = item.requester.state.map_version();
        let map = maps.get(key).filter(|map| map.has_had_version(known));
        if let Some(map) = map {
            let was_behind = item.requester.state.validated_version() != map.version();
            unvalidated = unvalidated.saturating_sub(was_behind.into());
            revalidation.catch_up(&mut item, map, &mut commands);
        }
        let is_due = match item.requester.summary.due {
            Due::Never => false,
            Due::Recheck => agenda.due.len() < MAX_RECHECKS,
            Due::New | Due::Search | Due::Now => true,
        };
        agenda.due.extend(is_due.then_some(entry));
    }
    stats.paths_validated += revalidation.paths_validated;
    stats.awaiting_validation = unvalidated;
    if revalidation.blocked_agents > 0 {
        workers.blocked_agents = revalidation.blocked_agents;
    }

    let mut rechecks_left = MAX_RECHECKS;
    let mut collect = |mut item: CollectedRequestItem, intake: Option<&mut Intake>| {
        stats.requests_collected += 1;
        let key = OnMap::key(item.on_map);
        let map = maps.get(key);
        let version = map.map_or(0, MapHistory::version);
        item.observe_field(&fields);
        item.observe_request(&maps, has_new_defaults);
        item.observe_posts(&mut commands);
        item.observe_map(map, &mut commands);

        // A search needs the map, and the agent's place on this version of it. A map that can never
        // come is an error, which is delivered as a result.
        let is_synced = item
            .follower()
            .is_none_or(|agent| agent.map_version == version && !agent.may_be_buried);
        let is_pending = *item.requester.status == PathStatus::Pending;
        let map = match (map, key) {
            (Some(map), _) if is_synced => Ok(map),
            (None, Some(entity)) if is_pending && !existing.contains(entity) => {
                Err(PathError::MapVanished(entity))
            }
            _ => return,
        };
        let target = map.ok().and_then(|map| {
            item.observe_target(map, &fields, &transforms, &grounds, &pursuers, tick)
        });
        if let Ok(map) = map {
            item.observe_walk(map.nav());
        }
        item.observe_back_off(tick, time.delta().is_zero());
        item.observe_path();
        item.observe_agent();
        if item.requester.summary.can_wait() && intake.is_some_and(|intake| !intake.admit()) {
            return;
        }

        let state = &*item.requester.state;
        let Some(repath) = state.due_repath((rechecks_left > 0).then_some(horizon)) else {
            return;
        };
        let is_optional = matches!(repath, Repath::Optional(_));
        rechecks_left -= usize::from(is_optional);
        let position = item.follower().map(|agent| agent.position);
        let jitter = item
            .has_no_way()
            .then(|| Jitter::new(tick, position.unwrap_or_default()));
        let start = item.start(&transforms, map.ok());
        let is_recheck = is_optional && state.has_same_ends(start, item.follower().is_some());
        let job = Arc::new(SearchJob {
            entity: item.entity,
            query: map.and_then(|map| {
                item.query(
                    repath.cause(),
                    is_recheck,
                    start,
                    target,
                    map,
                    &settings,
                    &mut fields,
                )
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
    let collecting_began = Instant::now();
    let new_intake = || Intake {
        began: collecting_began,
        budget: (!is_deterministic)
            .then_some(settings.frame_budget.saturating_sub(began.elapsed()) / 2),
        admitted: 0,
        is_full: false,
    };
    // The order decides whose result comes first, and who gets a recheck.
    agenda.due.sort();
    agenda.due.dedup();
    let mut intake = new_intake();
    for (_, entity) in agenda.due.drain(..) {
        if let Ok(item) = requests.get_mut(entity) {
            collect(item, Some(&mut intake));
        }
    }
    // Those that have waited get a batch of their own, so that others cannot starve them.
    let mut intake = new_intake();
    while intake.admit()
        && let Some(entity) = agenda.waiting.pop_front()
    {
        if let Ok(item) = requests.get_mut(entity)
            && item.requester.summary.can_wait()
        {
            collect(item, None);
        }
    }
    if rechecks_left > 0 {
        workers.recheck_horizon = tick + 1;
    }
    workers.submit_background(&mut background_jobs);
    workers.dispatch(settings.execution);
    workers.collect_time = began.elapsed();
}
