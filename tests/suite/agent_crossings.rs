//! Agents on links, and on the edges of waypoint graphs.

use bevy::prelude::*;
use bevy_navgraph::{
    agents::{Held, LinkReached},
    prelude::*,
};

use crate::support::app::{EXECUTIONS, FRAME, Game, NavEvent, ascii_grid, centre, delayed};

const ARRIVED: NavEvent = NavEvent::Arrived(Arrival::Goal);

/// An agent that has just reached a link over a wall, from cell 1 to cell 5.
fn at_link(teleports: bool) -> (Game, Entity) {
    let mut grid = ascii_grid("..###...");
    let mut link = NavLink::new(ivec2(1, 0), ivec2(5, 0), 1.0);
    link.teleports = teleports;
    grid.add_link(link).unwrap();
    let mut game = Game::on(grid);
    let agent = game.spawn_agent(NavAgent::new(8.0), centre(0, 0), ivec2(7, 0));
    game.run_until(|game| game.events(agent).contains(&NavEvent::LinkReached));
    assert_eq!(game.position(agent), centre(1, 0));
    (game, agent)
}

#[test]
fn an_agent_climbs_stairs_and_keeps_its_height_above_the_floor() {
    for execution in EXECUTIONS {
        let grid = NavGrid::from_floors(uvec2(6, 1), 2, |_| NavTerrain::OPEN).unwrap();
        let mut grid = grid.with_floor_height(3.0).with_plane(NavPlane::XZ);
        let ends = [GridCell::new(1, 0, 0), GridCell::new(4, 0, 1)];
        let link = grid.add_link(NavLink::new(ends[0], ends[1], 1.0)).unwrap();
        let [from, to] = ends.map(|end| grid.cell_centre(end));
        let mut game = Game::on(grid).executing(execution);
        game.add_observer(move |on: On<LinkReached>| {
            assert_eq!((on.link, on.from, on.to), (link, from, to))
        });
        let agent = game.spawn_agent(
            NavAgent::new(8.0),
            vec3(0.5, 0.75, -0.5),
            GridCell::new(5, 0, 1),
        );
        let trajectory = game.walk(agent);
        assert!(trajectory.is_sorted_by(|a, b| a.y <= b.y && a.distance(*b) < 8.01 * FRAME));
        assert_eq!(trajectory.last(), Some(&vec3(5.5, 3.75, -0.5)));
        assert_eq!(
            game.events(agent),
            [NavEvent::Found, NavEvent::LinkReached, ARRIVED]
        );
    }
}

#[test]
fn a_teleporter_takes_one_frame_that_is_not_paused() {
    let (mut game, agent) = at_link(true);
    game.set_frame(0.0);
    game.steps(3);
    assert_eq!(game.position(agent), centre(1, 0));
    game.set_frame(FRAME);
    game.step();
    assert!(game.position(agent).x >= 5.5);
    assert!(game.get::<DesiredVelocity>(agent).unwrap().length() <= 8.01);
}

#[test]
fn a_repath_on_a_link_goes_on_from_its_far_end() {
    for delay in [0, 3] {
        let (game, agent) = at_link(false);
        let mut game = game.executing(delayed(delay));
        game.steps(10);
        game.insert(agent, PathRequest::to(ivec2(6, 0)));
        assert!(game.walk(agent).is_sorted_by(|a, b| a.x < b.x));
        assert_eq!(
            game.events(agent),
            [
                NavEvent::Found,
                NavEvent::LinkReached,
                NavEvent::Found,
                ARRIVED
            ]
        );
    }
}

#[test]
fn an_agent_does_not_cross_to_an_end_that_has_been_blocked() {
    for (teleports, frames) in [(true, 0), (false, 0), (false, 15)] {
        let (mut game, agent) = at_link(teleports);
        game.steps(frames);
        game.set_terrain(5, 0, NavTerrain::BLOCKED);
        game.steps(60);
        assert_eq!(game.position(agent), centre(1, 0));
        assert_eq!(
            game.status(agent),
            Some(PathStatus::Failed(PathError::Unreachable))
        );
        game.set_terrain(5, 0, NavTerrain::OPEN);
        game.walk(agent);
    }
}

#[test]
fn the_game_may_take_over_a_crossing() {
    for teleports in [false, true] {
        let (mut game, agent) = at_link(teleports);
        game.insert(agent, Held);
        for x in 1..=5 {
            game.set_position(agent, centre(x, 0));
            game.set_terrain(0, 0, NavTerrain(x as u8 % 2));
            game.steps(20);
            assert_eq!(game.position(agent), centre(x, 0));
        }
        game.entity_mut(agent).remove::<Held>();
        assert!(game.walk(agent).is_sorted_by(|a, b| a.x < b.x));
        assert_eq!(
            game.events(agent),
            [
                NavEvent::Found,
                NavEvent::LinkReached,
                NavEvent::Repathed,
                ARRIVED
            ]
        );
    }
}

#[test]
fn an_agent_that_is_spawned_held_plans_from_where_it_is() {
    let mut game = Game::from_ascii("#....");
    let agent = game.spawn_agent(NavAgent::new(8.0), centre(2, 0), ivec2(4, 0));
    game.insert(agent, Held);
    game.steps(5);
    assert_eq!(
        game.path(agent).unwrap().points(),
        [centre(2, 0), centre(4, 0)]
    );
    assert_eq!(game.position(agent), centre(2, 0));
}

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
