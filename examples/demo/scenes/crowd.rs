//! Two armies that swap ends of a field through the gates of a wall.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use rand::RngExt;

use super::Scene;
use crate::{SeededRng, armies::Camps, wanderers::AgentSettings};

pub const SCENE: Scene = Scene {
    name: "crowd",
    title: "Crowd",
    hint: "Each army follows one flow field. Drag a box round some units, and send them off in formation.",
    agent_settings: AgentSettings {
        radius: 0.35,
        ..AgentSettings::new(1500, 5.0)
    },
    set_up,
};

const SIZE: IVec2 = ivec2(168, 112);
const GATES: [std::ops::Range<i32>; 3] = [18..30, 48..64, 82..94];

fn set_up(world: &mut World) -> Result {
    let mut rng = world.resource_mut::<SeededRng>();
    let rocks: Vec<_> = (0..22)
        .map(|index| {
            let side = if index % 2 == 0 { -1 } else { 1 };
            let x = SIZE.x / 2 + side * rng.random_range(12..38);
            (
                ivec2(x, rng.random_range(6..SIZE.y - 6)),
                rng.random_range(3..14),
            )
        })
        .collect();
    let grid = NavGrid::from_fn(SIZE.as_uvec2(), |cell| {
        let is_wall =
            (cell.x - SIZE.x / 2).abs() < 2 && !GATES.iter().any(|gate| gate.contains(&cell.y));
        let is_rock = (rocks.iter()).any(|&(middle, size)| cell.distance_squared(middle) <= size);
        if is_wall || is_rock {
            NavTerrain::BLOCKED
        } else {
            NavTerrain::OPEN
        }
    })?;
    world.insert_resource(NavGraph::from(grid));
    world.spawn(Camps([vec2(22.0, 56.0), vec2(146.0, 56.0)]));
    Ok(())
}
