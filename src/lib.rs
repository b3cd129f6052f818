#![doc = include_str!("manual_links.md")]
#![doc = include_str!("../README.md")]

pub mod agents;
mod compat;
pub mod debug;
pub mod formats;
mod grid;
mod index;
#[cfg(any(doc, doctest))]
pub mod manual;
#[cfg(feature = "mesh")]
mod mesh;
mod model;
mod nav_graph;
mod plan;
mod plugin;
pub mod requests;
mod schedule;
pub mod search;
mod task;
pub mod turns;
mod waypoints;
pub mod world;

pub use plugin::NavGraphPlugin;
pub use schedule::NavSystems;

/// Grids, waypoint graphs and meshes, and the profiles, shapes and places that go with them.
pub mod map {
    #[cfg(feature = "bake")]
    pub use crate::mesh::{BakeError, BakeSettings};
    #[cfg(feature = "mesh")]
    pub use crate::mesh::{MeshError, NavMesh};
    pub use crate::{
        grid::{CornerRule, DiagonalCost, NavGrid, Neighbourhood},
        model::{
            GridCell, IntoLinkEnd, InvalidValue, Layout, LinkId, MapError, NavLink, NavPlane,
            NavProfile, NavShape, NavTerrain, ObstacleId, Place, ProfileId, Quantity, Traveller,
            WaypointId,
        },
        waypoints::{Quadtree, QuadtreeError, WaypointGraph},
    };
}

/// Querying a map: goals, paths, ranges and distance fields.
pub mod route {
    pub use crate::{
        model::{Goal, MapExtent, Method, NavPath, PathError},
        nav_graph::{DistanceField, IndexStatus, NavGraph, Navigator, PathTree},
    };
}

/// What most games need.
pub mod prelude {
    #[cfg(feature = "inspector")]
    pub use crate::debug::NavInspectorPlugin;
    #[cfg(feature = "gizmos")]
    pub use crate::debug::{NavGizmos, NavGizmosPlugin};
    #[cfg(feature = "mesh")]
    pub use crate::map::{MeshError, NavMesh};
    #[cfg(feature = "avian2d")]
    pub use crate::world::ColliderObstacle;
    pub use crate::{
        NavGraphPlugin, NavSystems,
        agents::{
            Arrival, Arrived, Avoidance, DesiredVelocity, Facing, Held, LinkReached, NavAgent,
            StepClock, Stepping, Stuck, TerrainReached, ViaReached,
        },
        map::{
            CornerRule, DiagonalCost, GridCell, Layout, MapError, NavGrid, NavLink, NavPlane,
            NavProfile, NavShape, NavTerrain, Neighbourhood, Place, ProfileId, Traveller,
            WaypointGraph, WaypointId,
        },
        requests::{
            FlowField, NavMap, NavSettings, OnMap, PathFailed, PathFound, PathRequest, PathStatus,
        },
        route::{Goal, NavGraph, NavPath, Navigator, PathError},
        search::{Algorithm, Heuristic, SearchSettings},
        world::{NavLevel, NavObstacle},
    };
    #[cfg(feature = "bake")]
    pub use crate::{
        map::{BakeError, BakeSettings},
        world::{GeometryTerrain, NavBake, NavGeometry},
    };
}
