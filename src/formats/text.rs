//! Maps drawn as text.

use bevy::prelude::*;

use super::{
    FormatError,
    rows::{numbered_lines, read_rows, untrimmed_lines},
};
use crate::{grid::NavGrid, model::NavTerrain};

impl NavGrid {
    /// Reads a map drawn as text: `.` is open, `#` is blocked and a digit is that terrain. The last
    /// line is row 0. Blank lines and indentation are ignored.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// let grid = NavGrid::from_ascii("
    ///     .#.
    ///     ..5
    /// ")?;
    /// assert_eq!(grid.terrain(IVec2::new(1, 1)), Some(NavTerrain::BLOCKED));
    /// assert_eq!(grid.terrain(IVec2::new(2, 0)), Some(NavTerrain(5)));
    /// # Ok::<(), BevyError>(())
    /// ```
    pub fn from_ascii(text: &str) -> Result<Self, FormatError> {
        Self::from_ascii_with(text, |_| None)
    }

    /// As [`Self::from_ascii`], but `terrain` may give any character a meaning.
    ///
    /// If it gives a space one, spaces are cells: no line is trimmed, and short rows are filled with them.
    pub fn from_ascii_with(
        text: &str,
        terrain: impl Fn(char) -> Option<NavTerrain>,
    ) -> Result<Self, FormatError> {
        let space = terrain(' ');
        let rows = || -> Box<dyn Iterator<Item = (usize, &str)>> {
            match space {
                Some(_) => Box::new(untrimmed_lines(text)),
                None => Box::new(numbered_lines(text)),
            }
        };
        let mut widths = rows().map(|(_, row)| row.chars().count());
        let width = match space {
            Some(_) => widths.max(),
            None => widths.next(),
        };
        let size = [width.ok_or(FormatError::Empty)?, rows().count()];
        let size = UVec2::from(size.map(|side| u32::try_from(side).unwrap_or(u32::MAX)));
        let terrain = |character| terrain(character).or(usual_terrain(character));
        read_rows(text, rows(), size, space, "`.`, `#` or a digit", terrain)
    }
}

pub(super) fn usual_terrain(character: char) -> Option<NavTerrain> {
    match character {
        '.' => Some(NavTerrain::OPEN),
        '#' => Some(NavTerrain::BLOCKED),
        _ => character.to_digit(10).map(|digit| NavTerrain(digit as u8)),
    }
}
