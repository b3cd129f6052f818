//! The voxels and tiles of a bake. They lie the same way whatever the level's extent.

use bevy::{
    math::{DVec2, DVec3, Vec3Swizzles},
    prelude::*,
};

use super::{BakeError, BakeSettings};
use crate::{
    mesh::{
        frame::{Frame, HeightLimits, power_of_two_below},
        geometry::Bounds,
    },
    model::NavPlane,
};

/// The voxels along a tile.
pub(super) const TILE: u16 = 64;
const MAX_TILES: f64 = (1 << 16) as f64;
/// Farther from the origin than this many voxels, an `f32` is too coarse for them.
const MAX_REACH: f64 = (1 << 21) as f64;

/// A tile's own space is in voxels from its corner: X and Z as the map is drawn, and Y up from the world's zero.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub settings: BakeSettings,
    /// Within a thousandth of the setting, so that tiles end on a mesh's integer coordinates.
    pub voxel: f64,
    /// It is off the round numbers where walls tend to lie.
    origin: DVec2,
}

impl Lattice {
    pub fn new(settings: BakeSettings) -> Self {
        let tile = f64::from(settings.voxel_size) * f64::from(TILE);
        let unit = power_of_two_below(tile) / 2048.0;
        Self {
            settings,
            voxel: (tile / unit).floor() * unit / f64::from(TILE),
            origin: DVec2::new(-7.0, -17.0) * unit,
        }
    }

    fn tile_size(&self) -> f64 {
        self.voxel * f64::from(TILE)
    }

    fn corner(&self, tile: IVec2) -> DVec2 {
        self.origin + tile.as_dvec2() * self.tile_size()
    }

    pub fn tile_bounds(&self, tile: IVec2) -> Bounds {
        Bounds::of([tile, tile + 1].map(|tile| self.corner(tile)))
    }

    /// How far out from a ledge a drop may land, in voxels.
    pub fn drop_reach(&self) -> u16 {
        match self.settings.max_drop > self.settings.max_step {
            true => ((self.settings.headroom * 0.7 / self.settings.voxel_size) as u16).clamp(4, 16),
            false => 0,
        }
    }

    /// The voxels round a tile that its bake reads.
    pub fn border(&self) -> u16 {
        self.drop_reach() + 2
    }

    /// The height of a voxel, in its widths.
    pub fn voxel_height(&self) -> f32 {
        (f64::from(self.settings.voxel_height) / self.voxel) as f32
    }

    /// The first and the last tile whose bake reads anything in `bounds`.
    pub fn tiles_near(&self, bounds: Bounds) -> IRect {
        let Bounds { min, max } = bounds.grown(f64::from(self.border()) * self.voxel);
        let [min, max] =
            [min, max].map(|it| ((it - self.origin) / self.tile_size()).floor().as_ivec2());
        IRect { min, max }
    }

    pub fn check_extent(&self, bounds: Bounds) -> Result<(), BakeError> {
        let farthest = bounds.min.abs().max(bounds.max.abs()).max_element();
        let tiles = (bounds.size() / self.tile_size() + 2.0).element_product();
        if tiles <= MAX_TILES && farthest <= MAX_REACH * self.voxel {
            return Ok(());
        }
        let [one, other] =
            [bounds.min, bounds.max].map(|it| NavPlane::XZ.to_world(it.as_vec2(), 0.0).xz());
        Err(BakeError::TooLarge {
            min: one.min(other),
            max: one.max(other),
            voxel_size: self.settings.voxel_size,
        })
    }

    /// The frame of a mesh that has just these tiles.
    pub fn frame(&self, tiles: IRect) -> Frame {
        let frame = Frame::of_tiles(
            self.corner(tiles.min),
            self.tile_size(),
            tiles.size().as_uvec2() + 1,
        );
        frame.with_limits(HeightLimits {
            // Each side of a seam has its own estimate of the height.
            max_step: f64::from(self.settings.max_step) + self.voxel,
            headroom: self.settings.headroom.into(),
        })
    }

    pub fn world_to_tile(&self, tile: IVec2, point: Vec3) -> Vec3 {
        let (flat, height) = NavPlane::XZ.to_map(point);
        let flat = flat.as_dvec2() - self.corner(tile);
        (flat.extend(height.into()).xzy() / self.voxel).as_vec3()
    }

    /// As the map is drawn, and then the height.
    pub fn tile_to_map(&self, tile: IVec2, point: Vec3) -> DVec3 {
        self.corner(tile).extend(0.0) + point.xzy().as_dvec3() * self.voxel
    }

    pub fn tile_to_world(&self, tile: IVec2, point: Vec3) -> Vec3 {
        let point = self.tile_to_map(tile, point).as_vec3();
        NavPlane::XZ.to_world(point.xy(), point.z)
    }

    pub fn middle_of(&self, tile: IVec2) -> Vec3 {
        self.tile_to_world(tile, Vec3::splat(f32::from(TILE / 2)).with_y(0.0))
    }
}
