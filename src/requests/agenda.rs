//! Which requests need attention on this tick. It is the only pass over all of them.

use std::collections::VecDeque;

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    Cause, OnMap, PathFollower, PathRequest, PathStatus, RequestState,
    revalidation::PartlyValidated,
    summary::{Due, RequestSummary},
};
use crate::{
    model::NavPath,
    world::{MapHistory, Maps, SpawnOrder},
};

/// The most optional repaths that one frame starts.
pub(super) const MAX_RECHECKS: usize = 256;

/// Of a request at rest, only the summary and one change tick are read.
#[derive(QueryData)]
pub(crate) struct ListedRequest {
    entity: Entity,
    summary: &'static RequestSummary,
    request: Ref<'static, PathRequest>,
    state: &'static RequestState,
    order: &'static SpawnOrder,
    follower: Option<&'static PathFollower>,
    on_map: Option<&'static OnMap>,
    has_path: Has<NavPath>,
}

/// What all requests are compared with on one tick.
pub(super) struct Circumstances<'a> {
    pub maps: &'a Maps,
    /// Those of every flow field, sorted.
    pub field_goal_ids: &'a [u32],
    /// See [`Workers::recheck_horizon`](super::Workers::recheck_horizon).
    pub recheck_horizon: u64,
    pub has_new_defaults: bool,
    pub is_deterministic: bool,
}

/// The order of a query depends on which components the game has given to whom, so whatever decides
/// who comes first in lockstep is sorted.
pub(super) type Entry = (SpawnOrder, Entity);

/// The two queues are refilled only once they are empty, so that every request gets its turn.
#[derive(Default)]
pub(crate) struct Agenda {
    /// To be collected on this tick.
    pub(super) due: Vec<Entry>,
    /// To be collected as the frame's budget allows.
    pub(super) waiting: VecDeque<Entity>,
    /// To be compared with their map's edits, or told that it has gone, as the budget allows.
    pub(super) unvalidated: VecDeque<Entry>,
    /// The same, but first: their agents have met a blockage.
    pub(super) blocked: Vec<Entry>,
    /// The one that the last frame began to compare. It goes before all others.
    pub(super) unfinished: Option<(Entry, PartlyValidated)>,
    rechecks: Vec<Entry>,
}

impl Agenda {
    /// Returns how many requests have yet to be compared with an edit.
    pub(super) fn update(
        &mut self,
        requests: &Query<ListedRequest, With<PathStatus>>,
        now: &Circumstances,
    ) -> usize {
        if now.is_deterministic {
            self.waiting.clear();
        }
        let (lists_waiting, lists_unvalidated) =
            (self.waiting.is_empty(), self.unvalidated.is_empty());
        let default_map = now.maps.get(None);
        let mut unvalidated = 0;
        for item in requests {
            let map = item
                .on_map
                .map_or(default_map, |on| now.maps.get(Some(on.0)));
            let (summary, version) = (item.summary, map.map_or(0, MapHistory::version));
            let entry = || (*item.order, item.entity);
            let repath = item.follower.and_then(|agent| agent.repath);
            let is_current = summary.map_version == version && !summary.needs_validation;
            if is_current
                && summary.due == Due::Never
                && repath.is_none()
                && map.is_some()
                && !item.is_disturbed(now)
            {
                continue;
            }
            // One that has had no map has nothing to compare or to lose.
            let is_behind = !is_current && summary.map_version != 0;
            if is_behind {
                unvalidated += 1;
                if repath == Some(Cause::PathBlocked) {
                    self.blocked.push(entry());
                } else if lists_unvalidated {
                    self.unvalidated.push_back(entry());
                }
            }
            // No search can start for it until it has had its turn in another queue.
            let is_held_up = is_behind
                && map.is_none_or(|map| !map.has_had_version(summary.map_version))
                || map.is_some() && item.follower.is_some_and(|agent| agent.may_be_buried);
            if is_held_up && summary.due != Due::Now && !item.is_disturbed(now) {
                continue;
            }
            let is_due = match summary.due {
                Due::Now => true,
                Due::New => item.request.is_changed() && item.request.priority > 0,
                _ => {
                    !is_current && !is_behind
                        || map.is_none() && item.on_map.is_some()
                        || repath.is_some()
                        || item.is_disturbed(now)
                }
            };
            if is_due || summary.can_wait() && now.is_deterministic {
                self.due.push(entry());
            } else if summary.can_wait() && lists_waiting {
                self.waiting.push_back(item.entity);
            } else if summary.due == Due::Recheck
                && (now.is_deterministic || self.rechecks.len() < MAX_RECHECKS)
                && item.state.due_repath(Some(now.recheck_horizon)).is_some()
            {
                self.rechecks.push(entry());
            }
        }
        if self.rechecks.len() > MAX_RECHECKS {
            self.rechecks.select_nth_unstable(MAX_RECHECKS);
            self.rechecks.truncate(MAX_RECHECKS);
        }
        self.due.append(&mut self.rechecks);
        if now.is_deterministic {
            self.blocked.sort();
        }
        if now.is_deterministic && lists_unvalidated {
            self.unvalidated.make_contiguous().sort();
        }
        unvalidated
    }
}

impl ListedRequestItem<'_, '_> {
    /// Whether the game has changed the request, its path, its field or its settings.
    #[inline]
    fn is_disturbed(&self, now: &Circumstances) -> bool {
        let goal_id = self.summary.field_goal_id;
        self.request.is_changed()
            || self.summary.is_found && !self.has_path
            || goal_id != 0 && now.field_goal_ids.binary_search(&goal_id).is_err()
            || now.has_new_defaults
    }
}
