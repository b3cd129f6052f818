//! Sorting the ground over a tile into layers that can each be cut as flat outlines.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use bevy::math::{DVec2, DVec3};
use rstar::{
    RTree, RTreeObject,
    primitives::{GeomWithData, Rectangle},
};

use super::{
    pieces::{Face, Piece},
    relief::Relief,
};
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
    /// With none, it is all at `level`, which is otherwise its lowest.
    relief: Option<Arc<Relief>>,
    level: f64,
}

impl Layer {
    pub(super) fn flat(level: f64, regions: Vec<(NavTerrain, Vec<Contour>)>) -> Self {
        Self {
            regions,
            relief: None,
            level,
        }
    }

    /// `faces` give its heights.
    pub fn sloped(
        tile: Bounds,
        mut regions: Vec<(NavTerrain, Vec<Contour>)>,
        faces: &[Face],
    ) -> Self {
        let heights = || {
            faces
                .iter()
                .flat_map(|face| face.corners)
                .map(|corner| corner.z)
        };
        let level = heights().fold(f64::INFINITY, f64::min);
        regions.shrink_to_fit();
        for (_, contours) in &mut regions {
            contours.shrink_to_fit();
            contours.iter_mut().for_each(Vec::shrink_to_fit);
        }
        Self {
            regions,
            relief: (heights().any(|height| height != level))
                .then(|| Arc::new(Relief::new(tile, faces))),
            level,
        }
    }

    /// At the nearest point of it.
    #[inline]
    pub fn height(&self, point: DVec2) -> f64 {
        (self.relief.as_ref()).map_or(self.level, |relief| relief.height(point))
    }

    /// The height of its lowest point.
    pub(super) fn lowest(&self) -> f64 {
        self.level
    }

    /// The triangles that give the heights within a convex outline, if it has any.
    pub fn slopes_within(&self, outline: &[DVec2]) -> Vec<[DVec3; 3]> {
        let bounds = Bounds::of(outline.iter().copied());
        let near = self
            .relief
            .iter()
            .flat_map(|relief| relief.faces_in(bounds));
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
        let faces = pieces.iter().flat_map(|piece| &piece.faces).copied();
        Self::sloped(tile, regions, &Vec::from_iter(faces))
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
            relief: self.relief.clone(),
            level: self.level,
        }
    }
}
