//! A quick look, a row at a time, at the cells that a line between two centres sweeps.

use bevy::prelude::*;

use super::{CornerRule, Footprint, GridCell, Ground, NavTerrain};
use crate::map::Rate;

/// Takes in the cells that the line touches only at a corner, whatever rounding does.
const GRAZE: f64 = 1e-7;

/// What a traveller meets along a line.
pub(crate) enum Strip {
    /// Only one terrain, of this rate.
    Even(Rate),
    Blocked,
    /// It must be followed cell by cell.
    Unknown,
}

impl Ground<'_> {
    /// For two open cells of one floor, in different rows.
    pub fn strip(&self, from: GridCell, to: GridCell) -> Strip {
        let is_simple = !self.movement.layout.is_hex()
            && self.movement.corners == CornerRule::Avoid
            && self.footprint == Footprint::ONE_CELL
            && self.overrides.is_empty();
        let (lattice, surface) = (&self.geometry().lattice, &self.grid.surface);
        let [low, high] = if from.y < to.y {
            [from, to]
        } else {
            [to, from]
        };
        let Some(origin) = lattice.node(low).filter(|_| is_simple) else {
            return Strip::Unknown;
        };
        // A square meets the swept disc if its centre is within `reach` of the line, along its row.
        // A disc of one cell, that starts and ends on centres, stays within the ends' columns.
        let apart = high.xy() - low.xy();
        let slope = f64::from(apart.x) / f64::from(apart.y);
        let reach = (1.0 + slope.abs()) / 2.0 + self.radius * (slope * slope + 1.0).sqrt() + GRAZE;
        let (leftmost, width) = (apart.x.min(0), apart.x.abs());
        let terrain = surface.get(origin as usize);
        for row in 0..=apart.y {
            let middle = slope * f64::from(row) - f64::from(leftmost);
            let (first, last) = ((middle - reach + 1.0) as usize, (middle + reach) as usize);
            let start = origin.wrapping_add_signed(lattice.offset(ivec2(leftmost, row))) as usize;
            let span = start + first..start + last.min(width as usize) + 1;
            if let Some(&other) = surface.first_other(span, terrain) {
                return match self.profile.rate(NavTerrain(other)) {
                    0 => Strip::Blocked,
                    _ => Strip::Unknown,
                };
            }
        }
        Strip::Even(self.profile.rate(NavTerrain(*terrain)))
    }
}
