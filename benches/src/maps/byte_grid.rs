//! A grid of bytes inside a border of walls: the quickest form for `pathfinding` to search.

use std::hint::black_box;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Node, Space};

/// Integer step lengths, whose ratio is √2 to seven figures.
const STRAIGHT: u32 = 2378;
const DIAGONAL: u32 = 3363;

#[derive(Clone, Copy, PartialEq)]
pub enum Moves {
    /// With no cutting of corners.
    Eight,
    /// As `Eight`, but a diagonal step is as long as a straight one.
    King,
    Four,
    /// Pointy-topped, with odd rows shifted right.
    Hex,
}

#[derive(Clone)]
pub struct ByteGrid {
    pub size: UVec2,
    pub moves: Moves,
    /// Whether a node is the top right corner of its cell, where an agent of even width stands.
    pub is_of_corners: bool,
    /// The cost of entering each cell, or 0 for a wall.
    costs: Vec<u8>,
    /// No open cell costs less. The heuristic is scaled by it.
    cheapest: u8,
}

impl ByteGrid {
    pub fn from_fn(size: UVec2, mut cost: impl FnMut(IVec2) -> u8) -> Self {
        let mut map = Self {
            size,
            moves: Moves::Eight,
            is_of_corners: false,
            costs: vec![0; (size + 2).element_product() as usize],
            cheapest: u8::MAX,
        };
        for cell in map.cells() {
            map.set(map.node(cell), cost(cell));
        }
        map
    }

    pub fn with_moves(self, moves: Moves) -> Self {
        Self { moves, ..self }
    }

    /// A grid of the same size, with a new cost for each cell.
    pub fn mapped(&self, cost: impl Fn(IVec2, u8) -> u8) -> Self {
        Self::from_fn(self.size, |cell| cost(cell, self.cost_at(cell))).with_moves(self.moves)
    }

    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size.as_ivec2();
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
    }

    fn stride(&self) -> u32 {
        self.size.x + 2
    }

    /// Every cell off the map is node 0, a wall.
    pub fn node(&self, cell: IVec2) -> Node {
        let cell = cell.as_uvec2();
        if cell.cmplt(self.size).all() {
            (cell.y + 1) * self.stride() + cell.x + 1
        } else {
            0
        }
    }

    pub fn cell(&self, node: Node) -> IVec2 {
        UVec2::new(node % self.stride(), node / self.stride()).as_ivec2() - 1
    }

    pub fn cost(&self, node: Node) -> u8 {
        self.costs[node as usize]
    }

    pub fn cost_at(&self, cell: IVec2) -> u8 {
        self.cost(self.node(cell))
    }

    pub fn set(&mut self, node: Node, cost: u8) {
        self.costs[node as usize] = cost;
        if cost > 0 {
            self.cheapest = self.cheapest.min(cost);
        }
    }

    /// The same map, for `bevy_navgraph`.
    pub fn nav_grid(&self) -> NavGrid {
        let grid = NavGrid::from_fn(self.size, |cell| NavTerrain(self.cost_at(cell)))
            .expect("the benchmark's maps are within the limits of a grid");
        match self.moves {
            Moves::Eight => grid,
            Moves::King => grid.with_diagonal_cost(DiagonalCost::One),
            Moves::Four => grid.with_neighbourhood(Neighbourhood::Four),
            Moves::Hex => grid.with_layout(Layout::HexOddRows),
        }
    }

    /// A new map with nothing built.
    pub fn nav(&self) -> NavGraph {
        self.nav_grid().into()
    }

    fn diagonal(&self) -> u32 {
        match self.moves {
            Moves::Eight => DIAGONAL,
            _ => STRAIGHT,
        }
    }
}

impl ByteGrid {
    /// Each step onto `node`, and its cost.
    #[inline]
    pub fn predecessors(&self, node: Node) -> impl Iterator<Item = (Node, u32)> {
        let own = u32::from(self.cost(node));
        self.successors(node)
            .map(move |(from, cost)| match u32::from(self.cost(from)) {
                theirs if theirs == own => (from, cost),
                theirs => (from, cost / theirs * own),
            })
    }
}

impl Space for ByteGrid {
    const UNIT: f64 = STRAIGHT as f64;

    fn node_count(&self) -> u32 {
        self.costs.len() as u32
    }

    #[inline]
    fn successors(&self, node: Node) -> impl Iterator<Item = (Node, u32)> {
        let (mut steps, mut count) = ([(0, 0); 8], 0);
        let mut try_step = |to: Node, length: u32| {
            let cost = u32::from(self.cost(to));
            if cost > 0 {
                steps[count] = (to, cost * length);
                count += 1;
            }
            cost > 0
        };
        let (below, above) = (node - self.stride(), node + self.stride());
        let (left, right) = (try_step(node - 1, STRAIGHT), try_step(node + 1, STRAIGHT));
        for row in [below, above] {
            let ahead = try_step(row, STRAIGHT);
            match self.moves {
                Moves::Eight | Moves::King => {
                    if ahead && left {
                        try_step(row - 1, self.diagonal());
                    }
                    if ahead && right {
                        try_step(row + 1, self.diagonal());
                    }
                }
                Moves::Hex => {
                    let is_shifted = self.cell(node).y % 2 == 1;
                    try_step(if is_shifted { row + 1 } else { row - 1 }, STRAIGHT);
                }
                Moves::Four => {}
            }
        }
        steps.into_iter().take(count)
    }

    #[inline]
    fn heuristic(&self, from: Node, to: Node) -> u32 {
        let (from, to) = (self.cell(from), self.cell(to));
        let apart = (to - from).abs().as_uvec2();
        let length = match self.moves {
            Moves::Eight | Moves::King => {
                apart.max_element() * STRAIGHT + apart.min_element() * (self.diagonal() - STRAIGHT)
            }
            Moves::Four => apart.element_sum() * STRAIGHT,
            Moves::Hex => {
                let halves = (2 * to.x + (to.y & 1)).abs_diff(2 * from.x + (from.y & 1));
                (apart.y + halves.saturating_sub(apart.y) / 2) * STRAIGHT
            }
        };
        length * u32::from(self.cheapest)
    }

    fn is_open(&self, node: Node) -> bool {
        self.cost(node) > 0
    }

    fn place(&self, node: Node) -> Place {
        // A cell would mean any of its four corners, which is not the query that the baseline is given.
        if self.is_of_corners {
            return (self.cell(node) + 1).as_vec2().into();
        }
        self.cell(node).into()
    }

    fn path_nodes(&self, path: &NavPath) -> Vec<Node> {
        path.cells().map(|cell| self.node(cell.xy())).collect()
    }

    #[inline]
    fn collect_path(path: &NavPath) {
        black_box(path.cells().collect::<Vec<_>>());
    }
}
