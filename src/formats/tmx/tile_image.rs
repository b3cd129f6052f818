//! Where the editor draws a tile's image, and so its collision shapes. Pixels have Y down.

use bevy::{math::Affine2, prelude::*};
use tiled::{FillMode, PropertyValue, Tile, TileRenderSize, Tileset};

use super::{
    layout::TileLayout,
    marks::wall_shapes,
    outline::{Outline, isometric_projection},
    skeleton::ISOMETRIC_GRID,
};
use crate::formats::LevelSettings;

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
/// On a hexagonal map, a turn of 60°.
const TRANSPOSED: u32 = 1 << 29;
const TURNED_120: u32 = 1 << 28;

pub(super) struct TileImage<'a> {
    tileset: &'a Tileset,
    tile: Option<Tile<'a>>,
    pub size: Vec2,
}

impl<'a> TileImage<'a> {
    pub fn of(tileset: &'a Tileset, id: u32) -> Self {
        let tile = tileset.get_tile(id);
        let size = match tile.as_ref().and_then(|tile| tile.image_rect) {
            Some(rect) => IVec2::new(rect.width, rect.height).as_vec2(),
            None => UVec2::new(tileset.tile_width, tileset.tile_height).as_vec2(),
        };
        Self {
            tileset,
            tile,
            size: size.max(Vec2::ONE),
        }
    }

    /// From the image's pixels to those round the centre of a box of size `drawn` that shows it.
    pub fn fitted(&self, drawn: Vec2, turn: Mat2, flipped: BVec2) -> Affine2 {
        let scale = match (drawn / self.size, self.tileset.fill_mode) {
            (scale, FillMode::PreserveAspectFit) => Vec2::splat(scale.min_element()),
            (scale, FillMode::Stretch) => scale,
        };
        let offset = IVec2::new(self.tileset.offset_x, self.tileset.offset_y).as_vec2();
        Affine2::from_mat2_translation(turn, offset * scale)
            * Affine2::from_scale(Vec2::select(flipped, -scale, scale))
            * Affine2::from_translation(self.size / -2.0)
    }

    /// From the image's pixels to those round the centre of a map's tile. `gid` says how it is flipped.
    pub fn on_layer(&self, gid: u32, layout: &TileLayout) -> Affine2 {
        let has = |flag: u32| gid & flag != 0;
        let cell = layout.tile_size();
        let drawn = match self.tileset.tile_render_size {
            TileRenderSize::Grid => cell,
            TileRenderSize::Tile => self.size,
        };
        let (across, down) = (has(FLIPPED_ACROSS), has(FLIPPED_DOWN));
        let (turn, flipped, taken) = if layout.geometry.layout.is_hex() {
            let sixths = u8::from(has(TRANSPOSED)) + 2 * u8::from(has(TURNED_120));
            let turn = Mat2::from_angle((60.0 * f32::from(sixths)).to_radians());
            (turn, BVec2::new(across, down), drawn)
        } else if has(TRANSPOSED) {
            let quarter_turn = Mat2::from_cols(Vec2::Y, Vec2::NEG_X);
            (quarter_turn, BVec2::new(down, !across), drawn.yx())
        } else {
            (Mat2::IDENTITY, BVec2::new(across, down), drawn)
        };
        // The image and the map's tile share their bottom left corner.
        let centre = (taken - cell) * Vec2::new(0.5, -0.5);
        Affine2::from_translation(centre) * self.fitted(drawn, turn, flipped)
    }

    /// The outlines of the collision shapes that are walls. `to_world` is from the image's pixels.
    pub fn walls(&self, to_world: Affine2, settings: &LevelSettings) -> Vec<Outline> {
        // An isometric grid is one cell, at the bottom left of the image.
        let projection = self.isometric_grid().map_or(Affine2::IDENTITY, |cell| {
            let top = Vec2::new(cell.x / 2.0, self.size.y - cell.y);
            Affine2::from_translation(top) * isometric_projection(cell)
        });
        let shapes = self
            .tile
            .iter()
            .flat_map(|tile| wall_shapes(tile, settings));
        shapes
            .flat_map(|shape| Outline::all_of(shape, projection, to_world))
            .collect()
    }

    fn isometric_grid(&self) -> Option<Vec2> {
        let sides = ISOMETRIC_GRID.map(|side| match self.tileset.properties.get(side) {
            Some(&PropertyValue::FloatValue(length)) => Some(length),
            _ => None,
        });
        Some(Vec2::new(sides[0]?, sides[1]?))
    }
}
