//! Bringing answers to their entities, fitted to the world as it now is.

use std::{mem::discriminant, sync::Arc};

use bevy::{platform::time::Instant, prelude::*};

use super::{
    LiveMaps, Maps, NavSettings, NavStats, PathFailed, PathFound, PathRequest, PathStatus, Rider,
    Standing, Workers,
    ticket::{Answer, Claim, Ticket},
    traveller_of,
};
use crate::{
    route::{NavPath, PathError},
    search::lock,
};

/// Answers delivered between looks at the clock, and so the least that any frame delivers.
const BATCH: usize = 8;

/// One at a time and with the whole world, since an observer of one may change anything about the next.
pub(super) fn deliver_answers(world: &mut World) {
    let NavSettings {
        execution,
        frame_budget,
        ..
    } = *world.resource();
    let mut workers = world.resource_mut::<Workers>();
    let share = frame_budget
        .saturating_sub(workers.collecting_took)
        .max(frame_budget / 4);
    let began = Instant::now();
    workers.dispatch(execution);
    workers.search_in_frame(execution, began + share.mul_f32(0.75));
    while let Some(ticket) = world.resource_mut::<Workers>().next_due() {
        deliver(world, &ticket);
        world.flush();
    }
    for count in 1.. {
        let Some(ticket) = world.resource_mut::<Workers>().next_answered() else {
            break;
        };
        deliver(world, &ticket);
        world.flush();
        if count % BATCH == 0 && began.elapsed() >= share {
            break;
        }
    }
    world.resource_mut::<NavStats>().in_flight = world.resource::<Workers>().in_flight();
}

/// What to do with an answer.
enum Ruling {
    Adopt(NavPath),
    Fail(PathError),
    /// What stands is as good.
    Keep,
    /// The map blocked it on its way.
    Missed,
    /// The agent has gone too far to join it.
    Outrun,
    AskAgain,
}

/// What is still to be done once it has been.
#[derive(Default)]
struct Sequel {
    is_outdated: bool,
    is_doubtful: bool,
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
    let holds = |claim: &Option<Claim>| {
        claim
            .as_ref()
            .is_some_and(|claim| Arc::ptr_eq(&claim.0, ticket))
    };
    let is_newest = holds(&standing.search);
    // The game may have changed the request since it was collected. NaN never compares equal.
    #[expect(clippy::eq_op, reason = "tests for NaN in any field")]
    let is_current = is_newest && (standing.request() == Some(request) || request != request);
    let mut sequel = Sequel::default();
    let ruling = rule(world, asker, ticket, answer, &mut sequel);

    let mut asker = world.entity_mut(ticket.entity);
    let Some(standing) = asker.get_mut::<Standing>().map(Mut::into_inner) else {
        return;
    };
    standing.superseded = None;
    if is_newest {
        (standing.search, standing.is_restless) = (None, false);
        standing.is_outdated |= sequel.is_outdated || !is_current;
        standing.is_doubtful |= sequel.is_doubtful;
    }
    match ruling {
        Ruling::Adopt(path) => adopt(asker, path, is_current),
        Ruling::Fail(error) if is_current => fail(asker, error),
        Ruling::Fail(_) | Ruling::Keep => {}
        Ruling::Missed | Ruling::Outrun | Ruling::AskAgain => {
            standing.is_outdated |= is_newest && !ticket.is_recheck;
            standing.is_doubtful |= ticket.is_recheck;
            standing.misses = standing
                .misses
                .saturating_add(matches!(ruling, Ruling::Missed).into());
            if let (Ruling::Outrun, false, Some(mut rider)) =
                (ruling, ticket.is_recheck, asker.get_mut::<Rider>())
            {
                rider.must_wait = true;
            }
        }
    }
}

fn rule(
    world: &World,
    asker: EntityRef,
    ticket: &Ticket,
    answer: Answer,
    sequel: &mut Sequel,
) -> Ruling {
    let (Ok(question), Some((version, revision))) = (&ticket.question, answer.searched) else {
        return answer.result.map_or_else(Ruling::Fail, Ruling::Adopt);
    };
    let Ok((standing, &status, rider, old)) =
        asker.get_components::<(&Standing, &PathStatus, Option<&Rider>, Option<&NavPath>)>()
    else {
        return Ruling::Keep;
    };
    let (Some(nav), Some(tracked)) = (
        LiveMaps::in_world(world, standing.map),
        world.resource::<Maps>().get(standing.map),
    ) else {
        return Ruling::AskAgain;
    };
    let is_stale = revision != nav.revision();
    if version < tracked.born || is_stale && !nav.has_same_places_as(tracked.nav()) {
        return Ruling::AskAgain;
    }
    let mut path = match answer.result {
        Ok(path) => path,
        Err(PathError::StartBlocked(start) | PathError::StartOutside { place: start, .. })
            if start.is_finite()
                && rider.is_some_and(|rider| rider.foothold().start() != start) =>
        {
            return Ruling::AskAgain;
        }
        Err(error) => {
            sequel.is_doubtful = is_stale;
            // What stands has been held against every edit, so it is still a route.
            let stands = ticket.is_recheck && status == PathStatus::Found;
            return if stands {
                Ruling::Keep
            } else {
                Ruling::Fail(error)
            };
        }
    };
    sequel.is_doubtful = tracked.cheapened > version;
    if !is_stale && rider.is_none() && !ticket.is_recheck {
        return Ruling::Adopt(path);
    }

    let traveller = traveller_of(ticket.entity, Some(&question.request), rider, nav);
    let navigator = nav
        .navigator(&traveller)
        .deterministic(ticket.due.is_some());
    if let Some(rider) = rider {
        match navigator.join(&mut path, rider.foothold(), question.settings.smooth) {
            Some(is_as_cheap) => sequel.is_doubtful |= !is_as_cheap && !rider.is_jostled,
            None => return Ruling::Outrun,
        }
    }
    if is_stale {
        let wear = navigator.survey(&path, 1, None);
        // Asking again gives the cheapest route, but on a map that never rests it could go on for ever.
        let may_mend = standing.misses > 0 && !ticket.is_recheck;
        if wear.broken_at.is_some()
            && !(may_mend && navigator.mend(&mut path, question.settings.smooth))
        {
            return Ruling::Missed;
        }
        sequel.is_outdated = wear.is_dearer;
    }
    let is_better = match (old, status) {
        (Some(old), PathStatus::Found) if ticket.is_recheck => {
            let (next, position) =
                rider.map_or((1, old.points()[0]), |rider| (rider.next, rider.position));
            let ends_elsewhere = path.points().last() != old.points().last();
            old.is_partial() && (ends_elsewhere || !path.is_partial())
                || navigator
                    .cost_left(old, next, position)
                    .is_none_or(|left| path.cost() < left * (1.0 - 2e-6))
        }
        // A follower that is still where it should be has nothing new to hear.
        (_, PathStatus::Arrived) => path.points().len() > 1,
        _ => true,
    };
    if is_better {
        Ruling::Adopt(path)
    } else {
        Ruling::Keep
    }
}

/// A route that is not `current` answers an older question, and is walked without a word.
fn adopt(mut asker: EntityWorldMut, path: NavPath, is_current: bool) {
    match asker.get_mut::<Rider>() {
        Some(mut rider) => rider.begin_route(),
        None if !is_current => return,
        None => {}
    }
    let Some(standing) = asker.get_mut::<Standing>().map(Mut::into_inner) else {
        return;
    };
    (standing.misses, standing.is_route_current) = (0, is_current);
    let is_replan = standing.has_had_route;
    standing.has_had_route |= is_current;
    if let Some(mut status) = asker.get_mut::<PathStatus>().filter(|_| is_current) {
        status.set_if_neq(PathStatus::Found);
    }
    let entity = asker.id();
    asker.insert(path);
    if is_current {
        asker
            .into_world_mut()
            .trigger(PathFound { entity, is_replan });
    }
}

fn fail(mut asker: EntityWorldMut, error: PathError) {
    let Some(mut status) = asker.get_mut::<PathStatus>() else {
        return;
    };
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
