//! Hub labels on the core of a waypoint graph, and the query that joins two waypoints to them.

use super::view::GraphView;
use crate::{
    index::{Adjacency, Contraction, Entrance, HubLabels, LabelScratch, Network, Progress},
    search::{Cost, Graph, Neighbours, NoGoal, Node, OpenListKind, Search, Via},
    task::yield_now,
};

/// A route is trusted if it costs this many times what rounding in the labels can hide.
const LEAST_ACCURACY: Cost = 1 << 18;

const OUTSIDE: u32 = u32::MAX;

pub(crate) struct CoreLabels {
    contraction: Contraction,
    /// By waypoint, its number in the core.
    numbers: Vec<u32>,
    /// By core node: where each of its edges leads, and that edge's number in `streets`.
    junctions: Adjacency<(Node, u32)>,
    /// The waypoints along each edge of the core, with their edges' costs.
    streets: Adjacency<(Node, f32)>,
    labels: HubLabels,
}

/// What the labels make of a question.
pub(crate) enum LabelResult {
    /// The index of the goal that is cheapest to reach.
    Found(usize),
    Unreachable,
    /// The route is too short, or its way to the core too long, for the labels' precision.
    Unsure,
}

/// The edges that lead from a removed node up to the core.
struct Upward<'a> {
    index: &'a CoreLabels,
    backward: bool,
}

impl Graph for Upward<'_> {
    #[inline]
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        if self.index.numbers[node as usize] == OUTSIDE {
            for edge in self.index.contraction.edges(node, self.backward) {
                neighbours.offer(edge.other, cost + edge.cost, Via::EDGE, node);
            }
        }
    }
}

impl CoreLabels {
    pub(crate) async fn build(
        view: &GraphView,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let contraction = Contraction::of(view, view.unit([]), budget).await?;
        let core = &contraction.core;
        let mut numbers = vec![OUTSIDE; view.nodes()];
        (0..)
            .zip(core)
            .for_each(|(number, &node)| numbers[node as usize] = number);
        let mut network = Network(vec![Adjacency::default(); contraction.sides.len()]);
        let (mut junctions, mut streets, mut hops) =
            (Adjacency::default(), Adjacency::default(), Vec::new());
        for (index, &node) in core.iter().enumerate() {
            for (side, edges) in network.0.iter_mut().enumerate() {
                edges.push(
                    contraction
                        .edges(node, side == 1)
                        .iter()
                        .map(|edge| (numbers[edge.other as usize], edge.cost)),
                );
            }
            junctions.push(contraction.edges(node, false).iter().map(|edge| {
                contraction.unpack(view, node, edge.other, false, &mut hops);
                streets.push(hops.drain(..));
                (numbers[edge.other as usize], streets.nodes() as u32 - 1)
            }));
            if index % 64 == 0 {
                yield_now().await;
            }
        }
        streets.shrink_to_fit();
        junctions.shrink_to_fit();
        let spent = contraction.bytes() + numbers.len() * 4 + junctions.bytes() + streets.bytes();
        let labels = HubLabels::build(
            &network,
            |number| number,
            budget.checked_sub(spent)?,
            progress,
        )
        .await?;
        Some(Self {
            contraction,
            numbers,
            junctions,
            streets,
            labels,
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.contraction.bytes()
            + self.numbers.len() * 4
            + self.junctions.bytes()
            + self.streets.bytes()
            + self.labels.bytes()
    }

    /// Searches up from `ends`, and sets `entrances` to where that meets the core. Returns whether the
    /// labels can take them.
    fn climb(
        &self,
        search: &mut Search,
        ends: impl Iterator<Item = Node>,
        backward: bool,
        entrances: &mut Vec<Entrance>,
    ) -> bool {
        search.reset(self.numbers.len(), OpenListKind::EXACT);
        search.keep_explored();
        ends.for_each(|end| search.start_at(end, 0));
        search.run(
            &mut Upward {
                index: self,
                backward,
            },
            &NoGoal,
            u32::MAX,
        );
        let entrance =
            |&node: &Node| Some((self.numbers[node as usize], search.records().cost(node)?));
        entrances.clear();
        entrances.extend(
            search
                .explored()
                .iter()
                .filter_map(entrance)
                .filter(|entrance| entrance.0 != OUTSIDE),
        );
        entrances.iter().all(|&(_, cost)| self.labels.admits(cost))
    }

    /// Sets [`LabelScratch::hops`] to the cheapest route on `indexed_view`, the view that was labelled, to any of `goals`.
    pub fn route(
        &self,
        indexed_view: &GraphView,
        start: Node,
        mut goals: impl Iterator<Item = Node> + Clone,
        scratch: &mut LabelScratch,
        [up, down]: [&mut Search; 2],
    ) -> LabelResult {
        if !(self.climb(up, [start].into_iter(), false, &mut scratch.starts)
            && self.climb(down, goals.clone(), true, &mut scratch.goals))
        {
            return LabelResult::Unsure;
        }
        self.labels.fetch(&scratch.starts, &scratch.goals);
        self.labels
            .scan_forward(&mut scratch.hub_distances, &scratch.starts);
        let through_core = self
            .labels
            .scan_backward(&scratch.hub_distances, &scratch.goals);
        let through =
            |&node: &Node| Some((up.records().cost(node)? + down.records().cost(node)?, node));
        let below_core = down.explored().iter().filter_map(through).min();
        scratch.names.clear();
        let (top, bottom) = match (through_core, below_core) {
            (None, None) => return LabelResult::Unreachable,
            (meeting, Some((cost, node)))
                if meeting.is_none_or(|meeting| cost <= meeting.cost + cost / LEAST_ACCURACY) =>
            {
                (node, node)
            }
            (Some(meeting), _) if meeting.cost / LEAST_ACCURACY >= self.labels.error() => {
                self.labels.route(meeting, &mut scratch.names);
                let waypoint = |index: usize| self.contraction.core[scratch.names[index] as usize];
                (waypoint(0), waypoint(scratch.names.len() - 1))
            }
            _ => return LabelResult::Unsure,
        };

        let hops = &mut scratch.hops;
        hops.clear();
        let climbed: smallvec::SmallVec<[Node; 32]> = up.ancestry(top).collect();
        for pair in climbed.windows(2).rev() {
            self.contraction
                .unpack(indexed_view, pair[1], pair[0], false, hops);
        }
        for pair in scratch.names.windows(2) {
            let street = self
                .junctions
                .of(pair[0])
                .iter()
                .find(|edge| edge.0 == pair[1]);
            hops.extend_from_slice(
                self.streets
                    .of(street.expect("labels follow the core's edges").1),
            );
        }
        let goal = down.ancestry(bottom).reduce(|from, to| {
            self.contraction.unpack(indexed_view, from, to, true, hops);
            to
        });
        goals
            .position(|node| Some(node) == goal)
            .map_or(LabelResult::Unsure, LabelResult::Found)
    }
}
