//! The walls near an agent, as limits on its velocity and on its view.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::linear_program::HalfPlane;
use crate::{
    grid::{CornerRule, Footprint, GridSurface, Layout, LineCells, cells_in},
    model::{GridCell, edges, nearest_on_segment},
};

/// How near a wall any centre may come, in cells, so that rounding never puts it inside.
const LEAST_CLEARANCE: f64 = 0.005;

/// Nearer a wall than this, in cells, rounding decides on which side of its edge a point is.
const ON_THE_EDGE: f64 = 1e-4;

/// How near a corner the line between two hexagons' centres passes, less a little.
const HEX_CLEARANCE: f64 = 0.28;

#[derive(Clone, Debug, Default)]
pub(super) struct LocalBoundary {
    pub half_planes: SmallVec<[HalfPlane; 4]>,
    /// Leads out of any wall that the agent is too near already.
    pub relief: Vec2,
}

impl LocalBoundary {
    /// For a disc at `point` that goes at most `stride` in the next `seconds`.
    pub fn collect(
        &mut self,
        ground: &GridSurface,
        point: Vec3,
        radius: f32,
        stride: f32,
        seconds: f32,
    ) {
        let (geometry, layout) = (ground.geometry(), ground.movement.layout);
        let (unit, floor) = (geometry.unit_of(point), geometry.floor_of(point));
        let in_cells = |length: f32| f64::from(length) / geometry.least_scale();
        // One that exactly fits a gap must be able to enter it.
        let mut clearance = (in_cells(radius) - 1e-3).max(LEAST_CLEARANCE);
        if layout.is_hex() && ground.footprint == Footprint::ONE_CELL {
            clearance = clearance.min(HEX_CLEARANCE);
        }
        let reach = clearance + in_cells(stride);
        let cells = match layout.is_hex() {
            true => IRect::from_center_half_size(
                layout.cell_at(unit),
                IVec2::splat((reach * 1.2) as i32 + 1),
            ),
            false => {
                IRect::from_corners(layout.cell_at(unit - reach), layout.cell_at(unit + reach))
            }
        };

        let mut near = SmallVec::<[(f64, DVec2, DVec2); 8]>::new();
        for cell in cells_in(cells) {
            if ground.cell_cost(GridCell::new(cell.x, cell.y, floor)) > 0 {
                continue;
            }
            let centre = layout.centre(cell) - unit;
            let contact = match layout.is_hex() {
                true => edges(layout.corners().map(|corner| corner + centre))
                    .map(|side| nearest_on_segment(side, DVec2::ZERO))
                    .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
                    .unwrap_or(centre),
                false => DVec2::ZERO.clamp(centre - 0.5, centre + 0.5),
            };
            if contact.length() < reach {
                let toward = match contact.length() > ON_THE_EDGE {
                    true => contact.normalize(),
                    false => across_side(layout, centre),
                };
                near.push((contact.length(), toward, centre));
            }
        }
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (nth, &(distance, toward, centre)) in near.iter().enumerate() {
            // The next cell of a straight wall would catch a sliding agent on its corner.
            let is_hidden = near[..nth].iter().any(|&(distance, toward, _)| {
                (layout.corners()).all(|corner| (centre + corner).dot(toward) >= distance - 1e-6)
            });
            if is_hidden {
                continue;
            }
            // Cells may be stretched or sheared, and a normal is carried by the transpose.
            let origin = geometry.map_to_unit(DVec2::ZERO);
            let along = |axis| (geometry.map_to_unit(axis) - origin).dot(toward);
            let normal = DVec2::new(along(DVec2::X), along(DVec2::Y));
            let gap = ((distance - clearance) / normal.length()) as f32;
            let toward = normal.normalize().as_vec2();
            self.relief += toward * gap.min(0.0);
            self.half_planes.push(HalfPlane {
                toward,
                most: gap.max(0.0) / seconds,
            });
        }
    }

    /// Keeps a disc at `point` within `leeway` of `anchor`.
    pub fn tether(&mut self, point: Vec2, anchor: Vec2, leeway: f32, seconds: f32) {
        if let Some(toward) = (point - anchor).try_normalize() {
            let gap = leeway - point.distance(anchor);
            self.relief += toward * gap.min(0.0);
            self.half_planes.push(HalfPlane {
                toward,
                most: gap.max(0.0) / seconds,
            });
        }
    }
}

/// The direction into a cell from a point on its edge. `centre` is the cell's, from that point.
fn across_side(layout: Layout, centre: DVec2) -> DVec2 {
    let normals = (layout.sides().iter()).map(|side| layout.basis() * side.as_dvec2());
    let facing = normals.max_by(|a, b| a.dot(centre).total_cmp(&b.dot(centre)));
    facing.expect("a cell has sides")
}

/// Whether the traveller can stand on each cell for the first `reach` of the way between two points.
/// Its body may brush a corner, round which it will slide.
pub(super) fn sees(ground: &GridSurface, from: Vec3, to: Vec3, reach: f32) -> bool {
    let (geometry, layout) = (ground.geometry(), ground.movement.layout);
    let [start, end] = [from, from.move_towards(to, reach)]
        .map(|point| geometry.unit_of(point) - ground.footprint.shift());
    let first = layout.cell_at(start);
    let mut at = GridCell::new(first.x, first.y, geometry.floor_of(from));
    LineCells::new(layout, start, end).all(|next| {
        let (step, is_open) = (next - at.xy(), |offset| ground.is_open(at.offset(offset)));
        let passes = is_open(step) && ground.movement.clears_corners(step, is_open);
        at = at.with_xy(next);
        passes
    })
}

/// A point just beyond the gap of no width that lies between `from` and `to`, if there is one at a
/// corner of this cell and the grid lets routes squeeze through.
pub(super) fn beyond_pinch(ground: &GridSurface, from: Vec3, to: Vec3) -> Option<Vec3> {
    if ground.movement.corners != CornerRule::Squeeze || !ground.movement.has_diagonals() {
        return None;
    }
    let (geometry, cell) = (ground.geometry(), ground.grid.cell_at(from)?);
    let step = (ground.grid.cell_at(to)?.xy() - cell.xy()).signum();
    let is_open = |offset| ground.is_open(cell.offset(offset));
    (is_open(step) && !is_open(step.with_x(0)) && !is_open(step.with_y(0))).then(|| {
        let corner = ground.anchor_point(cell.xy()) + step.as_dvec2() / 2.0;
        let onward = (corner - geometry.unit_of(from)).normalize_or(step.as_dvec2());
        geometry.world_of(corner + onward * 0.5, cell.floor)
    })
}
