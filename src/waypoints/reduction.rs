//! The core that is left after contraction, as a reduction for hub labels to be built on.
//!
//! Each end is connected to it by an upward search, as in a contraction hierarchy.

use smallvec::SmallVec;

use super::cached::CachedGraph;
use crate::{
    index::{
        Adjacency, Contraction, EdgeLists, Entrance, MIN_ACCURACY, PathKind, QueryEnds, Reduction,
        Side,
    },
    search::{Cost, Graph, Neighbours, NoGoal, Node, OpenListKind, Search, Via},
    task::yield_now,
};

/// The core number of a waypoint that has been contracted.
const CONTRACTED: u32 = u32::MAX;

pub(crate) struct ContractedCore {
    contraction: Contraction,
    /// By waypoint, its number in the core.
    numbers: Vec<u32>,
    /// By core node: where each of its edges leads, and that edge's number in `unpacked_edges`.
    edges: Adjacency<(Node, u32)>,
    /// The waypoints along each edge of the core, with their edges' costs.
    unpacked_edges: Adjacency<(Node, f32)>,
}

#[derive(Default)]
pub(crate) struct CoreScratch {
    from_start: Search,
    from_goals: Search,
    hops: Vec<(Node, f32)>,
}

/// The edges that lead from a contracted node up to the core.
struct Upward<'a> {
    core: &'a ContractedCore,
    backward: bool,
}

impl Graph for Upward<'_> {
    #[inline]
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        if self.core.numbers[node as usize] == CONTRACTED {
            for edge in self.core.contraction.edges(node, self.backward) {
                neighbours.offer(edge.other, cost + edge.cost, Via::EDGE, node);
            }
        }
    }
}

impl Reduction for ContractedCore {
    type View = CachedGraph;
    type Scratch = CoreScratch;
    /// The waypoint where the two upward searches meet.
    type Direct = Node;
    /// A waypoint after the start, and the cost of the edge to it.
    type Steps<'a> = &'a [(Node, f32)];

    async fn of(cached: &CachedGraph, budget: usize) -> Option<Self> {
        let view = &cached.view;
        let is_symmetric = view.is_symmetric().await;
        let contraction = Contraction::of(view, is_symmetric, view.unit([]), budget).await?;
        let mut numbers = vec![CONTRACTED; view.nodes()];
        for (number, &node) in (0..).zip(&contraction.core) {
            numbers[node as usize] = number;
        }
        let mut edges = Adjacency::default();
        let mut unpacked_edges = Adjacency::default();
        let mut hops = Vec::new();
        for nodes in contraction.core.chunks(64) {
            for &node in nodes {
                edges.push(contraction.edges(node, false).iter().map(|edge| {
                    contraction.unpack(view, node, edge.other, false, &mut hops);
                    unpacked_edges.push(hops.drain(..));
                    (
                        numbers[edge.other as usize],
                        unpacked_edges.nodes() as u32 - 1,
                    )
                }));
            }
            yield_now().await;
        }
        edges.shrink_to_fit();
        unpacked_edges.shrink_to_fit();
        Some(Self {
            contraction,
            numbers,
            edges,
            unpacked_edges,
        })
    }

    async fn network(&self, _: &CachedGraph) -> EdgeLists {
        let mut directions = vec![Adjacency::default(); self.contraction.directions.len()];
        for nodes in self.contraction.core.chunks(1024) {
            for (edges, shortcuts) in directions.iter_mut().zip(&self.contraction.directions) {
                for &node in nodes {
                    let shortcuts = shortcuts.of(node).iter();
                    edges
                        .push(shortcuts.map(|edge| (self.numbers[edge.other as usize], edge.cost)));
                }
            }
            yield_now().await;
        }
        EdgeLists(directions)
    }

    fn bytes(&self) -> usize {
        self.contraction.bytes()
            + self.numbers.len() * 4
            + self.edges.bytes()
            + self.unpacked_edges.bytes()
    }

    /// One upward search connects all the goals.
    fn connect(
        &self,
        batch: &QueryEnds<CachedGraph>,
        side: Side,
        scratch: &mut CoreScratch,
        entrances: &mut Vec<Entrance>,
    ) {
        let (search, sources) = match side {
            Side::Start => (&mut scratch.from_start, &[batch.start][..]),
            Side::Goals => (&mut scratch.from_goals, batch.goals),
        };
        search.reset(self.numbers.len(), OpenListKind::EXACT);
        search.keep_explored();
        sources.iter().for_each(|&node| search.start_at(node, 0));
        let mut upward = Upward {
            core: self,
            backward: side == Side::Goals,
        };
        search.run(&mut upward, &NoGoal, u32::MAX);
        let entrance = |&node: &Node| {
            let number =
                Some(self.numbers[node as usize]).filter(|&number| number != CONTRACTED)?;
            Some((number, search.records().cost(node)?))
        };
        entrances.extend(search.explored().iter().filter_map(entrance));
    }

    /// The upward searches may meet below the core. That path wins a near tie, since its cost is
    /// exact and the labels' is rounded down.
    fn direct(
        &self,
        _: &QueryEnds<CachedGraph>,
        _: &[Entrance],
        best_cost: Cost,
        scratch: &CoreScratch,
    ) -> Option<(Cost, Node)> {
        let (up, down) = (scratch.from_start.records(), scratch.from_goals.records());
        let through = |&node: &Node| Some((up.cost(node)? + down.cost(node)?, node));
        let cheapest = scratch
            .from_goals
            .explored()
            .iter()
            .filter_map(through)
            .min();
        cheapest.filter(|&(cost, _)| cost - cost / MIN_ACCURACY <= best_cost)
    }

    fn unpack<'a>(
        &self,
        batch: &QueryEnds<CachedGraph>,
        kind: PathKind<Node>,
        numbers: &mut Vec<u32>,
        scratch: &'a mut CoreScratch,
    ) -> (usize, &'a [(Node, f32)]) {
        let (view, contraction) = (&batch.view.view, &self.contraction);
        let [top_of_start, top_of_goal] = match kind {
            PathKind::Direct(node) => [node; 2],
            PathKind::Network => {
                [0, numbers.len() - 1].map(|at| contraction.core[numbers[at] as usize])
            }
            PathKind::Straight => unreachable!("no batch is straight"),
        };
        let hops = &mut scratch.hops;
        hops.clear();
        let upward: SmallVec<[Node; 32]> = scratch.from_start.ancestry(top_of_start).collect();
        for pair in upward.windows(2).rev() {
            contraction.unpack(view, pair[1], pair[0], false, hops);
        }
        for pair in numbers.windows(2) {
            let edge = self.edges.of(pair[0]).iter().find(|edge| edge.0 == pair[1]);
            let &(_, edge) = edge.expect("labels follow the core's edges");
            hops.extend_from_slice(self.unpacked_edges.of(edge));
        }
        let mut at = top_of_goal;
        for next in scratch.from_goals.ancestry(top_of_goal).skip(1) {
            contraction.unpack(view, at, next, true, hops);
            at = next;
        }
        let goal = batch.goals.iter().position(|&goal| goal == at);
        (goal.expect("the backward search began at a goal"), hops)
    }
}
