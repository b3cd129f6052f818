//! The graph that an index is built on.

use super::adjacency::Adjacency;
use crate::search::{Cost, Graph, Neighbours, Node, OpenListKind, Via};

/// A weighted graph to build landmarks or hub labels on: a [`Reduction`](super::Reduction)'s, or
/// the whole of a view.
pub(crate) trait Network: Send + Sync {
    fn nodes(&self) -> usize;

    /// Whether every edge has a reverse edge of the same cost, so that one direction serves for both.
    fn is_symmetric(&self) -> bool;

    /// Whether any edge leaves `node`.
    fn has_edges(&self, node: Node) -> bool;

    /// The edges, to search. `backward` is never asked of a symmetric network.
    fn graph(&self, backward: bool) -> impl Graph + Send;

    /// The fastest open list for Dijkstra's algorithm on it.
    fn open_list(&self) -> OpenListKind {
        OpenListKind::EXACT
    }

    /// How many directions an index must store: forward, and backward unless that is the same.
    fn directions(&self) -> usize {
        if self.is_symmetric() { 1 } else { 2 }
    }
}

/// The edges out of each node and, unless the network is symmetric, the edges into it.
pub(crate) struct EdgeLists(pub Vec<Adjacency<(Node, Cost)>>);

impl EdgeLists {
    /// From the edges out of each node.
    pub async fn of(edges: Adjacency<(Node, Cost)>, is_symmetric: bool) -> Self {
        if is_symmetric {
            return Self(vec![edges]);
        }
        let reversed = edges.reversed().await;
        Self(vec![edges, reversed])
    }
}

impl Network for EdgeLists {
    fn nodes(&self) -> usize {
        self.0[0].nodes()
    }

    fn is_symmetric(&self) -> bool {
        self.0.len() == 1
    }

    fn has_edges(&self, node: Node) -> bool {
        !self.0[0].of(node).is_empty()
    }

    fn graph(&self, backward: bool) -> impl Graph + Send {
        &self.0[usize::from(backward)]
    }
}

impl Graph for &Adjacency<(Node, Cost)> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        for &(to, edge_cost) in self.of(node) {
            neighbours.offer(to, cost + edge_cost, Via::EDGE, node);
        }
    }
}
