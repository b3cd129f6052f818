//! Laying an entity's transform flat on a map.

use bevy::{
    math::{Affine2, Affine3A},
    prelude::*,
};

use crate::model::NavPlane;

/// The cosine of the tilt past which an entity counts as flipped over, as a sprite is to face the other
/// way. Its turn about the up axis means nothing there, so its outline is mirrored instead.
const FLIPPED: f32 = -0.9;

/// From an outline's own plane to the map as it is drawn. It keeps the position, scale, mirroring and
/// turn about the up axis of `to_world`, and drops any tilt.
pub(super) fn flatten(to_world: Affine3A, plane: NavPlane) -> Affine2 {
    let up = plane.up();
    let axes = [Vec2::X, Vec2::Y].map(|axis| to_world.transform_vector3(plane.to_world(axis, 0.0)));
    let [right, ahead] = axes.map(Vec3::normalize_or_zero);
    let untilt = right.cross(ahead).try_normalize().and_then(|normal| {
        // Mirroring reverses the normal, but not the entity's own up axis.
        let own_up = to_world.transform_vector3(up).normalize_or(up);
        let normal = normal * normal.dot(own_up).signum();
        (normal.dot(up) > FLIPPED).then(|| Quat::from_rotation_arc(normal, up))
    });
    let [x_axis, y_axis] = axes.map(|axis| plane.to_map(untilt.map_or(axis, |turn| turn * axis)).0);
    Affine2::from_cols(x_axis, y_axis, plane.to_map(to_world.translation.into()).0)
}
