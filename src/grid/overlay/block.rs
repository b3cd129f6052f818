//! The edges across one block.

use bevy::prelude::*;

use super::{
    flood::{Flood, Steps, directions_back},
    partition::{BlockId, Partition},
};
use crate::{
    grid::{
        expander::{GridExpander, Patch},
        lattice::cells_in,
        view::GridView,
    },
    search::{Cost, Node, gcd},
    task::yield_now,
};

/// The floods of a block between yields.
const FLOODS_PER_SLICE: usize = 8;

pub(super) struct Block {
    /// By index. One that is off the view's edge is given as 0.
    pub nodes: Box<[Node]>,
    /// By index, where its edges begin.
    starts: Box<[u16]>,
    /// By edge, the index of the node that it leads to.
    targets: Box<[u8]>,
    /// By edge, in `unit`s.
    costs: Box<[u32]>,
    pub unit: Cost,
    /// Whether the costs fitted. If not they were rounded down, and serve only for landmarks.
    pub is_exact: bool,
    /// For each node that has edges, its flood's arrivals, two to a byte. It may be left empty.
    trees: Box<[u8]>,
    /// By index, which of the trees is its own.
    tree_numbers: Box<[u8]>,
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
        let (mut starts, mut targets, mut costs) = (vec![0], Vec::new(), Vec::new());
        let (mut trees, mut tree_numbers, mut floods) = (Vec::new(), Vec::new(), 0);
        for &source in &positions {
            tree_numbers.push(floods as u8);
            if steps[flood.cell(source)].0 != 0 {
                flood.run_across(partition, source, &steps);
                for (index, &position) in positions.iter().enumerate() {
                    if let Some(cost) = flood.edge_cost(position) {
                        targets.push(index as u8);
                        costs.push(cost);
                    }
                }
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
            starts.push(targets.len() as u16);
        }
        let finest = (costs.iter().max()).map_or(1, |highest| highest.div_ceil(u32::MAX.into()));
        // Most blocks' costs fit as they are, which spares a division for each.
        let exact_unit = match finest {
            1 => 1,
            _ => costs.iter().fold(0, |unit, &cost| gcd(cost, unit)),
        };
        let unit = exact_unit.max(finest);
        let node = |&position| (partition.contains(position)).then(|| partition.node_at(position));
        Self {
            nodes: (positions.iter().map(|at| node(at).flatten().unwrap_or(0))).collect(),
            starts: starts.into(),
            targets: targets.into(),
            costs: costs.iter().map(|cost| (cost / unit) as u32).collect(),
            unit,
            is_exact: unit == exact_unit,
            trees: trees.into(),
            tree_numbers: tree_numbers.into(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.nodes.len() * 7 + self.targets.len() * 5 + self.tree_bytes()
    }

    pub fn tree_bytes(&self) -> usize {
        self.trees.len()
    }

    /// The targets and the costs of the edges from the node at `index`.
    #[inline(always)]
    pub fn edge_lists(&self, index: u8) -> (&[u8], &[u32]) {
        let ends = &self.starts[usize::from(index)..usize::from(index) + 2];
        let span = usize::from(ends[0])..usize::from(ends[1]);
        (&self.targets[span.clone()], &self.costs[span])
    }

    /// An edge as [`Self::edge_lists`] has it, as the node that it leads to and its cost.
    #[inline(always)]
    pub fn edge(&self, target: u8, cost: u32) -> (Node, Cost) {
        (
            self.nodes[usize::from(target)],
            Cost::from(cost) * self.unit,
        )
    }

    #[inline(always)]
    pub fn edges(&self, index: u8) -> impl Iterator<Item = (Node, Cost)> {
        let (targets, costs) = self.edge_lists(index);
        (targets.iter().zip(costs)).map(|(&target, &cost)| self.edge(target, cost))
    }

    /// The directions of the edge from the node at `index` to a cell, last first, if they were kept.
    #[inline]
    pub fn directions_back(
        &self,
        index: u8,
        cell: usize,
        width: usize,
    ) -> Option<impl Iterator<Item = u8>> {
        let len = (width * width).div_ceil(2);
        let first = usize::from(self.tree_numbers[usize::from(index)]) * len;
        let tree = self.trees.get(first..first + len)?;
        let arrival = move |cell: usize| tree[cell / 2] >> (cell % 2 * 4) & 15;
        Some(directions_back(cell, width, arrival))
    }
}
