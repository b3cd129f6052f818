//! Sorting the ground over a tile into layers that can each be cut as flat outlines.

use std::{cmp::Reverse, collections::BTreeMap};

use bevy::math::{DVec2, DVec3, Vec3Swizzles};
use rstar::{AABB, PointDistance, RTree, RTreeObject};

use crate::{
    mesh::{
        frame::Frame,
        geometry::{Bounds, clipped},
        overlay::{Contour, difference},
    },
    model::{NavTerrain, edges, nearest_on_segment},
};

/// A triangle of ground.
#[derive(Clone)]
pub(in crate::mesh) struct Face {
    /// Anticlockwise, as the map is drawn.
    corners: [DVec2; 3],
    first_height: f64,
    slope: DVec2,
    terrain: NavTerrain,
}

impl Face {
    /// From points as the map is drawn, each with its height. `None` if it has no area from above.
    pub fn new(mut corners: [DVec3; 3], terrain: NavTerrain) -> Option<Self> {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        if normal.z < 0.0 {
            corners.swap(1, 2);
        }
        (normal.z.abs() > normal.length() * 1e-4).then(|| Self {
            corners: corners.map(|corner| corner.xy()),
            first_height: corners[0].z,
            slope: normal.xy() / -normal.z,
            terrain,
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

    fn height(&self, point: DVec2) -> f64 {
        self.first_height + self.slope.dot(self.nearest(point) - self.corners[0])
    }

    /// Whether the two overlap or touch, as seen from above, at different heights.
    fn clashes_with(&self, other: &Self, frame: &Frame) -> bool {
        let shared = clipped(
            self.corners.to_vec(),
            edges(other.corners.into_iter()),
            frame.tolerance,
        );
        (shared.into_iter())
            .any(|point| (self.height(point) - other.height(point)).abs() > frame.max_step)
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

/// Ground in one tile that has one height at each point.
pub(in crate::mesh) struct Layer {
    /// They do not overlap.
    pub regions: Vec<(NavTerrain, Vec<Contour>)>,
    /// They give its heights. With none, it is all at `level`.
    faces: Option<RTree<Face>>,
    level: f64,
}

impl Layer {
    pub(super) fn flat(level: f64, regions: Vec<(NavTerrain, Vec<Contour>)>) -> Self {
        Self {
            regions,
            faces: None,
            level,
        }
    }

    /// At the nearest point of it.
    pub fn height(&self, point: DVec2) -> f64 {
        let face = (self.faces.as_ref()).and_then(|faces| faces.nearest_neighbor(point.into()));
        face.map_or(self.level, |face| face.height(point))
    }

    /// Puts each face in the lowest layer that it does not clash with. `None` if that takes too many.
    pub(super) fn stack(frame: &Frame, tile: u32, mut faces: Vec<&Face>) -> Option<Vec<Self>> {
        let bounds = frame.tile_bounds(tile);
        let sides = || edges(bounds.corners().into_iter());
        faces.retain(|face| !clipped(face.corners.to_vec(), sides(), 0.0).is_empty());
        let height = |face: &Face| face.height(face.bounds().centre());
        faces.sort_by(|a, b| height(a).total_cmp(&height(b)));
        let mut stack = Vec::<RTree<Face>>::new();
        for face in faces {
            let fits = |layer: &RTree<Face>| {
                let mut near = layer.locate_in_envelope_intersecting(face.envelope());
                !near.any(|other| face.clashes_with(other, frame))
            };
            match stack.iter().position(fits) {
                Some(layer) => stack[layer].insert(face.clone()),
                None if stack.len() > usize::from(u8::MAX) => return None,
                None => stack.push(RTree::bulk_load(vec![face.clone()])),
            }
        }
        Some(
            (stack.into_iter())
                .map(|faces| Self::of_faces(frame, bounds, faces))
                .collect(),
        )
    }

    /// Where terrains overlap, the highest wins.
    fn of_faces(frame: &Frame, tile: Bounds, faces: RTree<Face>) -> Self {
        let mut by_terrain = BTreeMap::<_, Vec<Contour>>::new();
        for face in &faces {
            let contours = by_terrain.entry(Reverse(face.terrain.0)).or_default();
            contours.push(frame.contour(&face.corners));
        }
        let (mut regions, mut taken) = (Vec::new(), Vec::new());
        for (Reverse(terrain), contours) in by_terrain {
            let own = frame.crop(&difference(&contours, &taken), tile);
            regions.push((NavTerrain(terrain), own));
            taken.extend(contours);
        }
        Self {
            regions,
            faces: Some(faces),
            level: 0.0,
        }
    }
}
