//! Pathfinding for Bevy.

mod accel;
pub mod formats;
#[cfg(doctest)]
mod manual;
pub mod map;
pub mod route;
pub mod search;
pub mod turns;

/// What most games need.
pub mod prelude {
    pub use crate::{
        map::{
            CornerRule, DiagonalCost, GridCell, Layout, MapError, NavGrid, NavLink, NavPlane,
            NavProfile, NavShape, NavTerrain, Neighbourhood, Place, ProfileId, Quadtree, Traveller,
            WaypointGraph, WaypointId,
        },
        route::{Goal, NavGraph, NavPath, PathError},
        search::{Algorithm, CustomHeuristic, Heuristic, SearchSettings},
    };
}
