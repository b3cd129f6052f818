//! What differs between two snapshots of a [`NavGraph`].

use super::{
    kinds::{Listed, with_map},
    map::NavGraph,
};
use crate::{
    model::{Changes, ProfileId},
    plan::MapKind,
};

impl Changes {
    /// `None` if the old map's places may no longer mean the same, so that no path carries over.
    pub fn between(old: &NavGraph, new: &NavGraph) -> Option<Self> {
        if !old.has_same_places_as(new) {
            return None;
        }
        with_map!(&new.map, new => Some(new.changes_since(Listed::downcast(&old.map)?)))
    }
}

impl NavGraph {
    /// See [`MapKind::least_cost_per_length`].
    pub(crate) fn least_cost_per_length(&self, profile: ProfileId) -> f32 {
        (self.profile(profile)).map_or(
            0.0,
            |profile| with_map!(&self.map, map => map.least_cost_per_length(profile)),
        )
    }
}
