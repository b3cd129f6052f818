//! Setting and reading a grid's edges.

use bevy::prelude::*;

use super::CellEdges;
use crate::{
    grid::{lattice::Lattice, nav_grid::NavGrid},
    model::{GridCell, MapError, NavTerrain, Revision},
    search::Node,
};

impl NavGrid {
    /// Sets what lies on the side that two cells share, for a step either way.
    ///
    /// [`NavTerrain::BLOCKED`] is a thin wall, and [`NavTerrain::OPEN`] clears the edge. Any other
    /// terrain is a door: it adds its cost to the step, and is a wall to a profile without it.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// const DOOR: NavTerrain = NavTerrain(5);
    ///
    /// let mut grid = NavGrid::new(uvec2(2, 2))?;
    /// grid.set_edge(ivec2(0, 0), ivec2(1, 0), NavTerrain::BLOCKED)?;
    /// grid.set_edge(ivec2(0, 1), ivec2(1, 1), DOOR)?;
    ///
    /// let path = NavGraph::from(grid).find_path(ivec2(0, 0), ivec2(1, 0), &default())?;
    /// assert_eq!(path.cost(), 3.0 + 5.0);
    /// # Ok::<(), BevyError>(())
    /// ```
    #[doc(alias = "thin wall", alias = "fence", alias = "door")]
    pub fn set_edge(
        &mut self,
        cell: impl Into<GridCell>,
        neighbour: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        let (cell, neighbour) = (cell.into(), neighbour.into());
        self.set_edge_one_way(cell, neighbour, terrain)?;
        self.set_edge_one_way(neighbour, cell, terrain)
    }

    /// As [`Self::set_edge`], for the step from `from` to `to` alone. The step back stays as it is.
    ///
    /// A ledge is an edge that is blocked from the cell below it to the cell above.
    #[doc(alias = "ledge", alias = "cliff", alias = "one-way door")]
    pub fn set_edge_one_way(
        &mut self,
        from: impl Into<GridCell>,
        to: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        let (node, step) = self.side(from.into(), to.into())?;
        if self.edges.set(node, step, terrain) {
            self.revision = Revision::fresh();
        }
        Ok(())
    }

    /// What the step from one cell to another crosses: [`NavTerrain::OPEN`] if no edge is set. `None`
    /// unless both are on the grid and share a side.
    pub fn edge(&self, from: impl Into<GridCell>, to: impl Into<GridCell>) -> Option<NavTerrain> {
        let (node, step) = self.side(from.into(), to.into()).ok()?;
        Some(self.edges.sides(node).toward(step))
    }

    /// Every step that crosses an edge: where from, where to, and the edge's terrain. An edge that is
    /// set both ways comes twice.
    pub fn edges(&self) -> impl Iterator<Item = (GridCell, GridCell, NavTerrain)> {
        self.edges_on(self.geometry.lattice)
    }

    #[inline]
    pub(crate) fn has_edges(&self) -> bool {
        !self.edges.is_empty()
    }

    /// The world positions of the ends of the side that two cells share, as to draw a fence there.
    /// `None` unless both are on the grid and share a side.
    pub fn edge_ends(
        &self,
        cell: impl Into<GridCell>,
        neighbour: impl Into<GridCell>,
    ) -> Option<[Vec3; 2]> {
        let (cell, neighbour) = (cell.into(), neighbour.into());
        self.side(cell, neighbour).ok()?;
        let ends = self.layout().side_between(cell.xy(), neighbour.xy());
        Some(ends.map(|end| self.geometry.world_of(end, cell.floor)))
    }

    /// The node and the step by which an edge is stored.
    fn side(&self, from: GridCell, to: GridCell) -> Result<(Node, IVec2), MapError> {
        let node = self.node(from)?;
        self.node(to)?;
        if from.floor != to.floor || self.layout().steps_between(from.xy(), to.xy()) != 1 {
            return Err(MapError::NotNeighbours { from, to });
        }
        Ok((node, to.xy() - from.xy()))
    }

    /// [`Self::edges`], with their nodes numbered by `lattice`.
    fn edges_on(&self, lattice: Lattice) -> impl Iterator<Item = (GridCell, GridCell, NavTerrain)> {
        self.edges.iter().flat_map(move |(node, sides)| {
            let from = lattice.cell(node);
            (sides.iter()).map(move |(step, terrain)| (from, from.offset(step), terrain))
        })
    }

    /// Stores the edges afresh after a change to the grid's cells, which `old` numbered. Those whose
    /// cells are gone, or no longer share a side, are dropped.
    pub(in crate::grid) fn carry_edges_from(&mut self, old: Lattice) {
        let mut kept = CellEdges::default();
        for (from, to, terrain) in self.edges_on(old) {
            if let Ok((node, step)) = self.side(from, to) {
                kept.set(node, step, terrain);
            }
        }
        self.edges = kept;
    }
}
