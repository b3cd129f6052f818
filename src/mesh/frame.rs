//! A mesh's tiles, and the integer coordinates that its outlines are cut in.

use bevy::{math::DVec2, prelude::*};

use super::geometry::Bounds;

/// Integer coordinates of the mesh itself are within this.
const INTEGER_RANGE: f64 = (1 << 28) as f64;

/// The heights that join ground and part storeys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HeightLimits {
    /// See [`Frame::max_step`].
    pub max_step: f64,
    /// See [`Frame::headroom`].
    pub headroom: f64,
}

impl HeightLimits {
    /// In metres.
    pub const PERSON: Self = Self::from_step(0.4);

    /// In the proportions of a person.
    pub const fn from_step(max_step: f64) -> Self {
        Self {
            max_step,
            headroom: max_step * 5.0,
        }
    }
}

/// Open ground is likely to be filled with obstacles, so it gets a tile for each so much area, up to a limit.
const OPEN_TILE_AREA: f64 = 256.0;
const MAX_OPEN_TILES: usize = 192;

const MIN_TILES: usize = 64;
const MAX_TILES: usize = 1 << 14;
const VERTICES_PER_TILE: usize = 160;

/// Where tiles begin, as a share of the mesh's size. Walls tend to lie at round numbers, and a seam
/// along one would cut off slivers.
const TILE_OFFSET: f64 = 0.003_719;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub bounds: Bounds,
    /// The world size of one integer unit: a power of two.
    pub quantum: f64,
    /// Where the integer coordinates are zero.
    pub centre: DVec2,
    /// Points that are nearer each other than this differ only by the rounding of a cut.
    pub tolerance: f64,
    /// More than a point of the mesh can move by being rounded to `f32`.
    pub slack: f64,
    /// Ground that meets within this height is joined.
    pub max_step: f64,
    /// Storeys are at least this far apart.
    pub headroom: f64,
    first_corner: DVec2,
    tile_size: f64,
    pub tiles: UVec2,
}

/// The greatest power of two that is not above `value`, which is positive.
pub(super) fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

impl Frame {
    pub fn with_limits(self, HeightLimits { max_step, headroom }: HeightLimits) -> Self {
        Self {
            max_step,
            // The two sides of a step must count as one storey.
            headroom: headroom.max(max_step * 2.0),
            ..self
        }
    }

    pub fn new(bounds: Bounds, vertices: usize) -> Self {
        let (size, farthest) = (bounds.size(), bounds.min.abs().max(bounds.max.abs()));
        let extent = size.max_element().max(farthest.max_element() / 65_536.0);
        let quantum = power_of_two_below(extent / INTEGER_RANGE);
        let rounded = |point: DVec2| (point / quantum).round() * quantum;
        let least = match vertices < VERTICES_PER_TILE {
            true => ((size.element_product() / OPEN_TILE_AREA) as usize)
                .clamp(MIN_TILES, MAX_OPEN_TILES),
            false => MIN_TILES,
        };
        let wanted = (vertices / VERTICES_PER_TILE).clamp(least, MAX_TILES);
        let padded = size + extent * TILE_OFFSET * 3.0;
        let tile_size = (padded.element_product() / wanted as f64).sqrt();
        let tile_size = (tile_size / quantum).ceil() * quantum + quantum;
        let first_corner = rounded(bounds.min - extent * TILE_OFFSET);
        Self {
            bounds,
            quantum,
            centre: rounded(bounds.centre()),
            tolerance: quantum * 4.0,
            slack: (farthest.max_element() * f64::from(f32::EPSILON)).max(quantum * 32.0),
            max_step: HeightLimits::PERSON.max_step,
            headroom: HeightLimits::PERSON.headroom,
            first_corner,
            tile_size,
            tiles: ((bounds.max - first_corner) / tile_size).as_uvec2() + 1,
        }
    }

    /// One that has just these tiles. Their corners must be at round binary numbers.
    #[cfg(feature = "bake")]
    pub fn of_tiles(first_corner: DVec2, tile_size: f64, tiles: UVec2) -> Self {
        let bounds = Bounds::of([first_corner, first_corner + tiles.as_dvec2() * tile_size]);
        Self {
            first_corner,
            tile_size,
            tiles,
            ..Self::new(bounds, 0)
        }
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.element_product() as usize
    }

    #[inline]
    pub fn tile_number(&self, tile: UVec2) -> u32 {
        tile.y * self.tiles.x + tile.x
    }

    /// The column and row of the tile nearest a point.
    #[inline]
    fn tile_coordinates(&self, point: DVec2) -> UVec2 {
        let tile = ((point - self.first_corner) / self.tile_size).as_uvec2();
        tile.min(self.tiles - 1)
    }

    #[inline]
    pub fn tile_at(&self, point: DVec2) -> u32 {
        self.tile_number(self.tile_coordinates(point))
    }

    /// The tiles that `bounds` touches or, where it is off the mesh, is nearest.
    pub fn tiles_in(&self, bounds: Bounds) -> impl Iterator<Item = u32> + use<> {
        let [first, last] = [bounds.min, bounds.max].map(|corner| self.tile_coordinates(corner));
        let columns = self.tiles.x;
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| y * columns + x))
    }

    /// A tile, and those that touch it.
    pub fn tiles_around(&self, tile: u32) -> impl Iterator<Item = u32> + use<> {
        self.tiles_in(self.tile_bounds(tile).grown(self.tolerance))
    }

    /// Whether two tiles that touch do so at more than a point.
    pub fn share_a_side(&self, one: u32, other: u32) -> bool {
        one % self.tiles.x == other % self.tiles.x || one / self.tiles.x == other / self.tiles.x
    }

    /// Of the tiles from `first` up to `end`.
    pub fn block_bounds(&self, first: UVec2, end: UVec2) -> Bounds {
        let corner = |tile: UVec2| self.first_corner + tile.as_dvec2() * self.tile_size;
        Bounds::of([corner(first), corner(end)])
    }

    pub fn tile_bounds(&self, tile: u32) -> Bounds {
        let first = uvec2(tile % self.tiles.x, tile / self.tiles.x);
        self.block_bounds(first, first + 1)
    }

    /// What `f32` can get wrong of a distance from a line, in coordinates from the centre.
    #[inline]
    pub fn wedge_tolerance(&self) -> f32 {
        (self.quantum * 64.0) as f32
    }

    /// All that integer coordinates can hold.
    pub fn integer_bounds(&self) -> Bounds {
        Bounds::around(self.centre, self.quantum * INTEGER_RANGE * 2.0)
    }
}
