//! A map small enough to follow a search cell by cell.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::Scene;
use crate::wanderers::{AgentSettings, Tour};

pub const SCENE: Scene = Scene {
    name: "room",
    title: "20×20 room",
    hint: "Pick an algorithm and press Replay to watch it search, node by node.",
    agent_settings: AgentSettings::new(3, 2.0),
    set_up,
};

/// Each has a wall in the way.
const TOUR: &[Vec2] = &[
    vec2(7.5, 11.5),
    vec2(17.5, 2.5),
    vec2(1.5, 18.5),
    vec2(14.5, 12.5),
    vec2(2.5, 1.5),
    vec2(17.5, 17.5),
];

fn set_up(world: &mut World) -> Result {
    let grid = NavGrid::from_ascii(include_str!("../../../assets/demo/room.txt"))?;
    world.insert_resource(NavGraph::from(grid));
    world.spawn(Tour(TOUR));
    Ok(())
}
