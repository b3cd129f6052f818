//! A cell's address and its contents.

use std::fmt;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) const MAX_GRID_SIDE: u32 = 16_384;
pub(crate) const MAX_GRID_FLOORS: u32 = 256;
pub(crate) const MAX_GRID_CELLS: u64 = 1 << 25;

/// A cell of a grid. An `IVec2` converts to the cell on floor 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
pub struct GridCell {
    /// The column.
    pub x: i32,
    /// The row, counting up the map.
    pub y: i32,
    /// The floor, counting up from 0.
    #[serde(default)]
    pub floor: i32,
}

impl GridCell {
    /// The cell at a column and row of a floor.
    #[inline]
    pub const fn new(x: i32, y: i32, floor: i32) -> Self {
        Self { x, y, floor }
    }

    /// The column and row.
    #[inline]
    pub const fn xy(self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }

    /// Another cell of the same floor.
    #[inline]
    pub(crate) const fn with_xy(self, xy: IVec2) -> Self {
        Self::new(xy.x, xy.y, self.floor)
    }

    #[inline]
    pub(crate) fn offset(self, by: IVec2) -> Self {
        self.with_xy(self.xy() + by)
    }
}

impl From<IVec2> for GridCell {
    fn from(cell: IVec2) -> Self {
        Self::new(cell.x, cell.y, 0)
    }
}

impl fmt::Display for GridCell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)?;
        if self.floor != 0 {
            write!(f, " on floor {}", self.floor)?;
        }
        Ok(())
    }
}

/// What a cell is made of. `NavTerrain(n)` costs `n` to cross, unless a profile says otherwise.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct NavTerrain(pub u8);

impl NavTerrain {
    /// A wall.
    pub const BLOCKED: Self = Self(0);
    /// Plain ground.
    pub const OPEN: Self = Self(1);

    /// Ranks terrains by number, with a wall above them all.
    #[inline]
    pub(crate) const fn rank(self) -> u8 {
        self.0.wrapping_sub(1)
    }
}
