//! Agents that follow another entity.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{EXECUTIONS, FRAME, Game, NavEvent, centre, delayed};

/// A follower at the origin of an open field, and its target.
fn chase(target: Vec3, speed: f32, reach: Option<f32>) -> (Game, Entity, Entity) {
    let mut game = Game::on(NavGrid::new(uvec2(100, 20)).unwrap());
    let target = game.spawn(Transform::from_translation(target)).id();
    let request = PathRequest::follow(target);
    let request = reach.into_iter().fold(request, PathRequest::within);
    let start = Transform::from_translation(centre(0, 0));
    let follower = game.spawn((NavAgent::new(speed), start, request)).id();
    (game, follower, target)
}

fn arrivals(game: &Game, agent: Entity) -> usize {
    let is_arrival = |event: &&NavEvent| matches!(event, NavEvent::Arrived(_));
    game.events(agent).iter().filter(is_arrival).count()
}

#[test]
fn a_follower_sets_off_again_after_arriving() {
    for execution in EXECUTIONS {
        let (game, follower, target) = chase(centre(5, 0), 20.0, None);
        let mut game = game.executing(execution);
        for (count, place) in (1..).zip([centre(5, 0), vec3(9.2, 7.7, 0.0), centre(0, 3)]) {
            game.set_position(target, place);
            game.run_until(|game| arrivals(game, follower) == count);
            let searches = game.stats().searches;
            game.steps(50);
            assert_eq!(game.position(follower), place);
            assert_eq!(game.status(follower), Some(PathStatus::Arrived));
            assert!(game.path(follower).is_none() && game.get::<PathRequest>(follower).is_some());
            assert_eq!(
                (game.stats().searches, arrivals(&game, follower)),
                (searches, count)
            );
        }
    }
}

#[test]
fn a_distant_target_causes_few_searches() {
    // It moves on every other frame, as one on a fixed step may.
    let (mut game, follower, target) = chase(centre(90, 0), 4.0, None);
    for frame in 0..300 {
        game.set_position(target, centre(90, 0) + Vec3::Y * (frame / 2) as f32 * 0.1);
        game.step();
    }
    assert!(game.stats().searches <= 3, "{:?}", game.stats());
    assert!(game.position(follower).x > 15.0);
}

#[test]
fn a_close_follower_keeps_up_and_triggers_few_events() {
    for (delay, reach) in [(0, None), (3, None), (0, Some(1.5)), (3, Some(1.5))] {
        let (game, follower, target) = chase(centre(3, 0), 8.0, reach);
        let mut game = game.executing(delayed(delay));
        let mut last = 0.0;
        for frame in 0..640 {
            game.set_position(target, centre(3, 0) + Vec3::X * frame as f32 * 2.0 * FRAME);
            game.step();
            let x = game.position(follower).x;
            assert!(x >= std::mem::replace(&mut last, x), "it stepped back");
            assert!(frame < 64 || game.position(target).x - x < reach.unwrap_or(0.0) + 0.6);
        }
        assert!(game.events(follower).len() < 120);
        game.steps(40);
        assert_eq!(game.status(follower), Some(PathStatus::Arrived));
        let expected = if reach.is_some() { 10..25 } else { 1..2 };
        assert!(
            expected.contains(&arrivals(&game, follower)),
            "{:?}",
            game.events(follower)
        );
    }
}

#[test]
fn a_target_that_stays_within_reach_or_only_jumps_causes_no_search() {
    for reach in [None, Some(2.5)] {
        let (mut game, follower, target) = chase(centre(5, 0).with_z(9.0), 20.0, reach);
        game.walk(follower);
        for frame in 0..100 {
            let sway = reach.map_or(0.0, |_| (frame as f32).sin() * 0.3);
            game.set_position(target, centre(5, 0) + vec3(0.0, sway, frame as f32));
            game.step();
        }
        assert_eq!(game.stats().searches, 1);
    }
}

#[test]
fn a_target_that_moves_and_comes_back_is_reached() {
    let (mut game, follower, target) = chase(centre(30, 0), 20.0, None);
    for shift in [0.0, 0.1, 0.0] {
        game.set_position(target, centre(30, 0) + Vec3::Y * shift);
        game.step();
    }
    assert_eq!(game.walk(follower).last(), Some(&centre(30, 0)));
}

#[test]
fn a_follower_waits_at_a_wall_and_goes_on_when_it_opens() {
    let (mut game, follower, _) = chase(centre(8, 0), 20.0, None);
    game.nav_mut()
        .fill(ivec2(5, 0), ivec2(5, 19), NavTerrain::BLOCKED)
        .unwrap();
    game.walk(follower);
    for frame in 0..100 {
        game.set_terrain(50, 5, NavTerrain(frame % 2));
        game.step();
    }
    game.set_terrain(5, 0, NavTerrain::OPEN);
    game.steps(60);
    let [nearest, goal] = [Arrival::Nearest, Arrival::Goal].map(NavEvent::Arrived);
    assert_eq!(
        game.events(follower),
        [NavEvent::Found, nearest, NavEvent::Repathed, goal]
    );
}

#[test]
fn a_vanished_target_fails_the_request_once() {
    for frames in [0, 1, 5, 60] {
        let (game, follower, target) = chase(centre(5, 0), 20.0, None);
        let mut game = game.executing(delayed(2));
        game.steps(frames);
        game.despawn(target);
        game.steps(10);
        let (error, searches) = (PathError::TargetVanished(target), game.stats().searches);
        game.steps(50);
        assert_eq!(game.status(follower), Some(PathStatus::Failed(error)));
        assert_eq!(game.events(follower).last(), Some(&NavEvent::Failed(error)));
        assert_eq!(game.stats().searches, searches);
    }
}

#[test]
fn a_target_under_a_parent_is_followed_to_where_it_is_in_the_world() {
    let (mut game, follower, target) = chase(centre(1, 0), 20.0, None);
    let cart = game.spawn(Transform::from_xyz(4.0, 3.0, 0.0)).id();
    game.insert(target, ChildOf(cart));
    assert_eq!(game.walk(follower).last(), Some(&centre(5, 3)));
}

#[test]
fn a_follower_that_is_pushed_away_comes_back() {
    let (mut game, follower, _) = chase(centre(5, 0), 20.0, Some(1.0));
    game.walk(follower);
    game.set_position(follower, centre(20, 0));
    assert_eq!(game.walk(follower).last(), Some(&centre(6, 0)));
}
