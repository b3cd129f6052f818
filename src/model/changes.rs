//! What differs between two snapshots of a map, and where.

use bevy::prelude::*;

/// What differs between two snapshots of a map, for any of its profiles.
#[derive(Clone, Debug)]
pub(crate) struct Changes {
    /// Whether anything may have closed, or become more expensive.
    pub any_increase: bool,
    /// Whether anything may have opened, or become cheaper.
    pub any_decrease: bool,
    /// Whether the old map's places may no longer mean the same, so that no path carries over.
    pub is_another_map: bool,
    /// Where costs rose, if that is known.
    pub increases: Option<TileMask>,
}

impl Changes {
    /// The map is the same, but any cost may differ.
    pub const ANYWHERE: Self = Self {
        any_increase: true,
        any_decrease: true,
        is_another_map: false,
        increases: None,
    };
    pub const ANOTHER_MAP: Self = Self {
        any_increase: true,
        any_decrease: true,
        is_another_map: true,
        increases: None,
    };

    /// Whether a cost may have risen within `margin` of a line, in the map's own integer coordinates.
    /// A line that is not known may be anywhere.
    #[inline]
    pub fn may_have_risen_near(&self, line: Option<(IVec2, IVec2)>, margin: i32) -> bool {
        match (&self.increases, line) {
            (Some(tiles), Some((from, to))) => tiles.touches_line(from, to, margin),
            _ => self.any_increase,
        }
    }
}

/// Some parts of a rectangle of integer coordinates, which is cut into 128×128 tiles.
#[derive(Clone, Debug)]
pub(crate) struct TileMask {
    /// A word for each row of tiles.
    rows: Box<[u128; 128]>,
    first: IVec2,
    /// A tile is 2^`shift` wide and high.
    shift: UVec2,
}

impl TileMask {
    pub fn new(first: IVec2, size: UVec2) -> Self {
        Self {
            rows: Box::new([0; 128]),
            first,
            shift: size.map(|side| side.div_ceil(128).next_power_of_two().ilog2()),
        }
    }

    #[inline]
    pub fn mark(&mut self, point: IVec2) {
        let tile = self.tile(point);
        self.rows[tile.y as usize] |= 1 << tile.x;
    }

    #[inline]
    fn tile(&self, point: IVec2) -> UVec2 {
        ((point - self.first).max(IVec2::ZERO).as_uvec2() >> self.shift).min(UVec2::splat(127))
    }

    /// Whether a marked tile is within `margin` of the line between two points.
    #[inline]
    fn touches_line(&self, from: IVec2, to: IVec2, margin: i32) -> bool {
        let bounds = IRect::from_corners(from, to);
        // A slanting line fills little of its box, so it is tried again in halves.
        self.touches(bounds.inflate(margin))
            && (bounds.size().min_element() <= 2 << self.shift.x
                || self.touches_halves(from, to, margin))
    }

    fn touches_halves(&self, from: IVec2, to: IVec2, margin: i32) -> bool {
        let apart = (to - from).abs();
        // The middle of a diagonal run is on it. That of any other line is up to 1 off.
        let (middle, margin) = (
            from + (to - from) / 2,
            margin + i32::from(apart.x != apart.y),
        );
        self.touches_line(from, middle, margin) || self.touches_line(middle, to, margin)
    }

    /// Whether a marked tile meets this rectangle, corners included.
    #[inline]
    fn touches(&self, area: IRect) -> bool {
        let (min, max) = (self.tile(area.min), self.tile(area.max));
        let rows = self.rows[min.y as usize..=max.y as usize].iter();
        rows.fold(0, |any, row| any | row) >> min.x << (127 - (max.x - min.x)) != 0
    }
}
