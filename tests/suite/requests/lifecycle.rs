//! The life of a request, from its insertion to its removal.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use crate::support::{
    app::{ARRIVED, EXECUTIONS, Game, NavEvent, ascii_grid, centre, delayed},
    assert_close,
};

fn along(x: i32) -> PathRequest {
    PathRequest::between(IVec2::ZERO, ivec2(x, 0))
}

#[test]
fn a_request_gets_one_result_and_moves_nothing() {
    for execution in [EXECUTIONS.as_slice(), &[Execution::InFrame]].concat() {
        let mut game = Game::from_ascii(".....").executing(execution);
        let start = Transform::from_translation(centre(1, 0));
        let requester = game.spawn((start, PathRequest::to(ivec2(4, 0)))).id();
        assert_eq!(game.status(requester), Some(PathStatus::Pending));
        assert_eq!(game.wait_for_result(requester), PathStatus::Found);
        game.steps(40);
        assert_eq!(game.path_cost(requester), 3.0);
        assert_eq!(game.position(requester), centre(1, 0));
        assert_eq!(game.events(requester), [NavEvent::Found]);
        assert_eq!(game.stats().searches, 1);
    }
}

#[test]
fn a_changed_request_is_pending_and_keeps_its_old_path_meanwhile() {
    let mut game = Game::from_ascii(".....").executing(delayed(2));
    let requester = game.spawn(along(4)).id();
    assert_eq!(game.run_until(|game| game.path(requester).is_some()), 3);
    game.insert(requester, along(2));
    assert_eq!(game.status(requester), Some(PathStatus::Pending));
    game.step();
    assert_eq!(game.path_cost(requester), 4.0);
    game.wait_for_result(requester);
    assert_eq!(game.path_cost(requester), 2.0);

    game.get_mut::<PathRequest>(requester).unwrap().goal = ivec2(3, 0).into();
    game.step();
    assert_eq!(game.status(requester), Some(PathStatus::Pending));
    game.wait_for_result(requester);
    assert_eq!(game.path_cost(requester), 3.0);
    assert_eq!(game.events(requester), [NavEvent::Found; 3]);
}

#[test]
fn an_equal_request_changes_nothing() {
    let mut game = Game::from_ascii(".....").executing(delayed(2));
    let requester = game.spawn(along(4)).id();
    for frame in 0..10 {
        game.insert(requester, along(4));
        assert_eq!(game.status(requester) == Some(PathStatus::Found), frame > 2);
        game.step();
    }
    assert_eq!(game.events(requester), [NavEvent::Found]);
    assert_eq!(game.stats().searches, 1);
}

#[test]
fn a_request_that_is_replaced_and_restored_at_once_gets_a_result() {
    let mut game = Game::from_ascii(".....");
    let requester = game.spawn(along(4)).id();
    game.wait_for_result(requester);
    game.insert(requester, along(2));
    game.insert(requester, along(4));
    assert_eq!(game.wait_for_result(requester), PathStatus::Found);
    game.entity_mut(requester)
        .remove::<PathRequest>()
        .insert(along(4));
    assert_eq!(game.wait_for_result(requester), PathStatus::Found);
    assert_eq!(game.path_cost(requester), 4.0);
}

#[test]
fn a_failure_removes_the_path() {
    let mut game = Game::from_ascii("...#.");
    let requester = game.spawn(along(2)).id();
    game.wait_for_result(requester);
    game.insert(requester, along(4));
    let error = PathError::Unreachable;
    assert_eq!(game.wait_for_result(requester), PathStatus::Failed(error));
    assert!(game.path(requester).is_none());
    assert_eq!(
        game.events(requester),
        [NavEvent::Found, NavEvent::Failed(error)]
    );
}

#[test]
fn only_the_newest_request_gets_a_result() {
    let mut game = Game::from_ascii(".........").executing(delayed(3));
    let agent = game.spawn_agent(NavAgent::new(4.0), centre(4, 0), ivec2(0, 0));
    game.steps(2);
    game.insert(agent, PathRequest::to(ivec2(8, 0)));
    assert!(game.walk(agent).is_sorted_by(|a, b| a.x <= b.x));
    let expected = [NavEvent::Found, ARRIVED];
    assert_eq!(game.events(agent), expected);
}

#[test]
fn an_agent_whose_goal_changes_on_every_frame_closes_in_silently() {
    let mut game = Game::from_ascii("....#..../....#..../.........").executing(delayed(3));
    let agent = game.spawn_agent(NavAgent::new(8.0), centre(0, 2), centre(8, 2));
    for frame in 0..140 {
        let wobble = Vec3::Y * (frame as f32).sin() * 0.1;
        game.insert(agent, PathRequest::to(centre(8, 2) + wobble));
        game.step();
        assert!(!game.is_wall(game.position(agent)));
    }
    assert!(game.position(agent).distance(centre(8, 2)) < 0.3);
    assert_eq!(game.events(agent), []);
}

#[test]
fn a_request_waits_for_the_map() {
    for execution in EXECUTIONS {
        let mut game = Game::with_plugin(default()).executing(execution);
        let requester = game.spawn(along(4)).id();
        game.steps(3);
        assert_eq!(game.status(requester), Some(PathStatus::Pending));
        game.insert_resource(NavGraph::from(ascii_grid(".....")));
        assert_eq!(game.wait_for_result(requester), PathStatus::Found);
        assert_eq!(game.events(requester), [NavEvent::Found]);
    }
}

#[test]
fn despawned_requesters_leave_no_work_and_no_stray_result() {
    for execution in EXECUTIONS {
        let mut game = Game::on(NavGrid::new(uvec2(64, 1)).unwrap()).executing(execution);
        let old: Vec<_> = (0..1000).map(|_| game.spawn(along(63)).id()).collect();
        let mut new = Vec::new();
        for batch in old.chunks(250) {
            assert!(batch.iter().all(|&requester| game.despawn(requester)));
            new.extend((0..250).map(|n| (game.spawn(along(n % 60)).id(), n % 60)));
            game.step();
        }
        game.run_until(|game| game.stats().in_flight == 0);
        for (requester, length) in new {
            game.wait_for_result(requester);
            assert_close(game.path_cost(requester), length);
            assert_eq!(game.events(requester), [NavEvent::Found]);
        }
    }
}
