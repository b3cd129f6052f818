//! One request's part in a frame: what has changed round it, and what it should ask.

use std::{borrow::Cow, sync::Arc};

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    FlowField, NavSettings, OnMap, PathRequest, PathStatus, Placement, Rider, Standing,
    maps::Tracked,
    pursuit::Follower,
    ticket::{MapSource, Question},
    traveller_of,
};
use crate::{
    map::Place,
    route::{NavGraph, NavPath, PathError},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Asker {
    pub(super) entity: Entity,
    pub(super) request: Ref<'static, PathRequest>,
    pub(super) standing: &'static mut Standing,
    pub(super) status: &'static mut PathStatus,
    pub(super) path: Option<&'static NavPath>,
    pub(super) rider: Option<&'static mut Rider>,
    pub(super) on_map: Option<&'static OnMap>,
}

impl AskerItem<'_, '_> {
    /// Whether it has its answer, or is waiting for it, and nothing has happened to either end. Most
    /// requests are like this on most frames, and this spares reading the request itself.
    #[inline]
    pub(super) fn is_undisturbed(&self, map: Option<Entity>, version: u64) -> bool {
        let standing = &*self.standing;
        let has_work = standing.is_outdated || standing.is_doubtful || standing.needs_survey;
        (standing.map, standing.seen) == (map, version)
            && !(has_work || self.request.is_changed())
            && (self.path.is_some() || standing.is_searching())
            && standing.asked.is_some()
            && standing.pursuit.is_none()
            && standing.field_stamp == 0
            && self.rider.as_ref().is_none_or(|rider| !rider.needs_route)
    }

    /// A field with a new goal makes a new request of each that follows it.
    pub(super) fn notice_field(&mut self, stamp: u64) {
        if std::mem::replace(&mut self.standing.field_stamp, stamp) != stamp {
            self.standing.asked = None;
        }
    }

    #[inline]
    pub(super) fn notice_request(&mut self, map: Option<Entity>, has_new_defaults: bool) {
        let standing = &mut *self.standing;
        // A change that was made while the entity was disabled shows only as an outdated answer.
        let may_be_new =
            self.request.is_changed() || standing.asked.is_none() || standing.is_outdated;
        if may_be_new && !standing.is_for(&self.request) || standing.map != map {
            let old = standing
                .asked
                .replace(Arc::new(PathRequest::clone(&self.request)));
            if let Some(rider) = &mut self.rider {
                rider.is_wary |= old.is_some_and(|old| old.traveller != self.request.traveller);
            }
            (standing.has_had_route, standing.is_route_current) = (false, false);
            (standing.has_missed, standing.pursuit) = (false, None);
            if std::mem::replace(&mut standing.map, map) != map {
                // No map has this version, so the route is taken for another map's.
                standing.seen = u64::MAX;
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
        let standing = &mut *self.standing;
        let search = standing.search.take();
        let was_restless = std::mem::replace(&mut standing.is_restless, search.is_some());
        if was_restless && self.rider.is_some() && standing.superseded.is_none() {
            standing.superseded = search;
        }
        standing.is_outdated = true;
    }

    /// Holds the answer against a map that has changed. Returns whether the route must go.
    pub(super) fn notice_map(&mut self, map: Option<&Tracked>) -> bool {
        let standing = &mut *self.standing;
        let seen = std::mem::replace(&mut standing.seen, map.map_or(0, Tracked::version));
        let needs_survey = std::mem::take(&mut standing.needs_survey);
        let Some(map) = map.filter(|map| (map.born..=map.version()).contains(&seen)) else {
            standing.rest();
            (standing.is_outdated, standing.is_route_current) = (true, false);
            standing.pursuit = None;
            self.status.set_if_neq(PathStatus::Pending);
            return self.path.is_some();
        };
        let Some(path) = self.path else {
            // A search in flight is held against the map when it comes back.
            standing.is_doubtful |= standing.search.is_none();
            return false;
        };
        standing.is_doubtful |= map.cheapened > seen;
        let changes = map.changes_since(seen).filter(|_| !needs_survey);
        if changes.is_some_and(|changes| !changes.any_dearer) {
            return false;
        }
        let rider = self.rider.as_deref();
        let traveller = traveller_of(self.entity, Some(&self.request), rider, map.nav());
        let navigator = map.nav().navigator(&traveller);
        let wear = navigator.survey(path, rider.map(Rider::progress), changes);
        if wear.is_dearer {
            standing.outdate();
        }
        if wear.broken_at.is_some() {
            self.status.set_if_neq(PathStatus::Pending);
            if let Some(rider) = &mut self.rider {
                rider.is_wary = true;
            }
        }
        false
    }

    /// Where the entity that it follows is, if it follows one.
    pub(super) fn notice_target(
        &mut self,
        nav: &NavGraph,
        placement: &Placement,
        tick: u64,
    ) -> Option<Result<Vec3, PathError>> {
        let entity = self.request.target?;
        let locate = |entity| placement.position(entity).map(|point| nav.project(point));
        let (target, standing) = (locate(entity), &mut *self.standing);
        let is_news = match (target, &mut standing.pursuit) {
            (Some(target), Some(pursuit)) => {
                let is_waiting = self.rider.as_ref().is_some_and(|rider| match self.path {
                    Some(path) => rider.next >= path.points().len(),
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
            standing.outdate();
        }
        Some(target.ok_or(PathError::TargetVanished(entity)))
    }

    /// Whether to search now and, if so, whether only for a better answer. That is done only if it
    /// was due by `horizon`.
    #[inline]
    pub(super) fn wants_search(&mut self, horizon: Option<u64>) -> Option<bool> {
        // The game has taken the route away.
        if self.path.is_none() && *self.status == PathStatus::Found {
            (*self.status, self.standing.is_outdated) = (PathStatus::Pending, true);
        }
        if let Some(rider) = self.rider.as_mut().filter(|rider| rider.needs_route) {
            rider.needs_route = false;
            self.standing.is_outdated = true;
        }
        let standing = &*self.standing;
        match &standing.search {
            Some(search) => (standing.is_outdated && search.is_recheck).then_some(false),
            None if standing.is_outdated => Some(false),
            None => {
                (standing.is_doubtful && Some(standing.next_recheck) <= horizon).then_some(true)
            }
        }
    }

    pub(super) fn start(&self, placement: &Placement) -> Option<Place> {
        match &self.rider {
            Some(rider) => Some(rider.foothold().start()),
            None => self
                .request
                .start
                .or_else(|| placement.position(self.entity).map(Place::Point)),
        }
    }

    pub(super) fn question(
        &self,
        start: Option<Place>,
        target: Option<Result<Vec3, PathError>>,
        map: &Tracked,
        settings: &NavSettings,
        fields: &mut Query<&mut FlowField>,
    ) -> Result<Question, PathError> {
        let rider = self.rider.as_deref();
        rider.and_then(|rider| rider.fault).map_or(Ok(()), Err)?;
        let traveller = traveller_of(self.entity, Some(&self.request), rider, map.nav());
        let flow = self.request.field.map(|entity| {
            let flow = fields.get_mut(entity).ok().and_then(|mut field| {
                (field.bypass_change_detection()).flow(
                    &traveller,
                    self.standing.map,
                    map,
                    settings.execution,
                )
            });
            flow.ok_or(PathError::FieldVanished(entity))
        });
        Ok(Question {
            flow: flow.transpose()?,
            request: self
                .standing
                .asked
                .clone()
                .expect("set when the request was noticed"),
            start: start.ok_or(PathError::NoStart)?,
            target: target.transpose()?,
            progress: rider.map(Rider::progress),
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
