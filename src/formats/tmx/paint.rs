//! Flattens a map's layers into a grid.

use std::slice;

use bevy::prelude::*;
use tiled::{Layer, LayerType, Map};

use super::{
    data::{Block, TileData},
    layout::TileLayout,
    marks::{Effect, LayerRules},
    objects::obstacle_shapes,
};
use crate::{
    formats::{
        FormatError, LevelSettings,
        canvas::{Canvas, Mark},
        names::listed,
    },
    grid::{NavGrid, cells_in},
    model::{NavTerrain, Obstacle, ObstacleId},
};

/// The bits above these say how a tile is flipped or turned.
const ID_BITS: u32 = 0x0fff_ffff;
/// How many tiles' marks are cached, by the low bits of their ids.
const MARK_CACHE_SIZE: usize = 4096;

/// The grid of the tiles alone, the shapes of the objects, and any warnings.
pub(super) fn paint(
    map: &Map,
    data: &TileData,
    settings: &LevelSettings,
) -> Result<(NavGrid, Vec<Obstacle>, Vec<String>), FormatError> {
    let tile_layout = &TileLayout::of(map, data)?;
    let background = if tile_layout.is_staggered() {
        Mark::OUTSIDE
    } else {
        Mark::EMPTY
    };
    let mut painter = Painter {
        map,
        tile_layout,
        first_gids: &data.first_gids,
        tile_layers: data.layers.iter(),
        canvas: Canvas::new(tile_layout.geometry.lattice.size, 1, background)?,
        objects: Vec::new(),
        names: Vec::new(),
        has_wall: false,
    };
    data.check_if_sparse(tile_layout.geometry.lattice.size.element_product())?;
    painter.layers(&mut map.layers(), LayerRules::outermost(settings))?;
    if tile_layout.is_staggered() {
        for tile in cells_in(tile_layout.tiles) {
            painter.mark(tile, Vec2::ZERO, Mark::EMPTY);
        }
    }

    let grid = tile_layout.place(painter.canvas.into_grid(settings.empty)?);
    grid.check().map_err(FormatError::unusable)?;
    let mut warnings = Vec::from_iter(settings.missing_layers(&painter.names));
    if !painter.has_wall && settings.empty != NavTerrain::BLOCKED {
        warnings.push(format!(
            "nothing marks a wall; the layers are {}. Name one \"walls\", give tiles a collision \
             shape or a `solid` property, or set `LevelSettings::wall_layers`",
            listed(painter.names.iter().map(String::as_str))
        ));
    }
    Ok((grid, painter.objects, warnings))
}

struct Painter<'a> {
    map: &'a Map,
    tile_layout: &'a TileLayout,
    first_gids: &'a [u32],
    tile_layers: slice::Iter<'a, Vec<Block<'a>>>,
    canvas: Canvas,
    objects: Vec<Obstacle>,
    names: Vec<String>,
    has_wall: bool,
}

impl<'a> Painter<'a> {
    fn layers(
        &mut self,
        layers: &mut dyn Iterator<Item = Layer<'a>>,
        outer: LayerRules,
    ) -> Result<(), FormatError> {
        for layer in layers {
            let place = format!("layer {:?}", layer.name);
            let rules = outer
                .within(&layer)
                .map_err(|cause| FormatError::at(&place, cause))?;
            if !rules.offset.is_finite() {
                return Err(FormatError::at(
                    &place,
                    format_args!("its offset is {}", rules.offset),
                ));
            }
            self.names.push(layer.name.clone());
            match layer.layer_type() {
                LayerType::Group(group) => self.layers(&mut group.layers(), rules)?,
                LayerType::Tiles(_) => {
                    let blocks = self.tile_layers.next().filter(|_| rules.is_read);
                    self.tiles(blocks.map_or(&[], Vec::as_slice), &rules)?;
                }
                LayerType::Objects(objects) if rules.is_read => {
                    for object in objects.objects() {
                        self.object(&object, &rules).map_err(|cause| {
                            FormatError::at(format_args!("{place}, object {}", object.id()), cause)
                        })?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn object(&mut self, object: &tiled::Object, rules: &LayerRules) -> Result<(), String> {
        let Some((shapes, terrain)) = obstacle_shapes(object, rules, self.tile_layout)? else {
            return Ok(());
        };
        self.has_wall |= terrain == NavTerrain::BLOCKED;
        for shape in shapes {
            shape.check().map_err(|cause| cause.to_string())?;
            self.objects.push(Obstacle {
                id: ObstacleId::Fixed(self.objects.len() as u32),
                shape,
                terrain,
                floor: 0,
                heights: Obstacle::ANY_HEIGHT,
            });
        }
        Ok(())
    }

    fn tiles(&mut self, blocks: &[Block], rules: &LayerRules) -> Result<(), FormatError> {
        // Id 0, which is no tile, is where every entry starts.
        let mut cache = [(0, Mark::OUTSIDE); MARK_CACHE_SIZE];
        let mut marks = Vec::new();
        for block in blocks {
            if self.map.infinite() && block.corner.is_none() {
                continue;
            }
            let bytes = block.decode()?;
            let rows = bytes.as_chunks().0.chunks(block.size.x as usize);
            marks.resize(block.size.x as usize, Mark::OUTSIDE);
            for (y, row) in (0..).zip(rows) {
                for (mark, &id) in marks.iter_mut().zip(row) {
                    let id = u32::from_le_bytes(id) & ID_BITS;
                    let entry = &mut cache[id as usize % MARK_CACHE_SIZE];
                    if entry.0 != id {
                        *entry = (id, self.mark_of(id, rules)?);
                    }
                    *mark = entry.1;
                }
                self.row(
                    block.corner.unwrap_or_default() + IVec2::new(0, y),
                    rules.offset,
                    &marks,
                );
            }
        }
        Ok(())
    }

    #[cold]
    fn mark_of(&mut self, gid: u32, rules: &LayerRules) -> Result<Mark, FormatError> {
        if gid == 0 {
            return Ok(Mark::OUTSIDE);
        }
        let tilesets = self.first_gids.iter().zip(self.map.tilesets());
        let owner = tilesets
            .filter(|&(&first, _)| first <= gid)
            .max_by_key(|&(first, _)| first);
        let (id, name) = owner.map_or((gid, ""), |(first, tileset)| (gid - first, &tileset.name));
        let tile = owner.and_then(|(_, tileset)| tileset.get_tile(id));
        let effect = rules.effect(None, tile.as_deref());
        let place = |cause| FormatError::at(format_args!("tile {id} of tileset {name:?}"), cause);
        let mark = match effect.map_err(place)? {
            Effect::Whole(mark) => mark,
            Effect::Shapes => Mark::WALL,
        };
        self.has_wall |= mark == Mark::WALL;
        Ok(mark)
    }

    fn row(&mut self, first: IVec2, offset: Vec2, marks: &[Mark]) {
        if offset != Vec2::ZERO || self.tile_layout.is_staggered() {
            for (x, &mark) in (first.x..)
                .zip(marks)
                .filter(|&(_, &mark)| mark != Mark::OUTSIDE)
            {
                self.mark(first.with_x(x), offset, mark);
            }
            return;
        }
        let first = (first - self.tile_layout.tiles.min).as_uvec2();
        let cells = &mut self.canvas.row(0, first.y)[first.x as usize..];
        for (cell, &mark) in cells.iter_mut().zip(marks) {
            cell.paint(mark);
        }
    }

    fn mark(&mut self, tile: IVec2, offset: Vec2, mark: Mark) {
        let lattice = &self.tile_layout.geometry.lattice;
        let cell = (self.tile_layout.cell_under(tile, offset) - lattice.first).as_uvec2();
        if cell.cmplt(lattice.size).all() {
            self.canvas.row(0, lattice.size.y - 1 - cell.y)[cell.x as usize].paint(mark);
        }
    }
}
