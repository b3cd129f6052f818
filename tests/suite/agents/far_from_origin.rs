//! Agents arrive, at their own speed, where an `f32` is coarser than a frame's move.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::behaviour::movers::{Feature, MOVERS};
use crate::support::{
    OnFailure,
    app::{Game, ascii_grid},
};

#[test]
fn an_agent_arrives_on_time_far_from_the_origin() {
    let cases = [
        (17_000.0, 4.0, 2.0),
        (100_000.0, 0.5, f32::INFINITY),
        (-100_000.0, 0.5, 1.0),
    ];
    for (far, speed, acceleration) in cases {
        for mover in MOVERS {
            for parent in [None, Some(vec3(far, far, 0.0))] {
                let seconds = |origin: Vec3, parent: Option<Vec3>| {
                    let _note = OnFailure(|| format!("{mover:?} at {origin} under {parent:?}"));
                    let grid = ascii_grid("../..").with_origin(origin);
                    let [start, goal] =
                        [ivec2(0, 0), ivec2(1, 1)].map(|cell| grid.cell_centre(cell));
                    let mut game = Game::on(grid).with_physics().single_threaded();
                    game.set_frame(1.0 / 144.0);
                    let offset = parent.unwrap_or_default();
                    let agent = mover.spawn(&mut game, start - offset);
                    if let Some(parent) = parent {
                        let parent = game.spawn(Transform::from_translation(parent)).id();
                        game.insert(agent, ChildOf(parent));
                    }
                    let mut settings = game.get_mut::<NavAgent>(agent).unwrap();
                    settings.speed = speed;
                    if mover.has(Feature::Momentum) {
                        settings.acceleration = acceleration;
                    }
                    game.insert(agent, PathRequest::to(goal));
                    let frames = game.walk(agent).len();
                    let miss = (game.position(agent) + offset).distance(goal);
                    let tolerance = if mover.has(Feature::Physics) {
                        0.26
                    } else {
                        0.0
                    };
                    assert!(miss <= tolerance, "it is {miss} off");
                    frames as f32 / 144.0
                };
                let (near, there) = (
                    seconds(Vec3::ZERO, None),
                    seconds(vec3(far, far, 0.0), parent),
                );
                assert!(
                    (there / near - 1.0).abs() < 0.1,
                    "{mover:?} takes {there} s at {far}, and {near} s at 0"
                );
            }
        }
    }
}
