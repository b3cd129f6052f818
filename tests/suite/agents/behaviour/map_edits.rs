//! An agent repaths when the map changes ahead of it.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    FIELD, TWO_DOORS,
    case::{DELAYS, for_each_case},
};
use crate::support::app::{ARRIVED, NavEvent};

const START: IVec2 = ivec2(0, 0);
const DOOR: IVec2 = ivec2(4, 0);
const GOAL: IVec2 = ivec2(8, 0);

const REPATHED: [NavEvent; 3] = [NavEvent::Found, NavEvent::Repathed, ARRIVED];

#[test]
fn it_goes_round_a_new_wall() {
    for_each_case(&DELAYS, TWO_DOORS, START, |case| {
        case.set_off(GOAL, 2);
        case.close(DOOR);
        case.assert_arrives(GOAL);
        assert_eq!(case.events(), REPATHED);
    });
}

#[test]
fn it_goes_round_a_new_obstacle() {
    for_each_case(&DELAYS, TWO_DOORS, START, |case| {
        case.set_off(GOAL, 2);
        // On a mesh it must fill the door to close it.
        let radius = if case.is_on_mesh() { 0.6 } else { 0.3 };
        case.spawn_on(DOOR, NavObstacle::new(Circle::new(radius)));
        case.run_until(|case| {
            assert_ne!(case.tile(), DOOR, "it is in the obstacle");
            case.status() == Some(PathStatus::Arrived)
        });
        case.assert_is_at(case.map.centre(GOAL));
        assert_eq!(case.events(), REPATHED);
    });
}

#[test]
fn it_fails_when_the_way_is_sealed_and_goes_on_when_it_opens() {
    for_each_case(&DELAYS, ".........", START, |case| {
        case.set_off(GOAL, 2);
        case.close(DOOR);
        case.run_until(|case| case.status() == Some(PathStatus::Failed(PathError::Unreachable)));
        case.assert_stops_within(case.mover.stopping_distance());
        case.open(DOOR);
        case.assert_arrives(GOAL);
        let failed = NavEvent::Failed(PathError::Unreachable);
        assert_eq!(
            case.events(),
            [NavEvent::Found, failed, NavEvent::Repathed, ARRIVED]
        );
    });
}

#[test]
fn it_takes_a_shortcut_that_opens() {
    let detour = "...../.###./.###./.###./.###./.###./.###./.###./.###./..#..";
    for_each_case(&DELAYS, detour, ivec2(1, 0), |case| {
        case.game.settings().recheck_interval = 4;
        case.set_off(ivec2(3, 0), 0);
        case.open(ivec2(2, 0));
        case.run_until(|case| {
            assert!(case.tile().y < 5, "it kept to the long way");
            case.status() == Some(PathStatus::Arrived)
        });
        case.assert_is_at(case.map.centre(ivec2(3, 0)));
        assert_eq!(case.events(), REPATHED);
    });
}

#[test]
fn it_repaths_on_a_map_that_replaces_its_own() {
    for_each_case(&DELAYS, FIELD, START, |case| {
        case.set_off(GOAL, 2);
        case.replace_map("........./....#..../....#....");
        case.assert_arrives(GOAL);
        case.assert_events(&REPATHED);
    });
}
