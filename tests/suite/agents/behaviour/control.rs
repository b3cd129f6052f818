//! The game redirects, stops, pauses and moves an agent.

use bevy::prelude::*;
use bevy_navgraph::{agents::Held, prelude::*};

use super::{
    FIELD, TWO_DOORS,
    case::{Case, DELAYS, for_each_case},
    movers::{Feature, SPEED},
};
use crate::{
    agents::BEND,
    support::app::{ARRIVED, EXECUTIONS, NavEvent, delayed},
};

const START: IVec2 = ivec2(0, 0);
const GOAL: IVec2 = ivec2(8, 0);

fn set_speed(case: &mut Case, speed: f32) {
    case.game.get_mut::<NavAgent>(case.agent).unwrap().speed = speed;
}

#[test]
fn it_turns_to_a_new_goal() {
    for_each_case(&DELAYS, TWO_DOORS, START, |case| {
        case.set_off(GOAL, 3);
        case.request(ivec2(0, 2));
        case.assert_arrives(ivec2(0, 2));
        assert_eq!(case.events(), [NavEvent::Found, NavEvent::Found, ARRIVED]);
    });
}

#[test]
fn it_stops_when_its_request_is_removed() {
    // Before the search starts, while it runs, and twice on the way.
    for frames in [0, 1, 8, 21] {
        for_each_case(&[delayed(3)], FIELD, START, |case| {
            case.request(GOAL);
            case.steps(frames);
            case.remove::<PathRequest>();
            let events = case.events().len();
            case.assert_stops_within(case.mover.stopping_distance());
            assert!(case.status().is_none() && case.game.path(case.agent).is_none());
            assert_eq!(case.events().len(), events);
        });
    }
}

#[test]
fn it_goes_on_from_wherever_it_is_teleported_to() {
    let goal = ivec2(4, 0);
    // Off a tile's middle, back to its start, ahead on its path, and onto its goal.
    for (landing, offset) in [
        (ivec2(0, 0), vec2(-0.3, 0.4)),
        (ivec2(2, 0), Vec2::ZERO),
        (ivec2(6, 1), Vec2::ZERO),
        (goal, Vec2::ZERO),
    ] {
        for_each_case(&EXECUTIONS, BEND, ivec2(2, 0), |case| {
            case.request(goal);
            case.run_until(|case| case.tile() == ivec2(3, 2));
            // The plugin would snap a stepping agent to the middle of its tile.
            let snaps = case.mover.has(Feature::Stepping) && !case.mover.has(Feature::Physics);
            let offset = if snaps { Vec2::ZERO } else { offset };
            let centre = case.map.centre(landing);
            let [x, y] = IVec2::AXES.map(|axis| case.map.centre(landing + axis) - centre);
            case.game
                .set_position(case.agent, centre + x * offset.x + y * offset.y);
            case.assert_arrives(goal);
            let avoids = case.game.entity(case.agent).contains::<Avoidance>();
            assert_eq!(
                avoids,
                case.mover.has(Feature::Avoidance),
                "the jump counted as being held back"
            );
        });
    }
}

#[test]
fn it_is_left_alone_while_held_and_goes_on_from_where_it_is_released() {
    for_each_case(&DELAYS, TWO_DOORS, START, |case| {
        case.set_off(GOAL, 2);
        case.insert(Held);
        case.assert_stops_within(0.0);
        case.game
            .set_position(case.agent, case.map.centre(ivec2(3, 2)));
        case.assert_stops_within(0.0);
        case.remove::<Held>();
        case.assert_arrives(GOAL);
        case.assert_events(&[NavEvent::Found, NavEvent::Repathed, ARRIVED]);
    });
}

#[test]
fn it_pauses_while_its_speed_is_zero() {
    for_each_case(&[delayed(0)], FIELD, START, |case| {
        case.set_off(GOAL, 2);
        set_speed(case, 0.0);
        case.assert_stops_within(case.mover.stopping_distance());
        assert_eq!(case.status(), Some(PathStatus::Found));
        set_speed(case, SPEED);
        case.assert_arrives(GOAL);
        assert_eq!(case.events(), [NavEvent::Found, ARRIVED]);
    });
}
