//! Bringing answers to their entities.

use std::{mem::discriminant, sync::Arc, time::Duration};

use bevy::{platform::time::Instant, prelude::*};

use super::{
    NavSettings, NavStats, PathFailed, PathFound, PathRequest, PathStatus, Rider, Standing,
    Workers,
    ruling::{Ruling, Sequel, rule},
    ticket::Ticket,
};
use crate::{
    route::{NavPath, PathError},
    search::lock,
};

/// Answers delivered between looks at the clock, and so the least that any frame delivers.
const BATCH: usize = 8;

/// A longer budget is no limit at all, and could overflow the clock.
const LONGEST_BUDGET: Duration = Duration::from_secs(3600);

/// One at a time and with the whole world, since an observer of one may change anything about the next.
pub(super) fn deliver_answers(world: &mut World) {
    let NavSettings {
        execution,
        frame_budget,
        ..
    } = *world.resource();
    let frame_budget = frame_budget.min(LONGEST_BUDGET);
    let mut workers = world.resource_mut::<Workers>();
    let share = frame_budget
        .saturating_sub(workers.collecting_took)
        .max(frame_budget / 4);
    let began = Instant::now();
    workers.dispatch(execution);
    workers.search_in_frame(execution, began + share.mul_f32(0.75));
    while let Some(ticket) = world.resource_mut::<Workers>().next_due() {
        deliver(world, &ticket);
    }
    for count in 1.. {
        let Some(ticket) = world.resource_mut::<Workers>().next_answered() else {
            break;
        };
        deliver(world, &ticket);
        if count % BATCH == 0 && began.elapsed() >= share {
            break;
        }
    }
    world.resource_mut::<NavStats>().in_flight = world.resource::<Workers>().in_flight();
}

fn deliver(world: &mut World, ticket: &Arc<Ticket>) {
    let Some(answer) = lock(&ticket.answer)
        .take()
        .filter(|_| !ticket.is_cancelled())
    else {
        return;
    };
    if let Ok(path) = &answer.result {
        let mut stats = world.resource_mut::<NavStats>();
        *stats.routes.entry(path.method()).or_default() += 1;
        stats.nodes_expanded += u64::from(path.nodes_expanded());
        stats.search_time += path.search_time();
    }
    let Ok(asker) = world.get_entity(ticket.entity) else {
        return;
    };
    let Ok((standing, request)) = asker.get_components::<(&Standing, &PathRequest)>() else {
        return;
    };
    let is_newest = (standing.search.as_ref()).is_some_and(|claim| Arc::ptr_eq(&claim.0, ticket));
    // The game may have changed the request since it was collected.
    let is_current = is_newest && standing.is_for(request);
    let mut sequel = Sequel::default();
    let ruling = rule(world, asker, ticket, answer, &mut sequel);

    let mut asker = world.entity_mut(ticket.entity);
    let Ok((mut standing, rider)) =
        asker.get_components_mut::<(&mut Standing, Option<&mut Rider>)>()
    else {
        return;
    };
    standing.superseded = None;
    standing.needs_survey |= sequel.needs_survey;
    if is_newest {
        (standing.search, standing.is_restless) = (None, false);
        standing.is_outdated |= sequel.is_outdated || !is_current;
        standing.is_doubtful |= sequel.is_doubtful;
    }
    if let Some(mut rider) = rider {
        rider.is_displaced |= sequel.is_in_wall;
        rider.must_wait |= matches!(ruling, Ruling::Outrun) && !ticket.is_recheck;
    }
    match ruling {
        Ruling::Adopt(path) => adopt(asker, path, ticket, is_current),
        Ruling::Fail(error) if is_current => fail(asker, error),
        Ruling::Fail(_) | Ruling::Keep => {}
        _ if ticket.is_recheck && !sequel.is_in_wall => standing.is_doubtful = true,
        Ruling::Missed | Ruling::Outrun | Ruling::AskAgain => {
            standing.is_outdated |= is_newest;
            standing.has_missed |= matches!(ruling, Ruling::Missed);
        }
    }
    // What observers have ordered must be done before the next answer is looked at.
    world.flush();
}

/// A route that is not `current` answers an older question, and is walked without a word.
fn adopt(mut asker: EntityWorldMut, path: NavPath, ticket: &Ticket, is_current: bool) {
    let (Ok(question), Ok((mut standing, mut status, rider))) = (
        &ticket.question,
        asker.get_components_mut::<(&mut Standing, &mut PathStatus, Option<&mut Rider>)>(),
    ) else {
        return;
    };
    let asked = standing.asked.as_ref().unwrap_or(&question.request);
    match rider {
        Some(mut rider) => {
            rider.begin_route();
            rider.is_wary = !is_current && asked.traveller != question.request.traveller;
        }
        None if !is_current => return,
        None => {}
    }
    standing.is_route_current = Arc::ptr_eq(asked, &question.request);
    standing.has_missed = false;
    if let Some(pursuit) = &mut standing.pursuit {
        pursuit.aim = question.target;
    }
    let found = is_current.then(|| {
        status.set_if_neq(PathStatus::Found);
        PathFound {
            entity: ticket.entity,
            is_replan: std::mem::replace(&mut standing.has_had_route, true),
        }
    });
    asker.insert(path);
    if let Some(found) = found {
        asker.into_world_mut().trigger(found);
    }
}

fn fail(mut asker: EntityWorldMut, error: PathError) {
    let Ok((mut standing, mut status)) =
        asker.get_components_mut::<(&mut Standing, &mut PathStatus)>()
    else {
        return;
    };
    standing.has_missed = false;
    let is_news = match (*status, error) {
        (PathStatus::Failed(PathError::InvalidSettings(old)), PathError::InvalidSettings(new)) => {
            old.quantity != new.quantity
        }
        (PathStatus::Failed(old), _) => discriminant(&old) != discriminant(&error),
        _ => true,
    };
    status.set_if_neq(PathStatus::Failed(error));
    let entity = asker.id();
    asker.remove::<NavPath>();
    if is_news {
        asker.into_world_mut().trigger(PathFailed { entity, error });
    }
}
