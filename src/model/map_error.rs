//! Why a map refused a value or an edit.

use bevy::prelude::*;
use thiserror::Error;

use super::{
    LinkId, Place, WaypointId,
    cell::{MAX_GRID_CELLS, MAX_GRID_FLOORS, MAX_GRID_SIDE},
};
use super::{cell::GridCell, profile::ProfileId};

/// Why a map could not be made or edited. The map is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum MapError {
    /// The grid would be empty or too large.
    #[error(
        "a grid of {}×{} cells and {floors} floor(s) is not allowed: each side takes 1 to {}, \
         the floors 1 to {}, and the whole at most {} cells",
        size.x, size.y, MAX_GRID_SIDE, MAX_GRID_FLOORS, MAX_GRID_CELLS
    )]
    Size {
        /// The size asked for.
        size: UVec2,
        /// The floors asked for.
        floors: u32,
    },
    /// The cell is not on the grid.
    #[error("cell {cell} is outside the grid, which runs from {first} to {last}")]
    Outside {
        /// The cell asked for.
        cell: GridCell,
        /// The grid's lowest cell.
        first: GridCell,
        /// The grid's highest cell.
        last: GridCell,
    },
    /// An edge was set between cells that have no side in common.
    #[error("cells {from} and {to} do not share a side, so no edge lies between them")]
    NotNeighbours {
        /// One cell.
        from: GridCell,
        /// The other.
        to: GridCell,
    },
    /// A number is out of range.
    #[error(transparent)]
    Invalid(#[from] InvalidValue),
    /// A waypoint's position is NaN or infinite.
    #[error("a waypoint cannot be at {0}: each coordinate must be within ±1e12")]
    Position(Vec3),
    /// An edge's cost is out of range.
    #[error("the edge from {from} to {to} is refused: {cause}")]
    EdgeCost {
        /// Where the edge starts.
        from: WaypointId,
        /// Where it ends.
        to: WaypointId,
        /// What is wrong with the cost.
        cause: InvalidValue,
    },
    /// The waypoint was removed, or belongs to another graph.
    #[error("{0} is not in this graph")]
    UnknownWaypoint(WaypointId),
    /// The link was removed, or belongs to another map.
    #[error("{0:?} is not on this map")]
    UnknownLink(LinkId),
    /// An end of a link is off the map, not finite, or of another kind of map.
    #[error("a link cannot end at {0}, which is not on this map")]
    LinkEnd(Place),
    /// A profile's id is too high.
    #[error("{0:?} is not allowed: ids run from 0 to 63")]
    ProfileId(ProfileId),
    /// A profile gave walls a cost or a speed.
    #[error(
        "NavTerrain::BLOCKED cannot have a cost or a speed: use another terrain for what some may cross"
    )]
    PassableWall,
    /// The map already holds as many of these as it can.
    #[error("a map holds at most {limit} {things}")]
    TooMany {
        /// What was being added.
        things: &'static str,
        /// How many fit.
        limit: usize,
    },
    /// A polygon has fewer than three vertices.
    #[error("a polygon needs at least 3 vertices, and this one has {0}")]
    TooFewVertices(usize),
    /// A cell was edited on a waypoint graph.
    #[error("this map is a waypoint graph, which has no cells")]
    NotAGrid,
}

/// A number outside the range that its [`Quantity`] allows.
#[derive(Clone, Copy, Debug, PartialEq, Error, Reflect)]
#[error("{} is {value}, but must be {}", quantity.rule().0, quantity.rule().1)]
pub struct InvalidValue {
    /// What the number stands for.
    pub quantity: Quantity,
    /// The number.
    pub value: f32,
}

/// The numbers that are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Quantity {
    /// The size of a grid's cells.
    CellSize,
    /// A coordinate of a grid's origin.
    Origin,
    /// A coordinate of a grid's first cell.
    FirstCell,
    /// The height between floors.
    FloorHeight,
    /// A terrain's cost in a profile.
    TerrainCost,
    /// The extra cost that a traveller puts on a place.
    Price,
    /// A link's cost.
    LinkCost,
    /// A waypoint edge's cost.
    EdgeCost,
    /// A dimension of a shape.
    ShapeSize,
    /// A coordinate of a shape.
    ShapePosition,
    /// The heuristic's weight.
    Weight,
    /// What a custom heuristic returned.
    Estimate,
    /// A traveller's radius.
    Radius,
    /// A traveller's width, in cells.
    Width,
    /// A goal's distance.
    Distance,
    /// A movement range's budget.
    Budget,
    /// An agent's speed.
    Speed,
    /// An agent's acceleration.
    Acceleration,
    /// An agent's turn rate.
    TurnRate,
    /// A terrain's speed in a profile.
    TerrainSpeed,
}

impl Quantity {
    /// The quantity's name, its range in words, and that range.
    #[inline]
    fn rule(self) -> (&'static str, &'static str, f32, f32) {
        let positive = |name| (name, "between 1e-6 and 1e9", 1e-6, 1e9);
        let coordinate = |name| (name, "within ±1e12", -1e12, 1e12);
        let not_negative = |name| (name, "finite, and 0 or more", 0.0, f32::MAX);
        let unbounded = |name| (name, "0 or more", 0.0, f32::INFINITY);
        match self {
            Self::CellSize => positive("the cell size"),
            Self::FloorHeight => positive("the floor height"),
            Self::Origin => coordinate("a coordinate of the origin"),
            Self::ShapePosition => coordinate("a coordinate of the shape"),
            Self::FirstCell => ("a coordinate of the first cell", "within ±1e6", -1e6, 1e6),
            Self::TerrainCost => ("a terrain's cost", "between 0.001 and 1000", 0.001, 1e3),
            Self::TerrainSpeed => ("a terrain's speed", "between 0.001 and 1000", 0.001, 1e3),
            Self::Price => ("a place's price", "between 0 and 1000", 0.0, 1e3),
            Self::LinkCost => ("a link's cost", "between 0 and 100000", 0.0, 1e5),
            Self::EdgeCost => ("an edge's cost", "between 0 and 1e12", 0.0, 1e12),
            Self::ShapeSize => ("the shape's size", "between 0 and 1e12", 0.0, 1e12),
            Self::Width => ("the traveller's width in cells", "at most 64", 0.0, 64.0),
            Self::Weight => not_negative("the heuristic weight"),
            Self::Radius => not_negative("the radius"),
            Self::Distance => not_negative("the goal's distance"),
            Self::Speed => not_negative("the speed"),
            Self::Acceleration => ("the acceleration", "1e-6 or more", 1e-6, f32::INFINITY),
            Self::TurnRate => ("the turn rate", "1e-6 or more", 1e-6, f32::INFINITY),
            Self::Estimate => unbounded("the custom heuristic's estimate"),
            Self::Budget => unbounded("the movement budget"),
        }
    }

    #[inline]
    pub(crate) fn check(self, value: f32) -> Result<f32, InvalidValue> {
        let (_, _, least, most) = self.rule();
        if (least..=most).contains(&value) {
            Ok(value)
        } else {
            Err(InvalidValue {
                quantity: self,
                value,
            })
        }
    }

    pub(crate) fn check_all(self, values: &[f32]) -> Result<(), InvalidValue> {
        values
            .iter()
            .try_for_each(|&value| self.check(value).map(drop))
    }
}
