//! The system that observes the requests that need it, and starts the searches that are due.

use std::sync::Arc;

use bevy::{ecs::system::NonSendMarker, prelude::*};

use super::{
    Execution, FieldState, NavStats, OnMap, PathStatus, Workers,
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
    world::{
        BackgroundJobs, FrameBudget, GroundHeights, MapHistory, Maps, StageBudget, WorldTransforms,
    },
};

/// So many optional repaths start even on a frame that has no time left.
const MIN_RECHECKS: usize = 8;
// See `StageBudget` for the unit of work.
const WORK_PER_SEARCH: u64 = 400;
/// For each point of a path that is copied for a recheck.
const WORK_PER_POINT: u64 = 20;
/// In lockstep no search waits, since its result is due on a given tick.
const LOCKSTEP_WORK: u64 = u64::MAX;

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
    mut frame: FrameBudget,
    mut workers: ResMut<Workers>,
    mut background_jobs: ResMut<BackgroundJobs>,
    mut stats: ResMut<NavStats>,
    mut last_defaults: Local<SearchSettings>,
    mut commands: Commands,
    // glibc grows any other thread's heap a page at a time, which doubles the cost of a burst.
    _: NonSendMarker,
) {
    let (listing, settings) = (frame.begin(0), Res::clone(&frame.settings));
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

    frame.end(&listing);

    let (resumed, unfinished) = agenda.unfinished.take().unzip();
    let mut revalidation = Revalidation::new(&frame, tick, workers.blocked_agents, unfinished);
    let mut first = resumed.into_iter().chain(agenda.blocked.drain(..));
    while revalidation.has_time()
        && let Some(entry) = first.next().or_else(|| agenda.unvalidated.pop_front())
    {
        let Ok(mut item) = requests.get_mut(entry.1) else {
            continue;
        };
        let map = maps.get(OnMap::key(item.on_map));
        item.observe_field(&fields);
        item.observe_request(&maps, false);
        let is_behind = |item: &CollectedRequestItem| {
            item.requester.state.validated_version() != map.map_or(0, MapHistory::version)
        };
        let was_behind = is_behind(&item);
        if !revalidation.catch_up(&mut item, map, &mut commands) {
            agenda.unfinished = revalidation.unfinished.map(|progress| (entry, progress));
            break;
        }
        unvalidated = unvalidated.saturating_sub((was_behind && !is_behind(&item)).into());
        let is_due = match item.requester.summary.due {
            Due::Never => false,
            Due::Recheck => agenda.due.len() < MAX_RECHECKS,
            Due::New | Due::Search | Due::Now => true,
        };
        agenda.due.extend(is_due.then_some(entry));
    }
    frame.end(&revalidation.budget);
    stats.paths_validated += revalidation.paths_validated;
    stats.awaiting_validation = unvalidated;
    if revalidation.blocked_agents > 0 {
        workers.blocked_agents = revalidation.blocked_agents;
    }

    let mut rechecks_left = MAX_RECHECKS;
    let mut collect = |mut item: CollectedRequestItem, budget: &mut StageBudget| {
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
        if !budget.has_time() {
            if rechecks_left <= MAX_RECHECKS - MIN_RECHECKS {
                rechecks_left = 0;
            }
            if item.requester.summary.can_wait() {
                return;
            }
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
        let copied = item.requester.path().filter(|_| is_recheck);
        budget.spend(
            WORK_PER_SEARCH + copied.map_or(0, |path| path.points().len() as u64 * WORK_PER_POINT),
        );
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
    // The order decides whose result comes first, and who gets a recheck.
    agenda.due.sort();
    agenda.due.dedup();
    let mut budget = frame.begin(LOCKSTEP_WORK);
    for (_, entity) in agenda.due.drain(..) {
        if let Ok(item) = requests.get_mut(entity) {
            collect(item, &mut budget);
        }
    }
    frame.end(&budget);
    // Those that have waited get a share of their own, so that others cannot starve them.
    let mut budget = frame.begin(LOCKSTEP_WORK);
    while budget.has_time()
        && let Some(entity) = agenda.waiting.pop_front()
    {
        if let Ok(item) = requests.get_mut(entity)
            && item.requester.summary.can_wait()
        {
            collect(item, &mut budget);
        }
    }
    if rechecks_left > 0 {
        workers.recheck_horizon = tick + 1;
    }
    workers.submit_background(&mut background_jobs);
    workers.dispatch(settings.execution);
    frame.end(&budget);
}
