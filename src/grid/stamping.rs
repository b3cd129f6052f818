//! Stamping obstacles on a grid's cells, a run of a row at a time.

use std::{collections::BTreeMap, ops::Range};

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{
    geometry::Geometry,
    nav_grid::{CHUNK, NavGrid},
};
use crate::{
    compat::Aabb2d,
    model::{GridCell, NavShape, NavTerrain, Obstacle, ObstacleId, Obstacles, Revision, SharedVec},
    search::Node,
};

/// A shape covers a cell only if it reaches this far in, so that one drawn along the grid's lines
/// leaves its neighbours open.
const INSET: f64 = 0.998;

/// The obstacles near this many rows are looked up together.
const BAND: i32 = 32;

/// A shorter run is likely to be that of an obstacle which is only moving on.
const MIN_SHARED_RUN: usize = 64;

impl NavGrid {
    pub(super) fn restamp_all(&mut self) {
        let Some(base_terrain) = &self.base_terrain else {
            return;
        };
        self.stamped_terrain = base_terrain.clone();
        let mut by_floor = BTreeMap::new();
        for obstacle in self.obstacles.iter() {
            let cells = self.world_geometry().cells_near(obstacle.shape.bounds());
            let all = by_floor.entry(obstacle.floor).or_insert(cells);
            *all = all.union(cells);
        }
        for (floor, cells) in by_floor {
            self.restamp(cells, floor);
        }
    }

    pub(super) fn restamp(&mut self, cells: IRect, floor: i32) {
        let Some(base_terrain) = &self.base_terrain else {
            return;
        };
        // A chunk that is loaded a cell at a time should not pay for a stamper each time.
        if let Some(node) = self.lone_clear_cell(cells, floor) {
            let terrain = *base_terrain.get(node);
            if *self.stamped_terrain.get(node) != terrain {
                self.revision = Revision::fresh();
                *self.stamped_terrain.get_mut(node, self.revision) = terrain;
            }
            return;
        }
        let (stamper, mut revision) = (Stamper::new(self.world_geometry(), floor), None);
        stamper.stamp(base_terrain, &self.obstacles, cells, &[], |first, row| {
            let (stamped, nodes) = (&mut self.stamped_terrain, first..first + row.len());
            if stamped.holds(first, row) {
                return;
            }
            let revision = *revision.get_or_insert_with(Revision::fresh);
            // Where the last obstacle has gone, the ground's own chunks serve again.
            if row.len() >= MIN_SHARED_RUN
                && base_terrain.holds(first, row)
                && stamped.matches_round(base_terrain, nodes.clone())
            {
                stamped.share_with(base_terrain, nodes);
            } else {
                stamped.write(first, row, revision);
            }
        });
        self.revision = revision.unwrap_or(self.revision);
    }

    /// Stamps a new obstacle in time that grows with its own cells, and not with its box or with the
    /// obstacles in that. Returns false, and stamps nothing, if another might lie on top of it.
    pub(super) fn stamp_on_top(&mut self, new: &Obstacle) -> bool {
        let (geometry, bounds) = (self.world_geometry(), new.shape.bounds());
        let cells = geometry.lattice.clip(geometry.cells_near(bounds));
        let stamper = Stamper::new(geometry, new.floor);
        // A wall stays a wall in any case.
        let outranks = |other: &Obstacle| {
            other.terrain != NavTerrain::BLOCKED && other.terrain.rank() > new.terrain.rank()
        };
        if new.terrain != NavTerrain::BLOCKED
            && (self.obstacles.near(stamper.bounds(cells), &[])).any(outranks)
        {
            return false;
        }
        let stamped = &mut self.stamped_terrain;
        self.base_terrain.get_or_insert_with(|| stamped.clone());
        let (mut revision, mut terrain) = (None, Vec::new());
        for y in cells.min.y..=cells.max.y {
            stamper.covered_runs(&new.shape, y, cells.min.x..cells.max.x + 1, |run| {
                let Some(first) = geometry
                    .lattice
                    .node(GridCell::new(run.start, y, new.floor))
                else {
                    return;
                };
                let first = first as usize;
                terrain.clear();
                for piece in stamped.slices(first..first + run.len()) {
                    terrain.extend_from_slice(piece);
                }
                stamp_run(&mut terrain, new.terrain);
                if !stamped.holds(first, &terrain) {
                    stamped.write(
                        first,
                        &terrain,
                        *revision.get_or_insert_with(Revision::fresh),
                    );
                }
            });
        }
        self.revision = revision.unwrap_or(self.revision);
        true
    }

    /// The node of `cells`, if that is a single cell with no obstacle near it.
    fn lone_clear_cell(&self, cells: IRect, floor: i32) -> Option<usize> {
        let (geometry, IVec2 { x, y }) = (self.world_geometry(), cells.min);
        let node =
            (geometry.lattice.node(GridCell { x, y, floor })).filter(|_| cells.min == cells.max)?;
        let centre = geometry.unit_to_map(geometry.layout.centre(cells.min));
        let mut near =
            (self.obstacles).near(Aabb2d::new(centre.as_vec2(), geometry.cell_size), &[]);
        near.next().is_none().then_some(node as usize)
    }

    /// The nodes among `cells` whose terrain would change if every obstacle but `ignored` were
    /// stamped afresh, with what it would be.
    pub(super) fn restamped(
        &self,
        cells: IRect,
        floor: i32,
        ignored: &[ObstacleId],
    ) -> Vec<(Node, NavTerrain)> {
        let base_terrain = self.base_terrain.as_ref().unwrap_or(&self.stamped_terrain);
        let (stamper, mut changes) = (Stamper::new(self.world_geometry(), floor), Vec::new());
        stamper.stamp(
            base_terrain,
            &self.obstacles,
            cells,
            ignored,
            |first, row| {
                let differing = (first..)
                    .zip(row)
                    .filter(|&(node, terrain)| terrain != self.stamped_terrain.get(node));
                changes
                    .extend(differing.map(|(node, &terrain)| (node as Node, NavTerrain(terrain))));
            },
        );
        changes
    }
}

/// Puts `terrain` on every cell that is not a wall.
#[inline]
fn stamp_run(cells: &mut [u8], terrain: NavTerrain) {
    for cell in cells {
        let is_wall = *cell == NavTerrain::BLOCKED.0;
        *cell = if is_wall { *cell } else { terrain.0 };
    }
}

/// Finds the cells of one floor that shapes cover. Lengths are on the map as it is drawn.
struct Stamper {
    geometry: Geometry,
    floor: i32,
    /// From a cell's centre to each of its inset corners.
    corners: SmallVec<[DVec2; 6]>,
    /// The radii of the circles inside and round those.
    inner: f64,
    outer: f64,
    /// The farthest that a cell's centre is from the next in its row.
    pitch: f64,
}

impl Stamper {
    fn new(geometry: Geometry, floor: i32) -> Self {
        let offset = |unit| geometry.unit_to_map(unit) - geometry.unit_to_map(DVec2::ZERO);
        let corners: SmallVec<[DVec2; 6]> = (geometry.layout.corners())
            .map(|corner| offset(corner * INSET))
            .collect();
        let step = |x| {
            offset(geometry.layout.centre(ivec2(x + 1, 0)) - geometry.layout.centre(ivec2(x, 0)))
        };
        Self {
            geometry,
            floor,
            inner: geometry.least_scale() * 0.5 * INSET,
            outer: corners
                .iter()
                .map(|corner| corner.length())
                .fold(0.0, f64::max),
            pitch: step(0).length().max(step(1).length()) * 1.001,
            corners,
        }
    }

    #[inline]
    fn centre(&self, cell: IVec2) -> DVec2 {
        self.geometry.unit_to_map(self.geometry.layout.centre(cell))
    }

    /// Reports each row of `cells`, by its first node, with the obstacles stamped on its `ground`.
    fn stamp(
        &self,
        ground: &SharedVec<u8, CHUNK>,
        obstacles: &Obstacles,
        cells: IRect,
        ignored: &[ObstacleId],
        mut report: impl FnMut(usize, &[u8]),
    ) {
        let IRect { min, max } = self.geometry.lattice.clip(cells);
        let mut row = SmallVec::<[u8; 64]>::new();
        for bottom in (min.y..=max.y)
            .step_by(BAND as usize)
            .filter(|_| min.x <= max.x)
        {
            let band = IRect::new(min.x, bottom, max.x, max.y.min(bottom + BAND - 1));
            let mut nearby: SmallVec<[(&Obstacle, IRect); 8]> = (obstacles
                .near(self.bounds(band), ignored))
            .filter(|near| near.floor == self.floor)
            .map(|near| (near, self.geometry.cells_near(near.shape.bounds())))
            .collect();
            // The one that wins is stamped last.
            nearby.sort_unstable_by_key(|(near, _)| near.terrain.rank());
            for y in band.min.y..=band.max.y {
                let Some(first) = self
                    .geometry
                    .lattice
                    .node(GridCell::new(min.x, y, self.floor))
                else {
                    return;
                };
                let first = first as usize;
                row.clear();
                for piece in ground.slices(first..first + band.width() as usize + 1) {
                    row.extend_from_slice(piece);
                }
                for (near, reach) in nearby
                    .iter()
                    .filter(|(_, reach)| (reach.min.y..=reach.max.y).contains(&y))
                {
                    let columns = reach.min.x.max(min.x)..reach.max.x.min(max.x) + 1;
                    self.covered_runs(&near.shape, y, columns, |run| {
                        stamp_run(
                            &mut row[(run.start - min.x) as usize..(run.end - min.x) as usize],
                            near.terrain,
                        );
                    });
                }
                report(first, &row);
            }
        }
    }

    /// Holds every cell of a rectangle.
    fn bounds(&self, IRect { min, max }: IRect) -> Aabb2d {
        let corners = [min, max, min.with_x(max.x), max.with_x(min.x)]
            .map(|cell| self.centre(cell).as_vec2());
        // Rows and columns of hexagons zigzag.
        let reach = self.outer as f32
            * if self.geometry.layout.is_hex() {
                2.0
            } else {
                1.01
            };
        Aabb2d {
            min: corners.into_iter().fold(Vec2::MAX, Vec2::min) - reach,
            max: corners.into_iter().fold(Vec2::MIN, Vec2::max) + reach,
        }
    }

    /// Reports the runs of a row that `shape` covers. A cell's distance from the outline tells how
    /// many more are sure to be alike.
    fn covered_runs(
        &self,
        shape: &NavShape,
        y: i32,
        mut columns: Range<i32>,
        mut report: impl FnMut(Range<i32>),
    ) {
        while !columns.is_empty() {
            let centre = self.centre(ivec2(columns.start, y));
            let gap = shape.signed_distance_to(centre);
            let overlaps = || {
                let corners: SmallVec<[_; 6]> =
                    self.corners.iter().map(|&corner| centre + corner).collect();
                shape.overlaps(&corners)
            };
            let slack = if gap < self.inner {
                self.inner - gap
            } else {
                gap - self.outer
            };
            let alike = ((slack / self.pitch) as i32).clamp(0, columns.len() as i32 - 1);
            let run = columns.start..columns.start + alike + 1;
            columns.start = run.end;
            if gap < self.inner || gap <= self.outer && overlaps() {
                report(run);
            }
        }
    }
}
