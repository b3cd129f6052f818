//! Which ground a wall or an obstacle affects, where there is ground above other ground.
//!
//! A layer does not tell: one may hold a floor, the stairs from it and the top of a wall.

use bevy::math::DVec2;

use super::Base;
use crate::{
    mesh::{
        geometry::{Bounds, Sweep},
        tiling::{PolygonId, Polygons, Spot},
    },
    model::Obstacle,
};

/// Ground that is within this many of the highest step from an obstacle's is on its storey, even if the two are
/// not joined.
pub(super) const SAME_STOREY: f64 = 2.5;

pub(in crate::mesh) struct Storey<'a> {
    base: &'a Base,
    /// Those that it reaches over the ground.
    joined: Polygons,
    /// Other ground counts too if, where it is nearest this point, it is between these heights.
    level: Option<(DVec2, [f64; 2])>,
}

impl Storey<'_> {
    pub fn has(&self, polygon: PolygonId) -> bool {
        let (base, tiling) = (self.base, &self.base.tiling);
        let is_level = self.level.is_some_and(|(middle, [low, high])| {
            let at = tiling.nearest_in(polygon, middle);
            (low..=high).contains(&base.height(tiling, Spot { polygon, at }))
        });
        is_level || self.joined.contains(&polygon)
    }
}

impl Base {
    /// Of a wall of a polygon. Any other ground in its sweep has a nearer wall of its own.
    pub fn storey_along(&self, polygon: PolygonId, sweep: &Sweep) -> Storey<'_> {
        Storey {
            base: self,
            joined: self.tiling.flood(polygon, |_, edge, line| {
                !edge.is_wall() && sweep.touches(line)
            }),
            level: None,
        }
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
            joined: tiling.flood(footing.polygon, |_, _, line| {
                bounds.touches(Bounds::of(line))
            }),
            level: Some((footing.at, [height - margin, height + margin])),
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
