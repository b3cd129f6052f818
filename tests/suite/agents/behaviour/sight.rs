//! An agent that must see its target arrives only where it does.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::case::{Case, DELAYS, for_each_case};

const PLAN: &str = "........./........./........./........./.........";
const START: IVec2 = ivec2(0, 2);
const FOE: IVec2 = ivec2(8, 2);

/// An obstacle hides things on every kind of map.
fn build_screen(case: &mut Case, tile: IVec2) {
    case.spawn_on(tile, NavObstacle::new(Circle::new(0.3)));
}

fn assert_arrives_in_sight(case: &mut Case, target: IVec2, distance: f32) {
    case.run_until(|case| case.status() == Some(PathStatus::Arrived));
    let (position, target) = (case.position(), case.map.centre(target));
    let sees = case
        .game
        .nav()
        .navigator(&default())
        .line_of_sight(position, target);
    assert_eq!(sees, Ok(true), "it is at {position}");
    assert!(position.distance(target) <= distance + case.mover.arrival_tolerance() + 1e-3);
}

#[test]
fn it_follows_a_screen_that_is_built_beyond_its_path() {
    for is_along_field in [false, true] {
        for_each_case(&DELAYS[1..], PLAN, START, |case| {
            let foe = case.map.centre(FOE);
            let request = match is_along_field {
                true => PathRequest::along(case.game.spawn(FlowField::to(foe)).id()),
                false => PathRequest::to(foe),
            };
            case.insert(request.within(4.1).in_sight());
            case.run_until(|case| case.tile().x == 1);
            build_screen(case, ivec2(7, 2));
            assert_arrives_in_sight(case, FOE, 4.1);
        });
    }
}

#[test]
fn it_does_not_arrive_behind_a_screen_that_is_built_at_the_last_moment() {
    for_each_case(&DELAYS[1..], PLAN, START, |case| {
        case.insert(PathRequest::to(case.map.centre(FOE)).within(4.1).in_sight());
        case.run_until(|case| case.distance_left().is_some_and(|left| left < 0.35));
        build_screen(case, ivec2(7, 2));
        assert_arrives_in_sight(case, FOE, 4.1);
    });
}

#[test]
fn a_follower_moves_whenever_it_loses_sight() {
    for_each_case(&DELAYS[1..], PLAN, START, |case| {
        let foe = case.spawn_on(FOE, ());
        build_screen(case, ivec2(7, 2));
        case.insert(PathRequest::follow(foe).within(20.0).in_sight());
        assert_arrives_in_sight(case, FOE, 20.0);

        let other = ivec2(8, case.tile().y);
        if case.tile().x < 7 {
            build_screen(case, other - IVec2::X);
        }
        case.game.set_position(foe, case.map.centre(other));
        case.steps(40);
        assert_arrives_in_sight(case, other, 20.0);
    });
}

#[test]
fn an_arrived_follower_goes_round_a_new_screen() {
    for_each_case(&DELAYS[1..], PLAN, START, |case| {
        let foe = case.spawn_on(FOE, ());
        case.insert(PathRequest::follow(foe).in_sight());
        assert_arrives_in_sight(case, FOE, 20.0);
        build_screen(case, ivec2(2, 2));
        case.run_until(|case| case.status() != Some(PathStatus::Arrived));
        assert_arrives_in_sight(case, FOE, 20.0);
    });
}

#[test]
fn a_squad_spreads_only_where_it_sees() {
    for_each_case(&DELAYS[..1], PLAN, START, |case| {
        for y in [0, 1, 3] {
            build_screen(case, ivec2(6, y));
        }
        let request = PathRequest::to(case.map.centre(FOE)).within(9.0).in_sight();
        let (target, mut waiting) = (case.map.centre(FOE), Vec::new());
        for tile in [
            ivec2(0, 0),
            ivec2(1, 0),
            ivec2(2, 0),
            ivec2(3, 0),
            ivec2(1, 1),
        ] {
            let ally = case.mover.spawn(&mut case.game, case.map.centre(tile));
            case.game.insert(ally, request.clone());
            waiting.push(ally);
        }
        case.game.run_until(|game| {
            waiting.retain(|&ally| {
                let (eye, position) = (Traveller::default(), game.position(ally));
                if game.events(ally).contains(&crate::support::app::ARRIVED) {
                    let sees = game.nav().navigator(&eye).line_of_sight(position, target);
                    assert_eq!(sees, Ok(true), "it is at {position}");
                }
                game.status(ally) != Some(PathStatus::Arrived)
            });
            waiting.is_empty()
        });
    });
}
