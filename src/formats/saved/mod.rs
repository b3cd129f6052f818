//! The saved form of a map, which is also meant to be written by hand.
//!
//! It holds what a game made: terrain, links, edges and profiles, but no passing obstacle and no index.

mod edges;
mod grid;
mod links;
#[cfg(feature = "mesh")]
mod mesh;
#[cfg(feature = "serde")]
mod nav_ron;
mod profile;
mod scene;
mod shapes;
mod waypoint_ids;
mod waypoints;

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use self::{
    grid::SavedGrid,
    profile::SavedProfile,
    shapes::{SavedShape, restore_shapes, saved_shapes},
    waypoints::SavedWaypoints,
};
use super::FormatError;
use crate::{
    grid::NavGrid,
    model::{ObstacleId, ProfileId},
    nav_graph::{Map, NavGraph},
    waypoints::WaypointGraph,
};

/// The version that is written. Version 2 added ids, a grid's edges, and links on waypoint graphs.
/// Every new field is optional, so one reader serves all versions.
const VERSION: u32 = 2;

/// The highest link id or waypoint generation that is read. It leaves a map room to count on.
const MAX_COUNTER: u32 = 1 << 31;

/// Checked as soon as it is read, before a later version's fields can give a stranger error.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Version(#[serde(deserialize_with = "known_version")] u32);

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        known @ 1..=VERSION => Ok(known),
        other => Err(D::Error::custom(format_args!(
            "the map is of version {other}, and this release of bevy_navgraph reads versions 1 to {VERSION}"
        ))),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "NavGraph", deny_unknown_fields)]
struct Saved {
    version: Version,
    map: SavedMap,
    #[serde(default)]
    profiles: BTreeMap<ProfileId, SavedProfile>,
    /// The shapes that the map was built round, by number.
    #[serde(default)]
    shapes: BTreeMap<u32, SavedShape>,
}

#[derive(Serialize, Deserialize)]
enum SavedMap {
    Grid(SavedGrid),
    Waypoints(SavedWaypoints),
    #[cfg(feature = "mesh")]
    Mesh(mesh::SavedMesh),
}

impl Saved {
    fn of(nav: &NavGraph) -> Self {
        let profiles = nav
            .profiles()
            .map(|(id, profile)| (id, SavedProfile::of(profile)));
        Self {
            version: Version(VERSION),
            map: match &nav.map {
                Map::Grid(grid) => SavedMap::Grid(SavedGrid::of(grid)),
                Map::Waypoints(graph) => SavedMap::Waypoints(SavedWaypoints::of(graph)),
                #[cfg(feature = "mesh")]
                Map::Mesh(mesh) => SavedMap::Mesh(mesh::SavedMesh::of(mesh)),
            },
            profiles: profiles.collect(),
            shapes: saved_shapes(nav, |id| match id {
                ObstacleId::Fixed(number) => Some(number),
                _ => None,
            }),
        }
    }

    fn restore(self) -> Result<NavGraph, FormatError> {
        let mut nav = match self.map {
            SavedMap::Grid(grid) => NavGraph::from(grid.restore()?),
            SavedMap::Waypoints(graph) => NavGraph::from(graph.restore()?),
            #[cfg(feature = "mesh")]
            SavedMap::Mesh(mesh) => mesh.restore()?,
        };
        for (id, profile) in self.profiles {
            let set = profile
                .restore()
                .and_then(|profile| nav.set_profile(id, profile));
            set.map_err(|cause| FormatError::at(format_args!("profile {}", id.0), cause))?;
        }
        restore_shapes(self.shapes, ObstacleId::Fixed, &mut nav)?;
        Ok(nav)
    }
}

impl Serialize for NavGraph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NavGraph {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Saved::deserialize(deserializer)?
            .restore()
            .map_err(D::Error::custom)
    }
}

/// Saves one kind of map as the [`NavGraph`] that holds it.
macro_rules! save_as_nav_graph {
    ($kind:ty, $accessor:ident, $if_other:literal) => {
        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                NavGraph::from(self.clone()).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let nav = NavGraph::deserialize(deserializer)?;
                nav.$accessor()
                    .cloned()
                    .ok_or_else(|| D::Error::custom($if_other))
            }
        }
    };
}

save_as_nav_graph!(
    NavGrid,
    grid,
    "the saved map is a waypoint graph or a mesh, not a grid"
);
#[cfg(feature = "mesh")]
save_as_nav_graph!(crate::mesh::NavMesh, mesh, "the saved map is not a mesh");
save_as_nav_graph!(
    WaypointGraph,
    waypoints,
    "the saved map is a grid or a mesh, not a waypoint graph"
);
