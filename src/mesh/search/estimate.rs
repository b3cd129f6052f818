//! The heuristic of a search on a view.

use bevy::math::DVec2;
use smallvec::SmallVec;

use super::Targets;
use crate::mesh::view::{Cone, MeshView};

/// A lower bound on the cost still to go.
pub(super) struct Estimate {
    discs: SmallVec<[(DVec2, f64); 1]>,
    cheapest_ground: f64,
    /// No path that takes a link which is quicker than walking costs less.
    by_link: f64,
    weight: f64,
}

impl Estimate {
    pub fn new(view: &MeshView, targets: &Targets, weight: f32) -> Self {
        let mut estimate = Self {
            discs: targets.cover(),
            cheapest_ground: view.costs[0].into(),
            by_link: f64::INFINITY,
            weight: 1.0,
        };
        let by_links = view.ways.list.iter().filter_map(|way| {
            let ([from, to], cost) = (way.ends.map(|end| end.at), f64::from(way.cost));
            (cost < from.distance(to) * estimate.cheapest_ground).then(|| cost + estimate.at(to))
        });
        estimate.by_link = by_links.fold(f64::INFINITY, f64::min);
        estimate.weight = weight.into();
        estimate
    }

    #[inline(always)]
    pub fn at(&self, point: DVec2) -> f64 {
        self.by_metric(point, DVec2::length)
    }

    #[inline(always)]
    pub fn by_metric(&self, point: DVec2, length: impl Fn(DVec2) -> f64) -> f64 {
        if let [(centre, radius)] = self.discs[..] {
            return self.of_length(length(centre - point) - radius);
        }
        let gaps = self
            .discs
            .iter()
            .map(|&(centre, radius)| length(centre - point) - radius);
        self.of_length(gaps.fold(f64::INFINITY, f64::min))
    }

    #[inline(always)]
    fn of_length(&self, length: f64) -> f64 {
        (length.max(0.0) * self.cheapest_ground).min(self.by_link) * self.weight
    }

    /// From a source, through the interval that a beam enters by.
    #[inline(always)]
    pub fn through(&self, source: DVec2, Cone([right, left]): Cone) -> f64 {
        let along = left - right;
        let mut least = f64::INFINITY;
        for &(centre, radius) in &self.discs {
            let mut target = centre - source;
            // A path that goes through the interval and comes back is as long as one to the mirror image.
            let nearer = along.perp_dot(target - right);
            if nearer > 0.0 && radius == 0.0 {
                target -= along.perp() * (2.0 * nearer / along.length_squared());
            }
            let by = |end: DVec2| end.length() + end.distance(target);
            let length = if nearer > 0.0 && radius > 0.0 {
                target.length()
            } else if right.perp_dot(target) < 0.0 || target.perp_dot(left) < 0.0 {
                by(if right.perp_dot(target) < 0.0 {
                    right
                } else {
                    left
                })
            } else {
                target.length()
            };
            least = least.min(length - radius);
        }
        self.of_length(least)
    }
}
