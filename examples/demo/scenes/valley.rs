//! A castle, a village, a maze and a mill, on either side of a river.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::Scene;
use crate::{
    moving_obstacles::MovingObstacle,
    wanderers::{AgentSettings, Tour},
};

pub const SCENE: Scene = Scene {
    name: "valley",
    title: "Valley",
    hint: "Drag the weight slider: the shaded cells are what A* explored for the white path.",
    agent_settings: AgentSettings::new(48, 6.0),
    set_up,
};

/// Stops between which A* has to expand many nodes.
const TOUR: &[Vec2] = &[
    vec2(30.5, 5.5),
    vec2(74.5, 50.5),
    vec2(8.5, 13.5),
    vec2(90.5, 50.5),
    vec2(24.5, 49.5),
    vec2(82.5, 46.5),
];

fn set_up(world: &mut World) -> Result {
    let grid = NavGrid::from_ascii(include_str!("../../../assets/demo/valley.txt"))?;
    world.insert_resource(NavGraph::from(grid));
    world.spawn_batch([
        MovingObstacle::turning(Capsule2d::new(0.6, 11.0), vec2(79.5, 18.5), 24.0),
        MovingObstacle::sliding(
            Rectangle::new(2.0, 5.0),
            vec2(40.0, 22.5),
            vec2(40.0, 34.5),
            14.0,
        ),
        MovingObstacle::sliding(
            Rectangle::new(5.0, 2.0),
            vec2(7.5, 31.0),
            vec2(30.5, 31.0),
            22.0,
        ),
    ]);
    world.spawn(Tour(TOUR));
    Ok(())
}
