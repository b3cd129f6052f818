//! Obstacles on graphs of several heights.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{ARRIVED, Game, delayed};

const ROAD: [Vec3; 2] = [vec3(-20.0, 0.0, 0.0), vec3(20.0, 0.0, 0.0)];
const BRIDGE: [Vec3; 2] = [vec3(0.0, 5.0, -20.0), vec3(0.0, 5.0, 20.0)];

fn graph_of(edges: &[[Vec3; 2]]) -> NavGraph {
    let mut graph = WaypointGraph::new().with_plane(NavPlane::XZ);
    for ends in edges {
        let [from, to] = ends.map(|end| graph.add(end).unwrap());
        graph.connect(from, to, 1.0).unwrap();
    }
    graph.into()
}

fn is_open(nav: &NavGraph, [from, to]: [Vec3; 2], radius: f32) -> bool {
    let traveller = Traveller::default().with_radius(radius);
    let path = nav.navigator(&traveller).find_path(from, to, &default());
    path.is_ok_and(|path| path.waypoints().count() == 2)
}

#[test]
fn an_entity_closes_only_the_storey_that_it_stands_on() {
    let mut game = Game::on(graph_of(&[ROAD, BRIDGE])).executing(delayed(0));
    let lorry = game.spawn(NavObstacle::new(Circle::new(1.5))).id();
    for (at, for_a_point, for_a_body) in [
        (Vec3::ZERO, [false, true], [false, true]),
        (vec3(0.0, 1.8, 0.0), [false, true], [false, true]),
        (vec3(0.0, 5.0, 0.0), [true, false], [true, false]),
        (vec3(0.0, 9.0, 0.0), [true, false], [true, false]),
        // Beside one storey's edge, and over or under the other's.
        (vec3(0.0, 0.0, 2.0), [true, true], [false, true]),
        (vec3(2.0, 5.0, 0.0), [true, true], [true, false]),
        (vec3(0.0, 0.0, 12.0), [true, true], [true, true]),
    ] {
        game.set_position(lorry, at);
        game.step();
        let open = |radius| [ROAD, BRIDGE].map(|edge| is_open(game.nav(), edge, radius));
        assert_eq!([open(0.0), open(0.8)], [for_a_point, for_a_body], "at {at}");
    }
}

#[test]
fn a_shape_with_no_height_closes_every_storey() {
    let mut nav = graph_of(&[ROAD, BRIDGE]);
    nav.place_obstacle(1u64, Circle::new(1.0), NavTerrain::BLOCKED, 0)
        .unwrap();
    assert_eq!(
        [ROAD, BRIDGE].map(|edge| is_open(&nav, edge, 0.0)),
        [false; 2]
    );
}

#[test]
fn a_wall_across_a_hillside_closes_all_its_roads() {
    let roads = [0.0, 1.0, 2.0].map(|up| ROAD.map(|end| end + vec3(0.0, 4.0, 10.0) * up));
    let mut game = Game::on(graph_of(&roads)).executing(delayed(0));
    game.spawn((
        NavObstacle::new(Rectangle::new(1.0, 50.0)),
        Transform::from_xyz(0.0, 4.0, 10.0),
    ));
    game.step();
    assert_eq!(roads.map(|road| is_open(game.nav(), road, 0.0)), [false; 3]);
}

#[test]
fn height_is_ignored_on_a_level_graph() {
    let mut game = Game::on(graph_of(&[ROAD])).executing(delayed(0));
    game.spawn((
        NavObstacle::new(Circle::new(1.0)),
        Transform::from_xyz(0.0, -50.0, 0.0),
    ));
    game.step();
    assert!(!is_open(game.nav(), ROAD, 0.0));
}

#[test]
fn an_agent_crosses_the_bridge_over_a_lorry_and_its_mud() {
    const MUD: NavTerrain = NavTerrain(9);
    let mut game = Game::on(graph_of(&[ROAD, BRIDGE])).executing(delayed(0));
    game.spawn(NavObstacle::new(Rectangle::new(8.0, 2.5)));
    game.spawn(NavObstacle::new(Circle::new(7.0)).with_terrain(MUD));
    let agent = game.spawn_agent(NavAgent::new(20.0).with_radius(0.5), BRIDGE[0], BRIDGE[1]);
    game.insert(agent, Avoidance::default());
    game.wait_for_result(agent);
    assert_eq!(game.path_cost(agent), 1.0);
    assert!(game.walk(agent).iter().all(|at| at.x.abs() < 1e-3));
    assert_eq!(game.events(agent).last(), Some(&ARRIVED));
}
