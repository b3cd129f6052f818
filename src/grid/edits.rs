//! Changing a grid's terrain, and stamping obstacles on it.

use bevy::{
    math::{DVec2, bounding::Aabb2d},
    prelude::*,
};
use smallvec::SmallVec;

use super::nav_grid::NavGrid;
use crate::{
    model::{
        CostChange, GridCell, MapError, NavTerrain, Obstacle, ObstacleId, Obstacles, ProfileId,
        Revision, stamped,
    },
    search::Node,
};

/// A shape covers a cell only if it reaches this far in, so that one drawn along the grid's lines
/// leaves its neighbours open.
const INSET: f64 = 0.998;

impl NavGrid {
    /// Sets one cell's terrain. Any obstacle on it stays on top.
    pub fn set_terrain(
        &mut self,
        cell: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        let cell = cell.into();
        self.fill(cell, cell, terrain)
    }

    /// Sets the terrain of the rectangle between two corner cells, both included, on every floor from
    /// one to the other.
    pub fn fill(
        &mut self,
        corner: impl Into<GridCell>,
        opposite: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        let (corner, opposite) = (corner.into(), opposite.into());
        self.node(corner)?;
        self.node(opposite)?;
        let cells = IRect::from_corners(corner.xy(), opposite.xy());
        let revision = Revision::fresh();
        for floor in corner.floor.min(opposite.floor)..=corner.floor.max(opposite.floor) {
            let mut changed = false;
            for y in cells.min.y..=cells.max.y {
                let first = self.node(GridCell::new(cells.min.x, y, floor))? as usize;
                let row = first..first + cells.width() as usize + 1;
                let own = self
                    .base_terrain
                    .as_mut()
                    .unwrap_or(&mut self.stamped_terrain);
                changed |= own.fill(row, terrain.0, revision);
            }
            if changed {
                self.revision = revision;
                self.restamp(cells, floor);
            }
        }
        Ok(())
    }

    pub(crate) fn replace_obstacle(&mut self, id: ObstacleId, new: Option<Obstacle>) {
        let changed = Obstacles::replace(&mut self.obstacles, id, new);
        let mut areas = changed.map(|obstacle| {
            obstacle.map(|it| (self.geometry.cells_near(it.shape.bounds()), it.floor))
        });
        // An obstacle that has moved a little covers nearly the same cells.
        if let [Some((old, from)), Some((new, to))] = areas
            && from == to
            && old.union(new).size().cmple(new.size() + 2).all()
        {
            areas = [None, Some((old.union(new), to))];
        }
        for (cells, floor) in areas.into_iter().flatten() {
            self.base_terrain
                .get_or_insert_with(|| self.stamped_terrain.clone());
            self.restamp(cells, floor);
        }
    }

    /// Makes what the obstacles have stamped the grid's own terrain, and forgets them.
    #[cfg(feature = "tiled")]
    pub(crate) fn absorb_obstacles(&mut self) {
        self.base_terrain = None;
        self.obstacles = default();
        self.revision = Revision::fresh();
    }

    /// The grid with each cell at the cheaper, for `profile`, of its own terrain and what obstacles
    /// make of it.
    pub(super) fn with_lowest_costs(&self, profile: ProfileId) -> Self {
        let mut grid = self.clone();
        let (Some(base_terrain), Some(profile)) = (&self.base_terrain, self.profiles.get(profile))
        else {
            return grid;
        };
        grid.revision = Revision::fresh();
        let cost_change = |own, stamped| profile.cost_change(NavTerrain(own), NavTerrain(stamped));
        for (first, own, stamped) in self.stamped_terrain.differences(base_terrain) {
            for (node, (&own, &stamped)) in (first..).zip(own.iter().zip(stamped)) {
                if own != stamped && cost_change(own, stamped) == CostChange::Increased {
                    *grid.stamped_terrain.get_mut(node, grid.revision) = own;
                }
            }
        }
        grid
    }

    pub(super) fn restamp_all(&mut self) {
        if let Some(base_terrain) = &self.base_terrain {
            self.stamped_terrain = base_terrain.clone();
            for obstacle in self.obstacles.clone().iter() {
                self.restamp(
                    self.geometry.cells_near(obstacle.shape.bounds()),
                    obstacle.floor,
                );
            }
        }
    }

    pub(super) fn restamp(&mut self, cells: IRect, floor: i32) {
        if self.base_terrain.is_none() {
            return;
        }
        let changes = self.restamped(cells, floor, &[]);
        if !changes.is_empty() {
            self.revision = Revision::fresh();
        }
        for (node, terrain) in changes {
            *self.stamped_terrain.get_mut(node as usize, self.revision) = terrain.0;
        }
    }

    /// The nodes among `cells` whose terrain would change if every obstacle but `ignored` were
    /// stamped afresh, with what it would be.
    pub(super) fn restamped(
        &self,
        cells: IRect,
        floor: i32,
        ignored: &[ObstacleId],
    ) -> Vec<(Node, NavTerrain)> {
        let geometry = &self.world_geometry();
        let cells = geometry.lattice.clip(cells);
        let on_map = |unit: DVec2| geometry.unit_to_map(unit);
        let at = |cell: IVec2| on_map(geometry.layout.centre(cell));
        let corner_offsets = geometry.layout.corners();
        let corner_offsets: SmallVec<[DVec2; 6]> = corner_offsets
            .map(|corner| on_map(corner * INSET) - on_map(DVec2::ZERO))
            .collect();
        let outer = corner_offsets
            .iter()
            .map(|offset| offset.length())
            .fold(0.0, f64::max);
        let inner = geometry.least_scale() * 0.5 * INSET;
        // Whether an obstacle covers a cell, and how many more of the row are sure to be alike.
        let covers = |obstacle: &Obstacle, centre: DVec2| {
            let gap = obstacle.shape.signed_distance_to(centre);
            let corners = || {
                corner_offsets
                    .iter()
                    .map(|&offset| centre + offset)
                    .collect::<SmallVec<[_; 6]>>()
            };
            (
                gap < inner || gap <= outer && obstacle.shape.overlaps(&corners()),
                ((gap.abs() - outer) / (2.01 * outer)) as usize,
            )
        };

        let mut changes = Vec::new();
        let base_terrain = self.base_terrain.as_ref().unwrap_or(&self.stamped_terrain);
        // For each cell of a row, the stamp that wins there.
        let mut tops: Vec<Option<NavTerrain>> = Vec::new();
        for y in cells.min.y..=cells.max.y {
            let row = IRect {
                min: cells.min.with_y(y),
                max: cells.max.with_y(y),
            };
            let (left, right) = (at(row.min).as_vec2(), at(row.max).as_vec2());
            // Twice the reach of a cell, since a row of hexagons zigzags.
            let bounds = Aabb2d {
                min: left.min(right) - 2.0 * outer as f32,
                max: left.max(right) + 2.0 * outer as f32,
            };
            let Some(first) = geometry.lattice.node(GridCell::new(row.min.x, y, floor)) else {
                continue;
            };
            tops.clear();
            tops.resize((row.max.x + 1 - row.min.x).max(0) as usize, None);
            let nearby = self.obstacles.near(bounds, ignored);
            for near in nearby.filter(|near| near.floor == floor) {
                let reach = geometry.cells_near(near.shape.bounds());
                let (mut x, last) = (reach.min.x.max(row.min.x), reach.max.x.min(row.max.x));
                while x <= last && (reach.min.y..=reach.max.y).contains(&y) {
                    let (is_covered, alike) = covers(near, at(IVec2::new(x, y)));
                    let count = alike.min((last - x) as usize) + 1;
                    if is_covered {
                        for top in &mut tops[(x - row.min.x) as usize..][..count] {
                            let stamps = top.iter().copied().chain([near.terrain]);
                            *top = Some(stamped(NavTerrain::OPEN, stamps));
                        }
                    }
                    x += count as i32;
                }
            }
            for (node, top) in (first..).zip(&tops) {
                let ground = NavTerrain(*base_terrain.get(node as usize));
                let terrain = stamped(ground, top.iter().copied());
                if terrain.0 != *self.stamped_terrain.get(node as usize) {
                    changes.push((node, terrain));
                }
            }
        }
        changes
    }
}
