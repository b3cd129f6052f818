//! The cheapest paths within one block.
//!
//! A block is so small that sweeping its rows up and down until nothing changes beats any queue.

use bevy::prelude::*;

use super::{
    lanes::{LANES, Lanes, UNREACHED, any, each_lane, lesser},
    partition::{BORDERS, BlockId, Cell, Partition},
};
use crate::{
    grid::{bits::Bits, expander::GridExpander, movement::DIRECTIONS},
    index::with_wide_vectors,
};

/// In place of the direction that a path came from.
const SOURCE: u8 = 8;

const WEST: usize = 3;
const EAST: usize = 4;

/// Of steps that tie, the later here is taken. Straight ones thus come last on the way from a source.
const DIAGONALS_FIRST: [usize; 8] = [0, 2, 5, 7, 1, 6, 3, 4];
const DIAGONALS_LAST: [usize; 8] = [1, 6, 3, 4, 0, 2, 5, 7];

/// For each cell, the direction that a path came from, in four bits.
pub(super) type Tree = [[u8; LANES / 2]; LANES];

/// A row of costs, with padding that keeps it aligned.
const PADDING: usize = 4;
type Row = [f64; LANES + 2 * PADDING];

#[repr(align(64))]
pub(super) struct Flood {
    /// By row and direction, the cost of the step that joins each cell to that neighbour.
    steps: [[Lanes; 8]; LANES],
    /// With a row of padding at each end.
    costs: [Row; LANES + 2],
    pub block: BlockId,
    /// A bit for each row that has a source that has not spread yet.
    seeded: u32,
    is_backward: bool,
}

impl Default for Flood {
    fn default() -> Self {
        Self {
            steps: [[[UNREACHED; LANES]; 8]; LANES],
            costs: [[UNREACHED; _]; _],
            block: 0,
            seeded: 0,
            is_backward: false,
        }
    }
}

impl Flood {
    /// Reads a block's steps. If it `is_backward`, costs are to the sources and not from them.
    pub fn begin(
        &mut self,
        partition: &Partition,
        block: BlockId,
        cells: &GridExpander,
        is_backward: bool,
    ) {
        self.block = block;
        self.is_backward = is_backward;
        // A cell takes its cost from its neighbours, so it needs the steps that run the other way.
        let cells = cells.facing(!is_backward);
        with_wide_vectors(
            #[inline(always)]
            || {
                cells.read_square(partition.corner(block), &mut self.steps);
                self.forget_costs();
            },
        );
    }

    #[inline(always)]
    pub fn forget_costs(&mut self) {
        for row in &mut self.costs[1..=LANES] {
            row[PADDING..PADDING + LANES].fill(UNREACHED);
        }
    }

    /// The finite costs of the block's steps. Those that leave it are among them.
    pub fn step_costs(&self) -> impl Iterator<Item = f64> {
        let steps = self.steps.as_flattened().as_flattened();
        steps.iter().copied().filter(|&cost| cost < UNREACHED)
    }

    #[inline(always)]
    pub fn cost(&self, cell: Cell) -> f64 {
        self.costs[usize::from(cell >> 4) + 1][usize::from(cell & 15) + PADDING]
    }

    #[inline(always)]
    pub fn add_source(&mut self, cell: Cell, cost: f64) {
        let own = &mut self.costs[usize::from(cell >> 4) + 1][usize::from(cell & 15) + PADDING];
        *own = lesser(*own, cost);
        self.seeded |= 1 << (cell >> 4);
    }

    /// The costs of the block's side at `index`.
    #[inline(always)]
    pub fn side(&self, partition: &Partition, index: usize) -> Lanes {
        match index {
            0 | 2 => *self.row(index / 2 * (LANES - 1)),
            ..BORDERS => each_lane(|y| self.costs[y + 1][PADDING + index / 2 * (LANES - 1)]),
            _ => each_lane(|lane| {
                (partition.cell(self.block, index, lane)).map_or(UNREACHED, |cell| self.cost(cell))
            }),
        }
    }

    #[inline(always)]
    fn row(&self, y: usize) -> &Lanes {
        self.beside(y, IVec2::ZERO)
    }

    /// For each cell of a row, the cost of its neighbour.
    #[inline(always)]
    fn beside(&self, y: usize, step: IVec2) -> &Lanes {
        let row = &self.costs[(y % LANES + 1).wrapping_add_signed(step.y as isize)];
        let shifted = &row[PADDING.wrapping_add_signed(step.x as isize)..];
        shifted.first_chunk().expect("rows are padded")
    }

    #[inline(always)]
    fn offers(&self, y: usize, direction: usize) -> Lanes {
        let (costs, steps) = (
            self.beside(y, DIRECTIONS[direction]),
            &self.steps[y % LANES][direction],
        );
        each_lane(|x| costs[x] + steps[x])
    }

    /// Gives a row these costs, and spreads them along it both ways.
    #[inline(always)]
    fn spread_along(&mut self, y: usize, costs: &Lanes) {
        let steps = &self.steps[y % LANES];
        let (mut eastward, mut westward) = (*costs, *costs);
        for x in 1..LANES {
            eastward[x] = lesser(eastward[x], eastward[x - 1] + steps[WEST][x]);
            let x = LANES - 1 - x;
            westward[x] = lesser(westward[x], westward[x + 1] + steps[EAST][x]);
        }
        let lowest = each_lane(|x| lesser(eastward[x], westward[x]));
        self.costs[y % LANES + 1][PADDING..PADDING + LANES].copy_from_slice(&lowest);
    }

    /// Lowers a row by the three directions from `FIRST` on. Returns a bit for it, if it changed.
    #[inline(always)]
    fn pull<const FIRST: usize>(&mut self, y: usize) -> u32 {
        let (a, b, c) = (
            self.offers(y, FIRST),
            self.offers(y, FIRST + 1),
            self.offers(y, FIRST + 2),
        );
        let (offers, own) = (each_lane(|x| lesser(lesser(a[x], b[x]), c[x])), self.row(y));
        if !any(|x| offers[x] < own[x]) {
            return 0;
        }
        self.spread_along(y, &each_lane(|x| lesser(offers[x], own[x])));
        1 << y
    }

    /// Spreads from the sources over the whole block.
    pub fn run(&mut self) {
        with_wide_vectors(
            #[inline(always)]
            || self.sweep(),
        );
    }

    #[inline(always)]
    fn sweep(&mut self) {
        const BUT_LAST: u32 = (1 << (LANES - 1)) - 1;
        const BUT_FIRST: u32 = BUT_LAST << 1;
        let seeded = std::mem::take(&mut self.seeded);
        for y in Bits::ones(seeded.into()) {
            self.spread_along(y, &{ *self.row(y) });
        }
        // The rows that have changed since they were passed on upward, and downward.
        let (mut up, mut down) = (seeded, seeded);
        while up & BUT_LAST | down & BUT_FIRST != 0 {
            while up & BUT_LAST != 0 {
                let changed = self.pull::<0>(up.trailing_zeros() as usize + 1);
                up = up & (up - 1) | changed;
                down |= changed;
            }
            while down & BUT_FIRST != 0 {
                let y = down.ilog2();
                let changed = self.pull::<5>(y as usize - 1);
                down = down ^ 1 << y | changed;
                up |= changed;
            }
        }
    }

    #[inline(always)]
    fn preference(&self) -> [usize; 8] {
        match self.is_backward {
            true => DIAGONALS_LAST,
            false => DIAGONALS_FIRST,
        }
    }

    /// The paths of a forward flood.
    pub fn tree(&self) -> Tree {
        let mut tree = Tree::default();
        with_wide_vectors(
            #[inline(always)]
            || {
                for (y, pairs) in tree.iter_mut().enumerate() {
                    let (own, mut came_from) = (self.row(y), [u64::from(SOURCE); LANES]);
                    for direction in DIAGONALS_FIRST {
                        let offers = self.offers(y, direction);
                        came_from = each_lane(|x| match offers[x] == own[x] {
                            true => direction as u64,
                            false => came_from[x],
                        });
                    }
                    for (x, pair) in pairs.iter_mut().enumerate() {
                        *pair = (came_from[x] | came_from[x + LANES / 2] << 4) as u8;
                    }
                }
            },
        );
        tree
    }

    /// The directions that lead from a cell that was reached to a source.
    #[inline]
    pub fn way_back(&self, cell: Cell) -> impl Iterator<Item = u8> {
        way_back(cell, |cell| {
            let (y, x) = (usize::from(cell >> 4), usize::from(cell & 15));
            let (own, mut came_from) = (self.cost(cell), SOURCE);
            for direction in self.preference() {
                let offer = self.beside(y, DIRECTIONS[direction])[x] + self.steps[y][direction][x];
                came_from =
                    std::hint::select_unpredictable(offer == own, direction as u8, came_from);
            }
            came_from
        })
    }
}

/// As [`Flood::way_back`].
#[inline]
pub(super) fn way_to_root(tree: &Tree, cell: Cell) -> impl Iterator<Item = u8> {
    way_back(cell, |cell| {
        tree[usize::from(cell >> 4)][usize::from(cell & 7)] >> ((cell & 8) / 2) & 15
    })
}

#[inline(always)]
fn way_back(mut cell: Cell, came_from: impl Fn(Cell) -> u8) -> impl Iterator<Item = u8> {
    const OFFSETS: [i8; 8] = [-17, -16, -15, -1, 1, 15, 16, 17];
    std::iter::from_fn(move || {
        let direction = came_from(cell);
        cell = cell.wrapping_add_signed(*OFFSETS.get(usize::from(direction))?);
        Some(direction)
    })
}
