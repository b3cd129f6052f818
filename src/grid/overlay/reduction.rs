//! The overlay as a reduction, for hub labels to be built on.

use super::{ends::EndFloods, flood::Flood, graph::Overlay, partition::Membership};
use crate::{
    grid::{
        cached::CachedGrid,
        expander::{GridExpander, Patch},
        moves::Move,
    },
    index::{
        Adjacency, EdgeLists, Entrance, HubLabels, PathKind, QueryEnds, Ready, Reduction, Side,
    },
    search::{Cost, Node},
    task::yield_now,
};

/// An overlay's labels are about this many times as long as those of the sparsest networks.
const LABEL_LENGTH_RATIO: usize = 4;

/// Working memory for one query on an overlay.
#[derive(Default)]
pub(crate) struct OverlayScratch {
    pub(super) starts: EndFloods,
    pub(super) goals: EndFloods,
    /// For the outdated blocks that a search enters.
    pub(super) floods: Vec<Flood>,
    pub(super) spare: Flood,
    pub(super) entrances: Vec<Entrance>,
    pub(super) nodes: Vec<Node>,
    pub(super) moves: Vec<Move>,
}

/// All goals form one batch.
pub(crate) struct LabelledOverlay {
    overlay: Overlay,
    /// Costs in the network are counted in this.
    unit: Cost,
}

impl LabelledOverlay {
    /// Whether these goals are few enough to connect.
    pub fn can_connect(&self, goals: impl Iterator<Item = Node>) -> bool {
        EndFloods::can_connect(&self.overlay.partition, goals)
    }

    /// Visits each edge from a node, with the block that it crosses unless it is a link.
    fn for_each_edge(
        &self,
        cached: &CachedGrid,
        node: Node,
        mut visit: impl FnMut(Node, Cost, Option<Membership>),
    ) {
        for &(block, index) in &self.overlay.partition.memberships(node) {
            for (to, cost) in self.overlay.blocks[block as usize].edges(index) {
                visit(to, cost, Some((block, index)));
            }
        }
        let is_open = |cell: Node| cached.view.open.get(cell as usize);
        self.overlay.for_each_link(node, |to, cell, cost| {
            if is_open(cell) && self.overlay.partition.cell(node).is_some_and(is_open) {
                visit(to, cost, None);
            }
        });
    }
}

impl Reduction for LabelledOverlay {
    type View = CachedGrid;
    type Scratch = OverlayScratch;
    type Direct = ();
    type Steps<'a> = &'a [Move];

    async fn of(cached: &Ready<CachedGrid>, budget: usize) -> Option<Self> {
        let view = &cached.view;
        let partition = Overlay::partition_of(view)?;
        let directions = if view.is_symmetric() { 1 } else { 2 };
        if !HubLabels::may_fit(partition.nodes() * directions * LABEL_LENGTH_RATIO, budget) {
            return None;
        }
        let overlay = Overlay::build(cached, partition, true, drop).await;
        let is_exact = overlay.blocks.iter().all(|block| block.is_exact);
        is_exact.then(|| Self {
            overlay,
            unit: view.cost_unit(),
        })
    }

    async fn network(&self, cached: &CachedGrid) -> EdgeLists {
        let (mut edges, mut found) = (Adjacency::default(), Vec::new());
        for node in 0..self.overlay.partition.nodes() as Node {
            self.for_each_edge(cached, node, |to, cost, _| {
                found.push((to, cost / self.unit))
            });
            edges.push(found.drain(..));
            if node % 64 == 0 {
                yield_now().await;
            }
        }
        EdgeLists::of(edges, cached.view.is_symmetric()).await
    }

    /// Paths on a grid are exact, so rounded labels are of no use.
    async fn tune(&mut self, _: &CachedGrid, labels: &mut HubLabels, _: usize) -> bool {
        labels.error() == 0
    }

    fn bytes(&self) -> usize {
        self.overlay.bytes()
    }

    fn connect(
        &self,
        batch: &QueryEnds<CachedGrid>,
        side: Side,
        scratch: &mut OverlayScratch,
        entrances: &mut Vec<Entrance>,
    ) {
        let (floods, cells) = match side {
            Side::Start => (&mut scratch.starts, std::slice::from_ref(&batch.start)),
            Side::Goals => (&mut scratch.goals, batch.goals),
        };
        let (partition, no_patch) = (&self.overlay.partition, Patch::default());
        let expander = GridExpander::new(&batch.view.view, &no_patch, side == Side::Goals);
        floods.connect(partition, &expander, cells.iter().copied(), entrances);
        (entrances.iter_mut()).for_each(|(_, cost)| *cost /= self.unit);
    }

    fn direct(
        &self,
        batch: &QueryEnds<CachedGrid>,
        _: &[Entrance],
        best_cost: Cost,
        scratch: &OverlayScratch,
    ) -> Option<(Cost, ())> {
        let start = batch.view.view.lattice.position(batch.start);
        let cost = scratch.goals.cost_at(start)? / self.unit;
        (cost <= best_cost).then_some((cost, ()))
    }

    fn unpack<'a>(
        &self,
        batch: &QueryEnds<CachedGrid>,
        _: PathKind<()>,
        nodes: &mut Vec<u32>,
        scratch: &'a mut OverlayScratch,
    ) -> (usize, &'a [Move]) {
        let (view, partition) = (&batch.view.view, &self.overlay.partition);
        let (lattice, no_patch, moves) = (&view.lattice, Patch::default(), &mut scratch.moves);
        let expander = GridExpander::new(view, &no_patch, false);
        let [first, last] = [nodes.first(), nodes.last()]
            .map(|node| node.map_or(lattice.position(batch.start), |&it| partition.position(it)));
        moves.clear();
        scratch.starts.add_steps_to(first, moves);
        for &hop in nodes.array_windows() {
            let mut cheapest = (Cost::MAX, None);
            self.for_each_edge(batch.view, hop[0], |to, cost, crossed| {
                if to == hop[1] {
                    cheapest = cheapest.min((cost, crossed));
                }
            });
            let crossed = cheapest.1.map(|membership| (membership, false));
            (self.overlay).add_moves(hop, crossed, &expander, &mut scratch.spare, moves);
        }
        let tail = moves.len();
        scratch.goals.add_steps_from(last, moves);
        let goal = Move::end(lattice, &moves[tail..], lattice.node_at(last));
        let index = batch.goals.iter().position(|&each| each == goal);
        (index.expect("the goals' floods began there"), moves)
    }
}
