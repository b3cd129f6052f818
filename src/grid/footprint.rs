//! The cells that a wide traveller covers.

use bevy::{math::DVec2, prelude::*};

use super::{lattice::cells_in, layout::HEX_PITCH};
use crate::model::{InvalidValue, Layout, Quantity};

/// A traveller's width in whole cells. Travellers of one width share a view.
///
/// On squares it is a disc. One of even width stands on the top right corner of its cell, so that a
/// traveller two cells wide fits a gap of two. A wall's distance from a point splits by axis, so a
/// disc that fits at both ends of a legal step fits all along it. On hexagons it is rings of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Footprint(u8);

/// Rounding must not push a traveller that is exactly as wide as a gap into the next class.
const SLACK: f64 = 1e-4;

impl Footprint {
    pub const ONE_CELL: Self = Self(1);

    /// `radius` is in unit space.
    #[inline]
    pub fn of(radius: f64, layout: Layout) -> Result<Self, InvalidValue> {
        if radius <= 0.5 + SLACK {
            return Ok(Self::ONE_CELL);
        }
        Quantity::Width.check((radius * 2.0) as f32)?;
        let width = if layout.is_hex() {
            // A path passes within half a side of a corner, and each ring adds a row to that.
            ((radius - HEX_PITCH / 3.0 - SLACK) / HEX_PITCH).ceil() * 2.0 + 1.0
        } else {
            ((radius - SLACK) * 2.0).ceil()
        };
        Ok(Self(width as u8))
    }

    pub fn of_width(cells: u8) -> Self {
        Self(cells)
    }

    #[inline]
    pub fn width(self) -> u8 {
        self.0
    }

    /// How many columns or rows away a covered cell can be.
    pub fn reach(self) -> u32 {
        u32::from(self.0 / 2)
    }

    /// From the centre of its cell to where the traveller stands, in unit space.
    #[inline]
    pub fn shift(self) -> DVec2 {
        DVec2::splat(if self.0.is_multiple_of(2) { 0.5 } else { 0.0 })
    }

    /// The offsets of the cells covered from `cell`.
    pub fn offsets(self, layout: Layout, cell: IVec2) -> impl Iterator<Item = IVec2> {
        let (width, reach) = (i32::from(self.0), self.reach() as i32);
        cells_in(IRect::new(-reach, -reach, reach, reach)).filter(move |&offset| {
            if layout.is_hex() {
                return layout.steps_between(cell, cell + offset) <= reach;
            }
            let gap_in_halves = ((offset * 2 - (1 - width % 2)).abs() - 1).max(IVec2::ZERO);
            gap_in_halves.length_squared() < width * width
        })
    }
}
