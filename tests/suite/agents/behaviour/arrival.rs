//! An agent follows its path to its end, and reports how far it has got.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    FIELD,
    case::{DELAYS, for_each_case},
    movers::Feature,
};
use crate::support::app::{ARRIVED, EXECUTIONS, FRAME, NavEvent, delayed};

#[test]
fn it_arrives_once_on_its_goal_and_stays_there() {
    for_each_case(&EXECUTIONS, FIELD, ivec2(0, 0), |case| {
        case.request(ivec2(4, 2));
        case.assert_arrives(ivec2(4, 2));
        case.assert_stops_within(case.mover.arrival_tolerance());
        assert_eq!(case.status(), Some(PathStatus::Arrived));
        assert!(case.game.get::<PathRequest>(case.agent).is_none());
        assert!(case.game.path(case.agent).is_none());
        assert_eq!(case.events(), [NavEvent::Found, ARRIVED]);
    });
}

#[test]
fn it_arrives_at_once_if_it_starts_on_its_goal() {
    for_each_case(&[delayed(0)], ".", IVec2::ZERO, |case| {
        case.request(IVec2::ZERO);
        case.step();
        assert_eq!(case.events(), [NavEvent::Found, ARRIVED]);
    });
}

#[test]
fn it_goes_round_walls() {
    let maze = "........./.####.##./.#.....#./.#.#####./...#.....";
    for_each_case(&EXECUTIONS, maze, ivec2(2, 1), |case| {
        case.request(ivec2(4, 0));
        case.assert_arrives(ivec2(4, 0));
        case.assert_events(&[NavEvent::Found, ARRIVED]);
        if case.mover.has(Feature::Physics) && !case.mover.has(Feature::Stepping) {
            assert_eq!(case.velocity(), Vec3::ZERO);
        }
    });
}

#[test]
fn it_goes_as_near_as_it_can_to_an_unreachable_goal() {
    for_each_case(&DELAYS, "....#.", IVec2::ZERO, |case| {
        case.insert(PathRequest::to(case.map.centre(ivec2(5, 0))).or_nearest());
        if case.is_on_mesh() {
            case.run_until(|case| case.status() == Some(PathStatus::Arrived));
            let radius = case.game.get::<NavAgent>(case.agent).unwrap().radius;
            let at_wall = case.map.centre(ivec2(3, 0)) + Vec3::X * (0.5 - radius);
            assert!(case.position().distance(at_wall) <= case.mover.arrival_tolerance() + 1e-4);
        } else {
            case.assert_arrives(ivec2(3, 0));
        }
        assert_eq!(
            case.events(),
            [NavEvent::Found, NavEvent::Arrived(Arrival::Nearest)]
        );
    });
}

#[test]
fn its_distance_left_counts_down_from_the_length_of_its_path() {
    for_each_case(&[delayed(0)], "...../.###./..#..", ivec2(1, 0), |case| {
        let (goal, stride) = (
            case.map.centre(ivec2(3, 0)),
            case.mover.top_speed() * FRAME + 1e-4,
        );
        // A steered agent may swing wide, and turning before a corner takes the corner off what is left.
        let (most_gained, most_lost) = match case.mover.is_steered() {
            true => (stride, stride + 1.5),
            // A body may take its next step from a quarter of a tile away, and so cut a corner.
            false if !case.mover.keeps_to_its_path() => (1e-4, stride + 0.25),
            false => (1e-4, stride + case.mover.arrival_tolerance()),
        };
        case.request(ivec2(3, 0));
        case.step();
        let mut last = case.distance_left().unwrap();
        let length = case.game.path(case.agent).unwrap().length();
        assert!(
            (length - last).abs() <= stride,
            "it starts at {last}, on a path of {length}"
        );
        case.run_until(|case| {
            let Some(left) = case.distance_left() else {
                return true;
            };
            assert!(
                (last - most_lost..=last + most_gained).contains(&left),
                "it went from {last} to {left}"
            );
            let direct = case.position().distance(goal);
            assert!(
                left >= direct - 1e-4,
                "it is {left}, but the goal is {direct} away"
            );
            last = left;
            false
        });
        assert!(
            last <= stride + case.mover.arrival_tolerance(),
            "it arrived with {last} left"
        );
        assert_eq!(case.events(), [NavEvent::Found, ARRIVED]);
    });
}

#[test]
fn it_is_in_range_when_it_says_that_it_has_arrived() {
    for (flees, limit) in [(false, 3.02), (true, 2.98)] {
        for_each_case(&DELAYS[..1], FIELD, ivec2(1, 1), |case| {
            let centre = case.map.centre(ivec2(if flees { 0 } else { 8 }, 1));
            let request = PathRequest::to(centre);
            case.insert(match flees {
                true => request.beyond(limit),
                false => request.within(limit),
            });
            case.run_until(|case| case.status() == Some(PathStatus::Arrived));
            let distance = case.position().distance(centre);
            let shortfall = match flees {
                true => limit - distance,
                false => distance - limit,
            };
            let tolerance = case.mover.arrival_tolerance().min(0.05) + 1e-3;
            assert!(shortfall <= tolerance, "it is {distance} away");
        });
    }
}
