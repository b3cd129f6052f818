//! What a view holds of a grid's edges, beyond its open nodes and legal steps.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{CellEdges, EdgeRules};
use crate::{
    grid::{
        area::{Area, add_stretch},
        bits::Bits,
        footprint::Footprint,
        movement::{DIRECTIONS, STRAIGHT},
        nav_grid::NavGrid,
        view::{GridView, Refreshed},
    },
    model::{CellCost, CostChange, NavProfile},
    search::{Cost, Node},
};

#[derive(Clone)]
pub(in crate::grid) struct ViewEdges {
    /// The grid's edges, as they were when the view last caught up.
    copied: CellEdges,
    /// The nodes near an edge. A step to or from any other node is as if there were no edges.
    pub near: Bits,
    /// The nodes near a door or a ledge. A step to or from any other node pays for no door, and is
    /// legal both ways or neither.
    pub irregular: Bits,
    irregular_count: u32,
    /// What doors add to the steps out of a node, in the order of [`DIRECTIONS`].
    doors: FxHashMap<Node, [CellCost; 8]>,
}

impl ViewEdges {
    fn blank(nodes: usize) -> Self {
        Self {
            copied: default(),
            near: Bits::new(nodes),
            irregular: Bits::new(nodes),
            irregular_count: 0,
            doors: default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.near.bytes() * 2 + self.doors.capacity() * size_of::<(Node, [CellCost; 8])>()
    }

    /// Whether every edge is a wall to this view's profile.
    pub fn are_all_walls(&self) -> bool {
        self.irregular_count == 0
    }

    #[inline(always)]
    pub fn is_irregular(&self, node: Node) -> bool {
        self.irregular.get(node as usize)
    }

    /// What a door adds to the step from a node in one of the [`DIRECTIONS`].
    #[inline]
    pub fn door_cost(&self, node: Node, direction: usize) -> Cost {
        let doors = self.is_irregular(node).then(|| self.doors.get(&node));
        let cell_cost = doors.flatten().map_or(0, |doors| doors[direction]);
        Cost::from(cell_cost) * Cost::from(STRAIGHT)
    }

    /// Works out afresh which nodes of `area` are near edges, and what their doors cost.
    fn refresh(&mut self, area: &Area, rules: EdgeRules) {
        let (lattice, reach) = (rules.lattice, rules.footprint.reach() + 1);
        let windows = |area: &Area| area.spans(lattice.stride).flat_map(Bits::windows);
        for (first, len) in windows(area) {
            self.near.write(first, len, 0);
            for bit in Bits::ones(self.irregular.write(first, len, 0)) {
                self.irregular_count -= 1;
                self.doors.remove(&((first + bit) as Node));
            }
        }
        let rows = lattice.grow(area, reach).spans(lattice.stride);
        for (node, sides) in rows.flat_map(|row| rules.edges.within(row)) {
            let (cell, UVec2 { x, y }) = (lattice.cell(node), lattice.position(node));
            let is_irregular = sides.iter().any(|(step, _)| !rules.is_wall(cell, step));
            let own = Area {
                columns: x..x + 1,
                rows: y..y + 1,
            };
            for (first, len) in windows(&lattice.grow(&own, reach)) {
                self.near.write(first, len, u64::MAX);
                if is_irregular {
                    self.irregular_count += self.irregular.write(first, len, u64::MAX).count_ones();
                }
            }
        }
        for node in set_in(&self.irregular, area, lattice.stride) {
            let cell = lattice.cell(node);
            let doors = DIRECTIONS.map(|step| match rules.movement.is_step(cell.xy(), step) {
                true => rules.door_cost(cell, step),
                false => 0,
            });
            if doors != [0; 8] {
                self.doors.insert(node, doors);
            }
        }
    }
}

/// The nodes of an area whose bits are set.
fn set_in(bits: &Bits, area: &Area, stride: u32) -> impl Iterator<Item = Node> {
    let windows = area.spans(stride).flat_map(Bits::windows);
    windows.flat_map(|(first, len)| {
        Bits::ones(bits.upward(first) & ((1 << len) - 1)).map(move |bit| (first + bit) as Node)
    })
}

impl GridView {
    pub(in crate::grid) fn edge_rules<'a>(
        &self,
        grid: &'a NavGrid,
        profile: &'a NavProfile,
    ) -> EdgeRules<'a> {
        EdgeRules {
            edges: &grid.edges,
            lattice: &grid.geometry.lattice,
            profile,
            movement: self.movement,
            footprint: self.footprint,
        }
    }

    /// Takes the grid's edges, and returns the areas whose cells' edges have changed.
    pub(in crate::grid) fn copy_edges(
        &mut self,
        grid: &NavGrid,
        refreshed: &mut Refreshed,
    ) -> Vec<Area> {
        let mut dirty = Vec::new();
        if self.edges.is_none() && grid.edges.is_empty() {
            return dirty;
        }
        let blank = || Box::new(ViewEdges::blank(self.lattice.nodes()));
        let edges = self.edges.get_or_insert_with(blank);
        for (node, terrains) in grid.edges.differences(&edges.copied) {
            match self.profile.edge_cost_change(terrains) {
                CostChange::Unchanged => continue,
                CostChange::Increased => refreshed.closed = true,
                CostChange::Decreased => refreshed.opened = true,
            }

            let position = self.lattice.position(node);
            add_stretch(&mut dirty, &self.lattice, [position; 2]);
        }
        edges.copied = grid.edges.clone();
        self.edges.take_if(|edges| edges.copied.is_empty());
        // Whether the step back crosses a wall or a ledge depends on this one.
        dirty
            .iter()
            .map(|area| self.lattice.grow(area, 1))
            .collect()
    }

    /// Notes which nodes of `area` are near edges. The next two methods rely on it.
    pub(in crate::grid) fn refresh_edges(&mut self, area: &Area, grid: &NavGrid) {
        let rules = self.edge_rules(grid, &self.profile);
        if let Some(edges) = &mut self.edges {
            edges.refresh(area, rules);
        }
    }

    /// Those of a window of `open` nodes where no wall runs under the traveller.
    #[inline]
    pub(in crate::grid) fn clear_of_walls(&self, first: usize, open: u64, grid: &NavGrid) -> u64 {
        let edges = self.edges.as_ref();
        let Some(edges) = edges.filter(|_| self.footprint != Footprint::ONE_CELL) else {
            return open;
        };
        let rules = self.edge_rules(grid, &self.profile);
        Bits::ones(open & edges.near.upward(first))
            .filter(|bit| !rules.has_room(self.lattice.cell((first + bit) as Node)))
            .fold(open, |open, bit| open & !(1 << bit))
    }

    /// Takes from the nodes of `area` the steps that edges close.
    pub(in crate::grid) fn close_steps(&mut self, area: &Area, grid: &NavGrid) {
        let Some(edges) = &self.edges else {
            return;
        };
        let (rules, lattice) = (self.edge_rules(grid, &self.profile), self.lattice);
        // A wall closes a wide traveller's nodes, and so no step between open ones.
        let affected = match self.footprint {
            Footprint::ONE_CELL => &edges.near,
            _ => &edges.irregular,
        };
        for node in set_in(affected, area, lattice.stride) {
            let is_open =
                |by| (self.open).get(node.wrapping_add_signed(lattice.offset(by)) as usize);
            let steps = &mut self.steps[node as usize];
            *steps = rules.allowed_steps(lattice.cell(node), *steps, is_open);
        }
    }

    /// What edges have done to costs since an older view of the same cells.
    pub(in crate::grid) fn edge_cost_change_since(&self, older: &Self) -> CostChange {
        if self.edges.is_none() && older.edges.is_none() {
            return CostChange::Unchanged;
        }
        let none = CellEdges::default();
        let [old, new] =
            [older, self].map(|view| view.edges.as_ref().map_or(&none, |it| &it.copied));
        let change = |[old, new]: [_; 2]| {
            CostChange::of(older.profile.edge_cost(old), self.profile.edge_cost(new))
        };
        let edited = new.differences(old).map(|(_, terrains)| change(terrains));
        let repriced = (self.profile != older.profile).then(|| {
            let all = new.iter().flat_map(|(_, sides)| sides.iter());
            all.map(|(_, terrain)| change([terrain; 2]))
        });
        CostChange::worst(edited.chain(repriced.into_iter().flatten()))
    }
}
