//! Lays a project's levels out on one grid, as they lie in the editor's world.
//!
//! Positions are in LDtk's pixels, with Y down.

use std::{collections::BTreeSet, ops::Range, slice};

use bevy::{math::I64Vec2, prelude::*};

use super::legend::Legend;
use crate::{
    formats::{
        FormatError,
        canvas::{Canvas, Mark},
        names::{is_among, listed},
        uniform::Uniform,
    },
    grid::NavGrid,
    model::NavTerrain,
};

/// So high that the depth of a sprite leaves it on the first floor.
const FLOOR_HEIGHT: f32 = 1000.0;

#[derive(Clone, Debug)]
pub(in crate::formats) struct Project {
    /// The side of the smallest cell of any layer.
    pub(super) cell: i64,
    pub(super) empty: NavTerrain,
    /// One for each layer that is read.
    pub(super) legends: Vec<Legend>,
    /// At least one.
    pub(super) worlds: Vec<World>,
}

#[derive(Clone, Debug)]
pub(super) struct World {
    /// Its identifier and its iid.
    pub names: [String; 2],
    pub levels: Vec<Level>,
}

#[derive(Clone, Debug)]
pub(super) struct Level {
    pub names: [String; 2],
    /// Its top left, in its world.
    pub corner: I64Vec2,
    pub size: I64Vec2,
    pub depth: i32,
    /// Whether what is not painted is wall.
    pub is_walled_round: bool,
    /// The lowest first.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub offset: I64Vec2,
    pub cell: i64,
    pub columns: usize,
    /// Its place among the project's legends.
    pub legend: usize,
    pub values: Vec<u32>,
}

impl Level {
    /// How far above this level a layer starts. Where the level is not a whole number of cells high,
    /// `bevy_ecs_ldtk` rests the last row on its bottom edge.
    fn overhang(&self, cell: i64) -> I64Vec2 {
        I64Vec2::new(0, (-self.size.y).rem_euclid(cell))
    }

    /// The top left of a layer's first cell, in the world.
    fn start_of(&self, layer: &Layer) -> I64Vec2 {
        self.corner + layer.offset - self.overhang(layer.cell)
    }

    /// Puts the level's cells at `start`, and returns the room that they take.
    pub fn put_at(&mut self, start: I64Vec2, cell: i64) -> I64Vec2 {
        self.corner = start + self.overhang(cell);
        (self.size + cell - 1) / cell * cell
    }
}

impl Project {
    pub fn grid(&self, name: Option<&str>) -> Result<NavGrid, FormatError> {
        let Some(name) = name else {
            return self.lay_out(&self.worlds[0].levels);
        };
        if let Some(level) = self.levels().find(|level| is_among(name, &level.names)) {
            return self.lay_out(slice::from_ref(level));
        }
        match self
            .worlds
            .iter()
            .find(|world| is_among(name, &world.names))
        {
            Some(world) => self.lay_out(&world.levels),
            None => Err(FormatError::unusable(format_args!(
                "no level or world is called {name:?}; the levels are {}",
                listed(self.levels().map(|level| &*level.names[0]))
            ))),
        }
    }

    pub(super) fn levels(&self) -> impl Iterator<Item = &Level> {
        self.worlds.iter().flat_map(|world| &world.levels)
    }

    pub(super) fn levels_mut(&mut self) -> impl Iterator<Item = &mut Level> {
        self.worlds.iter_mut().flat_map(|world| &mut world.levels)
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for world in &self.worlds {
            let alignment_point = self.alignment_point(&world.levels);
            let is_misaligned = |level: &&Level| {
                level.layers.iter().any(|layer| {
                    layer.cell % self.cell != 0
                        || (level.start_of(layer) - alignment_point) % self.cell != I64Vec2::ZERO
                })
            };
            let misaligned: Vec<_> = world
                .levels
                .iter()
                .filter(is_misaligned)
                .map(|level| &*level.names[0])
                .collect();
            if !misaligned.is_empty() {
                warnings.push(format!(
                    "layers of {} lie off the grid of {} pixels, so their walls block every cell that they touch",
                    listed(misaligned),
                    self.cell
                ));
            }
        }
        warnings.extend(self.uniform_levels());
        warnings
    }

    fn uniform_levels(&self) -> impl Iterator<Item = String> {
        let found: Vec<_> = (self.levels())
            .filter_map(|level| {
                let grid = self.lay_out(slice::from_ref(level)).ok()?;
                Some((Uniform::of(&grid)?, &*level.names[0]))
            })
            .collect();
        [Uniform::Wall, Uniform::Open]
            .into_iter()
            .filter_map(move |kind| {
                let mut names = found
                    .iter()
                    .filter(|it| it.0 == kind)
                    .map(|it| it.1)
                    .peekable();
                names.peek()?;
                Some(kind.warning(
                    &format!("level {}", listed(names)),
                    "`LevelSettings::layers`, `wall_layers`, `terrains`, `values` and `empty`",
                ))
            })
    }

    /// A point where the grid's lines cross: the corner of the first of the finest layers.
    fn alignment_point(&self, levels: &[Level]) -> I64Vec2 {
        let corner = levels.first().and_then(|level| {
            let finest = level.layers.iter().find(|layer| layer.cell == self.cell)?;
            Some(level.start_of(finest))
        });
        corner.unwrap_or_default()
    }

    fn lay_out(&self, levels: &[Level]) -> Result<NavGrid, FormatError> {
        self.lay_out_layers(levels, &|_| true)
    }

    /// The grid of only the layers that `is_read` accepts.
    pub(super) fn lay_out_layers(
        &self,
        levels: &[Level],
        is_read: &dyn Fn(&Layer) -> bool,
    ) -> Result<NavGrid, FormatError> {
        let (first, others) = levels
            .split_first()
            .ok_or_else(|| FormatError::unusable("the world has no levels"))?;
        let (mut min, mut max) = (I64Vec2::MAX, I64Vec2::MIN);
        for level in levels {
            min = min.min(level.corner);
            max = max.max(level.corner + level.size);
        }
        let cell = I64Vec2::splat(self.cell);
        let min = min - (min - self.alignment_point(levels)).rem_euclid(cell);
        let size = (max - min + cell - 1) / cell;
        let size = size.min(I64Vec2::splat(u32::MAX.into())).as_uvec2();

        // Depth 0 comes first, because a `Vec2` means a point on the first floor.
        let rank = |level: &Level| (level.depth < 0, level.depth.unsigned_abs());
        let depths: BTreeSet<_> = levels.iter().map(rank).collect();
        let mut canvas =
            Canvas::new(size, depths.len() as u32, Mark::OUTSIDE).map_err(|cause| {
                FormatError::unusable(format_args!(
                    "{cause}; choose one level with `NavLevel::with_level`"
                ))
            })?;
        for level in levels {
            let floor = depths.range(..rank(level)).count() as u32;
            self.paint(level, is_read, level.corner - min, size, floor, &mut canvas);
        }

        // A level by itself has its bottom left at the origin.
        let zero = match others {
            [] => first.corner + first.size.with_x(0),
            _ => I64Vec2::ZERO,
        };
        let origin = I64Vec2::new(
            min.x - zero.x,
            zero.y - min.y - i64::from(size.y) * self.cell,
        );
        let grid = canvas
            .take_grid(self.empty)?
            .with_cell_size(self.cell as f32);
        let grid = if depths.len() > 1 {
            grid.with_floor_height(FLOOR_HEIGHT)
        } else {
            grid
        };
        Ok(grid.with_origin(origin.as_vec2().extend(0.0)))
    }

    /// `corner` is the level's, from the top left of a canvas of `size` cells.
    fn paint(
        &self,
        level: &Level,
        is_read: &dyn Fn(&Layer) -> bool,
        corner: I64Vec2,
        size: UVec2,
        floor: u32,
        canvas: &mut Canvas,
    ) {
        // The columns or rows that a span of pixels touches.
        let touched = |axis: usize, start: i64, length: i64| -> Range<usize> {
            let cell =
                |pixel: i64| pixel.div_euclid(self.cell).clamp(0, size[axis].into()) as usize;
            cell(start)..cell(start + length + self.cell - 1)
        };
        for y in touched(1, corner.y, level.size.y).filter(|_| !level.is_walled_round) {
            for cell in &mut canvas.row(floor, y as u32)[touched(0, corner.x, level.size.x)] {
                cell.paint(Mark::EMPTY);
            }
        }
        let mut marks = Vec::new();
        for layer in level.layers.iter().filter(|layer| is_read(layer)) {
            let legend = &self.legends[layer.legend];
            let start = corner + layer.offset;
            // The first row and the last column may overhang, and must not reach into the next level.
            let span = |axis: usize, index: i64| {
                let from = index * layer.cell - level.overhang(layer.cell)[axis];
                let (from, to) = (from.max(0), (from + layer.cell).min(level.size[axis]));
                touched(axis, start[axis] + from, to - from)
            };
            let columns: Vec<_> = (0..layer.columns as i64).map(|x| span(0, x)).collect();
            let one_to_one =
                columns.iter().all(|cells| cells.len() == 1) && layer.cell == self.cell;
            for (y, values) in (0..).zip(layer.values.chunks(layer.columns)) {
                marks.clear();
                marks.extend(values.iter().map(|&value| legend.mark(value)));
                for y in span(1, y) {
                    let row = canvas.row(floor, y as u32);
                    if one_to_one {
                        for (cell, &mark) in row[columns[0].start..].iter_mut().zip(&marks) {
                            cell.paint(mark);
                        }
                        continue;
                    }
                    for (cells, &mark) in columns.iter().zip(&marks) {
                        row[cells.clone()]
                            .iter_mut()
                            .for_each(|cell| cell.paint(mark));
                    }
                }
            }
        }
    }
}
