//! Agents that the plugin moves along a grid.

use bevy::prelude::*;
use bevy_navgraph::{agents::RouteProgress, prelude::*};

use super::BEND;
use crate::support::{
    app::{ARRIVED, FRAME, Game, NavEvent, ascii_grid, centre},
    assert_close,
};

#[test]
fn an_agent_keeps_its_speed_and_height_and_stops_exactly() {
    for (plane, lift) in [(NavPlane::XY, 7.3), (NavPlane::XZ, -0.6)] {
        let mut game = Game::on(ascii_grid(BEND).with_plane(plane).with_cell_size(3.0));
        let [start, goal] =
            [vec2(7.1, 1.2), vec2(13.3, 2.9)].map(|point| plane.to_world(point, lift));
        let agent = game.spawn_agent(NavAgent::new(20.0), start, goal + plane.up());
        game.step();
        let velocity = game.get::<DesiredVelocity>(agent).unwrap().0;
        assert!(velocity.abs_diff_eq((game.position(agent) - start) / FRAME, 1e-3));
        let frames = game.path(agent).unwrap().length() / (20.0 * FRAME);
        let trajectory = game.walk(agent);
        assert_eq!(trajectory.len(), frames.ceil() as usize);
        assert_eq!(trajectory.last(), Some(&goal));
        assert!(
            trajectory
                .iter()
                .all(|&point| point.dot(plane.up()) == lift && !game.is_wall(point))
        );
        game.steps(5);
        assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);
        assert_eq!(game.get(agent), Some(&DesiredVelocity(Vec3::ZERO)));
    }
}

#[test]
fn an_agent_works_under_a_moved_scaled_and_rotated_parent() {
    let mut game = Game::from_ascii(BEND);
    let outer = Transform::from_xyz(5.0, -2.0, 1.0).with_rotation(Quat::from_rotation_z(0.7));
    let inner = Transform::from_xyz(1.0, 1.0, 0.0).with_scale(vec3(2.0, 0.5, 1.0));
    let frame = outer.compute_affine() * inner.compute_affine();
    let root = game.spawn(outer).id();
    let parent = game.spawn((inner, ChildOf(root))).id();
    let start = frame.inverse().transform_point3(centre(2, 0).with_z(4.0));
    let agent = game.spawn_agent(NavAgent::new(9.0), start, ivec2(4, 0));
    game.insert(agent, ChildOf(parent));
    let trajectory: Vec<_> = game
        .walk(agent)
        .into_iter()
        .map(|point| frame.transform_point3(point))
        .collect();
    assert!(trajectory.iter().all(|&point| !game.is_wall(point)));
    assert!(trajectory[trajectory.len() - 1].abs_diff_eq(centre(4, 0).with_z(4.0), 1e-4));
    assert_eq!(game.events(agent), [NavEvent::Found, ARRIVED]);

    game.insert(agent, PathRequest::to(ivec2(6, 0)));
    game.step();
    game.set_position(root, outer.translation + Vec3::Y * 2.0);
    game.walk(agent);
    let end = frame.transform_point3(game.position(agent)) + Vec3::Y * 2.0;
    assert!(end.abs_diff_eq(centre(6, 0).with_z(4.0), 1e-4));
}

#[test]
fn the_games_own_height_is_no_reason_to_repath() {
    let mut game = Game::from_ascii(BEND);
    let agent = game.spawn_agent(NavAgent::new(9.0), centre(2, 0), ivec2(4, 0));
    game.run_until(|game| {
        let position = game.position(agent);
        game.set_position(agent, position.with_z(position.x));
        game.status(agent) == Some(PathStatus::Arrived)
    });
    assert_eq!(game.stats().searches, 1);
}

#[test]
fn a_huge_frame_and_an_empty_one_leave_no_agent_in_a_wall() {
    let mut game = Game::from_ascii(BEND);
    let agents: Vec<_> = (0..100)
        .map(|n| game.spawn_agent(NavAgent::new(n as f32 * 0.03), centre(2, 0), ivec2(4, 0)))
        .collect();
    let fastest = game.spawn_agent(NavAgent::new(f32::MAX), centre(2, 0), ivec2(4, 0));
    for seconds in [5.0, 0.0, FRAME] {
        game.set_frame(seconds);
        game.step();
        for &agent in &agents {
            assert!(!game.is_wall(game.position(agent)));
            assert!(game.get::<DesiredVelocity>(agent).unwrap().is_finite());
        }
    }
    assert_eq!(game.position(fastest), centre(4, 0));
}

#[test]
fn a_partial_path_ends_on_the_nearest_point_that_the_agent_fits_on() {
    let mut game = Game::from_ascii("....#./....#./....#.");
    let click = Goal::at(vec2(3.8, 1.5)).or_nearest();
    let agent = game.spawn_agent(NavAgent::new(9.0).with_radius(0.5), centre(0, 1), click);
    game.walk(agent);
    assert!(game.position(agent).abs_diff_eq(centre(3, 1), 1e-3));
    assert_eq!(
        game.events(agent),
        [NavEvent::Found, NavEvent::Arrived(Arrival::Nearest)]
    );
}

#[test]
fn the_distance_left_counts_down_and_is_right_as_a_path_is_found() {
    let mut game = Game::from_ascii(BEND);
    game.add_observer(
        |on: On<PathFound>, agents: Query<(&RouteProgress, &NavPath)>| {
            let (progress, path) = agents.get(on.entity).unwrap();
            assert_close(progress.distance_left(path), path.length());
        },
    );
    let agent = game.spawn_agent(NavAgent::new(8.0), centre(2, 0), ivec2(4, 0));
    for frame in 1..100 {
        game.settings().search.record_explored = frame > 50;
        game.step();
        let left = game
            .get::<RouteProgress>(agent)
            .unwrap()
            .distance_left(game.path(agent).unwrap());
        assert_close(left, 14.0 - frame as f32 / 8.0);
    }
    assert_eq!(game.events(agent), [NavEvent::Found, NavEvent::Repathed]);
}
