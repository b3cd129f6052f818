//! One distance field, kept up to date, that any number of requests share.

mod cache;
mod map_space;
mod published;
mod shared_field;
mod state;
mod system;

use bevy::{prelude::*, reflect::serde::ReflectDeserializeWithRegistry};

pub(crate) use state::FieldState;
pub(super) use state::{Flow, Follower};
pub(super) use system::update_fields;

use crate::{
    model::{Goal, PathError, Place, Traveller, read_null_as_infinity},
    nav_graph::{DistanceField, NavGraph},
    world::SpawnOrder,
};
use published::Reader;

/// The way from everywhere to one goal, or to the nearest of several. Spawn it on an entity, and give
/// any number of agents [`PathRequest::along`](super::PathRequest::along) that entity: their paths
/// are read from the field, and cost what searched ones would.
///
/// It follows edits of the map, and of its goal, in the background. Followers of each profile and
/// size get a field that fits them, and that reaches no farther than they are.
///
/// On a navigation mesh its followers share the goal, but each has a search of its own.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(Component, Default, DeserializeWithRegistry)]
#[require(SpawnOrder, FieldState)]
#[doc(
    alias = "vector field",
    alias = "Dijkstra map",
    alias = "integration field"
)]
pub struct FlowField {
    /// Where it leads. Changing it sends every follower that has not arrived to the new goal. It may be
    /// changed on every frame: each goal is then used until every follower has a path to it.
    pub goal: Goal,
    /// An entity whose position stands in for the goal's places. See [`Self::follow`].
    #[entities]
    #[reflect(default)]
    pub target: Option<Entity>,
    /// The traveller that [`Self::next`], [`Self::direction`] and [`Self::distances`] are for.
    #[entities]
    pub traveller: Traveller,
    /// How far a moving map has carried its goal, for a scene to save.
    carried: Vec3,
    #[reflect(ignore, clone)]
    published: Reader,
}

read_null_as_infinity!(FlowField);

impl FlowField {
    /// A field that leads to `goal`. [`Goal::any_of`] makes one with several.
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self {
            goal: goal.into(),
            ..default()
        }
    }

    /// A field that leads to an entity, wherever that goes. As with
    /// [`PathRequest::follow`](super::PathRequest::follow), a follower that catches up keeps its request,
    /// and sets off again when the entity moves away.
    #[doc(alias = "chase", alias = "horde")]
    pub fn follow(target: Entity) -> Self {
        Self {
            target: Some(target),
            ..Self::to(Goal::at(Vec3::ZERO).or_nearest())
        }
    }

    /// Sets [`Self::traveller`].
    pub fn with_traveller(mut self, traveller: Traveller) -> Self {
        self.traveller = traveller;
        self
    }

    /// The newest finished field, or why there is none, once there has been time to make one. It may
    /// be a few frames behind the map and the goal. Followers do not need it, so on a large map it may
    /// not be begun until it is first asked for.
    pub fn distances(&self) -> Option<Result<&DistanceField, PathError>> {
        self.published.read()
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
}
