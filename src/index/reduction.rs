//! A small graph that keeps the distances of a view.

use std::ops::Range;

use super::{
    hubs::{Entrance, HubLabels},
    network::Network,
};
use crate::search::{Cost, Node};

/// The ends of a query, as nodes of the view that was reduced.
pub(crate) struct QueryEnds<'a, V> {
    pub view: &'a V,
    pub start: Node,
    /// All of the goals, or one of [`Reduction::batches`].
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
    /// One item of an unpacked path.
    type Step;

    /// `None` if the view does not allow this reduction, or its labels cannot fit `budget` bytes.
    fn of(view: &Self::View, budget: usize) -> impl Future<Output = Option<Self>> + Send;

    /// Its graph must record every node's parent, as `Neighbours::offer` does.
    fn network(&self, view: &Self::View) -> impl Future<Output = impl Network> + Send;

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

    /// Splits the goals into ranges that are connected together, each with a lower bound on its
    /// cost. The most promising should come first, since its cost may rule out the others.
    fn batches(&self, query: &QueryEnds<Self::View>) -> impl Iterator<Item = (Range<usize>, Cost)>;

    /// Whether a batch is known to cost just its lower bound, with no need to connect it.
    fn is_straight(&self, _batch: &QueryEnds<Self::View>) -> bool {
        false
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
    ) -> (usize, &'a [Self::Step]);
}
