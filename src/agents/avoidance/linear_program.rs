//! The velocity nearest a preferred one within some half-planes: an incremental linear program in two
//! dimensions (Seidel, 1991), as ORCA solves.

use bevy::math::Vec2;

/// Allows the velocities that go no faster than `max_speed` along `toward`, a unit vector.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HalfPlane {
    pub toward: Vec2,
    pub max_speed: f32,
}

impl HalfPlane {
    /// The allowed velocity nearest `velocity`.
    #[inline]
    pub fn apply(self, velocity: Vec2) -> Vec2 {
        velocity - self.toward * (velocity.dot(self.toward) - self.max_speed).max(0.0)
    }
}

/// The velocity nearest `preferred` that every half-plane allows. Each must allow standing still.
///
/// When one rules out the best velocity so far, the new best lies on its edge, where the earlier ones
/// leave an interval.
pub(super) fn nearest_allowed(preferred: Vec2, half_planes: &[HalfPlane]) -> Vec2 {
    const PARALLEL: f32 = 1e-5;
    let mut best = preferred;
    for (index, half_plane) in half_planes.iter().enumerate() {
        if best.dot(half_plane.toward) <= half_plane.max_speed {
            continue;
        }
        let origin = half_plane.toward * half_plane.max_speed;
        let edge = half_plane.toward.perp();
        let (mut low, mut high) = (f32::NEG_INFINITY, f32::INFINITY);
        for earlier in &half_planes[..index] {
            let slope = edge.dot(earlier.toward);
            let room = earlier.max_speed - origin.dot(earlier.toward);
            if slope > PARALLEL {
                high = high.min(room / slope);
            } else if slope < -PARALLEL {
                low = low.max(room / slope);
            }
        }
        if low > high {
            // Only rounding can empty the interval.
            return Vec2::ZERO;
        }
        best = origin + edge * preferred.dot(edge).clamp(low, high);
    }
    best
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    fn half_plane(toward: Vec2, max_speed: f32) -> HalfPlane {
        HalfPlane { toward, max_speed }
    }

    #[test]
    fn an_allowed_velocity_is_kept() {
        let preferred = Vec2::new(-3.0, 1.0);
        assert_eq!(
            nearest_allowed(preferred, &[half_plane(Vec2::X, 0.0)]),
            preferred
        );
    }

    #[test]
    fn a_wall_leaves_the_velocity_along_it() {
        assert_eq!(
            nearest_allowed(Vec2::new(3.0, 2.0), &[half_plane(Vec2::X, 1.0)]),
            Vec2::new(1.0, 2.0)
        );
    }

    #[test]
    fn a_corridor_with_no_room_can_still_be_walked_along() {
        let walls = [half_plane(Vec2::Y, 0.0), half_plane(Vec2::NEG_Y, 0.0)];
        assert_eq!(
            nearest_allowed(Vec2::new(2.0, -5.0), &walls),
            Vec2::new(2.0, 0.0)
        );
    }

    /// The optimum is the preferred velocity, its projection on one edge, or where two edges cross.
    fn least_distance_by_enumeration(preferred: Vec2, half_planes: &[HalfPlane]) -> f32 {
        let mut candidates = vec![preferred, Vec2::ZERO];
        for a in half_planes {
            candidates.push(a.apply(preferred));
            for b in half_planes {
                let determinant = a.toward.perp_dot(b.toward);
                if determinant > 1e-3 {
                    candidates.push(
                        (a.toward * b.max_speed - b.toward * a.max_speed).perp() / determinant,
                    );
                }
            }
        }
        candidates.retain(|&velocity| is_allowed(velocity, half_planes, 1e-5));
        candidates
            .iter()
            .map(|velocity| velocity.distance(preferred))
            .fold(f32::INFINITY, f32::min)
    }

    fn is_allowed(velocity: Vec2, half_planes: &[HalfPlane], tolerance: f32) -> bool {
        half_planes
            .iter()
            .all(|each| velocity.dot(each.toward) <= each.max_speed + tolerance)
    }

    #[test]
    fn it_matches_enumeration_on_seeded_problems() {
        for seed in 0..2000 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let preferred = Vec2::new(
                random.random_range(-4.0..4.0),
                random.random_range(-4.0..4.0),
            );
            let half_planes: Vec<_> = (0..seed % 9)
                .map(|_| {
                    half_plane(
                        Vec2::from_angle(random.random_range(0.0..std::f32::consts::TAU)),
                        random.random_range(-0.5f32..2.0).max(0.0),
                    )
                })
                .collect();
            let found = nearest_allowed(preferred, &half_planes);
            assert!(is_allowed(found, &half_planes, 1e-4), "seed {seed}");
            let least = least_distance_by_enumeration(preferred, &half_planes);
            assert!(
                (found.distance(preferred) - least).abs() < 1e-3,
                "seed {seed}: {found} is not {least} from {preferred}"
            );
        }
    }
}
