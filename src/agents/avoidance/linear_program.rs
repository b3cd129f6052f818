//! Straight limits on a velocity, and the nearest velocity that keeps to them all.

use bevy::math::Vec2;

/// Allows the velocities that go no faster than `most` along `toward`, a unit vector.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HalfPlane {
    pub toward: Vec2,
    pub most: f32,
}

impl HalfPlane {
    /// The allowed velocity nearest `velocity`.
    #[inline]
    pub fn apply(self, velocity: Vec2) -> Vec2 {
        velocity - self.toward * (velocity.dot(self.toward) - self.most).max(0.0)
    }
}

/// The velocity nearest `preferred_velocity` that every limit allows. Each must allow standing still.
///
/// When a limit rules out the best velocity so far, the new best lies on its edge, where the earlier
/// limits leave an interval.
pub(super) fn nearest_allowed(preferred_velocity: Vec2, half_planes: &[HalfPlane]) -> Vec2 {
    const PARALLEL: f32 = 1e-5;
    let mut best = preferred_velocity;
    for (index, half_plane) in half_planes.iter().enumerate() {
        if best.dot(half_plane.toward) <= half_plane.most {
            continue;
        }
        let (foot, edge) = (
            half_plane.toward * half_plane.most,
            half_plane.toward.perp(),
        );
        let (mut least, mut most) = (f32::NEG_INFINITY, f32::INFINITY);
        for earlier in &half_planes[..index] {
            let slope = edge.dot(earlier.toward);
            let room = earlier.most - foot.dot(earlier.toward);
            if slope > PARALLEL {
                most = most.min(room / slope);
            } else if slope < -PARALLEL {
                least = least.max(room / slope);
            }
        }
        if least > most {
            // Only rounding can empty the interval.
            return Vec2::ZERO;
        }
        best = foot + edge * preferred_velocity.dot(edge).clamp(least, most);
    }
    best
}
