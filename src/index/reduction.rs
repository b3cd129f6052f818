//! A small graph that keeps the distances of a view.

use super::{
    hubs::{Entrance, HubLabels},
    network::EdgeLists,
};
use crate::search::{Cost, Node};

/// The ends of a query, as nodes of the view that was reduced.
pub(crate) struct QueryEnds<'a, V> {
    pub view: &'a V,
    pub start: Node,
    /// A *batch* of the goals: all of them, or one if [`Reduction::connects_goals_singly`].
    pub goals: &'a [Node],
}

/// Which side of a query is being connected to the network.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Start,
    Goals,
}

/// How the cheapest path gets from the start to a goal.
#[derive(Clone, Copy)]
pub(crate) enum PathKind<D> {
    /// Nothing is in the way.
    Straight,
    /// By what [`Reduction::direct`] found.
    Direct(D),
    /// From an entrance of the start, across the network, to an entrance of the goal.
    Network,
}

/// A small graph, the *network*, with the same distances between its nodes as the view has.
///
/// Each end of a query is connected to a few nodes of the network, its *entrances*. Every cheapest
/// path must be straight, be found by [`Self::direct`], or pass an entrance of each end.
pub(crate) trait Reduction: Sized + Send + Sync {
    type View;
    /// Working memory for one query. It carries what [`Self::connect`] learns to the later steps.
    type Scratch: Default + Send;
    /// What [`Self::unpack`] needs to know of a direct path.
    type Direct: Copy;
    /// An unpacked path.
    type Steps<'a>;

    /// `None` if the view does not allow this reduction, or its labels cannot fit `budget` bytes.
    fn of(view: &Self::View, budget: usize) -> impl Future<Output = Option<Self>> + Send;

    fn network(&self, view: &Self::View) -> impl Future<Output = EdgeLists> + Send;

    /// What stands for a node of the network in the paths that [`Self::unpack`] is given.
    fn name(&self, node: Node) -> u32 {
        node
    }

    /// A chance to speed up queries with `spare_bytes`. Returns whether the labels can be used.
    fn tune(
        &mut self,
        _view: &Self::View,
        _labels: &mut HubLabels,
        _spare_bytes: usize,
    ) -> impl Future<Output = bool> + Send {
        async { true }
    }

    fn bytes(&self) -> usize;

    fn connects_goals_singly(&self) -> bool {
        false
    }

    /// No path to a batch costs less. The most promising goal is tried first, and may rule out others.
    fn lower_bound(&self, _batch: &QueryEnds<Self::View>) -> Cost {
        0
    }

    /// Whether a batch is known to cost just its lower bound, with no need to connect it.
    fn is_straight(&self, _batch: &QueryEnds<Self::View>) -> bool {
        false
    }

    /// The entries of the labels that an entrance can lead to. By default it is a node of the network, and
    /// they are all of that node's.
    #[inline(always)]
    fn entries(&self, labels: &HubLabels, side: Side, entrance: Node) -> std::ops::Range<usize> {
        labels.span(side, entrance)
    }

    /// Adds the entrances of one side of a batch to `entrances`.
    fn connect(
        &self,
        batch: &QueryEnds<Self::View>,
        side: Side,
        scratch: &mut Self::Scratch,
        entrances: &mut Vec<Entrance>,
    );

    /// The cheapest path to a connected batch that the network may miss, if it is to be preferred
    /// to one that costs `best_cost`.
    fn direct(
        &self,
        batch: &QueryEnds<Self::View>,
        start_entrances: &[Entrance],
        best_cost: Cost,
        scratch: &Self::Scratch,
    ) -> Option<(Cost, Self::Direct)>;

    /// The path on the view, and the index in the batch of the goal that it reaches. `names` lists
    /// the nodes of a [`PathKind::Network`] path, is otherwise empty, and may be overwritten.
    fn unpack<'a>(
        &self,
        batch: &QueryEnds<Self::View>,
        kind: PathKind<Self::Direct>,
        names: &mut Vec<u32>,
        scratch: &'a mut Self::Scratch,
    ) -> (usize, Self::Steps<'a>);
}
