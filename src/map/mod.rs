//! Grids and waypoint graphs, and the profiles, shapes and places that go with them.

mod drift;
mod error;
mod grid;
mod obstacles;
mod place;
mod plane;
mod profile;
mod segments;
mod shape;
mod shared_vec;
mod traveller;
mod waypoints;

pub(crate) use drift::Drift;
pub use error::{InvalidValue, MapError, Quantity};
pub(crate) use grid::*;
pub use grid::{
    CornerRule, DiagonalCost, GridCell, Layout, LinkId, NavGrid, NavLink, NavTerrain, Neighbourhood,
};
pub use obstacles::ObstacleId;
pub(crate) use obstacles::{Obstacle, Obstacles};
pub use place::Place;
pub use plane::NavPlane;
pub use profile::{NavProfile, ProfileId};
pub(crate) use profile::{Profiles, RATE_ONE, Rate};
pub(crate) use segments::{edges, nearest_on_segment};
pub use shape::NavShape;
pub(crate) use shared_vec::{Revision, SharedVec};
pub use traveller::Traveller;
pub(crate) use waypoints::*;
pub use waypoints::{Quadtree, QuadtreeError, WaypointGraph, WaypointId};
