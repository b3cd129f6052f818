//! What an agent has walked counts towards its request's range.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    FIELD,
    case::{Case, DELAYS, for_each_case},
};

const START: IVec2 = ivec2(0, 0);
const GOAL: IVec2 = ivec2(8, 0);

fn request_with_range(case: &mut Case, range: f32) {
    case.insert(PathRequest::to(case.map.centre(GOAL)).with_range(range));
}

#[test]
fn a_detour_must_fit_in_what_is_left_of_the_range() {
    // The way round costs from 10 to 12 in all, of which 4 have been walked.
    for (range, is_enough) in [(9.0, false), (13.5, true)] {
        for_each_case(&DELAYS, "........./......##./.........", START, |case| {
            request_with_range(case, range);
            case.run_until(|case| case.tile().x == 4);
            case.close(ivec2(7, 0));
            if is_enough {
                return case.assert_arrives(GOAL);
            }
            case.run_until(|case| {
                !matches!(case.status(), Some(PathStatus::Pending | PathStatus::Found))
            });
            let (status, least) = (case.status(), if case.is_on_mesh() { 9.5 } else { 10.0 });
            assert!(
                matches!(status, Some(PathStatus::Failed(PathError::OutOfRange { cost, .. })) if (least..13.5).contains(&cost)),
                "{status:?}"
            );
        });
    }
}

#[test]
fn repaths_along_the_same_way_use_up_nothing() {
    for_each_case(&DELAYS, "..3...2..", START, |case| {
        if case.game.nav().grid().is_none() {
            case.replace_map(".........");
        }
        let [start, goal] = [START, GOAL].map(|tile| case.map.centre(tile));
        let cost = case
            .game
            .nav()
            .find_path(start, goal, &default())
            .unwrap()
            .cost();
        (2..7).for_each(|x| case.allow(ivec2(x, 0)));
        request_with_range(case, cost);
        for (x, algorithm) in [
            (1, Algorithm::AStar),
            (3, Algorithm::Dijkstra),
            (6, Algorithm::Auto),
        ] {
            case.run_until(|case| case.tile().x == x);
            case.game.settings().search.algorithm = algorithm;
        }
        case.assert_arrives(GOAL);
    });
}

#[test]
fn a_teleport_is_not_walking() {
    // Forwards it uses up nothing, and backwards it gives nothing back.
    for (x, range, is_enough) in [(6, 8.0, true), (0, 9.0, false)] {
        for_each_case(&DELAYS, FIELD, START, |case| {
            request_with_range(case, range);
            case.run_until(|case| case.tile().x == 3);
            case.game.set_position(
                case.agent,
                case.map.centre(ivec2(x, if is_enough { 2 } else { 0 })),
            );
            case.run_until(|case| {
                !matches!(case.status(), Some(PathStatus::Pending | PathStatus::Found))
            });
            assert_eq!(
                case.status() == Some(PathStatus::Arrived),
                is_enough,
                "{:?}",
                case.status()
            );
        });
    }
}

#[test]
fn a_follower_has_its_whole_range_for_each_chase() {
    for_each_case(&DELAYS, FIELD, START, |case| {
        let target = case.spawn_on(START, ());
        case.insert(PathRequest::follow(target).with_range(5.5));
        for tile in [ivec2(4, 0), GOAL] {
            case.game.set_position(target, case.map.centre(tile));
            case.run_until(|case| case.status() == Some(PathStatus::Found));
            case.assert_arrives(tile);
        }
        case.game.set_position(target, case.map.centre(ivec2(4, 0)));
        case.run_until(|case| case.tile().x == 5);
        case.game.set_position(target, case.map.centre(ivec2(1, 0)));
        case.run_until(|case| {
            matches!(
                case.status(),
                Some(PathStatus::Failed(PathError::OutOfRange { .. }))
            )
        });
    });
}
