//! Noticing a level that has come out all wall or all open, which is seldom what was drawn.

use crate::{grid::NavGrid, model::NavTerrain};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Uniform {
    Wall,
    Open,
}

impl Uniform {
    pub fn of(grid: &NavGrid) -> Option<Self> {
        let first = grid.terrain(grid.first_cell())?;
        let kind = match first {
            NavTerrain::BLOCKED => Self::Wall,
            NavTerrain::OPEN if !grid.has_edges() => Self::Open,
            _ => return None,
        };
        (grid.cells().all(|cell| grid.terrain(cell) == Some(first))).then_some(kind)
    }

    /// `deciding` names the settings that say what is a wall in this format.
    pub fn warning(self, level: &str, deciding: &str) -> String {
        let outcome = match self {
            Self::Wall => "all wall",
            Self::Open => "all open",
        };
        format!("{level} is {outcome}; what is a wall is decided by {deciding}")
    }
}
