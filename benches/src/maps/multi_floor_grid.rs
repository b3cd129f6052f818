//! Floors of one size, joined by stairs that go straight up.

use bevy_navgraph::prelude::*;
use rand::RngExt;

use super::{ByteGrid, Node, Space, seeded};

/// In cells.
const STAIR_COST: u32 = 4;

pub struct MultiFloorGrid {
    floors: Vec<ByteGrid>,
    /// Whether stairs join each node to the one above it.
    has_stairs: Vec<bool>,
}

impl MultiFloorGrid {
    /// With `stairs` flights at random places between each floor and the next.
    pub fn new(floors: Vec<ByteGrid>, stairs: usize) -> Self {
        let (each, mut random) = (floors[0].node_count(), seeded(12));
        let mut has_stairs = vec![false; each as usize * floors.len()];
        for (floor, [below, above]) in (0..).zip(floors.array_windows()) {
            let nodes = std::iter::repeat_with(|| random.random_range(..each));
            let clear =
                nodes.filter(|&on_floor| below.is_open(on_floor) && above.is_open(on_floor));
            for on_floor in clear.take(stairs) {
                has_stairs[(floor * each + on_floor) as usize] = true;
            }
        }
        Self { floors, has_stairs }
    }

    fn floor_nodes(&self) -> u32 {
        self.floors[0].node_count()
    }

    /// A node's floor, and its node there.
    fn split(&self, node: Node) -> (u32, Node) {
        (node / self.floor_nodes(), node % self.floor_nodes())
    }

    fn cell(&self, node: Node) -> GridCell {
        let (floor, on_floor) = self.split(node);
        let at = self.floors[0].cell(on_floor);
        GridCell::new(at.x, at.y, floor as i32)
    }

    /// The same map, for `bevy_navgraph`.
    pub fn nav_grid(&self) -> Result<NavGrid, MapError> {
        let terrain = |at: GridCell| NavTerrain(self.floors[at.floor as usize].cost_at(at.xy()));
        let mut grid =
            NavGrid::from_floors(self.floors[0].size, self.floors.len() as u32, terrain)?;
        for foot in (0..self.node_count()).filter(|&node| self.has_stairs[node as usize]) {
            let head = self.cell(foot + self.floor_nodes());
            grid.add_link(NavLink::new(self.cell(foot), head, STAIR_COST as f32))?;
        }
        Ok(grid)
    }
}

impl Space for MultiFloorGrid {
    const UNIT: f64 = ByteGrid::UNIT;

    fn node_count(&self) -> u32 {
        self.has_stairs.len() as u32
    }

    #[inline]
    fn successors(&self, node: Node) -> impl Iterator<Item = (Node, u32)> {
        let ((floor, on_floor), each) = (self.split(node), self.floor_nodes());
        let up = self.has_stairs[node as usize].then_some(node + each);
        let down = (node.checked_sub(each)).filter(|&foot| self.has_stairs[foot as usize]);
        let stairs = up.into_iter().chain(down);
        (self.floors[floor as usize].successors(on_floor))
            .map(move |(to, cost)| (floor * each + to, cost))
            .chain(stairs.map(|to| (to, STAIR_COST * Self::UNIT as u32)))
    }

    #[inline]
    fn heuristic(&self, from: Node, to: Node) -> u32 {
        let (from, to) = (self.split(from), self.split(to));
        self.floors[0].heuristic(from.1, to.1)
            + from.0.abs_diff(to.0) * STAIR_COST * Self::UNIT as u32
    }

    fn is_open(&self, node: Node) -> bool {
        let (floor, on_floor) = self.split(node);
        (self.floors.get(floor as usize)).is_some_and(|map| map.is_open(on_floor))
    }

    fn place(&self, node: Node) -> Place {
        self.cell(node).into()
    }

    fn path_nodes(&self, path: &NavPath) -> Vec<Node> {
        let node =
            |at: GridCell| at.floor as u32 * self.floor_nodes() + self.floors[0].node(at.xy());
        path.cells().map(node).collect()
    }

    #[inline]
    fn collect_path(path: &NavPath) {
        ByteGrid::collect_path(path);
    }
}
