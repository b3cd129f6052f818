//! Shrinking a waypoint graph to its junctions.
//!
//! A node is removed by joining its neighbours with shortcuts, those with the fewest first. Dead ends,
//! the bends of a street and simple junctions go at no cost in edges; busier ones go only until the
//! *core* that is left is small enough to label. A removed node keeps its edges, all of which lead up
//! towards the core.

use smallvec::SmallVec;

use super::hubs::Adjacency;
use crate::{
    search::{Cost, Node},
    task::yield_now,
    waypoints::GraphView,
};

/// Up to the first of these, removing a node adds no edges. Past the second, it adds too many.
const NEIGHBOURS: [usize; 2] = [3, 8];

/// About what the labels of a core node take, in each direction, on a city with no fast roads.
const BYTES_A_LABEL: usize = 3000;

/// The neighbours of a node with more edges than this stay, since each removal would search its list.
const BUSIEST: usize = 64;

const DIRECT: Node = Node::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Shortcut {
    pub other: Node,
    /// The removed node that it passes, or [`DIRECT`] for an edge of the graph itself.
    middle: Node,
    pub cost: Cost,
}

/// Both ways between a node and one neighbour: out, then in.
type Pair = (Node, [Option<(Cost, Node)>; 2]);

pub(crate) struct Contraction {
    /// The edges out of each node and, unless the graph is symmetric, into it.
    pub sides: Vec<Adjacency<Shortcut>>,
    /// The nodes that stay.
    pub core: Vec<Node>,
}

struct Remaining(Vec<SmallVec<[Pair; 3]>>);

impl Remaining {
    /// Adds a way from one node to another, unless there is a cheaper one.
    fn join(&mut self, from: Node, to: Node, way: (Cost, Node)) {
        for (node, other, side) in [(from, to, 0), (to, from, 1)] {
            let pairs = &mut self.0[node as usize];
            let index = pairs
                .iter()
                .position(|pair| pair.0 == other)
                .unwrap_or_else(|| {
                    pairs.push((other, [None; 2]));
                    pairs.len() - 1
                });
            let known = &mut pairs[index].1[side];
            *known = Some(known.map_or(way, |known| if way.0 < known.0 { way } else { known }));
        }
    }

    /// Whether two edges lead from one node to another for less than `cost`.
    fn has_way_round(&self, from: Node, to: Node, cost: Cost) -> bool {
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

    fn is_removable(&self, node: Node, most: usize) -> bool {
        let pairs = &self.0[node as usize];
        pairs.len() <= most
            && pairs
                .iter()
                .all(|pair| self.0[pair.0 as usize].len() <= BUSIEST)
    }

    fn remove(&mut self, node: Node) {
        let pairs = self.0[node as usize].clone();
        for &(other, _) in &pairs {
            self.0[other as usize].retain(|pair| pair.0 != node);
        }
        for &(from, [_, into]) in &pairs {
            for &(to, [out, _]) in pairs.iter().filter(|pair| pair.0 != from) {
                if let (Some(into), Some(out)) = (into, out)
                    && !self.has_way_round(from, to, into.0 + out.0)
                {
                    self.join(from, to, (into.0 + out.0, node));
                }
            }
        }
    }
}

impl Contraction {
    /// `None` if the graph has a node so busy that it is no road network.
    pub async fn of(view: &GraphView, unit: f32, budget: usize) -> Option<Self> {
        let nodes = view.nodes() as Node;
        let mut remaining = Remaining(vec![SmallVec::new(); view.nodes()]);
        for from in 0..nodes {
            if view
                .edges(from, false)
                .len()
                .max(view.edges(from, true).len())
                > BUSIEST * BUSIEST
            {
                return None;
            }
            for &(to, cost) in view.edges(from, false).iter().filter(|edge| edge.0 != from) {
                remaining.join(from, to, ((cost * unit) as Cost, DIRECT));
            }
            if from % 512 == 0 {
                yield_now().await;
            }
        }
        let mut is_removed = vec![false; view.nodes()];
        // The simplest go first, so that a junction's dead ends are gone before it is judged.
        let sides = if view.is_symmetric().await { 1 } else { 2 };
        let mut left = view.nodes();
        for most in 1..=NEIGHBOURS[1] {
            if most > NEIGHBOURS[0] && left * sides <= budget / BYTES_A_LABEL {
                break;
            }
            let mut pending: std::collections::VecDeque<Node> = (0..nodes).collect();
            for tried in 0usize.. {
                let Some(node) = pending.pop_front() else {
                    break;
                };
                if !is_removed[node as usize] && remaining.is_removable(node, most) {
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
        let mut sides = vec![Adjacency::default(); 2];
        for pairs in remaining.0.chunks(2048) {
            for (side, edges) in sides.iter_mut().enumerate() {
                let shortcut = |&(other, ways): &Pair| {
                    ways[side].map(|(cost, middle)| Shortcut {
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
        if (0..nodes).all(|node| sides[0].of(node) == sides[1].of(node)) {
            sides.pop();
        }
        sides.iter_mut().for_each(Adjacency::shrink_to_fit);
        let core = (0..nodes)
            .filter(|&node| !is_removed[node as usize])
            .collect();
        Some(Self { sides, core })
    }

    pub fn bytes(&self) -> usize {
        self.sides.iter().map(Adjacency::bytes).sum::<usize>() + self.core.len() * 4
    }

    /// The edges out of a node, or into it.
    #[inline]
    pub fn edges(&self, node: Node, backward: bool) -> &[Shortcut] {
        self.sides[usize::from(backward) % self.sides.len()].of(node)
    }

    /// Adds to `hops` each waypoint after `from` on the shortcut to `to`, with its edge's cost. The
    /// shortcut is listed at `to` if `backward`, and otherwise at `from`.
    pub fn unpack(
        &self,
        view: &GraphView,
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
                DIRECT => hops.extend(view.edges(from, false).iter().find(|edge| edge.0 == to)),
                middle => pending.extend([(middle, to, false), (from, middle, true)]),
            }
        }
    }
}
