//! Lays a project's levels out on one grid, where `bevy_ecs_ldtk` draws them.
//!
//! Positions are in LDtk's pixels, with Y down.

use std::{collections::BTreeSet, ops::Range, slice};

use bevy::{math::I64Vec2, prelude::*};

use crate::{
    formats::{
        FormatError,
        canvas::{Canvas, Mark},
        names::{is_among, listed},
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
    /// The lowest first.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    pub offset: I64Vec2,
    pub cell: i64,
    pub columns: usize,
    pub marks: Vec<Mark>,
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
        let levels = || self.worlds.iter().flat_map(|world| &world.levels);
        if let Some(level) = levels().find(|level| is_among(name, &level.names)) {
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
                listed(levels().map(|level| &*level.names[0]))
            ))),
        }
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
        warnings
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
            self.paint(level, level.corner - min, size, floor, &mut canvas);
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
            .into_grid(self.empty)?
            .with_cell_size(self.cell as f32);
        let grid = if depths.len() > 1 {
            grid.with_floor_height(FLOOR_HEIGHT)
        } else {
            grid
        };
        Ok(grid.with_origin(origin.as_vec2().extend(0.0)))
    }

    /// `corner` is the level's, from the top left of a canvas of `size` cells.
    fn paint(&self, level: &Level, corner: I64Vec2, size: UVec2, floor: u32, canvas: &mut Canvas) {
        // The columns or rows that a span of pixels touches.
        let touched = |axis: usize, start: i64, length: i64| -> Range<usize> {
            let cell =
                |pixel: i64| pixel.div_euclid(self.cell).clamp(0, size[axis].into()) as usize;
            cell(start)..cell(start + length + self.cell - 1)
        };
        for y in touched(1, corner.y, level.size.y) {
            for cell in &mut canvas.row(floor, y as u32)[touched(0, corner.x, level.size.x)] {
                cell.paint(Mark::EMPTY);
            }
        }
        for layer in &level.layers {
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
            for (y, marks) in (0..).zip(layer.marks.chunks(layer.columns)) {
                for y in span(1, y) {
                    let row = canvas.row(floor, y as u32);
                    if one_to_one {
                        for (cell, &mark) in row[columns[0].start..].iter_mut().zip(marks) {
                            cell.paint(mark);
                        }
                        continue;
                    }
                    for (cells, &mark) in columns.iter().zip(marks) {
                        row[cells.clone()]
                            .iter_mut()
                            .for_each(|cell| cell.paint(mark));
                    }
                }
            }
        }
    }
}
