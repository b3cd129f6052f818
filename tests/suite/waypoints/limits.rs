//! Waypoint graphs with extreme positions and costs.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    assert_close,
    cases::{cost, using},
};

#[test]
fn waypoints_may_share_a_position_and_edges_span_every_scale() {
    let mut graph = WaypointGraph::new();
    let ids: Vec<_> = (0..2000).map(|_| graph.add(Vec3::ONE).unwrap()).collect();
    for &[from, to] in ids.array_windows() {
        graph.connect(from, to, 0.5).unwrap();
    }
    let far = graph.add(Vec3::splat(1e12)).unwrap();
    graph.connect(ids[0], far, 1e12).unwrap();
    graph.remove(ids[1999]).unwrap();
    let nav = NavGraph::from(graph);
    assert_eq!(
        cost(nav.find_path(ids[0], ids[1998], &default())),
        Ok(999.0)
    );
    assert_close(nav.find_path(ids[9], far, &default()).unwrap().cost(), 1e12);
}

#[test]
fn edges_far_cheaper_than_the_rest_do_not_make_a_search_explode() {
    // With last-in, first-out ties, each rung is first reached by its expensive edge, and every
    // later rung is then reopened.
    let mut graph = WaypointGraph::new();
    let ids: Vec<_> = (0..3000).map(|_| graph.add(Vec3::ZERO).unwrap()).collect();
    for rung in 0..20 {
        let (from, side, to) = (ids[rung * 2], ids[rung * 2 + 1], ids[rung * 2 + 2]);
        graph.connect_one_way(from, side, 0.0).unwrap();
        graph.connect_one_way(side, to, 0.0).unwrap();
        graph
            .connect_one_way(from, to, 0.5f32.powi(rung as i32))
            .unwrap();
    }
    for pair in ids[40..].windows(2) {
        graph.connect_one_way(pair[0], pair[1], 1000.0).unwrap();
    }
    let path = NavGraph::from(graph)
        .find_path(ids[0], ids[42], &using(Algorithm::Dijkstra))
        .unwrap();
    assert_eq!(path.cost(), 2000.0);
    assert!(path.nodes_expanded() < 20_000, "{}", path.nodes_expanded());
}
