//! A grid as one traveller meets it, read cell by cell.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{
    edges::EdgeRules,
    footprint::Footprint,
    geometry::Geometry,
    lattice::cells_in,
    line_cells::LineCells,
    movement::{DiagonalCost, Movement, STRAIGHT},
    nav_grid::NavGrid,
};
use crate::{
    model::{
        CellCost, GridCell, InvalidValue, Layout, NavProfile, NavTerrain, Place, ProfileId,
        Traveller, to_cell_cost,
    },
    search::{Cost, Node, NodeMap},
};

/// Answers queries about a few cells straight from the grid, with nothing built. A search reads a
/// [`GridView`](super::view::GridView), which holds the same for every cell.
#[derive(Clone)]
pub(crate) struct GridSurface<'a> {
    pub grid: &'a NavGrid,
    pub profile_id: ProfileId,
    pub profile: &'a NavProfile,
    pub movement: Movement,
    pub footprint: Footprint,
    /// In unit space.
    pub radius: f64,
    /// The cells where this traveller's rate is not its profile's.
    pub overrides: NodeMap<CellCost>,
    /// Steering keeps off cells that cost more than this. Searches take no notice of it.
    pub steering_limit: CellCost,
}

impl<'a> GridSurface<'a> {
    /// `start` is exempt from the traveller's avoided places.
    #[inline]
    pub fn new(
        grid: &'a NavGrid,
        traveller: &Traveller,
        profile: &'a NavProfile,
        start: Option<Place>,
    ) -> Result<Self, InvalidValue> {
        grid.check()?;
        traveller.check()?;
        let mut surface = Self {
            grid,
            profile_id: traveller.profile,
            profile,
            movement: grid.movement,
            footprint: Footprint::ONE_CELL,
            radius: 0.0,
            overrides: NodeMap::default(),
            steering_limit: CellCost::MAX,
        };
        if traveller.radius > 0.0 {
            surface.radius = f64::from(traveller.radius) / grid.geometry.least_scale();
            surface.footprint = Footprint::of(surface.radius, grid.layout())?;
            surface.movement = grid.movement.for_body(surface.radius);
        }
        if traveller.ignored_obstacles().next().is_some()
            || !traveller.priced.is_empty()
            || !traveller.avoided.is_empty()
        {
            surface.override_for(traveller, start);
        }
        Ok(surface)
    }

    fn override_for(&mut self, traveller: &Traveller, start: Option<Place>) {
        let grid = self.grid;
        let ignored: SmallVec<[_; 4]> = traveller.ignored_obstacles().collect();
        for own in ignored.iter().filter_map(|&id| grid.obstacles.get(id)) {
            let cells = grid.world_geometry().cells_near(own.shape.bounds());
            for (node, terrain) in grid.restamped(cells, own.floor, &ignored) {
                self.overrides.entry(node, self.profile.cell_cost(terrain));
            }
        }
        for &(place, price) in &traveller.priced {
            if let Some(cell) = grid.cell_at(place)
                && self.cell_cost(cell) > 0
            {
                // Repeated prices add up, as far as the range that costs are proved to fit.
                self.set_cell_cost(
                    cell,
                    (self.cell_cost(cell) + to_cell_cost(price)).min(to_cell_cost(2000.0)),
                );
            }
        }

        for cell in traveller
            .avoided
            .iter()
            .filter_map(|&place| grid.cell_at(place))
        {
            if !start.is_some_and(|start| self.starts_on(start, cell)) {
                self.set_cell_cost(cell, 0);
            }
        }
    }

    pub fn set_cell_cost(&mut self, cell: GridCell, cell_cost: CellCost) {
        if let Some(node) = self.geometry().lattice.node(cell) {
            *self.overrides.entry(node, 0) = cell_cost;
        }
    }

    #[inline]
    pub fn geometry(&self) -> &'a Geometry {
        &self.grid.geometry
    }

    /// `None` if the grid has no thin walls, ledges or doors.
    #[inline(always)]
    pub(super) fn edge_rules(&self) -> Option<EdgeRules<'a>> {
        (!self.grid.edges.is_empty()).then_some(EdgeRules {
            edges: &self.grid.edges,
            lattice: &self.grid.geometry.lattice,
            profile: self.profile,
            movement: self.movement,
            footprint: self.footprint,
        })
    }

    /// Zero if the cell is impassable or off the grid.
    #[inline(always)]
    pub fn cell_cost(&self, cell: GridCell) -> CellCost {
        match self.geometry().lattice.node(cell) {
            Some(node) => self.cell_cost_of(node),
            None => 0,
        }
    }

    #[inline(always)]
    fn cell_cost_of(&self, node: Node) -> CellCost {
        match self.overrides.get(node) {
            Some(&cell_cost) => cell_cost,
            None => self
                .profile
                .cell_cost(NavTerrain(*self.grid.stamped_terrain.get(node as usize))),
        }
    }

    /// The rate of a step onto an open node: that of the most expensive cell under the traveller's centre.
    #[inline]
    pub fn node_cost(&self, node: GridCell) -> CellCost {
        if !self.footprint.is_even() {
            return self.cell_cost(node);
        }
        let under = self.footprint.cells_under(node);
        under.fold(0, |highest, cell| highest.max(self.cell_cost(cell)))
    }

    /// Whether the traveller can stand on `cell`.
    #[inline]
    pub fn is_open(&self, cell: GridCell) -> bool {
        self.cell_cost(cell) > 0 && (self.footprint == Footprint::ONE_CELL || self.has_room(cell))
    }

    /// Whether every cell within `reach` columns and rows is sure to be passable. It reads whole rows,
    /// which is several times as quick as asking of each cell.
    #[inline]
    pub(super) fn is_in_the_open(&self, cell: GridCell, reach: i32) -> bool {
        let lattice = &self.geometry().lattice;
        let corners = [-reach, reach].map(|by| lattice.node(cell.offset(IVec2::splat(by))));
        let ([Some(first), Some(_)], true) = (corners, self.overrides.is_empty()) else {
            return false;
        };
        let side = 2 * reach as usize + 1;
        (0..side).all(|row| {
            let first = first as usize + row * lattice.stride as usize;
            let mut pieces = self.grid.stamped_terrain.slices(first..first + side);
            pieces.all(|piece| {
                piece
                    .iter()
                    .all(|&terrain| self.profile.cell_cost(NavTerrain(terrain)) > 0)
            })
        })
    }

    fn has_room(&self, cell: GridCell) -> bool {
        let mut covered = self.footprint.offsets(self.movement.layout, cell.xy());
        (self.is_in_the_open(cell, self.footprint.reach() as i32)
            || covered.all(|offset| self.cell_cost(cell.offset(offset)) > 0))
            && self.edge_rules().is_none_or(|edges| edges.has_room(cell))
    }

    /// Whether the traveller can move from an open node to one that touches it.
    #[inline(always)]
    pub fn can_move(&self, node: GridCell, step: IVec2) -> bool {
        let is_open = |offset| self.is_open(node.offset(offset));
        is_open(step)
            && self.movement.clears_walls(node.xy(), step, is_open)
            && self
                .edge_rules()
                .is_none_or(|edges| edges.allow(node, step, is_open))
    }

    /// Whether a point can move from one cell to another that touches it, be that one passable or not.
    #[inline(always)]
    pub fn reaches_across(&self, cell: GridCell, step: IVec2) -> bool {
        let is_passable = |offset| self.cell_cost(cell.offset(offset)) > 0;
        self.movement.clears_corners(step, is_passable)
            && (self.edge_rules())
                .is_none_or(|edges| edges.for_centre().allow(cell, step, is_passable))
    }

    /// A bit for each legal step from `cell`, in the order of [`DIRECTIONS`](super::movement::DIRECTIONS).
    pub fn legal_steps(&self, cell: GridCell) -> u8 {
        let block = cells_in(IRect::new(-1, -1, 1, 1)).zip(0..);
        let around = block.map(|(offset, bit)| u32::from(self.is_open(cell.offset(offset))) << bit);
        let steps = self.movement.legal_steps(cell.xy(), around.sum());
        self.edge_rules().map_or(steps, |edges| {
            edges.allowed_steps(cell, steps, |offset| self.is_open(cell.offset(offset)))
        })
    }

    /// Where the traveller stands when it is on `cell`, in unit space.
    #[inline]
    pub fn anchor_point(&self, cell: IVec2) -> DVec2 {
        self.movement.layout.centre(cell) + self.footprint.shift()
    }

    /// Where the traveller stands when it is on `cell`, in the world.
    #[inline]
    pub fn cell_position(&self, cell: GridCell) -> Vec3 {
        self.geometry().shifted_centre(cell, self.footprint.shift())
    }

    /// Adds the [`Self::cell_position`] of each cell to `points`.
    #[inline(always)]
    pub fn add_positions(&self, cells: impl Iterator<Item = GridCell>, points: &mut Vec<Vec3>) {
        let (geometry, shift) = (*self.geometry(), self.footprint.shift());
        // With the layout known, the commonest case compiles to a loop without branches.
        if let layout @ Layout::Square = geometry.layout {
            let geometry = Geometry { layout, ..geometry };
            points.extend(cells.map(move |cell| geometry.shifted_centre(cell, shift)));
        } else {
            points.extend(cells.map(move |cell| geometry.shifted_centre(cell, shift)));
        }
    }

    /// The cost of a step between neighbours, whether or not it is legal.
    #[inline]
    pub fn step_cost(&self, from: GridCell, to: GridCell) -> Cost {
        let step = to.xy() - from.xy();
        Cost::from(self.node_cost(to)) * Cost::from(self.movement.length(step))
            + self.door_cost(from, step)
    }

    /// What a door adds to a step.
    #[inline(always)]
    fn door_cost(&self, node: GridCell, step: IVec2) -> Cost {
        let cell_cost = self
            .edge_rules()
            .map_or(0, |edges| edges.door_cost(node, step));
        Cost::from(cell_cost) * Cost::from(STRAIGHT)
    }

    /// [`Self::line_cost`] for `count` steps across squares, by node: paths are validated after each edit.
    fn run_cost(&self, from: GridCell, to: GridCell, step: IVec2, count: i32) -> Option<Cost> {
        let lattice = &self.geometry().lattice;
        let (mut node, mut cell_costs) = (lattice.node(to).and(lattice.node(from))?, 0);
        for _ in 0..count {
            let cell_cost =
                |offset| self.cell_cost_of(node.wrapping_add_signed(lattice.offset(offset)));
            let entered = Some(cell_cost(step)).filter(|&entered| {
                entered > 0
                    && self
                        .movement
                        .clears_corners(step, |side| cell_cost(side) > 0)
            })?;
            cell_costs += Cost::from(entered);
            node = node.wrapping_add_signed(lattice.offset(step));
        }
        Some(cell_costs * Cost::from(self.movement.length(step)))
    }

    /// The cost of going straight from one cell to another of its floor, if nothing is in the way.
    ///
    /// A line that repeats one step costs the sum of its steps. Any other costs its length times the
    /// most expensive cell that it enters, and the doors that it crosses.
    pub fn line_cost(&self, from: GridCell, to: GridCell) -> Option<Cost> {
        let (movement, layout) = (self.movement, self.movement.layout);
        let (mut at, mut sum, mut highest, mut doors) = (from, 0, 0, 0);
        let mut enter = |next: IVec2| {
            let step = next - at.xy();
            self.can_move(at, step).then(|| {
                doors += self.door_cost(at, step);
                at = at.with_xy(next);
                let cell_cost = self.node_cost(at);
                sum += Cost::from(cell_cost) * Cost::from(movement.length(step));
                highest = highest.max(cell_cost);
            })
        };
        if !self.is_open(from) {
            return None;
        }
        if let Some((step, count)) = movement.run_between(from.xy(), to.xy()) {
            if self.footprint == Footprint::ONE_CELL
                && !layout.is_hex()
                && self.grid.edges.is_empty()
            {
                return self.run_cost(from, to, step, count);
            }
            let first = layout.to_axial(from.xy());
            (1..=count).try_for_each(|taken| enter(layout.from_axial(first + step * taken)))?;
            return Some(sum + doors);
        }
        LineCells::between_cells(layout, from.xy(), to.xy()).try_for_each(enter)?;
        Some(self.slant_cost(from.xy(), to.xy(), highest) + doors)
    }

    /// The cost at `cell_cost` of a line that repeats no one step.
    pub fn slant_cost(&self, from: IVec2, to: IVec2, cell_cost: CellCost) -> Cost {
        let (movement, layout) = (self.movement, self.movement.layout);
        let apart = layout.to_axial(to) - layout.to_axial(from);
        let length = if movement.has_diagonals() && movement.diagonal == DiagonalCost::One {
            apart.abs().max_element().into()
        } else {
            (layout.basis() * apart.as_dvec2()).length()
        };
        (length * f64::from(cell_cost) * f64::from(STRAIGHT)) as Cost
    }
}
