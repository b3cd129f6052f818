//! One request's part in a frame: what has changed round it, and what it should ask.

use std::{borrow::Cow, sync::Arc};

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    FlowField, NavSettings, OnMap, PathFollower, PathRequest, PathStatus, RequestState,
    WorldTransforms,
    job::{MapSource, PathQuery},
    pursuit::Follower,
    traveller_of,
};
use crate::{
    model::{NavPath, PathError, Place},
    nav_graph::NavGraph,
    world::MapHistory,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct RequestData {
    pub(super) entity: Entity,
    pub(super) request: Ref<'static, PathRequest>,
    pub(super) state: &'static mut RequestState,
    pub(super) status: &'static mut PathStatus,
    pub(super) path: Option<&'static NavPath>,
    pub(super) follower: Option<&'static mut PathFollower>,
    pub(super) on_map: Option<&'static OnMap>,
}

impl RequestDataItem<'_, '_> {
    /// Whether it has its answer, or is waiting for it, and nothing has happened to either end. Most
    /// requests are like this on most frames, and this spares reading the request itself.
    #[inline]
    pub(super) fn is_undisturbed(&self, map: Option<Entity>, version: u64) -> bool {
        let state = &*self.state;
        let has_work = state.is_outdated || state.is_doubtful || state.needs_validation;
        (state.map, state.seen) == (map, version)
            && !(has_work || self.request.is_changed())
            && (self.path.is_some() || state.is_searching())
            && state.asked.is_some()
            && state.pursuit.is_none()
            && state.field_goal_id == 0
            && self
                .follower
                .as_ref()
                .is_none_or(|follower| follower.repath.is_none())
    }

    /// A field with a new goal makes a new request of each that follows it.
    pub(super) fn notice_field(&mut self, goal_id: u64) {
        if std::mem::replace(&mut self.state.field_goal_id, goal_id) != goal_id {
            self.state.asked = None;
        }
    }

    #[inline]
    pub(super) fn notice_request(&mut self, map: Option<Entity>, has_new_defaults: bool) {
        let state = &mut *self.state;
        // A change that was made while the entity was disabled shows only as an outdated answer.
        let may_be_new = self.request.is_changed() || state.asked.is_none() || state.is_outdated;
        if may_be_new && !state.is_for(&self.request) || state.map != map {
            let old = state
                .asked
                .replace(Arc::new(PathRequest::clone(&self.request)));
            if let Some(follower) = &mut self.follower {
                follower.cursor.may_be_blocked |=
                    old.is_some_and(|old| old.traveller != self.request.traveller);
            }
            (state.has_had_route, state.is_route_current) = (false, false);
            (state.has_missed, state.pursuit) = (false, None);
            if std::mem::replace(&mut state.map, map) != map {
                // No map has this version, so the route is taken for another map's.
                state.seen = u64::MAX;
            }
            self.status.set_if_neq(PathStatus::Pending);
            self.supersede();
        } else if has_new_defaults
            && self.request.search.is_none()
            && *self.status != PathStatus::Arrived
        {
            self.supersede();
        }
    }

    /// Gives up the search in flight for a new one. If the last was given up too, an agent lets this
    /// one finish, or it might never get a route at all.
    fn supersede(&mut self) {
        let state = &mut *self.state;
        let search = state.search.take();
        let was_restless = std::mem::replace(&mut state.is_restless, search.is_some());
        if was_restless && self.follower.is_some() && state.superseded.is_none() {
            state.superseded = search;
        }
        state.is_outdated = true;
    }

    /// Holds the answer against a map that has changed. Returns whether the route must go.
    pub(super) fn notice_map(&mut self, map: Option<&MapHistory>) -> bool {
        let state = &mut *self.state;
        let seen = std::mem::replace(&mut state.seen, map.map_or(0, MapHistory::version));
        let needs_validation = std::mem::take(&mut state.needs_validation);
        let Some(map) = map.filter(|map| (map.first_version..=map.version()).contains(&seen))
        else {
            state.rest();
            (state.is_outdated, state.is_route_current) = (true, false);
            state.pursuit = None;
            self.status.set_if_neq(PathStatus::Pending);
            return self.path.is_some();
        };
        let Some(path) = self.path else {
            // A search in flight is held against the map when it comes back.
            state.is_doubtful |= state.search.is_none();
            return false;
        };
        state.is_doubtful |= map.last_decrease > seen;
        let changes = map.changes_since(seen).filter(|_| !needs_validation);
        if changes.is_some_and(|changes| !changes.any_increase) {
            return false;
        }
        let follower = self.follower.as_deref();
        let traveller = traveller_of(self.entity, Some(&self.request), follower, map.nav());
        let navigator = map.nav().navigator(&traveller);
        let validity = navigator.validate(path, follower.map(PathFollower::progress), changes);
        if validity.cost_rose {
            state.outdate();
        }
        if validity.broken_at.is_some() {
            self.status.set_if_neq(PathStatus::Pending);
            if let Some(follower) = &mut self.follower {
                follower.cursor.may_be_blocked = true;
            }
        }
        false
    }

    /// Where the entity that it follows is, if it follows one.
    pub(super) fn notice_target(
        &mut self,
        nav: &NavGraph,
        transforms: &WorldTransforms,
        tick: u64,
    ) -> Option<Result<Vec3, PathError>> {
        let entity = self.request.target?;
        let locate = |entity| transforms.position(entity).map(|point| nav.project(point));
        let (target, state) = (locate(entity), &mut *self.state);
        let is_news = match (target, &mut state.pursuit) {
            (Some(target), Some(pursuit)) => {
                let is_waiting = self
                    .follower
                    .as_ref()
                    .is_some_and(|follower| match self.path {
                        Some(path) => follower.cursor.next >= path.points().len(),
                        None => *self.status == PathStatus::Arrived,
                    });
                let follower = Follower {
                    position: locate(self.entity).unwrap_or(target),
                    route_end: self.path.and_then(|path| path.points().last().copied()),
                    is_waiting,
                };
                pursuit.watch(target, follower, self.request.goal.reach, nav, tick)
            }
            (target, pursuit) => target.is_some() != pursuit.is_some(),
        };
        if is_news {
            state.outdate();
        }
        Some(target.ok_or(PathError::TargetVanished(entity)))
    }

    /// Whether to search now and, if so, whether only for a better answer. That is done only if it
    /// was due by `horizon`.
    #[inline]
    pub(super) fn wants_search(&mut self, horizon: Option<u64>) -> Option<bool> {
        // The game has taken the route away.
        if self.path.is_none() && *self.status == PathStatus::Found {
            (*self.status, self.state.is_outdated) = (PathStatus::Pending, true);
        }
        if let Some(follower) = self
            .follower
            .as_mut()
            .filter(|follower| follower.repath.is_some())
        {
            follower.repath = None;
            self.state.is_outdated = true;
        }
        let state = &*self.state;
        match &state.search {
            Some(search) => (state.is_outdated && search.is_recheck).then_some(false),
            None if state.is_outdated => Some(false),
            None => (state.is_doubtful && Some(state.next_recheck) <= horizon).then_some(true),
        }
    }

    pub(super) fn start(&self, transforms: &WorldTransforms) -> Option<Place> {
        match &self.follower {
            Some(follower) => Some(follower.location().start()),
            None => self
                .request
                .start
                .or_else(|| transforms.position(self.entity).map(Place::Point)),
        }
    }

    pub(super) fn query(
        &self,
        start: Option<Place>,
        target: Option<Result<Vec3, PathError>>,
        map: &MapHistory,
        settings: &NavSettings,
        fields: &mut Query<&mut FlowField>,
    ) -> Result<PathQuery, PathError> {
        let follower = self.follower.as_deref();
        follower
            .and_then(|follower| follower.fault)
            .map_or(Ok(()), Err)?;
        let traveller = traveller_of(self.entity, Some(&self.request), follower, map.nav());
        let flow = self.request.field.map(|entity| {
            let flow = fields.get_mut(entity).ok().and_then(|mut field| {
                (field.bypass_change_detection()).flow(
                    &traveller,
                    self.state.map,
                    map,
                    settings.execution,
                )
            });
            flow.ok_or(PathError::FieldVanished(entity))
        });
        Ok(PathQuery {
            flow: flow.transpose()?,
            request: self
                .state
                .asked
                .clone()
                .expect("set when the request was noticed"),
            start: start.ok_or(PathError::NoStart)?,
            target: target.transpose()?,
            progress: follower.map(PathFollower::progress),
            traveller: match traveller {
                Cow::Owned(traveller) => Some(traveller),
                Cow::Borrowed(_) => None,
            },
            settings: self.request.search.unwrap_or(settings.search),
            map: match settings.execution.is_deterministic() {
                true => MapSource::Deterministic(map.snapshot.clone()),
                false => MapSource::Newest(map.newest.clone()),
            },
        })
    }
}
