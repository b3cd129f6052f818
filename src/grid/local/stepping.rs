//! A grid's cells as nodes to step between.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::{
    grid::{
        bits::Bits,
        movement::{DIRECTIONS, in_cells},
        surface::GridSurface,
    },
    model::{Exits, GridCell, LinkStep, NavPath, Place, SteppingSurface, Surface},
    search::Node,
};

impl GridSurface<'_> {
    /// If a legal diagonal cuts the corner of an edge, the cell on the open side of that corner.
    pub(super) fn way_round_edge(&self, cell: GridCell, step: IVec2) -> Option<GridCell> {
        let side = self.edge_rules()?.only_way_round(cell, step)?;
        self.can_move(cell, step).then(|| cell.offset(side))
    }
}

impl SteppingSurface for GridSurface<'_> {
    fn exits(&self, node: Node) -> Exits {
        let lattice = &self.geometry().lattice;
        Bits::ones(self.legal_steps(lattice.cell(node)).into())
            .map(|direction| node.wrapping_add_signed(lattice.offset(DIRECTIONS[direction])))
            .filter(|&exit| !self.is_kept_off(exit))
            .collect()
    }

    fn exit_costs(&self, node: Node) -> SmallVec<[(Node, f32); 8]> {
        let lattice = &self.geometry().lattice;
        let cost = |exit| in_cells(self.step_cost(lattice.cell(node), lattice.cell(exit)));
        self.exits(node)
            .into_iter()
            .map(|exit| (exit, cost(exit)))
            .collect()
    }

    fn link_steps(&self) -> Vec<LinkStep> {
        let mut steps = Vec::new();
        for (id, link) in self.grid.links() {
            for ends in link.ways().filter(|_| link.admits(self.profile_id)) {
                if let [Some(from), Some(to)] = ends.map(|end| self.anchor(end.into())) {
                    steps.push(LinkStep { id, from, to });
                }
            }
        }
        steps
    }

    fn has_edge(&self, _: Place, _: Place) -> bool {
        false
    }

    fn crossing_step(&self, from: Node, to: Node) -> Option<[Node; 2]> {
        let lattice = &self.geometry().lattice;
        let (a, b) = (lattice.position(from), lattice.position(to));
        let is_diagonal = a.x.abs_diff(b.x) == 1 && a.y.abs_diff(b.y) == 1;
        (is_diagonal && self.movement.has_diagonals())
            .then(|| [a.with_x(b.x), a.with_y(b.y)].map(|side| lattice.node_at(side)))
    }

    fn bend_in_step(&self, from: Node, to: Node) -> Option<Vec3> {
        let lattice = &self.geometry().lattice;
        let (from, to) = (lattice.cell(from), lattice.cell(to));
        let Some(side) = self.way_round_edge(from, to.xy() - from.xy()) else {
            return self.bend_between(from, to);
        };
        let corner = self.cell_position(from).midpoint(self.cell_position(to));
        Some(corner.midpoint(self.cell_position(side)))
    }

    fn places_along(&self, path: &NavPath) -> Vec<Place> {
        path.cells().map(Place::Cell).collect()
    }

    /// A smoothed path may pass through a corner on a grid that has no diagonal steps.
    fn stepping_stone(&self, from: Place, to: Place) -> Option<Node> {
        let (Place::Cell(from), Place::Cell(to)) = (from, to) else {
            return None;
        };
        if self.movement.is_step(from.xy(), to.xy() - from.xy()) {
            return None;
        }
        let sides = [from.xy().with_x(to.x), from.xy().with_y(to.y)].map(|xy| to.with_xy(xy));
        let is_between = |&side: &GridCell| {
            self.can_move(from, side.xy() - from.xy()) && self.can_move(side, to.xy() - side.xy())
        };
        self.geometry()
            .lattice
            .node(sides.into_iter().find(is_between)?)
    }
}
