//! Contraction of a sparse graph to its core, as in contraction hierarchies (Geisberger, Sanders,
//! Schultes and Delling, 2008).
//!
//! A node is removed by joining its neighbours with shortcuts, those of lowest degree first. Dead
//! ends, chains and simple junctions go without adding edges. Nodes of higher degree go only until
//! the *core* that is left is small enough to label. A removed node keeps its edges, all of which
//! lead up towards the core.

use smallvec::SmallVec;

use super::adjacency::Adjacency;
use crate::{
    search::{Cost, Node},
    task::yield_now,
};

/// Removing a node with up to this many neighbours adds no edges.
const MAX_FREE_DEGREE: usize = 3;

/// Removing a node with more neighbours than this adds too many edges.
const MAX_REMOVED_DEGREE: usize = 8;

/// The neighbours of a node with more edges than this stay, since each removal would scan its list.
const MAX_NEIGHBOUR_DEGREE: usize = 64;

/// About what a core node's label takes, in each direction, on a city with no fast roads.
const BYTES_PER_LABEL: usize = 3000;

const DIRECT: Node = Node::MAX;

/// A graph that can be contracted.
pub(crate) trait SparseGraph: Sync {
    fn nodes(&self) -> usize;

    /// The far end and the cost of each edge out of `node`, or into it.
    fn edges(&self, node: Node, backward: bool) -> &[(Node, f32)];
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shortcut {
    pub other: Node,
    /// The removed node that it passes, or [`DIRECT`] for an edge of the graph itself.
    middle: Node,
    pub cost: Cost,
}

/// A neighbour, and the cost and middle node of the edge to it and of the edge from it.
type Pair = (Node, [Option<(Cost, Node)>; 2]);

pub(crate) struct Contraction {
    /// The edges out of each node and, unless the graph is symmetric, into it.
    pub directions: Vec<Adjacency<Shortcut>>,
    /// The nodes that stay.
    pub core: Vec<Node>,
}

/// The graph as it is being contracted.
struct Remaining(Vec<SmallVec<[Pair; 3]>>);

impl Remaining {
    /// Adds an edge from one node to another, unless there is a cheaper one.
    fn join(&mut self, from: Node, to: Node, edge: (Cost, Node)) {
        for (node, other, direction) in [(from, to, 0), (to, from, 1)] {
            let pairs = &mut self.0[node as usize];
            let index = pairs
                .iter()
                .position(|pair| pair.0 == other)
                .unwrap_or_else(|| {
                    pairs.push((other, [None; 2]));
                    pairs.len() - 1
                });
            let known = &mut pairs[index].1[direction];
            *known = Some(known.map_or(edge, |known| if edge.0 < known.0 { edge } else { known }));
        }
    }

    /// The witness search: whether two edges lead from one node to another for less than `cost`.
    fn has_witness(&self, from: Node, to: Node, cost: Cost) -> bool {
        let arrivals = &self.0[to as usize];
        self.0[from as usize].iter().any(|&(via, [out, _])| {
            let onward = arrivals
                .iter()
                .find(|pair| pair.0 == via)
                .and_then(|pair| pair.1[1]);
            out.zip(onward)
                .is_some_and(|(out, onward)| out.0 + onward.0 < cost)
        })
    }

    fn is_removable(&self, node: Node, max_degree: usize) -> bool {
        let pairs = &self.0[node as usize];
        pairs.len() <= max_degree
            && pairs
                .iter()
                .all(|pair| self.0[pair.0 as usize].len() <= MAX_NEIGHBOUR_DEGREE)
    }

    fn remove(&mut self, node: Node) {
        let pairs = self.0[node as usize].clone();
        for &(other, _) in &pairs {
            self.0[other as usize].retain(|pair| pair.0 != node);
        }
        for &(from, [_, into]) in &pairs {
            for &(to, [out, _]) in pairs.iter().filter(|pair| pair.0 != from) {
                if let (Some(into), Some(out)) = (into, out)
                    && !self.has_witness(from, to, into.0 + out.0)
                {
                    self.join(from, to, (into.0 + out.0, node));
                }
            }
        }
    }
}

impl Contraction {
    /// `unit` is the number of integer units in a cost of 1, and `budget` the bytes that labels on
    /// the core may take. `None` if a node's degree is so high that the graph is nothing like a
    /// road network.
    pub async fn of(
        graph: &impl SparseGraph,
        is_symmetric: bool,
        unit: f32,
        budget: usize,
    ) -> Option<Self> {
        let nodes = graph.nodes() as Node;
        let mut remaining = Remaining(vec![SmallVec::new(); graph.nodes()]);
        for from in 0..nodes {
            if graph
                .edges(from, false)
                .len()
                .max(graph.edges(from, true).len())
                > MAX_NEIGHBOUR_DEGREE * MAX_NEIGHBOUR_DEGREE
            {
                return None;
            }
            for &(to, cost) in graph
                .edges(from, false)
                .iter()
                .filter(|edge| edge.0 != from)
            {
                remaining.join(from, to, ((cost * unit) as Cost, DIRECT));
            }
            if from % 512 == 0 {
                yield_now().await;
            }
        }
        let mut is_removed = vec![false; graph.nodes()];
        let directions = if is_symmetric { 1 } else { 2 };
        let mut left = graph.nodes();
        // Low degrees go first, so that the dead ends of a junction no longer count towards its own.
        for max_degree in 1..=MAX_REMOVED_DEGREE {
            if max_degree > MAX_FREE_DEGREE && left * directions <= budget / BYTES_PER_LABEL {
                break;
            }
            let mut pending: std::collections::VecDeque<Node> = (0..nodes).collect();
            for tried in 0usize.. {
                let Some(node) = pending.pop_front() else {
                    break;
                };
                if !is_removed[node as usize] && remaining.is_removable(node, max_degree) {
                    is_removed[node as usize] = true;
                    remaining.remove(node);
                    left -= 1;
                    pending.extend(remaining.0[node as usize].iter().map(|pair| pair.0));
                }
                if tried.is_multiple_of(128) {
                    yield_now().await;
                }
            }
        }
        let mut directions = vec![Adjacency::default(); 2];
        for pairs in remaining.0.chunks(2048) {
            for (direction, edges) in directions.iter_mut().enumerate() {
                let shortcut = |&(other, both): &Pair| {
                    both[direction].map(|(cost, middle)| Shortcut {
                        other,
                        middle,
                        cost,
                    })
                };
                pairs
                    .iter()
                    .for_each(|pairs| edges.push(pairs.iter().filter_map(shortcut)));
            }
            yield_now().await;
        }
        if (0..nodes).all(|node| directions[0].of(node) == directions[1].of(node)) {
            directions.pop();
        }
        directions.iter_mut().for_each(Adjacency::shrink_to_fit);
        let core = (0..nodes)
            .filter(|&node| !is_removed[node as usize])
            .collect();
        Some(Self { directions, core })
    }

    pub fn bytes(&self) -> usize {
        self.directions.iter().map(Adjacency::bytes).sum::<usize>() + self.core.len() * 4
    }

    /// The edges out of a node, or into it.
    #[inline]
    pub fn edges(&self, node: Node, backward: bool) -> &[Shortcut] {
        self.directions[usize::from(backward) % self.directions.len()].of(node)
    }

    /// Adds to `hops` each node after `from` on the shortcut to `to`, with its edge's cost. The
    /// shortcut is listed at `to` if `backward`, and otherwise at `from`.
    pub fn unpack(
        &self,
        graph: &impl SparseGraph,
        from: Node,
        to: Node,
        backward: bool,
        hops: &mut Vec<(Node, f32)>,
    ) {
        let mut pending: SmallVec<[_; 32]> = smallvec::smallvec![(from, to, backward)];
        while let Some((from, to, backward)) = pending.pop() {
            let (at, other) = if backward { (to, from) } else { (from, to) };
            let shortcut = self
                .edges(at, backward)
                .iter()
                .find(|edge| edge.other == other);
            match shortcut.expect("a shortcut's parts are kept").middle {
                DIRECT => hops.extend(graph.edges(from, false).iter().find(|edge| edge.0 == to)),
                middle => pending.extend([(middle, to, false), (from, middle, true)]),
            }
        }
    }
}
