//! The points and discs that a search may end in.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use crate::{
    mesh::{
        geometry::Bounds,
        tiling::{PolygonId, Spot},
        view::{Beam, ByPolygon, MeshView},
    },
    model::MapGeometry,
};

#[derive(Clone, Copy)]
pub(in crate::mesh) struct Target {
    pub at: DVec2,
    /// Zero for a point.
    pub radius: f64,
    /// The world point at `at`.
    pub point: Vec3,
    /// The polygon of a point.
    pub polygon: PolygonId,
    /// Which of the goal's places it serves.
    pub index: u32,
}

#[derive(Default)]
pub(in crate::mesh) struct Targets {
    pub list: SmallVec<[Target; 1]>,
    /// Filled by [`Self::place`].
    by_polygon: ByPolygon,
}

impl Targets {
    /// A path to `spot` ends at `point`, if only rounding parts the two.
    #[inline]
    pub fn add_point(&mut self, view: &MeshView, spot: Spot, point: Vec3, index: u32) {
        self.list.push(Target {
            at: spot.at,
            radius: 0.0,
            point: view.point_for(spot, point),
            polygon: spot.polygon,
            index,
        });
    }

    /// It is left out if it covers none of the view.
    pub fn add_disc(&mut self, view: &MeshView, centre: Vec3, radius: f64, index: u32) {
        // An end must still be in range when it has been rounded.
        let radius = radius * (1.0 - 2e-7) - view.tiling.frame.slack;
        let target = Target {
            at: view.mesh.drawn(centre),
            radius,
            point: centre,
            polygon: PolygonId::WALL,
            index,
        };
        if radius > 0.0 && target.polygons(view).next().is_some() {
            self.list.push(target);
        }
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
    }

    #[inline(always)]
    pub fn has_any_in(&self, polygon: PolygonId) -> bool {
        self.by_polygon.at(polygon).next().is_some()
    }

    /// Gives `visit` the number of each target that a beam lights, with an offset to it. Among those of a disc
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

impl Target {
    #[inline]
    pub fn spot(&self) -> Spot {
        Spot {
            polygon: self.polygon,
            at: self.at,
        }
    }

    fn is_on_storey(&self, view: &MeshView, spot: Spot) -> bool {
        view.mesh.base.is_flat || view.mesh.separation(view.point(spot), self.point).0 == 0
    }

    /// The polygons that a disc covers any of.
    pub fn polygons(&self, view: &MeshView) -> impl Iterator<Item = PolygonId> {
        let near = view.tiling.near(self.at, self.radius).into_iter();
        near.filter(|&spot| self.is_on_storey(view, spot))
            .map(|spot| spot.polygon)
    }

    /// The offsets from `source` to where a line from it can first enter a disc, within one polygon: at the
    /// nearest point of the rim, or where that meets an edge.
    pub fn entries(
        &self,
        view: &MeshView,
        source: DVec2,
        polygon: PolygonId,
    ) -> SmallVec<[DVec2; 4]> {
        let (tiling, mut entries) = (&view.tiling, SmallVec::new());
        let nearest = self.at.move_towards(source, self.radius);
        if tiling.nearest_in(polygon, nearest).distance(nearest) <= tiling.frame.tolerance {
            entries.push(nearest - source);
        }
        for (_, [from, to]) in tiling.sides(polygon) {
            let (along, length) = (to - from).normalize_and_length();
            let [abreast, aside] = [along.dot(self.at - from), along.perp_dot(self.at - from)];
            let half_chord = (self.radius * self.radius - aside * aside).sqrt();
            let ends = [abreast - half_chord, abreast + half_chord].into_iter();
            let on_edge = ends.filter(|distance| (0.0..=length).contains(distance));
            entries.extend(on_edge.map(|distance| from + along * distance - source));
        }
        entries
    }
}
