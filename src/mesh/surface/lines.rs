//! Raycasts, and what a straight line costs.

use std::f64::consts::FRAC_1_SQRT_2;

use bevy::{math::DVec2, prelude::*};

use super::{MeshSurface, Vicinity};
use crate::{
    mesh::{
        geometry::{Line, Sweep, distance_squared_to},
        tiling::Spot,
    },
    model::{NavShape, NavTerrain, distance_to_polygon, edges},
};

/// A body may overlap a wall by this much of the frame's slack, since its path has been rounded.
const OVERLAP: f64 = 4.0;

fn gap_between(shape: &NavShape, line: Line) -> f64 {
    let (core, rounding) = shape.parts();
    distance_to_polygon(edges(core.iter().map(|vertex| vertex.as_dvec2())), line)
        - f64::from(rounding)
}

impl MeshSurface<'_> {
    #[inline]
    pub(in crate::mesh) fn can_cross(&self, terrain: NavTerrain) -> bool {
        self.profile.cell_cost(terrain) > 0
    }

    /// How near a wall the centre of a body of `radius` may come. Zero if it counts as a point.
    #[inline]
    pub(super) fn clearance(&self, radius: f64) -> f64 {
        let overlap = self.slack() * OVERLAP;
        if radius > overlap * 2.0 {
            radius - overlap
        } else {
            0.0
        }
    }

    /// What lies along a line, unless a wall or a solid is in the way of a body of `radius`.
    pub(super) fn open_line(&self, ends: [Vec3; 2], radius: f64) -> Option<(Sweep, Vicinity<'_>)> {
        let (mesh, slack, clearance) = (self.mesh, self.slack(), self.clearance(radius));
        let line = ends.map(|end| mesh.drawn(end));
        if !line[0].is_finite() || !line[1].is_finite() {
            return None;
        }
        let sweep = Sweep::new(line, clearance.max(slack * 3.0));
        let near = self.vicinity(mesh.ground_within(ends[0], slack * 2.0)?, &sweep);
        let is_open = match clearance > 0.0 {
            true => {
                near.walls.is_empty()
                    && near
                        .solids
                        .iter()
                        .all(|solid| gap_between(solid, line) > clearance)
                    && near
                        .terrain
                        .shores(&sweep, |kind| self.can_cross(kind))
                        .is_empty()
            }
            false => self.misses(&near.solids, line),
        };
        let is_sure_to_arrive = near.walls.is_empty() && mesh.base.is_flat;
        (is_open && (is_sure_to_arrive || self.arrives(&near, ends[1]))).then_some((sweep, near))
    }

    fn arrives(&self, near: &Vicinity, end: Vec3) -> bool {
        let (base, at) = (&*self.mesh.base, self.mesh.drawn(end));
        // A caller may know only roughly how high the far end is.
        let storey = || Some(base.height(&base.tiling, self.mesh.ground_under(end)?));
        near.terrain.polygons.iter().rev().any(|&polygon| {
            let height = || base.height(&base.tiling, Spot { polygon, at });
            base.tiling.nearest_in(polygon, at).distance(at) <= self.slack() * 2.0
                && (base.is_flat
                    || storey().is_some_and(|it| (it - height()).abs() <= base.frame().max_step))
        })
    }

    /// Whether a line touches no solid, except that it may end on the outline of one.
    fn misses(&self, solids: &[&NavShape], line: Line) -> bool {
        let misses = |line| solids.iter().all(|solid| gap_between(solid, line) > 0.0);
        let slack = self.slack();
        let nudged = |end: DVec2| {
            let is_on = solids
                .iter()
                .any(|solid| solid.signed_distance_to(end).abs() <= slack * 2.0);
            let steps = (0..9).map(|step| DVec2::new((step % 3).into(), (step / 3).into()) - 1.0);
            let steps = steps.filter(move |&step| is_on || step == DVec2::ZERO);
            steps.map(move |step| end + step * slack * 2.0)
        };
        misses(line) || nudged(line[0]).any(|from| nudged(line[1]).any(|to| misses([from, to])))
    }

    /// Gives `visit` the share of a line that each stretch of it takes, and that stretch's cost for each unit
    /// of length. Along a border it has the cheaper side's. `None` if any cannot be crossed.
    pub(super) fn stretches(
        &self,
        near: &Vicinity,
        line: Line,
        mut visit: impl FnMut(f64, f32),
    ) -> Option<()> {
        if let Some(terrain) = near.terrain.only_kind() {
            visit(1.0, self.profile.cost(terrain)?);
            return Some(());
        }
        let length = line[0].distance(line[1]);
        for ([from, to], sides) in near.terrain.pieces(line) {
            let costs = sides
                .into_iter()
                .flatten()
                .filter_map(|side| self.profile.cost(side));
            let is_rounding =
                to - from < 1.0 && (to - from) * length < self.slack() * OVERLAP * 2.0;
            match costs.reduce(f32::min) {
                _ if is_rounding => {}
                Some(cost) => visit(to - from, cost),
                None if sides == [None; 2] => {}
                None => return None,
            }
        }
        Some(())
    }

    /// What the ground on a line costs, unless something is in the way of a body of `radius`.
    pub(in crate::mesh) fn ground_cost(&self, ends: [Vec3; 2], radius: f64) -> Option<f64> {
        let ((sweep, near), mut mean) = (self.open_line(ends, radius)?, 0.0);
        self.stretches(&near, sweep.line, |share, cost| {
            mean += share * f64::from(cost)
        })?;
        Some(mean * sweep.line[0].distance(sweep.line[1]))
    }

    /// What the traveller's priced places add to a line.
    pub(in crate::mesh) fn price(&self, [from, to]: [Vec3; 2]) -> f64 {
        if self.prices.is_empty() {
            return 0.0;
        }
        let squares = self.mesh.drawn(from).distance(self.mesh.drawn(to)) / self.mesh.sites.size;
        let samples = (squares * 4.0).ceil().max(1.0);
        let price = |sample: u32| {
            let point = from.lerp(to, ((f64::from(sample) + 0.5) / samples) as f32);
            self.prices
                .get(self.mesh.site_at(point))
                .map_or(0.0, |&price| f64::from(price))
        };
        (0..samples as u32).map(price).sum::<f64>() * squares / samples
    }

    /// What it costs the traveller to go straight between two points, if it has room.
    pub(in crate::mesh) fn line_cost(&self, ends: [Vec3; 2]) -> Option<f64> {
        Some(self.ground_cost(ends, self.radius)? + self.price(ends))
    }

    /// As [`Self::line_cost`], but a body that brushes a wall at the start may move clear of it.
    pub(in crate::mesh) fn leaving_cost(&self, ends @ [from, to]: [Vec3; 2]) -> Option<f64> {
        self.line_cost(ends).or_else(|| {
            let is_short =
                self.mesh.drawn(from).distance(self.mesh.drawn(to)) <= self.start_reach();
            let has_room = |point| self.ground_cost([point; 2], self.radius).is_some();
            let cost =
                (is_short && !has_room(from) && has_room(to)).then(|| self.ground_cost(ends, 0.0));
            Some(cost?? + self.price(ends))
        })
    }

    /// How near `target` a wall must be to count as its own, which does not hide it. `None` if it is on the ground.
    pub(in crate::mesh) fn wall_reach(&self, target: Vec3) -> Option<f64> {
        let mesh = self.mesh;
        let is_inside = mesh.ground_within(target, self.slack() * 2.0).is_none()
            || mesh.is_between_storeys(target);
        // In a 3D level the things that are looked at are holes, where on flat ground they would be obstacles.
        let depth = || (!mesh.base.is_flat).then(|| mesh.distance_to_foot(target));
        is_inside.then(|| depth().unwrap_or(0.0) + mesh.sites.size * FRAC_1_SQRT_2)
    }

    /// Whether a point sees `target`, or a wall within its [`Self::wall_reach`].
    pub(super) fn sees(&self, from: Vec3, target: Vec3, wall_reach: Option<f64>) -> bool {
        let mesh = self.mesh;
        let is_clear = |to| self.ground_cost([from, to], 0.0).is_some();
        (wall_reach.is_none() || mesh.base.is_flat) && is_clear(target)
            || wall_reach.is_some_and(|reach| {
                let (eye, at) = (mesh.drawn(from), mesh.drawn(target));
                let sweep = Sweep::new([eye, at], self.slack() * 3.0);
                let ground = mesh.ground_within(from, self.slack() * 2.0);
                let walls = ground.map(|ground| self.vicinity(ground, &sweep).walls);
                let crossings = walls.into_iter().flatten().filter_map(|wall| {
                    let is_near = distance_squared_to(wall, at) <= reach * reach * (1.0 + 1e-12);
                    crate::mesh::geometry::crossing(sweep.line, wall).filter(|_| is_near)
                });
                (crossings.reduce(f64::max))
                    .is_some_and(|share| is_clear(self.beside(from, eye.lerp(at, share))))
            })
    }
}
