//! Who a path is for.

use bevy::{ecs::entity::MapEntities, prelude::*};

use super::{
    map_error::{InvalidValue, Quantity},
    obstacles::{Obstacle, ObstacleId},
    place::Place,
    profile::ProfileId,
};

/// What makes a map differ from one unit to the next. The default is a point with the default profile.
#[derive(Clone, Debug, Default, PartialEq, MapEntities, Reflect)]
#[reflect(Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "Traveler", alias = "QueryFilter")]
pub struct Traveller {
    /// What each terrain costs it, and which links it may use.
    pub profile: ProfileId,
    /// Its radius in world units. On a grid its width is rounded up to whole cells, 64 at most.
    /// On a waypoint graph, it keeps this far from the obstacles that stop it, rounded up by at most 3%.
    pub radius: f32,
    /// Places that it treats as walls, unless it starts on one. Those off the map are ignored.
    pub avoided: Vec<Place>,
    /// Places that cost it more: the price is added to a cell's terrain cost, or to each edge into a
    /// waypoint.
    pub priced: Vec<(Place, f32)>,
    /// An obstacle that is not there for it. An agent ignores its own as well, without being told.
    #[entities]
    pub ignored: Option<ObstacleId>,
    /// The other obstacles that the plugin has an agent ignore.
    #[reflect(ignore, clone)]
    pub(crate) also_ignored: Vec<ObstacleId>,
    /// Places that it may pass through but not end on, such as its allies'. One that it starts on, or
    /// that is off the map, is ignored. On a grid, no part of its body may end on one.
    #[reflect(default)]
    pub occupied: Vec<Place>,
    /// Places that end its move: a path may end on one, but not pass through. One that it starts on, or
    /// that is off the map, is ignored. On a grid, it stops as soon as any part of its body is on one.
    #[reflect(default)]
    pub zones: Vec<Place>,
    /// Where its move began, if not at the start of the query. The occupied places and zones under it
    /// there do not count.
    #[reflect(ignore, clone)]
    pub(crate) origin: Option<Place>,
    /// Whether it has entered a zone, and so can go no farther.
    #[reflect(ignore, clone)]
    pub(crate) has_stopped: bool,
}

impl Traveller {
    /// The default traveller, without a temporary to borrow from.
    pub(crate) fn point() -> &'static Self {
        static POINT: Traveller = Traveller {
            profile: ProfileId::DEFAULT,
            radius: 0.0,
            avoided: Vec::new(),
            priced: Vec::new(),
            ignored: None,
            also_ignored: Vec::new(),
            occupied: Vec::new(),
            zones: Vec::new(),
            origin: None,
            has_stopped: false,
        };
        &POINT
    }

    /// Sets [`Self::profile`].
    pub fn with_profile(mut self, profile: ProfileId) -> Self {
        self.profile = profile;
        self
    }

    /// Sets [`Self::radius`].
    pub fn with_radius(mut self, radius: f32) -> Self {
        self.radius = radius;
        self
    }

    /// Adds to [`Self::avoided`].
    pub fn avoiding(mut self, places: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        self.avoided.extend(places.into_iter().map(Into::into));
        self
    }

    /// Adds to [`Self::priced`]. A price runs from 0 to 1000.
    pub fn pricing(mut self, place: impl Into<Place>, price: f32) -> Self {
        self.priced.push((place.into(), price));
        self
    }

    /// Sets [`Self::ignored`].
    pub fn ignoring(mut self, obstacle: impl Into<ObstacleId>) -> Self {
        self.ignored = Some(obstacle.into());
        self
    }

    /// Adds to [`Self::occupied`].
    #[doc(alias = "allies", alias = "pass through")]
    pub fn not_ending_on(mut self, places: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        self.occupied.extend(places.into_iter().map(Into::into));
        self
    }

    /// Adds to [`Self::zones`].
    #[doc(alias = "zone of control", alias = "ZOC")]
    pub fn stopping_at(mut self, places: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        self.zones.extend(places.into_iter().map(Into::into));
        self
    }

    #[inline]
    pub(crate) fn has_turn_rules(&self) -> bool {
        !self.occupied.is_empty() || !self.zones.is_empty()
    }

    /// The point that stands for its eye, when it looks at a target that lies in `solids`.
    pub(crate) fn as_viewer_of<'a>(&self, solids: impl Iterator<Item = &'a Obstacle>) -> Self {
        let solids = solids.map(|solid| solid.id);
        Self {
            profile: self.profile,
            also_ignored: self.ignored_obstacles().chain(solids).collect(),
            ..default()
        }
    }

    /// Every obstacle that is not there for it.
    #[inline]
    pub(crate) fn ignored_obstacles(&self) -> impl Iterator<Item = ObstacleId> {
        self.ignored.iter().chain(&self.also_ignored).copied()
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), InvalidValue> {
        Quantity::Radius.check(self.radius)?;
        let mut prices = self.priced.iter();
        prices.try_for_each(|&(_, price)| Quantity::Price.check(price).map(drop))
    }
}
