//! The system that brings results to their entities.

use std::time::Duration;

use bevy::{platform::time::Instant, prelude::*};

use super::{
    NavSettings, NavStats, PathRequest, RequestState, Workers,
    apply::{Requester, finish},
    job::SearchJob,
    state::{Event, Facts},
    summary::RequestSummary,
    validation::{Validation, validate},
};
use crate::{task::Job, world::TimeSpent};

/// Results delivered between looks at the clock, unless they are for agents. Joining one to its path
/// can take a hundred times as long as the rest of a delivery.
const DELIVERY_BATCH: usize = 8;
/// The fewest that a frame has time for.
const MIN_DELIVERIES: usize = 2;

/// A longer budget is no limit at all, and could overflow the clock.
const MAX_BUDGET: Duration = Duration::from_secs(3600);

/// Delivers one result at a time and with the whole world, since an observer of one may change
/// anything about the next.
pub(super) fn deliver_results(world: &mut World) {
    let NavSettings {
        execution,
        frame_budget,
        ..
    } = *world.resource();
    let frame_budget = frame_budget.min(MAX_BUDGET);
    let spent = std::mem::take(&mut world.resource_mut::<TimeSpent>().0);
    let mut workers = world.resource_mut::<Workers>();
    let budget = frame_budget.saturating_sub(spent).max(frame_budget / 4);
    let began = Instant::now();
    workers.dispatch(execution);
    workers.search_in_frame(execution, began + budget.mul_f32(0.75));
    while let Some(job) = world.resource_mut::<Workers>().next_due() {
        deliver(world, &job);
    }
    for count in 1.. {
        let Some(job) = world.resource_mut::<Workers>().next_finished() else {
            break;
        };
        deliver(world, &job);
        let is_for_agent = job
            .query
            .as_ref()
            .is_ok_and(|query| query.progress.is_some());
        if (is_for_agent && count >= MIN_DELIVERIES || count % DELIVERY_BATCH == 0)
            && began.elapsed() >= budget
        {
            break;
        }
    }
    world.resource_mut::<NavStats>().in_flight = world.resource::<Workers>().in_flight();
}

fn deliver(world: &mut World, job: &SearchJob) {
    let Some(mut result) = job.take_result().filter(|_| !job.is_cancelled()) else {
        return;
    };
    if let Ok(path) = &result.path {
        world.resource_mut::<NavStats>().count(path);
    }
    let Ok(entity) = world.get_entity(job.entity) else {
        return;
    };
    let (validation, findings) = validate(world, entity, job, &mut result);
    if let Ok(path) = &mut result.path {
        path.lay_at(findings.to_world);
    }
    let tick = world.resource::<Workers>().tick;
    let mut entity = world.entity_mut(job.entity);
    if let Ok((request, mut requester)) = entity.get_components_mut::<(&PathRequest, Requester)>() {
        let effects = requester.send(Event::SearchFinished {
            job,
            request,
            validation,
            findings,
            tick,
        });
        finish(entity, effects, result.path.ok());
    } else if let Ok((request, mut state, mut summary)) =
        entity.get_components_mut::<(&PathRequest, &mut RequestState, &mut RequestSummary)>()
    {
        // The game has removed the status, so the result has nowhere to go. The search still ends.
        let validation = Validation::Keep;
        state.handle(
            Event::SearchFinished {
                job,
                request,
                validation,
                findings,
                tick,
            },
            Facts::default(),
        );
        *summary = default();
    }
    // The commands of observers must be applied before the next result is validated.
    world.flush();
}
