//! Checking a search's result against the world as it is now.

use std::{
    borrow::Cow,
    cell::OnceCell,
    ops::ControlFlow::{self, Break, Continue},
};

use bevy::prelude::*;

use super::{
    Cause, PathFollower, PathStatus, RequestState, ViaProgress,
    comparison::{Comparison, Repricing},
    congestion::Prices,
    job::{PathQuery, SearchJob, SearchResult},
    repath::PendingRepaths,
    traveller_of,
};
use crate::{
    model::{NavPath, PathError, Reach, Scope, Shift, check_range},
    nav_graph::{NavGraph, Navigator},
    plan::AgentLocation,
    world::{LiveMaps, Maps},
};

/// A new path must be cheaper by more than this share, which rounding cannot account for.
const MIN_GAIN: f32 = 2e-6;

/// What to do with a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Validation {
    /// Give the entity the path.
    Accept,
    /// Give its agent the path, though that has closed since the search. It may well open again.
    AcceptBlocked,
    Fail(PathError),
    /// What the entity has is as good.
    Keep,
    Retry(Retry),
}

/// Why a result is no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Retry {
    /// An edit during the search may have made it wrong.
    MapChanged,
    /// The agent has gone too far to join the path.
    AgentMoved,
    /// It cannot be judged: the map or the agent is no longer what the search assumed.
    NotReady,
}

/// What the checks found out on the way, whatever becomes of the result.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Findings {
    pub repaths: PendingRepaths,
    /// The map has been edited since its last snapshot, so its history does not show what was checked.
    pub needs_validation: bool,
    /// The search failed because the agent was in a wall.
    pub is_in_wall: bool,
    /// What the path costs, from where an agent is now.
    pub path_cost: f32,
    /// For an agent that has a path, unless the result is an error that no edit would cure.
    pub comparison: Option<Comparison>,
    /// From the space of the result to that of the game.
    pub to_world: Shift,
}

/// A check lets the result go on to the next, or decides what to do with it.
type Check = ControlFlow<Validation>;

/// Decides what to do with `result`. A path is rebased on the agent's position and repaired in place.
pub(super) fn validate(
    world: &World,
    entity: EntityRef,
    job: &SearchJob,
    result: &mut SearchResult,
) -> (Validation, Findings) {
    let (prices, moved_map) = (result.prices.take(), OnceCell::new());
    let mut validator =
        match Validator::new(world, entity, job, result, prices.as_deref(), &moved_map) {
            Ok(validator) => validator,
            Err(validation) => return (validation, Findings::default()),
        };
    let validation = match &mut result.path {
        Ok(path) => (validator.check_path(path).break_value()).unwrap_or(Validation::Accept),
        Err(error) => validator.check_error(*error),
    };
    validator.findings.path_cost = result.path.as_ref().map_or(0.0, NavPath::cost);
    validator.findings.comparison = match &result.path {
        Ok(path) => validator.compare(Some(path)),
        Err(PathError::Unreachable | PathError::GoalBlocked(_)) => validator.compare(None),
        Err(_) => None,
    };
    (validation, validator.findings)
}

struct Validator<'a> {
    job: &'a SearchJob,
    query: &'a PathQuery,
    state: &'a RequestState,
    status: PathStatus,
    follower: Option<&'a PathFollower>,
    posts: Option<&'a ViaProgress>,
    old_path: Option<&'a NavPath>,
    /// For a recheck, the path that the result must improve on.
    path_to_beat: Option<&'a NavPath>,
    /// See [`SearchResult::repricing`].
    repricing: Option<Repricing>,
    /// What the search added to the costs for other agents.
    prices: Option<&'a Prices>,
    /// The map as it is now.
    nav: &'a NavGraph,
    /// Whether the map has been edited since the search began.
    is_stale: bool,
    /// Where costs have risen since then, if that is known.
    increases: Option<&'a Scope>,
    /// Whether any cost has decreased since then.
    cost_fell: bool,
    /// Whether it has been edited since its last snapshot.
    is_just_edited: bool,
    /// Whether the agent has left the search's start.
    has_moved: bool,
    findings: Findings,
}

impl<'a> Validator<'a> {
    /// Gathers what the checks read, or says what to do with a result that cannot be checked.
    fn new(
        world: &'a World,
        entity: EntityRef<'a>,
        job: &'a SearchJob,
        result: &SearchResult,
        prices: Option<&'a Prices>,
        moved_map: &'a OnceCell<NavGraph>,
    ) -> Result<Self, Validation> {
        let query = job
            .query
            .as_ref()
            .map_err(|&error| Validation::Fail(error))?;
        let (version, revision) = result.searched.expect("a query is searched on a map");
        let (state, &status, follower, old_path) = entity
            .get_components::<(
                &RequestState,
                &PathStatus,
                Option<&PathFollower>,
                Option<&NavPath>,
            )>()
            .map_err(|_| Validation::Keep)?;
        let not_ready = Validation::Retry(Retry::NotReady);
        let nav = LiveMaps::in_world(world, state.map()).ok_or(not_ready)?;
        let history = world.resource::<Maps>().get(state.map()).ok_or(not_ready)?;
        let nav = history.now_in_map_space(nav, moved_map);
        let old_path = old_path.map(NavPath::in_map_space);
        let is_just_edited = history.nav().revision() != nav.revision();
        let is_another_map = version < history.first_version
            || is_just_edited && !nav.has_same_places_as(history.nav());
        let is_synced = follower.is_none_or(|follower| follower.map_version == history.version());
        if is_another_map || !is_synced {
            return Err(not_ready);
        }
        Ok(Self {
            job,
            query,
            state,
            status,
            follower,
            posts: entity.get(),
            old_path,
            path_to_beat: old_path.filter(|_| job.is_recheck && status == PathStatus::Found),
            repricing: result.repricing,
            prices,
            nav,
            is_stale: revision != nav.revision(),
            increases: (revision != nav.revision() && !is_just_edited)
                .then(|| Some(&history.changes_since(version)?.increases))
                .flatten(),
            cost_fell: history.has_decreased_since(version, query.traveller().profile),
            is_just_edited,
            has_moved: follower.is_some_and(|follower| follower.location().start() != query.start),
            findings: Findings {
                to_world: history.to_world(),
                ..default()
            },
        })
    }

    fn compare(&self, new: Option<&NavPath>) -> Option<Comparison> {
        let (old, progress) = (self.old_path?, self.follower?.progress());
        Some(Comparison::new(
            old,
            progress,
            new,
            self.nav.resolution().unwrap_or(0.0),
        ))
    }

    /// A failure is not reported while there is reason to think that another search would succeed.
    fn check_error(&mut self, error: PathError) -> Validation {
        let is_in_wall = self.follower.is_some() && matches!(error, PathError::StartBlocked(_));
        let may_be_back_on_map = self.has_moved
            && self.query.start.is_finite()
            && matches!(error, PathError::StartOutside { .. });
        self.findings.is_in_wall = is_in_wall;
        if self.is_stale {
            self.findings.repaths.suggest(Cause::MapEdited);
        }
        if may_be_back_on_map {
            self.findings.repaths.require(Cause::AgentDisplaced);
        }
        let may_succeed_now =
            self.cost_fell || is_in_wall || may_be_back_on_map || self.state.must_repath();
        let has_failed = matches!(self.status, PathStatus::Failed(_));
        if self.path_to_beat.is_some() {
            // The old path has been validated on every edit, so it can still be walked.
            Validation::Keep
        } else if is_in_wall && self.has_moved {
            Validation::Retry(Retry::NotReady)
        } else if may_succeed_now && !has_failed && self.state.may_retry() {
            Validation::Retry(Retry::MapChanged)
        } else {
            let error = self.findings.to_world.error(error);
            Validation::Fail(self.state.odometer().add_to(error))
        }
    }

    fn check_path(&mut self, path: &mut NavPath) -> Check {
        if self.cost_fell || self.is_stale && path.is_cut_short {
            self.findings.repaths.suggest(Cause::CostFell);
        }
        // The target's own obstacle could hide where it was, and the pursuit checks where it is.
        if self.query.target.is_some() && self.query.target != self.state.last_target() {
            path.sight_target = None;
        }
        self.findings.needs_validation = self.is_just_edited;
        if !self.is_stale && self.follower.is_none() && self.path_to_beat.is_none() {
            return Continue(());
        }
        let (job, query) = (self.job, self.query);
        let mut traveller = traveller_of(job.entity, Some(&query.request), self.follower, self.nav);
        if let Some(start) = self.follower.map(|follower| follower.location().start()) {
            traveller = (self.state).under_way(traveller, self.nav, self.old_path, start);
        }
        let has_grown =
            matches!(&traveller, Cow::Owned(now) if now.radius > query.traveller().radius);
        let navigator = self
            .nav
            .navigator(&traveller)
            .deterministic(job.due.is_some());

        self.check_is_better(navigator, path)?;
        self.check_agent_can_join(navigator, path)?;
        if has_grown {
            self.increases = None;
        }
        if self.is_stale || has_grown {
            self.check_is_walkable(navigator, path)?;
        }
        self.check_is_still_better(navigator, path)?;
        self.check_is_in_range(path)?;
        self.check_agent_must_move(navigator, path)
    }

    /// A recheck's path must beat the old one, from where the search started.
    fn check_is_better(&self, navigator: Navigator, path: &NavPath) -> Check {
        match self.improves(navigator, path, self.query.progress, self.repricing) {
            true => Continue(()),
            false => Break(Validation::Keep),
        }
    }

    /// Moves the start of the path to where the agent is now.
    fn check_agent_can_join(&mut self, navigator: Navigator, path: &mut NavPath) -> Check {
        let Some(follower) = self.follower else {
            return Continue(());
        };
        if let Some(posts) = self.posts.filter(|posts| posts.counts(path)) {
            path.skip_posts(posts.count.passed);
        }
        // One that is on its target, part of the way along an edge, need not go to the end and back.
        let last = path.points().len() - 1;
        if self.query.target.is_some()
            && follower.committed_to.is_some()
            && !path.has_post_ahead(0)
            && path.points()[last].distance(follower.position) <= follower.slack
        {
            path.skip_to(last);
            path.add_up_cost();
            return Continue(());
        }
        let has_exact_goal = self.query.request.goal.reach == Reach::At;
        // One that steers beside its path anyway is spared the search that would join it exactly, and
        // that would know nothing of the bodies that a detour goes round.
        if follower.is_steered
            && !self.job.is_recheck
            && (has_exact_goal || path.is_detour)
            && self.query.request.total_range().is_infinite()
            && self.query.request.traveller.zones.is_empty()
            && navigator.is_beside_start(path, follower.location())
        {
            return Continue(());
        }
        // Where it is by now may meet a goal that is an area, and it must not turn back for nothing.
        let may_be_past_goal = self.has_moved
            && !follower.cursor.is_waiting()
            && !has_exact_goal
            && path.length() < follower.position.distance(path.points()[0]);
        if may_be_past_goal {
            return Break(Validation::Retry(Retry::AgentMoved));
        }
        let smooth = self.query.settings.smooth;
        let Some(is_as_cheap) =
            navigator.rebase(path, &self.query.goal(), follower.location(), smooth)
        else {
            return Break(Validation::Retry(Retry::AgentMoved));
        };
        if !is_as_cheap && !follower.is_steered {
            self.findings.repaths.suggest(Cause::JoinedByDetour);
        }
        Continue(())
    }

    /// A blocked path is searched for again once. After that it is repaired, so that a map which is
    /// edited on every frame starves no request.
    fn check_is_walkable(&mut self, navigator: Navigator, path: &mut NavPath) -> Check {
        let validity = navigator.validate(path, None, self.increases);
        if validity.broken_at.is_some() {
            let may_repair = !self.state.may_retry() && !self.job.is_recheck;
            let is_repaired = may_repair
                && navigator.repair(path, &self.query.goal(), self.query.settings.smooth);
            if !is_repaired && self.should_wait_on(path) {
                self.check_is_in_range(path)?;
                return Break(Validation::AcceptBlocked);
            }
            if !is_repaired {
                return Break(Validation::Retry(Retry::MapChanged));
            }
        }
        if validity.cost_rose {
            self.findings.repaths.require(Cause::CostRose);
        }
        Continue(())
    }

    /// Whether the way opens too briefly for a search to end in time, and the agent has no better path.
    fn should_wait_on(&self, blocked: &NavPath) -> bool {
        let has_no_way = match (self.status, self.compare(Some(blocked))) {
            (PathStatus::Failed(_), _) => true,
            (PathStatus::Pending, None) => !self.state.may_retry(),
            (PathStatus::Pending, Some(comparison)) => {
                self.state.would_wait() && !comparison.is_setback()
            }
            _ => false,
        };
        has_no_way && self.follower.is_some()
    }

    /// What an agent has walked counts towards its range.
    fn check_is_in_range(&self, path: &NavPath) -> Check {
        let walked = self.state.odometer().cost;
        match check_range(walked + path.cost(), self.query.request.total_range()) {
            Err(_) if self.path_to_beat.is_some() => Break(Validation::Keep),
            // The search spent what was left when it began.
            Err(_) if self.query.advances() => match self.has_moved && path.cost() > 0.0 {
                true => Break(Validation::Retry(Retry::AgentMoved)),
                false => Continue(()),
            },
            Err(error) if walked > 0.0 => Break(Validation::Fail(error)),
            _ => Continue(()),
        }
    }

    /// A recheck's path must also beat the old one from where the agent has walked to.
    fn check_is_still_better(&self, navigator: Navigator, path: &NavPath) -> Check {
        let progress = self.follower.map(PathFollower::progress);
        match !self.has_moved || self.improves(navigator, path, progress, None) {
            true => Continue(()),
            false => Break(Validation::Retry(Retry::NotReady)),
        }
    }

    /// An agent that has arrived, and is still where it should be, needs no path.
    fn check_agent_must_move(&self, navigator: Navigator, path: &NavPath) -> Check {
        let sees = |from| {
            path.sight_target
                .is_none_or(|target| navigator.sees(from, target))
        };
        let is_in_place = self.status == PathStatus::Arrived
            && self
                .follower
                .is_some_and(|follower| path.length() <= follower.slack && sees(follower.position));
        match is_in_place {
            true => Break(Validation::Keep),
            false => Continue(()),
        }
    }

    /// How much less of other agents the new path meets than the old one, less the gain that makes a
    /// change worth while.
    fn saving_in_delay(
        &self,
        navigator: Navigator,
        [old, new]: [&NavPath; 2],
        progress: Option<(usize, AgentLocation)>,
    ) -> f32 {
        let (Some(prices), Some(progress)) = (self.prices, progress) else {
            return 0.0;
        };
        let Ok(surface) = navigator.surface(Some(old.start())) else {
            return 0.0;
        };
        let along = |path, progress| prices.along(self.nav, &*surface, path, progress);
        along(old, progress) - along(new, (1, progress.1)) - prices.min_gain
    }

    /// Whether `new` is better than what is left after `progress` of the path to beat, if there is one.
    fn improves(
        &self,
        navigator: Navigator,
        new: &NavPath,
        progress: Option<(usize, AgentLocation)>,
        repricing: Option<Repricing>,
    ) -> bool {
        let Some(old) = self.path_to_beat else {
            return true;
        };
        let has_one_end = self.query.flow.is_none()
            && self.query.request.goal.reach == Reach::At
            && new.goal_index() == old.goal_index();
        // A flight that keeps farther from the threat is better, though it costs more.
        let flees = matches!(self.query.goal().reach, Reach::Beyond(_));
        let is_gain = |left: f32| {
            new.cost() - self.saving_in_delay(navigator, [old, new], progress)
                < left * (1.0 - MIN_GAIN)
                || flees && self.prices.is_none() && new.cost() > left * (1.0 + MIN_GAIN)
        };
        let ends_better = self.prices.is_none()
            && new.points().last() != old.points().last()
            && (old.is_partial() || has_one_end);
        ends_better || old.is_partial() && !new.is_partial() || {
            let old = repricing.unwrap_or_else(|| Repricing::of(old, progress, navigator));
            // Even if the way is the same, its cost is not.
            old.is_cheaper || old.cost_left.is_none_or(is_gain)
        }
    }
}
