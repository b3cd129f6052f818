//! Finding the convex polygons that are at a point of a tile.

use bevy::{math::DVec2, prelude::*};

use super::geometry::{Bounds, Line};
use crate::model::edges;

/// The polygons that touch each square of a tile.
#[derive(Default)]
pub(super) struct Bins {
    corner: DVec2,
    scale: f64,
    side: u32,
    starts: Box<[u32]>,
    polygons: Box<[u32]>,
}

impl Bins {
    pub fn new(
        tile: Bounds,
        outlines: impl ExactSizeIterator<Item = impl AsRef<[DVec2]>>,
        tolerance: f64,
    ) -> Self {
        let side = (outlines.len() as u32 * 2).isqrt().clamp(1, 64);
        let size = tile.size().x / f64::from(side);
        let mut bins = Self {
            corner: tile.min,
            scale: size.recip(),
            side,
            ..default()
        };
        let mut entries = Vec::new();
        for (polygon, outline) in (0..).zip(outlines) {
            let outline = outline.as_ref();
            for bin in bins.squares(Bounds::of(outline.iter().copied()).grown(tolerance)) {
                let centre = tile.min + (bin.as_dvec2() + 0.5) * size;
                let reaches = |[from, to]: Line| {
                    let inward = (to - from).perp();
                    inward.dot(centre - from)
                        >= -inward.abs().element_sum() * (size / 2.0 + tolerance)
                };
                if edges(outline.iter().copied()).all(reaches) {
                    entries.push((bin.y * side + bin.x, polygon));
                }
            }
        }
        entries.sort_unstable();
        let start_of = |bin| entries.partition_point(|entry| entry.0 < bin) as u32;
        bins.starts = (0..=side * side).map(start_of).collect();
        bins.polygons = entries.iter().map(|entry| entry.1).collect();
        bins
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.polygons)
    }

    #[inline]
    fn square_at(&self, point: DVec2) -> UVec2 {
        let square = ((point - self.corner) * self.scale).as_uvec2();
        square.min(UVec2::splat(self.side - 1))
    }

    fn squares(&self, bounds: Bounds) -> impl Iterator<Item = UVec2> + use<> {
        let [first, last] = [bounds.min, bounds.max].map(|corner| self.square_at(corner));
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| uvec2(x, y)))
    }

    #[inline]
    fn list(&self, square: UVec2) -> &[u32] {
        let bin = (square.y * self.side + square.x) as usize;
        &self.polygons[self.starts[bin] as usize..self.starts[bin + 1] as usize]
    }

    #[inline]
    pub fn at(&self, point: DVec2) -> &[u32] {
        self.list(self.square_at(point))
    }

    /// A polygon may come more than once.
    pub fn within(&self, bounds: Bounds) -> impl Iterator<Item = u32> {
        self.squares(bounds)
            .flat_map(|square| self.list(square))
            .copied()
    }
}
