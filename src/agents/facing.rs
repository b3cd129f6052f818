//! Turning an agent to face the way it goes.

use bevy::prelude::*;

use super::{DesiredVelocity, Held, NavAgent, avoidance::Steering, transform_sync::TransformSync};
use crate::{
    model::NavPlane,
    requests::{LiveMaps, OnMap},
};

/// How fast an agent at full speed turns to face its way, in radians a second, if it sets no
/// [`NavAgent::turn_rate`].
const TURN_RATE: f32 = 12.0;

/// Turns a [`NavAgent`]'s `Transform` about the map's up axis, smoothly, to face the way it goes.
///
/// By default the entity's front is +Y on the XY plane, and Bevy's forward, −Z, on the XZ plane.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
pub struct Facing {
    front: Option<Dir3>,
}

impl Facing {
    /// For an entity whose front is this direction of its own space, such as `Dir3::X` for a sprite
    /// drawn looking right.
    pub fn with_front(front: Dir3) -> Self {
        Self { front: Some(front) }
    }

    /// The way that the entity faces on the map, unless that is straight up or down.
    pub(super) fn direction(
        &self,
        transform: &Transform,
        body: &TransformSync,
        plane: NavPlane,
    ) -> Option<Vec2> {
        let front = self.front.map_or(plane.to_world(Vec2::Y, 0.0), Vec3::from);
        let front = transform.rotation * front;
        let front = body
            .frame
            .map_or(front, |frame| frame.transform_vector3(front));
        plane.to_map(front).0.try_normalize()
    }
}

/// Anticlockwise, from −π to π. Unlike `Vec2::angle_to`, it is precise for small angles.
pub(super) fn angle_between(from: Vec2, to: Vec2) -> f32 {
    ops::atan2(from.perp_dot(to), from.dot(to))
}

pub(super) fn face_the_way(
    mut agents: Query<
        (
            (&Facing, &NavAgent, &DesiredVelocity, &TransformSync),
            (Option<&Steering>, Option<&OnMap>),
            &mut Transform,
        ),
        Without<Held>,
    >,
    live: LiveMaps,
    time: Res<Time>,
) {
    for ((facing, agent, velocity, body), (steering, on_map), mut transform) in &mut agents {
        let Some(plane) = live.get(OnMap::key(on_map)).map(|nav| nav.plane()) else {
            continue;
        };
        let heading = steering.and_then(|steering| steering.heading);
        let (way, rate) = match heading.filter(|_| agent.turn_rate.is_finite()) {
            Some(heading) => (heading, agent.turn_rate),
            None => {
                // One that is only being nudged does not spin round.
                let way = plane.to_map(velocity.0).0;
                (way, TURN_RATE * (way.length() / agent.speed).min(1.0))
            }
        };
        let most = rate * time.delta_secs();
        let Some(direction) = facing.direction(&transform, body, plane) else {
            continue;
        };
        let angle = angle_between(direction, way);
        if way != Vec2::ZERO && most > 0.0 && angle.abs() > 1e-4 {
            let up = body.frame.map_or(plane.up(), |frame| {
                frame.inverse().transform_vector3(plane.up())
            });
            let turn = Quat::from_axis_angle(up.normalize_or(plane.up()), angle.clamp(-most, most));
            transform.rotation = (turn * transform.rotation).normalize();
        }
    }
}
