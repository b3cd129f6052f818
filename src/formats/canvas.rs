//! Flattening an editor's layers into one terrain for each cell.

use bevy::prelude::*;

use crate::{
    grid::NavGrid,
    model::{MapError, NavTerrain},
};

/// What a layer puts on a cell. It is one number, so that painting a row needs no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark(u16);

impl Mark {
    /// The cell is no part of the level.
    pub const OUTSIDE: Self = Self(0);
    /// Nothing is drawn on it.
    pub const EMPTY: Self = Self(1);
    /// Something with no terrain is drawn on it, which leaves any terrain beneath as it was.
    pub const PLAIN: Self = Self(2);
    pub const WALL: Self = Self::of(NavTerrain::BLOCKED);

    /// Terrains lie above the other marks, and a wall above them all.
    pub const fn of(terrain: NavTerrain) -> Self {
        Self(0x100 + terrain.rank() as u16)
    }

    #[inline]
    pub fn terrain(self) -> Option<NavTerrain> {
        (self > Self::PLAIN).then_some(NavTerrain((self.0 as u8).wrapping_add(1)))
    }

    /// A wall on any layer wins, and otherwise the topmost terrain does.
    #[inline]
    pub fn paint(&mut self, top: Self) {
        let replaces = (top > Self::PLAIN) & (*self != Self::WALL);
        *self = if replaces { top } else { top.max(*self) };
    }
}

/// The marks of a grid, whose rows count from the top.
pub(super) struct Canvas {
    size: UVec2,
    floors: u32,
    background: Mark,
    /// Empty until it is painted, so that a file which only claims to be large costs nothing.
    marks: Vec<Mark>,
}

impl Canvas {
    pub fn new(size: UVec2, floors: u32, background: Mark) -> Result<Self, MapError> {
        NavGrid::check_size(size, floors)?;
        Ok(Self {
            size,
            floors,
            background,
            marks: Vec::new(),
        })
    }

    #[inline]
    pub fn row(&mut self, floor: u32, from_top: u32) -> &mut [Mark] {
        let cells = self.size.element_product() * self.floors;
        self.marks.resize(cells as usize, self.background);
        let first = (floor * self.size.y + from_top) * self.size.x;
        &mut self.marks[first as usize..][..self.size.x as usize]
    }

    #[cfg(feature = "tiled")]
    pub fn has(&self, accepts: impl Fn(Mark) -> bool) -> bool {
        self.marks.iter().any(|&mark| accepts(mark))
    }

    /// Leaves the canvas blank.
    pub fn take_grid(&mut self, empty: NavTerrain) -> Result<NavGrid, MapError> {
        let grid = NavGrid::from_rows(self.size, self.floors, |first, row| {
            let marks = self.row(first.floor as u32, self.size.y - 1 - first.y as u32);
            for (cell, mark) in row.iter_mut().zip(marks) {
                let bare = match *mark {
                    Mark::OUTSIDE => NavTerrain::BLOCKED,
                    Mark::EMPTY => empty,
                    _ => NavTerrain::OPEN,
                };
                *cell = mark.terrain().unwrap_or(bare).0;
            }
        });
        self.marks = Vec::new();
        grid
    }
}
