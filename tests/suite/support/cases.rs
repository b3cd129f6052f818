//! Shorthand for small, hand-written cases.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

/// The grid, start and goal of a text map in which `/` parts the rows, and `S` and `G` stand on
/// open ground.
pub fn ascii_case(drawing: &str) -> (NavGrid, IVec2, IVec2) {
    let find = |mark: char| {
        let mut rows = drawing.rsplit('/').zip(0..);
        let found = rows.find_map(|(row, y)| Some(ivec2(row.trim().find(mark)? as i32, y)));
        found.unwrap_or_else(|| panic!("the drawing has no {mark}"))
    };
    let text = drawing.replace(['S', 'G'], ".").replace('/', "\n");
    (NavGrid::from_ascii(&text).unwrap(), find('S'), find('G'))
}

pub fn open_map(width: u32, height: u32) -> NavGraph {
    NavGrid::new(uvec2(width, height)).unwrap().into()
}

pub fn using(algorithm: Algorithm) -> SearchSettings {
    SearchSettings {
        algorithm,
        ..default()
    }
}

pub fn smoothed() -> SearchSettings {
    SearchSettings {
        smooth: true,
        ..default()
    }
}

/// The cost of a result, to three decimals.
pub fn cost(result: Result<NavPath, PathError>) -> Result<f32, PathError> {
    result.map(|path| (path.cost() * 1e3).round() / 1e3)
}

pub fn last_cell(path: &NavPath) -> IVec2 {
    path.cells().last().expect("the path is on a grid").xy()
}

/// Two waypoints 1 apart, joined at a cost of 2.
pub fn waypoint_pair() -> (WaypointGraph, WaypointId, WaypointId) {
    let mut graph = WaypointGraph::new();
    let [a, b] = [Vec3::ZERO, Vec3::X].map(|at| graph.add(at).unwrap());
    graph.connect(a, b, 2.0).unwrap();
    (graph, a, b)
}
