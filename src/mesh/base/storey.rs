//! Which ground a wall or an obstacle affects, where there is ground above other ground.
//!
//! A layer does not tell: one may hold a floor, the stairs from it and the top of a wall.

use super::Base;
use crate::{
    mesh::{
        geometry::{Bounds, Line, Sweep},
        tiling::{PolygonId, Polygons, Spot},
    },
    model::Obstacle,
};

/// Ground that is within this many of the highest step from an obstacle's is on its storey, even if the two are
/// not joined.
pub(super) const SAME_STOREY: f64 = 2.5;

const MAX_SAMPLES: f64 = 32.0;

/// Of something that stands on the ground.
pub(in crate::mesh) struct Storey<'a> {
    base: &'a Base,
    footing: Spot,
    /// Ground is level with it if, where it is nearest the footing, it is between these heights.
    heights: [f64; 2],
    bounds: Bounds,
}

impl Storey<'_> {
    /// Whether a polygon is level with the footing, or is joined to one that is within the bounds.
    pub fn has(&self, polygon: PolygonId) -> bool {
        let (tiling, mut is_found) = (&self.base.tiling, self.is_level(polygon));
        tiling.flood(polygon, |_, edge, line| {
            let is_open = !is_found && !edge.is_wall() && self.bounds.touches(Bounds::of(line));
            is_found |= is_open && self.is_level(edge.beyond);
            is_open
        });
        is_found
    }

    fn is_level(&self, polygon: PolygonId) -> bool {
        let (tiling, [low, high]) = (&self.base.tiling, self.heights);
        let at = tiling.nearest_in(polygon, self.footing.at);
        (low..=high).contains(&self.base.height(tiling, Spot { polygon, at }))
    }
}

impl Base {
    /// The polygons that are joined to one along a sweep. If that follows a wall of the first, any other ground in it
    /// has a nearer wall of its own.
    pub fn joined_along(&self, polygon: PolygonId, sweep: &Sweep) -> Polygons {
        (self.tiling).flood(polygon, |_, edge, line| {
            !edge.is_wall() && sweep.touches(line)
        })
    }

    /// Whether a line of one polygon passes over or under another, as the side of a ramp does the ground at its foot.
    pub fn overhangs(&self, polygon: PolygonId, [from, to]: Line, other: PolygonId) -> bool {
        let (tiling, step) = (&self.tiling, self.frame().max_step);
        let layer = |id: PolygonId| (id.tile, tiling.polygon(id).layer);
        let samples = (from.distance(to) / step).ceil().clamp(1.0, MAX_SAMPLES);
        let is_apart = |at| {
            let [own, theirs] =
                [polygon, other].map(|polygon| self.height(tiling, Spot { polygon, at }));
            (own - theirs).abs() > step
        };
        layer(polygon) != layer(other)
            && (0..=samples as u32)
                .map(|sample| from.lerp(to, f64::from(sample) / samples))
                .any(|at| tiling.contains(other, at) && is_apart(at))
    }

    /// Of something that stands on `footing`, and reaches over `bounds`.
    pub fn storey_around(&self, footing: Spot, bounds: Bounds) -> Storey<'_> {
        let (tiling, step) = (&self.tiling, self.frame().max_step);
        let height = self.height(tiling, footing);
        let rises =
            (tiling.under(footing.at)).map(|spot| (self.height(tiling, spot) - height).abs());
        let margin = (rises.filter(|&rise| rise > step))
            .fold(SAME_STOREY * step, |least, rise| least.min(rise / 2.0));
        Storey {
            base: self,
            footing,
            heights: [height - margin, height + margin],
            bounds,
        }
    }

    /// Of an obstacle that is grown by `reach`. Unless it has a height, its floor counts the storeys under its middle,
    /// from below.
    pub fn storey_of(&self, obstacle: &Obstacle, reach: f64) -> Option<Storey<'_>> {
        let (bounds, top) = (
            Bounds::from(obstacle.shape.bounds()),
            f64::from(obstacle.heights[1]),
        );
        let storeys = self.storeys(bounds.centre());
        let is_below = |spot: &&Spot| self.height(&self.tiling, **spot) <= top;
        let footing = match top.is_finite() {
            true => storeys.iter().rfind(is_below).or(storeys.first()),
            false => storeys.get(obstacle.floor as usize).or(storeys.last()),
        };
        Some(self.storey_around(*footing?, bounds.grown(reach)))
    }
}
