//! The overlay as a graph: building it, crossing its blocks, and following its links.

use std::sync::Arc;

use super::{
    block::{Block, BlockLane, Entry},
    flood::{Flood, way_to_root},
    lanes::{LANES, Lanes, UNREACHED},
    partition::{BlockId, Cell, MAX_SIDES, Partition, SideId},
};
use crate::{
    grid::{
        cached::CachedGrid,
        expander::GridExpander,
        link_edges::LinkEdges,
        moves::{Move, extend_reversed},
        view::GridView,
    },
    index::Ready,
    search::Node,
    task::map_in_parallel,
};

/// How many blocks are built to estimate the size of all. A prime, so that they form no column.
const SAMPLES: u32 = 31;

#[derive(Clone)]
pub(super) struct Overlay {
    pub partition: Partition,
    /// As many of the first as the budget allows. A block with no table is flooded whenever it is crossed.
    pub blocks: Vec<Option<Block>>,
    pub links: Arc<LinkEdges>,
    /// How many of the first blocks keep their trees.
    pub trees: usize,
}

/// About what a block will take.
pub(super) struct Estimate {
    pub table_bytes: usize,
    pub tree_bytes: usize,
}

/// Working memory for crossing a block.
pub(super) struct Crossing {
    pub entries: Vec<Entry>,
    /// By the index of a side, as [`Self::run`] left them.
    pub costs: [Lanes; MAX_SIDES],
    flood: Box<Flood>,
}

impl Default for Crossing {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            costs: [[UNREACHED; LANES]; MAX_SIDES],
            flood: Box::default(),
        }
    }
}

#[inline(always)]
pub(super) fn cell_of(partition: &Partition, block: BlockId, lane: BlockLane) -> Cell {
    (partition.cell(block, lane / LANES, lane % LANES)).expect("no spare lane is ever reached")
}

impl Crossing {
    /// Finds the costs of a block's sides from the entries: by `table`, or else on `cells`.
    #[inline(always)]
    pub fn run(
        &mut self,
        partition: &Partition,
        block: BlockId,
        table: Option<&Block>,
        cells: &GridExpander,
    ) {
        match table {
            Some(table) => table.cross(&mut self.entries, &mut self.costs),
            None => {
                self.flood.begin(partition, block, cells, false);
                self.flood_on(partition);
            }
        }
    }

    /// Goes on from more entries, in a block that has just been flooded.
    pub fn flood_on(&mut self, partition: &Partition) {
        let block = self.flood.block;
        for &(lane, cost) in &self.entries {
            self.flood.add_source(cell_of(partition, block, lane), cost);
        }
        self.flood.run();
        for index in 0..partition.side_count(block) {
            self.costs[index] = self.flood.side(partition, index);
        }
    }

    /// Adds the steps of the cheapest way across a block.
    pub fn add_steps(
        &mut self,
        partition: &Partition,
        block: BlockId,
        table: Option<&Block>,
        cells: &GridExpander,
        lanes: [BlockLane; 2],
        moves: &mut Vec<Move>,
    ) {
        let [from, to] = lanes.map(|lane| cell_of(partition, block, lane));
        if let Some(tree) = table.and_then(|table| table.tree(lanes[0])) {
            return extend_reversed(moves, way_to_root(tree, to));
        }
        if from != to {
            self.flood.begin(partition, block, cells, false);
            self.flood.add_source(from, 0.0);
            self.flood.run();
            extend_reversed(moves, self.flood.way_back(to));
        }
    }
}

impl Overlay {
    pub async fn estimate(view: &GridView, partition: &Partition) -> Estimate {
        let samples = SAMPLES.min(partition.blocks);
        let (mut table_bytes, mut tree_bytes) = (0, 0);
        for sample in 0..samples {
            let block = (2 * sample + 1) * partition.blocks / (2 * samples);
            if let Some(block) = Block::build(view, partition, block, true).await {
                table_bytes += block.table_bytes();
                tree_bytes += block.tree_bytes();
            }
        }
        Estimate {
            table_bytes: table_bytes / samples as usize + size_of::<Block>(),
            tree_bytes: tree_bytes / samples as usize,
        }
    }

    /// With tables, and trees, for so many of the first blocks. `report` is given the share of them that are done.
    pub async fn build(
        cached: &Ready<CachedGrid>,
        partition: Partition,
        [tables, trees]: [usize; 2],
        report: impl Fn(f32),
    ) -> Self {
        let shared = (cached.clone(), partition.clone());
        let work = move |block| {
            let (cached, partition) = shared.clone();
            async move { Block::build(&cached.view, &partition, block as u32, block < trees).await }
        };
        let report = |done| report(done as f32 / tables.max(1) as f32);
        Self {
            blocks: map_in_parallel(tables, work, report).await,
            partition,
            links: cached.view.link_edges.clone(),
            trees,
        }
    }

    fn block_bytes(block: &Option<Block>) -> usize {
        size_of::<Block>()
            + block
                .as_ref()
                .map_or(0, |it| it.table_bytes() + it.tree_bytes())
    }

    pub fn bytes(&self) -> usize {
        self.blocks.iter().map(Self::block_bytes).sum()
    }

    /// Gives up its trees, and then tables, until it takes no more than `budget` bytes.
    pub fn shrink_to(&mut self, budget: usize) {
        let mut excess = self.bytes().saturating_sub(budget);
        while excess > 0 && self.trees > 0 {
            self.trees -= 1;
            excess = excess.saturating_sub(
                self.blocks[self.trees]
                    .as_mut()
                    .map_or(0, Block::drop_trees),
            );
        }
        let mut bytes = 0;
        self.blocks.retain(|block| {
            bytes += Self::block_bytes(block);
            bytes <= budget
        });
    }

    #[inline(always)]
    pub fn table(&self, block: BlockId) -> Option<&Block> {
        self.blocks.get(block as usize)?.as_ref()
    }

    /// The links from a lane: where each leads, as the view's node and as a lane of a side,
    /// and its cost. Either end may be closed.
    pub fn links_at(
        &self,
        side: SideId,
        lane: usize,
    ) -> impl Iterator<Item = (Node, (SideId, usize), f64)> {
        let links = &self.links.forward;
        let own = (self.partition.node_on(side, lane)).and_then(|node| links.get(node));
        own.into_iter().flatten().map(|link| {
            let end = self
                .partition
                .link_end(link.to)
                .expect("every link's ends have lanes");
            (link.to, end, link.cost as f64)
        })
    }
}
