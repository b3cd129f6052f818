//! Lines that run along the borders between cells, and so block none.

use bevy::{math::DVec2, prelude::*};

use crate::{
    grid::{Geometry, NavGrid},
    model::NavTerrain,
};

/// How far from a border, in cells, a line drawn by hand may stray. Tiled's hexagons need more,
/// since their sides may be of any length.
const TOLERANCE: f64 = 0.1;
const HEX_TOLERANCE: f64 = 0.15;
/// In cells. Short enough for a sample to fall well within every side that a line runs along.
const SAMPLE_SPACING: f64 = 0.25;

/// The pairs of cells that a line runs between, or `None` if it cuts through a cell.
pub(super) fn borders_along(line: [Vec2; 2], geometry: &Geometry) -> Option<Vec<[IVec2; 2]>> {
    let layout = geometry.layout;
    let tolerance = if layout.is_hex() {
        HEX_TOLERANCE
    } else {
        TOLERANCE
    };
    let half_side = (layout.corners().next()?.length_squared() - 0.25).sqrt();
    let mut borders = Vec::new();
    let Some([from, to]) = clip(
        line.map(|end| geometry.map_to_unit(end.as_dvec2())),
        geometry,
    ) else {
        return Some(borders);
    };
    let samples = (from.distance(to) / SAMPLE_SPACING).ceil().max(1.0);
    for sample in 0..=samples as u32 {
        let point = from.lerp(to, f64::from(sample) / samples);
        let cell = layout.cell_at(point);
        let offset = point - layout.centre(cell);
        let normal = |step: IVec2| layout.basis() * step.as_dvec2();
        let towards = |step: &IVec2| offset.dot(normal(*step));
        let steps = layout.sides().iter().copied();
        let nearest = steps.max_by(|a, b| towards(a).total_cmp(&towards(b)))?;
        if 0.5 - towards(&nearest) > tolerance {
            return None;
        }
        // Near a corner, it may be running along another side.
        if offset.perp_dot(normal(nearest)).abs() < half_side - tolerance {
            borders.push([cell, layout.from_axial(layout.to_axial(cell) + nearest)]);
        }
    }
    borders.dedup();
    Some(borders)
}

/// The part of a line in unit space that is on the grid or near it.
fn clip([from, to]: [DVec2; 2], geometry: &Geometry) -> Option<[DVec2; 2]> {
    let IRect { min, max } = geometry.lattice.cells();
    let [low, high] = [min, max].map(|cell| geometry.layout.centre(cell));
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for axis in 0..2 {
        let limits = [low.min(high)[axis] - 1.5, low.max(high)[axis] + 1.5];
        let [a, b] = limits.map(|limit| (limit - from[axis]) / (to - from)[axis]);
        enters = enters.max(a.min(b));
        leaves = leaves.min(a.max(b));
    }
    (enters <= leaves).then(|| [enters, leaves].map(|share| from.lerp(to, share)))
}

/// Sets the borders that are on the grid, unless they already have a higher terrain.
pub(super) fn set_borders(grid: &mut NavGrid, borders: &[[IVec2; 2]], terrain: NavTerrain) {
    for &[cell, neighbour] in borders {
        if (grid.edge(cell, neighbour)).is_some_and(|old| old.rank() < terrain.rank()) {
            (grid.set_edge(cell, neighbour, terrain)).expect("the cells have an edge");
        }
    }
}
