//! Flattens a map's layers into a grid.

use bevy::{math::Affine2, prelude::*};
use rustc_hash::FxHashMap;
use tiled::{Map, Object};

use super::{
    data::{Block, ID_BITS},
    layers::{Content, Layer},
    layout::TileLayout,
    marks::{Effect, LayerRules},
    notes::Notes,
    objects::outlines_of,
    outline::Outline,
    thin_walls::{borders_along, set_borders},
    tile_image::TileImage,
};
use crate::{
    formats::{
        FormatError,
        canvas::{Canvas, Mark},
    },
    grid::{NavGrid, cells_in},
    model::{NavTerrain, Obstacle, ObstacleId},
};

/// How many tiles' marks are cached, by a hash of their ids.
const MARK_CACHE_SIZE: usize = 4096;
/// Any more tiles with collision shapes are walls as a whole, which bounds the memory that a small
/// compressed file can take.
const MAX_SHAPED_TILES: usize = 1 << 22;

/// A parsed map.
pub(super) struct Source<'a> {
    pub map: &'a Map,
    pub layout: &'a TileLayout,
    /// The first global tile id of each tileset.
    pub first_gids: &'a [u32],
}

/// What some layers put on a map.
pub(super) struct Painting<'a> {
    source: &'a Source<'a>,
    canvas: Canvas,
    objects: Vec<(Outline, NavTerrain)>,
    /// The collision shapes of each kind of tile, round its centre. A flipped tile is another kind.
    tile_kinds: Vec<Vec<Outline>>,
    kind_of_gid: FxHashMap<u32, u32>,
    /// The kind and the centre of each tile whose shapes are not simply its cell.
    shaped_tiles: Vec<(u32, Vec2)>,
    pub has_wall: bool,
    pub notes: Notes,
}

/// What a tile does on one layer.
#[derive(Clone, Copy)]
struct TileMark {
    /// With the bits that flip it.
    gid: u32,
    mark: Mark,
    kind: Option<u32>,
}

impl<'a> Painting<'a> {
    pub fn of<'l, 'm: 'l>(
        source: &'a Source<'a>,
        layers: impl Iterator<Item = &'l Layer<'m>>,
    ) -> Result<Self, FormatError> {
        let layout = source.layout;
        let background = if layout.is_staggered() {
            Mark::OUTSIDE
        } else {
            Mark::EMPTY
        };
        let mut painting = Self {
            source,
            canvas: Canvas::new(layout.geometry.lattice.size, 1, background)?,
            objects: Vec::new(),
            tile_kinds: Vec::new(),
            kind_of_gid: default(),
            shaped_tiles: Vec::new(),
            has_wall: false,
            notes: default(),
        };
        // A tile that blocks nothing still keeps the terrain that the settings give empty cells off its own.
        let counts =
            |rules: &LayerRules| !rules.is_skipped || rules.settings.empty != NavTerrain::OPEN;
        for layer in layers.filter(|layer| counts(&layer.rules)) {
            match &layer.content {
                Content::Tiles(blocks) => painting.tiles(blocks, &layer.rules)?,
                Content::Objects(objects) => {
                    (objects.objects()).try_for_each(|object| painting.object(&object, layer))?;
                }
            }
        }
        if layout.is_staggered() {
            for tile in cells_in(layout.tiles) {
                painting.mark(tile, Vec2::ZERO, Mark::EMPTY);
            }
        }
        Ok(painting)
    }

    fn object(&mut self, object: &Object, layer: &Layer) -> Result<(), FormatError> {
        let layout = self.source.layout;
        let place = || format!("layer {:?}, object {}", layer.name, object.id());
        for (outline, terrain) in outlines_of(object, &layer.rules, layout, place, &mut self.notes)
        {
            (outline.shape(&layout.geometry).check()).map_err(|it| FormatError::at(place(), it))?;
            self.has_wall |= terrain == NavTerrain::BLOCKED;
            self.objects.push((outline, terrain));
        }
        Ok(())
    }

    fn tiles(&mut self, blocks: &[&Block], rules: &LayerRules) -> Result<(), FormatError> {
        // Id 0, which is no tile, is where every entry starts.
        let mut cache = vec![self.tile_mark(0, rules)?; MARK_CACHE_SIZE];
        let mut marks = Vec::new();
        for block in blocks {
            block.for_each_row(|first, gids| {
                marks.resize(gids.len(), Mark::OUTSIDE);
                for (x, (mark, &gid)) in (first.x..).zip(marks.iter_mut().zip(gids)) {
                    let gid = u32::from_le_bytes(gid);
                    let entry = &mut cache[(gid ^ gid >> 20) as usize % MARK_CACHE_SIZE];
                    if entry.gid != gid {
                        *entry = self.tile_mark(gid, rules)?;
                    }
                    *mark = entry.mark;
                    match entry.kind {
                        None => {}
                        Some(_) if self.shaped_tiles.len() == MAX_SHAPED_TILES => {
                            *mark = Mark::WALL
                        }
                        Some(kind) => {
                            let centre =
                                self.source.layout.centre_of(first.with_x(x), rules.offset);
                            self.shaped_tiles.push((kind, centre.as_vec2()));
                        }
                    }
                }
                self.row(first, rules.offset, &marks);
                Ok(())
            })?;
        }
        Ok(())
    }

    #[cold]
    fn tile_mark(&mut self, gid: u32, rules: &LayerRules) -> Result<TileMark, FormatError> {
        let whole = |mark| TileMark {
            gid,
            mark,
            kind: None,
        };
        let (source, unflipped) = (self.source, gid & ID_BITS);
        if unflipped == 0 {
            return Ok(whole(Mark::OUTSIDE));
        }
        let owner = (source.first_gids.iter().zip(source.map.tilesets()))
            .filter(|&(&first, _)| first <= unflipped)
            .max_by_key(|&(first, _)| first)
            .map(|(first, tileset)| (tileset, unflipped - first));
        let tile = owner.and_then(|(tileset, id)| tileset.get_tile(id));
        let (name, id) = owner.map_or(("", unflipped), |(tileset, id)| (&tileset.name, id));
        let place = || format!("tile {id} of tileset {name:?}");
        let (mark, tileset) = match (
            rules.effect(None, tile.as_deref(), place, &mut self.notes),
            owner,
        ) {
            (Effect::Shapes(mark), Some((tileset, _))) => (mark, tileset),
            (Effect::Whole(mark) | Effect::Shapes(mark), _) => {
                self.has_wall |= mark == Mark::WALL;
                return Ok(whole(mark));
            }
        };

        self.has_wall = true;
        let geometry = &source.layout.geometry;
        let next = self.tile_kinds.len() as u32;
        let kind = *self.kind_of_gid.entry(gid).or_insert(next);
        if kind == next {
            let image = TileImage::of(tileset, id);
            let y_up = Affine2::from_scale(Vec2::new(1.0, -1.0));
            let walls = image.walls(y_up * image.on_layer(gid, source.layout), rules.settings);
            for wall in &walls {
                (wall.shape(geometry).check()).map_err(|cause| FormatError::at(place(), cause))?;
            }
            self.tile_kinds.push(walls);
        }
        Ok(match &self.tile_kinds[kind as usize][..] {
            [wall] if rules.offset == Vec2::ZERO && wall.is_whole_cell(geometry) => {
                whole(Mark::WALL)
            }
            _ => TileMark {
                kind: Some(kind),
                ..whole(mark)
            },
        })
    }

    fn row(&mut self, first: IVec2, offset: Vec2, marks: &[Mark]) {
        let layout = self.source.layout;
        if offset != Vec2::ZERO || layout.is_staggered() {
            for (x, &mark) in (first.x..)
                .zip(marks)
                .filter(|&(_, &mark)| mark != Mark::OUTSIDE)
            {
                self.mark(first.with_x(x), offset, mark);
            }
            return;
        }
        let first = (first - layout.tiles.min).as_uvec2();
        let cells = &mut self.canvas.row(0, first.y)[first.x as usize..];
        for (cell, &mark) in cells.iter_mut().zip(marks) {
            cell.paint(mark);
        }
    }

    fn mark(&mut self, tile: IVec2, offset: Vec2, mark: Mark) {
        let layout = self.source.layout;
        let lattice = &layout.geometry.lattice;
        let cell = (layout.cell_under(tile, offset) - lattice.first).as_uvec2();
        if cell.cmplt(lattice.size).all() {
            self.canvas.row(0, lattice.size.y - 1 - cell.y)[cell.x as usize].paint(mark);
        }
    }

    /// Whether some cells have a tile and some have none.
    pub fn has_gaps(&self) -> bool {
        self.canvas.has(|mark| mark == Mark::EMPTY) && self.canvas.has(|mark| mark > Mark::EMPTY)
    }

    /// The grid without objects or collision shapes.
    pub fn ground(&mut self, empty: NavTerrain) -> Result<NavGrid, FormatError> {
        let grid = self.source.layout.place(self.canvas.take_grid(empty)?);
        grid.check().map_err(FormatError::unusable)?;
        Ok(grid)
    }

    /// Adds the objects and the collision shapes to the [ground](Self::ground), as cells and edges.
    pub fn with_shapes(&self, mut grid: NavGrid) -> NavGrid {
        let geometry = &self.source.layout.geometry;
        let borders_of = |outline: &Outline, moved: Vec2| match outline {
            Outline::Line(ends) => borders_along(ends.map(|end| end + moved), geometry),
            Outline::Area(_) => None,
        };
        for &(kind, centre) in &self.shaped_tiles {
            let walls = self.tile_kinds[kind as usize].iter();
            let borders: Option<Vec<_>> = walls.map(|wall| borders_of(wall, centre)).collect();
            if let Some(borders) = borders {
                set_borders(&mut grid, &borders.concat(), NavTerrain::BLOCKED);
            } else if let Some(cell) = grid.cell_at(centre) {
                (grid.set_terrain(cell, NavTerrain::BLOCKED)).expect("the cell is on the grid");
            }
        }
        let mut objects = Vec::from_iter(&self.objects);
        // In this order none lies under an earlier one, so each costs only its own cells.
        objects.sort_by_key(|(_, terrain)| terrain.rank());
        for (number, &(ref outline, terrain)) in (0..).zip(objects) {
            if let Some(borders) = borders_of(outline, Vec2::ZERO) {
                set_borders(&mut grid, &borders, terrain);
                continue;
            }
            let obstacle = Obstacle {
                id: ObstacleId::Fixed(number),
                shape: outline.shape(geometry),
                terrain,
                floor: 0,
                heights: Obstacle::ANY_HEIGHT,
            };
            grid.replace_obstacle(obstacle.id, Some(obstacle));
        }
        grid.absorb_obstacles();
        grid
    }

    /// What a mesh is made from, unless the grid says it all.
    #[cfg(feature = "mesh")]
    pub fn into_true_shapes(
        self,
        ground: NavGrid,
    ) -> Option<crate::formats::level_mesh::TrueShapes> {
        if self.objects.is_empty() && self.shaped_tiles.is_empty() {
            return None;
        }
        let shape = |outline: &Outline| outline.shape(&self.source.layout.geometry);
        let (objects, kinds) = (self.objects.iter(), self.tile_kinds.iter());
        Some(crate::formats::level_mesh::TrueShapes {
            ground,
            objects: objects.map(|(it, terrain)| (shape(it), *terrain)).collect(),
            tile_kinds: kinds
                .map(|walls| walls.iter().map(shape).collect())
                .collect(),
            tiles: self.shaped_tiles,
        })
    }
}
