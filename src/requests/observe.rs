//! Comparing one request with the world, and telling its state machine what has changed.

use std::sync::Arc;

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    FieldState, OnMap, PathFollower, PathRequest, PathStatus, RequestCheckpoint, ViaProgress,
    apply::Requester,
    odometer::{Progress, cost_between},
    pursuit::{Pursuers, Sighting, locate_target, meets_reach},
    state::{ComponentChange, Event},
    traveller_of,
};
use crate::{
    model::{NavPath, PathError},
    nav_graph::NavGraph,
    world::{GroundHeights, MapHistory, Maps, WorldTransforms},
};

/// All that collecting a request reads and writes.
#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct CollectedRequest {
    pub(super) entity: Entity,
    pub(super) request: Ref<'static, PathRequest>,
    pub(super) requester: Requester,
    pub(super) on_map: Option<&'static OnMap>,
    pub(super) checkpoint: &'static mut RequestCheckpoint,
    pub(super) posts: Option<&'static mut ViaProgress>,
}

impl CollectedRequestItem<'_, '_> {
    pub(super) fn follower(&self) -> Option<&PathFollower> {
        self.requester.follower.as_deref()
    }

    pub(super) fn observe_field(&mut self, fields: &Query<&mut FieldState>) {
        let Some(field) = self.request.field else {
            return;
        };
        let field = fields.get(field).ok();
        if let Some(follower) = &mut self.requester.follower {
            follower.field_target = field.and_then(FieldState::target);
        }
        let goal_id = field.map_or(0, FieldState::goal_id);
        if goal_id != self.requester.state.field_goal_id() {
            self.requester
                .send(Event::FieldGoalChanged(goal_id, &self.request));
        }
    }

    #[inline]
    pub(super) fn observe_request(&mut self, maps: &Maps, has_new_defaults: bool) {
        let (state, map) = (&*self.requester.state, OnMap::key(self.on_map));
        // Change detection misses an insert on a disabled entity, but the hook required a repath.
        let may_differ =
            self.request.is_changed() || state.request().is_none() || state.must_repath();
        if may_differ && !state.is_for(&self.request) || state.map() != map {
            let request = Arc::new(PathRequest::clone(&self.request));
            self.requester.send(Event::RequestChanged { request, map });
            // A map that is new to it is entered by `observe_map`.
            let version = self.requester.state.map_version();
            if let Some(map) = maps.get(map).filter(|map| map.has_had_version(version)) {
                self.enter_map_space(map);
            }
        } else if has_new_defaults && self.request.search.is_none() {
            self.requester.send(Event::SettingsChanged);
        }
    }

    /// Notices that its map has gone, or is another. Edits are left to [`Revalidation`](super::revalidation::Revalidation).
    #[inline]
    pub(super) fn observe_map(&mut self, map: Option<&MapHistory>, commands: &mut Commands) {
        let state = &*self.requester.state;
        let event = match map {
            None if state.map_version() == 0 && !state.needs_validation() => return,
            None => Event::MapRemoved,
            Some(map) if map.has_had_version(state.map_version()) => return,
            Some(map) => Event::MapReplaced {
                version: map.version(),
            },
        };
        if self.requester.send(event).components == Some(ComponentChange::RemovePath) {
            commands.entity(self.entity).try_remove::<NavPath>();
        }
        if let Some(map) = map {
            self.enter_map_space(map);
        }
    }

    /// Whether it has failed, or waits for its path to open.
    pub(super) fn has_no_way(&self) -> bool {
        matches!(*self.requester.status, PathStatus::Failed(_))
            || self.requester.state.is_waiting_for_opening()
    }

    /// Counts what an agent with a range has walked since the last tick.
    pub(super) fn observe_walk(&mut self, nav: &NavGraph) {
        let Some(follower) = self
            .requester
            .follower
            .as_mut()
            .filter(|_| self.request.total_range().is_finite())
        else {
            return;
        };
        let (progress, jumped_from) = (follower.progress(), follower.jumped_from.take());
        let mut walked_to = progress;
        walked_to.1.position = jumped_from.unwrap_or(walked_to.1.position);
        let measure = || {
            let odometer = self.requester.state.odometer();
            let is_walk = |&from: &Progress| {
                from != walked_to && (from.0 == walked_to.0 || !odometer.has_jumped)
            };
            let from = odometer.counted_to.filter(is_walk)?;
            let path = self.requester.path()?;
            let traveller = traveller_of(
                self.entity,
                Some(self.request_on_map()),
                self.follower(),
                nav,
            );
            let surface = nav.navigator(&traveller).surface(Some(path.start())).ok()?;
            Some(cost_between(&*surface, path, from, walked_to))
        };
        let cost = measure().unwrap_or(0.0);
        self.requester.send(Event::Walked {
            cost,
            progress,
            has_jumped: jumped_from.is_some(),
        });
        self.checkpoint.note_walk(self.requester.state.odometer());
    }

    #[inline]
    pub(super) fn observe_back_off(&mut self, tick: u64, is_paused: bool) {
        if self.requester.state.is_backing_off() {
            self.requester.send(Event::BackedOff { tick, is_paused });
        }
    }

    /// Returns where the entity that it follows is, if it follows one.
    pub(super) fn observe_target(
        &mut self,
        map: &MapHistory,
        fields: &Query<&mut FieldState>,
        transforms: &WorldTransforms,
        grounds: &GroundHeights,
        pursuers: &Pursuers,
        tick: u64,
    ) -> Option<Result<Vec3, PathError>> {
        let of_field = (self.request.field)
            .and_then(|field| fields.get(field).ok()?.pursuit(&self.request.goal));
        let (entity, field_goal) = match of_field {
            Some((entity, goal)) => (entity, Some(goal)),
            None => (self.request.target?, None),
        };
        let (nav, to_world) = (map.nav(), map.to_world());
        let locate = |entity| locate_target(entity, map, transforms, grounds);
        let last = self.requester.state.last_target();
        let target = locate(entity).map(|target| to_world.steadied(target, last));
        let sighting = target.map(|target| {
            let position = locate(self.entity).unwrap_or(target);
            let path_end = (self.requester.path()).and_then(|path| path.points().last().copied());
            let sees_from = |point| {
                let traveller = traveller_of(
                    self.entity,
                    Some(self.request_on_map()),
                    self.follower(),
                    nav,
                );
                nav.navigator(&traveller).sees(point, target)
            };
            let goal = field_goal.as_deref().unwrap_or(&self.request.goal);
            let meets_goal = |point| {
                meets_reach(nav, point, target, goal.reach) && (!goal.in_sight || sees_from(point))
            };
            Sighting {
                target,
                distance: target.distance(position),
                is_goal_met: meets_goal(position),
                path_meets_goal: path_end.is_some_and(meets_goal),
                is_waiting: self.is_out_of_path(),
                leads_ring: pursuers.leads_ring(self.entity),
                touches_ring: self
                    .follower()
                    .is_some_and(|follower| follower.touches_goal)
                    && pursuers.is_in_ring(self.entity),
            }
        });
        self.requester
            .send(Event::TargetObserved { sighting, tick });
        Some(target.ok_or(PathError::TargetVanished(entity)))
    }

    /// Whether it is an agent with no more path to walk.
    fn is_out_of_path(&self) -> bool {
        self.follower()
            .is_some_and(|follower| match self.requester.path() {
                Some(path) => follower.cursor.next >= path.points().len(),
                None => *self.requester.status == PathStatus::Arrived,
            })
    }

    #[inline]
    pub(super) fn observe_path(&mut self) {
        if self.requester.path().is_none() && *self.requester.status == PathStatus::Found {
            self.requester.send(Event::PathRemoved);
        }
    }

    #[inline]
    pub(super) fn observe_agent(&mut self) {
        if let Some(follower) = &mut self.requester.follower
            && let Some(cause) = follower.repath
        {
            follower.repath = None;
            self.requester.send(Event::RepathRequested(cause));
        }
    }
}
