//! A shortest-path tree, however it is stored.

use super::{
    dijkstra_map::{Hop, Reached},
    path_shape::KeptHop,
};
use crate::{model::LinkId, search::Node};

/// A cost and a parent for each node that a search reached.
pub(crate) trait NodeTree {
    fn get(&self, node: Node) -> Option<Reached>;

    /// The cheapest of `nodes` that was reached. Of equals it is never a descendant of another, so that
    /// going from parent to parent never comes round again.
    fn cheapest_of(&self, nodes: &[Node]) -> Option<Reached>;

    fn iter(&self) -> impl ExactSizeIterator<Item = Reached>;

    /// The [`Hop::link`] between a node and its parent.
    fn link(&self, node: Node) -> Option<LinkId>;

    /// Whether costs are those of reaching the sources.
    fn is_backward(&self) -> bool;

    /// `None` if nobody reads its parents, so that all of a path may be straightened.
    fn kept_hop(&self) -> Option<KeptHop>;

    /// `from`, its parent, and so on to a source.
    fn ancestry(&self, from: Reached) -> impl Iterator<Item = Reached> {
        std::iter::successors(Some(from), |at| {
            self.get(at.parent).filter(|_| at.parent != at.node)
        })
    }

    /// The hop between a node and its parent, in the direction of travel. A source has none.
    #[inline]
    fn hop(&self, at: Reached) -> Option<Hop> {
        let (from, to) = if self.is_backward() {
            (at.node, at.parent)
        } else {
            (at.parent, at.node)
        };
        let link = self.link(at.node);
        (from != to).then_some(Hop { from, to, link })
    }

    /// The first node and the hops of the path between `at` and its source, in the order of travel.
    fn path(&self, at: Reached) -> (Node, Vec<Hop>) {
        let mut hops: Vec<_> = self.ancestry(at).filter_map(|at| self.hop(at)).collect();
        if !self.is_backward() {
            hops.reverse();
        }
        (hops.first().map_or(at.node, |hop| hop.from), hops)
    }
}
