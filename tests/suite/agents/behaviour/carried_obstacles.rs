//! Agents that carry obstacles.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    FIELD,
    case::{Case, DELAYS, for_each_case},
};
use crate::support::app::{ARRIVED, NavEvent};

#[test]
fn it_ignores_all_its_own_obstacles_and_the_one_that_its_request_names() {
    for_each_case(&DELAYS, FIELD, ivec2(1, 1), |case| {
        let part = || NavObstacle::new(Circle::new(0.8));
        case.insert(part());
        let turret = case.game.spawn((part(), ChildOf(case.agent))).id();
        case.game
            .spawn((part(), Transform::from_xyz(0.7, 0.0, 0.0), ChildOf(turret)));
        let goal = ivec2(7, 1);
        let depot = case.spawn_on(goal, part());
        let traveller = Traveller::default().ignoring(depot);
        case.insert(PathRequest::to(case.map.centre(goal)).with_traveller(traveller));
        case.assert_arrives(goal);
        case.assert_events(&[NavEvent::Found, ARRIVED]);
    });
}

/// Gives the agent and a second one obstacles and goals, and runs until both have arrived. Returns
/// how near they came.
fn pass_each_other(case: &mut Case, goal: IVec2, [from, to]: [IVec2; 2]) -> f32 {
    let other = case.mover.spawn(&mut case.game, case.map.centre(from));
    for (agent, goal) in [(case.agent, goal), (other, to)] {
        let request = PathRequest::to(case.map.centre(goal));
        case.game
            .insert(agent, (NavObstacle::new(Circle::new(0.7)), request));
    }
    let (agents, mut least) = ([case.agent, other], f32::MAX);
    for _ in 0..500 {
        case.game.step();
        least = least.min(case.position().distance(case.game.position(other)));
        if agents
            .iter()
            .all(|&agent| case.game.status(agent) == Some(PathStatus::Arrived))
        {
            let events = agents.map(|agent| case.game.events(agent).len());
            assert!(events[0] + events[1] < 50, "{events:?} events");
            return least;
        }
    }
    panic!(
        "{:?}",
        agents.map(|agent| (case.game.position(agent), case.game.status(agent)))
    );
}

#[test]
fn two_that_carry_obstacles_keep_clear_of_each_other_and_pass() {
    let square = ["............."; 13].join("/");
    let crossing = (ivec2(12, 6), [ivec2(6, 0), ivec2(6, 12)]);
    let swapping = (ivec2(12, 6), [ivec2(12, 6), ivec2(0, 6)]);
    for (goal, others_ends) in [crossing, swapping] {
        for_each_case(&DELAYS, &square, ivec2(0, 6), |case| {
            let least = pass_each_other(case, goal, others_ends);
            assert!(least > 0.6, "they came within {least}");
        });
    }
}

#[test]
fn two_that_carry_obstacles_squeeze_past_where_there_is_no_room() {
    let corridor = "...#######.../............./...#######...";
    for_each_case(&DELAYS, corridor, ivec2(0, 0), |case| {
        pass_each_other(case, ivec2(12, 2), [ivec2(12, 0), ivec2(0, 2)]);
    });
}
