//! The overlay as a graph to search.
//!
//! A block whose edges are outdated, by an obstacle or by the traveller's own prices, is flooded from
//! each node that is expanded. Those floods keep their costs, so each goes only where it does better.

use bevy::prelude::*;

use super::{
    block::PackedEdge,
    ends::EndFloods,
    flood::Flood,
    index::OverlayIndex,
    partition::{BlockId, Membership, Partition},
};
use crate::{
    grid::expander::{GridExpander, Patch},
    index::Entrance,
    search::{Cost, Graph, Neighbours, Node, NodeMap, Records, Via},
};

/// These two nodes are in the view's first row, which is wall, so their numbers are free to stand for
/// all of a query's starts and all of its goals.
pub(super) const START: Node = 0;
pub(super) const GOAL: Node = 1;

/// A node has at most this many edges across one block.
const MAX_EDGES: usize = 256;

/// Added to a node's [`Via`] if the block that it was reached across need not be crossed from it.
const LEAVES_BLOCK: u8 = 4;

#[derive(Default)]
pub(super) struct ExpanderScratch {
    /// For the outdated blocks that the search enters.
    floods: Vec<Flood>,
    /// The edges from one node that lower a cost.
    improved: Vec<PackedEdge>,
}

/// The membership of a node's parent whose block it was reached across, unless it was by a link.
#[inline(always)]
pub(super) fn crossed(partition: &Partition, records: &Records, node: Node) -> Option<Membership> {
    let number = usize::from(records.via(node).0 & !LEAVES_BLOCK);
    partition
        .memberships(records.parent(node))
        .get(number)
        .copied()
}

/// The overlay as one traveller meets it.
pub(super) struct OverlayExpander<'a> {
    index: &'a OverlayIndex,
    cells: GridExpander<'a>,
    /// The blocks that the traveller's patch touches.
    patched: NodeMap<()>,
    /// [`GOAL`] is one, if a start reaches a goal without passing a node.
    entrances: &'a [Entrance],
    goals: &'a EndFloods,
    improved: &'a mut [PackedEdge; MAX_EDGES],
    /// By outdated block, which of `floods` it has.
    flooded: NodeMap<usize>,
    floods: &'a mut Vec<Flood>,
    floods_used: usize,
}

impl<'a> OverlayExpander<'a> {
    pub fn new(
        index: &'a OverlayIndex,
        cells: GridExpander<'a>,
        patch: &Patch,
        entrances: &'a [Entrance],
        goals: &'a EndFloods,
        ExpanderScratch { floods, improved }: &'a mut ExpanderScratch,
    ) -> Self {
        let (partition, mut patched) = (&index.overlay.partition, NodeMap::default());
        for block in patch
            .nodes()
            .flat_map(|cell| partition.blocks_near(cell, 0))
        {
            patched.entry(block, ());
        }
        improved.resize(MAX_EDGES, default());
        Self {
            index,
            cells,
            patched,
            entrances,
            goals,
            improved: improved.first_chunk_mut().expect("it was just sized"),
            flooded: default(),
            floods,
            floods_used: 0,
        }
    }

    #[inline(always)]
    pub fn is_outdated(&self, block: BlockId) -> bool {
        self.index.is_outdated[block as usize] || self.patched.get(block).is_some()
    }

    #[inline(never)]
    fn expand_start(&mut self, neighbours: &mut impl Neighbours) {
        // A search may begin again, with another open list.
        self.flooded = default();
        self.floods_used = 0;
        for &(node, _) in self.entrances {
            self.index.landmarks.prefetch(node);
        }
        for &(node, cost) in self.entrances {
            neighbours.offer(node, cost, Via::EDGE, START);
        }
    }

    #[inline(never)]
    fn flood(&mut self, block: BlockId, node: Node, cost: Cost, visit: impl FnMut(Node, Cost)) {
        let partition = &self.index.overlay.partition;
        let number = *self.flooded.entry(block, self.floods_used);
        if number == self.floods_used {
            self.floods_used += 1;
            (self.floods).resize_with(self.floods.len().max(self.floods_used), default);
            self.floods[number].begin(partition, block);
        }
        self.floods[number].start_at(partition, partition.position(node), cost);
        self.floods[number].run_to_nodes(partition, &self.cells, visit);
    }
}

/// A node's [`Via`] says which of its parent's memberships the edge crosses, or else that it is a link.
impl Graph for OverlayExpander<'_> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        if node == START {
            return self.expand_start(neighbours);
        }
        let overlay = &self.index.overlay;
        let memberships = overlay.partition.memberships(node);
        let left = crossed(&overlay.partition, neighbours.records(), node)
            .filter(|_| via.0 & LEAVES_BLOCK != 0);
        let left = left.map_or(BlockId::MAX, |(block, _)| block);
        for &(id, index) in memberships.iter().filter(|&&(id, _)| id != left) {
            overlay.blocks[id as usize].prefetch_edges(index);
        }
        for (via, &(id, index)) in (0..).map(Via).zip(&*memberships) {
            if self.goals.in_use().iter().any(|flood| flood.block == id)
                && let Some(rest) = self.goals.cost_at(overlay.partition.position(node))
            {
                neighbours.offer(GOAL, cost + rest, Via::EDGE, node);
            }
            if id == left {
                continue;
            }
            if self.is_outdated(id) {
                self.flood(id, node, cost, |to, cost| {
                    neighbours.offer(to, cost, via, node)
                });
                continue;
            }
            // Listing them with no branch costs less than the branches that would be mispredicted.
            let (block, improved, mut count) =
                (&overlay.blocks[id as usize], &mut *self.improved, 0);
            let unpack = block.unpacker();
            {
                let improves = neighbours.records().improvement_test();
                for packed in block.edges(index) {
                    let edge = unpack(packed);
                    improved[count % MAX_EDGES] = packed;
                    count += usize::from(improves(edge.to, cost + edge.cost));
                }
            }
            let improved = || improved[..count].iter().copied().map(&unpack);
            improved().for_each(|edge| self.index.landmarks.prefetch(edge.to));
            for edge in improved() {
                let via = Via(via.0 + u8::from(edge.leaves_block) * LEAVES_BLOCK);
                neighbours.records().set_parent(edge.to, node);
                neighbours.accept(edge.to, cost + edge.cost, via);
            }
        }
        overlay.for_each_link(node, |to, cell, link| {
            if self.cells.is_open(cell) {
                neighbours.offer(to, cost + link, Via::EDGE, node);
            }
        });
    }
}
