//! Turning an agent to face the way it goes.

use bevy::prelude::*;

use super::{data::AgentDataItem, transform_sync::TransformSync};
use crate::model::NavPlane;

/// How fast an agent at full speed turns to face its way, in radians a second, if it sets no
/// `turn_rate`.
const TURN_RATE: f32 = 12.0;

/// Turns a [`NavAgent`](super::NavAgent)'s `Transform` about the map's up axis, smoothly, to face the way it goes.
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
        sync: &TransformSync,
        plane: NavPlane,
    ) -> Option<Vec2> {
        let front = self.front.map_or(plane.to_world(Vec2::Y, 0.0), Vec3::from);
        let front = transform.rotation * front;
        let front = sync
            .parent_frame
            .map_or(front, |frame| frame.transform_vector3(front));
        plane.to_map(front).0.try_normalize()
    }

    /// The entity's rotation after `seconds`, if it turns: towards its `heading` if its turns are limited,
    /// and otherwise towards its `velocity`.
    pub(super) fn turned(
        &self,
        agent: &AgentDataItem,
        transform: &Transform,
        velocity: Vec3,
        heading: Option<Vec2>,
        plane: NavPlane,
        seconds: f32,
    ) -> Option<Quat> {
        let (settings, sync) = (agent.settings, &agent.state.transform);
        let (way, rate) = match heading.filter(|_| settings.turn_rate.is_finite()) {
            Some(heading) => (heading, settings.turn_rate),
            None => {
                // One that is only being nudged does not spin round.
                let way = plane.to_map(velocity).0;
                let rate = TURN_RATE * (way.length() / agent.speed()).min(1.0);
                (way, rate.min(settings.turn_rate))
            }
        };
        let max_angle = rate * seconds;
        let angle = angle_between(self.direction(transform, sync, plane)?, way);
        (way != Vec2::ZERO && max_angle > 0.0 && angle.abs() > 1e-4).then(|| {
            let up = sync.parent_frame.map_or(plane.up(), |frame| {
                frame.inverse().transform_vector3(plane.up())
            });
            let turn = Quat::from_axis_angle(
                up.normalize_or(plane.up()),
                angle.clamp(-max_angle, max_angle),
            );
            (turn * transform.rotation).normalize()
        })
    }
}

/// Anticlockwise, from −π to π. Unlike `Vec2::angle_to`, it is precise for small angles.
pub(super) fn angle_between(from: Vec2, to: Vec2) -> f32 {
    ops::atan2(from.perp_dot(to), from.dot(to))
}
