//! Who a path is for.

use bevy::prelude::*;

use super::{
    map_error::{InvalidValue, Quantity},
    obstacles::ObstacleId,
    place::Place,
    profile::ProfileId,
};

/// What makes a map differ from one unit to the next. The default is a point with the default profile.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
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
    pub ignored: Option<ObstacleId>,
    /// The other obstacles that the plugin has an agent ignore.
    #[reflect(ignore, clone)]
    pub(crate) also_ignored: Vec<ObstacleId>,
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
