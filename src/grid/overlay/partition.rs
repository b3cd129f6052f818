//! How a view is cut into blocks, and how the overlay's nodes are numbered.
//!
//! Neighbouring blocks share a row or a column, so every step lies within a block. A block numbers
//! the nodes of its first row and column, open or not, and so no edit renumbers any.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    grid::{
        lattice::{Lattice, cells_in},
        link_edges::LinkEdges,
        movement::DIRECTIONS,
    },
    search::{Node, NodeMap},
};

/// A block's number.
pub(super) type BlockId = u32;

/// A block, and a node's index among that block's nodes.
pub(super) type Membership = (BlockId, u32);

/// A node is in two blocks, or in four where their borders cross.
pub(super) struct Memberships {
    all: [Membership; 4],
    len: u32,
}

impl std::ops::Deref for Memberships {
    type Target = [Membership];

    #[inline(always)]
    fn deref(&self) -> &[Membership] {
        &self.all[..self.len.min(4) as usize]
    }
}

/// The nodes that are ends of links, and not on a border. None is ever removed.
#[derive(Clone, Default)]
struct LinkEnds {
    /// In the order of their numbers, which follow the borders'.
    ends: Vec<(UVec2, Membership)>,
    /// By the view's node.
    numbers: NodeMap<Node>,
    by_block: NodeMap<Vec<Node>>,
}

/// The numbers of one block's nodes, by index. One that is off the view's edge means nothing.
#[derive(Clone)]
pub(super) struct NodeNumbers {
    first: Node,
    len: u16,
    has_links: bool,
    /// From `first`. All blocks without links share them.
    offsets: Arc<[Node; 256]>,
}

impl NodeNumbers {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn lookup(&self) -> impl Fn(u8) -> Node {
        let (first, offsets) = (self.first, &*self.offsets);
        move |index| first + offsets[usize::from(index)]
    }

    pub fn iter(&self) -> impl Iterator<Item = Node> {
        (0..self.len).map(|index| self.lookup()(index as u8))
    }

    pub fn own_bytes(&self) -> usize {
        size_of_val(&*self.offsets) * usize::from(self.has_links)
    }
}

#[derive(Clone)]
pub(super) struct Partition {
    pub lattice: Lattice,
    /// A block's side is 2 to this power.
    shift: u32,
    across: u32,
    pub blocks: u32,
    link_ends: Arc<LinkEnds>,
    border_offsets: Arc<[Node; 256]>,
    /// For each cell of a block, row by row, a bit for each step that stays within the block.
    pub inward_steps: Arc<[u8]>,
}

impl Partition {
    /// `side` is a power of two.
    pub fn new(lattice: Lattice, side: u32) -> Self {
        let (across, last) = (lattice.stride.div_ceil(side), side as i32);
        let block = IRect::new(0, 0, last, last);
        let inward = |cell: IVec2| {
            let stays = DIRECTIONS.map(|step| u8::from(block.contains(cell + step)));
            (0..8).map(|direction| stays[direction] << direction).sum()
        };
        let mut partition = Self {
            lattice,
            shift: side.ilog2(),
            border_offsets: Arc::new([0; 256]),
            across,
            blocks: across * lattice.rows().div_ceil(side),
            link_ends: default(),
            inward_steps: cells_in(block).map(inward).collect(),
        };
        partition.border_offsets = partition.offsets_in(0);
        partition
    }

    /// Makes nodes of the ends of `links`, and adds to `changed` each block that gains one. `None` if
    /// a block would have too many.
    pub fn with_links(&self, links: &LinkEdges, changed: &mut Vec<BlockId>) -> Option<Self> {
        let mut partition = self.clone();
        let ends = links.forward.iter().chain(links.backward.iter());
        for (cell, _) in ends {
            let position = self.lattice.position(cell);
            if partition.node_at(position).is_some() {
                continue;
            }
            let (node, block) = (partition.nodes() as Node, self.block_at(position));
            let link_ends = Arc::make_mut(&mut partition.link_ends);
            let in_block = link_ends.by_block.entry(block, Vec::new());
            let index = u8::try_from(self.side() as usize * 4 + in_block.len()).ok()?;
            in_block.push(node);
            link_ends.numbers.entry(cell, node);
            link_ends.ends.push((position, (block, index.into())));
            changed.push(block);
        }
        Some(partition)
    }

    #[inline(always)]
    pub fn side(&self) -> u32 {
        1 << self.shift
    }

    /// How many cells a row of a block has, with both borders.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.side() as usize + 1
    }

    #[inline(always)]
    fn border_nodes(&self) -> Node {
        self.blocks << (self.shift + 1)
    }

    pub fn nodes(&self) -> usize {
        self.border_nodes() as usize + self.link_ends.ends.len()
    }

    /// The position of a block's first cell.
    #[inline]
    pub fn corner(&self, block: BlockId) -> UVec2 {
        UVec2::new(block % self.across, block / self.across) << self.shift
    }

    /// The last of the blocks that hold a position.
    #[inline]
    pub fn block_at(&self, position: UVec2) -> BlockId {
        (position.y >> self.shift) * self.across + (position.x >> self.shift)
    }

    /// Every block that holds a position within `margin` cells of the view's node `cell`.
    pub fn blocks_near(&self, cell: Node, margin: u32) -> impl Iterator<Item = BlockId> + use<> {
        let (position, across) = (self.lattice.position(cell), self.across);
        let last = UVec2::new(across, self.blocks / across) - 1;
        let low = position.saturating_sub(UVec2::splat(margin + 1)) >> self.shift;
        let high = ((position + margin) >> self.shift).min(last);
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| y * across + x))
    }

    /// Whether a position is one of the view's. The last blocks hang over its edges.
    #[inline]
    pub fn contains(&self, position: UVec2) -> bool {
        position.x < self.lattice.stride && position.y < self.lattice.rows()
    }

    #[inline]
    pub fn node_at(&self, position: UVec2) -> Option<Node> {
        let first = self.block_at(position) << (self.shift + 1);
        match position & (self.side() - 1) {
            UVec2 { x, y: 0 } => Some(first + x),
            UVec2 { x: 0, y } => Some(first + self.side() + y),
            _ => (self.link_ends.numbers.get(self.lattice.node_at(position))).copied(),
        }
    }

    #[inline]
    pub fn position(&self, node: Node) -> UVec2 {
        if let Some(end) = node.checked_sub(self.border_nodes()) {
            return self.link_ends.ends[end as usize].0;
        }
        let along = node & (self.side() - 1);
        self.corner(node >> (self.shift + 1))
            + match node & self.side() {
                0 => UVec2::new(along, 0),
                _ => UVec2::new(0, along),
            }
    }

    /// The view's node under one of the overlay's, unless that is off its edge or is a spare number.
    #[inline]
    pub fn cell(&self, node: Node) -> Option<Node> {
        let position = self.position(node);
        (self.contains(position) && self.node_at(position) == Some(node))
            .then(|| self.lattice.node_at(position))
    }

    /// The positions of a block's nodes, by index: its first row and its last, the rest of its first
    /// column and of its last, and then the ends of links.
    pub fn positions_in(&self, block: BlockId) -> impl Iterator<Item = UVec2> {
        let (corner, side) = (self.corner(block), self.side());
        let row = move |y| (0..=side).map(move |x| corner + UVec2::new(x, y));
        let column = move |x| (1..side).map(move |y| corner + UVec2::new(x, y));
        let borders = row(0).chain(row(side)).chain(column(0)).chain(column(side));
        borders.chain(self.link_ends_in(block))
    }

    fn offsets_in(&self, block: BlockId) -> Arc<[Node; 256]> {
        let mut offsets = [0; 256];
        for (offset, position) in offsets.iter_mut().zip(self.positions_in(block)) {
            *offset = self.node_at(position).unwrap_or(0) - (block << (self.shift + 1));
        }
        Arc::new(offsets)
    }

    pub fn numbers_in(&self, block: BlockId) -> NodeNumbers {
        let link_ends = self.link_ends_in(block).count();
        NodeNumbers {
            first: block << (self.shift + 1),
            len: (self.side() as usize * 4 + link_ends) as u16,
            has_links: link_ends > 0,
            offsets: match link_ends {
                0 => self.border_offsets.clone(),
                _ => self.offsets_in(block),
            },
        }
    }

    #[inline]
    pub fn link_ends_in(&self, block: BlockId) -> impl Iterator<Item = UVec2> {
        let nodes = self.link_ends.by_block.get(block).into_iter().flatten();
        nodes.map(|&node| self.position(node))
    }

    /// The blocks that a node belongs to. Those of the view's first row and column, which are wall,
    /// belong to none.
    #[inline(always)]
    pub fn memberships(&self, node: Node) -> Memberships {
        if let Some(end) = node.checked_sub(self.border_nodes()) {
            return Memberships {
                all: [self.link_ends.ends[end as usize].1; 4],
                len: 1,
            };
        }
        let (side, block) = (self.side(), node >> (self.shift + 1));
        let (along, is_in_row) = (node & (side - 1), node & side == 0);
        let (below, before) = (block.wrapping_sub(self.across), block.wrapping_sub(1));
        let (own, neighbour, count) = match is_in_row {
            true => (
                along,
                (below, side + 1 + along),
                if along == 0 { 4 } else { 2 },
            ),
            false => (
                2 * side + 1 + along,
                (before, 3 * side + along),
                along.min(1) * 2,
            ),
        };
        let all = [
            (block, own),
            neighbour,
            (before, side),
            (below.wrapping_sub(1), 2 * side + 1),
        ];
        let is_on_edge = neighbour.0 >= self.blocks || count == 4 && below == 0;
        Memberships {
            all,
            len: if is_on_edge { 0 } else { count },
        }
    }
}
