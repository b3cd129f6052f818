//! Fitting an answer to the world as it now is.

use std::borrow::Cow;

use bevy::prelude::*;

use super::{
    LiveMaps, Maps, PathStatus, Rider, Standing,
    ticket::{Answer, Question, Ticket},
    traveller_of,
};
use crate::route::{Foothold, NavPath, Navigator, PathError, Reach};

/// What to do with an answer.
pub(super) enum Ruling {
    Adopt(NavPath),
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
    pub needs_survey: bool,
    pub is_in_wall: bool,
}

pub(super) fn rule(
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
    let is_just_edited = tracked.nav().revision() != nav.revision();
    if version < tracked.born
        || is_just_edited && !nav.has_same_places_as(tracked.nav())
        || rider.is_some_and(|rider| rider.seen != tracked.version())
    {
        return Ruling::AskAgain;
    }
    let has_moved = rider.is_some_and(|rider| rider.foothold().start() != question.start);
    let is_cheapened = tracked.cheapened > version;
    // Asking again gives the truest answer, but in a world that never rests it could go on for ever.
    let may_miss = !standing.has_missed;
    let standing_route = old.filter(|_| ticket.is_recheck && status == PathStatus::Found);

    let mut path = match answer.result {
        Ok(path) => path,
        Err(error) => {
            sequel.is_doubtful = is_stale;
            sequel.is_in_wall = rider.is_some() && matches!(error, PathError::StartBlocked(_));
            sequel.is_outdated = has_moved
                && question.start.is_finite()
                && matches!(error, PathError::StartOutside { .. });
            let may_pass =
                is_cheapened || sequel.is_in_wall || sequel.is_outdated || standing.is_outdated;
            return match status {
                // What stands has been held against every edit, so it is still a route.
                _ if standing_route.is_some() => Ruling::Keep,
                _ if sequel.is_in_wall && has_moved => Ruling::AskAgain,
                PathStatus::Failed(_) => Ruling::Fail(error),
                _ if may_pass && may_miss => Ruling::Missed,
                _ => Ruling::Fail(error),
            };
        }
    };
    (sequel.is_doubtful, sequel.needs_survey) = (is_cheapened, is_just_edited);
    if !is_stale && rider.is_none() && standing_route.is_none() {
        return Ruling::Adopt(path);
    }

    let traveller = traveller_of(ticket.entity, Some(&question.request), rider, nav);
    let navigator = nav
        .navigator(&traveller)
        .deterministic(ticket.due.is_some());
    let is_no_gain = |path: &NavPath, progress| {
        standing_route.is_some_and(|old| !improves(navigator, question, path, old, progress))
    };
    if is_no_gain(&path, question.progress) {
        return Ruling::Keep;
    }
    let smooth = question.settings.smooth;
    // One that steers beside its route anyway is spared the search that would join it exactly.
    let needs_joining = |rider: &&Rider| {
        !rider.is_jostled
            || ticket.is_recheck
            || question.request.goal.reach != Reach::At
            || !navigator.is_beside_start(&path, rider.foothold())
    };
    if let Some(rider) = rider.filter(needs_joining) {
        // Where it is by now may meet such a goal, and it must not turn back for nothing.
        let may_be_past = has_moved
            && !rider.must_wait
            && question.request.goal.reach != Reach::At
            && path.length() < rider.position.distance(path.points()[0]);
        let joined = (!may_be_past).then(|| navigator.join(&mut path, rider.foothold(), smooth));
        let Some(is_as_cheap) = joined.flatten() else {
            return Ruling::Outrun;
        };
        sequel.is_doubtful |= !is_as_cheap && !rider.is_jostled;
    }
    let has_grown =
        matches!(&traveller, Cow::Owned(now) if now.radius > question.traveller().radius);
    if is_stale || has_grown {
        let wear = navigator.survey(&path, None, None);
        let may_mend = !may_miss && !ticket.is_recheck;
        if wear.broken_at.is_some() && !(may_mend && navigator.mend(&mut path, smooth)) {
            return Ruling::Missed;
        }
        sequel.is_outdated = wear.is_dearer;
    }
    match rider {
        Some(rider) if has_moved && is_no_gain(&path, Some(rider.progress())) => Ruling::AskAgain,
        // A follower that is still where it should be has nothing new to hear.
        Some(rider) if status == PathStatus::Arrived && path.length() <= rider.slack => {
            Ruling::Keep
        }
        _ => Ruling::Adopt(path),
    }
}

/// Whether `new` is a better answer than what is left of `old`.
fn improves(
    navigator: Navigator,
    question: &Question,
    new: &NavPath,
    old: &NavPath,
    progress: Option<(usize, Foothold)>,
) -> bool {
    let has_one_end = question.flow.is_none()
        && question.request.goal.reach == Reach::At
        && new.goal_index() == old.goal_index();
    let ends_better =
        new.points().last() != old.points().last() && (old.is_partial() || has_one_end);
    ends_better
        || old.is_partial() && !new.is_partial()
        // Even if the way is the same, its cost is not.
        || navigator.survey(old, progress, None).is_cheaper
        || navigator
            .cost_left(old, progress)
            .is_none_or(|left| new.cost() < left * (1.0 - 2e-6))
}
