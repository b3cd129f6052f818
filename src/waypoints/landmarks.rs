//! The index that follows a waypoint graph's edits: landmarks that are repaired when an edge gets cheaper.

use std::sync::Arc;

use super::{
    cached::CachedGraph,
    graph::WaypointGraph,
    view::{Edition, GraphView},
};
use crate::{
    index::{OutgoingEdges, Progress, Ready, Repair, RepairableLandmarks},
    search::{Cost, Node},
};

/// It is worn once every waypoint has been near so many edits, on average.
const WORN_AFTER: usize = 2;

#[derive(Clone)]
pub(crate) struct GraphLandmarks {
    landmarks: RepairableLandmarks,
    /// The integer units in a cost of 1.
    unit: f32,
    /// Whether every edge has always had a reverse edge of the same cost.
    is_symmetric: bool,
    /// Of the view that it was last repaired for.
    edition: Edition,
    nodes: usize,
    nodes_repaired: usize,
}

/// A view whose costs are counted in a unit.
struct Counted<V>(V, f32);

impl<V: std::ops::Deref<Target = CachedGraph>> OutgoingEdges for Counted<V> {
    fn nodes(&self) -> usize {
        self.0.view.nodes()
    }

    #[inline(always)]
    fn for_each_edge(&self, node: Node, mut visit: impl FnMut(Node, Cost)) {
        for &(to, cost) in self.0.view.edges(node, false) {
            visit(to, (cost * self.1) as Cost);
        }
    }
}

impl GraphLandmarks {
    /// The heuristic for the nearest of `goals`, in a search that has `unit` units in a cost of 1.
    pub(super) fn heuristic(
        &self,
        goals: impl Iterator<Item = Node>,
        unit: f32,
    ) -> impl Fn(Node) -> f64 {
        let distances = self.landmarks.heuristic(goals, self.is_symmetric);
        let scale = f64::from(unit) / f64::from(self.unit);
        move |node| distances.estimate(node) as i64 as f64 * scale
    }
}

impl Repair<CachedGraph> for GraphLandmarks {
    fn suits(_: &CachedGraph) -> bool {
        true
    }

    async fn build(
        _: &WaypointGraph,
        cached: &Ready<CachedGraph>,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let view: &GraphView = &cached.view;
        budget.checked_sub(RepairableLandmarks::bytes_for(view.nodes()))?;
        let unit = view.unit([]);
        let (graph, step) = (
            Arc::new(Counted(cached.clone(), unit)),
            (view.typical_cost() * unit) as Cost,
        );
        Some(Self {
            landmarks: RepairableLandmarks::build(&graph, step, progress).await,
            unit,
            is_symmetric: view.is_symmetric().await,
            edition: view.edition(),
            nodes: view.nodes(),
            nodes_repaired: 0,
        })
    }

    async fn repair(&mut self, _: &WaypointGraph, cached: &CachedGraph) -> bool {
        let view = &cached.view;
        let Some(changed) = view.changed_since(&self.edition) else {
            return false;
        };
        self.is_symmetric = self.is_symmetric && changed.iter().all(|&node| view.is_two_way(node));
        self.landmarks
            .repair(&Counted(cached, self.unit), &changed)
            .await;
        self.edition = view.edition();
        self.nodes_repaired += changed.len();
        true
    }

    fn is_worn(&self) -> bool {
        self.nodes_repaired > self.nodes * WORN_AFTER
    }

    fn is_as_new(&self) -> bool {
        self.nodes_repaired == 0
    }

    fn bytes(&self) -> usize {
        self.landmarks.bytes()
    }
}
