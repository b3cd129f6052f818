//! A navigation mesh: an island with free-form walls, and shapes for the user to move.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{InScene, Scene};
use crate::{
    moving_obstacles::MovingObstacle,
    wanderers::{AgentSettings, Tour},
};

pub const SCENE: Scene = Scene {
    name: "mesh",
    title: "Mesh",
    hint: "Drag and turn the shapes, and change the radius: the lines show where an agent's centre may go.",
    agent_settings: AgentSettings {
        radius: 0.6,
        ..AgentSettings::new(30, 7.0)
    },
    set_up,
};

/// An obstacle that the pointer can drag and turn.
#[derive(Component)]
#[require(InScene)]
pub struct Draggable;

const SHORE: [[f32; 2]; 12] = [
    [0.0, 14.0],
    [12.0, 2.0],
    [38.0, 0.0],
    [50.0, 8.0],
    [64.0, 1.0],
    [90.0, 4.0],
    [96.0, 30.0],
    [91.0, 58.0],
    [66.0, 66.0],
    [44.0, 60.0],
    [22.0, 66.0],
    [2.0, 52.0],
];

const RAVINES: [&[[f32; 2]]; 3] = [
    &[
        [30.0, 6.0],
        [34.0, 6.0],
        [37.0, 22.0],
        [33.0, 30.0],
        [31.0, 20.0],
    ],
    &[
        [33.0, 33.0],
        [37.0, 38.0],
        [33.0, 56.0],
        [29.0, 57.0],
        [32.0, 42.0],
    ],
    &[
        [60.0, 24.0],
        [80.0, 22.0],
        [82.0, 44.0],
        [70.0, 46.0],
        [70.0, 43.0],
        [78.0, 41.0],
        [77.0, 26.0],
        [62.0, 27.0],
    ],
];

const TOUR: &[Vec2] = &[
    vec2(8.0, 16.0),
    vec2(74.0, 36.0),
    vec2(10.0, 48.0),
    vec2(88.0, 12.0),
];

fn set_up(world: &mut World) -> Result {
    let points = |outline: &[[f32; 2]]| Vec::from_iter(outline.iter().copied().map(Vec2::from));
    let mesh = NavMesh::from_outline(&points(&SHORE), &RAVINES.map(points))?;
    world.insert_resource(NavGraph::from(mesh));

    let solid = |shape: NavShape, x, y, angle| (NavObstacle::new(shape), x, y, angle);
    let swamp = NavObstacle::new(RegularPolygon::new(8.0, 6)).with_terrain(NavTerrain(4));
    let shapes = [
        solid(Rectangle::new(14.0, 3.0).into(), 17.0, 26.0, 0.5),
        solid(Rectangle::new(5.0, 5.0).into(), 20.0, 12.0, 0.3),
        solid(Rectangle::new(16.0, 2.5).into(), 56.0, 52.0, -0.6),
        solid(Rectangle::new(4.0, 7.0).into(), 84.0, 51.0, 0.9),
        solid(RegularPolygon::new(5.0, 3).into(), 19.0, 45.0, 0.2),
        solid(RegularPolygon::new(4.0, 5).into(), 70.0, 12.0, 0.0),
        solid(Circle::new(3.0).into(), 46.0, 42.0, 0.0),
        (swamp, 49.0, 22.0, 0.2),
    ];
    for (obstacle, x, y, angle) in shapes {
        let place = Transform::from_xyz(x, y, 0.0).with_rotation(Quat::from_rotation_z(angle));
        world.spawn((Draggable, obstacle, place));
    }
    world.spawn(MovingObstacle::turning(
        Rectangle::new(1.2, 10.0),
        vec2(61.0, 36.0),
        18.0,
    ));
    world.spawn(Tour(TOUR));
    Ok(())
}
