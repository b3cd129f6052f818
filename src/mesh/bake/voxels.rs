//! One tile's voxels, which `rerecast` makes, and the floors among them.

use std::{
    cmp::Ordering,
    ops::{Range, RangeInclusive},
};

use bevy::{
    math::{DVec3, dvec2, dvec3},
    prelude::*,
};
use rerecast::{Aabb3d, AreaType, CompactHeightfield, Heightfield, HeightfieldBuilder};

use super::{
    BakeError,
    lattice::{Lattice, TILE},
    shape::Triangle,
    solids::close_insides,
};
use crate::{model::NavTerrain, task::yield_now};

/// The area of geometry that nothing may stand on. Of two that meet, the higher area wins.
pub(super) const FORBIDDEN: AreaType = AreaType(u8::MAX);

/// The step in each of `rerecast`'s directions, as X and Z.
pub(super) const STEPS: [IVec2; 4] = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y];

/// The most voxels from a tile's lowest point to its highest.
const MAX_HEIGHT: f32 = 65_000.0;

/// Columns count from the corner of the tile, so those of its border are below zero or past its end.
pub(super) struct Voxels {
    /// Kept only if drops are wanted.
    pub solid: Option<Heightfield>,
    pub floors: CompactHeightfield,

    /// Area 1 is the first of these.
    terrains: Vec<NavTerrain>,
}

/// Each column whose X and Z are both in a range.
pub(super) fn columns(range: RangeInclusive<i32>) -> impl Iterator<Item = IVec2> {
    let (first, end) = (*range.start(), range.end() + 1);
    let mut next = IVec2::splat(first);
    // Nested ranges are twice as slow to step through.
    std::iter::from_fn(move || {
        let column = next;
        next = if column.x + 1 < end {
            column + IVec2::X
        } else {
            ivec2(first, column.y + 1)
        };
        (column.y < end).then_some(column)
    })
}

impl Triangle {
    /// Visits each column of the tile, or next to it, whose middle it lies over, with its height there.
    pub fn for_each_column(&self, mut visit: impl FnMut(IVec2, f32)) {
        let [a, b, c] = self.corners.map(|corner| corner.as_dvec3());
        let scale = (b - a).xz().perp_dot((c - a).xz()).recip();
        if !scale.is_finite() {
            return;
        }
        let (sides, heights) = ([[b, c], [c, a], [a, b]], dvec3(a.y, b.y, c.y));
        // How each barycentric coordinate changes along a row.
        let steps = DVec3::from(sides.map(|[from, to]| (from.z - to.z) * scale));
        let rows = ((a.z.min(b.z).min(c.z) - 1.0) as i32).max(-1)
            ..=(a.z.max(b.z).max(c.z) as i32).min(TILE.into());
        for z in rows {
            // Off the very middle, so that it is on no edge that two triangles share. It is in the column before the
            // first that is wanted, so that rounding towards zero rounds down.
            let point = dvec2(-2.0 + 0.500_173_9, f64::from(z) + 0.499_421_3);
            let shares = DVec3::from(
                sides.map(|[from, to]| (from.xz() - point).perp_dot(to.xz() - point) * scale),
            );
            let (mut after, mut last) = (0f64, f64::from(TILE) + 2.0);
            for (share, step) in shares.to_array().into_iter().zip(steps.to_array()) {
                match step.partial_cmp(&0.0) {
                    Some(Ordering::Greater) => after = after.max(-share / step),
                    Some(Ordering::Less) => last = last.min(-share / step),
                    _ if share < 0.0 => last = 0.0,
                    _ => {}
                }
            }
            for along in after.min(f64::from(TILE) + 2.0) as i32..last as i32 {
                let height = shares.dot(heights) + steps.dot(heights) * f64::from(along + 1);
                visit(ivec2(along - 1, z), height as f32);
            }
        }
    }

    pub fn is_ground(&self, lattice: &Lattice) -> bool {
        let [a, b, c] = self.corners;
        let normal = (b - a).cross(c - a);
        normal.y.abs() > normal.length() * (ops::cos(lattice.settings.max_slope) - 1e-4).max(1e-3)
    }
}

impl Voxels {
    /// There must be a triangle.
    pub async fn of(
        lattice: &Lattice,
        tile: IVec2,
        triangles: &[Triangle],
    ) -> Result<Self, BakeError> {
        let too_intricate = BakeError::TooIntricate {
            near: lattice.middle_of(tile),
        };
        let (headroom, step) = (
            lattice.settings.headroom_voxels(),
            lattice.settings.step_voxels(),
        );
        let mut terrains: Vec<_> = triangles.iter().map(|triangle| triangle.terrain).collect();
        terrains.retain(|&terrain| terrain != NavTerrain::BLOCKED);
        terrains.sort_unstable_by_key(|terrain| terrain.0);
        terrains.dedup();
        if terrains.len() >= usize::from(FORBIDDEN.0) {
            return Err(too_intricate);
        }

        let mut solid = empty_field(lattice, tile, triangles)?.ok_or(too_intricate)?;
        for batch in triangles.chunks(32) {
            for triangle in batch {
                let area = match terrains
                    .iter()
                    .position(|&terrain| terrain == triangle.terrain)
                {
                    _ if !triangle.is_ground(lattice) => AreaType::NOT_WALKABLE,
                    Some(index) => AreaType(index as u8 + 1),
                    None => FORBIDDEN,
                };
                solid
                    .rasterize_triangle(triangle.corners.map(Vec3A::from), area, step)
                    .or(Err(too_intricate))?;
            }
            yield_now().await;
        }

        solid.filter_low_hanging_walkable_obstacles(step);
        solid.filter_walkable_low_height_spans(headroom);
        let kept = (lattice.drop_reach() > 0).then(|| solid.clone());
        let mut floors = solid.into_compact(headroom, step).or(Err(too_intricate))?;
        for area in floors.areas.iter_mut().filter(|area| **area == FORBIDDEN) {
            *area = AreaType::NOT_WALKABLE;
        }
        let mut voxels = Self {
            solid: kept,
            floors,
            terrains,
        };
        yield_now().await;
        close_insides(&mut voxels, triangles);
        voxels.close_ledges();
        Ok(voxels)
    }

    /// The floors of a column, open or not.
    #[inline]
    pub fn spans(&self, column: IVec2) -> Range<usize> {
        let column = (column - self.floors.aabb.min.xz().as_ivec2()).as_u16vec2();
        self.floors.cell_at(column.x, column.y).index_range()
    }

    #[inline]
    pub fn is_open(&self, span: usize) -> bool {
        self.floors.areas[span].is_walkable()
    }

    /// The open floor that a step from `span` leads to.
    #[inline]
    pub fn beside(&self, column: IVec2, span: usize, direction: usize) -> Option<usize> {
        let storey = self.floors.spans[span].con(direction as u8)?;
        Some(self.spans(column + STEPS[direction]).start + usize::from(storey))
            .filter(|&next| self.is_open(next))
    }

    /// Closes the top of each ledge, so that ground which touches is ground that is joined. `rerecast`'s own
    /// filter would also close slopes that the settings allow.
    fn close_ledges(&mut self) {
        let (spans, mut ledges) = (&self.floors.spans, Vec::new());
        for column in columns(-1..=i32::from(TILE)) {
            for span in self.spans(column).filter(|&span| self.is_open(span)) {
                let top = spans[span].y;
                let is_open_below = |other: usize| {
                    let (floor, clearance) = (spans[other].y, spans[other].height());
                    self.is_open(other)
                        && floor <= top
                        && (top - floor < clearance.into() || clearance == u8::MAX)
                };
                let is_drop = |direction: usize| {
                    spans[span].con(direction as u8).is_none()
                        && self.spans(column + STEPS[direction]).any(is_open_below)
                };
                ledges.extend((0..4).any(is_drop).then_some(span));
            }
        }
        for span in ledges {
            self.floors.areas[span] = AreaType::NOT_WALKABLE;
        }
    }

    pub fn terrain_of(&self, span: usize) -> NavTerrain {
        self.terrains[usize::from(self.floors.areas[span].0) - 1]
    }

    /// The height of a surface whose voxels end at `top`, in the tile's space.
    pub fn height(&self, top: u16) -> f32 {
        self.floors.aabb.min.y + (f32::from(top) - 0.5) * self.floors.cell_height
    }
}

fn empty_field(
    lattice: &Lattice,
    tile: IVec2,
    triangles: &[Triangle],
) -> Result<Option<Heightfield>, BakeError> {
    let (cell_height, border) = (lattice.voxel_height(), f32::from(lattice.border()));
    let heights = || {
        triangles
            .iter()
            .flat_map(|triangle| triangle.corners)
            .map(|corner| corner.y)
    };
    let (lowest, highest) = (
        heights().fold(f32::MAX, f32::min),
        heights().fold(f32::MIN, f32::max),
    );
    if highest - lowest > MAX_HEIGHT * cell_height {
        return Err(BakeError::TooTall {
            near: lattice.middle_of(tile),
            height: (highest - lowest) * lattice.voxel as f32,
            most: MAX_HEIGHT * lattice.settings.voxel_height,
        });
    }
    // Floors tend to be at round heights, which then fall in the middle of a voxel.
    let bottom = ((lowest / cell_height).floor() - 1.5) * cell_height;
    let end = f32::from(TILE) + border;
    let builder = HeightfieldBuilder {
        aabb: Aabb3d {
            min: vec3(-border, bottom, -border),
            max: vec3(end, highest + cell_height, end),
        },
        cell_size: 1.0,
        cell_height,
    };
    Ok(builder.build().ok())
}
