//! An agent crosses off-mesh links.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::case::{Case, DELAYS, SETTLING_FRAMES, for_each_case};
use crate::support::app::{ARRIVED, NavEvent};

/// Goes over the link to the far end of the plan, and back.
fn assert_crosses_both_ways(case: &mut Case) {
    for goal in [ivec2(7, 0), IVec2::ZERO] {
        case.request(goal);
        case.assert_arrives(goal);
    }
    let trip = [NavEvent::Found, NavEvent::LinkReached, ARRIVED];
    assert_eq!(case.events(), trip.repeat(2));
}

#[test]
fn it_crosses_a_link_in_a_straight_line() {
    for_each_case(&DELAYS, "...#....", IVec2::ZERO, |case| {
        case.add_link([ivec2(2, 0), ivec2(4, 0)], false);
        case.allow(ivec2(3, 0));
        assert_crosses_both_ways(case);
    });
}

#[test]
fn it_skips_the_ground_between_the_ends_of_a_teleporter() {
    for_each_case(&DELAYS, "...##...", IVec2::ZERO, |case| {
        case.add_link([ivec2(2, 0), ivec2(5, 0)], true);
        assert_crosses_both_ways(case);
    });
}

#[test]
fn it_reports_the_tag_of_each_link() {
    #[derive(Resource, Default)]
    struct Tags(Vec<u32>);

    for_each_case(&DELAYS[..1], "..#..#..", IVec2::ZERO, |case| {
        let link = |x| {
            NavLink::new(
                case.map.centre(ivec2(x, 0)),
                case.map.centre(ivec2(x + 2, 0)),
                2.0,
            )
        };
        for link in [link(1).with_tag(7), link(4)] {
            case.game.nav_mut().add_link(link).unwrap();
        }
        case.game.init_resource::<Tags>();
        case.game
            .add_observer(|on: On<LinkReached>, mut tags: ResMut<Tags>| tags.0.push(on.tag));
        case.request(ivec2(7, 0));
        case.game.walk(case.agent);
        assert_eq!(case.game.resource::<Tags>().0, [7, 0]);
    });
}

#[test]
fn one_that_a_link_turns_back_does_not_arrive_at_its_entrance() {
    for_each_case(&DELAYS, "...###.", IVec2::ZERO, |case| {
        let goal = ivec2(6, 0);
        case.add_link([ivec2(2, 0), goal], false);

        case.request(goal);
        let agent = case.agent;
        case.game
            .run_until(|game| game.events(agent).contains(&NavEvent::LinkReached));
        case.game.step();
        let shut = case.spawn_on(goal, NavObstacle::new(Circle::new(0.45)));
        (0..SETTLING_FRAMES).for_each(|_| case.game.step());
        assert!(!case.events().contains(&ARRIVED), "{:?}", case.events());
        case.game.despawn(shut);
        case.game.walk(case.agent);
        assert_eq!(case.tile(), goal);
    });
}
