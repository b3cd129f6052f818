//! Many agents that carry obstacles, all in each other's way.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    app::delayed,
    crowd::{Crowd, open_grid},
};

#[derive(Component)]
struct Selected;

/// Sends twelve across a circle, and returns where they were after 5 s.
fn cross_circle(goal_radius: f32, avoids: bool, has_wall: bool, is_marked: bool) -> Vec<Vec3> {
    let mut grid = open_grid(41, 41);
    if has_wall {
        grid.fill(ivec2(20, 0), ivec2(20, 18), NavTerrain::BLOCKED)
            .unwrap();
        grid.fill(ivec2(20, 23), ivec2(20, 40), NavTerrain::BLOCKED)
            .unwrap();
    }
    let mut crowd = Crowd::on(grid);
    crowd.settings().execution = delayed(2);
    for index in 0..12 {
        let (middle, out) = (
            crowd.centre(20, 20),
            Vec2::from_angle((index as f32 + 0.5) * TAU / 12.0).extend(0.0),
        );
        let request = PathRequest::to(middle - out * goal_radius);
        let agent = crowd.spawn(
            middle + out * 14.0,
            (
                NavAgent::new(5.0).with_radius(0.4),
                NavObstacle::new(Circle::new(0.8)),
                request,
            ),
        );
        if avoids {
            crowd.insert(agent, Avoidance::default());
        }
        if is_marked && index % 3 == 0 {
            crowd.insert(agent, Selected);
        }
    }
    crowd.run(5.0);
    let positions = crowd.positions();
    crowd.finish(40.0);
    let paths: usize = crowd
        .agents
        .iter()
        .map(|&agent| crowd.events(agent).len())
        .sum();
    assert!(paths < 12 * 80, "{paths} paths");
    positions
}

#[test]
fn twelve_cross_in_the_open_and_through_a_gate() {
    for avoids in [false, true] {
        // At 14, each one's goal is under another.
        for (goal_radius, has_wall) in [(14.0, false), (18.0, false), (18.0, true)] {
            cross_circle(goal_radius, avoids, has_wall, false);
        }
    }
}

#[test]
fn a_marker_does_not_change_who_gives_way() {
    let [plain, marked] = [false, true].map(|is_marked| cross_circle(14.0, false, true, is_marked));
    assert_eq!(plain, marked);
}
