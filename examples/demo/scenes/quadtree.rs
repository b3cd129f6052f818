//! A large, sparse world with no grid: a waypoint graph is built round its islands.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_navgraph::{map::Quadtree, prelude::*};
use rand::RngExt;

use super::Scene;
use crate::{
    SeededRng,
    wanderers::{AgentSettings, Tour},
};

pub const SCENE: Scene = Scene {
    name: "quadtree",
    title: "Quadtree",
    hint: "No grid: a quadtree puts waypoints close together only near obstacles.",
    agent_settings: AgentSettings::new(24, 7.0),
    set_up,
};

const SIZE: Vec2 = vec2(9600.0, 6400.0);
const ISLANDS: usize = 11;

/// The corners, where no island lies.
const TOUR: &[Vec2] = &[
    vec2(400.0, 400.0),
    vec2(9200.0, 6000.0),
    vec2(9200.0, 400.0),
    vec2(400.0, 6000.0),
];

fn set_up(world: &mut World) -> Result {
    let mut rng = world.resource_mut::<SeededRng>();
    let mut islands: Vec<(Vec2, f32)> = Vec::new();
    for _ in 0..1000 {
        let centre = SIZE * vec2(rng.random_range(0.1..0.9), rng.random_range(0.14..0.86));
        let radius = rng.random_range(300.0..800.0);
        let is_apart = |&(other, its_radius): &(Vec2, f32)| {
            other.distance(centre) > radius + its_radius + 500.0
        };
        if islands.len() < ISLANDS && islands.iter().all(is_apart) {
            islands.push((centre, radius));
        }
    }
    let shapes = islands.into_iter().map(|(centre, radius)| {
        let shore = (0..9).map(|corner| {
            Vec2::from_angle(corner as f32 / 9.0 * TAU) * radius * rng.random_range(0.65..1.0)
        });
        NavShape::from(Polygon::new(shore)).at(centre)
    });
    let graph = Quadtree::new(Rect::from_corners(Vec2::ZERO, SIZE), 70.0)
        .with_max_cell_size(700.0)
        .with_clearance(30.0)
        .build(shapes)?;
    world.insert_resource(NavGraph::from(graph));
    world.spawn(Tour(TOUR));
    Ok(())
}
