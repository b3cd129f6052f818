//! An agent's order, as those that move among others read it.

use std::hash::BuildHasher;

use bevy::{ecs::query::QueryData, prelude::*};
use rustc_hash::FxBuildHasher;

use super::{Arrival, body::Body};
use crate::{
    map::Traveller,
    requests::{PathRequest, PathStatus, Rider, Standing, traveller_of},
    route::{Footing, NavGraph, NavPath},
};

#[derive(QueryData)]
pub(crate) struct Order {
    pub request: Option<&'static PathRequest>,
    pub standing: Option<&'static Standing>,
    pub status: Option<&'static PathStatus>,
    pub path: Option<Ref<'static, NavPath>>,
}

impl OrderItem<'_, '_> {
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
        self.standing?
            .may_arrive()
            .then(|| Arrival::at_end_of(path))
    }

    /// A number shared by all who have this goal: the bits of the entity, if it is one that they follow.
    pub fn party(&self, nav: &NavGraph) -> u64 {
        let (Some(request), Some(standing), Some(path)) = (self.request, self.standing, &self.path)
        else {
            return 0;
        };
        if let Some(target) = request.target {
            return target.to_bits();
        }
        if request.field.is_some() {
            return FxBuildHasher.hash_one((standing.field_stamp, path.goal_index()));
        }
        let place = request.goal.places().get(path.goal_index());
        let footing = Footing::new(nav, Traveller::point(), None).ok();
        let point = place
            .zip(footing)
            .and_then(|(&place, map)| map.locate(place));
        let point = point.or(self.end()).unwrap_or_default();
        FxBuildHasher.hash_one(point.to_array().map(f32::to_bits))
    }

    /// The map as the agent meets it. An idle one keeps the profile of its last request.
    #[inline]
    pub(super) fn footing<'a>(
        &self,
        entity: Entity,
        rider: &Rider,
        body: &Body,
        nav: &'a NavGraph,
    ) -> Option<Footing<'a>> {
        let mut traveller = traveller_of(entity, self.request, Some(rider), nav);
        if self.request.is_none() && traveller.profile != body.profile {
            traveller.to_mut().profile = body.profile;
        }
        let start = self.path.as_ref().map(|path| path.stops[0].place);
        Footing::new(nav, &traveller, start).ok()
    }
}
