//! Ground at any heights, before it is sorted into tiles and layers.

use bevy::math::{DVec2, DVec3, Vec3Swizzles};

use crate::{
    mesh::{
        frame::Frame,
        geometry::{Bounds, clipped, signed_area},
    },
    model::{NavTerrain, edges, nearest_on_segment},
};

/// A convex polygon of ground. It need not be flat.
pub(in crate::mesh) struct Piece {
    pub terrain: NavTerrain,
    /// Anticlockwise, as the map is drawn.
    pub outline: Vec<DVec2>,
    /// They give its heights. There is one at least.
    pub faces: Vec<Face>,
}

impl Piece {
    pub fn of_face(face: Face, terrain: NavTerrain) -> Self {
        Self {
            terrain,
            outline: face.outline().into(),
            faces: vec![face],
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.outline.iter().copied())
    }

    /// At the nearest point of it.
    pub fn height(&self, point: DVec2) -> f64 {
        let nearest = self
            .faces
            .iter()
            .min_by_key(|face| face.distance_squared(point).to_bits());
        nearest.expect("a piece has a face").height(point)
    }

    /// Whether the two overlap or touch, as seen from above, at different heights.
    pub(super) fn clashes_with(&self, other: &Self, frame: &Frame) -> bool {
        let shared = clipped(
            self.outline.clone(),
            edges(other.outline.iter().copied()),
            frame.tolerance,
        );
        let middles = edges(shared.iter().copied()).map(|[from, to]| from.midpoint(to));
        let mut points = shared.iter().copied().chain(middles);
        points.any(|point| (self.height(point) - other.height(point)).abs() > frame.max_step)
    }
}

/// A triangle of ground.
#[derive(Clone, Copy)]
pub(in crate::mesh) struct Face {
    /// Anticlockwise as the map is drawn, each with its height.
    pub(super) corners: [DVec3; 3],
}

impl Face {
    /// From points as the map is drawn, each with its height. `None` if it has no area from above.
    pub fn new(mut corners: [DVec3; 3]) -> Option<Self> {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        if normal.z < 0.0 {
            corners.swap(1, 2);
        }
        (normal.z.abs() > normal.length() * 1e-4).then_some(Self { corners })
    }

    #[inline]
    pub(super) fn outline(&self) -> [DVec2; 3] {
        self.corners.map(|corner| corner.xy())
    }

    /// The barycentric coordinates of a point, times twice its area.
    #[inline(always)]
    fn weights(&self, point: DVec2) -> DVec3 {
        let [a, b, c] = self.outline().map(|corner| corner - point);
        DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b))
    }

    #[inline(always)]
    fn weighted_height(&self, weights: DVec3) -> f64 {
        let [a, b, c] = self.corners.map(|corner| corner.z);
        a + (weights.y * (b - a) + weights.z * (c - a)) / weights.element_sum()
    }

    /// `None` if the point is outside it by more than this share of its size.
    #[inline(always)]
    pub(super) fn height_within(&self, point: DVec2, tolerance: f64) -> Option<f64> {
        let weights = self.weights(point);
        (weights.min_element() >= weights.element_sum() * -tolerance)
            .then(|| self.weighted_height(weights))
    }

    fn plane_height(&self, point: DVec2) -> f64 {
        self.weighted_height(self.weights(point))
    }

    fn nearest(&self, point: DVec2) -> DVec2 {
        if self.weights(point).min_element() >= 0.0 {
            return point;
        }
        let nearest = edges(self.outline().into_iter()).map(|side| nearest_on_segment(side, point));
        (nearest.min_by_key(|near| near.distance_squared(point).to_bits())).unwrap_or(point)
    }

    pub(super) fn distance_squared(&self, point: DVec2) -> f64 {
        self.nearest(point).distance_squared(point)
    }

    /// At the nearest point of it.
    pub(super) fn height(&self, point: DVec2) -> f64 {
        self.plane_height(self.nearest(point))
    }

    /// The part of it that is inside a convex outline, in triangles.
    pub(super) fn within(&self, outline: &[DVec2]) -> Vec<[DVec3; 3]> {
        let shared = clipped(self.outline().into(), edges(outline.iter().copied()), 0.0);
        let fan = (2..shared.len()).map(|last| [shared[0], shared[last - 1], shared[last]]);
        fan.filter(|corners| signed_area(corners) > signed_area(&self.outline()) * 1e-7)
            .map(|corners| corners.map(|corner| corner.extend(self.plane_height(corner))))
            .collect()
    }
}
