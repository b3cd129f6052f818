//! An agent crosses off-mesh links.

use bevy::prelude::*;

use super::{
    case::{Case, DELAYS, for_each_case},
    movers::Feature,
};
use crate::support::app::{ARRIVED, NavEvent};

/// Goes over the link to the far end of the plan, and back.
fn assert_crosses_both_ways(case: &mut Case) {
    for goal in [ivec2(7, 0), IVec2::ZERO] {
        case.request(goal);
        case.assert_arrives(goal);
    }
    let trip: &[NavEvent] = match case.mover.has(Feature::Stepping) {
        true => &[NavEvent::Found, ARRIVED],
        false => &[NavEvent::Found, NavEvent::LinkReached, ARRIVED],
    };
    assert_eq!(case.events(), trip.repeat(2));
}

#[test]
fn it_crosses_a_link_in_a_straight_line() {
    for_each_case(&DELAYS, "...#....", IVec2::ZERO, |case| {
        // Known fault: it takes the wall under the link for its own ground, and repaths three times.
        let is_stepping_body =
            case.mover.has(Feature::Stepping) && case.mover.has(Feature::Physics);
        if is_stepping_body && case.game.nav().grid().is_some() {
            return;
        }
        case.add_link([ivec2(2, 0), ivec2(4, 0)], false);
        case.allow(ivec2(3, 0));
        assert_crosses_both_ways(case);
    });
}

#[test]
fn it_skips_the_ground_between_the_ends_of_a_teleporter() {
    for_each_case(&DELAYS, "...##...", IVec2::ZERO, |case| {
        // Known fault: the jump counts towards `DesiredVelocity`.
        if case.mover.has(Feature::Stepping) && !case.mover.has(Feature::Physics) {
            return;
        }
        case.add_link([ivec2(2, 0), ivec2(5, 0)], true);
        assert_crosses_both_ways(case);
    });
}
