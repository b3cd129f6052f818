//! Agents on the edges of waypoint graphs.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{Game, delayed};

/// A square of side 8, to be gone round anticlockwise, and an agent on its first corner.
fn ring(one_way: bool) -> (Game, Entity, [WaypointId; 4]) {
    let mut roads = WaypointGraph::new();
    let ids =
        [(0, 0), (8, 0), (8, 8), (0, 8)].map(|(x, y)| roads.add(ivec3(x, y, 0).as_vec3()).unwrap());
    for (side, &from) in ids.iter().enumerate() {
        let (to, cost) = (ids[(side + 1) % 4], 8.0 + side as f32);
        match one_way {
            true => roads.connect_one_way(from, to, cost).unwrap(),
            false => roads.connect(from, to, cost).unwrap(),
        }
    }
    let mut game = Game::on(roads);
    let agent = game.spawn_agent(NavAgent::new(16.0), Vec3::Z, ids[2]);
    (game, agent, ids)
}

/// The length of a trajectory, which must keep to the ring and to its own height.
#[track_caller]
fn length_on_ring(trajectory: &[Vec3]) -> f32 {
    let is_on_side = |along: f32| along == 0.0 || along == 8.0;
    assert!(
        trajectory
            .iter()
            .all(|point| (is_on_side(point.x) || is_on_side(point.y)) && point.z == 1.0),
        "{trajectory:?}"
    );
    trajectory
        .windows(2)
        .map(|step| (step[1] - step[0]).abs().element_sum())
        .sum()
}

#[test]
fn an_agent_never_turns_round_on_a_one_way_edge() {
    for (delay, pause) in [(0, 0), (3, 0), (0, 5), (3, 5)] {
        let (game, agent, ids) = ring(true);
        let mut game = game.executing(delayed(delay));
        game.run_until(|game| game.position(agent).y > 0.0);
        if pause > 0 {
            game.entity_mut(agent).remove::<PathRequest>();
            game.nav_mut()
                .waypoints_mut()
                .unwrap()
                .add(vec3(50.0, 50.0, 0.0))
                .unwrap();
            game.steps(pause);
        }
        game.insert(agent, PathRequest::to(ids[1]));
        assert_eq!(length_on_ring(&game.walk(agent)), 31.75);
    }
}

#[test]
fn the_next_request_starts_where_the_last_ended() {
    let (mut game, agent, ids) = ring(true);
    game.insert(agent, NavAgent::new(600.0));
    game.walk(agent);
    game.insert(agent, (NavAgent::new(16.0), PathRequest::to(ids[3])));
    assert_eq!(length_on_ring(&game.walk(agent)), 8.0);
}

#[test]
fn an_agent_turns_back_when_its_edge_is_removed_or_blocked() {
    for case in 0..8 {
        let (game, agent, ids) = ring(false);
        let mut game = game.executing(delayed(case % 2 * 3));
        game.run_until(|game| game.position(agent).x >= 4.0);
        game.settings().search.record_explored = case & 2 != 0;
        game.run_until(|game| game.position(agent).x >= 6.0);
        match case & 4 {
            0 => game
                .nav_mut()
                .waypoints_mut()
                .unwrap()
                .disconnect(ids[0], ids[1])
                .unwrap(),
            _ => {
                _ = game.spawn((
                    NavObstacle::new(Circle::new(0.2)),
                    Transform::from_xyz(7.0, 0.0, 0.0),
                ))
            }
        }
        assert_eq!(length_on_ring(&game.walk(agent)), 22.0, "case {case}");
    }
}

#[test]
fn an_agent_ends_on_a_waypoint_that_has_moved() {
    for (start, goal) in [(Vec3::Z, 1), (vec3(-3.0, 0.0, 1.0), 0)] {
        let (mut game, agent, ids) = ring(true);
        game.set_position(agent, start);
        game.insert(agent, PathRequest::to(ids[goal]));
        game.steps(2);
        game.settings().search.record_explored = true;
        game.steps(2);
        game.nav_mut()
            .waypoints_mut()
            .unwrap()
            .set_position(ids[goal], vec3(1.0, 1.0, 0.0))
            .unwrap();
        assert_eq!(game.walk(agent).last(), Some(&Vec3::ONE));
    }
}

#[test]
fn repathing_on_a_graph_never_sends_an_agent_back() {
    for delay in [0, 3] {
        let (game, agent, _) = ring(false);
        let mut game = game.executing(delayed(delay));
        game.set_position(agent, vec3(2.0, 0.0, 1.0));
        game.insert(agent, PathRequest::to(vec2(11.0, 11.0)));
        let mut last = game.position(agent);
        let frames = game.run_until(|game| {
            game.settings().search.record_explored ^= true;
            let position = game.position(agent);
            assert!(position.cmpge(std::mem::replace(&mut last, position)).all());
            game.status(agent) == Some(PathStatus::Arrived)
        });
        assert!(
            frames < 100 && last == vec3(11.0, 11.0, 1.0),
            "{frames} frames"
        );
    }
}

#[test]
fn an_agent_takes_the_heights_of_a_graph_that_has_them() {
    let mut roads = WaypointGraph::new();
    let [low, high] = [Vec3::ZERO, vec3(3.0, 0.0, 4.0)].map(|point| roads.add(point).unwrap());
    roads.connect(low, high, 1.0).unwrap();
    let mut game = Game::on(roads);
    let agent = game.spawn_agent(NavAgent::new(8.0), Vec3::ZERO, high);
    assert_eq!(game.walk(agent).last(), Some(&vec3(3.0, 0.0, 4.0)));
}
