//! How a view is cut into blocks, and how their sides are numbered.
//!
//! Neighbouring blocks share a row or a column, so every step lies within a block. A side has a lane for
//! each of its cells, open or not, and so no edit renumbers any. A cell may be in several sides.

use std::sync::Arc;

use bevy::prelude::*;

use super::lanes::LANES;
use crate::{
    grid::{lattice::Lattice, link_edges::LinkEdges},
    search::{Node, NodeMap},
};

/// From one block to the next.
const PITCH: u32 = LANES as u32 - 1;

/// A block's first sides: its first row and column, and then its last. The rest are the ends of links.
pub(super) const BORDERS: usize = 4;

/// With so many, every cell of a block is the end of a link.
pub(super) const MAX_SIDES: usize = BORDERS + LANES;

pub(super) type BlockId = u32;

pub(super) type SideId = u32;

/// A cell of a block: its row, above four bits for its column.
pub(super) type Cell = u8;

/// Which way a side is left or entered. A border's own block is the one whose first row or column it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Face {
    OwnBlock,
    /// Across the block before a border, or by links.
    Other,
}

impl Face {
    /// How a block meets the side that it has at `index`.
    #[inline(always)]
    pub fn of_side(index: usize) -> Self {
        match index {
            2 | 3 => Self::Other,
            _ => Self::OwnBlock,
        }
    }
}

/// Up to 16 cells of one block that are ends of links. None is ever removed.
#[derive(Clone)]
struct LinkSide {
    block: BlockId,
    index: usize,
    cells: Vec<Cell>,
}

#[derive(Clone, Default)]
struct LinkEnds {
    /// In the order of their numbers, which follow the borders'.
    sides: Vec<LinkSide>,
    /// By the view's node.
    lanes: NodeMap<(SideId, usize)>,
    by_block: NodeMap<Vec<SideId>>,
}

#[derive(Clone)]
pub(super) struct Partition {
    pub lattice: Lattice,
    across: u32,
    pub blocks: u32,
    link_ends: Arc<LinkEnds>,
}

impl Partition {
    pub fn new(lattice: Lattice) -> Self {
        let across = (lattice.stride - 1).div_ceil(PITCH);
        Self {
            lattice,
            across,
            blocks: across * (lattice.rows() - 1).div_ceil(PITCH),
            link_ends: default(),
        }
    }

    /// Gives a lane to each end of `links`, and adds to `changed` each block that gains one.
    pub fn add_links(&mut self, links: &LinkEdges, changed: &mut Vec<BlockId>) {
        for (node, _) in links.forward.iter().chain(links.backward.iter()) {
            if self.link_end(node).is_some() {
                continue;
            }
            let ((block, cell), borders) = (self.locate(node), self.borders());
            let ends = Arc::make_mut(&mut self.link_ends);
            let own = ends.by_block.entry(block, Vec::new());
            let is_full =
                |&side: &SideId| ends.sides[(side - borders) as usize].cells.len() == LANES;
            if own.last().is_none_or(is_full) {
                let (index, cells) = (BORDERS + own.len(), Vec::new());
                own.push(borders + ends.sides.len() as SideId);
                ends.sides.push(LinkSide {
                    block,
                    index,
                    cells,
                });
            }
            let side = own[own.len() - 1];
            let cells = &mut ends.sides[(side - borders) as usize].cells;
            ends.lanes.entry(node, (side, cells.len()));
            cells.push(cell);
            changed.push(block);
        }
    }

    #[inline(always)]
    fn borders(&self) -> SideId {
        2 * (self.blocks + self.across)
    }

    pub fn sides(&self) -> usize {
        self.borders() as usize + self.link_ends.sides.len()
    }

    /// The position of a block's first cell.
    #[inline]
    pub fn corner(&self, block: BlockId) -> UVec2 {
        UVec2::new(block % self.across, block / self.across) * PITCH
    }

    /// The last of the blocks that hold one of the view's nodes, and its cell there.
    #[inline]
    pub fn locate(&self, node: Node) -> (BlockId, Cell) {
        let position = self.lattice.position(node);
        let (block, within) = (position / PITCH, position % PITCH);
        let cell = within.y << 4 | within.x;
        (block.y * self.across + block.x, cell as Cell)
    }

    #[inline]
    pub fn position(&self, block: BlockId, cell: Cell) -> UVec2 {
        self.corner(block) + UVec2::new((cell & 15).into(), (cell >> 4).into())
    }

    /// The view's node on a cell, unless the block hangs over the view's edge there.
    #[inline]
    pub fn node(&self, block: BlockId, cell: Cell) -> Option<Node> {
        let position = self.position(block, cell);
        (position.x < self.lattice.stride && position.y < self.lattice.rows())
            .then(|| self.lattice.node_at(position))
    }

    /// Every block that holds a position within `margin` cells of the view's `node`.
    pub fn blocks_near(&self, node: Node, margin: u32) -> impl Iterator<Item = BlockId> + use<> {
        let (position, across) = (self.lattice.position(node), self.across);
        let last = UVec2::new(across, self.blocks / across) - 1;
        let low = position.saturating_sub(UVec2::splat(margin + 1)) / PITCH;
        let high = ((position + margin) / PITCH).min(last);
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| y * across + x))
    }

    #[inline(always)]
    fn link_sides(&self, block: BlockId) -> &[SideId] {
        (self.link_ends.by_block.get(block)).map_or(&[], Vec::as_slice)
    }

    #[inline(always)]
    pub fn side_count(&self, block: BlockId) -> usize {
        BORDERS + self.link_sides(block).len()
    }

    #[inline(always)]
    pub fn side(&self, block: BlockId, index: usize) -> SideId {
        match index.checked_sub(BORDERS) {
            None => 2 * block + [0, 1, 2 * self.across, 3][index],
            Some(index) => self.link_sides(block)[index],
        }
    }

    #[inline(always)]
    fn link_side(&self, side: SideId) -> Option<&LinkSide> {
        (side.checked_sub(self.borders())).map(|index| &self.link_ends.sides[index as usize])
    }

    /// The block on one face of a side, and the side's index in it. `None` if that face is links. The
    /// side must have an open cell, so it is not on the view's edge.
    #[inline(always)]
    pub fn block_on(&self, side: SideId, face: Face) -> Option<(BlockId, usize)> {
        let (block, index) = (side / 2, side as usize % 2);
        match (self.link_side(side), face) {
            (None, Face::OwnBlock) => Some((block, index)),
            (None, Face::Other) => Some((block - [self.across, 1][index], index + 2)),
            (Some(side), Face::OwnBlock) => Some((side.block, side.index)),
            (Some(_), Face::Other) => None,
        }
    }

    /// The cell of a lane of the block's side at `index`, unless that lane is spare.
    #[inline(always)]
    pub fn cell(&self, block: BlockId, index: usize, lane: usize) -> Option<Cell> {
        if index < BORDERS {
            return Some([0, 0, 0xf0, 0x0f][index] + ((lane as Cell) << (index % 2 * 4)));
        }
        (self.link_side(self.side(block, index))?.cells.get(lane)).copied()
    }

    /// The view's node under a lane of a side.
    pub fn node_on(&self, side: SideId, lane: usize) -> Option<Node> {
        let (block, index) = self.block_on(side, Face::OwnBlock)?;
        self.node(block, self.cell(block, index, lane)?)
    }

    /// The side and the lane of the end of a link.
    #[inline]
    pub fn link_end(&self, node: Node) -> Option<(SideId, usize)> {
        self.link_ends.lanes.get(node).copied()
    }
}
