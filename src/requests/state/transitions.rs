//! Every transition of a request. Nothing here reads or writes the ECS.

use std::{mem, sync::Arc};

use bevy::prelude::{Entity, Vec3, default};

use super::{
    ComponentChange, CursorChange, Effects, Event, Facts, Journey, Notification, PathDamage, Phase,
    RequestState,
};
use crate::{
    model::{PathError, Place},
    requests::{
        Cause, PathCursor, PathRequest, PathStatus,
        job::{JobHandle, PathQuery, SearchJob},
        odometer::Progress,
        pursuit::{Pursuit, PursuitStep, Sighting},
        repath::PendingRepaths,
        validation::{Findings, Retry, Validation},
    },
};

/// No map has this version, so the next that is observed counts as a replacement.
const UNKNOWN_VERSION: u64 = u64::MAX;

impl RequestState {
    /// Takes in one event, and returns what must be done to the entity.
    // Each caller names its event, so inlining leaves only that arm.
    #[inline(always)]
    pub(in crate::requests) fn handle(&mut self, event: Event, facts: Facts) -> Effects {
        match event {
            Event::Inserted(request) => self.on_inserted(request, facts),
            Event::InsertedAt { origin } => {
                self.inserted_at = Some(origin);
                Effects::NONE
            }
            Event::MovedIntoMapSpace(request) => {
                let last = self.request.replace(request);
                self.as_given = self.as_given.take().or(last);
                Effects::NONE
            }
            Event::Loaded(odometer) => {
                self.journey().odometer = odometer;
                Effects::NONE
            }
            Event::Removed => self.on_removed(),
            Event::FieldGoalChanged(id, request) => self.on_field_goal_changed(id, request),
            Event::RequestChanged { request, map } => self.on_request_changed(request, map, facts),
            Event::SettingsChanged => self.on_settings_changed(facts),
            Event::MapRemoved => self.on_map_lost(Phase::WaitingForMap, 0, facts),
            Event::MapReplaced { version } => self.on_map_lost(Phase::Idle, version, facts),
            Event::MapEdited {
                version,
                cost_fell,
                damage,
                tick,
            } => self.on_map_edited(version, cost_fell, damage, tick, facts),
            Event::RecheckDeferred { until } => self.on_recheck_deferred(until),
            Event::EarlyRetry => self.on_early_retry(),
            Event::BackedOff { tick, is_paused } => self.on_backed_off(tick, is_paused),
            Event::Walked {
                cost,
                progress,
                has_jumped,
            } => self.on_walked(cost, progress, has_jumped),
            Event::TargetObserved { sighting, tick } => self.on_target_observed(sighting, tick),
            Event::PathRemoved => {
                self.pending.require(Cause::PathRemoved);
                Effects::PENDING
            }
            Event::RepathRequested(cause) => self.on_repath_requested(cause),
            Event::SearchStarted {
                job,
                start,
                target,
                tick,
                recheck_interval,
            } => self.on_search_started(job, start, target, tick, recheck_interval),
            Event::SearchFinished {
                job,
                request,
                validation,
                findings,
                tick,
            } => self.on_search_finished(job, request, validation, findings, tick, facts),
            Event::EndReached(request) => self.on_end_reached(request, facts),
        }
    }

    fn journey(&mut self) -> &mut Journey {
        self.journey.get_or_insert_default()
    }

    /// Forgets all of its journey but what has been walked.
    fn restart_journey(&mut self) {
        if let Some(journey) = &mut self.journey {
            **journey = Journey {
                odometer: journey.odometer,
                ..default()
            };
        }
    }

    /// Sets `Pending` at once, so that no system reads the previous request's status.
    fn on_inserted(&mut self, request: &PathRequest, facts: Facts) -> Effects {
        if facts.status == PathStatus::Pending || self.is_for(request) {
            return Effects::NONE;
        }
        // Another insert may restore the old request before it is collected, and `Pending` must
        // still end in a result.
        self.pending.require(Cause::RequestChanged);
        Effects::PENDING
    }

    fn on_removed(&mut self) -> Effects {
        let is_fulfilled = matches!(self.phase, Phase::Fulfilled);
        *self = Self::default();
        Effects {
            components: (!is_fulfilled).then_some(ComponentChange::CleanUp),
            ..Effects::NONE
        }
    }

    /// Forgets the request, so that it is collected again as a new one.
    fn on_field_goal_changed(&mut self, id: u32, request: &PathRequest) -> Effects {
        if self.field_goal_id != 0 {
            self.pending.require(Cause::FieldGoalChanged);
        }
        self.field_goal_id = id;
        let on_map = self.request.take();
        let old = self.as_given.take().or(on_map);
        Effects {
            may_be_blocked: old.is_some_and(|old| old.traveller != request.traveller),
            ..Effects::NONE
        }
    }

    fn on_request_changed(
        &mut self,
        request: Arc<PathRequest>,
        map: Option<Entity>,
        facts: Facts,
    ) -> Effects {
        let cause = match &self.request {
            None => self.pending.required.unwrap_or(Cause::RequestChanged),
            Some(_) if self.map != map => Cause::MapReplaced,
            Some(_) => Cause::RequestChanged,
        };
        let is_new_traveller =
            (self.request.as_ref()).is_some_and(|old| old.traveller != request.traveller);
        self.request = Some(request);
        self.as_given = None;
        self.goal_version = self.goal_version.wrapping_add(1);
        match cause {
            Cause::RequestChanged => self.journey = None,
            _ => self.restart_journey(),
        }
        self.has_retried = false;
        self.has_reported_path = false;
        self.is_path_current = false;
        if self.map != map {
            self.map = map;
            self.map_version = UNKNOWN_VERSION;
        }
        self.supersede(cause, facts);
        Effects {
            may_be_blocked: is_new_traveller,
            ..Effects::PENDING
        }
    }

    fn on_settings_changed(&mut self, facts: Facts) -> Effects {
        if facts.status != PathStatus::Arrived {
            self.supersede(Cause::SettingsChanged, facts);
        }
        Effects::NONE
    }

    /// Cancels the search in flight in favour of a new one. If the last was cancelled too, an agent
    /// lets this one finish, or it might never get a path at all.
    fn supersede(&mut self, cause: Cause, facts: Facts) {
        let job = self.take_job();
        let is_interrupted = job.is_some();
        if self.was_interrupted && facts.is_agent && self.superseded.is_none() {
            self.superseded = job;
        }
        self.was_interrupted = is_interrupted;
        self.pending.required = Some(cause);
    }

    /// Ends the phase of a search in flight, if there is one, and returns its job.
    fn take_job(&mut self) -> Option<JobHandle> {
        match mem::take(&mut self.phase) {
            Phase::Searching(job) | Phase::Rechecking(job) => {
                self.phase = Phase::Idle;
                Some(job)
            }
            phase => {
                self.phase = phase;
                None
            }
        }
    }

    /// Paths and searches on the old map mean nothing on another.
    fn on_map_lost(&mut self, phase: Phase, version: u64, facts: Facts) -> Effects {
        self.phase = phase;
        self.request = self.as_given.take().or(self.request.take());
        self.superseded = None;
        self.map_version = version;
        self.needs_validation = false;
        self.restart_journey();
        self.is_path_current = false;
        self.pending.require(Cause::MapReplaced);
        Effects {
            components: facts.has_path.then_some(ComponentChange::RemovePath),
            ..Effects::PENDING
        }
    }

    fn on_map_edited(
        &mut self,
        version: u64,
        cost_fell: bool,
        damage: Option<PathDamage>,
        tick: u64,
        facts: Facts,
    ) -> Effects {
        self.map_version = version;
        self.needs_validation = false;
        if let Some(journey) = &mut self.journey {
            journey.setbacks.note_edit(cost_fell, tick);
        }
        if !facts.has_path {
            // A search in flight is validated when it finishes.
            if self.phase.job().is_none() {
                self.pending.suggest(Cause::MapEdited);
            }
            return Effects::NONE;
        }
        let is_waiting = self.is_waiting_for_opening();
        if is_waiting && damage.is_none() {
            return self.resume(facts);
        }
        if cost_fell {
            self.pending.suggest(Cause::CostFell);
        }
        let (cause, effects) = match damage {
            None => return Effects::NONE,
            Some(PathDamage::CostRose) => (Cause::CostRose, Effects::NONE),
            Some(PathDamage::Blocked) => (Cause::PathBlocked, Effects::BLOCKED),
        };
        if !is_waiting {
            self.require_unless_searching(cause);
        }
        effects
    }

    /// The path that its agent has waited on is whole again. It takes no search, which a brief opening
    /// would not outlast.
    fn resume(&mut self, facts: Facts) -> Effects {
        self.journey().setbacks.end_wait();
        // Other ways may have opened while it waited.
        self.pending.optional = Some(Cause::CostFell);
        if matches!(self.phase, Phase::Rechecking(_)) {
            self.phase = Phase::Idle;
        }
        if facts.is_off_path {
            self.require_unless_searching(Cause::AgentOffPath);
        }
        if facts.status != PathStatus::Pending {
            return Effects::NONE;
        }
        Effects {
            cursor: Some(CursorChange::Unblock),
            ..self.report_path()
        }
    }

    /// One that is waiting already keeps its turn, or edits on every frame would put that off for ever.
    fn on_recheck_deferred(&mut self, until: u64) -> Effects {
        if self.pending.optional.is_none() {
            self.next_recheck = self.next_recheck.max(until);
        }
        Effects::NONE
    }

    fn on_early_retry(&mut self) -> Effects {
        if matches!(self.phase, Phase::Idle) {
            self.next_recheck = 0;
            self.journey().early_retries += 1;
        }
        Effects::NONE
    }

    fn on_backed_off(&mut self, tick: u64, is_paused: bool) -> Effects {
        if self.journey().setbacks.time_out(tick, is_paused) {
            self.require_unless_searching(Cause::PathBlocked);
        }
        Effects::NONE
    }

    fn on_walked(&mut self, cost: f32, progress: Progress, has_jumped: bool) -> Effects {
        let odometer = &mut self.journey().odometer;
        odometer.cost += cost;
        odometer.counted_to = Some(progress);
        odometer.has_jumped = has_jumped;
        Effects::NONE
    }

    /// An agent that waits for its path to open is bound to find it blocked.
    fn on_repath_requested(&mut self, cause: Cause) -> Effects {
        let is_expected = matches!(cause, Cause::PathBlocked | Cause::AgentOffPath);
        if cause == Cause::Congestion {
            self.pending.suggest(cause);
        } else if !(is_expected && self.is_waiting_for_opening()) {
            self.pending.require(cause);
        }
        Effects::NONE
    }

    fn on_target_observed(&mut self, sighting: Option<Sighting>, tick: u64) -> Effects {
        let pursuit = self
            .journey
            .as_mut()
            .and_then(|journey| journey.pursuit.as_mut());
        let step = match (sighting, pursuit) {
            (Some(sighting), Some(pursuit)) => pursuit.update(sighting, tick),
            (None, None) => PursuitStep::GoOn,
            _ => PursuitStep::Repath,
        };
        if let Some(journey) = &mut self.journey {
            journey.last_target = sighting.map(|sighting| sighting.target);
        }
        if step == PursuitStep::Repath {
            self.require_unless_searching(Cause::TargetMoved);
        }
        Effects {
            cursor: (step == PursuitStep::Stand).then_some(CursorChange::Wait),
            ..Effects::NONE
        }
    }

    /// A search in flight will replace the path anyway. A recheck may not, and may be slow to come.
    fn require_unless_searching(&mut self, cause: Cause) {
        if !self.is_searching() {
            self.pending.require(cause);
        }
    }

    fn on_search_started(
        &mut self,
        job: JobHandle,
        start: Option<Place>,
        target: Option<Vec3>,
        tick: u64,
        recheck_interval: u32,
    ) -> Effects {
        if !self.must_repath() {
            self.next_recheck = tick + u64::from(recheck_interval.max(1));
        }
        self.pending = PendingRepaths::default();
        self.last_cause = Some(job.cause);
        self.search_start = start;
        self.inserted_at = None;
        match target {
            Some(target) => {
                let journey = self.journey();
                journey.last_target = Some(target);
                journey
                    .pursuit
                    .get_or_insert(Pursuit::new(target))
                    .note_search(tick);
            }
            None if self.pursuit().is_some() => self.journey().pursuit = None,
            None => {}
        }
        self.phase = match job.is_recheck {
            true => Phase::Rechecking(job),
            false => Phase::Searching(job),
        };
        Effects::NONE
    }

    /// `job` is the one in flight, or the superseded one.
    fn on_search_finished(
        &mut self,
        job: &SearchJob,
        request: &PathRequest,
        validation: Validation,
        findings: Findings,
        tick: u64,
        facts: Facts,
    ) -> Effects {
        let is_newest = (self.phase.job()).is_some_and(|newest| std::ptr::eq(&*newest.0, job));
        let is_current = is_newest && self.is_for(request);
        self.superseded = None;
        self.needs_validation |= findings.needs_validation;
        if is_newest {
            self.phase = Phase::Idle;
            self.was_interrupted = false;
            self.pending.merge(findings.repaths);
            if !is_current {
                self.pending.required = Some(Cause::RequestChanged);
            }
        }
        let is_usable = matches!(validation, Validation::Accept | Validation::Fail(_));
        if is_current && is_usable {
            self.note_setback(job, findings, tick, facts);
        }
        let mut effects = match (validation, &job.query) {
            _ if is_current && is_usable && self.is_waiting_for_opening() => {
                self.keep_damaged_path()
            }
            (Validation::Accept, Ok(query)) => self.accept(query, findings, is_current, facts),
            (Validation::AcceptBlocked, Ok(query)) if is_current => {
                self.accept_blocked(query, findings, tick)
            }
            (Validation::AcceptBlocked, _) => self.retry(Retry::MapChanged, is_newest),
            (Validation::Fail(error), _) if is_current => self.fail(error, facts),
            (Validation::Accept | Validation::Fail(_) | Validation::Keep, _) => Effects::NONE,
            (Validation::Retry(_), _) if job.is_recheck && !findings.is_in_wall => {
                self.pending.suggest(job.cause);
                Effects::NONE
            }
            (Validation::Retry(reason), _) => self.retry(reason, is_newest),
        };
        effects.is_displaced = findings.is_in_wall;
        effects
    }

    /// Decides, by how a result compares with its agent's path, whether the agent is to wait instead.
    fn note_setback(&mut self, job: &SearchJob, findings: Findings, tick: u64, facts: Facts) {
        let is_for_damage = match job.cause {
            Cause::PathBlocked | Cause::CostRose | Cause::ResultOutdated => true,
            // A door that shuts on an agent displaces it as well as blocking its path.
            Cause::AgentDisplaced | Cause::AgentOffPath if facts.status == PathStatus::Pending => {
                true
            }
            Cause::CostFell
            | Cause::MapEdited
            | Cause::Congestion
            | Cause::JoinedByDetour
            | Cause::AgentDisplaced
            | Cause::AgentOffPath => self.is_waiting_for_opening(),
            _ => false,
        };
        let comparison = findings.comparison.filter(|_| self.is_path_current);
        match comparison {
            Some(result) if is_for_damage && (result.is_setback() || self.journey.is_some()) => {
                self.journey().setbacks.note_result(result, tick);
            }
            Some(result) if job.cause == Cause::CostFell && result.turns_round => {
                self.journey().setbacks.note_gain(tick);
            }
            _ if self.journey.is_some() => self.journey().setbacks.end_wait(),
            _ => {}
        }
    }

    fn keep_damaged_path(&mut self) -> Effects {
        self.has_retried = false;
        // The damage may have been undone during the search.
        self.needs_validation = true;
        Effects::NONE
    }

    /// A path that is not current is for an older request. Only an agent takes it, and is not notified.
    fn accept(
        &mut self,
        query: &PathQuery,
        findings: Findings,
        is_current: bool,
        facts: Facts,
    ) -> Effects {
        if !is_current && !facts.is_agent {
            return Effects::NONE;
        }
        self.note_path(query, findings);
        let is_for_another = (self.request.as_ref())
            .is_some_and(|request| request.traveller != query.request.traveller);
        Effects {
            cursor: Some(CursorChange::Restart),
            may_be_blocked: !is_current && is_for_another,
            components: Some(ComponentChange::InsertPath),
            ..if is_current {
                self.report_path()
            } else {
                Effects::NONE
            }
        }
    }

    /// The agent walks up to the blockage, and the path is reported when that next opens.
    fn accept_blocked(&mut self, query: &PathQuery, findings: Findings, tick: u64) -> Effects {
        self.note_path(query, findings);
        self.journey().setbacks.wait_for_brief_opening(tick);
        Effects {
            cursor: Some(CursorChange::Restart),
            components: Some(ComponentChange::InsertPath),
            ..Effects::BLOCKED
        }
    }

    fn note_path(&mut self, query: &PathQuery, findings: Findings) {
        self.is_path_current =
            (self.request.as_ref()).is_none_or(|request| Arc::ptr_eq(request, &query.request));
        self.has_retried = false;
        if let Some(origin) = query.traveller().origin.filter(|_| self.is_path_current) {
            self.journey().odometer.origin = Some(origin);
        }
        let Some(journey) = &mut self.journey else {
            return;
        };
        journey.early_retries = 0;
        if let Some(pursuit) = &mut journey.pursuit {
            if !pursuit.has_path_to(query.target) {
                self.goal_version = self.goal_version.wrapping_add(1);
            }
            pursuit.note_path(query.target, findings.path_cost);
        }
        if let Some((next, _)) = &mut journey.odometer.counted_to {
            *next = PathCursor::START.next;
            journey.odometer.has_jumped = false;
        }
    }

    fn report_path(&mut self) -> Effects {
        let is_replan = self.has_reported_path;
        self.has_reported_path = true;
        Effects {
            status: Some(PathStatus::Found),
            notification: Some(Notification::Found { is_replan }),
            ..Effects::NONE
        }
    }

    fn fail(&mut self, error: PathError, facts: Facts) -> Effects {
        self.has_retried = false;
        if let Some(journey) = &mut self.journey {
            journey.setbacks.note_failure();
        }
        let is_repeat = matches!(facts.status, PathStatus::Failed(old) if is_same_kind(old, error));
        Effects {
            status: Some(PathStatus::Failed(error)),
            components: Some(ComponentChange::RemovePath),
            notification: (!is_repeat).then_some(Notification::Failed(error)),
            ..Effects::NONE
        }
    }

    fn retry(&mut self, reason: Retry, is_newest: bool) -> Effects {
        if is_newest {
            self.pending.require(Cause::ResultOutdated);
        }
        self.has_retried |= reason == Retry::MapChanged;
        Effects {
            // An agent that walked on would outrun the next path too.
            cursor: (reason == Retry::AgentMoved).then_some(CursorChange::Wait),
            ..Effects::NONE
        }
    }

    /// It is no arrival if an observer of another's has just given this agent a new request.
    fn on_end_reached(&mut self, request: &PathRequest, facts: Facts) -> Effects {
        if facts.status == PathStatus::Arrived || !self.may_arrive() || !self.is_for(request) {
            return Effects::NONE;
        }
        self.superseded = None;
        self.pending.required = None;
        if let Some(journey) = &mut self.journey {
            journey.odometer = default();
            journey.setbacks = default();
        }
        // A pursuit outlasts arrival, since its target may move away. Each chase has the whole range.
        let (phase, components) = match request.target.is_some() || self.pursuit().is_some() {
            true => (Phase::Idle, ComponentChange::RemovePath),
            false => (Phase::Fulfilled, ComponentChange::RemoveRequest),
        };
        self.phase = phase;
        Effects {
            status: Some(PathStatus::Arrived),
            components: Some(components),
            notification: Some(Notification::Arrived),
            ..Effects::NONE
        }
    }
}

fn is_same_kind(old: PathError, new: PathError) -> bool {
    match (old, new) {
        (PathError::InvalidSettings(old), PathError::InvalidSettings(new)) => {
            old.quantity == new.quantity
        }
        _ => mem::discriminant(&old) == mem::discriminant(&new),
    }
}
