//! The question that an entity asks, and how it stands.

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};

use super::RequestState;
use crate::{
    model::{Goal, NavPath, PathError, Place, ProfileId, Traveller},
    search::{CustomHeuristic, SearchSettings},
};

/// A standing order for a route. While it is on an entity, the plugin keeps the entity's
/// [`PathStatus`] and [`NavPath`] true, through edits and new maps. With a `NavAgent`, the entity
/// walks the route.
///
/// Changing it, or inserting a different one, asks anew; inserting an equal one does nothing.
/// Removing it cancels the search and removes the status and the route. Until there is a map, it waits.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, PartialEq)]
#[require(PathStatus, RequestState)]
#[component(on_insert = mark_pending, on_remove = withdraw)]
#[non_exhaustive]
pub struct PathRequest {
    /// Where the route starts. With `None`, and always for an agent, it is where the entity is when
    /// the route is planned.
    pub start: Option<Place>,
    /// Where the route ends.
    pub goal: Goal,
    /// An entity whose position stands in for the goal's place.
    #[entities]
    pub target: Option<Entity>,
    /// An entity whose [`FlowField`](super::FlowField) stands in for the whole goal.
    #[entities]
    pub field: Option<Entity>,
    /// Who the route is for. An agent's own radius and obstacle are added.
    pub traveller: Traveller,
    /// How to search. With `None`, as `NavSettings::search` says.
    pub search: Option<SearchSettings>,
    /// The game's own estimate, in place of the settings' heuristic. It is not saved in scenes.
    #[reflect(ignore, clone)]
    pub heuristic: Option<CustomHeuristic>,
    /// The most that the route may cost: a unit's movement range. It is infinite by default. A dearer
    /// route fails with `PathError::OutOfRange`.
    pub range: f32,
    /// Higher priorities are searched first. The default is 0.
    pub priority: i16,
}

impl PathRequest {
    /// A route from the entity to `goal`.
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self {
            start: None,
            goal: goal.into(),
            target: None,
            field: None,
            traveller: default(),
            search: None,
            heuristic: None,
            range: f32::INFINITY,
            priority: 0,
        }
    }

    /// A route between two places.
    pub fn between(start: impl Into<Place>, goal: impl Into<Goal>) -> Self {
        Self {
            start: Some(start.into()),
            ..Self::to(goal)
        }
    }

    /// A route to another entity, or as near it as can be, wherever it goes. The request outlasts
    /// arrival: the agent sets off again when the target moves away.
    ///
    /// The agent arrives once the target has stopped. To catch one that is moving, add [`Self::within`].
    pub fn follow(target: Entity) -> Self {
        Self {
            target: Some(target),
            ..Self::to(Vec3::ZERO).or_nearest()
        }
    }

    /// A route along another entity's [`FlowField`](super::FlowField), which takes no search. The
    /// field's goal says where and how it ends.
    pub fn along(field: Entity) -> Self {
        Self {
            field: Some(field),
            ..Self::to(Goal::any_of(None::<Place>))
        }
    }

    /// See [`Goal::or_nearest`].
    pub fn or_nearest(mut self) -> Self {
        self.goal = self.goal.or_nearest();
        self
    }

    /// See [`Goal::within`].
    pub fn within(mut self, distance: f32) -> Self {
        self.goal = self.goal.within(distance);
        self
    }

    /// See [`Goal::next_to`].
    pub fn next_to(mut self) -> Self {
        self.goal = self.goal.next_to();
        self
    }

    /// See [`Goal::beyond`].
    pub fn beyond(mut self, distance: f32) -> Self {
        self.goal = self.goal.beyond(distance);
        self
    }

    /// Sets [`Self::traveller`].
    pub fn with_traveller(mut self, traveller: Traveller) -> Self {
        self.traveller = traveller;
        self
    }

    /// Sets the traveller's profile.
    pub fn with_profile(mut self, profile: ProfileId) -> Self {
        self.traveller.profile = profile;
        self
    }

    /// Sets [`Self::search`].
    pub fn with_search(mut self, search: SearchSettings) -> Self {
        self.search = Some(search);
        self
    }

    /// Sets [`Self::heuristic`].
    pub fn with_heuristic(mut self, heuristic: CustomHeuristic) -> Self {
        self.heuristic = Some(heuristic);
        self
    }

    /// Sets [`Self::range`].
    pub fn with_range(mut self, range: f32) -> Self {
        self.range = range;
        self
    }

    /// Sets [`Self::priority`].
    pub fn with_priority(mut self, priority: i16) -> Self {
        self.priority = priority;
        self
    }
}

/// How an entity's [`PathRequest`] stands.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
#[non_exhaustive]
pub enum PathStatus {
    /// The request is new or changed, or an edit has blocked its route. Any older [`NavPath`] stays
    /// until the answer comes.
    #[default]
    Pending,
    /// The entity has a [`NavPath`].
    Found,
    /// There is no route. The request is tried again when the map changes.
    Failed(PathError),
    /// The agent has reached the end of its route.
    Arrived,
}

/// At once, so that no system takes the last request's status for this one's.
fn mark_pending(mut world: DeferredWorld, context: HookContext) {
    let mut entity = world.entity_mut(context.entity);
    let is_news = entity.get::<PathStatus>() != Some(&PathStatus::Pending)
        && !entity
            .get_components::<(&RequestState, &PathRequest)>()
            .is_ok_and(|(state, request)| state.is_for(request));
    if is_news {
        if let Some(mut status) = entity.get_mut::<PathStatus>() {
            *status = PathStatus::Pending;
        }
        // Another insert may restore the old request before the plugin looks.
        if let Some(mut state) = entity.get_mut::<RequestState>() {
            state.is_outdated = true;
        }
    }
}

fn withdraw(mut world: DeferredWorld, context: HookContext) {
    let state = world.get_mut::<RequestState>(context.entity);
    let is_fulfilled = state.is_some_and(|mut state| std::mem::take(&mut *state).is_fulfilled);
    if is_fulfilled {
        return;
    }
    world.commands().queue(move |world: &mut World| {
        if let Ok(mut entity) = world.get_entity_mut(context.entity)
            && !entity.contains::<PathRequest>()
        {
            entity.remove::<(PathStatus, NavPath, RequestState)>();
        }
    });
}
