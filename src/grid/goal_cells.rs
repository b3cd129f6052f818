//! Finding the cells that places and goals stand for: those beside, round or nearest something.

use bevy::prelude::*;

use super::{
    expander::GridExpander, lattice::cells_in, layout::HEX_PITCH, movement::DIRECTIONS,
    planner::GridPlanner, viewshed::CELLS_PER_SLICE,
};
use crate::{
    compat::Aabb2d,
    model::{GridCell, MapGeometry, NavPath, Place},
    plan::{AnyEnd, End, Ends, Located, Locator, Region, Viewpoint, rounding},
    search::{Node, OpenListKind, Outcome},
    task::yield_now,
};

/// The most cells that are expanded to learn whether a goal is enclosed.
const MAX_ENCLOSURE: u32 = 1024;

/// How many cells past the traveller's radius [`Region::CloseTo`] extends.
const CLOSE_BY: f64 = 8.0;

/// With more ends than this round the start, Dijkstra's algorithm meets one before a faster method
/// has set itself up.
const MANY_ENDS: usize = 64;

impl Locator for GridPlanner<'_> {
    #[inline]
    fn locate(&self, place: Place) -> Option<Located> {
        let (cell, point) = self.surface.geometry().locate(place)?;
        // A traveller of even width stands on a corner of a cell, not on its centre.
        let is_on_corner = matches!(place, Place::Cell(_)) && self.surface.footprint.is_even();
        let end = |node| End {
            node,
            point: if is_on_corner {
                self.position(node)
            } else {
                point
            },
            index: 0,
        };
        // Every query comes here twice, and collecting one item takes several times as long as this.
        let mut anchors = Ends::new();
        for &node in &self.surface.anchor_nodes(cell, point) {
            anchors.push(end(node));
        }
        Some(Located {
            point,
            is_inside: self.lattice().node(cell).is_some(),
            anchors,
        })
    }

    fn last_node(&self, path: &NavPath) -> Option<Node> {
        self.lattice().node(path.corridor.last()?.cell()?)
    }

    #[inline]
    fn fits(&self, node: Node, point: Vec3) -> bool {
        self.surface.radius == 0.0 || {
            let (centre, cell) = (self.position(node), self.lattice().cell(node));
            centre == point
                || self.surface.is_clear_on_floor(centre, point, cell.floor)
                || self.surface.corner_point(cell, point).is_some()
        }
    }

    fn partial_end(&self, node: Node, target: Vec3) -> Vec3 {
        let (surface, cell) = (self.surface, self.lattice().cell(node));
        let gap = surface
            .geometry()
            .unit_of(target)
            .distance(surface.anchor_point(cell.xy()));
        // What keeps it from an open target may be an ally or a zone, which it must not edge onto.
        let is_just_too_tight = surface.radius > 0.0
            && !self.context.traveller.has_turn_rules()
            && gap < surface.radius + 1.5
            && surface.grid.cell_at(target).is_some_and(|target_cell| {
                target_cell.floor == cell.floor && surface.cell_cost(target_cell) > 0
            });
        if is_just_too_tight {
            surface.nearest_fit(cell, target)
        } else {
            surface.cell_position(cell)
        }
    }

    #[inline]
    fn position(&self, node: Node) -> Vec3 {
        self.surface.cell_position(self.lattice().cell(node))
    }

    async fn nodes_that_may_see(&self, target: Vec3, distance: f32) -> Option<Vec<Viewpoint>> {
        let viewer = self.surface.for_viewer(self.context.traveller, target);
        let reach = f64::from(distance) / self.surface.geometry().least_scale();
        let (cells, shadows) = viewer.viewshed(target, reach).await;
        let viewpoint = |&cell: &GridCell| {
            let sees = shadows.sees(self.surface.anchor_point(cell.xy()));
            Some(Viewpoint {
                node: self.open_node(cell).filter(|_| sees != Some(false))?,
                is_certain: sees.is_some(),
            })
        };
        let mut viewpoints = Vec::new();
        for cells in cells.chunks(CELLS_PER_SLICE) {
            viewpoints.extend(cells.iter().filter_map(viewpoint));
            if cells.len() == CELLS_PER_SLICE {
                yield_now().await;
            }
        }
        Some(viewpoints)
    }

    fn places_near(&self, places: &[Place], nodes: &[Node], distance: f32) -> Option<Vec<u32>> {
        let cells = nodes.iter().map(|&node| self.lattice().cell(node).xy());
        let bounds = cells.map(|cell| IRect::from_corners(cell, cell));
        let rows = f64::from(distance) / (self.surface.geometry().least_scale() * HEX_PITCH);
        let reach = self.surface.footprint.reach() as i32 + 1 + rows.ceil().min(1e6) as i32;
        let Some(bounds) = bounds.reduce(|all, one| all.union(one)) else {
            return Some(Vec::new());
        };
        let (bounds, geometry) = (bounds.inflate(reach), self.surface.geometry());
        let is_near = |&place: &Place| match place {
            Place::Cell(cell) => bounds.contains(cell.xy()),
            _ => (geometry.locate(place)).is_some_and(|(cell, _)| bounds.contains(cell.xy())),
        };
        let near = (0..).zip(places).filter(|(_, place)| is_near(place));
        Some(near.map(|(index, _)| index).collect())
    }

    fn nodes_in(&self, region: Region) -> Vec<Node> {
        match region {
            Region::NextTo(place) => {
                let located = self.surface.geometry().locate(place);
                located
                    .map(|(cell, _)| self.beside(cell))
                    .unwrap_or_default()
            }
            Region::Circle { centre, radius } => self.ring(centre, radius, false),
            Region::Disc { centre, radius } => self.ring(centre, radius, true),
            Region::Nearest(point) => self.nearest_open(point).unwrap_or_default(),
            Region::CloseTo(point) => self.close_to(point),
            Region::Everywhere => {
                let expander = GridExpander::new(&self.cached.view, &self.patch, false);
                (0..self.lattice().nodes() as Node)
                    .filter(|&node| expander.is_open(node))
                    .collect()
            }
        }
    }
}

impl GridPlanner<'_> {
    fn nearest_open(&self, point: Vec3) -> Option<Vec<Node>> {
        let lattice = self.lattice();
        let (cell, _) = self.surface.geometry().locate(point.into())?;
        let on_grid = cell.with_xy(cell.xy().clamp(lattice.first, lattice.last().xy()));
        let one = self.surface.nearest_open(on_grid, point, point, |_| true)?;
        let gap = |node| self.context.map.separation(self.position(node), point);
        let (_, distance) = gap(lattice.node(one)?);
        let mut nodes = self.ring(point, distance, false);
        nodes.retain(|&node| gap(node) <= (0, distance + 2.0 * rounding(point, distance)));
        nodes.extend(lattice.node(one));
        Some(nodes)
    }

    fn close_to(&self, point: Vec3) -> Vec<Node> {
        let reach =
            (self.surface.geometry().least_scale() * (CLOSE_BY + self.surface.radius)) as f32;
        let mut nodes = self.ring(point, reach, true);
        nodes.retain(|&node| self.context.map.separation(self.position(node), point) <= (0, reach));
        nodes
    }

    fn open_node(&self, cell: GridCell) -> Option<Node> {
        self.lattice()
            .node(cell)
            .filter(|_| self.surface.is_open(cell))
    }

    /// The open nodes where the traveller is one step from `solid`, and not on it. That step obeys the
    /// corner rule and edges, so nothing is reached through a gap that could not be walked through.
    fn beside(&self, solid: GridCell) -> Vec<Node> {
        let (movement, footprint) = (self.surface.movement, self.surface.footprint);
        let reach = footprint.reach() as i32 + 1;
        let is_beside = |&cell: &IVec2| {
            let covered = || {
                footprint
                    .offsets(movement.layout, cell)
                    .map(|offset| cell + offset)
            };
            covered().all(|part| part != solid.xy())
                && covered().any(|part| {
                    let step = solid.xy() - part;

                    DIRECTIONS.contains(&step)
                        && movement.is_step(part, step)
                        && self.surface.reaches_across(solid.with_xy(part), step)
                })
        };
        let near = cells_in(IRect::from_center_half_size(
            solid.xy(),
            IVec2::splat(reach),
        ));
        near.filter(is_beside)
            .filter_map(|cell| self.open_node(solid.with_xy(cell)))
            .collect()
    }

    /// The open nodes within one step of a circle, or inside it too if `filled`, and those that a
    /// link leads to. It takes time for the circle's circumference, not its area.
    fn ring(&self, centre: Vec3, distance: f32, filled: bool) -> Vec<Node> {
        let geometry = self.surface.geometry();
        let longest_step = geometry.cell_size.max_element() * 1.5;
        let reach = Vec2::splat((distance + longest_step * 2.0).min(1e12));
        let flat_centre = geometry.plane.to_map(centre).0;
        let cells = self
            .lattice()
            .clip(geometry.cells_near(Aabb2d::new(flat_centre, reach)));
        let floor = geometry.floor_of(centre);
        let mut nodes = Vec::new();
        for y in cells.min.y..=cells.max.y {
            let mut x = cells.min.x;
            while x <= cells.max.x {
                let cell = GridCell { x, y, floor };
                let outside = self
                    .context
                    .map
                    .separation(self.surface.cell_position(cell), centre)
                    .1
                    - distance;
                let steps_away = if filled { outside } else { outside.abs() } / longest_step;
                if steps_away <= 1.0 {
                    nodes.extend(self.open_node(cell));
                }
                x += (steps_away - 1.0).clamp(1.0, 1e6) as i32;
            }
        }
        let exits = self.cached.view.link_edges.backward.iter();
        nodes.extend(exits.filter_map(|(exit, _)| self.open_node(self.lattice().cell(exit))));
        nodes
    }

    /// Whether a short backward search from the ends runs out of nodes before it reaches `start`.
    pub(super) fn are_enclosed(&self, start: End, ends: &[End]) -> bool {
        if ends.len() >= MAX_ENCLOSURE as usize {
            return false;
        }
        let mut expander = GridExpander::new(&self.cached.view, &self.patch, true);
        let mut search = self.context.cache.searches.lease();
        search.reset(
            self.lattice().nodes(),
            OpenListKind::dijkstra(expander.cheapest_step()),
        );
        ends.iter().for_each(|end| search.start_at(end.node, 0));
        search.run(&mut expander, &AnyEnd::new(&[start], |_| 0), MAX_ENCLOSURE)
            == Outcome::Exhausted
    }

    /// The cells at the ends of each reachable run: two at each, since a row of hexagons zigzags.
    pub(super) async fn ends_of_runs(&self, start: Node) -> Vec<Node> {
        let reached_runs = self.cached.components().await.runs_reached_from(start);
        let (mut found, mut runs) = (Vec::new(), Vec::new());
        for row in 1..self.lattice().rows() {
            reached_runs(row, &mut runs);
            for mut run in runs.drain(..) {
                let ends = [run.next(), run.next(), run.next_back(), run.next_back()];
                found.extend(ends.into_iter().flatten());
            }
            if row % 64 == 0 {
                yield_now().await;
            }
        }
        found
    }

    /// Reachable nodes that include the nearest to `target`. Rows are read outwards from it, run by
    /// run.
    pub(super) async fn scan_component(&self, start: Node, target: Vec3) -> Vec<Node> {
        let (lattice, geometry) = (self.lattice(), self.surface.geometry());
        let reached_runs = self.cached.components().await.runs_reached_from(start);
        let target_cell = geometry.layout.cell_at(geometry.unit_of(target)) - lattice.first;
        let home_floor = geometry.floor_of(target);
        let mut floors: Vec<i32> = (0..lattice.floors as i32).collect();
        floors.sort_by_key(|floor| floor.abs_diff(home_floor));
        let mut rows: Vec<i32> = (0..lattice.size.y as i32).collect();
        rows.sort_by_key(|row| row.abs_diff(target_cell.y));

        let (mut found, mut runs) = (Vec::new(), Vec::new());
        let mut best = (u32::MAX, f32::INFINITY);
        for floor in floors {
            for (scanned, &row) in rows.iter().enumerate() {
                // Rows of any layout are at least this far apart, and a cell is less than two wide.
                let min_gap = (row.abs_diff(target_cell.y) as f32 - 2.0)
                    * 0.86
                    * geometry.least_scale() as f32;
                if (floor.abs_diff(home_floor), min_gap) > best {
                    break;
                }
                let first = lattice.node_at(UVec2::new(
                    1,
                    (floor * (lattice.size.y as i32 + 1) + row + 1) as u32,
                ));
                reached_runs(lattice.position(first).y, &mut runs);
                let origin = self.position(first);
                let along = (self
                    .surface
                    .cell_position(lattice.cell(first).offset(IVec2::X * 2))
                    - origin)
                    / 2.0;
                let foot = i64::from(first)
                    + ((target - origin).dot(along) / along.length_squared()).clamp(-1e6, 1e6)
                        as i64;
                for run in runs.drain(..) {
                    let on_run = |node: i64| node.clamp(run.start.into(), i64::from(run.end) - 1);
                    for node in on_run(on_run(foot) - 2)..=on_run(on_run(foot) + 2) {
                        let gap = self
                            .context
                            .map
                            .separation(self.position(node as Node), target);
                        if gap <= (best.0, best.1 * 1.001) {
                            found.push(node as Node);
                            best = if gap < best { gap } else { best };
                        }
                    }
                }
                if scanned % 16 == 15 {
                    yield_now().await;
                }
            }
        }
        found
    }

    /// Whether so many ends lie round the start that a heuristic to their bounding boxes is useless.
    #[inline]
    pub(super) fn is_surrounded_by(&self, start: Node, ends: &[End]) -> bool {
        ends.len() > MANY_ENDS && {
            let bounds = self.bounds_of(ends);
            let around = bounds.inflate(bounds.size().min_element() as i32 / 4);
            around.contains(self.lattice().position(start))
        }
    }

    pub(super) fn bounds_of(&self, ends: &[End]) -> URect {
        let positions = ends.iter().map(|end| self.lattice().position(end.node));
        positions.fold(URect::EMPTY, |bounds, position| {
            bounds.union_point(position)
        })
    }
}
