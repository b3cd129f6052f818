//! Avoiding agents that cover much ground in a frame.

use bevy_navgraph::prelude::*;

use crate::support::crowd::{Crowd, RADIUS, avoiding_agent, open_grid};

#[test]
fn a_fast_agent_keeps_its_speed_on_a_long_frame() {
    for (speed, frame, bystanders) in [
        (300.0, 1.0 / 30.0, 0),
        (15.0, 20.0 / 60.0, 0),
        (300.0, 1.0 / 30.0, 2500),
    ] {
        for agent in [NavAgent::new(speed), NavAgent::new(speed).velocity_only()] {
            let mut crowd = Crowd::on(open_grid(250, 30));
            crowd.set_frame(frame);
            let agent = crowd.spawn_agent([0, 0], [249, 0], (agent, Avoidance::default()));
            for index in 0..bystanders {
                crowd.spawn(
                    crowd.centre(index % 250, 10 + index / 250 * 2),
                    avoiding_agent(),
                );
            }
            crowd.steps(2);
            let start = crowd.position(agent);
            crowd.steps(10);
            let made = crowd.position(agent).distance(start) / (10.0 * frame);
            assert!((made / speed - 1.0).abs() < 0.01, "{made} of {speed}");
        }
    }
}

#[test]
fn a_fast_agent_makes_no_distant_crowd_take_substeps() {
    let play = |speed: f32| {
        let mut crowd = Crowd::on(open_grid(250, 60));
        let runner = (NavAgent::new(speed), Avoidance::default());
        crowd.spawn_agent([0, 59], [249, 59], runner);
        for row in 0..20 {
            crowd.spawn_agent([0, row], [8, 19 - row], avoiding_agent());
            crowd.spawn_agent([8, row], [0, row], avoiding_agent());
        }
        crowd.run(1.5);
        crowd.positions().split_off(1)
    };
    assert_eq!(play(150.0), play(4.0));
}

#[test]
fn a_fast_agent_steers_round_slow_ones() {
    for bystanders in [0, 400] {
        let mut crowd = Crowd::on(open_grid(100, 40));
        let runner = (
            NavAgent::new(60.0).with_radius(RADIUS),
            Avoidance::default(),
        );
        let runner = crowd.spawn_agent([0, 2], [99, 2], runner);
        for x in 1..10 {
            crowd.spawn_agent([x * 10, 2], [x * 10 - 6, 2], avoiding_agent());
        }
        for index in 0..bystanders {
            crowd.spawn(
                crowd.centre(index % 100, 30 + index / 100),
                avoiding_agent(),
            );
        }
        let mut widest = 0.0f32;
        crowd.finish_watching(4.0, |crowd| {
            let position = crowd.position(runner);
            widest = widest.max((position.y - 2.5).abs());
            for other in &crowd.positions()[1..] {
                assert!(
                    other.distance(position) > RADIUS,
                    "it ran through one at {other}"
                );
            }
        });
        assert!(widest > RADIUS / 2.0, "it swerved by only {widest}");
    }
}
