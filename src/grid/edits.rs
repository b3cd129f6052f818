//! Changing a grid's terrain, and stamping obstacles on it.

use bevy::prelude::*;

use super::nav_grid::NavGrid;
use crate::model::{
    CostChange, GridCell, MapError, NavTerrain, Obstacle, ObstacleId, Obstacles, ProfileId,
    Revision,
};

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
        for floor in corner.floor.min(opposite.floor)..=corner.floor.max(opposite.floor) {
            let (revision, mut changed) = (Revision::fresh(), false);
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
        if let [None, Some(new)] = &changed
            && self.stamp_on_top(new)
        {
            return;
        }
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
}
