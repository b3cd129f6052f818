//! Reading the steps of many cells at once.

use bevy::prelude::*;

use super::GridExpander;
use crate::{
    grid::{bits::Bits, movement::DIRECTIONS},
    search::Node,
};

/// The side of a square.
const SIDE: usize = 16;

/// By a bit for each of four steps that is legal, what to add to their costs. A choice between two costs
/// would compile to a branch for each.
static PENALTIES: [[f64; 4]; 16] = {
    let (mut penalties, mut at) = ([[0.0; 4]; 16], 0);
    while at < 64 {
        if (at / 4) >> (at % 4) & 1 == 0 {
            penalties[at / 4][at % 4] = f64::INFINITY;
        }
        at += 1;
    }
    penalties
};

impl GridExpander<'_> {
    /// One that follows steps from their ends to their starts, or not.
    #[inline(always)]
    pub fn facing(&self, backward: bool) -> Self {
        Self { backward, ..*self }
    }

    /// The terrain of so many nodes, on a view of several costs.
    #[inline(always)]
    pub(super) fn terrain_from<const COUNT: usize>(&self, first: usize) -> [u8; COUNT] {
        match self.terrain.get(first..first + COUNT) {
            Some(terrain) => terrain.try_into().expect("it has that length"),
            None => self.view.terrain_from(first),
        }
    }

    /// Fills `rows` with [`Self::step_costs`] for a square of cells, by row, direction and column. A step
    /// that is not legal costs infinity, and one that leaves the square may cost anything.
    #[inline(always)]
    pub fn read_square(&self, corner: UVec2, rows: &mut [[[f64; SIDE]; 8]; SIDE]) {
        let lattice = &self.view.lattice;
        let size =
            (UVec2::new(lattice.stride, lattice.rows()) - corner).min(UVec2::splat(SIDE as u32));
        let (width, height) = (size.x as usize, size.y as usize);
        let first_of = |y: usize| lattice.node_at(corner) as usize + y * self.stride as usize;
        let mut cell_costs = [[f64::from(self.view.cost_range.0); SIDE + 2]; SIDE + 2];
        if !self.view.has_one_cell_cost() {
            for (y, costs) in cell_costs[1..=height].iter_mut().enumerate() {
                for (cost, terrain) in costs[1..]
                    .iter_mut()
                    .zip(self.terrain_from::<SIDE>(first_of(y)))
                {
                    *cost = self.cell_costs[usize::from(terrain)].into();
                }
            }
        }
        for (y, row) in rows.iter_mut().enumerate() {
            let mut legal = [0; SIDE];
            match y < height {
                true if width == SIDE => legal.copy_from_slice(&self.legal[first_of(y)..][..SIDE]),
                true => legal[..width].copy_from_slice(&self.legal[first_of(y)..][..width]),
                false => {}
            }
            let legal = legal
                .as_chunks()
                .0
                .iter()
                .map(|&steps| u32::from_le_bytes(steps));
            for (direction, steps) in row.iter_mut().enumerate() {
                let paid = if self.backward {
                    IVec2::ONE
                } else {
                    DIRECTIONS[direction] + 1
                };
                let paid = &cell_costs[y + paid.y as usize][paid.x as usize..][..SIDE];
                let length = self.lengths[direction] as i64 as f64;
                let fours = steps
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(paid.as_chunks::<4>().0);
                for ((steps, paid), legal) in fours.zip(legal.clone()) {
                    // This gathers one bit of each byte.
                    let are_legal =
                        (legal >> direction & 0x0101_0101).wrapping_mul(0x1020_4080) >> 28;
                    let penalties = &PENALTIES[are_legal as usize];
                    *steps = std::array::from_fn::<_, 4, _>(|x| paid[x] * length + penalties[x]);
                }
            }
            if y < height && (self.is_patched || self.irregular_edges.is_some()) {
                self.read_exceptions(first_of(y) as Node, width, row);
            }
        }
    }

    /// Reads again the cells of a row whose steps a door, a ledge or the patch may change.
    #[inline(never)]
    fn read_exceptions(&self, first: Node, width: usize, row: &mut [[f64; SIDE]; 8]) {
        for (x, node) in (first..).take(width).enumerate() {
            let is_patched = |offset: i32| {
                self.patch
                    .nodes
                    .get(node.wrapping_add_signed(offset))
                    .is_some()
            };
            let is_exception = self
                .irregular_edges
                .is_some_and(|edges| edges.is_irregular(node))
                || self.is_patched
                    && (is_patched(0)
                        || !self.backward && self.offsets.into_iter().any(is_patched));
            if is_exception {
                let (legal, costs) = if self.is_open(node) {
                    self.step_costs(node)
                } else {
                    default()
                };
                row.iter_mut().for_each(|steps| steps[x] = f64::INFINITY);
                for direction in Bits::ones(legal.into()) {
                    row[direction][x] = costs[direction] as f64;
                }
            }
        }
    }
}
