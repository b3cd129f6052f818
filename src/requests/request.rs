//! An entity's request for a path, and its status.

use bevy::{prelude::*, reflect::serde::ReflectDeserializeWithRegistry};

use super::{
    RequestCheckpoint, RequestState,
    hooks::{on_insert_request, on_remove_request},
};
use crate::{
    model::{
        GivenPath, Goal, NavPath, PathError, Place, ProfileId, Traveller, read_null_as_infinity,
    },
    search::{CustomHeuristic, SearchSettings},
    world::SpawnOrder,
};

/// A request for a path. While it is on an entity, the plugin keeps the entity's [`PathStatus`] and
/// [`NavPath`] valid, and repaths when an edit or a new map calls for it. With a `NavAgent`, the entity
/// walks the path.
///
/// Changing it, or inserting a different one, starts a new search; inserting an equal one does nothing.
/// Removing it cancels the search and removes the status and the path. Until there is a map, it waits.
///
/// The default has no goal, and fails with `PathError::NoGoal` unless it is given one.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq, DeserializeWithRegistry)]
#[require(PathStatus, RequestState, RequestCheckpoint, SpawnOrder)]
#[component(on_insert = on_insert_request, on_remove = on_remove_request)]
#[doc(alias = "destination", alias = "move target", alias = "repath")]
#[non_exhaustive]
pub struct PathRequest {
    /// Where the path starts. With `None`, and always for an agent, it is where the entity is when
    /// the path is searched for.
    pub start: Option<Place>,
    /// Where the path ends.
    pub goal: Goal,
    /// An entity whose position stands in for the goal's place.
    #[entities]
    pub target: Option<Entity>,
    /// An entity whose [`FlowField`](super::FlowField) stands in for the goal's places.
    #[entities]
    pub field: Option<Entity>,
    /// Whom the path is for. An agent's own radius is added, and its own obstacles are ignored.
    #[entities]
    pub traveller: Traveller,
    /// How to search. With `None`, as `NavSettings::search` says.
    pub search: Option<SearchSettings>,
    /// The game's own estimate, in place of the settings' heuristic. It is not saved in scenes.
    #[reflect(ignore, clone)]
    pub heuristic: Option<CustomHeuristic>,
    /// The most that the path may cost: a unit's movement range. It is infinite by default. A more
    /// expensive path fails with `PathError::OutOfRange` or, after [`Self::or_nearest`], is cut short.
    ///
    /// What an agent has walked for this request counts too, but not where the game has put it. One that
    /// follows an entity has the whole range again each time that it arrives. A loop has it for each lap.
    pub range: f32,
    /// Higher priorities are searched first. The default is 0.
    pub priority: i16,
    /// The posts that the path passes, in order, on its way to the goal.
    #[reflect(default)]
    pub via: Vec<Place>,
    /// Whether the path goes on from the goal to the first post, for ever.
    #[reflect(default)]
    pub looping: bool,
    /// Whether the path is smoothed, even if the search's settings do not say so.
    #[reflect(default)]
    pub smooth: bool,
    /// See [`Self::walk`].
    #[reflect(default)]
    pub(crate) given: Option<GivenPath>,
    /// Whether the game has called [`Self::or_nearest`] on a request that follows an entity, whose goal
    /// allows a partial path in any case.
    #[reflect(default)]
    pub(super) advances_on_target: bool,
}

read_null_as_infinity!(PathRequest, PathStatus);

impl Default for PathRequest {
    fn default() -> Self {
        Self::to(Goal::default())
    }
}

impl PathRequest {
    /// A path from the entity to `goal`.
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
            via: Vec::new(),
            looping: false,
            smooth: false,
            given: None,
            advances_on_target: false,
        }
    }

    /// A path between two places.
    pub fn between(start: impl Into<Place>, goal: impl Into<Goal>) -> Self {
        Self {
            start: Some(start.into()),
            ..Self::to(goal)
        }
    }

    /// A path to another entity, or as near it as can be, wherever it goes. The request outlasts
    /// arrival: the agent sets off again when the target moves away.
    ///
    /// The agent arrives once the target has stopped. To catch one that is moving, add [`Self::within`].
    #[doc(alias = "chase", alias = "pursue")]
    pub fn follow(target: Entity) -> Self {
        Self {
            target: Some(target),
            ..Self::to(Vec3::ZERO).or_nearest()
        }
    }

    /// A path along another entity's [`FlowField`](super::FlowField), which takes no search. The
    /// field's goal says where and how it ends, unless [`Self::within`], [`Self::next_to`],
    /// [`Self::beyond`] or [`Self::or_nearest`] change that for this request.
    pub fn along(field: Entity) -> Self {
        Self {
            field: Some(field),
            ..default()
        }
    }

    /// A path that the game already has, such as one from a movement range, though it may not be the
    /// cheapest. An agent that is not on it goes first to its start.
    ///
    /// It is kept valid as any other is. Where it is blocked, or the agent is put off it, the agent goes by
    /// the cheapest way to the next of its points that is open.
    #[doc(alias = "set_path", alias = "follow path")]
    pub fn walk(path: NavPath) -> Self {
        let (first, last) = (path.points().first(), path.points().last());
        Self {
            start: first.map(|&point| point.into()),
            given: Some(GivenPath::new(&path)),
            ..Self::to(last.copied().unwrap_or(Vec3::NAN))
        }
    }

    /// Adds posts to pass on the way, in order. An agent does not slow down for them, and triggers
    /// [`ViaReached`](crate::agents::ViaReached) at each. One that cannot be reached fails the request, even
    /// with [`Self::or_nearest`].
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// let [gate, tower, barracks] = [IVec2::new(9, 0), IVec2::new(9, 9), IVec2::ZERO];
    /// let patrol = PathRequest::to(barracks).via([gate, tower]).looping();
    /// assert_eq!(patrol.via.len(), 2);
    /// ```
    #[doc(alias = "waypoints", alias = "through")]
    pub fn via(mut self, posts: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        self.via.extend(posts.into_iter().map(Into::into));
        self
    }

    /// Has an agent go on from the goal to its first post, or to the start of the path that it walks, for
    /// ever. It never arrives. A loop that goes nowhere fails with `PathError::EmptyLoop`.
    #[doc(alias = "patrol", alias = "repeat")]
    pub fn looping(mut self) -> Self {
        self.looping = true;
        self
    }

    /// Straightens the path, as [`SearchSettings::smooth`] does, and leaves the other settings as they
    /// are. The edges of a waypoint graph are straight already, and a given path is walked as it is.
    #[doc(alias = "any_angle")]
    pub fn smoothed(mut self) -> Self {
        self.smooth = true;
        self
    }

    /// See [`Goal::or_nearest`].
    #[doc(alias = "partial path", alias = "advance")]
    pub fn or_nearest(mut self) -> Self {
        self.goal = self.goal.or_nearest();
        self.advances_on_target = self.target.is_some();
        self
    }

    /// Whether a path to `goal` that is past the range is cut short, and not refused.
    pub(super) fn advances_to(&self, goal: &Goal) -> bool {
        self.total_range().is_finite()
            && goal.allow_partial
            && (self.target.is_none() || self.advances_on_target)
    }

    /// See [`Goal::in_sight`].
    pub fn in_sight(mut self) -> Self {
        self.goal = self.goal.in_sight();
        self
    }

    /// See [`Goal::within`].
    #[doc(alias = "stopping distance")]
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
    #[doc(alias = "flee")]
    pub fn beyond(mut self, distance: f32) -> Self {
        self.goal = self.goal.beyond(distance);
        self
    }

    /// Sets [`Self::traveller`].
    #[doc(alias = "with_traveler")]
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

/// The status of an entity's [`PathRequest`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq, DeserializeWithRegistry)]
#[non_exhaustive]
pub enum PathStatus {
    /// The request is new or changed, or an edit has blocked its path. Any older `NavPath` stays
    /// until the result comes, or while an agent waits for a way that keeps closing to open again.
    #[default]
    Pending,
    /// The entity has a [`NavPath`].
    Found,
    /// There is no path. The request is tried again when the map changes.
    Failed(#[entities] PathError),
    /// The agent has reached the end of its path.
    Arrived,
}
