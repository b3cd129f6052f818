//! A 3D level that is baked from its colliders, and baked again wherever physics moves a crate.
//!
//! `cargo run --example level_3d --features avian3d`

mod camera;
mod scenery;
#[path = "../support/mod.rs"]
mod support;

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_egui::input::EguiWantsInput;
use bevy_navgraph::{debug::NavInspector, prelude::*};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

const RADIUS: f32 = 0.35;
const CAPTION: &str = "Click to send the white agent. Right-drag to turn, and scroll to zoom.";

#[derive(Component)]
struct Player;

#[derive(Resource)]
struct SeededRng(Xoshiro256PlusPlus);

fn main() {
    App::new()
        .add_plugins((
            support::window("3D level", CAPTION),
            PhysicsPlugins::default(),
        ))
        .add_plugins((NavGraphPlugin::default(), NavInspectorPlugin))
        .add_plugins((camera::plugin, scenery::plugin))
        .insert_resource(NavBake::default())
        .insert_resource(SeededRng(Xoshiro256PlusPlus::seed_from_u64(1)))
        .add_systems(Startup, spawn_agents)
        .add_systems(Update, (wander, send_player))
        .run();
}

/// The requests wait for the first bake.
fn spawn_agents(
    mut inspector: ResMut<NavInspector>,
    mut gizmos: ResMut<GizmoConfigStore>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let (lines, drawn) = gizmos.config_mut::<NavGizmos>();
    lines.depth_bias = 0.0;
    drawn.mesh_radius = RADIUS;
    // An agent's origin is at its feet.
    let body =
        meshes.add(Mesh::from(Capsule3d::new(RADIUS, 1.0)).translated_by(Vec3::Y * (0.5 + RADIUS)));
    for (number, place) in scenery::landmarks().into_iter().enumerate() {
        let mut agent = commands.spawn((
            NavAgent::new(3.5).with_radius(RADIUS),
            Avoidance::default(),
            Transform::from_translation(place),
            Mesh3d(body.clone()),
        ));
        let mut colour = NavGizmos::route_colour(agent.id());
        if number == 0 {
            agent.insert((Player, PathRequest::to(scenery::UPSTAIRS)));
            inspector.selected = Some(agent.id());
            colour = Color::WHITE;
        }
        agent.insert(MeshMaterial3d(materials.add(colour)));
    }
}

fn wander(
    idle: Query<Entity, (With<NavAgent>, Without<PathRequest>, Without<Player>)>,
    mut rng: ResMut<SeededRng>,
    mut commands: Commands,
) {
    for entity in &idle {
        if let Some(&goal) = scenery::landmarks().choose(&mut rng.0) {
            commands
                .entity(entity)
                .insert(PathRequest::to(goal).within(1.0).or_nearest());
        }
    }
}

/// The height of the point that is clicked picks the storey.
fn send_player(
    (buttons, egui): (Res<ButtonInput<MouseButton>>, Res<EguiWantsInput>),
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform), With<Camera3d>>,
    player: Single<Entity, With<Player>>,
    colliders: SpatialQuery,
    mut commands: Commands,
) {
    let (camera, eye) = *camera;
    if buttons.just_pressed(MouseButton::Left)
        && !egui.wants_any_pointer_input()
        && let Some(pixel) = window.cursor_position()
        && let Ok(ray) = camera.viewport_to_world(eye, pixel)
        && let Some(hit) = colliders.cast_ray(ray.origin, ray.direction, f32::MAX, true, &default())
    {
        let request = PathRequest::to(ray.get_point(hit.distance)).or_nearest();
        commands.entity(*player).insert(request);
    }
}
