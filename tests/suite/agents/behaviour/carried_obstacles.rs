//! Agents that carry obstacles.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{
    FIELD,
    case::{DELAYS, for_each_case},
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
