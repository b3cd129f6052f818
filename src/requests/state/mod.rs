//! The state machine of a request.
//!
//! Systems and hooks observe the world, feed an [`Event`] to [`RequestState::handle`], and carry out
//! the [`Effects`] that it returns. This file only reads the state; `transitions.rs` alone writes it.

mod effects;
mod event;
#[cfg(test)]
mod tests;
mod transitions;

use std::sync::Arc;

use bevy::prelude::{Component, Entity, Vec3};

pub(super) use effects::{ComponentChange, CursorChange, Effects, Notification};
pub(super) use event::{Event, Facts, PathDamage};

use super::{
    Cause, PathRequest, PathStatus,
    job::JobHandle,
    odometer::Odometer,
    pursuit::Pursuit,
    repath::{PendingRepaths, Repath},
    setbacks::Setbacks,
    summary::{Due, RequestSummary},
};
use crate::model::{PathError, Place};

/// What a request is doing. What it has to show for it is its `PathStatus`.
#[derive(Default)]
enum Phase {
    /// It is new, or its map has been removed.
    #[default]
    WaitingForMap,
    /// No search for it is in flight.
    Idle,
    /// A search is in flight whose result will replace the present one.
    Searching(JobHandle),
    /// A search is in flight whose path will be used only if it is better than the present one.
    Rechecking(JobHandle),
    /// Its agent has arrived, and the plugin is removing it.
    Fulfilled,
}

impl Phase {
    fn job(&self) -> Option<&JobHandle> {
        match self {
            Self::Searching(job) | Self::Rechecking(job) => Some(job),
            Self::WaitingForMap | Self::Idle | Self::Fulfilled => None,
        }
    }
}

/// What few requests need to remember. It is boxed, to keep the state of the rest small.
#[derive(Default)]
struct Journey {
    pursuit: Option<Pursuit>,
    last_target: Option<Vec3>,
    odometer: Odometer,
    setbacks: Setbacks,
    /// How often it has retried early since it last got a path.
    early_retries: u32,
}

impl Journey {
    /// Whether it must be observed on every tick.
    fn is_watched(&self) -> bool {
        self.pursuit.is_some()
            || self.odometer.counted_to.is_some()
            || self.setbacks.is_backing_off()
    }
}

/// The plugin's side of a [`PathRequest`].
#[derive(Component, Default)]
#[require(RequestSummary)]
pub(crate) struct RequestState {
    phase: Phase,
    pending: PendingRepaths,
    last_cause: Option<Cause>,

    /// The request as it was last collected. Its searches share this copy.
    request: Option<Arc<PathRequest>>,
    /// The game's own, if that copy has been moved into map space.
    as_given: Option<Arc<PathRequest>>,
    /// Its map's origin when the game inserted it, until it is searched for.
    inserted_at: Option<Vec3>,
    /// Identifies the goal of the flow field that it follows, or is zero.
    field_goal_id: u32,
    journey: Option<Box<Journey>>,
    goal_version: u32,

    /// Its map, as `OnMap::key` names it.
    map: Option<Entity>,
    /// The version of that map that the result was last validated on, or zero if there was no map.
    map_version: u64,
    /// Whether the path was validated on edits that no version has recorded, and which may be undone.
    needs_validation: bool,

    /// Where the last search started.
    search_start: Option<Place>,
    /// The tick before which no optional repath starts.
    next_recheck: u64,
    /// The search for an older request, kept so that an agent whose goal changes on every frame still
    /// gets paths.
    superseded: Option<JobHandle>,
    /// Whether the last request was replaced before its result came.
    was_interrupted: bool,
    /// Whether the last result was rejected because the map had changed.
    has_retried: bool,

    /// Whether `PathFound` has been triggered for this request.
    has_reported_path: bool,
    /// Whether the entity's path is for this request, and not for an older one.
    is_path_current: bool,
}

impl RequestState {
    /// Whether the end of the entity's path meets its request.
    pub fn may_arrive(&self) -> bool {
        self.is_path_current && self.pursuit().is_none_or(Pursuit::is_caught)
    }

    /// Whether a result is on its way that is more than a check for a cheaper path.
    #[inline]
    pub fn is_searching(&self) -> bool {
        matches!(self.phase, Phase::Searching(_))
    }

    /// Identifies the goal of the flow field that it follows, or is zero.
    pub fn field_goal_id(&self) -> u32 {
        self.field_goal_id
    }

    /// Changes with the request, and with each path to a target that has moved.
    pub fn goal_version(&self) -> u32 {
        self.goal_version
    }

    /// Why its last search was started, if there has been one.
    #[cfg(any(test, feature = "inspector"))]
    pub fn last_cause(&self) -> Option<Cause> {
        self.last_cause
    }

    /// The request as it was last collected, unless it is new.
    pub(super) fn request(&self) -> Option<&Arc<PathRequest>> {
        self.request.as_ref()
    }

    /// The request in map space, if that differs from the game's own.
    #[inline]
    pub fn request_if_moved(&self) -> Option<&PathRequest> {
        self.as_given.as_ref().and(self.request.as_deref())
    }

    pub(super) fn inserted_at(&self) -> Option<Vec3> {
        self.inserted_at
    }

    /// Where the entity that it follows was last seen.
    pub(super) fn last_target(&self) -> Option<Vec3> {
        self.journey.as_ref()?.last_target
    }

    /// Whether `request` is the one that was last collected.
    pub(super) fn is_for(&self, request: &PathRequest) -> bool {
        (self.as_given.as_deref().or(self.request.as_deref())).is_some_and(|known| {
            // A request that holds a NaN is not equal even to itself.
            let has_nan = |request: &PathRequest| !request.eq(request);
            known == request || has_nan(known) && format!("{known:?}") == format!("{request:?}")
        })
    }

    pub(super) fn map(&self) -> Option<Entity> {
        self.map
    }

    pub(super) fn map_version(&self) -> u64 {
        self.map_version
    }

    /// Whether the whole path must be validated, and not only where the map's history shows changes.
    pub(super) fn needs_validation(&self) -> bool {
        self.needs_validation
    }

    fn pursuit(&self) -> Option<&Pursuit> {
        self.journey.as_ref()?.pursuit.as_ref()
    }

    fn setbacks(&self) -> Option<&Setbacks> {
        Some(&self.journey.as_ref()?.setbacks)
    }

    pub(super) fn odometer(&self) -> Odometer {
        self.journey
            .as_ref()
            .map(|journey| journey.odometer)
            .unwrap_or_default()
    }

    /// Whether its agent keeps a path that an edit has damaged, and waits for that to be undone.
    pub(super) fn is_waiting_for_opening(&self) -> bool {
        self.setbacks().is_some_and(Setbacks::is_waiting)
    }

    /// See [`Setbacks::is_backing_off`].
    pub(super) fn is_backing_off(&self) -> bool {
        self.setbacks().is_some_and(Setbacks::is_backing_off)
    }

    /// See [`Setbacks::would_wait`].
    pub(super) fn would_wait(&self) -> bool {
        self.setbacks().is_some_and(Setbacks::would_wait)
    }

    pub(super) fn early_retries(&self) -> u32 {
        self.journey
            .as_ref()
            .map_or(0, |journey| journey.early_retries)
    }

    pub(super) fn must_repath(&self) -> bool {
        self.pending.required.is_some()
    }

    /// Whether a result may be rejected because the map has changed. Searching again gives the best
    /// result, but on a map that is edited on every frame it could go on for ever.
    pub(super) fn may_retry(&self) -> bool {
        !self.has_retried
    }

    /// The version of its map that its path is known to suit, or zero.
    #[inline]
    pub(super) fn validated_version(&self) -> u64 {
        if self.needs_validation {
            0
        } else {
            self.map_version
        }
    }

    #[inline]
    pub(super) fn summary(&self, status: PathStatus) -> RequestSummary {
        RequestSummary {
            map_version: self.map_version,
            field_goal_id: self.field_goal_id,
            due: self.due(status),
            needs_validation: self.needs_validation,
            is_found: status == PathStatus::Found,
        }
    }

    #[inline]
    fn due(&self, status: PathStatus) -> Due {
        let Some(request) = &self.request else {
            return Due::Now;
        };
        // The entity that it follows may yet appear, and that of its map may yet vanish.
        let misses_entity = || {
            request.target.is_some()
                || matches!(status, PathStatus::Failed(PathError::TargetVanished(_)))
                || request.field.is_some() && self.field_goal_id == 0
                || self.map.is_some() && self.map_version == 0
        };
        if self.journey.as_deref().is_some_and(Journey::is_watched)
            || status != PathStatus::Found && misses_entity()
        {
            return Due::Now;
        }
        match self.due_repath(Some(u64::MAX)) {
            Some(Repath::Required(_)) if request.priority > 0 => Due::Now,
            Some(Repath::Required(_)) => Due::Search,
            Some(Repath::Optional(_)) => Due::Recheck,
            None => Due::Never,
        }
    }

    /// The search to start on this tick. An optional repath must have been due by `horizon`; with
    /// `None`, none may start.
    #[inline]
    pub(super) fn due_repath(&self, horizon: Option<u64>) -> Option<Repath> {
        let required = self.pending.required.map(Repath::Required);
        match self.phase {
            Phase::Searching(_) | Phase::Fulfilled => None,
            // A recheck may have the lowest priority, so a required search does not wait for it.
            Phase::Rechecking(_) => required,
            Phase::WaitingForMap | Phase::Idle => {
                let is_due = horizon.is_some_and(|horizon| self.next_recheck <= horizon)
                    && !self.setbacks().is_some_and(Setbacks::is_committed);
                let optional = self.pending.optional.filter(|_| is_due);
                required.or(optional.map(Repath::Optional))
            }
        }
    }

    /// Whether a search from `start` would have the ends of the present path, so that the two can be
    /// compared. An agent's path is measured from wherever the agent is.
    pub(super) fn has_same_ends(&self, start: Option<Place>, is_agent: bool) -> bool {
        (is_agent || start == self.search_start) && self.pursuit().is_none_or(Pursuit::is_on_target)
    }
}
