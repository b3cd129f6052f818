//! Limits on acceleration and turning, and facing the way of travel.

use bevy::prelude::*;
use bevy_navgraph::{map::Quantity, prelude::*};

use crate::support::{
    app::ascii_grid,
    crowd::{Crowd, open_grid},
};

const HAIRPIN: &str = "........../........../#######.../........../..........";

#[test]
fn an_agent_speeds_up_and_brakes_within_its_limit() {
    let mut crowd = Crowd::on(open_grid(30, 9));
    let agent = crowd.spawn_agent([1, 4], [28, 4], NavAgent::new(6.0).with_acceleration(4.0));
    let mut speeds = vec![0.0];
    crowd.finish_watching(8.0, |crowd| {
        speeds.push(crowd.get::<DesiredVelocity>(agent).length())
    });
    assert!(speeds.iter().any(|&speed| speed > 5.99));
    // The last frame takes it exactly onto its goal.
    for pair in speeds[..speeds.len() - 1].windows(2) {
        assert!((pair[1] - pair[0]).abs() < 4.1 / 60.0, "{pair:?}");
    }
    assert_eq!(crowd.position(agent), crowd.centre(28, 4));
}

#[test]
fn an_agent_turns_no_faster_than_it_may_and_does_not_circle_its_goal() {
    for goal in [[4, 3], [5, 4], [8, 1]] {
        let mut crowd = Crowd::on(open_grid(9, 9));
        let agent = crowd.spawn_agent(
            [4, 4],
            goal,
            (NavAgent::new(6.0).with_turn_rate(2.0), Facing::default()),
        );
        let mut last = Vec2::Y;
        crowd.finish_watching(5.0, |crowd| {
            let front = crowd.get::<Transform>(agent).up().xy();
            assert!(front.distance(last) < 2.01 / 60.0);
            last = front;
        });
    }
}

#[test]
fn momentum_carries_no_one_into_a_wall() {
    let car = NavAgent::new(12.0).with_radius(0.3).with_acceleration(5.0);
    for agent in [car, car.with_turn_rate(1.5), car.velocity_only()] {
        let mut crowd = Crowd::on(ascii_grid(HAIRPIN));
        crowd.spawn_agent([0, 0], [0, 4], agent);
        crowd.finish(15.0);
    }
}

#[test]
fn an_agent_faces_its_way_on_either_plane() {
    for (plane, facing, front) in [
        (NavPlane::XY, Facing::default(), Vec3::Y),
        (NavPlane::XY, Facing::with_front(Dir3::X), Vec3::X),
        (NavPlane::XZ, Facing::default(), Vec3::NEG_Z),
    ] {
        let mut crowd = Crowd::on(open_grid(9, 1).with_plane(plane));
        let agent = crowd.spawn_agent([8, 0], [0, 0], (NavAgent::new(4.0), facing));
        crowd.finish(3.0);
        let rotation = crowd.get::<Transform>(agent).rotation;
        assert!((rotation * front).distance(Vec3::NEG_X) < 1e-3);
        assert!((rotation * plane.up()).distance(plane.up()) < 1e-3);
    }
}

#[test]
fn a_bad_limit_fails_the_request_and_moves_nothing() {
    for (agent, quantity) in [
        (
            NavAgent::new(4.0).with_acceleration(0.0),
            Quantity::Acceleration,
        ),
        (
            NavAgent::new(4.0).with_turn_rate(f32::NAN),
            Quantity::TurnRate,
        ),
    ] {
        let mut crowd = Crowd::on(open_grid(5, 1));
        let agent = crowd.spawn_agent([0, 0], [4, 0], agent);
        crowd.run(0.2);
        let status = *crowd.get::<PathStatus>(agent);
        assert!(
            matches!(status, PathStatus::Failed(PathError::InvalidSettings(bad)) if bad.quantity == quantity)
        );
        assert_eq!(crowd.position(agent), crowd.centre(0, 0));
    }
}

#[test]
fn an_agent_whose_speed_has_just_been_lowered_still_brakes_before_a_wall() {
    let mut crowd = Crowd::on(ascii_grid("..............................#."));
    let car = NavAgent::new(20.0).with_acceleration(30.0);
    let agent = crowd.spawn_agent([0, 0], [29, 0], car);
    while crowd.position(agent).x < 22.0 {
        crowd.update();
    }
    crowd.insert(agent, NavAgent::new(0.5).with_acceleration(1.0));
    crowd.run(2.0);
    assert!((29.0..29.7).contains(&crowd.position(agent).x));
}

#[test]
fn a_tank_that_the_game_turns_stays_turned_and_sets_off_from_there() {
    let tank = NavAgent::new(4.0).with_turn_rate(2.0);
    // With no wait, it is turned and sent off on one frame.
    for (tank, wait) in [(tank, 1.0), (tank, 0.0), (tank.velocity_only(), 1.0)] {
        let mut crowd = Crowd::on(open_grid(9, 9));
        let agent = crowd.spawn_agent([4, 1], [4, 4], (tank, Facing::default()));
        crowd.finish(3.0);
        crowd.run(0.5);
        let west = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
        crowd.get_mut::<Transform>(agent).unwrap().rotation = west;
        crowd.run(wait);
        assert_eq!(crowd.get::<Transform>(agent).rotation, west);
        let goal = crowd.position(agent) - Vec3::X * 4.0;
        crowd.insert(agent, PathRequest::to(goal));
        crowd.finish_watching(1.3, |crowd| {
            assert!(crowd.get::<Transform>(agent).up().distance(Vec3::NEG_X) < 0.2);
        });
    }
}
