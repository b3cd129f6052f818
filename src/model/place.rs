//! The ways to name somewhere on a map.

use std::fmt;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{WaypointId, cell::GridCell, json_null};

/// One end of a path. Any of `IVec2`, [`GridCell`], `Vec2`, `Vec3` and [`WaypointId`] converts.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    /// The centre of a grid cell.
    Cell(GridCell),
    /// A world point. Its height picks the floor, on a map that has several.
    Point(#[serde(deserialize_with = "json_null::vec3")] Vec3),
    /// A world point on the lowest floor: (x, y), or (x, z) on the XZ plane.
    PlanePoint(#[serde(deserialize_with = "json_null::vec2")] Vec2),
    /// A waypoint.
    Waypoint(WaypointId),
}

impl Place {
    pub(crate) fn is_finite(self) -> bool {
        match self {
            Self::Point(point) => point.is_finite(),
            Self::PlanePoint(point) => point.is_finite(),
            Self::Cell(_) | Self::Waypoint(_) => true,
        }
    }
}

impl From<IVec2> for Place {
    fn from(cell: IVec2) -> Self {
        Self::Cell(cell.into())
    }
}

impl From<GridCell> for Place {
    fn from(cell: GridCell) -> Self {
        Self::Cell(cell)
    }
}

impl From<Vec2> for Place {
    fn from(point: Vec2) -> Self {
        Self::PlanePoint(point)
    }
}

impl From<Vec3> for Place {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<WaypointId> for Place {
    fn from(waypoint: WaypointId) -> Self {
        Self::Waypoint(waypoint)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell(cell) => write!(f, "cell {cell}"),
            Self::Point(Vec3 { x, y, z }) => write!(f, "point ({x}, {y}, {z})"),
            Self::PlanePoint(Vec2 { x, y }) => write!(f, "point ({x}, {y})"),
            Self::Waypoint(waypoint) => waypoint.fmt(f),
        }
    }
}
