//! Avoiding agents that say they have arrived meet their goals, and go back when they are pushed off.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    app::ascii_grid,
    crowd::{Crowd, RADIUS, avoiding_agent, open_grid},
};

fn assert_all_reached_goal(crowd: &Crowd) {
    let arrivals = crowd.arrivals();
    // A follower that physics carries off sets out again, and so arrives again.
    let arrives_once = |&agent: &Entity| {
        crowd.entity(agent).contains::<PathRequest>()
            || arrivals.iter().filter(|(each, _)| *each == agent).count() == 1
    };
    assert!(crowd.agents.iter().all(arrives_once));
    let short = arrivals.iter().filter(|(_, how)| *how != Arrival::Goal);
    assert_eq!(
        short.count(),
        0,
        "some stopped short, at {:.1?}",
        crowd.positions()
    );
}

fn assert_at_rest(crowd: &mut Crowd) {
    let rest = crowd.positions();
    crowd.run(1.0);
    assert_eq!(crowd.positions(), rest);
}

#[test]
fn archers_from_one_side_spread_round_until_all_are_in_range() {
    for layout in [Layout::Square, Layout::HexOddRows] {
        for (count, range, is_body) in [
            (12, 10.0, false),
            (12, 10.0, true),
            (40, 6.0, false),
            (12, 2.5, false),
        ] {
            for way in 0..3 {
                let mut crowd = Crowd::on(open_grid(50, 30).with_layout(layout));
                let target = crowd.centre(34, 15);
                let request = match way {
                    0 => PathRequest::to(target).within(range),
                    1 => PathRequest::follow(crowd.add(Transform::from_translation(target)))
                        .within(range),
                    _ => {
                        PathRequest::along(crowd.add(FlowField::to(Goal::at(target).within(range))))
                    }
                };
                let (agent, avoidance) = avoiding_agent();
                let agent = if is_body {
                    agent.velocity_only()
                } else {
                    agent
                };
                for index in 0..count {
                    crowd.spawn(
                        crowd.centre(2 + index / 3, 14 + index % 3),
                        (agent, avoidance, request.clone()),
                    );
                }
                crowd.finish(25.0);
                crowd.run(6.0);
                let case = format!("{layout:?}, {count} within {range}, way {way}, body {is_body}");
                let _note = crate::support::OnFailure(|| case.clone());
                assert_all_reached_goal(&crowd);
                for point in crowd.positions() {
                    assert!(
                        point.distance(target) <= range + RADIUS / 2.0,
                        "{point} is out of range"
                    );
                }
                assert_at_rest(&mut crowd);
            }
        }
    }
}

#[test]
fn eight_surround_a_cell_and_the_rest_find_no_room() {
    for count in [8, 20] {
        let mut crowd = Crowd::on(open_grid(24, 13));
        crowd.set_terrain(17, 6, NavTerrain::BLOCKED);
        for index in 0..count {
            crowd.spawn(
                crowd.centre(1 + index / 2, 6 + index % 2),
                (avoiding_agent(), PathRequest::to(ivec2(17, 6)).next_to()),
            );
        }
        crowd.finish(30.0);
        let at_goal = crowd
            .arrivals()
            .into_iter()
            .filter(|(_, how)| *how == Arrival::Goal);
        assert_eq!(at_goal.count(), 8, "of {count}: {:?}", crowd.arrivals());
        crowd.run(14.0);
        assert_at_rest(&mut crowd);
    }
}

#[test]
fn a_formation_goes_through_a_gate_and_every_unit_ends_on_its_place() {
    let is_open = |cell: IVec2| cell.x != 25 || (14..17).contains(&cell.y);
    let mut crowd = Crowd::on(
        NavGrid::from_fn(uvec2(56, 30), |cell| NavTerrain(is_open(cell).into())).unwrap(),
    );
    let places = Vec::from_iter((0..200).map(|index| [36 + index / 20, 5 + index % 20]));
    for &[x, y] in &places {
        crowd.spawn_agent([x - 30, y], [x, y], avoiding_agent());
    }
    crowd.finish(70.0);
    crowd.run(20.0);
    assert_eq!(crowd.arrivals().len(), 200);
    for (point, [x, y]) in crowd.positions().into_iter().zip(places) {
        assert!(
            point.distance(crowd.centre(x, y)) < RADIUS,
            "{point} is not on ({x}, {y})"
        );
    }
    assert_at_rest(&mut crowd);
}

#[test]
fn one_that_is_pushed_round_a_corner_goes_back_but_one_that_the_game_moves_stays() {
    let mut crowd = Crowd::on(ascii_grid("#####.../#####.../#####.##/......##"));
    let guard = crowd.spawn_agent([4, 0], [3, 0], avoiding_agent());
    crowd.finish(2.0);
    crowd.spawn_agent([0, 0], [7, 3], avoiding_agent());
    crowd.finish(10.0);
    crowd.run(6.0);
    assert!(
        crowd.position(guard).distance(crowd.centre(3, 0)) < 0.1,
        "it is at {}",
        crowd.position(guard)
    );
    assert_eq!(crowd.arrivals().len(), 2);

    let elsewhere = crowd.centre(3, 0) - Vec3::X * 0.3;
    crowd.set_position(guard, elsewhere);
    crowd.run(2.0);
    assert_eq!(crowd.position(guard), elsewhere);
}

#[test]
fn one_whose_place_is_taken_keeps_to_a_far_one_while_a_door_flaps() {
    let mut crowd = Crowd::on(open_grid(60, 9));
    let goal = Goal::any_of([crowd.centre(4, 4), crowd.centre(55, 4)]);
    let (agent, avoidance) = avoiding_agent();
    for x in [5, 9] {
        crowd.spawn(
            crowd.centre(x, 4),
            (agent, avoidance, PathRequest::to(goal.clone())),
        );
    }
    for turn in 0..80 {
        let terrain = [NavTerrain::BLOCKED, NavTerrain::OPEN][turn % 2];
        crowd.set_terrain(12, 6, terrain);
        crowd.run(0.25);
    }
    assert_all_reached_goal(&crowd);
    assert_eq!(crowd.arrivals().len(), 2);
}
