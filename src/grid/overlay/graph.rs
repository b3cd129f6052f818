//! The overlay as a graph: building it, listing its edges, and turning them back into steps.

use std::sync::Arc;

use super::{
    block::Block,
    flood::{Flood, cell_within},
    partition::{Membership, Partition},
};
use crate::{
    grid::{
        cached::CachedGrid,
        expander::GridExpander,
        link_edges::LinkEdges,
        moves::{Move, extend_reversed},
        view::GridView,
    },
    index::{OutgoingEdges, Ready},
    search::{Cost, Node},
    task::map_in_parallel,
};

/// Smaller blocks make a search expand more nodes, and larger ones slow the floods of its ends and of
/// an edit.
const BLOCK_SIDE: u32 = 16;

/// How many blocks are built to estimate the size of all. A prime, so that they form no column.
const SAMPLES: u32 = 31;

#[derive(Clone)]
pub(super) struct Overlay {
    pub partition: Partition,
    pub blocks: Vec<Block>,
    pub links: Arc<LinkEdges>,
    pub keeps_trees: bool,
}

/// About what an overlay will take.
pub(super) struct Estimate {
    pub edge_bytes: usize,
    pub tree_bytes: usize,
}

impl Overlay {
    /// `None` if links are too dense.
    pub fn partition_of(view: &GridView) -> Option<Partition> {
        Partition::new(view.lattice, BLOCK_SIDE).with_links(&view.link_edges, &mut Vec::new())
    }

    pub async fn estimate(view: &GridView, partition: &Partition) -> Estimate {
        let samples = SAMPLES.min(partition.blocks);
        let (mut bytes, mut tree_bytes) = (0, 0);
        for sample in 0..samples {
            let block = (2 * sample + 1) * partition.blocks / (2 * samples);
            let block = Block::build(view, partition, block, true).await;
            bytes += block.bytes();
            tree_bytes += block.tree_bytes();
        }
        let for_all = |bytes: usize| bytes / samples as usize * partition.blocks as usize;
        Estimate {
            edge_bytes: for_all(bytes - tree_bytes),
            tree_bytes: for_all(tree_bytes),
        }
    }

    /// `report` is given the share of the blocks that are done.
    pub async fn build(
        cached: &Ready<CachedGrid>,
        partition: Partition,
        keeps_trees: bool,
        report: impl Fn(f32),
    ) -> Self {
        let (shared, count) = ((cached.clone(), partition.clone()), partition.blocks);
        let work = move |block| {
            let (cached, partition) = shared.clone();
            async move { Block::build(&cached.view, &partition, block as u32, keeps_trees).await }
        };
        let report = |done| report(done as f32 / count as f32);
        Self {
            blocks: map_in_parallel(count as usize, work, report).await,
            partition,
            links: cached.view.link_edges.clone(),
            keeps_trees,
        }
    }

    pub fn bytes(&self) -> usize {
        self.blocks.iter().map(Block::bytes).sum()
    }

    /// Calls `visit` with where each link from a node leads, as the overlay's node and as the view's,
    /// and with its cost. Either end may be closed.
    #[inline(always)]
    pub fn for_each_link(&self, node: Node, mut visit: impl FnMut(Node, Node, Cost)) {
        let (partition, links) = (&self.partition, &self.links.forward);
        if links.is_empty() {
            return;
        }
        let outgoing = partition.cell(node).and_then(|cell| links.get(cell));
        for link in outgoing.into_iter().flatten() {
            let to = partition.node_at(partition.lattice.position(link.to));
            visit(to.expect("every link's ends are nodes"), link.to, link.cost);
        }
    }

    /// Adds the moves of an edge from one node to another. Unless it is a link, it has `crossed` the
    /// block of one of `from`'s memberships, which may be outdated. The steps across such a block, or
    /// one that kept none, are found on `expander`.
    pub fn add_moves(
        &self,
        [from, to]: [Node; 2],
        crossed: Option<(Membership, bool)>,
        expander: &GridExpander,
        flood: &mut Flood,
        moves: &mut Vec<Move>,
    ) {
        let (partition, end) = (&self.partition, self.partition.position(to));
        let Some(((block, index), is_outdated)) = crossed else {
            return moves.push(Move::Link(partition.lattice.node_at(end)));
        };
        let width = partition.width();
        let cell = cell_within(end - partition.corner(block), width);
        let kept = self.blocks[block as usize].directions_back(index, cell, width);
        if let Some(directions) = kept.filter(|_| !is_outdated) {
            return extend_reversed(moves, directions);
        }
        flood.begin(partition, block);
        flood.start_at(partition, partition.position(from), 0);
        flood.run_to_nodes(partition, expander, |_, _| {});
        extend_reversed(moves, flood.directions_back(end));
    }
}

/// An outdated block's edges, and a link with a closed end, are lower bounds, which suits landmarks.
impl OutgoingEdges for Overlay {
    fn nodes(&self) -> usize {
        self.partition.nodes()
    }

    #[inline(always)]
    fn for_each_edge(&self, node: Node, mut visit: impl FnMut(Node, Cost)) {
        let memberships = self.partition.memberships(node);
        for &(block, index) in &*memberships {
            self.blocks[block as usize].prefetch_edges(index);
        }
        for &(block, index) in &*memberships {
            let block = &self.blocks[block as usize];
            for edge in block.edges(index).map(block.unpacker()) {
                visit(edge.to, edge.cost);
            }
        }
        self.for_each_link(node, |to, _, cost| visit(to, cost));
    }
}
