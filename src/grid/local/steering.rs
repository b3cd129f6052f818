//! The walls of a grid, as a freely steering agent meets them.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use crate::{
    grid::{
        footprint::Footprint,
        lattice::cells_in,
        line_cells::LineCells,
        movement::{CornerRule, in_cells},
        surface::GridSurface,
    },
    model::{
        CELL_COST_ONE, CellCost, GridCell, Layout, NavPath, SteeringSurface, Wall, edges,
        nearest_on_segment,
    },
};

/// How near a wall any centre may come, in cells, so that rounding never puts it inside.
const MIN_CLEARANCE: f64 = 0.005;
/// Nearer a wall than this, in cells, rounding decides on which side of its edge a point is.
const ON_THE_EDGE: f64 = 1e-4;
/// How near a corner the line between two hexagons' centres passes, less a little.
const HEX_CLEARANCE: f64 = 0.28;

/// A cell to keep out of, as seen from a point of unit space.
#[derive(Clone, Copy)]
struct Contact {
    distance: f64,
    toward: DVec2,
    centre: DVec2,
    /// If not, it is only too expensive, and the body may overhang it.
    is_wall: bool,
}

impl GridSurface<'_> {
    #[inline]
    fn is_affordable(&self, cell: GridCell) -> bool {
        self.cell_cost(cell) <= self.steering_limit
    }

    /// The cells to keep out of within `reach` of a point of unit space, nearest first.
    fn contacts(&self, unit: DVec2, floor: i32, reach: f64) -> SmallVec<[Contact; 8]> {
        let layout = self.movement.layout;
        let cells = match layout.is_hex() {
            true => IRect::from_center_half_size(
                layout.cell_at(unit),
                IVec2::splat((reach * 1.2) as i32 + 1),
            ),
            false => {
                IRect::from_corners(layout.cell_at(unit - reach), layout.cell_at(unit + reach))
            }
        };
        let mut contacts = SmallVec::<[Contact; 8]>::new();
        for cell in cells_in(cells) {
            let cost = self.cell_cost(GridCell::new(cell.x, cell.y, floor));
            if cost > 0 && cost <= self.steering_limit {
                continue;
            }
            let centre = layout.centre(cell) - unit;
            let nearest = match layout.is_hex() {
                true => edges(layout.corners().map(|corner| corner + centre))
                    .map(|side| nearest_on_segment(side, DVec2::ZERO))
                    .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
                    .unwrap_or(centre),
                false => DVec2::ZERO.clamp(centre - 0.5, centre + 0.5),
            };
            let distance = nearest.length();
            if distance < reach {
                let toward = match distance > ON_THE_EDGE {
                    true => nearest.normalize(),
                    false => across_side(layout, centre),
                };
                contacts.push(Contact {
                    distance,
                    toward,
                    centre,
                    is_wall: cost == 0,
                });
            }
        }
        contacts.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        contacts
    }
}

/// The direction into a cell from a point on its edge. `centre` is the cell's, from that point.
fn across_side(layout: Layout, centre: DVec2) -> DVec2 {
    let normals = (layout.sides().iter()).map(|side| layout.basis() * side.as_dvec2());
    let facing = normals.max_by(|a, b| a.dot(centre).total_cmp(&b.dot(centre)));
    facing.expect("a cell has sides")
}

impl SteeringSurface for GridSurface<'_> {
    fn is_passable(&self, point: Vec3) -> bool {
        self.grid
            .cell_at(point)
            .is_some_and(|cell| self.cell_cost(cell) > 0)
    }

    fn is_centre_clear(&self, from: Vec3, to: Vec3) -> bool {
        let floor = self.geometry().floor_of(to);
        floor == self.geometry().floor_of(from) && self.is_centre_clear_on_floor(from, to, floor)
    }

    fn can_steer_to(&self, from: Vec3, to: Vec3, reach: f32) -> bool {
        let (geometry, layout) = (self.geometry(), self.movement.layout);
        let [start, end] = [from, from.move_towards(to, reach)]
            .map(|point| geometry.unit_of(point) - self.footprint.shift());
        let first = layout.cell_at(start);
        let mut at = GridCell::new(first.x, first.y, geometry.floor_of(from));
        LineCells::new(layout, start, end).all(|next| {
            let step = next - at.xy();
            let is_open = |offset| self.is_open(at.offset(offset));
            let passes = is_open(step)
                && self.is_affordable(at.offset(step))
                && self.movement.clears_walls(at.xy(), step, is_open);
            at = at.with_xy(next);
            passes
        })
    }

    fn boundary(&self, point: Vec3, radius: f32, stride: f32, report: &mut dyn FnMut(Wall)) {
        let (geometry, layout) = (self.geometry(), self.movement.layout);
        let in_cells = |length: f32| f64::from(length) / geometry.least_scale();
        // A body that exactly fits a gap must be able to enter it.
        let mut clearance = (in_cells(radius) - 1e-3).max(MIN_CLEARANCE);
        // Its path may have been found for a point, and pass that near.
        if layout.is_hex() && self.footprint == Footprint::ONE_CELL && !self.movement.needs_flank {
            clearance = clearance.min(HEX_CLEARANCE);
        }
        let contacts = self.contacts(
            geometry.unit_of(point),
            geometry.floor_of(point),
            clearance + in_cells(stride),
        );
        for (nth, contact) in contacts.iter().enumerate() {
            // The next cell of a straight wall would catch a sliding agent on its corner.
            let is_hidden = contacts[..nth].iter().any(|nearer| {
                (nearer.is_wall || !contact.is_wall)
                    && layout.corners().all(|corner| {
                        (contact.centre + corner).dot(nearer.toward) >= nearer.distance - 1e-6
                    })
            });
            if is_hidden {
                continue;
            }
            // Cells may be stretched or sheared, and a normal is carried by the transpose.
            let origin = geometry.map_to_unit(DVec2::ZERO);
            let along = |axis| (geometry.map_to_unit(axis) - origin).dot(contact.toward);
            let normal = DVec2::new(along(DVec2::X), along(DVec2::Y));
            let clearance = if contact.is_wall {
                clearance
            } else {
                MIN_CLEARANCE
            };
            report(Wall {
                toward: normal.normalize().as_vec2(),
                gap: ((contact.distance - clearance) / normal.length()) as f32,
            });
        }
    }

    fn highest_ground_cost(&self, from: Vec3, to: Vec3) -> f32 {
        let (geometry, layout) = (self.geometry(), self.movement.layout);
        let floor = geometry.floor_of(from);
        let cost = |xy: IVec2| self.cell_cost(GridCell::new(xy.x, xy.y, floor));
        // A body of even width goes along the borders of cells, and so over those on both sides.
        let spread = self.footprint.shift() * 0.5;
        let offsets = [spread, -spread, spread.perp(), -spread.perp()];
        let mut highest = 0;
        for &offset in &offsets[..if spread == DVec2::ZERO { 1 } else { 4 }] {
            let [start, end] = [from, to].map(|point| geometry.unit_of(point) + offset);
            let mut at = layout.cell_at(start);
            highest = highest.max(cost(at));
            for next in LineCells::new(layout, start, end) {
                // A body cannot pass exactly through a corner, so it needs one of the cells beside it.
                let beside = cost(at.with_x(next.x)).min(cost(at.with_y(next.y)));
                highest = highest
                    .max(cost(next))
                    .max(if layout.is_hex() { 0 } else { beside });
                at = next;
            }
        }
        highest as f32 / CELL_COST_ONE as f32
    }

    fn limit_ground_cost(&mut self, cost: f32) {
        self.steering_limit = (cost * CELL_COST_ONE as f32) as CellCost;
    }

    fn shortcut_cost(&self, from: Vec3, path: &NavPath, index: usize) -> Option<f32> {
        // With four neighbours, the game has chosen that its units keep to rows and columns.
        let allows_any_angle = self.movement.layout.is_hex() || self.movement.has_diagonals();
        let here = self
            .anchor_cell(self.grid.cell_at(from)?, from)
            .filter(|_| allows_any_angle)?;
        self.line_cost(here, path.corridor[index].cell()?)
            .map(in_cells)
    }

    /// Such a gap lies between two walls that meet at a corner, under [`CornerRule::Squeeze`].
    fn beyond_pinch(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        if self.movement.corners != CornerRule::Squeeze || !self.movement.has_diagonals() {
            return None;
        }
        let (geometry, cell) = (self.geometry(), self.grid.cell_at(from)?);
        let step = (self.grid.cell_at(to)?.xy() - cell.xy()).signum();
        let is_open = |offset| self.is_open(cell.offset(offset));
        (is_open(step) && !is_open(step.with_x(0)) && !is_open(step.with_y(0))).then(|| {
            let corner = self.anchor_point(cell.xy()) + step.as_dvec2() / 2.0;
            let onward = (corner - geometry.unit_of(from)).normalize_or(step.as_dvec2());
            geometry.world_of(corner + onward * 0.5, cell.floor)
        })
    }
}
