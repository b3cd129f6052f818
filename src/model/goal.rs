//! Where a path should end.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{json_null, place::Place};

/// Where a path should end. Anything that names a [`Place`] converts to the goal of reaching it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let nav = NavGraph::from(NavGrid::from_ascii("....#")?);
/// let wall = Goal::at(IVec2::new(4, 0));
/// let path = nav.find_path(IVec2::ZERO, wall.or_nearest(), &default())?;
/// assert!(path.is_partial());
/// assert_eq!(path.cost(), 3.0);
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Default, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    places: Places,
    pub(crate) reach: Reach,
    #[serde(rename = "settles")]
    pub(crate) allow_partial: bool,
    #[serde(default)]
    #[reflect(default)]
    pub(crate) in_sight: bool,
}

/// A single place, which most goals are, needs no allocation.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
enum Places {
    One(Place),
    Many(Vec<Place>),
}

/// How a path's end must lie to the goal's places.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub(crate) enum Reach {
    At,
    Within(#[serde(deserialize_with = "json_null::number")] f32),
    NextTo,
    Beyond(#[serde(deserialize_with = "json_null::number")] f32),
}

impl Reach {
    /// That of a goal which only has to be seen.
    pub const ANY_DISTANCE: Self = Self::Within(f32::MAX);
}

/// No place at all, which a search refuses with `PathError::NoGoal`.
impl Default for Goal {
    fn default() -> Self {
        Self::any_of(None::<Place>)
    }
}

impl<P: Into<Place>> From<P> for Goal {
    #[inline]
    fn from(place: P) -> Self {
        Self::at(place)
    }
}

impl Goal {
    /// One place.
    #[inline]
    pub fn at(place: impl Into<Place>) -> Self {
        Self {
            places: Places::One(place.into()),
            reach: Reach::At,
            allow_partial: false,
            in_sight: false,
        }
    }

    /// Whichever of these places is cheapest to reach. Those that are blocked or off the map are
    /// passed over; `NavPath::goal_index` tells which was chosen.
    pub fn any_of(places: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        Self {
            places: Places::Many(places.into_iter().map(Into::into).collect()),
            reach: Reach::At,
            allow_partial: false,
            in_sight: false,
        }
    }

    /// Ends anywhere within `distance` world units of the goal, on its floor. The goal may be solid,
    /// and a wall may lie between, unless it is [`Self::in_sight`].
    pub fn within(mut self, distance: f32) -> Self {
        self.reach = Reach::Within(distance);
        self
    }

    /// Ends only where no wall lies between the traveller and the goal: at the cheapest such place
    /// [`Self::within`] its distance, or at any distance if it has none.
    ///
    /// Sight is `Navigator::line_of_sight` for a point with the traveller's profile. The goal's own cell,
    /// and any obstacle that it lies in, hide nothing. [`Self::next_to`] needs no more, and
    /// [`Self::beyond`] is refused.
    #[doc(alias = "line of sight", alias = "visible", alias = "ranged attack")]
    pub fn in_sight(mut self) -> Self {
        if self.reach == Reach::At {
            self.reach = Reach::ANY_DISTANCE;
        }
        self.in_sight = true;
        self
    }

    /// Ends one step from the goal, which may be solid. That step obeys the grid's corner rule. For a
    /// building, list its cells in [`Self::any_of`].
    pub fn next_to(mut self) -> Self {
        self.reach = Reach::NextTo;
        self
    }

    /// Flees: ends more than `distance` world units from all of the goal's places, or on another floor.
    ///
    /// The path comes no nearer any of them than it must: if it can, no nearer than it starts. Of such
    /// paths it is the cheapest. Nearness is measured at each cell of a grid, and all along each edge
    /// of a waypoint graph.
    #[doc(alias = "flee")]
    pub fn beyond(mut self, distance: f32) -> Self {
        self.reach = Reach::Beyond(distance);
        self
    }

    /// If the goal cannot be reached, ends as near it as can be, and marks the path partial. When
    /// fleeing, it ends as far away as it can get without first coming nearer. Of equally near places
    /// it takes the cheapest.
    ///
    /// With a range, it goes as far along that path, or the one that meets the goal, as the range allows.
    #[doc(alias = "partial", alias = "allow_partial")]
    pub fn or_nearest(mut self) -> Self {
        self.allow_partial = true;
        self
    }

    /// The places that the goal was made from.
    #[inline]
    pub fn places(&self) -> &[Place] {
        match &self.places {
            Places::One(place) => std::slice::from_ref(place),
            Places::Many(places) => places,
        }
    }

    /// The distance within which a place must be seen, if sight is any part of the goal.
    #[inline]
    pub(crate) fn sight_range(&self) -> Option<f32> {
        match self.reach {
            Reach::Within(distance) if self.in_sight => Some(distance),
            _ => None,
        }
    }

    /// The same kind of goal, with other places.
    pub(crate) fn with_places(&self, places: impl Iterator<Item = Place>) -> Self {
        Self {
            places: Places::Many(places.collect()),
            ..*self
        }
    }

    /// The same kind of goal, somewhere else.
    pub(crate) fn moved_to(&self, place: Place) -> Self {
        Self {
            places: Places::One(place),
            ..*self
        }
    }
}
