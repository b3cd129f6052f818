//! The heights of a layer that is not level.

use bevy::math::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use super::pieces::Face;
use crate::mesh::{bins::Bins, geometry::Bounds};

/// A point is in a face if it misses by less than this share of that face's size.
const ROUNDING: f64 = 1e-6;

/// The faces over one tile.
pub(super) struct Relief {
    tile: Bounds,
    vertices: Box<[DVec3]>,
    faces: Box<[[u32; 3]]>,
    bins: Bins,
}

impl Relief {
    /// There must be a face.
    pub fn new(tile: Bounds, faces: &[Face]) -> Self {
        let (mut numbers, mut vertices) = (FxHashMap::default(), Vec::new());
        let mut number = |corner: DVec3| {
            *numbers
                .entry(corner.to_array().map(f64::to_bits))
                .or_insert_with(|| {
                    vertices.push(corner);
                    vertices.len() as u32 - 1
                })
        };
        Self {
            tile,
            faces: faces
                .iter()
                .map(|face| face.corners.map(&mut number))
                .collect(),
            vertices: vertices.into(),
            bins: Bins::new(
                tile,
                faces.iter().map(Face::outline),
                tile.size().x * ROUNDING,
            ),
        }
    }

    #[inline]
    fn face(&self, number: u32) -> Face {
        Face {
            corners: self.faces[number as usize].map(|corner| self.vertices[corner as usize]),
        }
    }

    /// At least those that touch `bounds`, each once.
    pub fn faces_in(&self, bounds: Bounds) -> impl Iterator<Item = Face> {
        let mut numbers: Vec<_> = self.bins.within(bounds).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers.into_iter().map(|number| self.face(number))
    }

    /// At the nearest point of it to the nearest point of its tile.
    #[inline]
    pub fn height(&self, point: DVec2) -> f64 {
        let point = point.max(self.tile.min).min(self.tile.max);
        (self.bins.at(point).iter())
            .find_map(|&number| self.face(number).height_within(point, ROUNDING))
            .unwrap_or_else(|| self.height_beside(point))
    }

    #[cold]
    fn height_beside(&self, point: DVec2) -> f64 {
        let mut reach = self.tile.size().x / 16.0;
        loop {
            let near = self
                .bins
                .within(Bounds::around(point, reach))
                .map(|number| self.face(number));
            let nearest = near.min_by_key(|face| face.distance_squared(point).to_bits());
            let is_last = reach >= self.tile.size().x;
            match nearest {
                Some(face) if is_last || face.distance_squared(point) <= reach * reach => {
                    return face.height(point);
                }
                None if is_last => return self.face(0).height(point),
                _ => reach *= 2.0,
            }
        }
    }
}
