//! The nodes by which a traveller leaves or reaches a cell or a point.

use bevy::{
    math::{DVec2, dvec2},
    prelude::*,
};
use smallvec::SmallVec;

use super::{
    footprint::{Footprint, TIE},
    lattice::cells_in,
    surface::GridSurface,
};
use crate::model::{CellCost, GridCell, Nodes, Place};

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
            let mut nodes = Nodes::new();
            if let Some(node) = node(cell).filter(|_| self.is_open(cell)) {
                nodes.push(node);
            }
            return nodes;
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
        let around = || cells_in(IRect::new(-1, -1, 1, 1)).map(|offset| cell.offset(-offset));
        let near = || around().filter(is_near);
        let Some(edges) = self.edge_rules() else {
            return self
                .footprint
                .nearest(layout, near(), unit, |near| self.is_open(near));
        };
        // On a border, rounding must not decide which side of a ledge or a door it is on.
        let shifts = self.border_shifts().iter();
        let own: SmallVec<[_; 4]> = shifts
            .map(|&shift| cell.with_xy(layout.cell_at(unit + shift)))
            .collect();
        let nearest_at = |limit| {
            self.footprint.nearest(layout, near(), unit, |near| {
                let is_joined = |&own| edges.cost_onto(near, own).is_some_and(|cost| cost <= limit);
                self.is_open(near) && own.iter().any(is_joined)
            })
        };
        // A path from a node in a doorway would not pay for the door.
        let free = nearest_at(0);
        if free.is_empty() {
            nearest_at(CellCost::MAX)
        } else {
            free
        }
    }

    /// Shifts that take the traveller's centre into each cell that it is on. One of even width stands
    /// on the borders of cells.
    pub(super) fn border_shifts(&self) -> &'static [DVec2] {
        const DIAGONALS: [DVec2; 4] = [
            dvec2(TIE, TIE),
            dvec2(-TIE, TIE),
            dvec2(TIE, -TIE),
            dvec2(-TIE, -TIE),
        ];
        if self.footprint.is_even() {
            &DIAGONALS
        } else {
            &[DVec2::ZERO]
        }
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
