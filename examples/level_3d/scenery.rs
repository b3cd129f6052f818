//! Two hills with a bridge between them, a house of two storeys, and crates that a paddle pushes about.

use avian3d::prelude::*;
use bevy::{mesh::VertexAttributeValues, prelude::*};
use bevy_navgraph::prelude::*;

const SIZE: Vec2 = vec2(48.0, 40.0);
const HILLS: [Vec2; 2] = [vec2(-12.0, -9.0), vec2(12.0, -9.0)];
const HILL_HEIGHT: f32 = 4.0;
/// The corner of the house with the least X and Z. It is 12 by 9.
const HOUSE: Vec3 = vec3(-19.0, 0.0, 7.0);
const STOREY: f32 = 3.0;
const YARD: Vec3 = vec3(11.0, 0.0, 11.0);

pub const UPSTAIRS: Vec3 = vec3(HOUSE.x + 9.0, STOREY, HOUSE.z + 2.5);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_level);
}

fn height(at: Vec2) -> f32 {
    let rise = |top: Vec2| EaseFunction::SmoothStep.sample_clamped((11.0 - top.distance(at)) / 9.0);
    HILLS.map(rise).iter().sum::<f32>() * HILL_HEIGHT
}

/// Where agents start, and wander between.
pub fn landmarks() -> [Vec3; 9] {
    let outside = |x, z| vec3(x, height(vec2(x, z)), z);
    [
        outside(21.0, -16.0),
        outside(-12.0, -9.0),
        outside(12.0, -9.0),
        outside(0.0, -17.0),
        outside(0.0, 3.0),
        outside(21.0, 17.0),
        outside(-21.0, 2.0),
        HOUSE + vec3(8.0, 0.0, 3.0),
        HOUSE + vec3(3.0, STOREY, 2.5),
    ]
}

fn ground() -> Result<(Mesh, Collider)> {
    let mut mesh = Plane3d::new(Vec3::Y, SIZE / 2.0)
        .mesh()
        .subdivisions(47)
        .build();
    let Some(VertexAttributeValues::Float32x3(points)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    else {
        return Err("a plane has positions".into());
    };
    points
        .iter_mut()
        .for_each(|[x, y, z]| *y = height(vec2(*x, *z)));
    let shade = |point: &[f32; 3]| LinearRgba::gray(1.0 + point[1] * 0.3).to_f32_array();
    let shades = Vec::from_iter(points.iter().map(shade));
    let vertices = points.iter().copied().map(Vec3::from).collect();
    let indices = Vec::from_iter(
        mesh.indices()
            .ok_or("a plane has indices")?
            .iter()
            .map(|it| it as u32),
    );
    let collider = Collider::trimesh(vertices, indices.as_chunks().0.to_vec());
    mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, shades);
    Ok((mesh.with_computed_normals(), collider))
}

/// Boxes, by two corners. The front is left open to look into.
fn house() -> Vec<[Vec3; 2]> {
    let mut boxes = vec![
        // The back, a side, and the other side with its doorway.
        [Vec3::ZERO, vec3(12.0, STOREY + 1.0, 0.3)],
        [Vec3::ZERO, vec3(0.3, STOREY + 1.0, 9.0)],
        [vec3(11.7, 0.0, 0.0), vec3(12.0, STOREY + 1.0, 1.5)],
        [vec3(11.7, 2.4, 1.5), vec3(12.0, STOREY + 1.0, 3.7)],
        [vec3(11.7, 0.0, 3.7), vec3(12.0, STOREY + 1.0, 9.0)],
        [vec3(0.0, 0.0, 8.7), vec3(12.0, 0.8, 9.0)],
        // The upper floor, and the landing.
        [vec3(0.3, STOREY - 0.2, 0.3), vec3(11.7, STOREY, 5.0)],
        [vec3(0.3, STOREY - 0.2, 5.0), vec3(3.0, STOREY, 8.7)],
    ];
    let step = |step: u8| {
        let [from, to] = [step, step + 1].map(f32::from);
        [
            vec3(3.0 + from * 0.4, 0.0, 6.5),
            vec3(3.0 + to * 0.4, STOREY - to * 0.2, 8.7),
        ]
    };
    boxes.extend((0..14).map(step));
    boxes
        .into_iter()
        .map(|ends| ends.map(|end| HOUSE + end))
        .collect()
}

fn bridge() -> [[Vec3; 2]; 3] {
    let [west, east] = HILLS.map(|top| vec3(top.x * 0.82, HILL_HEIGHT, top.y));
    [
        [vec3(0.0, -0.3, -1.7), vec3(0.0, 0.03, 1.7)],
        [vec3(1.5, 0.0, -1.7), vec3(-1.5, 0.7, -1.5)],
        [vec3(1.5, 0.0, 1.5), vec3(-1.5, 0.7, 1.7)],
    ]
    .map(|[min, max]| [west + min, east + max])
}

/// A low ring round the yard keeps the crates within reach of the paddle, and agents step over it.
fn kerb() -> impl Iterator<Item = Transform> {
    (0..16u8).map(|side| {
        let turn = Quat::from_rotation_y(f32::from(side) * std::f32::consts::TAU / 16.0);
        Transform::from_translation(YARD + turn * vec3(0.0, 0.1, 6.5))
            .with_rotation(turn)
            .with_scale(vec3(2.7, 0.3, 0.3))
    })
}

fn spawn_level(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) -> Result {
    let [grass, stone, wood, red] = [
        [58, 104, 72],
        [150, 158, 184],
        [196, 138, 78],
        [200, 70, 60],
    ]
    .map(|[r, g, b]| {
        MeshMaterial3d(materials.add(StandardMaterial {
            perceptual_roughness: 1.0,
            ..Color::srgb_u8(r, g, b).into()
        }))
    });
    let (mesh, collider) = ground()?;
    commands.spawn((
        NavGeometry,
        RigidBody::Static,
        collider,
        Mesh3d(meshes.add(mesh)),
        grass,
    ));

    let cube = (
        NavGeometry,
        Collider::cuboid(1.0, 1.0, 1.0),
        Mesh3d(meshes.add(Cuboid::default())),
    );
    let between = |[min, max]: [Vec3; 2]| {
        Transform::from_translation(min.midpoint(max)).with_scale(max - min)
    };
    for place in house().into_iter().map(between).chain(kerb()) {
        commands.spawn((cube.clone(), RigidBody::Static, place, stone.clone()));
    }
    for place in bridge().map(between) {
        commands.spawn((cube.clone(), RigidBody::Static, place, wood.clone()));
    }
    for number in 0..6u8 {
        let spot = YARD + Quat::from_rotation_y(f32::from(number) + 0.5) * vec3(3.0, 2.0, 0.0);
        let place = Transform::from_translation(spot).with_scale(Vec3::splat(1.2));
        commands.spawn((cube.clone(), RigidBody::Dynamic, place, wood.clone()));
    }
    let paddle = Transform::from_translation(YARD + Vec3::Y * 0.6).with_scale(vec3(11.0, 1.0, 0.3));
    commands.spawn((
        cube,
        RigidBody::Kinematic,
        AngularVelocity(Vec3::Y * 0.15),
        paddle,
        red,
    ));
    Ok(())
}
