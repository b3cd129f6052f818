//! What differs between two snapshots of a [`NavGraph`].

use super::map::{Map, NavGraph};
pub(crate) use crate::model::Changes;

impl Changes {
    pub fn between(old: &NavGraph, new: &NavGraph) -> Self {
        match (&old.map, &new.map) {
            _ if !old.has_same_places_as(new) => Self::ANOTHER_MAP,
            (Map::Grid(old), Map::Grid(new)) => new.changes_since(old),
            (Map::Waypoints(old), Map::Waypoints(new)) => new.changes_since(old),
            (Map::Grid(_) | Map::Waypoints(_), _) => Self::ANOTHER_MAP,
        }
    }
}
