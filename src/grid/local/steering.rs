//! The walls of a grid, as a freely steering agent meets them.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use crate::{
    grid::{
        edges::EdgeRules,
        footprint::{Footprint, TIE},
        lattice::cells_in,
        line_cells::{LineCells, all_moves},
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

/// A cell to keep out of, or an edge not to cross, as seen from a point of unit space.
#[derive(Clone, Copy)]
struct Contact {
    distance: f64,
    toward: DVec2,
    outline: Outline,
    /// If not, it is a ledge or is only too expensive, and the body may overhang it.
    is_wall: bool,
}

#[derive(Clone, Copy)]
enum Outline {
    Cell { centre: DVec2 },
    Side { ends: [DVec2; 2] },
}

impl Contact {
    /// Whether all of it lies beyond the nearest point of another.
    fn is_behind(&self, nearer: &Self, layout: Layout) -> bool {
        let is_beyond = |corner: DVec2| corner.dot(nearer.toward) >= nearer.distance - 1e-6;
        match self.outline {
            Outline::Cell { centre } => layout.corners().all(|corner| is_beyond(centre + corner)),
            Outline::Side { ends } => ends.into_iter().all(is_beyond),
        }
    }
}

impl GridSurface<'_> {
    #[inline]
    fn is_affordable(&self, cell: GridCell) -> bool {
        self.cell_cost(cell) <= self.steering_limit
    }

    /// Whether [`SteeringSurface::boundary`] would let the traveller's centre across the edges on a
    /// segment of unit space.
    fn steers_past_edges(&self, segment: [DVec2; 2], floor: i32) -> bool {
        self.border_shifts().iter().any(|&shift| {
            all_moves(
                self.movement.layout,
                segment.map(|end| end + shift),
                floor,
                |cell, step| {
                    self.reaches_across(cell, step)
                        && self.move_ground_cost(cell, step) <= self.steering_limit
                },
            )
        })
    }

    /// What to keep out of within `reach` of a point of unit space, nearest first.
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
                    outline: Outline::Cell { centre },
                    is_wall: cost == 0,
                });
            }
        }
        if let Some(rules) = self.edge_rules() {
            self.add_edge_contacts(rules, unit, floor, reach, &mut contacts);
        }
        contacts.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        contacts
    }

    /// What the edge between two cells adds to the cost of the ground, as steering sees it. There is no
    /// way back up a ledge, so nothing is more expensive than to go over one.
    #[inline]
    fn edge_ground_cost(&self, cell: GridCell, step: IVec2) -> CellCost {
        self.edge_rules().map_or(0, |rules| {
            let back = rules.crossing(cell.offset(step), -step);
            back.and(rules.crossing(cell, step))
                .unwrap_or(CellCost::MAX)
        })
    }

    /// As [`Self::edge_ground_cost`], for a move that may pass through a corner.
    #[inline]
    fn move_ground_cost(&self, cell: GridCell, step: IVec2) -> CellCost {
        if step.x == 0 || step.y == 0 || self.movement.layout.is_hex() {
            return self.edge_ground_cost(cell, step);
        }
        let by_way_of = |first: IVec2| {
            let second = self.edge_ground_cost(cell.offset(first), step - first);
            self.edge_ground_cost(cell, first).max(second)
        };
        by_way_of(step.with_x(0)).min(by_way_of(step.with_y(0)))
    }

    fn add_edge_contacts(
        &self,
        rules: EdgeRules,
        unit: DVec2,
        floor: i32,
        reach: f64,
        contacts: &mut SmallVec<[Contact; 8]>,
    ) {
        let layout = self.movement.layout;
        let own = layout.cell_at(unit);
        let own = GridCell::new(own.x, own.y, floor);
        for (cell, step) in rules.steps_near(own, (reach * 1.2) as i32 + 2) {
            let other = cell.offset(step);
            let ends = layout
                .side_between(cell.xy(), other.xy())
                .map(|end| end - unit);
            let nearest = nearest_on_segment(ends, DVec2::ZERO);
            let distance = nearest.length();
            if distance >= reach {
                continue;
            }
            let normal = layout.centre(other.xy()) - layout.centre(cell.xy());
            let ahead = match distance > ON_THE_EDGE {
                true => nearest,
                false => ends[0] + unit - layout.centre(own.xy()),
            };
            // A traveller of even width that stands on a ledge is at the top.
            let is_on_ledge =
                self.footprint.is_even() && distance < TIE && !rules.is_wall(cell, step);
            let is_in_cell = match (rules.crossing(cell, step), rules.crossing(other, -step)) {
                (None, _) if is_on_ledge => false,
                (_, None) if is_on_ledge => true,
                _ => ahead.dot(normal) >= 0.0,
            };
            let (from, step, normal) = match is_in_cell {
                true => (cell, step, normal),
                false => (other, -step, -normal),
            };
            if rules.crossing(from, step).is_none()
                || self.edge_ground_cost(from, step) > self.steering_limit
            {
                contacts.push(Contact {
                    distance,
                    toward: if distance > ON_THE_EDGE && !is_on_ledge {
                        nearest / distance
                    } else {
                        normal
                    },
                    outline: Outline::Side { ends },
                    is_wall: rules.is_wall(from, step),
                });
            }
        }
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
        let geometry = self.geometry();
        let IVec2 { x, y } = self.movement.layout.cell_at(geometry.unit_of(point));
        point.is_finite() && self.cell_cost(GridCell::new(x, y, geometry.floor_of(point))) > 0
    }

    fn is_centre_clear(&self, from: Vec3, to: Vec3) -> bool {
        let floor = self.geometry().floor_of(to);
        floor == self.geometry().floor_of(from) && self.is_centre_clear_on_floor(from, to, floor)
    }

    fn can_steer_to(&self, from: Vec3, to: Vec3, reach: f32) -> bool {
        let (geometry, floor) = (self.geometry(), self.geometry().floor_of(from));
        let segment = [from, from.move_towards(to, reach)].map(|point| geometry.unit_of(point));
        let by_nodes = segment.map(|end| end - self.footprint.shift());
        all_moves(self.movement.layout, by_nodes, floor, |node, step| {
            self.can_move(node, step) && self.is_affordable(node.offset(step))
        }) && (self.edge_rules().is_none() || self.steers_past_edges(segment, floor))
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
                (nearer.is_wall || !contact.is_wall) && contact.is_behind(nearer, layout)
            });
            if is_hidden {
                continue;
            }
            // Cells may be stretched or sheared, and a normal is carried by the transpose.
            let origin = geometry.map_to_unit(DVec2::ZERO);
            let along = |axis| (geometry.map_to_unit(axis) - origin).dot(contact.toward);
            let normal = DVec2::new(along(DVec2::X), along(DVec2::Y));
            let mut clearance = if contact.is_wall {
                clearance
            } else {
                MIN_CLEARANCE
            };
            // Nothing would bring back a centre that rounding had taken across an edge.
            if matches!(contact.outline, Outline::Side { .. }) {
                clearance = clearance.max(in_cells(point.abs().max_element() * f32::EPSILON));
            }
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
            if from == to {
                continue;
            }
            for next in LineCells::new(layout, start, end) {
                // A body cannot pass exactly through a corner, so it needs one of the cells beside it.
                let beside = cost(at.with_x(next.x)).min(cost(at.with_y(next.y)));
                highest = highest
                    .max(cost(next))
                    .max(if layout.is_hex() { 0 } else { beside })
                    .max(self.move_ground_cost(GridCell::new(at.x, at.y, floor), next - at));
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
        if self.movement.corners == CornerRule::Avoid || !self.movement.has_diagonals() {
            return None;
        }
        let (geometry, cell) = (self.geometry(), self.grid.cell_at(from)?);
        let apart = self.grid.cell_at(to)?.xy() - cell.xy();
        let step = apart.signum();
        // Aimed straight at the end of a thin wall, steering could take it to either side.
        if apart.x.abs() == apart.y.abs()
            && let Some(side) = self.way_round_edge(cell, step)
        {
            return Some(self.cell_position(side));
        }
        let is_open = |offset| self.is_open(cell.offset(offset));
        (!is_open(step.with_x(0)) && !is_open(step.with_y(0)) && self.can_move(cell, step)).then(
            || {
                let corner = self.anchor_point(cell.xy()) + step.as_dvec2() / 2.0;
                let onward = (corner - geometry.unit_of(from)).normalize_or(step.as_dvec2());
                geometry.world_of(corner + onward * 0.5, cell.floor)
            },
        )
    }
}
