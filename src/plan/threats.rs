//! How near places and paths come to what a traveller flees from.

use bevy::prelude::*;

use super::{ends::rounding, planner::Planner};
use crate::{
    model::{MapGeometry, NavPath, SteppingSurface, Surface},
    search::Node,
};

/// The points to flee from. A *gap* is the distance to the nearest of those on the same floor, and
/// is infinite if there is none.
#[derive(Clone, Debug)]
pub(crate) struct Threats(Vec<Vec3>);

impl Threats {
    pub fn new(targets: &[(u32, Vec3)]) -> Self {
        Self(targets.iter().map(|&(_, point)| point).collect())
    }

    pub(super) fn at(points: Vec<Vec3>) -> Self {
        Self(points)
    }

    /// `nearest` gives the point that each threat is measured from.
    fn least_gap(&self, map: &impl MapGeometry, nearest: impl Fn(Vec3) -> Vec3) -> f32 {
        let separations = self
            .0
            .iter()
            .map(|&threat| map.separation(nearest(threat), threat));
        let gaps = separations.filter_map(|(floors, gap)| (floors == 0).then_some(gap));
        gaps.fold(f32::INFINITY, f32::min)
    }

    pub fn gap(&self, map: &impl MapGeometry, point: Vec3) -> f32 {
        self.least_gap(map, |_| point)
    }

    pub(super) fn node_gap(&self, planner: &impl Planner, node: Node) -> f32 {
        self.gap(planner.context().map, planner.position(node))
    }

    /// The least gap on a hop, once it has left `from`.
    pub(super) fn hop_gap(&self, planner: &impl Planner, from: Node, to: Node) -> f32 {
        if !planner.passes_points_between(from, to) {
            return self.node_gap(planner, to);
        }
        self.line_gap(
            planner.context().map,
            [from, to].map(|node| planner.position(node)),
        )
    }

    /// The least gap on the line between two points.
    pub fn line_gap(&self, map: &impl MapGeometry, [from, to]: [Vec3; 2]) -> f32 {
        self.least_gap(map, |threat| Segment3d::new(from, to).closest_point(threat))
    }

    /// The least gap anywhere on `path`.
    pub(super) fn path_gap(&self, planner: &impl Planner, path: &NavPath) -> f32 {
        let surface = planner.surface();
        let places = surface.places_along(path).into_iter();
        let nodes: Vec<_> = places.filter_map(|place| surface.node_of(place)).collect();
        let hops = nodes
            .array_windows()
            .map(|&[from, to]| self.hop_gap(planner, from, to));
        let first = nodes.first().map(|&node| self.node_gap(planner, node));
        hops.chain(first).fold(f32::INFINITY, f32::min)
    }

    /// The test of whether a point keeps `gap`, to within rounding.
    pub fn keeps(&self, map: &impl MapGeometry, gap: f32) -> impl Fn(Vec3) -> bool {
        let least = self.loosened(gap);
        move |point| self.gap(map, point) >= least
    }

    /// The least gap that only rounding tells from `gap`.
    pub(super) fn loosened(&self, gap: f32) -> f32 {
        if gap.is_infinite() {
            return gap;
        }
        let errors = self.0.iter().map(|&threat| rounding(threat, gap));
        gap - 2.0 * errors.fold(0.0, f32::max)
    }
}
