//! A waypoint graph: one-way ring roads, joined by two-way streets.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::Scene;
use crate::{
    moving_obstacles::MovingObstacle,
    wanderers::{AgentSettings, Tour},
};

pub const SCENE: Scene = Scene {
    name: "roads",
    title: "One-way roads",
    hint: "A waypoint graph. The arrows are one-way edges, and the roadworks close whatever they cross.",
    agent_settings: AgentSettings::new(30, 7.0),
    set_up,
};

/// The junctions on each ring, from the middle out. Each number divides the next.
const RINGS: [usize; 8] = [8, 16, 16, 32, 32, 32, 64, 64];

/// Junctions on opposite sides of the town.
const TOUR: &[Vec2] = &[
    vec2(-48.0, 0.0),
    vec2(30.0, 0.0),
    vec2(0.0, -32.0),
    vec2(0.0, 20.0),
];

fn set_up(world: &mut World) -> Result {
    let mut graph = WaypointGraph::new();
    let mut inner: Vec<(WaypointId, Vec3)> = Vec::new();
    for (ring, count) in RINGS.into_iter().enumerate() {
        let mut junctions = Vec::new();
        for index in 0..count {
            let direction = Vec2::from_angle(index as f32 / count as f32 * TAU);
            let position = (direction * vec2(6.0, 4.0) * (ring + 1) as f32).extend(0.0);
            junctions.push((graph.add(position)?, position));
        }
        for (index, &(here, position)) in junctions.iter().enumerate() {
            let (next, next_position) = junctions[(index + 1) % count];
            let (from, to) = if ring % 2 == 0 {
                (here, next)
            } else {
                (next, here)
            };
            graph.connect_one_way(from, to, position.distance(next_position))?;
        }
        for (index, &(from, position)) in inner.iter().enumerate().skip(ring % 2).step_by(2) {
            let (to, outer_position) = junctions[index * count / inner.len()];
            graph.connect(from, to, position.distance(outer_position))?;
        }
        inner = junctions;
    }
    world.insert_resource(NavGraph::from(graph));
    world.spawn(MovingObstacle::sliding(
        Circle::new(2.0),
        vec2(-34.0, -10.0),
        vec2(34.0, 12.0),
        50.0,
    ));
    world.spawn(Tour(TOUR));
    Ok(())
}
