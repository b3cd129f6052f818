//! What sees one point of a grid, told from the shadows of walls where rays would be many and long.

use std::{
    collections::VecDeque,
    sync::{Mutex, PoisonError},
};

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{
    line_cells::LineCells, movement::DIRECTIONS, raycast::HEX_CLEARANCE, shadows::Shadows,
    surface::GridSurface,
};
use crate::{
    model::{GridCell, Sight, Surface},
    task::yield_now,
};

/// No point of a cell is this far from its centre, in unit space.
const CELL_REACH: f64 = 0.75;
pub(super) const CELLS_PER_SLICE: usize = 2048;

/// Shadows are worth casting once so many rays, each longer than so many cells, have been stopped.
const RAYS_BEFORE_SHADOWS: u32 = 16;
const LONG_RAY: f64 = 24.0;

impl<'a> GridSurface<'a> {
    /// The open cells up to `reach` from `target` that hold every place which sees it, and a few more,
    /// with the shadows of all the walls in sight. `reach` is in unit space.
    pub(super) async fn viewshed(&self, target: Vec3, reach: f64) -> (Vec<GridCell>, Shadows) {
        let (lattice, layout) = (&self.geometry().lattice, self.movement.layout);
        let mut shadows = self.no_shadows(target, reach);
        let mut is_listed = vec![false; lattice.nodes()];
        let mut queue = VecDeque::from_iter(self.grid.cell_at(target));
        for node in queue.iter().filter_map(|&cell| lattice.node(cell)) {
            is_listed[node as usize] = true;
        }
        let mut lit = Vec::new();
        // A line of sight crosses only cells that are lit, so they all join up.
        while let Some(cell) = queue.pop_front() {
            self.cast_shadows(cell, &mut shadows);
            let centre = layout.centre(cell.xy());
            let nearest = centre.distance(shadows.eye) - CELL_REACH;
            let is_hidden = || {
                nearest > 0.0
                    && shadows.sees(centre) == Some(false)
                    && shadows.hides(&self.corners_of(cell))
            };
            if self.cell_cost(cell) == 0 || nearest > reach || is_hidden() {
                continue;
            }
            lit.push(cell);
            for next in DIRECTIONS.map(|step| cell.offset(step)) {
                match lattice.node(next) {
                    Some(node) if is_listed[node as usize] => continue,
                    Some(node) => is_listed[node as usize] = true,
                    None => {}
                }
                queue.push_back(next);
            }
            if lit.len() % CELLS_PER_SLICE == 0 {
                yield_now().await;
            }
        }
        (lit, shadows)
    }

    /// The test of what sees `target`. It remembers the walls that stop its rays, since a search asks of
    /// many cells behind each.
    pub(super) fn into_sight(self, target: Vec3) -> Sight<'a> {
        let eye = self.geometry().unit_of(target);
        let memory = Mutex::new((0, None));
        Box::new(move |from| {
            let point = self.geometry().unit_of(from);
            let is_on_grid = |end| self.grid.cell_at(end).is_some();
            if point.distance(eye) <= LONG_RAY || ![from, target].into_iter().all(is_on_grid) {
                return self.is_clear(from, target);
            }
            let (stopped, shadows) = &mut *memory.lock().unwrap_or_else(PoisonError::into_inner);
            if *stopped >= RAYS_BEFORE_SHADOWS {
                let shadows = shadows.get_or_insert_with(|| self.no_shadows(target, f64::MAX));
                if self.is_shadowed(point, self.geometry().floor_of(target), shadows) {
                    return false;
                }
            }
            let is_seen = self.is_clear(from, target);
            *stopped += u32::from(!is_seen);
            is_seen
        })
    }

    /// Adds the walls on the way from the eye to `point` until it is hidden, and returns whether it is.
    fn is_shadowed(&self, point: DVec2, floor: i32, shadows: &mut Shadows) -> bool {
        shadows.sees(point) == Some(false)
            || LineCells::new(self.movement.layout, shadows.eye, point).any(|cell| {
                self.cast_shadows(GridCell::new(cell.x, cell.y, floor), shadows)
                    && shadows.sees(point) == Some(false)
            })
    }

    fn no_shadows(&self, target: Vec3, reach: f64) -> Shadows {
        let geometry = self.geometry();
        let reach = reach.min(geometry.lattice.size.as_dvec2().length());
        let largest_coordinate = f64::from(target.abs().max_element())
            + reach * f64::from(geometry.cell_size.max_element());
        let rounding = largest_coordinate * f64::from(f32::EPSILON) / geometry.least_scale();
        let clearance = match self.movement.layout.is_hex() {
            true => HEX_CLEARANCE,
            false => 0.0,
        };
        Shadows::new(geometry.unit_of(target), reach, rounding, clearance)
    }

    /// Adds `cell` if it is a wall, and the edges that lead out of it. Returns whether there was anything.
    #[inline]
    fn cast_shadows(&self, cell: GridCell, shadows: &mut Shadows) -> bool {
        let (layout, mut is_any) = (self.movement.layout, self.cell_cost(cell) == 0);
        if is_any {
            shadows.add_wall(&self.corners_of(cell));
        }
        let Some(rules) = self.edge_rules() else {
            return is_any;
        };
        for (step, _) in rules.sides(cell).iter() {
            let cells = [cell.xy(), cell.xy() + step];
            let [from, to] = cells.map(|cell| layout.centre(cell).distance_squared(shadows.eye));
            let side = layout.side_between(cells[0], cells[1]);
            // Rays run towards the eye, so a ledge stops them only that way.
            match to < from && rules.crossing(cell, step).is_none() {
                true => shadows.add_thin_wall(side),
                false => shadows.add_opening(side),
            }
            is_any = true;
        }
        is_any
    }

    fn corners_of(&self, cell: GridCell) -> SmallVec<[DVec2; 6]> {
        let layout = self.movement.layout;
        let centre = layout.centre(cell.xy());
        layout.corners().map(|corner| centre + corner).collect()
    }
}
