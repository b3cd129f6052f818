//! Growing, shrinking and sliding a grid. A cell keeps its coordinates, but not its node.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    lattice::Lattice,
    nav_grid::{CHUNK, NavGrid},
};
use crate::{
    compat::Aabb2d,
    model::{GridCell, MapError, NavTerrain, Quantity, Revision, SharedVec},
};

impl NavGrid {
    /// Grows, shrinks or slides the grid, so that each floor has `size` cells from `first_cell` on.
    ///
    /// Cells that stay keep their coordinates, their place in the world, their terrain, and the edges
    /// and links between them. `terrain` fills the new ones, and any obstacle there is stamped on them.
    /// A link or an edge goes with either of its cells.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// let mut grid = NavGrid::from_ascii("..#.")?;
    /// grid.set_cells(ivec2(2, 0), grid.size(), |_| NavTerrain(3))?;
    /// assert_eq!(grid.terrain(ivec2(1, 0)), None);
    /// assert_eq!(grid.terrain(ivec2(2, 0)), Some(NavTerrain::BLOCKED));
    /// assert_eq!(grid.terrain(ivec2(5, 0)), Some(NavTerrain(3)));
    /// # Ok::<(), BevyError>(())
    /// ```
    #[doc(alias("resize", "scroll", "stream", "chunk"))]
    pub fn set_cells(
        &mut self,
        first_cell: IVec2,
        size: UVec2,
        terrain: impl FnMut(GridCell) -> NavTerrain,
    ) -> Result<(), MapError> {
        Self::check_size(size, self.floors())?;
        Quantity::FirstCell.check_all(&first_cell.as_vec2().to_array())?;
        let old = self.geometry.lattice;
        let new = Lattice::new(size, old.floors).starting_at(first_cell);
        if new != old {
            *self = self.resized(new, terrain);
            for cells in new.cells_not_in(&old) {
                self.stamp_obstacles_on(cells);
            }
        }
        Ok(())
    }

    /// The grid on another lattice, with no obstacle stamped on the new cells.
    pub(super) fn resized(
        &self,
        new: Lattice,
        mut terrain: impl FnMut(GridCell) -> NavTerrain,
    ) -> Self {
        let (old, revision) = (&self.geometry.lattice, Revision::fresh());
        let mut grid = self.clone();
        grid.geometry.lattice = new;
        grid.revision = revision;
        grid.stamped_terrain = renumbered(&self.stamped_terrain, old, &new);
        grid.base_terrain = (self.base_terrain.as_ref()).map(|base| renumbered(base, old, &new));

        grid.carry_edges_from(*old);

        let mut row = Vec::new();
        for (first, len) in new.cells_not_in(old).flat_map(|cells| new.rows_of(cells)) {
            row.clear();
            row.extend((first.x..first.x + len as i32).map(|x| terrain(GridCell { x, ..first }).0));
            let node = new.index(first);
            grid.stamped_terrain.write(node, &row, revision);
            if let Some(base) = &mut grid.base_terrain {
                base.write(node, &row, Revision::fresh());
            }
        }

        for (id, link) in self.links.iter() {
            if new.node(link.from).and(new.node(link.to)).is_none() {
                let removed = Arc::make_mut(&mut grid.links).remove(id);
                removed.expect("the copy has the same links");
            }
        }
        grid
    }

    fn stamp_obstacles_on(&mut self, cells: IRect) {
        let Rect { min, max } = self.bounds_of(cells);
        for obstacle in self.obstacles.clone().near(Aabb2d { min, max }, &[]) {
            let under = self.geometry.cells_near(obstacle.shape.bounds());
            self.restamp(under.intersect(cells), obstacle.floor);
        }
    }
}

/// `values` by the nodes of another lattice. New cells get the default.
fn renumbered<T: Clone + Default>(
    values: &SharedVec<T, CHUNK>,
    old: &Lattice,
    new: &Lattice,
) -> SharedVec<T, CHUNK> {
    let (mut moved, revision) = (SharedVec::with_len(new.nodes()), Revision::fresh());
    for (first, len) in new.rows_of(new.clip(old.cells())) {
        let (from, mut to) = (old.index(first), new.index(first));
        for piece in values.slices(from..from + len) {
            moved.write(to, piece, revision);
            to += piece.len();
        }
    }
    moved
}
