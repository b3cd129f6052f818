//! The terrain along a line, on a grid.

use bevy::{math::DVec2, prelude::*};

use super::{line_cells::LineCells, nav_grid::NavGrid};
use crate::model::{Border, GridCell, Ground, NavTerrain, ObstacleId};

/// A body of even width goes along the sides of cells, where rounding would put it now in one and now
/// in the other. Points are moved this far in unit space, which is along no side.
const BIAS: DVec2 = DVec2::new(1e-3, 4e-4);

impl NavGrid {
    fn terrain_without(&self, cell: GridCell, ignored: &[ObstacleId]) -> NavTerrain {
        let Some(stamped) = self.terrain(cell) else {
            return NavTerrain::BLOCKED;
        };
        if ignored.is_empty() || self.terrain_beneath(cell) == Some(stamped) {
            return stamped;
        }
        let cells = IRect::from_corners(cell.xy(), cell.xy());
        let restamped = self.restamped(cells, cell.floor, ignored);
        restamped.first().map_or(stamped, |&(_, terrain)| terrain)
    }

    fn cell_under(&self, point: Vec3) -> GridCell {
        let xy = self.layout().cell_at(self.geometry.unit_of(point) + BIAS);
        GridCell::new(xy.x, xy.y, self.geometry.floor_of(point))
    }
}

impl Ground for NavGrid {
    fn terrain_at(&self, point: Vec3, ignored: &[ObstacleId]) -> NavTerrain {
        self.terrain_without(self.cell_under(point), ignored)
    }

    fn borders(&self, line: [Vec3; 2], ignored: &[ObstacleId], mut report: impl FnMut(Border)) {
        let (geometry, layout) = (&self.geometry, self.layout());
        let [from, to] = line.map(|point| geometry.unit_of(point) + BIAS);
        let mut cell = self.cell_under(line[0]);
        let mut terrain = self.terrain_without(cell, ignored);
        for next in LineCells::new(layout, from, to) {
            let next = cell.with_xy(next);
            let border = |terrain, is_edge| {
                // The side of two cells is half way between their centres, and square to the step.
                let [behind, ahead] = [cell, next].map(|side| layout.centre(side.xy()));
                let step = ahead - behind;
                let share = (behind.midpoint(ahead) - from).dot(step) / (to - from).dot(step);
                Border {
                    distance: (share as f32).clamp(0.0, 1.0) * line[0].distance(line[1]),
                    terrain,
                    is_edge,
                    sides: [cell, next].map(|side| geometry.centre(side)),
                    size: geometry.least_scale() as f32,
                }
            };
            if let Some(door) = self
                .edge(cell, next)
                .filter(|&edge| edge != NavTerrain::OPEN)
            {
                report(border(door, true));
            }
            let beyond = self.terrain_without(next, ignored);
            if beyond != terrain {
                report(border(beyond, false));
            }
            cell = next;
            terrain = beyond;
        }
    }
}
