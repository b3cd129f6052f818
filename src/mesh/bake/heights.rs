//! The heights of a sheet, as a few triangles that keep close to the level's own.

use bevy::prelude::*;

use super::{
    lattice::{Lattice, TILE},
    shape::Triangle,
    sheets::Sheet,
    voxels::{Voxels, columns},
};

const SIDE: i32 = TILE as i32;
/// How far the triangles may be from the middle of a floor, in a voxel's widths. Stairs of that rise become a ramp.
const TOLERANCE: f32 = 0.51;

/// The surface of one floor, in the tile's space.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    /// Over the middle of its column.
    height: f32,
    slope: Vec2,
}

/// By span. A voxel is as high as the highest point in it, so the level's triangles are asked where they can be.
pub(super) fn floor_planes(
    lattice: &Lattice,
    voxels: &Voxels,
    triangles: &[Triangle],
) -> Vec<Plane> {
    let mut planes = vec![None::<Plane>; voxels.floors.spans.len()];
    let top = |span: usize| voxels.height(voxels.floors.spans[span].y);
    for triangle in triangles
        .iter()
        .filter(|triangle| triangle.is_ground(lattice))
    {
        let [a, b, c] = triangle.corners;
        let normal = (b - a).cross(c - a);
        let slope = normal.xz() / -normal.y;
        let reach = slope.abs().element_sum() / 2.0 + lattice.voxel_height() * 1.6;
        triangle.for_each_column(|column, height| {
            for span in voxels
                .spans(column)
                .filter(|&span| (top(span) - height).abs() <= reach)
            {
                if planes[span].is_none_or(|known| known.height < height) {
                    planes[span] = Some(Plane { height, slope });
                }
            }
        });
    }
    let or_level = |(span, plane): (usize, Option<Plane>)| {
        plane.unwrap_or(Plane {
            height: top(span),
            slope: Vec2::ZERO,
        })
    };
    planes.into_iter().enumerate().map(or_level).collect()
}

struct Heights<'a> {
    sheet: &'a Sheet,
    planes: &'a [Plane],
}

/// Triangles that cover the sheet and do not overlap, in the tile's space.
pub(super) fn triangles_over(sheet: &Sheet, planes: &[Plane]) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    Heights { sheet, planes }.cover(IVec2::ZERO, SIDE, &mut triangles);
    triangles
}

/// The columns in square rings round a corner, nearest first.
fn rings_round(corner: IVec2) -> impl Iterator<Item = IVec2> {
    (1..SIDE).flat_map(move |ring| {
        // From the middle of each side outwards.
        (0..=ring).flat_map(move |along| {
            let offsets = [ivec2(ring, along), ivec2(along, ring)];
            offsets.into_iter().flat_map(move |IVec2 { x, y }| {
                [
                    ivec2(x, y),
                    ivec2(-1 - x, y),
                    ivec2(x, -1 - y),
                    ivec2(-1 - x, -1 - y),
                ]
                .map(|offset| corner + offset)
            })
        })
    })
}

impl Heights<'_> {
    /// By the floors that meet there, or else by the nearest.
    fn at_corner(&self, corner: IVec2) -> f32 {
        let by = |column: IVec2| {
            let plane = self.planes[self.sheet.span(column)?];
            Some(plane.height + plane.slope.dot((corner - column).as_vec2() - 0.5))
        };
        let around = columns(-1..=0).filter_map(|offset| by(corner + offset));
        let (count, sum) =
            around.fold((0u8, 0.0), |(count, sum), height| (count + 1, sum + height));
        let nearest = || rings_round(corner).find_map(by);
        match count {
            0 => nearest().expect("a sheet has a floor"),
            _ => sum / f32::from(count),
        }
    }

    /// Covers a square with two triangles if they are close enough, and otherwise each of its quarters.
    fn cover(&self, first: IVec2, size: i32, triangles: &mut Vec<[Vec3; 3]>) {
        let floor = |offset: IVec2| Some((offset, self.planes[self.sheet.span(first + offset)?]));
        let mut floors = columns(0..=size - 1).filter_map(floor).peekable();
        if floors.peek().is_none() {
            return;
        }
        let offsets = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];
        let corner = |at: IVec2| vec3(at.x as f32, self.at_corner(at), at.y as f32);
        let [a, b, c, d] = offsets.map(|offset| corner(first + offset * size));
        let height_at = |point: Vec2| {
            let share = point / size as f32;
            let side = if share.x > share.y { b } else { d };
            a.y + (side.y - a.y) * share.max_element() + (c.y - side.y) * share.min_element()
        };
        let is_close = |(offset, plane): (IVec2, Plane)| {
            (height_at(offset.as_vec2() + 0.5) - plane.height).abs() <= TOLERANCE
        };
        // The wall of a floor outside it may run along its side, and a point on that may be given either's height.
        let meets = |(offset, plane): (IVec2, Plane)| {
            let middle = offset.as_vec2() + 0.5;
            let nearest = middle.clamp(Vec2::ZERO, Vec2::splat(size as f32));
            (height_at(nearest) - plane.height - plane.slope.dot(nearest - middle)).abs()
                <= TOLERANCE * 2.0
        };
        let around = (-1..=size).flat_map(|along| {
            [-1, size]
                .into_iter()
                .flat_map(move |side| [ivec2(along, side), ivec2(side, along)])
        });
        if size == 1 || floors.all(is_close) && around.filter_map(floor).all(meets) {
            return triangles.extend([[a, b, c], [a, c, d]]);
        }
        for offset in offsets {
            self.cover(first + offset * (size / 2), size / 2, triangles);
        }
    }
}
