//! Fitting an answer to the world as it now is.

use std::borrow::Cow;

use bevy::prelude::*;

use super::{
    LiveMaps, Maps, PathFollower, PathStatus, RequestState,
    job::{PathQuery, SearchJob, SearchResult},
    traveller_of,
};
use crate::{
    model::{NavPath, PathError, Reach},
    nav_graph::Navigator,
    plan::AgentLocation,
};

/// What to do with an answer.
pub(super) enum Validation {
    Accept(NavPath),
    Fail(PathError),
    /// What stands is as good.
    Keep,
    /// The world has changed too much while it was on its way.
    Missed,
    /// The agent has gone too far to join it.
    Outrun,
    AskAgain,
}

/// What is still to be done after that.
#[derive(Default)]
pub(super) struct Sequel {
    pub is_outdated: bool,
    pub is_doubtful: bool,
    pub needs_validation: bool,
    pub is_in_wall: bool,
}

pub(super) fn validate(
    world: &World,
    data: EntityRef,
    job: &SearchJob,
    answer: SearchResult,
    sequel: &mut Sequel,
) -> Validation {
    let (Ok(query), Some((version, revision))) = (&job.query, answer.searched) else {
        return answer
            .path
            .map_or_else(Validation::Fail, Validation::Accept);
    };
    let Ok((state, &status, follower, old)) = data.get_components::<(
        &RequestState,
        &PathStatus,
        Option<&PathFollower>,
        Option<&NavPath>,
    )>() else {
        return Validation::Keep;
    };
    let (Some(nav), Some(tracked)) = (
        LiveMaps::in_world(world, state.map),
        world.resource::<Maps>().get(state.map),
    ) else {
        return Validation::AskAgain;
    };
    let is_stale = revision != nav.revision();
    let is_just_edited = tracked.nav().revision() != nav.revision();
    if version < tracked.first_version
        || is_just_edited && !nav.has_same_places_as(tracked.nav())
        || follower.is_some_and(|follower| follower.map_version != tracked.version())
    {
        return Validation::AskAgain;
    }
    let has_moved = follower.is_some_and(|follower| follower.location().start() != query.start);
    let is_cheapened = tracked.last_decrease > version;
    // Asking again gives the truest answer, but in a world that never rests it could go on for ever.
    let may_miss = !state.has_missed;
    let state_route = old.filter(|_| job.is_recheck && status == PathStatus::Found);

    let mut path = match answer.path {
        Ok(path) => path,
        Err(error) => {
            sequel.is_doubtful = is_stale;
            sequel.is_in_wall = follower.is_some() && matches!(error, PathError::StartBlocked(_));
            sequel.is_outdated = has_moved
                && query.start.is_finite()
                && matches!(error, PathError::StartOutside { .. });
            let may_pass =
                is_cheapened || sequel.is_in_wall || sequel.is_outdated || state.is_outdated;
            return match status {
                // What stands has been held against every edit, so it is still a route.
                _ if state_route.is_some() => Validation::Keep,
                _ if sequel.is_in_wall && has_moved => Validation::AskAgain,
                PathStatus::Failed(_) => Validation::Fail(error),
                _ if may_pass && may_miss => Validation::Missed,
                _ => Validation::Fail(error),
            };
        }
    };
    (sequel.is_doubtful, sequel.needs_validation) = (is_cheapened, is_just_edited);
    if !is_stale && follower.is_none() && state_route.is_none() {
        return Validation::Accept(path);
    }

    let traveller = traveller_of(job.entity, Some(&query.request), follower, nav);
    let navigator = nav.navigator(&traveller).deterministic(job.due.is_some());
    let is_no_gain = |path: &NavPath, progress| {
        state_route.is_some_and(|old| !improves(navigator, query, path, old, progress))
    };
    if is_no_gain(&path, query.progress) {
        return Validation::Keep;
    }
    let smooth = query.settings.smooth;
    // One that steers beside its route anyway is spared the search that would join it exactly.
    let needs_joining = |follower: &&PathFollower| {
        !follower.is_steered
            || job.is_recheck
            || query.request.goal.reach != Reach::At
            || !navigator.is_beside_start(&path, follower.location())
    };
    if let Some(follower) = follower.filter(needs_joining) {
        // Where it is by now may meet such a goal, and it must not turn back for nothing.
        let may_be_past = has_moved
            && !follower.cursor.is_waiting()
            && query.request.goal.reach != Reach::At
            && path.length() < follower.position.distance(path.points()[0]);
        let joined =
            (!may_be_past).then(|| navigator.rebase(&mut path, follower.location(), smooth));
        let Some(is_as_cheap) = joined.flatten() else {
            return Validation::Outrun;
        };
        sequel.is_doubtful |= !is_as_cheap && !follower.is_steered;
    }
    let has_grown = matches!(&traveller, Cow::Owned(now) if now.radius > query.traveller().radius);
    if is_stale || has_grown {
        let validity = navigator.validate(&path, None, None);
        let may_repair = !may_miss && !job.is_recheck;
        if validity.broken_at.is_some() && !(may_repair && navigator.repair(&mut path, smooth)) {
            return Validation::Missed;
        }
        sequel.is_outdated = validity.cost_rose;
    }
    match follower {
        Some(follower) if has_moved && is_no_gain(&path, Some(follower.progress())) => {
            Validation::AskAgain
        }
        // A follower that is still where it should be has nothing new to hear.
        Some(follower) if status == PathStatus::Arrived && path.length() <= follower.slack => {
            Validation::Keep
        }
        _ => Validation::Accept(path),
    }
}

/// Whether `new` is a better answer than what is left of `old`.
fn improves(
    navigator: Navigator,
    query: &PathQuery,
    new: &NavPath,
    old: &NavPath,
    progress: Option<(usize, AgentLocation)>,
) -> bool {
    let has_one_end = query.flow.is_none()
        && query.request.goal.reach == Reach::At
        && new.goal_index() == old.goal_index();
    let ends_better =
        new.points().last() != old.points().last() && (old.is_partial() || has_one_end);
    ends_better
        || old.is_partial() && !new.is_partial()
        // Even if the way is the same, its cost is not.
        || navigator.validate(old, progress, None).is_cheaper
        || navigator
            .cost_left(old, progress)
            .is_none_or(|left| new.cost() < left * (1.0 - 2e-6))
}
