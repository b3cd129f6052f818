//! The edges across one block.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    flood::{Flood, Steps, directions_back},
    partition::{BlockId, NodeNumbers, Partition},
};
use crate::{
    grid::{
        expander::{GridExpander, Patch},
        lattice::cells_in,
        movement::direction_of,
        view::GridView,
    },
    index::prefetch,
    search::{Cost, Node, gcd},
    task::yield_now,
};

/// The floods of a block between yields.
const FLOODS_PER_SLICE: usize = 8;

/// An edge is stored as the index of the node that it leads to, and then four bytes: its cost, above a
/// bit for [`Edge::leaves_block`].
const EDGE_BYTES: usize = 5;
const MAX_STORED_COST: Cost = (1 << 31) - 1;

#[derive(Clone, Copy, Default)]
pub(super) struct PackedEdge {
    target: u8,
    stored: u32,
}

pub(super) struct Edge {
    pub to: Node,
    pub cost: Cost,
    /// Whether no cheapest path follows it with another edge across the same block. A step along the
    /// border does not count, since the neighbouring block has that too.
    pub leaves_block: bool,
}

const CACHE_LINE: usize = 64;

/// A search waits on memory more than on anything else, so little lies between a block and its edges.
#[derive(Clone)]
pub(super) struct Block {
    pub nodes: NodeNumbers,
    /// For each node and for the end, two bytes that count the edges before it. Then the edges.
    lists: Arc<[u8]>,
    /// What the costs are counted in.
    unit: Cost,
    /// Whether the costs fitted. If not they were rounded down, and serve only for landmarks.
    pub is_exact: bool,
    /// For each node, which tree is its own. Then each tree: a flood's arrivals, two to a byte.
    trees: Option<Arc<[u8]>>,
}

/// The steps from each cell of a block that stay within it.
fn steps_within(view: &GridView, partition: &Partition, block: BlockId) -> Vec<Steps> {
    let (no_patch, last) = (Patch::default(), partition.side() as i32);
    let (expander, corner) = (
        GridExpander::new(view, &no_patch, false),
        partition.corner(block),
    );
    let steps_from = |(offset, inward): (IVec2, &u8)| {
        let position = corner + offset.as_uvec2();
        let node = view.lattice.node_at(position);
        if !partition.contains(position) || view.steps[node as usize] == 0 {
            return default();
        }
        let (legal, costs) = expander.step_costs(node);
        (legal & inward, costs)
    };
    let cells = cells_in(IRect::new(0, 0, last, last)).zip(&*partition.inward_steps);
    cells.map(steps_from).collect()
}

/// Whether an edge that costs `cost` is one of these `steps`, and runs along a border.
fn is_border_step(
    partition: &Partition,
    [from, to]: [UVec2; 2],
    (legal, costs): Steps,
    cost: Cost,
) -> bool {
    let step = to.as_ivec2() - from.as_ivec2();
    let across = if step.x == 0 { from.x } else { from.y };
    step.abs().element_sum() == 1 && across.is_multiple_of(partition.side()) && {
        let direction = direction_of(step.x, step.y);
        legal >> direction & 1 == 1 && costs[usize::from(direction)] == cost
    }
}

impl Block {
    /// Unless it `keeps_trees`, an edge's steps must be searched for again.
    pub async fn build(
        view: &GridView,
        partition: &Partition,
        block: BlockId,
        keeps_trees: bool,
    ) -> Self {
        let steps = steps_within(view, partition, block);
        let positions: Vec<_> = partition.positions_in(block).collect();
        let mut flood = Flood::default();
        flood.begin(partition, block);
        // By node, its edges as the index of a node and a cost; and the cost to every node.
        let (mut edges, mut distances) = (vec![Vec::new(); positions.len()], Vec::new());
        let (mut trees, mut floods) = (vec![0; positions.len()], 0);
        for (index, &source) in positions.iter().enumerate() {
            trees[index] = floods as u8;
            distances.push(Vec::new());
            if steps[flood.cell(source)].0 != 0 {
                flood.run_across(partition, source, &steps);
                let edge = |(&to, index): (&UVec2, usize)| Some((index, flood.edge_cost(to)?));
                edges[index].extend(positions.iter().zip(0..).filter_map(edge));
                distances[index].extend(positions.iter().map(|&to| flood.distance_across(to)));
                if keeps_trees {
                    let (pairs, last) = flood.arrivals.as_chunks();
                    trees.extend(pairs.iter().map(|[low, high]| low | high << 4));
                    trees.extend(last);
                }
                floods += 1;
                if floods % FLOODS_PER_SLICE == 0 {
                    yield_now().await;
                }
            }
        }
        let costs = || edges.iter().flatten().map(|&(_, cost)| cost);
        let finest = costs()
            .max()
            .map_or(1, |highest| highest.div_ceil(MAX_STORED_COST));
        // Most blocks' costs fit as they are, which spares a division for each.
        let exact_unit = if finest == 1 { 1 } else { costs().fold(0, gcd) };
        let unit = exact_unit.max(finest);

        let mut crossings = edges.clone();
        for (&from, crossings) in positions.iter().zip(&mut crossings) {
            let is_step =
                |to, cost| is_border_step(partition, [from, to], steps[flood.cell(from)], cost);
            crossings.retain(|&(to, cost)| !is_step(positions[to], cost));
        }
        let (mut lists, mut count) = (vec![0, 0], 0);
        for edges in &edges {
            count += edges.len() as u16;
            lists.extend(count.to_le_bytes());
        }
        for (edges, distances) in edges.iter().zip(&distances) {
            for &(to, cost) in edges {
                let goes_on =
                    (crossings[to].iter()).any(|&(next, more)| cost + more == distances[next]);
                lists.push(to as u8);
                lists.extend((((cost / unit) as u32) << 1 | u32::from(!goes_on)).to_le_bytes());
            }
        }
        Self {
            nodes: partition.numbers_in(block),
            lists: lists.into(),
            unit,
            is_exact: unit == exact_unit,
            trees: keeps_trees.then(|| trees.into()),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.nodes.own_bytes() + self.lists.len() + self.tree_bytes()
    }

    pub fn drop_trees(&mut self) {
        self.trees = None;
    }

    pub fn tree_bytes(&self) -> usize {
        self.trees.as_ref().map_or(0, |trees| trees.len())
    }

    #[inline(always)]
    fn packed_edges(&self, index: u32) -> &[u8] {
        let (starts, edges) = self.lists.split_at(self.nodes.len() * 2 + 2);
        let ends = &starts.as_chunks().0[index as usize..index as usize + 2];
        let (start, end) = (u16::from_le_bytes(ends[0]), u16::from_le_bytes(ends[1]));
        &edges[usize::from(start) * EDGE_BYTES..usize::from(end) * EDGE_BYTES]
    }

    /// The edges from the node at `index`.
    #[inline(always)]
    pub fn edges(&self, index: u32) -> impl Iterator<Item = PackedEdge> {
        let mut left = self.packed_edges(index);
        std::iter::from_fn(move || {
            let (&[target, stored @ ..], rest) = left.split_first_chunk::<EDGE_BYTES>()?;
            left = rest;
            Some(PackedEdge {
                target,
                stored: u32::from_le_bytes(stored),
            })
        })
    }

    /// Reads this block's edges.
    #[inline(always)]
    pub fn unpacker(&self) -> impl Fn(PackedEdge) -> Edge {
        let (node, unit) = (self.nodes.lookup(), self.unit);
        move |PackedEdge { target, stored }| Edge {
            to: node(target),
            cost: Cost::from(stored >> 1) * unit,
            leaves_block: stored & 1 == 1,
        }
    }

    /// Asks for the edges of the node at `index`, and of those beside it, which often come next.
    #[inline(always)]
    pub fn prefetch_edges(&self, index: u32) {
        let edges = self.packed_edges(index);
        for line in 0..7_usize {
            prefetch(edges, line.wrapping_sub(2).wrapping_mul(CACHE_LINE));
        }
    }

    /// The arrivals of the flood from the node at `index`, if they were kept.
    #[inline]
    fn tree(&self, index: u32, width: usize) -> Option<&[u8]> {
        let (numbers, trees) = self.trees.as_ref()?.split_at(self.nodes.len());
        let len = (width * width).div_ceil(2);
        Some(&trees[usize::from(numbers[index as usize]) * len..][..len])
    }

    #[inline]
    pub fn prefetch_tree(&self, index: u32, width: usize) {
        if let Some(tree) = self.tree(index, width) {
            (0..=tree.len().div_ceil(CACHE_LINE))
                .for_each(|line| prefetch(tree, line * CACHE_LINE));
        }
    }

    /// The directions of the edge from the node at `index` to a cell, last first, if they were kept.
    #[inline]
    pub fn directions_back(
        &self,
        index: u32,
        cell: usize,
        width: usize,
    ) -> Option<impl Iterator<Item = u8>> {
        let tree = self.tree(index, width)?;
        let arrival = move |cell: usize| tree[cell / 2] >> (cell % 2 * 4) & 15;
        Some(directions_back(cell, width, arrival))
    }
}
