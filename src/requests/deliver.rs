//! Bringing answers to their entities.

use std::{mem::discriminant, sync::Arc, time::Duration};

use bevy::{platform::time::Instant, prelude::*};

use super::{
    NavSettings, NavStats, PathFailed, PathFollower, PathFound, PathRequest, PathStatus,
    RequestState, Workers,
    job::SearchJob,
    validation::{Sequel, Validation, validate},
};
use crate::{
    model::{NavPath, PathError},
    task::Job,
};

/// Answers delivered between looks at the clock, and so the least that any frame delivers.
const BATCH: usize = 8;

/// A longer budget is no limit at all, and could overflow the clock.
const LONGEST_BUDGET: Duration = Duration::from_secs(3600);

/// One at a time and with the whole world, since an observer of one may change anything about the next.
pub(super) fn deliver_results(world: &mut World) {
    let NavSettings {
        execution,
        frame_budget,
        ..
    } = *world.resource();
    let frame_budget = frame_budget.min(LONGEST_BUDGET);
    let mut workers = world.resource_mut::<Workers>();
    let share = frame_budget
        .saturating_sub(workers.collect_time)
        .max(frame_budget / 4);
    let began = Instant::now();
    workers.dispatch(execution);
    workers.search_in_frame(execution, began + share.mul_f32(0.75));
    while let Some(job) = world.resource_mut::<Workers>().next_due() {
        deliver(world, &job);
    }
    for count in 1.. {
        let Some(job) = world.resource_mut::<Workers>().next_finished() else {
            break;
        };
        deliver(world, &job);
        if count % BATCH == 0 && began.elapsed() >= share {
            break;
        }
    }
    world.resource_mut::<NavStats>().in_flight = world.resource::<Workers>().in_flight();
}

fn deliver(world: &mut World, job: &Arc<SearchJob>) {
    let Some(answer) = job.take_result().filter(|_| !job.is_cancelled()) else {
        return;
    };
    if let Ok(path) = &answer.path {
        let mut stats = world.resource_mut::<NavStats>();
        *stats.routes.entry(path.method()).or_default() += 1;
        stats.nodes_expanded += u64::from(path.nodes_expanded());
        stats.search_time += path.search_time();
    }
    let Ok(data) = world.get_entity(job.entity) else {
        return;
    };
    let Ok((state, request)) = data.get_components::<(&RequestState, &PathRequest)>() else {
        return;
    };
    let is_newest = (state.search.as_ref()).is_some_and(|claim| Arc::ptr_eq(&claim.0, job));
    // The game may have changed the request since it was collected.
    let is_current = is_newest && state.is_for(request);
    let mut sequel = Sequel::default();
    let validation = validate(world, data, job, answer, &mut sequel);

    let mut data = world.entity_mut(job.entity);
    let Ok((mut state, follower)) =
        data.get_components_mut::<(&mut RequestState, Option<&mut PathFollower>)>()
    else {
        return;
    };
    state.superseded = None;
    state.needs_validation |= sequel.needs_validation;
    if is_newest {
        (state.search, state.is_restless) = (None, false);
        state.is_outdated |= sequel.is_outdated || !is_current;
        state.is_doubtful |= sequel.is_doubtful;
    }
    if let Some(mut follower) = follower {
        follower.is_displaced |= sequel.is_in_wall;
        if matches!(validation, Validation::Outrun) && !job.is_recheck {
            follower.cursor.wait();
        }
    }
    match validation {
        Validation::Accept(path) => accept(data, path, job, is_current),
        Validation::Fail(error) if is_current => fail(data, error),
        Validation::Fail(_) | Validation::Keep => {}
        _ if job.is_recheck && !sequel.is_in_wall => state.is_doubtful = true,
        Validation::Missed | Validation::Outrun | Validation::AskAgain => {
            state.is_outdated |= is_newest;
            state.has_missed |= matches!(validation, Validation::Missed);
        }
    }
    // What observers have ordered must be done before the next answer is looked at.
    world.flush();
}

/// A route that is not `current` answers an older question, and is walked without a word.
fn accept(mut data: EntityWorldMut, path: NavPath, job: &SearchJob, is_current: bool) {
    let (Ok(query), Ok((mut state, mut status, follower))) = (
        &job.query,
        data.get_components_mut::<(
            &mut RequestState,
            &mut PathStatus,
            Option<&mut PathFollower>,
        )>(),
    ) else {
        return;
    };
    let asked = state.asked.as_ref().unwrap_or(&query.request);
    match follower {
        Some(mut follower) => {
            follower.cursor = super::PathCursor::START;
            follower.cursor.may_be_blocked =
                !is_current && asked.traveller != query.request.traveller;
        }
        None if !is_current => return,
        None => {}
    }
    state.is_route_current = Arc::ptr_eq(asked, &query.request);
    state.has_missed = false;
    if let Some(pursuit) = &mut state.pursuit {
        pursuit.aim = query.target;
    }
    let found = is_current.then(|| {
        status.set_if_neq(PathStatus::Found);
        PathFound {
            entity: job.entity,
            is_replan: std::mem::replace(&mut state.has_had_route, true),
        }
    });
    data.insert(path);
    if let Some(found) = found {
        data.into_world_mut().trigger(found);
    }
}

fn fail(mut data: EntityWorldMut, error: PathError) {
    let Ok((mut state, mut status)) =
        data.get_components_mut::<(&mut RequestState, &mut PathStatus)>()
    else {
        return;
    };
    state.has_missed = false;
    let is_news = match (*status, error) {
        (PathStatus::Failed(PathError::InvalidSettings(old)), PathError::InvalidSettings(new)) => {
            old.quantity != new.quantity
        }
        (PathStatus::Failed(old), _) => discriminant(&old) != discriminant(&error),
        _ => true,
    };
    status.set_if_neq(PathStatus::Failed(error));
    let entity = data.id();
    data.remove::<NavPath>();
    if is_news {
        data.into_world_mut().trigger(PathFailed { entity, error });
    }
}
