//! The walls round a point, and the nearest place where a body has room.

use bevy::{math::DVec2, prelude::*};
use smallvec::SmallVec;

use super::MeshSurface;
use crate::{
    mesh::geometry::{Line, Sweep, compass},
    model::{MapGeometry, NavTerrain, SteeringSurface, Surface, nearest_on_segment},
};

/// How many times a body is pushed off its nearest wall before it is taken to have no room.
const MAX_PUSHES: usize = 24;

/// Each ring of places that are tried for room is this much wider than the last.
const RING_GROWTH: f64 = 1.25;

/// A wall, as seen from a point.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub toward: DVec2,
    pub distance: f64,
    /// Its ends, from that point. An obstacle has none.
    pub ends: Option<Line>,
    /// If not, it is the edge of ground that is only too expensive, and a body may overhang it.
    pub is_wall: bool,
}

impl MeshSurface<'_> {
    /// How far a traveller with no room where it starts is taken to find some.
    pub(in crate::mesh) fn start_reach(&self) -> f64 {
        f64::from(self.class.radius()) * 3.0 + self.slack() * 16.0
    }

    /// How far from a goal with no room a path may end. It is enough for the corner of a room.
    pub(in crate::mesh) fn goal_reach(&self) -> f64 {
        self.start_reach() / 2.0
    }

    /// What is within `reach` of a point, nearest first. Ground that costs more than `limit` counts too.
    pub(super) fn contacts(&self, point: Vec3, reach: f64, limit: f32) -> SmallVec<[Contact; 8]> {
        let (at, mut contacts) = (self.mesh.drawn(point), SmallVec::new());
        let Some(ground) = self.mesh.ground_within(point, self.slack() * 2.0) else {
            return contacts;
        };
        let sweep = Sweep::new([at; 2], reach);
        let near = self.vicinity(ground, &sweep);
        let mut add = |line: &Line, is_wall| {
            let (toward, distance) = (nearest_on_segment(*line, at) - at).normalize_and_length();
            let outward = || (line[0] - line[1]).perp().normalize();
            contacts.push(Contact {
                toward: if distance > self.slack() * 2.0 {
                    toward
                } else {
                    outward()
                },
                distance,
                ends: Some(line.map(|end| end - at)),
                is_wall,
            });
        };
        let shores = near.terrain.shores(&sweep, |kind| self.can_cross(kind));
        near.walls
            .iter()
            .chain(&shores)
            .for_each(|line| add(line, true));
        let is_cheap = |kind: NavTerrain| self.profile.cost(kind).is_none_or(|cost| cost <= limit);
        // One that is on such ground already must be able to leave it.
        if limit.is_finite() && near.terrain.at(at).is_none_or(is_cheap) {
            near.terrain
                .shores(&sweep, is_cheap)
                .iter()
                .for_each(|line| add(line, false));
        }
        for solid in near.solids {
            // On the outline itself, a point a little outside it tells which way that is.
            let aside = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
            let contact =
                (aside.into_iter()).find_map(|step| solid.contact(at + step * self.slack() * 4.0));
            contacts.extend(
                contact
                    .filter(|it| it.1 <= reach)
                    .map(|(toward, distance)| Contact {
                        toward,
                        distance,
                        ends: None,
                        is_wall: true,
                    }),
            );
        }
        contacts.sort_by(|a, b| {
            (a.distance.total_cmp(&b.distance))
                .then(a.toward.x.total_cmp(&b.toward.x))
                .then(a.toward.y.total_cmp(&b.toward.y))
        });
        contacts
    }

    pub(super) fn has_room(&self, point: Vec3) -> bool {
        self.is_clear(point, point) && !self.mesh.is_between_storeys(point)
    }

    /// The point itself if the traveller has room there, or else one within `reach` that it can shift to.
    pub(in crate::mesh) fn pushed_clear(&self, point: Vec3, reach: f64) -> Option<Vec3> {
        if self.mesh.is_between_storeys(point) {
            return None;
        }
        if self.is_clear(point, point) {
            return Some(point);
        }
        if self.radius == 0.0 || !self.is_passable(point) {
            return None;
        }
        let (start, mut fit) = (self.mesh.drawn(point), point);
        for push in 0..MAX_PUSHES {
            let nearest = *self.contacts(fit, self.radius, f32::INFINITY).first()?;
            // In a narrow corner each push undoes some of the last, so later ones go farther.
            let depth = (self.radius - nearest.distance) * if push < 2 { 1.0 } else { 1.5 };
            let at = self.mesh.drawn(fit) - nearest.toward * depth;
            if at.distance(start) > reach {
                return None;
            }
            fit = self.beside(fit, at);
            if self.is_clear(fit, fit) {
                return self.is_centre_clear(point, fit).then_some(fit);
            }
        }
        None
    }

    /// About the nearest point at which the traveller has room, for one that is inside something. Of equally
    /// near ones it takes that on the side of `toward`.
    pub(super) fn nearest_room(&self, point: Vec3, toward: Vec3) -> Option<Vec3> {
        let (mesh, at) = (self.mesh, self.mesh.drawn(point));
        let (tiling, bounds) = (&mesh.base.tiling, mesh.base.frame().bounds);
        if !bounds.grown(mesh.snap_distance()).contains(at) {
            return None;
        }
        // An obstacle must not push it through a wall of the mesh itself, if there is any other way.
        let is_inside = mesh.is_between_storeys(point);
        let own = (mesh.ground_within(point, self.slack() * 2.0)).filter(|_| !is_inside);
        let is_this_side = |&fit: &Vec3| {
            let ends = own.zip(mesh.ground_within(fit, self.slack() * 2.0));
            ends.is_none_or(|(own, fit)| tiling.leads(own, fit, self.slack()))
        };
        let (mut distance, mut beyond_wall) = (mesh.sites.size / 16.0, None);
        while distance < bounds.size().length() {
            let ring = compass().map(|heading| {
                let (flat, height) = (at + heading * distance, mesh.height_of(point));
                mesh.ground_near(mesh.plane().to_world(flat.as_vec2(), height as f32))
            });
            let fits = ring.filter_map(|near| self.pushed_clear(near, self.start_reach()));
            let rank = |fit: &Vec3| {
                let gap = fit.distance(point) + fit.distance(toward) * 0.01;
                (!is_this_side(fit), gap.to_bits())
            };
            match fits.min_by_key(rank) {
                Some(fit) if is_this_side(&fit) => return Some(fit),
                fit => beyond_wall = beyond_wall.or(fit),
            }
            distance *= RING_GROWTH;
        }
        beyond_wall
    }
}
