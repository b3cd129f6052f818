//! All that one search may end on.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::{Form, Target};
use crate::mesh::{
    geometry::Bounds,
    tiling::{PolygonId, Spot},
    view::{Approaches, Beam, ByPolygon, MeshView},
};

/// Whether a path may end at a point, for the goal's place with this index.
pub(in crate::mesh) type Condition<'a> = dyn Fn(Vec3, u32) -> bool + Send + Sync + 'a;

#[derive(Default)]
pub(in crate::mesh) struct Targets<'a> {
    pub list: SmallVec<[Target; 1]>,
    /// It is not asked about points.
    pub condition: Option<&'a Condition<'a>>,
    /// Filled by [`Self::place`].
    by_polygon: ByPolygon,
    pub approaches: Approaches,
}

impl Targets<'_> {
    /// A path to `spot` ends at `point`, if only rounding parts the two.
    #[inline]
    pub fn add_point(&mut self, view: &MeshView, spot: Spot, point: Vec3, index: u32) {
        self.list.push(Target {
            form: Form::Point,
            at: spot.at,
            radius: 0.0,
            point: view.point_for(spot, point),
            polygon: spot.polygon,
            index,
        });
    }

    /// It is left out if it covers none of the view.
    pub fn add_disc(&mut self, view: &MeshView, centre: Vec3, radius: f64, index: u32) {
        let disc = Target::disc(&view.mesh, centre, radius, index);
        self.list
            .extend(disc.filter(|disc| disc.polygons(view).next().is_some()));
    }

    /// Whether a path may end at a spot that [`Self::lit_by`] has given for a target.
    #[inline]
    pub fn admits(&self, view: &MeshView, number: u32, spot: Spot) -> bool {
        let target = &self.list[number as usize];
        let meets = |meets: &Condition| meets(view.point(spot), target.index);
        // A polygon of a ramp may run from one storey to the next.
        let is_on_storey = || target.form != Form::Disc || target.is_on_storey(view, spot);
        target.form == Form::Point || is_on_storey() && self.condition.is_none_or(meets)
    }

    /// Drops those that no path from `start` leads to. Returns whether any are left.
    #[inline]
    pub fn keep_reachable(&mut self, view: &MeshView, start: PolygonId) -> bool {
        let reaches = view.reach_from(start);
        self.list.retain(|target| match target.radius > 0.0 {
            true => target.polygons(view).any(&reaches),
            false => reaches(target.polygon),
        });
        !self.list.is_empty()
    }

    /// Lists them by polygon, which [`Self::lit_by`] needs.
    pub fn place(&mut self, view: &MeshView) {
        self.by_polygon = default();
        for (number, target) in (0..).zip(&self.list) {
            match target.radius > 0.0 {
                true => self.by_polygon.add(target.polygons(view), number),
                false => self
                    .by_polygon
                    .add(view.tiling.touching(target.spot()), number),
            }
        }
        self.by_polygon.sort();
        self.approaches = self.by_polygon.approaches(&view.tiling);
    }

    /// Gives `visit` the number of each target that a beam lights, with an offset to it. Among those of an area
    /// is the nearest that a shortest path could end on.
    #[inline(always)]
    pub fn lit_by(
        &self,
        view: &MeshView,
        source: DVec2,
        beam: &Beam,
        mut visit: impl FnMut(u32, DVec2),
    ) {
        for number in self.by_polygon.at(beam.polygon) {
            let target = &self.list[number as usize];
            let mut offer = |offset| {
                if beam.cone.holds(offset, view.tiling.frame.tolerance) {
                    visit(number, offset);
                }
            };
            match target.radius > 0.0 {
                true => target
                    .entries(view, source, beam.polygon)
                    .into_iter()
                    .for_each(offer),
                false => offer(target.at - source),
            }
        }
    }

    /// Discs that together hold all targets. They are few, and may be the targets' own.
    pub fn cover(&self) -> SmallVec<[(DVec2, f64); 1]> {
        const MAX_SEPARATE: usize = 8;
        if self.list.len() <= MAX_SEPARATE {
            return self
                .list
                .iter()
                .map(|target| (target.at, target.radius))
                .collect();
        }
        let centre = Bounds::of(self.list.iter().map(|target| target.at)).centre();
        let reaches = self
            .list
            .iter()
            .map(|target| target.at.distance(centre) + target.radius);
        SmallVec::from([(centre, reaches.fold(0.0, f64::max))])
    }
}
