//! The overlay with landmarks on it: the index that follows a grid's edits.
//!
//! An edit floods its blocks again, and repairs the landmarks. An obstacle that only raises costs may
//! soon move on, so its blocks keep their edges and are searched cell by cell meanwhile.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{block::Block, graph::Overlay, partition::BlockId};
use crate::{
    grid::{
        cached::CachedGrid, footprint::Footprint, movement::STRAIGHT, nav_grid::NavGrid,
        view::GridView,
    },
    index::{Progress, Ready, Repair, RepairableLandmarks},
    model::{CellCost, CostChange, NavProfile, NavTerrain},
    search::{Cost, Node},
    task::yield_now,
};

/// It is worn once it has flooded this share of its blocks again.
const WORN_SHARE: f32 = 0.25;

/// What is left free for hub labels on the corners of a view of one cost, which are quicker by far.
const CORNER_BYTES_PER_CELL: usize = 32;

/// On a map no larger, JPS is quick enough even among scattered walls.
const MAX_CELLS_FOR_NOISY_JPS: usize = 128 * 128;

#[derive(Clone)]
pub(crate) struct OverlayIndex {
    pub(super) overlay: Overlay,
    pub(super) landmarks: RepairableLandmarks,
    /// For each block that an obstacle has outdated, what the cells under it cost in that block's edges.
    raised: FxHashMap<BlockId, FxHashMap<Node, CellCost>>,
    /// By block, whether its edges are only lower bounds.
    pub(super) is_outdated: Vec<bool>,
    /// Whether every edge has always had a reverse edge of the same cost.
    pub(super) is_symmetric: bool,
    /// The grid as it was last repaired for. It shares all that has not been edited since.
    grid: NavGrid,
    profile: NavProfile,
    floods_since_build: usize,
}

/// How far from a cell there can be a step whose cost or legality depends on it.
fn margin(view: &GridView) -> u32 {
    match view.footprint == Footprint::ONE_CELL && !view.movement.needs_flank {
        // The cells beside a diagonal step are in the same block as the step.
        true => 0,
        false => view.footprint.reach() + 1,
    }
}

impl Repair<CachedGrid> for OverlayIndex {
    /// Where JPS makes long jumps, it is as quick with no index.
    fn suits(cached: &CachedGrid) -> bool {
        (cached.linkless_jump_bitmaps()).is_none_or(|bitmaps| {
            bitmaps.is_noisy() && cached.view.lattice.nodes() > MAX_CELLS_FOR_NOISY_JPS
        })
    }

    async fn build(
        grid: &NavGrid,
        cached: &Ready<CachedGrid>,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let view = &cached.view;
        let budget = match view.has_uniform_steps() && cached.linkless_jump_bitmaps().is_none() {
            true => budget - (budget / 3).min(view.lattice.nodes() * CORNER_BYTES_PER_CELL),
            false => budget,
        };
        // An index that filled the budget would be evicted as soon as an edit made the view grow.
        let budget = budget - budget / 16;
        let partition = Overlay::partition_of(view)?;
        let line_bytes = RepairableLandmarks::line_bytes(partition.nodes());
        budget.checked_sub(line_bytes)?;
        let estimate = Overlay::estimate(view, &partition).await;
        let spare = budget.checked_sub(estimate.edge_bytes + line_bytes)?;
        let keeps_trees = spare > estimate.tree_bytes + line_bytes;
        progress.hold(estimate.edge_bytes + estimate.tree_bytes * usize::from(keeps_trees));
        let report = |share: f32| progress.set(share / 2.0);
        let mut overlay = Overlay::build(cached, partition, keeps_trees, report).await;
        // The estimate may have been too low.
        if overlay.bytes() + overlay.blocks.len() + line_bytes > budget {
            overlay.keeps_trees = false;
            overlay.blocks.iter_mut().for_each(Block::drop_trees);
        }
        let overlay = Arc::new(overlay);

        let bytes = overlay.bytes() + overlay.blocks.len();
        progress.hold(bytes);
        let step = Cost::from(view.cost_range.0) * Cost::from(STRAIGHT);
        let spare = budget.checked_sub(bytes)?;
        Some(Self {
            landmarks: RepairableLandmarks::build(&overlay, step, spare, progress).await?,
            is_outdated: overlay.blocks.iter().map(|block| !block.is_exact).collect(),
            overlay: Arc::unwrap_or_clone(overlay),
            raised: FxHashMap::default(),
            grid: grid.clone(),
            profile: view.profile.clone(),
            is_symmetric: view.is_symmetric(),
            floods_since_build: 0,
        })
    }

    async fn repair(&mut self, grid: &NavGrid, cached: &CachedGrid) -> bool {
        let view = &cached.view;
        if (view.lattice, grid.movement) != (self.overlay.partition.lattice, self.grid.movement)
            || view.profile != self.profile
        {
            return false;
        }
        let (mut edited, mut cheaper) = (Vec::new(), Vec::new());
        if !view.link_edges.is_same_as(&self.overlay.links) {
            let links = &view.link_edges;
            let Some(partition) = self.overlay.partition.with_links(links, &mut edited) else {
                return false;
            };
            let entrances = (links.forward.iter()).map(|(cell, _)| view.lattice.position(cell));
            cheaper.extend(entrances.filter_map(|position| partition.node_at(position)));
            self.overlay.partition = partition;
            self.overlay.links = links.clone();
            self.floods_since_build += 1;
        }
        self.is_symmetric &= view.is_symmetric();
        let old = std::mem::replace(&mut self.grid, grid.clone());
        self.note_terrain_edits(&old, view, &mut edited).await;
        let partition = &self.overlay.partition;
        for (cell, _) in grid.edges.differences(&old.edges) {
            edited.extend(partition.blocks_near(cell, view.footprint.reach() + 2));
        }
        edited.sort_unstable();
        edited.dedup();

        self.floods_since_build += edited.len();
        for id in edited {
            let block = Block::build(view, partition, id, self.overlay.keeps_trees).await;
            self.raised.remove(&id);
            self.is_outdated[id as usize] = !block.is_exact;
            cheaper.extend(
                block
                    .nodes
                    .iter()
                    .filter(|&node| (node as usize) < partition.nodes()),
            );
            self.overlay.blocks[id as usize] = block;
        }
        if !cheaper.is_empty() {
            self.landmarks.repair(&self.overlay, &cheaper).await;
        }
        true
    }

    fn is_worn(&self) -> bool {
        self.floods_since_build as f32 > self.overlay.blocks.len() as f32 * WORN_SHARE
    }

    fn bytes(&self) -> usize {
        self.overlay.bytes() + self.landmarks.bytes() + self.is_outdated.len()
    }
}

impl OverlayIndex {
    /// Adds to `edited` the blocks that must be flooded again.
    async fn note_terrain_edits(&mut self, old: &NavGrid, view: &GridView, edited: &mut Vec<u32>) {
        let terrain = self.grid.stamped_terrain.clone();
        for (first, before, after) in terrain.differences(&old.stamped_terrain) {
            let runs = (before.chunks(64).zip(after.chunks(64))).zip((first as Node..).step_by(64));
            for ((before, after), first) in runs.filter(|((before, after), _)| before != after) {
                for ((&before, &after), cell) in before.iter().zip(after).zip(first..) {
                    let costs = [before, after].map(|it| self.profile.cell_cost(NavTerrain(it)));
                    if costs[0] != costs[1] {
                        let beneath = self.grid.base_terrain.as_ref();
                        let is_obstacle = beneath.is_some_and(|it| *it.get(cell as usize) != after);
                        for block in self.overlay.partition.blocks_near(cell, margin(view)) {
                            if !self.absorbs(block, cell, costs, is_obstacle) {
                                edited.push(block);
                            }
                        }
                    }
                }
                edited.dedup();
            }
            yield_now().await;
        }
    }

    /// Notes that a cell's cost has changed. Returns whether `block` can keep its edges.
    fn absorbs(
        &mut self,
        block: BlockId,
        cell: Node,
        [before, after]: [CellCost; 2],
        is_obstacle: bool,
    ) -> bool {
        let raised = self.raised.entry(block).or_default();
        let flooded = raised.remove(&cell).unwrap_or(before);
        match CostChange::of_cell_cost(flooded, after) {
            CostChange::Unchanged => {}
            CostChange::Increased if is_obstacle => _ = raised.insert(cell, flooded),
            _ => return false,
        }
        let is_raised = !raised.is_empty();
        if !is_raised {
            self.raised.remove(&block);
        }
        let is_exact = self.overlay.blocks[block as usize].is_exact;
        self.is_outdated[block as usize] = is_raised || !is_exact;
        true
    }

    /// Whether the landmarks still give lower bounds for a traveller that pays `cell_cost` for a cell.
    pub(super) fn admits(&self, view: &GridView, cell: Node, cell_cost: CellCost) -> bool {
        let mut blocks = self.overlay.partition.blocks_near(cell, margin(view));
        blocks.all(|block| {
            let raised = self.raised.get(&block).and_then(|raised| raised.get(&cell));
            let flooded = raised.copied().unwrap_or_else(|| view.cell_cost(cell));
            CostChange::of_cell_cost(flooded, cell_cost) != CostChange::Decreased
        })
    }
}
