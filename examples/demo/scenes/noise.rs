//! A million cells, strewn with walls.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use rand::RngExt;

use super::Scene;
use crate::{SeededRng, wanderers::AgentSettings};

pub const SCENE: Scene = Scene {
    name: "large",
    title: "1000×1000",
    hint: "Three cells in ten are walls. A weight of 2 saves most of the search; zoom in to see why.",
    agent_settings: AgentSettings::new(24, 40.0),
    set_up,
};

fn set_up(world: &mut World) -> Result {
    let mut rng = world.resource_mut::<SeededRng>();
    let grid = NavGrid::from_fn(UVec2::splat(1000), |_| match rng.random_bool(0.3) {
        true => NavTerrain::BLOCKED,
        false => NavTerrain::OPEN,
    })?;
    world.insert_resource(NavGraph::from(grid));
    Ok(())
}
