//! A small stored graph, searched by each algorithm.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

pub const ALGORITHMS: [(&str, Algorithm); 4] = [
    ("depth-first", Algorithm::DepthFirst),
    ("breadth-first", Algorithm::BreadthFirst),
    ("Dijkstra", Algorithm::Dijkstra),
    ("A*", Algorithm::AStar),
];

/// A waypoint that no road leads to.
pub const ISLAND: Vec2 = Vec2::new(0.0, 4.0);

/// Two-way roads and their costs. The one from (4,0) to (4,2) is cheaper than its length, so plain
/// distance would not be an admissible heuristic; A* scales it down by itself.
const ROADS: [([f32; 2], [f32; 2], f32); 8] = [
    ([0.0, 0.0], [2.0, 0.0], 3.0),
    ([0.0, 0.0], [0.0, 2.0], 2.0),
    ([2.0, 0.0], [2.0, 2.0], 5.0),
    ([2.0, 0.0], [4.0, 0.0], 2.0),
    ([0.0, 2.0], [2.0, 2.0], 4.0),
    ([2.0, 2.0], [4.0, 2.0], 3.0),
    ([4.0, 0.0], [4.0, 2.0], 1.0),
    ([4.0, 2.0], [4.0, 4.0], 2.0),
];

pub fn map() -> Result<NavGraph, MapError> {
    let mut graph = WaypointGraph::new();
    graph.add(ISLAND.extend(0.0))?;
    for (from, to, cost) in ROADS {
        let (from, to) = (junction(&mut graph, from)?, junction(&mut graph, to)?);
        graph.connect(from, to, cost)?;
    }
    Ok(graph.into())
}

/// The waypoint at a point, added if there is none yet.
fn junction(graph: &mut WaypointGraph, [x, y]: [f32; 2]) -> Result<WaypointId, MapError> {
    let point = Vec3::new(x, y, 0.0);
    let existing = graph
        .nearest(point)
        .filter(|&id| graph.position(id) == Some(point));
    existing.map_or_else(|| graph.add(point), Ok)
}

/// The path from (0,0) to `goal`, in words.
pub fn describe_path(nav: &NavGraph, goal: Vec2, algorithm: Algorithm) -> String {
    let search = SearchSettings {
        algorithm,
        ..default()
    };
    match nav.find_path(Vec2::ZERO, goal, &search) {
        Ok(path) => {
            let points = path
                .points()
                .iter()
                .map(|point| format!("({},{})", point.x, point.y));
            let listed = points.collect::<Vec<_>>().join(", ");
            format!(
                "{listed}; cost {}; {} nodes expanded",
                path.cost(),
                path.nodes_expanded()
            )
        }
        Err(error) => error.to_string(),
    }
}
