//! A part of a map, in a form that is quick to test a point or a line against.

use bevy::prelude::*;

const TILES: usize = 128;

/// Covers some rectangles on the map as it is drawn, and a little more: their bounds are cut into
/// square tiles, and it holds each tile that one of them touches. All floors are one.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    bounds: Rect,
    /// A word for each row of tiles.
    rows: Box<[u128; TILES]>,
    /// A multiple of `tile_size`, which is a power of two. The tiles of two regions therefore nest,
    /// and a union adds no error of its own.
    origin: Vec2,
    tile_size: f32,
}

impl Region {
    /// `None` if there are no rectangles.
    pub fn covering(rects: &[Rect]) -> Option<Self> {
        let mut region = Self::empty(rects.iter().copied().reduce(|all, rect| all.union(rect))?);
        rects.iter().for_each(|&rect| region.add(rect));
        Some(region)
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut union = Self::empty(self.bounds.union(other.bounds));
        union.add_region(self);
        union.add_region(other);
        union
    }

    /// `other` must lie within its bounds.
    fn add_region(&mut self, other: &Self) {
        if other.tile_size != self.tile_size {
            return other.rects().for_each(|rect| self.add(rect));
        }
        let shift = ((other.origin - self.origin) / self.tile_size).as_uvec2();
        for (row, added) in (self.rows.iter_mut().skip(shift.y as usize)).zip(&*other.rows) {
            *row |= added << shift.x;
        }
    }

    fn empty(bounds: Rect) -> Self {
        let precision = bounds.min.abs().max(bounds.max.abs()).max_element() * 1e-5;
        let least = (bounds.size().max_element() / (TILES - 2) as f32).max(precision);
        // The next power of two, by rounding the mantissa away.
        let tile_size = f32::from_bits(least.max(1e-12).to_bits().next_multiple_of(1 << 23));
        Self {
            bounds,
            rows: Box::new([0; TILES]),
            origin: (bounds.min / tile_size).floor() * tile_size,
            tile_size,
        }
    }

    /// The rows of tiles that `rect` touches, and a bit for each column.
    #[inline]
    fn tiles(&self, rect: Rect) -> (std::ops::RangeInclusive<usize>, u128) {
        let [min, max] = [rect.min, rect.max].map(|corner| {
            let tile = (corner - self.origin) / self.tile_size;
            tile.as_uvec2().min(UVec2::splat(TILES as u32 - 1))
        });
        let columns = (u128::MAX << min.x) & (u128::MAX >> (TILES as u32 - 1 - max.x));
        (min.y as usize..=max.y as usize, columns)
    }

    fn add(&mut self, rect: Rect) {
        let (rows, columns) = self.tiles(rect);
        self.rows[rows].iter_mut().for_each(|row| *row |= columns);
    }

    /// Rectangles that touch its tiles and no others.
    fn rects(&self) -> impl Iterator<Item = Rect> {
        let mut next_row = 0;
        self.rows.chunk_by(PartialEq::eq).flat_map(move |alike| {
            let (bottom, mut columns) = (next_row, alike[0]);
            next_row += alike.len() as u32;
            let top = next_row;
            std::iter::from_fn(move || {
                let left = (columns != 0).then(|| columns.trailing_zeros())?;
                let right = left + (columns >> left).trailing_ones();
                columns &= u128::MAX.unbounded_shl(right);
                Some(Rect {
                    min: self.origin + (uvec2(left, bottom).as_vec2() + 0.25) * self.tile_size,
                    max: self.origin + (uvec2(right, top).as_vec2() - 0.25) * self.tile_size,
                })
            })
        })
    }

    /// Whether it may come within `margin` of the box with these opposite corners.
    #[inline]
    pub fn touches_box(&self, [from, to]: [Vec2; 2], margin: f32) -> bool {
        let (min, max) = (from.min(to) - margin, from.max(to) + margin);
        (min.cmple(self.bounds.max) & max.cmpge(self.bounds.min)).all() && {
            let (rows, columns) = self.tiles(Rect { min, max });
            (self.rows.get(rows)).is_some_and(|rows| rows.iter().any(|row| row & columns != 0))
        }
    }

    /// Whether it may come within `margin` of the line between two points.
    #[inline]
    pub fn touches_line(&self, line: [Vec2; 2], margin: f32) -> bool {
        self.touches_box(line, margin) && self.touches_either_half(line, margin)
    }

    /// A slanting line fills little of its box, so it is tried again in halves.
    fn touches_either_half(&self, [from, to]: [Vec2; 2], margin: f32) -> bool {
        let size = (to - from).abs();
        let is_slanting = size.is_finite() && size.min_element() > margin.max(2.0 * self.tile_size);
        let middle = from.midpoint(to);
        !is_slanting
            || self.touches_line([from, middle], margin)
            || self.touches_line([middle, to], margin)
    }
}
