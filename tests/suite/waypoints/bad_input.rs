//! Bad edits of a waypoint graph are refused, and change nothing.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{assert_says, bad_input::BAD_NUMBERS, cases::waypoint_pair};

#[test]
fn bad_waypoint_edits_change_nothing() {
    let (mut graph, a, b) = waypoint_pair();
    let gone = graph.add(Vec3::Y).unwrap();
    graph.remove(gone).unwrap();
    for bad in BAD_NUMBERS {
        let message = format!("from waypoint 0 to waypoint 1 is refused: an edge's cost is {bad},");
        assert_says(graph.connect(a, b, bad), &message);
    }
    for bad in [f32::NAN, f32::INFINITY, -1e20] {
        assert_says(graph.add(vec3(1.0, bad, 0.0)), &format!("[1, {bad}, 0]"));
        assert_says(
            graph.set_position(a, vec3(1.0, bad, 0.0)),
            &format!("[1, {bad}, 0]"),
        );
    }
    for result in [
        graph.remove(gone),
        graph.connect(a, gone, 1.0),
        graph.disconnect(gone, a),
        graph.set_position(gone, Vec3::Z),
        graph.attach(gone, 1),
    ] {
        assert_says(result, "waypoint 2 is not in this graph");
    }
    assert!(graph.waypoints().eq([(a, Vec3::ZERO), (b, Vec3::X)]));
    assert!(graph.edges(a).eq([(b, 2.0)]) && graph.edges(b).eq([(a, 2.0)]));
    assert_eq!(graph.nearest(Vec3::NAN), None);
    assert_says(
        NavGraph::from(graph).find_path(a, gone, &default()),
        "the goal, waypoint 2, is outside",
    );
}
