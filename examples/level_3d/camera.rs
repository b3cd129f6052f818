//! A camera that circles the level. There is no pathfinding here.

use bevy::{
    core_pipeline::tonemapping::Tonemapping, input::mouse::AccumulatedMouseScroll, prelude::*,
};
use bevy_egui::input::EguiWantsInput;

use crate::Player;

/// From this far, the camera looks at the middle of the level. As it comes nearer, it turns to the player.
const FARTHEST: f32 = 70.0;
const NEAREST: f32 = 6.0;

#[derive(Component)]
struct Orbit {
    yaw: f32,
    pitch: f32,
    distance: f32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, orbit);
}

fn spawn(mut commands: Commands) {
    let orbit = Orbit {
        yaw: 0.25,
        pitch: -0.7,
        distance: FARTHEST,
    };
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard, orbit));
    commands.spawn((
        DirectionalLight {
            shadow_maps_enabled: true,
            ..default()
        },
        Transform::from_xyz(-2.0, 4.0, 2.5).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn orbit(
    camera: Single<(&mut Orbit, &mut Transform), Without<Player>>,
    player: Single<&Transform, With<Player>>,
    (buttons, egui): (Res<ButtonInput<MouseButton>>, Res<EguiWantsInput>),
    scroll: Res<AccumulatedMouseScroll>,
    mut moves: MessageReader<CursorMoved>,
) {
    let (mut orbit, mut transform) = camera.into_inner();
    let drag: Vec2 = moves.read().filter_map(|moved| moved.delta).sum();
    if !egui.wants_any_pointer_input() {
        if buttons.pressed(MouseButton::Right) {
            orbit.yaw -= drag.x * 0.005;
            orbit.pitch = (orbit.pitch - drag.y * 0.005).clamp(-1.5, -0.05);
        }
        let zoom = ops::powf(0.85, scroll.delta.y.clamp(-3.0, 3.0));
        orbit.distance = (orbit.distance * zoom).clamp(NEAREST, FARTHEST);
    }
    let farness = (orbit.distance - NEAREST) / (FARTHEST - NEAREST);
    let focus = (player.translation + Vec3::Y).lerp(vec3(8.0, -2.0, 0.0), farness * farness);
    transform.rotation = Quat::from_euler(EulerRot::YXZ, orbit.yaw, orbit.pitch, 0.0);
    transform.translation = focus + transform.back() * orbit.distance;
}
