//! What the plugin remembers about a request.

use std::sync::Arc;

use bevy::prelude::*;

use super::{PathRequest, job::JobHandle, pursuit::Pursuit};
use crate::model::Place;

/// The plugin's side of a [`PathRequest`].
#[derive(Component, Default)]
pub(crate) struct RequestState {
    pub(super) asked: Option<Arc<PathRequest>>,
    pub(super) map: Option<Entity>,
    /// The version of that map that the route was last held against, or zero.
    pub(super) seen: u64,
    /// Whether the route was last held against edits that no version has recorded.
    pub(super) needs_validation: bool,
    /// The search for the newest question.
    pub(super) search: Option<JobHandle>,
    /// An older search, kept so that an agent whose goal never rests still gets routes.
    pub(super) superseded: Option<JobHandle>,
    /// Whether the last question was replaced before its answer came.
    pub(super) is_restless: bool,
    /// Whether the answer must be found again as soon as may be.
    pub(super) is_outdated: bool,
    /// Whether there may be a better answer by now.
    pub(super) is_doubtful: bool,
    /// The tick before which it is not checked for one.
    pub(super) next_recheck: u64,
    /// Whether the last answer was out of date by the time it came.
    pub(super) has_missed: bool,
    /// Whether this request has had a route.
    pub(super) has_had_route: bool,
    /// Whether the entity's route is this request's.
    pub(super) is_route_current: bool,
    /// Where the last search started.
    pub(super) planned_start: Option<Place>,
    pub(super) pursuit: Option<Box<Pursuit>>,
    /// Names the goal of the field that it follows, or is zero.
    pub field_goal_id: u64,
    /// Set as the plugin removes the request of an agent that has arrived, whose status stays.
    pub is_fulfilled: bool,
}

impl RequestState {
    /// Whether `request` is the one that the plugin last took in.
    pub fn is_for(&self, request: &PathRequest) -> bool {
        self.asked.as_deref().is_some_and(|asked| {
            // A request that holds a NaN is not equal even to itself.
            let has_nan = |request: &PathRequest| !request.eq(request);
            asked == request || has_nan(asked) && format!("{asked:?}") == format!("{request:?}")
        })
    }

    /// Whether the end of the entity's route meets its request.
    pub fn may_arrive(&self) -> bool {
        self.is_route_current && self.pursuit.as_deref().is_none_or(Pursuit::is_caught)
    }

    /// Asks again, unless an answer is on its way. A mere check for a better one is too slow to wait for.
    pub(super) fn outdate(&mut self) {
        self.is_outdated |= !self.is_searching();
    }

    /// Whether an answer is on its way that is more than a check for a cheaper route.
    pub fn is_searching(&self) -> bool {
        self.search
            .as_ref()
            .is_some_and(|search| !search.is_recheck)
    }

    /// Forgets any search for the route that an agent has just finished.
    pub fn rest(&mut self) {
        (self.search, self.superseded, self.is_outdated) = (None, None, false);
    }
}
