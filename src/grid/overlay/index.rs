//! The overlay with landmarks on it: the index that follows a grid's edits.
//!
//! An edit builds its blocks' tables again, and repairs the landmarks. An obstacle that only raises costs
//! may soon move on, so its blocks keep their tables for the landmarks, and are flooded by searches meanwhile.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    block::Block,
    graph::Overlay,
    landmarks::{MAX_COLUMNS, SideLandmarks},
    partition::{BlockId, Partition},
};
use crate::{
    grid::{cached::CachedGrid, footprint::Footprint, nav_grid::NavGrid, view::GridView},
    index::{Progress, Ready, Repair},
    model::{CellCost, CostChange, NavProfile, NavTerrain},
    search::Node,
    task::yield_now,
};

/// It is worn once edits have raised costs in this share of its blocks, which loosens the landmarks.
const WORN_SHARE: f32 = 0.25;

/// What is left free for hub labels on the corners of a view of one cost, which are quicker by far.
const CORNER_BYTES_PER_CELL: usize = 32;

/// On a map no larger, JPS is quick enough even among scattered walls.
const MAX_CELLS_FOR_NOISY_JPS: usize = 128 * 128;

/// With fewer columns of landmarks, the bound is too weak to be worth having.
const MIN_COLUMNS: usize = 2;

/// So many come before tables and trees, and the rest after.
const FIRST_COLUMNS: usize = 32;

#[derive(Clone)]
pub(crate) struct OverlayIndex {
    pub(super) overlay: Overlay,
    pub(super) landmarks: SideLandmarks,
    /// For each block that an obstacle has outdated, what the cells under it cost in that block's table.
    raised: FxHashMap<BlockId, FxHashMap<Node, CellCost>>,

    /// Whether every edge has always had a reverse edge of the same cost.
    pub(super) is_symmetric: bool,
    /// The grid as it was last repaired for. It shares all that has not been edited since.
    grid: NavGrid,
    profile: NavProfile,
    edits_since_build: usize,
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
        let mut partition = Partition::new(view.lattice);
        partition.add_links(&view.link_edges, &mut Vec::new());
        let (blocks, column_bytes) = (
            partition.blocks as usize,
            SideLandmarks::column_bytes(&partition),
        );
        let first_columns =
            Some((budget / column_bytes).min(FIRST_COLUMNS)).filter(|&it| it >= MIN_COLUMNS)?;
        let spare = budget - first_columns * column_bytes;
        let estimate = Overlay::estimate(view, &partition).await;
        let tables = blocks.min(spare / estimate.table_bytes);
        let trees =
            tables.min((spare - tables * estimate.table_bytes) / estimate.tree_bytes.max(1));
        progress.hold(tables * estimate.table_bytes + trees * estimate.tree_bytes);
        let report = |share: f32| progress.set(share / 2.0);
        let mut overlay = Overlay::build(cached, partition, [tables, trees], report).await;
        // The estimate may have been too low.
        overlay.shrink_to(spare);

        let columns = ((budget - overlay.bytes()) / column_bytes).min(MAX_COLUMNS);
        progress.hold(overlay.bytes() + columns * column_bytes);
        let overlay = Arc::new(overlay);
        Some(Self {
            landmarks: SideLandmarks::build(&overlay, cached, columns, progress).await,
            overlay: Arc::unwrap_or_clone(overlay),
            raised: FxHashMap::default(),
            grid: grid.clone(),
            profile: view.profile.clone(),
            is_symmetric: view.is_symmetric(),
            edits_since_build: 0,
        })
    }

    async fn repair(&mut self, grid: &NavGrid, cached: &CachedGrid) -> bool {
        let view = &cached.view;
        if (view.lattice, grid.movement) != (self.overlay.partition.lattice, self.grid.movement)
            || view.profile != self.profile
        {
            return false;
        }
        let mut edits = Edits::default();
        if !view.link_edges.is_same_as(&self.overlay.links) {
            let (links, partition) = (&view.link_edges, &mut self.overlay.partition);
            partition.add_links(links, &mut edits.changed);
            for (from, outgoing) in links.forward.iter() {
                for link in outgoing {
                    if self
                        .overlay
                        .links
                        .between(from, link.to)
                        .is_none_or(|old| link.cost < old.cost)
                    {
                        edits
                            .cheaper
                            .extend([from, link.to].map(|end| partition.locate(end).0));
                    }
                }
            }
            self.overlay.links = links.clone();
            self.edits_since_build += 1;
        }
        self.is_symmetric &= view.is_symmetric();
        let old = std::mem::replace(&mut self.grid, grid.clone());
        let partition = &self.overlay.partition;
        for (cell, _) in grid.edges.differences(&old.edges) {
            edits
                .changed
                .extend(partition.blocks_near(cell, view.footprint.reach() + 2));
        }
        edits.cheaper.extend(&edits.changed);
        self.note_terrain_edits(&old, view, &mut edits).await;
        for blocks in [&mut edits.changed, &mut edits.cheaper] {
            blocks.sort_unstable();
            blocks.dedup();
        }

        let Overlay {
            partition,
            blocks,
            trees,
            ..
        } = &mut self.overlay;
        for id in edits.changed {
            if let Some(block) = blocks.get_mut(id as usize) {
                *block = Block::build(view, partition, id, (id as usize) < *trees).await;
            }
            self.raised.remove(&id);
            self.edits_since_build += 1;
        }
        if !edits.cheaper.is_empty() {
            self.landmarks
                .repair(&self.overlay, view, &edits.cheaper)
                .await;
        }
        true
    }

    fn is_worn(&self) -> bool {
        self.edits_since_build as f32 > self.overlay.partition.blocks as f32 * WORN_SHARE
    }

    fn is_as_new(&self) -> bool {
        self.edits_since_build == 0 && self.raised.is_empty()
    }

    fn bytes(&self) -> usize {
        self.overlay.bytes() + self.landmarks.bytes()
    }
}

/// The blocks whose tables are out of date, and those from which the landmarks must be repaired.
#[derive(Default)]
struct Edits {
    changed: Vec<BlockId>,
    cheaper: Vec<BlockId>,
}

impl OverlayIndex {
    /// Whether a block's table holds only lower bounds.
    #[inline(always)]
    pub(super) fn is_outdated(&self, block: BlockId) -> bool {
        !self.raised.is_empty() && self.raised.contains_key(&block)
    }

    async fn note_terrain_edits(&mut self, old: &NavGrid, view: &GridView, edits: &mut Edits) {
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
                            self.note_edit(block, cell, costs, is_obstacle, edits);
                        }
                    }
                }
                edits.changed.dedup();
                edits.cheaper.dedup();
            }
            yield_now().await;
        }
    }

    /// Notes for one block that a cell's cost has changed.
    fn note_edit(
        &mut self,
        block: BlockId,
        cell: Node,
        [before, after]: [CellCost; 2],
        is_obstacle: bool,
        edits: &mut Edits,
    ) {
        let raised = self.raised.entry(block).or_default();
        let tabled = raised.remove(&cell).unwrap_or(before);
        match CostChange::of_cell_cost(tabled, after) {
            CostChange::Unchanged => {}
            CostChange::Increased if is_obstacle && self.overlay.table(block).is_some() => {
                raised.insert(cell, tabled);
            }
            CostChange::Increased => edits.changed.push(block),
            CostChange::Decreased => {
                edits.changed.push(block);
                edits.cheaper.push(block);
            }
        }
        if raised.is_empty() {
            self.raised.remove(&block);
        }
    }

    /// Whether the landmarks still give lower bounds for a traveller that pays `cell_cost` for a cell.
    pub(super) fn admits(&self, view: &GridView, cell: Node, cell_cost: CellCost) -> bool {
        let mut blocks = self.overlay.partition.blocks_near(cell, margin(view));
        blocks.all(|block| {
            let raised = self.raised.get(&block).and_then(|raised| raised.get(&cell));
            let tabled = raised.copied().unwrap_or_else(|| view.cell_cost(cell));
            CostChange::of_cell_cost(tabled, cell_cost) != CostChange::Decreased
        })
    }
}
