//! One distance field, kept up to date, that any number of requests share.

mod cache;
mod system;

use std::sync::Arc;

use bevy::prelude::*;

pub(super) use system::update_fields;

use super::Execution;
use crate::{
    model::{Goal, PathError, Place, Reach, Traveller},
    nav_graph::{DistanceField, NavGraph},
    world::{MapHistory, SpawnOrder},
};
use cache::{CachedField, FieldCache, shared_traveller};
use system::PublishedField;

/// The way from everywhere to one goal, or to the nearest of several. Spawn it on an entity, and give
/// any number of agents [`PathRequest::along`](super::PathRequest::along) that entity: their paths
/// are read from the field, and cost what searched ones would.
///
/// It follows edits of the map, and of its goal, in the background. Followers of each profile and
/// size get a field that fits them.
#[derive(Component, Clone, Reflect)]
#[reflect(Component)]
#[require(SpawnOrder)]
#[doc(
    alias = "vector field",
    alias = "Dijkstra map",
    alias = "integration field"
)]
pub struct FlowField {
    /// Where it leads. Changing it sends every follower that has not arrived to the new goal.
    pub goal: Goal,
    /// The traveller that [`Self::next`], [`Self::direction`] and [`Self::distances`] are for.
    pub traveller: Traveller,
    #[reflect(ignore, clone)]
    cache: FieldCache,
    #[reflect(ignore, clone)]
    published: PublishedField,
}

/// What a request that follows a field takes to its worker.
pub(super) struct Flow {
    pub goal: Arc<Goal>,
    /// `None` for a request that can share no field, and must search.
    pub cached: Option<Arc<CachedField>>,
}

impl FlowField {
    /// A field that leads to `goal`. [`Goal::any_of`] makes one with several.
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self {
            goal: goal.into(),
            traveller: default(),
            cache: default(),
            published: default(),
        }
    }

    /// Sets [`Self::traveller`].
    pub fn with_traveller(mut self, traveller: Traveller) -> Self {
        self.traveller = traveller;
        self
    }

    /// The newest finished field, or why there is none, once there has been time to make one. It may
    /// be a few frames behind the map and the goal.
    pub fn distances(&self) -> Option<Result<&DistanceField, PathError>> {
        let field = self.published.current.as_ref()?.field.ready()?;
        Some(
            field
                .as_ref()
                .map(|field| &field.distances)
                .map_err(|error| *error),
        )
    }

    /// The cell or waypoint to go to next, for a game that moves its own units. `nav` is the field's
    /// map as it is now: a step that has been closed since the field was made is never given.
    pub fn next(&self, nav: &NavGraph, from: impl Into<Place>) -> Option<Place> {
        self.distances()?
            .ok()?
            .next_on(nav, from.into())
            .map(|(place, _)| place)
    }

    /// The world direction of the step to [`Self::next`].
    pub fn direction(&self, nav: &NavGraph, from: impl Into<Place>) -> Option<Dir3> {
        let (_, step) = self.distances()?.ok()?.next_on(nav, from.into())?;
        Dir3::new(step).ok()
    }

    pub(super) fn goal_id(&self) -> u32 {
        self.cache.goal_id
    }

    /// What `traveller` needs to follow this field on the map that `key` names. Its request's
    /// `own_goal` has no places, but may say how to end.
    pub(super) fn flow(
        &mut self,
        traveller: &Traveller,
        own_goal: &Goal,
        key: Option<Entity>,
        map: &MapHistory,
        execution: Execution,
    ) -> Option<Flow> {
        let mut goal = self.cache.goal.clone()?;
        let has_own_reach = own_goal.reach != Reach::At && own_goal.reach != goal.reach;
        if has_own_reach {
            Arc::make_mut(&mut goal).reach = own_goal.reach;
        }
        if own_goal.allow_partial && !goal.allow_partial {
            Arc::make_mut(&mut goal).allow_partial = true;
        }
        let cached = shared_traveller(traveller, map.nav())
            .filter(|_| !has_own_reach || self.cache.may_share(goal.reach))
            .and_then(|shared| {
                self.cache
                    .get_or_insert(shared, goal.reach, key, map, execution)
            });
        Some(Flow { goal, cached })
    }
}
