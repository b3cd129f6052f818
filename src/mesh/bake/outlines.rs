//! The outlines of a sheet: its voxels, less the teeth that they leave along a slanting wall.
//!
//! `rerecast`'s outlines are for ground that has been shrunk by a radius. Without that margin they may cross a thin
//! wall, or leave out a pole. These only ever take ground away.

use std::collections::BTreeMap;

use bevy::prelude::*;
use i_overlay::i_float::int::point::IntPoint;

use super::{
    lattice::TILE,
    sheets::Sheet,
    voxels::{STEPS, Voxels},
};
use crate::mesh::overlay::{Contour, difference};

/// The deepest that the teeth along a straight wall can be, in voxels.
const TOOTH_DEPTH: f32 = 1.4;

/// All are in voxels from the tile's corner.
pub(super) struct Outlines {
    /// By terrain. Ground is on their left.
    pub ground: BTreeMap<u8, Vec<Contour>>,
    /// What is to be taken out of that.
    pub teeth: Vec<Contour>,
    /// The edges that are then left with no ground beyond them.
    pub walls: Vec<[IVec2; 2]>,
}

fn contour(points: impl IntoIterator<Item = IVec2>) -> Contour {
    points
        .into_iter()
        .map(|point| IntPoint::new(point.x, point.y))
        .collect()
}

/// The sheet's columns in rectangles, by terrain.
fn rectangles(voxels: &Voxels, sheet: &Sheet) -> BTreeMap<u8, Vec<Contour>> {
    let (mut ground, mut growing) = (
        BTreeMap::<_, Vec<_>>::new(),
        Vec::<((u8, [i32; 2]), i32)>::new(),
    );
    for z in 0..=i32::from(TILE) {
        let terrain = |x| Some((voxels.terrain_of(sheet.span(ivec2(x, z))?).0, x));
        let row: Vec<_> = (0..i32::from(TILE)).filter_map(terrain).collect();
        let runs = row.chunk_by(|a, b| a.0 == b.0 && a.1 + 1 == b.1);
        let mut runs: Vec<_> = runs
            .map(|run| ((run[0].0, [run[0].1, run[0].1 + run.len() as i32]), z))
            .collect();
        for (run @ (terrain, [from, to]), first) in growing {
            match runs.iter_mut().find(|(next, _)| *next == run) {
                Some((_, since)) => *since = first,
                None => {
                    let corners = [
                        ivec2(from, first),
                        ivec2(to, first),
                        ivec2(to, z),
                        ivec2(from, z),
                    ];
                    ground.entry(terrain).or_default().push(contour(corners));
                }
            }
        }
        growing = runs;
    }
    ground
}

impl Outlines {
    pub fn of(voxels: &Voxels, sheet: &Sheet) -> Self {
        let mut outlines = Self {
            ground: rectangles(voxels, sheet),
            teeth: Vec::new(),
            walls: Vec::new(),
        };
        let is_wall = |from: IVec2, step: IVec2| {
            let (column, outward) = (from.min(from + step + step.perp()), -step.perp());
            let direction = STEPS
                .iter()
                .position(|&it| it == outward)
                .expect("voxels have straight sides");
            sheet
                .span(column)
                .is_some_and(|span| voxels.beside(column, span, direction).is_none())
        };
        for outline in difference(
            &Vec::from_iter(outlines.ground.values().flatten().cloned()),
            &[],
        ) {
            let mut sides = Vec::new();
            let corners = outline.iter().map(|point| ivec2(point.x, point.y));
            for (from, to) in corners.clone().zip(corners.cycle().skip(1)) {
                let step = (to - from).signum();
                let starts =
                    (0..from.manhattan_distance(to) as i32).map(|along| from + step * along);
                sides.extend(starts.map(|start| (start, step, is_wall(start, step))));
            }
            // So that no wall is split where the outline happens to begin, if it can be helped.
            let first = sides.iter().position(|side| !side.2).unwrap_or(0);
            sides.rotate_left(first);
            for wall in sides.chunk_by(|a, b| a.2 == b.2).filter(|run| run[0].2) {
                let straights = wall.chunk_by(|a, b| a.1 == b.1);
                let ends = straights.map(|run| run[0].0 + run[0].1 * run.len() as i32);
                outlines.straighten(&Vec::from_iter([wall[0].0].into_iter().chain(ends)));
            }
        }
        outlines
    }

    /// Replaces a wall by the longest lines that have all of it close by on their right.
    fn straighten(&mut self, mut corners: &[IVec2]) {
        while corners.len() > 1 {
            let is_straight = |&last: &usize| {
                let line = corners[last] - corners[0];
                let (most, length) = (TOOTH_DEPTH * line.as_vec2().length(), line.length_squared());
                let is_close = |corner: &IVec2| {
                    let offset = *corner - corners[0];
                    (0.0..=most).contains(&(offset.perp_dot(line) as f32))
                        && (0..=length).contains(&offset.dot(line))
                };
                length > 0 && corners[1..last].iter().all(is_close)
            };
            let last = (1..corners.len()).rfind(is_straight).unwrap_or(1);
            self.teeth
                .extend((last > 1).then(|| contour(corners[..=last].iter().copied())));
            self.walls.push([corners[0], corners[last]]);
            corners = &corners[last..];
        }
    }
}
