//! What differs between two snapshots of a [`NavGraph`].

use super::{
    kinds::{Listed, with_map},
    map::NavGraph,
};
use crate::model::Changes;

impl Changes {
    pub fn between(old: &NavGraph, new: &NavGraph) -> Self {
        if !old.has_same_places_as(new) {
            return Self::ANOTHER_MAP;
        }
        with_map!(&new.map, new => {
            Listed::downcast(&old.map).map_or(Self::ANOTHER_MAP, |old| new.changes_since(old))
        })
    }
}
