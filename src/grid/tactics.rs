//! Who stands where on a grid, and who sees whom.

use bevy::prelude::*;

use super::{lattice::cells_in, surface::GridSurface};
use crate::{
    model::{CELL_COST_ONE, CellCost, Nodes, Place, Sight, TacticalSurface, Traveller},
    search::Node,
};

/// The cost of a cell that an agent must keep off. It is more than any terrain and price add up to. A
/// wall would close the diagonal steps past the cell as well.
const KEPT_OFF: CellCost = 2001 * CELL_COST_ONE;

impl GridSurface<'_> {
    /// The map as `traveller` sees across it to `target`.
    pub(super) fn for_viewer(&self, traveller: &Traveller, target: Vec3) -> Self {
        let grid = self.grid;
        let (flat, floor) = (
            grid.plane().to_map(target).0,
            self.geometry().floor_of(target),
        );
        let solids = grid.obstacles.solids_at(flat, self.profile);
        let viewer = traveller.as_viewer_of(solids.filter(|solid| solid.floor == floor));
        let mut surface = GridSurface::new(grid, &viewer, self.profile, None)
            .expect("the grid has accepted a traveller with the same profile");
        if let Some(cell) = grid.cell_at(target)
            && surface.cell_cost(cell) == 0
        {
            surface.set_cell_cost(cell, CELL_COST_ONE);
        }
        surface
    }

    /// See [`TacticalSurface::keep_off`].
    #[inline]
    pub(super) fn is_kept_off(&self, node: Node) -> bool {
        self.overrides.get(node) == Some(&KEPT_OFF)
    }
}

impl TacticalSurface for GridSurface<'_> {
    fn nodes_covering(&self, place: Place) -> Nodes {
        let Some(cell) = self.grid.cell_at(place) else {
            return Nodes::new();
        };
        let reach = IVec2::splat(self.footprint.reach() as i32);
        cells_in(IRect::from_center_half_size(cell.xy(), reach))
            .filter(|&node| self.footprint.covers(self.movement.layout, node, cell.xy()))
            .filter_map(|node| self.geometry().lattice.node(cell.with_xy(node)))
            .collect()
    }

    fn keep_off(&mut self, node: Node) {
        let cell = self.geometry().lattice.cell(node);
        if self.cell_cost(cell) > 0 {
            self.set_cell_cost(cell, KEPT_OFF);
        }
    }

    fn sight_of(&self, traveller: &Traveller, target: Vec3) -> Sight<'_> {
        self.for_viewer(traveller, target).into_sight(target)
    }
}
