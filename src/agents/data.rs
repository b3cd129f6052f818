//! The components that every stage of an agent's frame reads.

use std::hash::BuildHasher;

use bevy::{ecs::query::QueryData, prelude::*};
use rustc_hash::FxBuildHasher;

use super::{
    AgentMode, Arrival, Held, NavAgent,
    state::{AgentState, Locomotion},
    traversal::TraversalKind,
};
use crate::{
    model::{NavPath, Traveller},
    nav_graph::{MapSurface, NavGraph},
    requests::{Cause, PathFollower, PathRequest, PathStatus, RequestState, traveller_of},
    world::OnMap,
};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct AgentData {
    pub entity: Entity,
    pub settings: &'static NavAgent,
    pub state: &'static mut AgentState,
    pub follower: &'static mut PathFollower,
    pub request: Option<&'static PathRequest>,
    request_state: Option<&'static RequestState>,
    status: Option<&'static PathStatus>,
    path: Option<Ref<'static, NavPath>>,
    on_map: Option<&'static OnMap>,
    pub is_held: Has<Held>,
}

impl<'w> AgentDataItem<'w, '_> {
    pub fn map_key(&self) -> Option<Entity> {
        OnMap::key(self.on_map)
    }

    /// As decided when it was synced, unless the game has taken hold of it since.
    #[inline]
    pub fn locomotion(&self) -> Locomotion {
        if self.is_held {
            Locomotion::External
        } else {
            self.state.locomotion
        }
    }

    /// Whether the game moves it by its `DesiredVelocity`.
    #[inline]
    pub fn is_moved_by_game(&self) -> bool {
        self.settings.mode == AgentMode::Velocity
    }

    /// The path of its request.
    #[inline]
    pub fn path(&self) -> Option<&'w NavPath> {
        self.request.and(self.path).map(Ref::into_inner)
    }

    /// Whether its path has come since the system last ran.
    pub fn has_new_path(&self) -> bool {
        self.path.as_ref().is_some_and(Ref::is_changed)
    }

    pub fn path_end(&self) -> Option<Vec3> {
        self.path()?.points().last().copied()
    }

    pub fn has_arrived(&self) -> bool {
        self.status == Some(&PathStatus::Arrived)
    }

    pub fn is_awaiting_path(&self) -> bool {
        self.request_state.is_some_and(RequestState::is_searching)
    }

    /// What reaching the end of its path would be, unless that path is for an older request.
    pub fn arrival(&self) -> Option<Arrival> {
        let path = self.path()?;
        self.request_state?
            .may_arrive()
            .then(|| Arrival::at_end_of(path))
    }

    /// A number shared by all who have its goal: the bits of the entity, if it is one that they follow.
    pub fn goal_group(&self, nav: &NavGraph) -> u64 {
        let (Some(request), Some(request_state), Some(path)) =
            (self.request, self.request_state, self.path())
        else {
            return 0;
        };
        if let Some(target) = request.target {
            return target.to_bits();
        }
        if request.field.is_some() {
            return FxBuildHasher.hash_one((request_state.field_goal_id(), path.goal_index()));
        }
        let place = request.goal.places().get(path.goal_index());
        let surface = MapSurface::new(nav, Traveller::point(), None).ok();
        let point = place
            .zip(surface)
            .and_then(|(&place, surface)| surface.locate(place));
        let point = point.or(self.path_end()).unwrap_or_default();
        FxBuildHasher.hash_one(point.to_array().map(f32::to_bits))
    }

    /// The map as the agent meets it. An idle one keeps the profile of its last request.
    #[inline]
    pub fn surface<'a>(&self, nav: &'a NavGraph) -> Option<MapSurface<'a>> {
        let mut traveller = traveller_of(self.entity, self.request, Some(&self.follower), nav);
        if self.request.is_none() && traveller.profile != self.state.profile {
            traveller.to_mut().profile = self.state.profile;
        }
        MapSurface::new(nav, &traveller, self.path().map(NavPath::start)).ok()
    }

    /// Takes its position from its `Transform`, and returns it.
    pub fn read_position(&mut self, transform: &Transform, nav: &NavGraph) -> Vec3 {
        let (state, up) = (&mut *self.state, nav.plane().up());
        let stairs = state.traversal.filter(|link| {
            link.kind == TraversalKind::Link
                && state.mode == AgentMode::Velocity
                && link.to.point.dot(up) != link.from.point.dot(up)
        });
        self.follower.position =
            state
                .transform
                .read(transform, nav, stairs.map(|link| link.to.point));
        self.follower.position
    }

    /// Takes in any move that the game has made. Each stage calls it, since the game's systems may run
    /// between any two.
    #[inline]
    pub fn notice_displacement(&mut self, transform: &Transform, nav: &NavGraph) {
        let before = self.follower.position;
        if !self.state.transform.has_moved(transform)
            || self.read_position(transform, nav) == before
        {
            return;
        }
        self.follower.is_displaced = true;
        if self.state.mode == AgentMode::Transform {
            self.drop_traversal();
            self.follower.leave_path(Cause::AgentDisplaced);
        }
    }

    /// Frees it from the link, edge or way out of a wall that it is on.
    pub fn drop_traversal(&mut self) {
        self.state.traversal = None;
        self.follower.committed_to = None;
    }
}
