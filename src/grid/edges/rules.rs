//! What edges mean for one traveller's steps.
//!
//! An edge that it cannot cross either way is a *wall*, which its whole body keeps off. One that it
//! can cross one way is a *ledge*, and one that it pays to cross is a *door*. A body may overhang
//! those two. Only a step across a side crosses a door, so a diagonal treats one as it does a wall.

use bevy::{math::DVec2, prelude::*};

use super::{CellEdges, storage::Sides};
use crate::{
    grid::{
        footprint::Footprint,
        lattice::Lattice,
        movement::{CornerRule, DIRECTIONS, Movement},
    },
    model::{CellCost, CostChange, GridCell, NavProfile, NavTerrain},
};

impl NavProfile {
    /// What an edge adds to a step, or `None` if it closes it.
    #[inline]
    pub(in crate::grid) fn edge_cost(&self, terrain: NavTerrain) -> Option<CellCost> {
        if terrain == NavTerrain::OPEN {
            return Some(0);
        }
        Some(self.cell_cost(terrain)).filter(|&cost| cost > 0)
    }

    /// What becomes of a step's cost when the terrain of its edge changes.
    pub(in crate::grid) fn edge_cost_change(&self, [old, new]: [NavTerrain; 2]) -> CostChange {
        CostChange::of(self.edge_cost(old), self.edge_cost(new))
    }
}

#[derive(Clone, Copy)]
pub(in crate::grid) struct EdgeRules<'a> {
    pub edges: &'a CellEdges,
    pub lattice: &'a Lattice,
    pub profile: &'a NavProfile,
    pub movement: Movement,
    pub footprint: Footprint,
}

impl EdgeRules<'_> {
    /// The rules for the traveller's centre alone.
    pub fn for_centre(mut self) -> Self {
        self.footprint = Footprint::ONE_CELL;
        self.movement.needs_flank = false;
        self
    }

    #[inline]
    pub fn sides(&self, cell: GridCell) -> Sides {
        let node = self.lattice.node(cell);
        node.map_or(Sides::OPEN, |node| self.edges.sides(node))
    }

    /// What a point pays to leave `cell` by one side, or `None` if it cannot.
    #[inline]
    pub fn crossing(&self, cell: GridCell, step: IVec2) -> Option<CellCost> {
        self.profile.edge_cost(self.sides(cell).toward(step))
    }

    #[inline]
    pub fn is_wall(&self, cell: GridCell, step: IVec2) -> bool {
        self.crossing(cell, step).is_none() && self.crossing(cell.offset(step), -step).is_none()
    }

    /// Each step that crosses an edge from a cell within `reach` columns and rows of `centre`.
    pub fn steps_near(
        self,
        centre: GridCell,
        reach: i32,
    ) -> impl Iterator<Item = (GridCell, IVec2)> {
        let around = IRect::from_center_half_size(centre.xy(), IVec2::splat(reach));
        let IRect { min, max } = self.lattice.clip(around);
        let node = move |x, y| self.lattice.node(centre.with_xy(IVec2::new(x, y)));
        (min.y..=max.y)
            .filter_map(move |y| Some(node(min.x, y)? as usize..node(max.x, y)? as usize + 1))
            .flat_map(move |row| self.edges.within(row))
            .flat_map(move |(node, sides)| {
                let cell = self.lattice.cell(node);
                sides.iter().map(move |(step, _)| (cell, step))
            })
    }

    /// The ends of each wall of a cell within `reach` columns and rows of `centre`, in unit space.
    pub fn walls_near(self, centre: GridCell, reach: i32) -> impl Iterator<Item = [DVec2; 2]> {
        self.steps_near(centre, reach)
            .filter(move |&(cell, step)| self.is_wall(cell, step))
            .map(move |(cell, step)| {
                self.movement
                    .layout
                    .side_between(cell.xy(), cell.xy() + step)
            })
    }

    /// Each step that crosses an edge between two cells that the traveller covers from `node`.
    fn steps_under(self, node: GridCell) -> impl Iterator<Item = (GridCell, IVec2)> {
        let covers = move |cell| self.footprint.covers(self.movement.layout, node.xy(), cell);
        self.steps_near(node, self.footprint.reach() as i32)
            .filter(move |&(cell, step)| covers(cell.xy()) && covers(cell.xy() + step))
    }

    /// Whether no wall runs under the traveller when it is on `node`.
    pub fn has_room(&self, node: GridCell) -> bool {
        !self
            .steps_under(node)
            .any(|(cell, step)| self.is_wall(cell, step))
    }

    /// Whether neither a wall nor a ledge does.
    pub fn is_level(&self, node: GridCell) -> bool {
        self.steps_under(node)
            .all(|(cell, step)| self.crossing(cell, step).is_some())
    }

    /// What a wide traveller whose centre is in `cell` would pay to get onto a node that touches it.
    /// `None` if a ledge parts them.
    ///
    /// A node of even width may lie on a ledge. It then belongs to the top, as its steps have it.
    pub fn cost_onto(&self, node: GridCell, cell: GridCell) -> Option<CellCost> {
        if !self.footprint.is_even() {
            let (centre, step) = (self.for_centre(), node.xy() - cell.xy());
            let is_joined =
                centre.allow(cell, step, |_| true) && centre.allow(node, -step, |_| true);
            return is_joined.then(|| centre.door_cost(cell, step));
        }
        let onward = (node.xy() - cell.xy()) * 2 + 1;
        let (across, up) = (onward.with_y(0), onward.with_x(0));
        [
            (cell, across),
            (cell, up),
            (cell.offset(up), across),
            (cell.offset(across), up),
        ]
        .into_iter()
        .try_fold(0, |highest, (from, step)| {
            Some(self.crossing(from, step)?.max(highest))
        })
    }

    /// What the traveller pays for a step across a side, or `None` if it cannot take it.
    #[inline]
    fn side_cost(&self, node: GridCell, step: IVec2) -> Option<CellCost> {
        if self.footprint == Footprint::ONE_CELL {
            self.crossing(node, step)
        } else {
            self.wide_side_cost(node, step)
        }
    }

    /// A wide body crosses edges with the line of cells that is abreast of its centre, or half a cell
    /// ahead. None of them may climb a ledge, and those under its centre pay for a door.
    fn wide_side_cost(&self, node: GridCell, step: IVec2) -> Option<CellCost> {
        let (layout, reach) = (self.movement.layout, self.footprint.reach() as i32);
        let middle = layout.to_axial(node.xy());
        let ahead = layout.to_axial(node.xy() + step) - middle;
        let is_even = self.footprint.is_even();
        let mut paid = 0;
        for lane in i32::from(is_even) - reach..=reach {
            let offset = if layout.is_hex() {
                let turned = IVec2::new(-ahead.y, ahead.x + ahead.y);
                turned * lane - ahead * lane.div_euclid(2)
            } else {
                ahead.perp().abs() * lane + ahead.max(IVec2::ZERO) * i32::from(is_even)
            };
            let [from, to] = [offset, offset + ahead].map(|by| layout.from_axial(middle + by));
            let cost = self.crossing(node.with_xy(from), to - from)?;
            if lane == 0 || is_even && lane == 1 {
                paid = paid.max(cost);
            }
        }
        Some(paid)
    }

    #[inline]
    fn is_diagonal(&self, step: IVec2) -> bool {
        step.x != 0 && step.y != 0 && !self.movement.layout.is_hex()
    }

    /// What a door adds to a legal step.
    #[inline]
    pub fn door_cost(&self, node: GridCell, step: IVec2) -> CellCost {
        if step == IVec2::ZERO || self.is_diagonal(step) {
            return 0;
        }
        self.side_cost(node, step).unwrap_or(0)
    }

    /// Whether edges allow a step that the cells do. `is_open` takes an offset from `node`.
    #[inline]
    pub fn allow(&self, node: GridCell, step: IVec2, is_open: impl Fn(IVec2) -> bool) -> bool {
        if self.is_diagonal(step) {
            return self.allow_diagonal(node, step, is_open);
        }
        self.side_cost(node, step).is_some()
            && (!self.movement.needs_flank || {
                let mut flanks = self.movement.layout.flanks(node.xy(), node.xy() + step);
                flanks.any(|flank| is_open(flank - node.xy()) && !self.walls_off(node, step, flank))
            })
    }

    /// A diagonal stands for two ways round a corner, each of two steps across sides. A thin wall has
    /// no gap to squeeze through, so beside one [`CornerRule::Squeeze`] is [`CornerRule::Cut`].
    fn allow_diagonal(&self, node: GridCell, step: IVec2, is_open: impl Fn(IVec2) -> bool) -> bool {
        let is_free = |first| self.is_free_by(node, step, first);
        let (across, up) = (step.with_y(0), step.with_x(0));
        match self.movement.corners {
            CornerRule::Avoid => is_free(across) && is_free(up),
            _ => match (is_free(across), is_free(up)) {
                (true, true) => true,
                (true, false) => is_open(across),
                (false, true) => is_open(up),
                (false, false) => false,
            },
        }
    }

    /// Whether the way round a diagonal's corner that starts with `first` is open, with no door.
    #[inline]
    fn is_free_by(&self, node: GridCell, step: IVec2, first: IVec2) -> bool {
        self.side_cost(node, first) == Some(0)
            && self.side_cost(node.offset(first), step - first) == Some(0)
    }

    /// The first step of the one free way round a diagonal's corner, if the other way is not free.
    pub fn only_way_round(&self, node: GridCell, step: IVec2) -> Option<IVec2> {
        if !self.is_diagonal(step) || step.abs() != IVec2::ONE {
            return None;
        }
        let firsts = [step.with_y(0), step.with_x(0)].into_iter();
        let mut free = firsts.filter(|&first| self.is_free_by(node, step, first));
        free.next().filter(|_| free.next().is_none())
    }

    /// On hexagons, whether a wall lies between `flank` and either end of the step beside it.
    pub fn walls_off(&self, cell: GridCell, step: IVec2, flank: IVec2) -> bool {
        [cell, cell.offset(step)]
            .into_iter()
            .any(|end| self.is_wall(end, flank - end.xy()))
    }

    /// Those of `steps`, a bit for each of the [`DIRECTIONS`], that [`Self::allow`] passes.
    pub fn allowed_steps(&self, node: GridCell, steps: u8, is_open: impl Fn(IVec2) -> bool) -> u8 {
        let is_allowed =
            |d: usize| steps >> d & 1 == 1 && self.allow(node, DIRECTIONS[d], &is_open);
        (0..8).fold(0, |allowed, d| allowed | u8::from(is_allowed(d)) << d)
    }
}
