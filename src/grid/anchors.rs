//! The nodes by which a traveller leaves or reaches a cell or a point.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    footprint::{Footprint, TIE},
    lattice::cells_in,
    surface::GridSurface,
};
use crate::model::{GridCell, Nodes, Place};

impl GridSurface<'_> {
    /// One of [`Self::anchor_cells`].
    #[inline]
    pub fn anchor_cell(&self, cell: GridCell, point: Vec3) -> Option<GridCell> {
        if self.footprint == Footprint::ONE_CELL {
            return self.is_open(cell).then_some(cell);
        }
        self.anchor_cells(cell, point).first().copied()
    }

    /// [`Self::anchor_cells`], by number.
    #[inline]
    pub fn anchor_nodes(&self, cell: GridCell, point: Vec3) -> Nodes {
        let node = |cell| self.geometry().lattice.node(cell);
        if self.footprint == Footprint::ONE_CELL {
            return Nodes::from_iter(node(cell).filter(|_| self.is_open(cell)));
        }
        self.anchor_cells(cell, point)
            .into_iter()
            .filter_map(node)
            .collect()
    }

    /// The open nodes from which a wide traveller at `point`, which lies in `cell`, may set off: the
    /// nearest, and any that are as near. The corners of a cell all tie for its centre.
    fn anchor_cells(&self, cell: GridCell, point: Vec3) -> SmallVec<[GridCell; 4]> {
        if self.cell_cost(cell) == 0 {
            return SmallVec::new();
        }
        let layout = self.movement.layout;
        let centre = self.geometry().exact_centre(point);
        let unit = centre.unwrap_or_else(|| self.geometry().unit_of(point));
        // It can fit at a point and not on its cell. No wall lies between it and an open node this near.
        let is_near = |near: &GridCell| {
            let gap = self.anchor_point(near.xy()) - unit;
            let steps = match layout.is_hex() {
                true => gap.length(),
                false => gap.abs().max_element(),
            };
            steps < 1.0 - TIE
        };
        let around = cells_in(IRect::new(-1, -1, 1, 1)).map(|offset| cell.offset(-offset));
        self.footprint
            .nearest(layout, around.filter(is_near), unit, |near| {
                self.is_open(near)
            })
    }

    /// Whether a traveller that starts at `start` is on `cell`. One of even width stands on the
    /// borders of cells, and is then on all that meet there.
    pub(super) fn starts_on(&self, start: Place, cell: GridCell) -> bool {
        let Some((own, point)) = self.geometry().locate(start) else {
            return false;
        };
        let is_on_border = || {
            let gap = self.geometry().unit_of(point) - self.movement.layout.centre(cell.xy());
            own.floor == cell.floor && gap.abs().max_element() < 0.5 + TIE
        };
        own == cell || self.footprint.is_even() && is_on_border()
    }
}
