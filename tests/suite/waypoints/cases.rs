//! Small cases of a graph's obstacles, prices, goals and attached data.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

/// Waypoints 10 apart along the x axis, each joined to the next for `cost`.
fn street<const N: usize>(cost: f32) -> (NavGraph, [WaypointId; N]) {
    let mut graph = WaypointGraph::new();
    let ids: [_; N] = std::array::from_fn(|n| graph.add(Vec3::X * 10.0 * n as f32).unwrap());
    for &[a, b] in ids.array_windows() {
        graph.connect(a, b, cost).unwrap();
    }
    (graph.into(), ids)
}

#[test]
fn mud_on_an_edge_does_not_unlock_a_door_on_it() {
    let (mut nav, [a, b]) = street(10.0);
    let (door, mud) = (NavTerrain(2), NavTerrain(5));
    nav.set_profile(ProfileId::DEFAULT, NavProfile::default().without(door))
        .unwrap();
    let at = |x| NavShape::from(Circle::new(1.0)).at(vec2(x, 0.0));
    let cost = |nav: &NavGraph| nav.find_path(a, b, &default()).map(|path| path.cost());
    nav.place_obstacle(0, at(3.0), mud, 0).unwrap();
    assert_eq!(cost(&nav), Ok(50.0));
    nav.place_obstacle(1, at(7.0), door, 0).unwrap();
    assert_eq!(cost(&nav), Err(PathError::Unreachable));
    nav.remove_obstacle(1);
    assert_eq!(cost(&nav), Ok(50.0));
}

#[test]
fn a_price_counts_where_every_edge_is_free() {
    let (nav, [a, b]) = street(0.0);
    let traveller = Traveller::default().pricing(b, 0.5);
    let range = nav.navigator(&traveller).movement_range(a, 1.0).unwrap();
    assert_eq!(range.cost(b), Some(0.5));
}

#[test]
fn a_start_that_meets_the_goal_makes_no_trip_to_a_waypoint() {
    let (nav, [a, _]) = street(10.0);
    let here = vec3(1.0, 2.0, 0.0);
    for goal in [
        Goal::at(here),
        Goal::at(a).within(3.0),
        Goal::at(a).beyond(1.0),
    ] {
        assert_eq!(
            nav.find_path(here, goal, &default()).unwrap().points(),
            [here]
        );
    }
}

#[test]
fn data_follows_its_waypoint_and_not_its_slot() {
    let (mut nav, [a, b, c]) = street(10.0);
    let graph = nav.waypoints_mut().unwrap();
    graph.attach(a, "an inn").unwrap();
    graph.attach(b, 5_u32).unwrap();
    graph.attach(c, 50_u32).unwrap();
    let snapshot = graph.clone();
    assert_eq!(graph.data::<u32>(a), None);
    assert!(graph.matching(|&gold: &u32| gold > 10).eq([c]));

    graph.remove(c).unwrap();
    let newcomer = graph.add(Vec3::Y).unwrap();
    assert_eq!(newcomer.index(), c.index());
    assert_eq!([c, newcomer].map(|id| graph.data::<u32>(id)), [None, None]);
    assert_eq!(graph.edges(newcomer).count(), 0);
    assert_eq!(graph.nearest(Vec3::X * 20.0), Some(b));
    graph.detach(b);
    assert_eq!(graph.matching(|_: &u32| true).count(), 0);
    assert!(snapshot.matching(|_: &u32| true).eq([b, c]));
}
