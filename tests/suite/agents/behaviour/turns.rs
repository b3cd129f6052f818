//! An agent's turn: how far it advances, and where it may stop.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    case::{Case, DELAYS, SETTLING_FRAMES, for_each_case},
    movers::Feature,
};
use crate::support::app::NavEvent;

const LANE: &str = ".........";
const START: IVec2 = ivec2(0, 0);
const GOAL: IVec2 = ivec2(8, 0);

fn points<const N: usize>(case: &Case, tiles: [(i32, i32); N]) -> [Vec3; N] {
    tiles.map(|tile| case.map.centre(tile.into()))
}

/// Runs until the agent has arrived short of its goal on `tile`, with a new search on every tile.
fn assert_stops_on(case: &mut Case, tile: IVec2) {
    let mut last = case.tile();
    while case.status() != Some(PathStatus::Arrived) {
        case.run_until(|case| case.tile() != last || case.status() == Some(PathStatus::Arrived));
        last = case.tile();
        let search = &mut case.game.settings().search;
        search.smooth = !search.smooth;
    }
    case.assert_is_at(case.map.centre(tile));
    assert_eq!(
        case.events().last(),
        Some(&NavEvent::Arrived(Arrival::Nearest))
    );
}

#[test]
fn it_advances_as_far_as_it_may_end_however_often_it_repaths() {
    for (allies, end) in [([(0, 0), (2, 0), (7, 0)], 5), ([(0, 0), (4, 0), (5, 0)], 3)] {
        for_each_case(&DELAYS, LANE, START, |case| {
            let traveller = Traveller::default().not_ending_on(points(case, allies));
            let request = PathRequest::to(case.map.centre(GOAL))
                .with_range(5.5)
                .or_nearest();
            case.insert(request.with_traveller(traveller));
            assert_stops_on(case, ivec2(end, 0));
        });
    }
}

#[test]
fn followers_of_entities_and_fields_advance_too() {
    for is_field in [false, true] {
        for_each_case(&DELAYS[1..], LANE, START, |case| {
            let request = match (is_field, case.map.centre(GOAL)) {
                (true, goal) => PathRequest::along(case.game.spawn(FlowField::to(goal)).id()),
                (false, _) => PathRequest::follow(case.spawn_on(GOAL, ())),
            };
            case.insert(request.with_range(3.0).or_nearest());
            case.assert_arrives(ivec2(3, 0));
            case.assert_stops_within(0.1);
        });
    }
}

#[test]
fn an_advance_turns_when_the_way_beyond_it_closes() {
    for_each_case(
        &DELAYS[..1],
        "............/.##########./............",
        ivec2(4, 0),
        |case| {
            case.game.settings().recheck_interval = 1;
            let goal = case.map.centre(ivec2(9, 2));
            case.insert(PathRequest::to(goal).with_range(5.0).or_nearest());
            case.run_until(|case| case.status() == Some(PathStatus::Found));
            case.close(ivec2(11, 1));
            case.run_until(|case| case.status() == Some(PathStatus::Arrived));
            assert!(case.tile().x < 2, "it is on {}", case.tile());
        },
    );
}

#[test]
fn a_zone_ends_the_move_and_the_next_request_leaves_it() {
    for_each_case(&DELAYS, LANE, START, |case| {
        let traveller = Traveller::default().stopping_at(points(case, [(0, 0), (3, 0), (4, 0)]));
        let request = PathRequest::to(case.map.centre(GOAL))
            .or_nearest()
            .with_traveller(traveller);
        for end in [3, 4] {
            case.insert(request.clone());
            case.step();
            assert_stops_on(case, ivec2(end, 0));
        }
        case.insert(request);
        case.step();
        case.assert_arrives(GOAL);
    });
}

#[test]
fn it_does_not_cut_across_the_zones_that_its_path_goes_round() {
    let zones = [(4, 0), (4, 1), (4, 2), (3, 1), (5, 1)];
    for_each_case(
        &DELAYS[..1],
        "........./........./........./.........",
        START,
        |case| {
            let centres = points(case, zones);
            let traveller = Traveller::default().stopping_at(centres);
            case.insert(PathRequest::to(case.map.centre(GOAL)).with_traveller(traveller));
            case.run_until(|case| {
                let gaps = centres.map(|centre| centre.distance(case.position()));
                assert!(
                    gaps.iter().all(|&gap| gap > 0.4),
                    "it is at {}",
                    case.position()
                );
                case.status() == Some(PathStatus::Arrived)
            });
        },
    );
}

#[test]
fn a_repath_on_an_ally_does_not_end_there() {
    for_each_case(&DELAYS[..1], LANE, START, |case| {
        let traveller = Traveller::default().not_ending_on(points(case, [(4, 0)]));
        let request = PathRequest::to(case.map.centre(GOAL)).or_nearest();
        case.insert(request.with_traveller(traveller));
        case.run_until(|case| case.tile().x == 3);
        case.close(ivec2(6, 0));
        case.run_until(|case| case.tile().x == 4);
        case.game.settings().search.smooth = true;
        case.assert_arrives(ivec2(5, 0));
    });
}

#[test]
fn one_that_is_crowded_out_backs_off_the_places_that_it_may_not_end_on() {
    for_each_case(&DELAYS[..1], LANE, START, |case| {
        if !case.mover.has(Feature::Avoidance) && !case.mover.has(Feature::Stepping) {
            return;
        }
        let first = case.mover.spawn(&mut case.game, case.map.centre(GOAL));
        let radius = if case.mover.is_steered() { 0.45 } else { 0.0 };
        case.game
            .insert(first, NavAgent::new(0.0).with_radius(radius));
        let allies = points(case, [(6, 0), (7, 0)]);
        let traveller = Traveller::default().not_ending_on(allies);
        case.insert(PathRequest::to(case.map.centre(GOAL)).with_traveller(traveller));
        case.run_until(|case| case.status() == Some(PathStatus::Arrived));
        assert_eq!(
            case.events().last(),
            Some(&NavEvent::Arrived(Arrival::Crowd))
        );
        case.steps(SETTLING_FRAMES);
        let gap = allies
            .iter()
            .map(|ally| ally.distance(case.position()))
            .fold(f32::MAX, f32::min);
        assert!(
            !(6..=7).contains(&case.tile().x) || case.is_on_mesh() && gap > 0.1,
            "it rests at {}",
            case.position()
        );
    });
}
