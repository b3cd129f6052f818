//! An agent's order, as those that move among others read it.

use std::hash::BuildHasher;

use bevy::{ecs::query::QueryData, prelude::*};
use rustc_hash::FxBuildHasher;

use super::{Arrival, transform_sync::TransformSync};
use crate::{
    model::{NavPath, Traveller},
    nav_graph::{MapSurface, NavGraph},
    requests::{PathFollower, PathRequest, PathStatus, RequestState, traveller_of},
};

#[derive(QueryData)]
pub(crate) struct RequestRef {
    pub request: Option<&'static PathRequest>,
    pub state: Option<&'static RequestState>,
    pub status: Option<&'static PathStatus>,
    pub path: Option<Ref<'static, NavPath>>,
}

impl RequestRefItem<'_, '_> {
    /// Whether its route has come since the system last ran.
    pub fn is_new(&self) -> bool {
        self.path.as_ref().is_some_and(Ref::is_changed)
    }

    pub fn end(&self) -> Option<Vec3> {
        self.path.as_ref()?.points().last().copied()
    }

    pub fn length(&self) -> f32 {
        self.path.as_deref().map_or(0.0, NavPath::length)
    }

    /// What reaching the end of its route would be, unless that answers an older question.
    pub fn arrival(&self) -> Option<Arrival> {
        let path = self.path.as_ref()?;
        self.state?.may_arrive().then(|| Arrival::at_end_of(path))
    }

    /// A number shared by all who have this goal: the bits of the entity, if it is one that they follow.
    pub fn goal_group(&self, nav: &NavGraph) -> u64 {
        let (Some(request), Some(state), Some(path)) = (self.request, self.state, &self.path)
        else {
            return 0;
        };
        if let Some(target) = request.target {
            return target.to_bits();
        }
        if request.field.is_some() {
            return FxBuildHasher.hash_one((state.field_goal_id(), path.goal_index()));
        }
        let place = request.goal.places().get(path.goal_index());
        let surface = MapSurface::new(nav, Traveller::point(), None).ok();
        let point = place
            .zip(surface)
            .and_then(|(&place, map)| map.locate(place));
        let point = point.or(self.end()).unwrap_or_default();
        FxBuildHasher.hash_one(point.to_array().map(f32::to_bits))
    }

    /// The map as the agent meets it. An idle one keeps the profile of its last request.
    #[inline]
    pub(super) fn surface<'a>(
        &self,
        entity: Entity,
        follower: &PathFollower,
        body: &TransformSync,
        nav: &'a NavGraph,
    ) -> Option<MapSurface<'a>> {
        let mut traveller = traveller_of(entity, self.request, Some(follower), nav);
        if self.request.is_none() && traveller.profile != body.profile {
            traveller.to_mut().profile = body.profile;
        }
        let start = self.path.as_ref().map(|path| path.corridor[0].place);
        MapSurface::new(nav, &traveller, start).ok()
    }
}
