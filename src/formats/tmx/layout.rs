//! Where a map's tiles lie: in the editor's pixels, in the world and on the grid.
//!
//! The world is as `bevy_ecs_tiled` draws it by default: a unit is a pixel, and the origin is the
//! centre of the tile in the first column and the last row.

use bevy::{
    math::{Affine2, DVec2, I64Vec2},
    prelude::*,
};
use tiled::{Map, Orientation, StaggerAxis, StaggerIndex};

use super::{data::TileData, outline::isometric_projection};
use crate::{
    formats::FormatError,
    grid::{Geometry, Lattice, NavGrid, outermost},
    model::{Layout, NavPlane, Quantity},
};

/// The side of the chunks that `bevy_ecs_tiled` sizes an infinite map by.
const CHUNK: i64 = 16;
/// The tiles of all layers together, which bounds the time that a small compressed file can take.
const MAX_TILES: u64 = 1 << 28;
/// How far from tile (0, 0) a chunk may lie.
const MAX_REACH: u32 = 1_000_000;

pub(super) struct TileLayout {
    orientation: Orientation,
    tile: DVec2,
    /// 0 if columns are staggered, 1 if rows are.
    axis: usize,
    /// The parity of the columns or rows that are shifted down or right.
    shifted: i32,
    /// The distance between them.
    pitch: f64,
    /// The map's tiles, both corners included.
    pub tiles: IRect,
    pub geometry: Geometry,
}

impl TileLayout {
    pub fn of(map: &Map, data: &TileData) -> Result<Self, FormatError> {
        let in_header = |cause| FormatError::at("the <map> element", cause);
        if map.orientation == Orientation::Oblique && (map.skew_x, map.skew_y) != (0, 0) {
            return Err(in_header(
                "an oblique map has skewed cells, which no layout matches".to_owned(),
            ));
        }
        let mut tile = UVec2::new(map.tile_width, map.tile_height).as_dvec2();
        let axis = usize::from(map.stagger_axis == StaggerAxis::Y);
        let side = match map.orientation {
            Orientation::Hexagonal => map.hex_side_length.unwrap_or(0),
            _ => 0,
        };
        let mut pitch = tile[axis];
        if matches!(
            map.orientation,
            Orientation::Hexagonal | Orientation::Staggered
        ) {
            // Tiled halves these as integers, so an odd size loses a pixel on every tile.
            let mut sides = DVec2::ZERO;
            sides[axis] = side.into();
            let tips = ((tile - sides) / 2.0).trunc();
            pitch = (tips + sides)[axis];
            tile = tips * 2.0 + sides;
        }
        (Quantity::CellSize.check_all(&[tile.x as f32, tile.y as f32, pitch as f32]))
            .map_err(|cause| in_header(cause.to_string()))?;
        let tiles = extent(map, data)?;
        let mut tile_layout = Self {
            orientation: map.orientation,
            tile,
            axis,
            shifted: i32::from(map.stagger_index == StaggerIndex::Odd),
            pitch,
            tiles,
            geometry: Geometry {
                lattice: Lattice::new((tiles.size() + 1).as_uvec2(), 1),
                layout: Layout::Square,
                plane: NavPlane::XY,
                origin: Vec3::ZERO,
                cell_size: tile.as_vec2(),
                floor_height: 1.0,
            },
        };
        match map.orientation {
            Orientation::Orthogonal | Orientation::Oblique => {
                tile_layout.geometry.origin = (tile / -2.0).as_vec2().extend(0.0);
            }
            Orientation::Isometric | Orientation::Staggered => tile_layout.lay_diamonds(),
            Orientation::Hexagonal => tile_layout.lay_hexagons(),
        }
        Ok(tile_layout)
    }

    fn lay_diamonds(&mut self) {
        self.geometry.layout = Layout::Isometric;
        self.geometry.origin.x = self.tile.x as f32 / -2.0;
        if self.is_staggered() {
            let cells = outermost(self.tiles).map(|tile| self.cell_under(tile, Vec2::ZERO));
            let cells = cells.fold(IRect::EMPTY, |all, cell| all.union_point(cell));
            self.geometry.lattice = Lattice::new((cells.size() + 1).as_uvec2(), 1);
            self.geometry.lattice.first = cells.min;
        }
    }

    fn lay_hexagons(&mut self) {
        self.geometry.layout = match (self.axis, self.is_shifted(self.anchor())) {
            (0, true) => Layout::HexOddColumns,
            (0, false) => Layout::HexEvenColumns,
            (_, true) => Layout::HexEvenRows,
            (_, false) => Layout::HexOddRows,
        };
        self.geometry.cell_size[self.axis] = (self.pitch / 0.75_f64.sqrt()) as f32;
    }

    /// Whether the grid's rows cut across the map's.
    pub fn is_staggered(&self) -> bool {
        self.orientation == Orientation::Staggered
    }

    pub fn is_isometric(&self) -> bool {
        self.orientation == Orientation::Isometric
    }

    /// The tile at the world's origin.
    fn anchor(&self) -> IVec2 {
        IVec2::new(self.tiles.min.x, self.tiles.max.y)
    }

    fn is_shifted(&self, tile: IVec2) -> bool {
        tile[self.axis] & 1 == self.shifted
    }

    /// A tile's centre as the editor draws it, with Y down.
    fn pixel_of(&self, tile: IVec2) -> DVec2 {
        let at = tile.as_dvec2();
        match self.orientation {
            Orientation::Orthogonal | Orientation::Oblique => (at + 0.5) * self.tile,
            Orientation::Isometric => DVec2::new(at.x - at.y, at.x + at.y + 1.0) * self.tile / 2.0,
            Orientation::Staggered | Orientation::Hexagonal => {
                let mut pixel = (at + if self.is_shifted(tile) { 1.0 } else { 0.5 }) * self.tile;
                pixel[self.axis] = at[self.axis] * self.pitch + self.tile[self.axis] / 2.0;
                pixel
            }
        }
    }

    /// In the editor's pixels.
    pub fn tile_size(&self) -> Vec2 {
        self.tile.as_vec2()
    }

    /// The centre in the world of a tile whose layer is moved by `offset` pixels.
    pub fn centre_of(&self, tile: IVec2, offset: Vec2) -> DVec2 {
        let pixel = self.pixel_of(tile) + offset.as_dvec2() - self.pixel_of(self.anchor());
        pixel.with_y(-pixel.y)
    }

    /// The cell under [that centre](Self::centre_of).
    pub fn cell_under(&self, tile: IVec2, offset: Vec2) -> IVec2 {
        let unit = self.geometry.map_to_unit(self.centre_of(tile, offset));
        self.geometry.layout.cell_at(unit)
    }

    /// From the editor's pixels to the world.
    pub fn pixels_to_world(&self) -> Affine2 {
        Affine2::from_scale(Vec2::new(1.0, -1.0))
            * Affine2::from_translation(-self.pixel_of(self.anchor()).as_vec2())
    }

    /// From objects' coordinates to the editor's pixels.
    pub fn projection(&self) -> Affine2 {
        match self.is_isometric() {
            true => isometric_projection(self.tile_size()),
            false => Affine2::IDENTITY,
        }
    }

    pub fn place(&self, grid: NavGrid) -> NavGrid {
        grid.with_layout(self.geometry.layout)
            .with_cell_extent(self.geometry.cell_size)
            .with_origin(self.geometry.origin)
            .with_first_cell(self.geometry.lattice.first)
    }
}

/// The map's tiles, once every block is known to lie among them.
fn extent(map: &Map, data: &TileData) -> Result<IRect, FormatError> {
    let declared = UVec2::new(map.width, map.height);
    let (mut first, mut last, mut total) = (I64Vec2::MAX, I64Vec2::ZERO, 0);
    for block in data.layers.iter().flatten() {
        match (block.corner, map.infinite()) {
            (None, true) if block.is_blank() => continue,
            (None, true) => {
                return Err(block.error("the map is infinite, but this data has no chunks"));
            }
            (Some(_), false) => return Err(block.error("the map is not infinite, but has a chunk")),
            (None, false) if block.size != declared => {
                let (UVec2 { x, y }, width, height) = (block.size, map.width, map.height);
                return Err(block.error(format_args!(
                    "the layer is {x}×{y}, but the map is {width}×{height}"
                )));
            }
            (None, false) => {}
            (Some(corner), true) => {
                if corner.x.unsigned_abs().max(corner.y.unsigned_abs()) > MAX_REACH {
                    return Err(block.error(format_args!(
                        "the chunk at {corner} is over {MAX_REACH} tiles out"
                    )));
                }
                first = first.min(corner.as_i64vec2());
                last = last.max(corner.as_i64vec2() + block.size.as_i64vec2() - 1);
            }
        }
        NavGrid::check_size(block.size, 1).map_err(|cause| block.error(cause))?;
        total += u64::from(block.size.element_product());
        if total > MAX_TILES {
            return Err(block.error(format_args!(
                "the layers hold over {MAX_TILES} tiles in all"
            )));
        }
    }
    let chunk = I64Vec2::splat(CHUNK);
    let (first, size) = if first == I64Vec2::MAX {
        (IVec2::ZERO, declared)
    } else {
        let first = first.div_euclid(chunk) * chunk;
        (
            first.as_ivec2(),
            ((last.div_euclid(chunk) + 1) * chunk - first).as_uvec2(),
        )
    };
    NavGrid::check_size(size, 1)?;
    Ok(IRect::from_corners(first, first + size.as_ivec2() - 1))
}
