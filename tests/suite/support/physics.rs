//! Stand-ins for a game's physics.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::app::{FRAME, Game};

/// A body whose velocity moves towards the desired one by a fixed share on each frame.
#[derive(Component)]
pub struct Motor {
    response: f32,
    velocity: Vec3,
}

impl Motor {
    pub fn new(response: f32) -> Self {
        Self {
            response,
            velocity: Vec3::ZERO,
        }
    }
}

pub fn drive(mut bodies: Query<(&mut Transform, &mut Motor, &DesiredVelocity)>) {
    for (mut transform, mut motor, desired) in &mut bodies {
        motor.velocity = motor.velocity.lerp(desired.0, motor.response);
        transform.translation += motor.velocity * FRAME;
    }
}

/// The radius of every solid body.
pub const BODY: f32 = 0.3;

/// Contacts without friction: discs push each other apart, and walls push them out.
pub fn collide(mut bodies: Query<&mut Transform, With<Motor>>, nav: Res<NavGraph>) {
    let grid = nav.grid().unwrap();
    for _ in 0..4 {
        let mut pairs = bodies.iter_combinations_mut();
        while let Some([mut a, mut b]) = pairs.fetch_next() {
            let apart = b.translation - a.translation;
            let push = apart.normalize_or_zero() * (BODY - apart.length() / 2.0).max(0.0);
            (a.translation, b.translation) = (a.translation - push, b.translation + push);
        }
        for mut body in &mut bodies {
            let own = body.translation.xy().floor().as_ivec2();
            for cell in (0..9).map(|index| own + ivec2(index % 3, index / 3) - 1) {
                if grid.terrain(cell) != Some(NavTerrain::OPEN) {
                    let (at, corner) = (body.translation.xy(), cell.as_vec2());
                    let away = at - at.clamp(corner, corner + 1.0);
                    let push = away.normalize_or_zero() * (BODY - away.length()).max(0.0);
                    body.translation += push.extend(0.0);
                }
            }
        }
    }
}

/// Spawns an agent that a [`Motor`] moves. Call it once for a game: it adds [`drive`].
pub fn spawn_body(game: &mut Game, start: Vec3, request: PathRequest, response: f32) -> Entity {
    game.app.add_systems(PostUpdate, drive);
    let motor = Motor::new(response);
    let start = Transform::from_translation(start);
    game.spawn((NavAgent::new(5.0).velocity_only(), start, request, motor))
        .id()
}
