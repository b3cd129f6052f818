//! Agents that the game moves by their desired velocity.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    app::{Game, ascii_grid, centre, delayed},
    physics::{Motor, spawn_body},
    rng::for_seeds,
    tiling::LAYOUTS,
};

const ROOMS: &str = "........./.####.##./.#.....#./.#.#####./...#.....";

#[test]
fn the_plugin_writes_only_a_velocity() {
    let mut game = Game::from_ascii("....");
    let agent = game.spawn_agent(
        NavAgent::new(5.0).velocity_only(),
        centre(0, 0),
        ivec2(3, 0),
    );
    game.steps(10);
    assert_eq!(game.position(agent), centre(0, 0));
    assert_eq!(game.get(agent), Some(&DesiredVelocity(Vec3::X * 5.0)));
}

#[test]
fn a_lagging_noisy_body_arrives_with_few_searches() {
    for_seeds(60, |rng| {
        let grid = ascii_grid(ROOMS).with_layout(rng.pick(&LAYOUTS));
        let grid = grid.with_corner_rule(rng.pick(&[CornerRule::Avoid, CornerRule::Cut]));
        let [start, goal] = [ivec2(2, 1), ivec2(4, 0)].map(|cell| grid.cell_centre(cell));
        // It may overshoot the map's edge, so the map has a margin of wall.
        let walled = NavGrid::from_fn(uvec2(13, 9), |cell| {
            grid.terrain(cell - 2).unwrap_or(NavTerrain::BLOCKED)
        });
        let walled = walled
            .unwrap()
            .with_first_cell(ivec2(-2, -2))
            .with_layout(grid.layout());
        let mut game = Game::on(walled.with_corner_rule(grid.corner_rule()))
            .executing(delayed(rng.pick(&[0, 3])));
        game.settings().search.smooth = rng.chance(0.5);
        let agent = spawn_body(
            &mut game,
            start,
            PathRequest::to(goal),
            rng.pick(&[0.15, 0.3, 1.5]),
        );
        let frames = game.run_until(|game| {
            let jolted = game.position(agent) + rng.offset(0.01).as_vec2().extend(0.0);
            game.set_position(agent, jolted);
            game.status(agent) == Some(PathStatus::Arrived)
        });
        assert!(game.position(agent).distance(goal) < 0.7);
        assert!(
            frames < 700 && game.stats().searches < 40,
            "{frames} frames, {:?}",
            game.stats()
        );
    });
}

#[test]
fn a_body_stops_at_a_new_wall_and_leaves_one_that_lands_on_it() {
    let mut game = Game::from_ascii("........").executing(delayed(40));
    let agent = spawn_body(&mut game, centre(0, 0), PathRequest::to(ivec2(7, 0)), 1.0);
    game.wait_for_result(agent);
    game.set_terrain(2, 0, NavTerrain::BLOCKED);
    game.steps(60);
    assert!((1.5..2.0).contains(&game.position(agent).x));
    game.set_terrain(1, 0, NavTerrain::BLOCKED);
    game.steps(60);
    assert!(!game.is_wall(game.position(agent)));
}

#[test]
fn a_displaced_body_repaths_even_if_it_had_failed_or_arrived() {
    let mut game = Game::from_ascii(".#......");
    let target = game.spawn(Transform::from_translation(centre(7, 0))).id();
    let agent = spawn_body(&mut game, centre(-4, 0), PathRequest::follow(target), 1.0);
    assert!(matches!(game.wait_for_result(agent), PathStatus::Failed(_)));
    for _ in 0..2 {
        game.set_position(agent, centre(2, 0));
        game.walk(agent);
        assert!(game.position(agent).distance(centre(7, 0)) <= 0.05);
    }
    let events = game.events(agent).len();
    for frame in 0..100 {
        game.set_terrain(0, 0, NavTerrain(frame % 2));
        game.step();
    }
    assert_eq!(game.events(agent).len(), events);
}

#[test]
fn a_lagging_body_follows_a_waypoint_graph() {
    let mut roads = WaypointGraph::new();
    let corners = [
        vec2(0.0, 0.0),
        vec2(5.0, 0.0),
        vec2(5.0, 0.0),
        vec2(5.0, 4.0),
        vec2(0.0, 4.0),
    ];
    let ids = corners.map(|corner| roads.add(corner.extend(0.0)).unwrap());
    for &[from, to] in ids.array_windows() {
        roads.connect_one_way(from, to, 1.0).unwrap();
    }
    let mut game = Game::on(roads);
    let agent = spawn_body(
        &mut game,
        vec3(0.01, 0.0, 0.0),
        PathRequest::to(vec2(0.0, 4.001)),
        0.3,
    );
    assert!(game.walk(agent).len() < 300);
    assert!(game.position(agent).distance(vec3(0.0, 4.0, 0.0)) < 0.5);
}

#[test]
fn the_mode_may_change_on_the_way() {
    let mut game = Game::from_ascii(ROOMS).executing(delayed(3));
    let agent = spawn_body(&mut game, centre(2, 1), PathRequest::to(ivec2(4, 0)), 0.3);
    game.steps(70);
    game.entity_mut(agent)
        .remove::<Motor>()
        .insert(NavAgent::new(5.0));
    assert_eq!(game.walk(agent).last(), Some(&centre(4, 0)));
}
