//! Whether a thin wall parts two travellers.

use bevy::prelude::*;

use super::EdgeRules;
use crate::{
    grid::{footprint::Footprint, line_cells::all_moves, nav_grid::NavGrid},
    model::{GridCell, ProfileId},
};

impl NavGrid {
    /// Whether an edge that is a wall to both `profiles` crosses the line between two points of a floor.
    pub(crate) fn is_walled_between(&self, ends: [Vec3; 2], profiles: [ProfileId; 2]) -> bool {
        let (geometry, layout) = (&self.geometry, self.layout());
        let is_wall_to = |id, cell, step| {
            self.profiles.get(id).is_some_and(|profile| {
                let rules = EdgeRules {
                    edges: &self.edges,
                    lattice: &geometry.lattice,
                    profile,
                    movement: self.movement,
                    footprint: Footprint::ONE_CELL,
                };
                rules.is_wall(cell, step)
            })
        };
        let is_wall = |cell, step| profiles.iter().all(|&id| is_wall_to(id, cell, step));
        let is_walled = |cell: GridCell, step: IVec2| {
            if step.x == 0 || step.y == 0 || layout.is_hex() {
                return is_wall(cell, step);
            }
            [step.with_x(0), step.with_y(0)]
                .into_iter()
                .all(|first| is_wall(cell, first) || is_wall(cell.offset(first), step - first))
        };
        let (segment, floor) = (
            ends.map(|end| geometry.unit_of(end)),
            geometry.floor_of(ends[0]),
        );
        !all_moves(layout, segment, floor, |cell, step| !is_walled(cell, step))
    }
}
