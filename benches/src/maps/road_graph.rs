//! A directed graph in compressed sparse row form: the quickest form for `pathfinding` to search.

use std::hint::black_box;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Node, Space};

/// No edge may cost less than the distance that it spans.
pub struct RoadGraph {
    points: Vec<Vec2>,
    /// Where each node's edges begin, and then where the last one's end.
    firsts: Vec<u32>,
    edges: Vec<(Node, u32)>,
    graph: WaypointGraph,
    ids: Vec<WaypointId>,
}

impl RoadGraph {
    /// Of several edges from one node to another, the cheapest is kept.
    pub fn new(points: Vec<Vec2>, mut edges: Vec<(Node, Node, u32)>) -> Result<Self, MapError> {
        edges.retain(|edge| edge.0 != edge.1);
        edges.sort_unstable();
        edges.dedup_by_key(|edge| (edge.0, edge.1));
        let mut graph = WaypointGraph::new();
        let ids = points.iter().map(|point| graph.add(point.extend(0.0)));
        let ids = ids.collect::<Result<Vec<_>, _>>()?;
        for &(from, to, cost) in &edges {
            graph.connect_one_way(ids[from as usize], ids[to as usize], cost as f32)?;
        }
        let first = |node| edges.partition_point(|edge| edge.0 < node) as u32;
        Ok(Self {
            firsts: (0..=points.len() as Node).map(first).collect(),
            edges: edges.iter().map(|&(_, to, cost)| (to, cost)).collect(),
            points,
            graph,
            ids,
        })
    }

    /// A new map with nothing built.
    pub fn nav(&self) -> NavGraph {
        self.graph.clone().into()
    }
}

impl Space for RoadGraph {
    const UNIT: f64 = 1.0;

    fn node_count(&self) -> u32 {
        self.points.len() as u32
    }

    #[inline]
    fn successors(&self, node: Node) -> impl Iterator<Item = (Node, u32)> {
        let (first, end) = (self.firsts[node as usize], self.firsts[node as usize + 1]);
        self.edges[first as usize..end as usize].iter().copied()
    }

    #[inline]
    fn heuristic(&self, from: Node, to: Node) -> u32 {
        self.points[from as usize].distance(self.points[to as usize]) as u32
    }

    fn is_open(&self, _: Node) -> bool {
        true
    }

    fn place(&self, node: Node) -> Place {
        self.ids[node as usize].into()
    }

    fn path_nodes(&self, path: &NavPath) -> Vec<Node> {
        path.waypoints().map(|id| id.index() as Node).collect()
    }

    #[inline]
    fn collect_path(path: &NavPath) {
        black_box(path.waypoints().collect::<Vec<_>>());
    }
}
