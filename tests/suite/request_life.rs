//! The life of a request, from its insertion to its removal.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use crate::support::{
    app::{EXECUTIONS, Game, Heard, centre, delayed, drawn},
    assert_close,
};

fn along(x: i32) -> PathRequest {
    PathRequest::between(IVec2::ZERO, ivec2(x, 0))
}

fn cost(game: &Game, asker: Entity) -> f32 {
    game.path(asker).expect("it has a route").cost()
}

#[test]
fn a_request_is_answered_once_and_moves_nothing() {
    for execution in [EXECUTIONS.as_slice(), &[Execution::InFrame]].concat() {
        let mut game = Game::drawn(".....").executing(execution);
        let start = Transform::from_translation(centre(1, 0));
        let asker = game.spawn((start, PathRequest::to(ivec2(4, 0)))).id();
        assert_eq!(game.status(asker), Some(PathStatus::Pending));
        assert_eq!(game.answer(asker), PathStatus::Found);
        game.steps(40);
        assert_eq!(cost(&game, asker), 3.0);
        assert_eq!(game.position(asker), centre(1, 0));
        assert_eq!(game.heard(asker), [Heard::Found]);
        assert_eq!(game.stats().searches, 1);
    }
}

#[test]
fn a_changed_request_is_pending_and_keeps_its_old_route_meanwhile() {
    let mut game = Game::drawn(".....").executing(delayed(2));
    let asker = game.spawn(along(4)).id();
    assert_eq!(game.run_until(|game| game.path(asker).is_some()), 3);
    game.give(asker, along(2));
    assert_eq!(game.status(asker), Some(PathStatus::Pending));
    game.step();
    assert_eq!(cost(&game, asker), 4.0);
    game.answer(asker);
    assert_eq!(cost(&game, asker), 2.0);

    game.get_mut::<PathRequest>(asker).unwrap().goal = ivec2(3, 0).into();
    game.step();
    assert_eq!(game.status(asker), Some(PathStatus::Pending));
    game.answer(asker);
    assert_eq!(cost(&game, asker), 3.0);
    assert_eq!(game.heard(asker), [Heard::Found; 3]);
}

#[test]
fn an_equal_request_changes_nothing() {
    let mut game = Game::drawn(".....").executing(delayed(2));
    let asker = game.spawn(along(4)).id();
    for frame in 0..10 {
        game.give(asker, along(4));
        assert_eq!(game.status(asker) == Some(PathStatus::Found), frame > 2);
        game.step();
    }
    assert_eq!(game.heard(asker), [Heard::Found]);
    assert_eq!(game.stats().searches, 1);
}

#[test]
fn a_request_that_is_replaced_and_restored_at_once_is_answered() {
    let mut game = Game::drawn(".....");
    let asker = game.spawn(along(4)).id();
    game.answer(asker);
    game.give(asker, along(2));
    game.give(asker, along(4));
    assert_eq!(game.answer(asker), PathStatus::Found);
    game.entity_mut(asker)
        .remove::<PathRequest>()
        .insert(along(4));
    assert_eq!(game.answer(asker), PathStatus::Found);
    assert_eq!(cost(&game, asker), 4.0);
}

#[test]
fn a_failure_removes_the_route() {
    let mut game = Game::drawn("...#.");
    let asker = game.spawn(along(2)).id();
    game.answer(asker);
    game.give(asker, along(4));
    let error = PathError::Unreachable;
    assert_eq!(game.answer(asker), PathStatus::Failed(error));
    assert!(game.path(asker).is_none());
    assert_eq!(game.heard(asker), [Heard::Found, Heard::Failed(error)]);
}

#[test]
fn arrival_removes_the_request_and_the_route() {
    for execution in EXECUTIONS {
        let mut game = Game::drawn(".....").executing(execution);
        let agent = game.send(NavAgent::new(9.0), centre(0, 0), ivec2(4, 0));
        game.walk(agent);
        game.steps(10);
        assert_eq!(game.status(agent), Some(PathStatus::Arrived));
        assert!(game.get::<PathRequest>(agent).is_none() && game.path(agent).is_none());
        let heard = [Heard::Found, Heard::Arrived(Arrival::Goal)];
        assert_eq!(game.heard(agent), heard);
    }
}

#[test]
fn removing_a_request_removes_its_answer_and_stops_the_agent() {
    for frames in [0, 1, 8] {
        let mut game = Game::drawn(".....").executing(delayed(3));
        let agent = game.send(NavAgent::new(1.0), centre(0, 0), ivec2(4, 0));
        game.steps(frames);
        game.entity_mut(agent).remove::<PathRequest>();
        let (position, events) = (game.position(agent), game.heard(agent).len());
        game.steps(10);
        assert!(game.status(agent).is_none() && game.path(agent).is_none());
        assert_eq!(game.position(agent), position);
        assert_eq!(game.heard(agent).len(), events);
        assert_eq!(game.get(agent), Some(&DesiredVelocity(Vec3::ZERO)));
    }
}

#[test]
fn only_the_newest_question_is_answered() {
    let mut game = Game::drawn(".........").executing(delayed(3));
    let agent = game.send(NavAgent::new(4.0), centre(4, 0), ivec2(0, 0));
    game.steps(2);
    game.give(agent, PathRequest::to(ivec2(8, 0)));
    assert!(game.walk(agent).is_sorted_by(|a, b| a.x <= b.x));
    let heard = [Heard::Found, Heard::Arrived(Arrival::Goal)];
    assert_eq!(game.heard(agent), heard);
}

#[test]
fn an_agent_whose_goal_changes_on_every_frame_closes_in_silently() {
    let mut game = Game::drawn("....#..../....#..../.........").executing(delayed(3));
    let agent = game.send(NavAgent::new(8.0), centre(0, 2), centre(8, 2));
    for frame in 0..140 {
        let wobble = Vec3::Y * (frame as f32).sin() * 0.1;
        game.give(agent, PathRequest::to(centre(8, 2) + wobble));
        game.step();
        assert!(!game.is_wall(game.position(agent)));
    }
    assert!(game.position(agent).distance(centre(8, 2)) < 0.3);
    assert_eq!(game.heard(agent), []);
}

#[test]
fn a_request_waits_for_the_map() {
    for execution in EXECUTIONS {
        let mut game = Game::with_plugin(default()).executing(execution);
        let asker = game.spawn(along(4)).id();
        game.steps(3);
        assert_eq!(game.status(asker), Some(PathStatus::Pending));
        game.insert_resource(NavGraph::from(drawn(".....")));
        assert_eq!(game.answer(asker), PathStatus::Found);
        assert_eq!(game.heard(asker), [Heard::Found]);
    }
}

#[test]
fn despawned_askers_leave_no_work_and_no_stray_answer() {
    for execution in EXECUTIONS {
        let mut game = Game::on(NavGrid::new(uvec2(64, 1)).unwrap()).executing(execution);
        let old: Vec<_> = (0..1000).map(|_| game.spawn(along(63)).id()).collect();
        let mut new = Vec::new();
        for doomed in old.chunks(250) {
            assert!(doomed.iter().all(|&asker| game.despawn(asker)));
            new.extend((0..250).map(|n| (game.spawn(along(n % 60)).id(), n % 60)));
            game.step();
        }
        game.run_until(|game| game.stats().in_flight == 0);
        for (asker, length) in new {
            game.answer(asker);
            assert_close(cost(&game, asker), length);
            assert_eq!(game.heard(asker), [Heard::Found]);
        }
    }
}

#[test]
fn events_fire_after_the_components_are_updated() {
    type Answers<'w, 's> = Query<'w, 's, (&'static PathStatus, Has<NavPath>, Has<PathRequest>)>;
    let mut game = Game::drawn("...#.");
    game.add_observer(|on: On<PathFound>, answers: Answers| {
        assert_eq!(answers.get(on.entity), Ok((&PathStatus::Found, true, true)));
    });
    game.add_observer(|on: On<PathFailed>, answers: Answers| {
        let status = PathStatus::Failed(on.error);
        assert_eq!(answers.get(on.entity), Ok((&status, false, true)));
    });
    game.add_observer(|on: On<Arrived>, answers: Answers| {
        let status = PathStatus::Arrived;
        assert_eq!(answers.get(on.entity), Ok((&status, false, false)));
    });
    let agent = game.send(NavAgent::new(9.0), centre(0, 0), ivec2(2, 0));
    game.walk(agent);
    game.give(agent, PathRequest::to(ivec2(4, 0)));
    game.answer(agent);
    assert_eq!(game.heard(agent).len(), 3);
}

#[test]
fn an_observer_may_insert_the_next_order() {
    for execution in EXECUTIONS {
        let mut game = Game::drawn("....#").executing(execution);
        game.add_observer(|on: On<PathFailed>, mut commands: Commands| {
            let order = PathRequest::to(ivec2(3, 0));
            commands.entity(on.entity).insert(order);
        });
        game.add_observer(
            |on: On<Arrived>, places: Query<&Transform>, mut commands: Commands| {
                let x = 4.0 - places.get(on.entity).unwrap().translation.x;
                let order = PathRequest::to(vec2(x, 0.5));
                commands.entity(on.entity).insert(order);
            },
        );
        let agent = game.send(NavAgent::new(50.0), centre(0, 0), ivec2(4, 0));
        game.run_until(|game| game.heard(agent).len() > 20);
        let lap = [Heard::Found, Heard::Arrived(Arrival::Goal)];
        assert_eq!(game.heard(agent)[1..21], lap.repeat(10));
    }
}

#[test]
fn an_observer_may_despawn_anything() {
    fn clear<E: Event>(_: On<E>, all: Query<Entity, With<NavAgent>>, mut commands: Commands) {
        all.iter()
            .for_each(|agent| commands.entity(agent).despawn());
        commands.remove_resource::<NavGraph>();
    }
    for (event, goal, events) in [(0, 1, 1), (1, 2, 1), (2, 1, 4)] {
        let mut game = Game::drawn("..#");
        match event {
            0 => game.add_observer(clear::<PathFound>),
            1 => game.add_observer(clear::<PathFailed>),
            _ => game.add_observer(clear::<Arrived>),
        };
        let agents = [(); 3].map(|()| game.send(NavAgent::new(9.0), centre(0, 0), ivec2(goal, 0)));
        game.steps(20);
        assert!(agents.iter().all(|&agent| game.get_entity(agent).is_err()));
        let heard = agents.map(|agent| game.heard(agent).len());
        assert_eq!(heard.iter().sum::<usize>(), events);
    }
}
