//! Who stands where on a grid, and who sees whom.

use bevy::prelude::*;

use crate::{
    grid::{lattice::cells_in, surface::GridSurface},
    model::{CELL_COST_ONE, Nodes, Place, Sight, Surface, TacticalSurface, Traveller},
};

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

    fn sight_of(&self, traveller: &Traveller, target: Vec3) -> Sight<'_> {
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
        Box::new(move |from| surface.is_clear(from, target))
    }
}
