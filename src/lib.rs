#![doc = include_str!("manual_links.md")]
#![doc = include_str!("../README.md")]

mod accel;
pub mod agents;
pub mod debug;
pub mod formats;
#[cfg(any(doc, doctest))]
pub mod manual;
pub mod map;
mod plugin;
pub mod requests;
pub mod route;
mod schedule;
pub mod search;
pub mod turns;
pub mod world;

pub use plugin::NavGraphPlugin;
pub use schedule::NavSystems;

/// What most games need.
pub mod prelude {
    #[cfg(feature = "inspector")]
    pub use crate::debug::NavInspectorPlugin;
    #[cfg(feature = "gizmos")]
    pub use crate::debug::{NavGizmos, NavGizmosPlugin};
    pub use crate::{
        NavGraphPlugin, NavSystems,
        agents::{
            Arrival, Arrived, Avoidance, DesiredVelocity, Facing, NavAgent, StepClock, Stepping,
            Stuck,
        },
        map::{
            CornerRule, DiagonalCost, GridCell, Layout, MapError, NavGrid, NavLink, NavPlane,
            NavProfile, NavShape, NavTerrain, Neighbourhood, Place, ProfileId, Traveller,
            WaypointGraph, WaypointId,
        },
        requests::{
            FlowField, NavMap, NavSettings, OnMap, PathFailed, PathFound, PathRequest, PathStatus,
        },
        route::{Goal, NavGraph, NavPath, PathError},
        search::{Algorithm, Heuristic, SearchSettings},
        world::{NavLevel, NavObstacle},
    };
}
