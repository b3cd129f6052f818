//! The walls of a mesh, as a freely steering agent meets them.

use bevy::prelude::*;

use super::{MeshSurface, clearance::Contact};
use crate::model::{NavPath, SteeringSurface, Wall};

/// How near a wall any centre may come, as a share of the spacing, so that rounding never puts it inside.
const MIN_CLEARANCE: f64 = 0.005;

/// The share of its radius that a steering body needs clear. It slides round what it only brushes.
const STEERING_ROOM: f64 = 0.6;

impl Contact {
    /// Whether all of it lies beyond the nearest point of another.
    fn is_behind(&self, nearer: &Self, tolerance: f64) -> bool {
        let is_beyond =
            |end: bevy::math::DVec2| end.dot(nearer.toward) >= nearer.distance - tolerance;
        (nearer.is_wall || !self.is_wall)
            && self
                .ends
                .into_iter()
                .any(|ends| ends.into_iter().all(is_beyond))
    }
}

impl MeshSurface<'_> {
    /// The cost of the most expensive ground on a line, unless that is closed to a body of `radius`.
    fn highest_cost(&self, ends: [Vec3; 2], radius: f64) -> Option<f32> {
        let ((sweep, near), mut highest) = (self.open_line(ends, radius)?, 0f32);
        self.stretches(&near, sweep.line, |_, cost| highest = highest.max(cost))?;
        Some(highest)
    }
}

impl SteeringSurface for MeshSurface<'_> {
    fn is_passable(&self, point: Vec3) -> bool {
        self.is_centre_clear(point, point)
    }

    fn is_centre_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.ground_cost([from, to], 0.0).is_some()
    }

    fn can_steer_to(&self, from: Vec3, to: Vec3, reach: f32) -> bool {
        let ends = [from, from.move_towards(to, reach)];
        let with_less_room = || {
            let nearest = |end| {
                self.contacts(end, self.radius, f32::INFINITY)
                    .first()
                    .copied()
            };
            let gaps = ends
                .into_iter()
                .filter_map(|end| Some(nearest(end)?.distance));
            let room = gaps.fold(self.radius, f64::min);
            (room < self.radius * STEERING_ROOM * 1.1)
                .then(|| self.highest_cost(ends, room * STEERING_ROOM))?
        };
        let highest = self
            .highest_cost(ends, self.radius * STEERING_ROOM)
            .or_else(with_less_room);
        highest.is_some_and(|cost| cost <= self.steering_limit)
    }

    fn boundary(&self, point: Vec3, radius: f32, stride: f32, report: &mut dyn FnMut(Wall)) {
        let least = (self.mesh.sites.size * MIN_CLEARANCE).max(self.slack() * 4.0);
        // A body that exactly fits a gap must be able to enter it.
        let clearance = (f64::from(radius) - self.slack() * 3.0).max(least);
        let contacts = self.contacts(point, clearance + f64::from(stride), self.steering_limit);
        for (nth, contact) in contacts.iter().enumerate() {
            // The next part of a straight wall would catch a sliding agent on its end.
            let is_hidden = contacts[..nth]
                .iter()
                .any(|it| contact.is_behind(it, self.slack()));
            if !is_hidden {
                report(Wall {
                    toward: contact.toward.as_vec2(),
                    gap: (contact.distance - if contact.is_wall { clearance } else { least })
                        as f32,
                });
            }
        }
    }

    fn highest_ground_cost(&self, from: Vec3, to: Vec3) -> f32 {
        let is_uniform = self.mesh.obstacles.is_empty();
        match self.mesh.base.only_terrain.filter(|_| is_uniform) {
            Some(terrain) => self.profile.cost(terrain),
            None => self.highest_cost([from, to], 0.0),
        }
        .unwrap_or(0.0)
    }

    fn limit_ground_cost(&mut self, cost: f32) {
        self.steering_limit = if cost > 0.0 { cost } else { f32::INFINITY };
    }

    fn shortcut_cost(&self, from: Vec3, path: &NavPath, index: usize) -> Option<f32> {
        Some(self.line_cost([from, path.points[index]])? as f32)
    }

    /// Polygons that touch only at a point are not joined, so every gap has some width.
    fn beyond_pinch(&self, _: Vec3, _: Vec3) -> Option<Vec3> {
        None
    }
}
