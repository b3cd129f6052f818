//! Ground at any heights, before it is sorted into tiles and layers.

use bevy::math::{DVec2, DVec3, Vec3Swizzles};
use rstar::{AABB, PointDistance, RTreeObject};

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
            outline: face.corners.into(),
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
            .min_by_key(|face| face.distance_2(&point.into()).to_bits());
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
#[derive(Clone)]
pub(in crate::mesh) struct Face {
    /// Anticlockwise, as the map is drawn.
    corners: [DVec2; 3],
    first_height: f64,
    slope: DVec2,
}

impl Face {
    /// From points as the map is drawn, each with its height. `None` if it has no area from above.
    pub fn new(mut corners: [DVec3; 3]) -> Option<Self> {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        if normal.z < 0.0 {
            corners.swap(1, 2);
        }
        (normal.z.abs() > normal.length() * 1e-4).then(|| Self {
            corners: corners.map(|corner| corner.xy()),
            first_height: corners[0].z,
            slope: normal.xy() / -normal.z,
        })
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.corners)
    }

    pub fn lowest(&self) -> f64 {
        (self.corners.iter()).fold(f64::INFINITY, |least, &corner| {
            least.min(self.height(corner))
        })
    }

    fn nearest(&self, point: DVec2) -> DVec2 {
        let sides = edges(self.corners.into_iter());
        if (sides.clone()).all(|[from, to]| (to - from).perp_dot(point - from) >= 0.0) {
            return point;
        }
        let nearest = sides.map(|side| nearest_on_segment(side, point));
        (nearest.min_by_key(|near| near.distance_squared(point).to_bits())).unwrap_or(point)
    }

    /// At the nearest point of it.
    pub(super) fn height(&self, point: DVec2) -> f64 {
        self.plane_height(self.nearest(point))
    }

    fn plane_height(&self, point: DVec2) -> f64 {
        self.first_height + self.slope.dot(point - self.corners[0])
    }

    /// The part of it that is inside a convex outline, in triangles.
    pub(super) fn within(&self, outline: &[DVec2]) -> Vec<[DVec3; 3]> {
        let shared = clipped(self.corners.into(), edges(outline.iter().copied()), 0.0);
        let fan = (2..shared.len()).map(|last| [shared[0], shared[last - 1], shared[last]]);
        fan.filter(|corners| signed_area(corners) > signed_area(&self.corners) * 1e-7)
            .map(|corners| corners.map(|corner| corner.extend(self.plane_height(corner))))
            .collect()
    }
}

impl RTreeObject for Face {
    type Envelope = AABB<[f64; 2]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_corners(self.bounds().min.into(), self.bounds().max.into())
    }
}

impl PointDistance for Face {
    fn distance_2(&self, point: &[f64; 2]) -> f64 {
        let point = DVec2::from(*point);
        self.nearest(point).distance_squared(point)
    }
}
