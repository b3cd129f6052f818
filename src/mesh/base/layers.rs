//! Sorting the ground over a tile into layers that can each be cut as flat outlines.

use std::{cmp::Reverse, collections::BTreeMap};

use bevy::math::{DVec2, DVec3};
use rstar::{
    AABB, RTree, RTreeObject,
    primitives::{GeomWithData, Rectangle},
};

use super::pieces::{Face, Piece};
use crate::{
    mesh::{
        frame::Frame,
        geometry::{Bounds, clipped},
        overlay::{Contour, difference},
    },
    model::{NavTerrain, edges},
};

/// A piece, by its bounds.
type Listed<'a> = GeomWithData<Rectangle<[f64; 2]>, &'a Piece>;

/// Ground in one tile that has one height at each point.
pub(in crate::mesh) struct Layer {
    /// They do not overlap.
    pub regions: Vec<(NavTerrain, Vec<Contour>)>,
    /// They give its heights. With none, it is all at `level`, which is otherwise its lowest.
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

    pub fn sloped(regions: Vec<(NavTerrain, Vec<Contour>)>, faces: Vec<Face>) -> Self {
        Self {
            regions,
            level: faces.iter().map(Face::lowest).fold(f64::INFINITY, f64::min),
            faces: Some(RTree::bulk_load(faces)),
        }
    }

    /// At the nearest point of it.
    pub fn height(&self, point: DVec2) -> f64 {
        let face = (self.faces.as_ref()).and_then(|faces| faces.nearest_neighbor(point.into()));
        face.map_or(self.level, |face| face.height(point))
    }

    /// The height of its lowest point.
    pub(super) fn lowest(&self) -> f64 {
        self.level
    }

    /// The triangles that give the heights within a convex outline, if it has any.
    pub fn slopes_within(&self, outline: &[DVec2]) -> Vec<[DVec3; 3]> {
        let bounds = Bounds::of(outline.iter().copied());
        let envelope = AABB::from_corners(bounds.min.into(), bounds.max.into());
        let near = self
            .faces
            .iter()
            .flat_map(|faces| faces.locate_in_envelope_intersecting(envelope));
        near.flat_map(|face| face.within(outline)).collect()
    }

    /// Puts each piece in the lowest layer that it does not clash with. `None` if that takes too many.
    pub(super) fn stack(frame: &Frame, tile: u32, mut pieces: Vec<&Piece>) -> Option<Vec<Self>> {
        let bounds = frame.tile_bounds(tile);
        let sides = || edges(bounds.corners().into_iter());
        pieces.retain(|piece| !clipped(piece.outline.clone(), sides(), 0.0).is_empty());
        let mut pieces: Vec<_> = pieces
            .into_iter()
            .map(|it| (it.height(it.bounds().centre()), it))
            .collect();
        pieces.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut stack = Vec::<RTree<Listed>>::new();
        for (_, piece) in pieces {
            let Bounds { min, max } = piece.bounds();
            let listed = Listed::new(Rectangle::from_corners(min.into(), max.into()), piece);
            let fits = |layer: &RTree<Listed>| {
                let mut near = layer.locate_in_envelope_intersecting(listed.envelope());
                !near.any(|other| piece.clashes_with(other.data, frame))
            };
            match stack.iter().position(fits) {
                Some(layer) => stack[layer].insert(listed),
                None if stack.len() > usize::from(u8::MAX) => return None,
                None => stack.push(RTree::bulk_load(vec![listed])),
            }
        }
        let layer = |pieces: &RTree<Listed>| {
            Self::of_pieces(
                frame,
                bounds,
                &Vec::from_iter(pieces.iter().map(|it| it.data)),
            )
        };
        Some(stack.iter().map(layer).collect())
    }

    /// Where terrains overlap, the highest wins.
    fn of_pieces(frame: &Frame, tile: Bounds, pieces: &[&Piece]) -> Self {
        let mut by_terrain = BTreeMap::<_, Vec<Contour>>::new();
        for piece in pieces {
            let contours = by_terrain.entry(Reverse(piece.terrain.0)).or_default();
            contours.push(frame.contour(&piece.outline));
        }
        let (mut regions, mut taken) = (Vec::new(), Vec::new());
        for (Reverse(terrain), contours) in by_terrain {
            let own = frame.crop(&difference(&contours, &taken), tile);
            regions.push((NavTerrain(terrain), own));
            taken.extend(contours);
        }
        Self::sloped(
            regions,
            pieces
                .iter()
                .flat_map(|piece| &piece.faces)
                .cloned()
                .collect(),
        )
    }

    /// The same ground, in the integer coordinates of another frame.
    #[cfg(feature = "bake")]
    pub fn reframed(&self, old: &Frame, new: &Frame) -> Self {
        let moved = |contour: &Contour| {
            new.contour(&Vec::from_iter(
                contour.iter().map(|&point| old.vertex(point)),
            ))
        };
        let regions = self
            .regions
            .iter()
            .map(|(terrain, contours)| (*terrain, contours.iter().map(moved).collect()));
        Self {
            regions: regions.collect(),
            faces: self.faces.clone(),
            level: self.level,
        }
    }
}
