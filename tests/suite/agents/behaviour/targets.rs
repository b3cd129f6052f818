//! An agent follows another entity, or a flow field.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    FIELD, TWO_DOORS,
    case::{Case, DELAYS, for_each_case},
    movers::Feature,
};
use crate::support::app::{ARRIVED, NavEvent};

const START: IVec2 = ivec2(0, 1);
const GOAL: IVec2 = ivec2(6, 1);

fn arrivals(case: &Case) -> usize {
    case.events()
        .iter()
        .filter(|&&event| event == ARRIVED)
        .count()
}

#[test]
fn it_rests_on_its_target_and_sets_off_again_when_that_moves() {
    for_each_case(&DELAYS, TWO_DOORS, START, |case| {
        let target = case.spawn_on(START, ());
        case.insert(PathRequest::follow(target));
        for (count, tile) in (1..).zip([ivec2(3, 1), GOAL]) {
            case.game.set_position(target, case.map.centre(tile));
            case.run_until(|case| arrivals(case) == count);
            case.assert_is_at(case.map.centre(tile));
            let searches = case.game.stats().searches;
            case.assert_stops_within(case.mover.arrival_tolerance());
            assert_eq!(case.status(), Some(PathStatus::Arrived));
            assert!(case.game.get::<PathRequest>(case.agent).is_some());
            assert_eq!(
                (case.game.stats().searches, arrivals(case)),
                (searches, count)
            );
        }
    });
}

#[test]
fn it_catches_a_target_that_moves_away_and_then_stops() {
    for_each_case(&DELAYS, FIELD, START, |case| {
        let (from, to) = (ivec2(3, 1), ivec2(8, 1));
        let target = case.spawn_on(from, ());
        case.insert(PathRequest::follow(target));
        for frame in 1..=32 {
            let position = case
                .map
                .centre(from)
                .lerp(case.map.centre(to), frame as f32 / 32.0);
            case.game.set_position(target, position);
            case.step();
        }
        case.assert_arrives(to);
        assert_eq!(arrivals(case), 1);
    });
}

#[test]
fn it_fails_once_and_stops_when_its_target_despawns() {
    for_each_case(&DELAYS, FIELD, START, |case| {
        let target = case.spawn_on(GOAL, ());
        case.insert(PathRequest::follow(target));
        case.run_until(|case| case.tile().x == 2);
        case.game.despawn(target);
        case.run_until(|case| matches!(case.status(), Some(PathStatus::Failed(_))));
        case.assert_stops_within(case.mover.stopping_distance());
        let failed = NavEvent::Failed(PathError::TargetVanished(target));
        assert_eq!(case.events(), [NavEvent::Found, failed]);
    });
}

fn follow_field(case: &mut Case) -> Entity {
    let field = case.game.spawn(FlowField::to(case.map.centre(GOAL))).id();
    case.insert(PathRequest::along(field));
    field
}

#[test]
fn it_follows_a_flow_field_without_a_search_of_its_own() {
    for_each_case(&DELAYS, TWO_DOORS, START, |case| {
        follow_field(case);
        case.assert_arrives(GOAL);
        assert_eq!(case.events(), [NavEvent::Found, ARRIVED]);
        assert_eq!(case.game.stats().nodes_expanded, 0);
    });
}

#[test]
fn it_turns_when_the_goal_of_its_flow_field_moves() {
    for_each_case(&DELAYS, TWO_DOORS, START, |case| {
        let field = follow_field(case);
        case.run_until(|case| case.tile().x == 3);
        let goal = ivec2(0, 2);
        case.game.get_mut::<FlowField>(field).unwrap().goal = case.map.centre(goal).into();
        case.assert_arrives(goal);
        assert_eq!(arrivals(case), 1);
    });
}

#[test]
fn agents_that_follow_each_other_meet() {
    // Two may set off round opposite sides of the pillar.
    let yard = "........./........./....#..../........./.........";
    for others in [
        &[ivec2(8, 2)][..],
        &[ivec2(7, 0)],
        &[ivec2(8, 0), ivec2(7, 4)],
    ] {
        for_each_case(&DELAYS, yard, ivec2(0, 2), |case| {
            let mut ring = vec![case.agent];
            for &tile in others {
                ring.push(case.mover.spawn(&mut case.game, case.map.centre(tile)));
            }
            for (&agent, &target) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                case.game.insert(agent, PathRequest::follow(target));
            }
            let have_arrived = |case: &Case| {
                ring.iter()
                    .all(|&agent| case.game.status(agent) == Some(PathStatus::Arrived))
            };
            case.run_until(have_arrived);
            case.steps(60);
            let searches = case.game.stats().searches;
            case.steps(30);
            assert!(
                have_arrived(case) && case.game.stats().searches == searches,
                "they do not settle"
            );
            // Those who step are a step apart, and those who avoid a body's width.
            let reach = match (
                case.mover.has(Feature::Stepping),
                case.mover.has(Feature::Avoidance),
            ) {
                (true, _) => 2.25,
                (_, true) => 0.6,
                _ => 0.3,
            };
            for &agent in &ring {
                let distance = case.game.position(agent).distance(case.position());
                assert!(distance <= reach * others.len() as f32, "{distance} apart");
            }
        });
    }
}

#[test]
fn it_says_that_it_is_stuck_while_a_target_that_it_cannot_reach_keeps_moving() {
    for_each_case(&DELAYS, "...###.../...###.../...###...", START, |case| {
        let (from, to) = (case.map.centre(ivec2(7, 1)), case.map.centre(ivec2(8, 1)));
        let target = case.spawn_on(ivec2(7, 1), ());
        case.insert(PathRequest::follow(target));
        for frame in 0..320 {
            let share = (frame % 64 - 32i32).abs() as f32 / 32.0;
            case.game.set_position(target, from.lerp(to, share));
            case.step();
        }
        let reports = case.events().iter().filter(|&&it| it == NavEvent::Stuck);
        assert_eq!(reports.count(), 1, "{:?}", case.events());
    });
}
