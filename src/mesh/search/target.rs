//! One point, disc, circle or line that a search may end on.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use crate::{
    mesh::{
        NavMesh,
        geometry::{Bounds, Line, Sweep, crossing},
        tiling::{PolygonId, Spot},
        view::MeshView,
    },
    model::{MapGeometry, nearest_on_segment},
};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::mesh) enum Form {
    Point,
    Disc,
    /// The rim of a disc, for a path that must leave it.
    Circle,
    /// With the offset from its middle to one end.
    Line(DVec2),
}

#[derive(Clone, Copy)]
pub(in crate::mesh) struct Target {
    pub form: Form,
    pub at: DVec2,
    /// All of it is within this of `at`. Zero for a point, and for nothing else.
    pub radius: f64,
    /// The world point at `at`.
    pub point: Vec3,
    /// The polygon of a point.
    pub polygon: PolygonId,
    /// Which of the goal's places it serves.
    pub index: u32,
}

impl Target {
    fn area(form: Form, at: DVec2, radius: f64, point: Vec3, index: u32) -> Option<Self> {
        let polygon = PolygonId::WALL;
        (radius > 0.0).then_some(Self {
            form,
            at,
            radius,
            point,
            polygon,
            index,
        })
    }

    /// It is a little small, so that an end is still in range when it has been rounded.
    pub fn disc(mesh: &NavMesh, centre: Vec3, radius: f64, index: u32) -> Option<Self> {
        let radius = radius * (1.0 - 2e-7) - mesh.base.frame().slack;
        Self::area(Form::Disc, mesh.drawn(centre), radius, centre, index)
    }

    pub fn circle(mesh: &NavMesh, centre: Vec3, radius: f64) -> Option<Self> {
        Self::area(Form::Circle, mesh.drawn(centre), radius, centre, 0)
    }

    /// The part of a line that lies in this disc, on its storey.
    pub fn part_of(&self, line: Line) -> Option<Self> {
        let (along, length) = (line[1] - line[0]).normalize_and_length();
        let [near, far] = self.chord(line[0], along);
        let [from, to] = [near, far].map(|distance| line[0] + along * distance.clamp(0.0, length));
        let half = (to - from) / 2.0;
        Self::area(
            Form::Line(half),
            from + half,
            half.length(),
            self.point,
            self.index,
        )
    }

    /// The distances along a ray at which it meets the rim. They are NaN if it misses.
    fn chord(&self, from: DVec2, along: DVec2) -> [f64; 2] {
        let [abreast, aside] = [along.dot(self.at - from), along.perp_dot(self.at - from)];
        let half = (self.radius * self.radius - aside * aside).sqrt();
        [abreast - half, abreast + half]
    }

    /// The points at which a line meets the rim.
    pub fn rim_on(&self, [from, to]: Line) -> impl Iterator<Item = DVec2> + use<> {
        let (along, length) = (to - from).normalize_and_length();
        let distances = self.chord(from, along).into_iter();
        distances
            .filter(move |distance| (0.0..=length).contains(distance))
            .map(move |distance| from + along * distance)
    }

    /// Whether a disc has a point in it.
    pub fn holds(&self, mesh: &NavMesh, point: Vec3) -> bool {
        mesh.drawn(point).distance(self.at) <= self.radius
            && mesh.separation(point, self.point).0 == 0
    }

    pub fn nearest(&self, source: DVec2) -> DVec2 {
        match self.form {
            Form::Point | Form::Disc => self.at.move_towards(source, self.radius),
            Form::Circle => self.at + (source - self.at).normalize_or(DVec2::X) * self.radius,
            Form::Line(half) => nearest_on_segment([self.at - half, self.at + half], source),
        }
    }

    /// Whether a path could first meet it within `bounds`. It may say so wrongly.
    pub fn has_edge_in(&self, bounds: Bounds) -> bool {
        let is_outside = |corner: &DVec2| corner.distance(self.at) >= self.radius;
        let is_near = self.at.clamp(bounds.min, bounds.max).distance(self.at) <= self.radius;
        is_near
            && match self.form {
                Form::Line(half) => {
                    Sweep::new([self.at - half, self.at + half], 0.0).may_touch(bounds)
                }
                _ => bounds.corners().iter().any(is_outside),
            }
    }

    #[inline]
    pub fn spot(&self) -> Spot {
        Spot {
            polygon: self.polygon,
            at: self.at,
        }
    }

    pub fn is_on_storey(&self, view: &MeshView, spot: Spot) -> bool {
        view.mesh.base.is_flat || view.mesh.separation(view.point(spot), self.point).0 == 0
    }

    /// At least the polygons that an area covers any of.
    pub fn polygons(&self, view: &MeshView) -> impl Iterator<Item = PolygonId> {
        let tiling = &view.tiling;
        let is_met = move |&spot: &Spot| {
            let bounds = || Bounds::of(tiling.edges(spot.polygon).iter().map(|edge| edge.start));
            spot.at.distance(self.at) <= self.radius
                && (self.form == Form::Disc || self.has_edge_in(bounds()))
                && self.is_on_storey(view, spot)
        };
        let bounds = match self.form {
            Form::Line(half) => Bounds::of([self.at - half, self.at + half]),
            _ => Bounds::around(self.at, self.radius),
        };
        let nearest = |polygon| Spot {
            polygon,
            at: tiling.nearest_in(polygon, self.at),
        };
        tiling
            .polygons_in(bounds)
            .into_iter()
            .map(nearest)
            .filter(is_met)
            .map(|spot| spot.polygon)
    }

    /// The offsets from `source` to where a line from it can first meet an area, within one polygon: at its
    /// nearest point, or where its outline meets an edge.
    pub fn entries(
        &self,
        view: &MeshView,
        source: DVec2,
        polygon: PolygonId,
    ) -> SmallVec<[DVec2; 4]> {
        let (tiling, mut entries) = (&view.tiling, SmallVec::<[DVec2; 4]>::new());
        let nearest = self.nearest(source);
        if tiling.nearest_in(polygon, nearest).distance(nearest) <= tiling.frame.tolerance {
            entries.push(nearest);
        }
        for (_, side) in tiling.sides(polygon) {
            match self.form {
                Form::Line(half) => {
                    let share = crossing(side, [self.at - half, self.at + half]);
                    entries.extend(share.map(|share| side[0].lerp(side[1], share)));
                }
                _ => entries.extend(self.rim_on(side)),
            }
        }
        entries.iter_mut().for_each(|entry| *entry -= source);
        entries
    }
}
