//! Shadow casting: the cells that may see a point, found without reading those that walls hide.

use std::{collections::VecDeque, ops::RangeInclusive};

use bevy::{math::DVec2, prelude::*};

use super::{movement::DIRECTIONS, surface::GridSurface};
use crate::{
    model::{GridCell, Layout},
    task::yield_now,
};

/// The sectors that the view from a point is cut into. A wall that is narrower than one casts no shadow.
const SECTORS: i32 = 1 << 13;
/// No point of a cell is this far from its centre, in unit space.
const CELL_REACH: f64 = 0.75;
/// A wall is taken as smaller by this share, and any other cell as larger, so that rounding hides nothing.
const MARGIN: f64 = 0.04;
const CELLS_PER_SLICE: usize = 2048;

impl GridSurface<'_> {
    /// The open cells up to `reach` from `point` that hold every place which sees it, and a few more.
    /// `reach` is in unit space. Thin walls cast no shadows.
    pub(super) async fn unshadowed_cells(&self, point: Vec3, reach: f64) -> Vec<GridCell> {
        let (lattice, layout) = (&self.geometry().lattice, self.movement.layout);
        let eye = self.geometry().unit_of(point);
        // For each sector, a distance beyond which a wall hides all of it.
        let mut depths = vec![f32::INFINITY; SECTORS as usize];
        let mut is_listed = vec![false; lattice.nodes()];
        let (mut queue, mut lit) = (VecDeque::from_iter(self.grid.cell_at(point)), Vec::new());
        // A line of sight crosses only cells that are lit, so they all join up.
        while let Some(cell) = queue.pop_front() {
            let offset = layout.centre(cell.xy()) - eye;
            let distance = offset.length();
            let (nearest, farthest) = (distance - CELL_REACH, distance + CELL_REACH);
            if nearest > 0.0 && self.cell_cost(cell) == 0 {
                let touched = sectors_of(layout, offset, 1.0 - MARGIN);
                for sector in touched.start() + 1..*touched.end() {
                    let depth = &mut depths[wrapped(sector)];
                    *depth = depth.min(farthest as f32);
                }
                continue;
            }
            let is_lit = nearest <= 0.0
                || sectors_of(layout, offset, 1.0 + MARGIN)
                    .any(|sector| depths[wrapped(sector)] >= nearest as f32);
            if !is_lit || nearest > reach {
                continue;
            }
            lit.push(cell);
            for next in DIRECTIONS.map(|step| cell.offset(step)) {
                if let Some(node) = lattice.node(next).filter(|&node| !is_listed[node as usize]) {
                    is_listed[node as usize] = true;
                    queue.push_back(next);
                }
            }
            if lit.len() % CELLS_PER_SLICE == 0 {
                yield_now().await;
            }
        }
        lit
    }
}

fn wrapped(sector: i32) -> usize {
    sector.rem_euclid(SECTORS) as usize
}

/// A number from 0 to 4 that grows with a direction's angle, and is 2 more or less for the opposite one.
fn pseudo_angle(direction: DVec2) -> f64 {
    let cosine = direction.x / direction.abs().element_sum();
    if direction.y >= 0.0 {
        1.0 - cosine
    } else {
        3.0 + cosine
    }
}

/// The sectors that a cell touches, if it is at `offset` from the eye and is scaled by `scale`.
fn sectors_of(layout: Layout, offset: DVec2, scale: f64) -> RangeInclusive<i32> {
    let middle = pseudo_angle(offset);
    let (mut least, mut most) = (middle, middle);
    for corner in layout.corners() {
        let turn = pseudo_angle(offset + corner * scale) - middle;
        let angle = middle + turn - 4.0 * f64::from(i8::from(turn > 2.0) - i8::from(turn < -2.0));
        least = least.min(angle);
        most = most.max(angle);
    }
    let sector = |angle: f64| (angle * f64::from(SECTORS / 4)).floor() as i32;
    sector(least)..=sector(most)
}
