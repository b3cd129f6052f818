//! A fast raycast, a row at a time, over the cells that a line between two centres sweeps.

use bevy::prelude::*;

use super::{footprint::Footprint, movement::CornerRule, surface::GridSurface};
use crate::model::{CellCost, GridCell, NavTerrain};

/// Takes in the cells that the line touches only at a corner, whatever rounding does.
const TOLERANCE: f64 = 1e-7;

/// What a traveller meets along a line.
pub(super) enum SweptLine {
    /// Only one terrain, of this cost.
    Uniform(CellCost),
    Blocked,
    /// It must be followed cell by cell.
    Unknown,
}

impl GridSurface<'_> {
    /// For two open cells of one floor, in different rows.
    pub(super) fn swept_line(&self, from: GridCell, to: GridCell) -> SweptLine {
        let is_simple = !self.movement.layout.is_hex()
            && self.movement.corners == CornerRule::Avoid
            && self.footprint == Footprint::ONE_CELL
            && self.overrides.is_empty()
            && self.grid.edges.is_empty();
        let (lattice, stamped_terrain) = (&self.geometry().lattice, &self.grid.stamped_terrain);
        let [low, high] = if from.y < to.y {
            [from, to]
        } else {
            [to, from]
        };
        let Some(origin) = lattice.node(low).filter(|_| is_simple) else {
            return SweptLine::Unknown;
        };
        // A square meets the swept disc if its centre is within `reach` of the line, along its row.
        // A disc of one cell, that starts and ends on centres, stays within the ends' columns.
        let apart = high.xy() - low.xy();
        let slope = f64::from(apart.x) / f64::from(apart.y);
        let reach =
            (1.0 + slope.abs()) / 2.0 + self.radius * (slope * slope + 1.0).sqrt() + TOLERANCE;
        let (leftmost, width) = (apart.x.min(0), apart.x.abs());
        let terrain = stamped_terrain.get(origin as usize);
        for row in 0..=apart.y {
            let middle = slope * f64::from(row) - f64::from(leftmost);
            let (first, last) = ((middle - reach + 1.0) as usize, (middle + reach) as usize);
            let start = origin.wrapping_add_signed(lattice.offset(ivec2(leftmost, row))) as usize;
            let span = start + first..start + last.min(width as usize) + 1;
            if let Some(&other) = stamped_terrain.first_other(span, terrain) {
                return match self.profile.cell_cost(NavTerrain(other)) {
                    0 => SweptLine::Blocked,
                    _ => SweptLine::Unknown,
                };
            }
        }
        SweptLine::Uniform(self.profile.cell_cost(NavTerrain(*terrain)))
    }
}
