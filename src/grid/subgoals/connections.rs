//! Every cell's jump point successors, stored so that a query need not scan for them.
//!
//! What a diagonal scan finds from one cell is what it finds from the next, and that cell's own two
//! jumps. So the successors along each diagonal are stored once, and a cell only notes where its
//! own begin.

use bevy::prelude::*;

use super::graph::Subgoals;
use crate::{
    grid::{
        jps::{JumpBitmaps, JumpExpander, NoStops},
        lattice::Lattice,
        movement::direction_of,
        view::GridView,
    },
    index::prefetch,
    search::Node,
    task::yield_now,
};

/// The first two also list a cell's own jumps for it, so that between them each axis is covered once.
const DIAGONALS: [IVec2; 4] = [
    IVec2::ONE,
    IVec2::NEG_ONE,
    IVec2::new(1, -1),
    IVec2::new(-1, 1),
];

/// A cell adds at most three items, so an offset within this many columns fits a byte.
const COLUMNS_PER_BLOCK: u32 = 64;

const END: u32 = u32::MAX;

pub(super) struct SubgoalConnections {
    lattice: Lattice,
    /// Subgoals by number, with [`END`] wherever a wall stops the diagonal.
    successors: Vec<u32>,
    /// For each diagonal, line and block of columns, where its successors begin.
    blocks: [Vec<u32>; 4],
    /// For each node and diagonal, where its successors begin within its block's.
    offsets: Vec<[u8; 4]>,
}

impl SubgoalConnections {
    pub fn bytes(&self) -> usize {
        (self.successors.len() + self.blocks[0].len() * 4 + self.offsets.len()) * 4
    }

    /// Lines that fall to the right are numbered as their mirror images.
    #[inline(always)]
    fn block(lattice: &Lattice, diagonal: usize, position: UVec2) -> usize {
        let line = position.x
            + if diagonal < 2 {
                lattice.rows() - position.y
            } else {
                position.y
            };
        (line * lattice.stride.div_ceil(COLUMNS_PER_BLOCK) + position.x / COLUMNS_PER_BLOCK)
            as usize
    }

    /// `None` if they would take more than `budget` bytes.
    pub async fn build(
        view: &GridView,
        bitmaps: &JumpBitmaps,
        subgoals: &Subgoals,
        budget: usize,
    ) -> Option<Self> {
        let (lattice, jumps) = (view.lattice, JumpExpander::new(view, bitmaps, NoStops));
        let size = IVec2::new(lattice.stride as i32, lattice.rows() as i32);
        let blocks =
            size.element_sum() as usize * lattice.stride.div_ceil(COLUMNS_PER_BLOCK) as usize;
        budget.checked_sub(lattice.nodes() * 4 + blocks * 16)?;
        let mut connections = Self {
            lattice,
            successors: Vec::new(),
            blocks: std::array::from_fn(|_| vec![END; blocks]),
            offsets: vec![[0; 4]; lattice.nodes()],
        };
        for (diagonal, step) in DIAGONALS.into_iter().enumerate() {
            let edge = IVec2::select(step.cmpgt(IVec2::ZERO), IVec2::ZERO, size - 1);
            let firsts = (0..size.x).map(|x| edge.with_x(x));
            for first in firsts.chain((0..size.y).filter(|&y| y != edge.y).map(|y| edge.with_y(y)))
            {
                let line = (0..).map(|taken| first + step * taken);
                for position in line.take_while(|at| at.min_element() >= 0 && at.cmplt(size).all())
                {
                    connections.add_cell(view, &jumps, subgoals, diagonal, position.as_uvec2());
                }
                if connections.bytes() > budget {
                    return None;
                }
                yield_now().await;
            }
        }
        connections.successors.shrink_to_fit();
        Some(connections)
    }

    #[inline]
    fn add_cell(
        &mut self,
        view: &GridView,
        jumps: &JumpExpander<NoStops>,
        subgoals: &Subgoals,
        diagonal: usize,
        position: UVec2,
    ) {
        let (node, step) = (self.lattice.node_at(position), DIAGONALS[diagonal]);
        if !view.open.get(node as usize) {
            return;
        }
        let before = self.successors.len() as u32;
        let block = &mut self.blocks[diagonal][Self::block(&self.lattice, diagonal, position)];
        *block = before.min(*block);
        jumps.along_axes(node, step, &mut |subgoal, _, _| {
            self.successors.extend(subgoals.number(subgoal))
        });
        let first = if diagonal < 2 {
            before
        } else {
            self.successors.len() as u32
        };
        self.offsets[node as usize][diagonal] = (first - *block) as u8;
        if view.steps[node as usize] >> direction_of(step.x, step.y) & 1 == 0 {
            self.successors.push(END);
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, node: Node) {
        prefetch(&self.offsets, node as usize);
    }

    /// Visits the number of each subgoal that a scan from an open node would find.
    #[inline(always)]
    pub fn each(&self, node: Node, mut visit: impl FnMut(u32)) {
        let (position, offsets) = (self.lattice.position(node), self.offsets[node as usize]);
        let firsts: [usize; 4] = std::array::from_fn(|diagonal| {
            self.blocks[diagonal][Self::block(&self.lattice, diagonal, position)] as usize
                + usize::from(offsets[diagonal])
        });
        for first in firsts {
            self.successors[first..]
                .iter()
                .take_while(|&&subgoal| subgoal != END)
                .for_each(|&subgoal| visit(subgoal));
        }
    }
}
