//! Exact tests of points and lines against walls, for what does not keep to cell centres.

use bevy::{math::DVec2, prelude::*};
use smallvec::{SmallVec, smallvec};

use super::{lattice::cells_in, line_cells::all_moves, surface::GridSurface};
use crate::model::{GridCell, distance_to_polygon, edges, nearest_on_segment};

/// How far a traveller may overlap a wall, in cells, so that one that exactly fits is let through
/// whatever rounding has done to its position.
const TOLERANCE: f64 = 2e-3;

/// A line between hexagons' centres can run exactly along a wall, so it must keep this far off.
pub(super) const HEX_CLEARANCE: f64 = 0.01;

/// How far a traveller in a wall looks for a way out, in cells.
pub(super) const ESCAPE_REACH: i32 = 128;

impl GridSurface<'_> {
    /// How many columns or rows from its own cell the traveller can touch anything.
    fn reach(&self) -> i32 {
        (self.radius
            * if self.movement.layout.is_hex() {
                1.2
            } else {
                1.0
            }) as i32
            + 1
    }

    /// The outline of each impassable cell that a traveller within `cell` could touch.
    fn walls_near(
        &self,
        cell: GridCell,
    ) -> impl Iterator<Item = impl Iterator<Item = [DVec2; 2]> + Clone> {
        let layout = self.movement.layout;
        cells_in(IRect::from_center_half_size(
            cell.xy(),
            IVec2::splat(self.reach()),
        ))
        .filter(move |&near| self.cell_cost(cell.with_xy(near)) == 0)
        .map(move |wall| {
            edges(
                layout
                    .corners()
                    .map(move |corner| corner + layout.centre(wall)),
            )
        })
    }

    /// The ends of each thin wall that it could touch.
    fn thin_walls_near(&self, cell: GridCell) -> impl Iterator<Item = [DVec2; 2]> {
        let rules = self.edge_rules().into_iter();
        rules.flat_map(move |rules| rules.walls_near(cell, self.reach()))
    }

    /// Whether edges let the traveller's centre along a segment, whichever side of it rounding takes
    /// where it runs on a border. A traveller of even width is then on the side that suits it.
    pub(super) fn centre_passes_edges(&self, segment: [DVec2; 2], floor: i32) -> bool {
        let passes = |shift: DVec2| {
            all_moves(
                self.movement.layout,
                segment.map(|end| end + shift),
                floor,
                |cell, step| self.reaches_across(cell, step),
            )
        };
        if self.movement.layout.is_hex() {
            let aside = (segment[1] - segment[0]).perp().normalize_or_zero() * 1e-9;
            return passes(aside) && passes(-aside);
        }
        self.border_shifts().iter().copied().any(passes)
    }

    /// Whether the line between two world points crosses a door.
    pub fn crosses_door(&self, from: Vec3, to: Vec3, floor: i32) -> bool {
        self.edge_rules().is_some_and(|rules| {
            let segment = [from, to].map(|end| self.geometry().unit_of(end));
            self.border_shifts().iter().any(|&shift| {
                !all_moves(
                    self.movement.layout,
                    segment.map(|end| end + shift),
                    floor,
                    |cell, step| rules.for_centre().door_cost(cell, step) == 0,
                )
            })
        })
    }

    /// Whether the traveller can go straight between two world points of one floor without touching
    /// a wall.
    pub fn is_clear_on_floor(&self, from: Vec3, to: Vec3, floor: i32) -> bool {
        let layout = self.movement.layout;
        let (segment, radius) = match [from, to].map(|end| self.geometry().exact_centre(end)) {
            [Some(from), Some(to)] if layout.is_hex() => {
                ([from, to], self.radius.max(HEX_CLEARANCE))
            }
            [Some(from), Some(to)] => ([from, to], self.radius),
            _ => (
                [from, to].map(|end| self.geometry().unit_of(end)),
                self.radius,
            ),
        };
        let is_far = |distance| distance >= radius - TOLERANCE;
        let has_edges = self.edge_rules().is_some();
        let has_room = |cell: GridCell| {
            self.cell_cost(cell) > 0
                && (radius <= TOLERANCE
                    || (self.is_in_the_open(cell, self.reach())
                        || (self.walls_near(cell))
                            .all(|wall| is_far(distance_to_polygon(wall, segment))))
                        && (!has_edges
                            || self.thin_walls_near(cell).all(|wall| {
                                is_far(distance_to_polygon(edges(wall.into_iter()), segment))
                            })))
        };
        let first = layout.cell_at(segment[0]);
        has_room(GridCell::new(first.x, first.y, floor))
            && all_moves(self.movement.layout, segment, floor, |cell, step| {
                let is_passable = |offset| self.cell_cost(cell.offset(offset)) > 0;
                self.movement.clears_corners(step, is_passable) && has_room(cell.offset(step))
            })
            && (!has_edges || self.centre_passes_edges(segment, floor))
    }

    /// As [`Self::is_clear_on_floor`], for the traveller's centre alone.
    pub fn is_centre_clear_on_floor(&self, from: Vec3, to: Vec3, floor: i32) -> bool {
        let centre = Self {
            radius: 0.0,
            ..self.clone()
        };
        centre.is_clear_on_floor(from, to, floor)
    }

    /// Where a wide traveller can turn between `anchor` and a point near it, for when the straight
    /// line would clip a corner.
    pub fn corner_point(&self, anchor: GridCell, point: Vec3) -> Option<Vec3> {
        let (centre, unit) = (
            self.anchor_point(anchor.xy()),
            self.geometry().unit_of(point),
        );
        let layout = self.movement.layout;
        let mut turns: SmallVec<[_; 6]> = smallvec![centre.with_x(unit.x), centre.with_y(unit.y)];
        if layout.is_hex() {
            turns = layout.corners().map(|corner| centre + corner).collect();
            turns.sort_by(|a, b| a.distance(unit).total_cmp(&b.distance(unit)));
        }
        let ends = [self.cell_position(anchor), point];
        turns
            .into_iter()
            .map(|corner_point| self.geometry().world_of(corner_point, anchor.floor))
            .find(|&corner_point| {
                ends.iter()
                    .all(|&end| self.is_clear_on_floor(end, corner_point, anchor.floor))
            })
    }

    /// The point nearest `target` that the traveller fits on and can reach straight from `anchor`.
    pub fn nearest_fit(&self, anchor: GridCell, target: Vec3) -> Vec3 {
        let (geometry, centre) = (self.geometry(), self.cell_position(anchor));
        let mut point = geometry.unit_of(target);
        // A push off one wall may lead into the other side of a corner.
        for _ in 0..4 {
            let sides = self
                .walls_near(anchor)
                .flatten()
                .chain(self.thin_walls_near(anchor));
            let contacts = sides.map(|side| nearest_on_segment(side, point));
            let nearest = contacts.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
            match nearest.filter(|contact| contact.distance(point) < self.radius) {
                Some(contact) => {
                    let inward = (self.anchor_point(anchor.xy()) - contact).normalize_or_zero();
                    point = contact + (point - contact).normalize_or(inward) * self.radius;
                }
                None => break,
            }
        }
        let point = geometry.world_of(point, anchor.floor);
        if self.is_clear_on_floor(centre, point, anchor.floor) {
            point
        } else {
            centre
        }
    }

    /// The open and allowed cell nearest a point of `cell`. Of equally near ones, that nearest `toward`.
    pub fn nearest_open(
        &self,
        cell: GridCell,
        point: Vec3,
        toward: Vec3,
        is_allowed: impl Fn(GridCell) -> bool,
    ) -> Option<GridCell> {
        self.nearest_open_within(ESCAPE_REACH, cell, [point, toward], is_allowed)
    }

    /// As [`Self::nearest_open`], no more than `reach` columns and rows away.
    pub(super) fn nearest_open_within(
        &self,
        reach: i32,
        cell: GridCell,
        [point, toward]: [Vec3; 2],
        is_allowed: impl Fn(GridCell) -> bool,
    ) -> Option<GridCell> {
        let scale = self.geometry().least_scale() as f32;
        let mut best: Option<(f32, GridCell)> = None;
        for ring in 0..=reach {
            // No cell of a ring is nearer than this, under any layout.
            if best.is_some_and(|(gap, _)| gap < (ring - 2) as f32 * 0.8 * scale) {
                break;
            }
            let sides = (-ring..=ring).flat_map(|n| [(n, -ring), (n, ring), (-ring, n), (ring, n)]);
            for near in sides.map(|offset| cell.offset(offset.into())) {
                if self.is_open(near) {
                    let position = self.cell_position(near);
                    let bias = (position - point)
                        .normalize_or_zero()
                        .dot((toward - point).normalize_or_zero());
                    let gap = position.distance(point) - bias * scale * 1e-3;
                    if best.is_none_or(|(least, _)| gap < least) && is_allowed(near) {
                        best = Some((gap, near));
                    }
                }
            }
        }
        best.map(|(_, cell)| cell)
    }
}
