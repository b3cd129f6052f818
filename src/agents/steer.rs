//! The velocity that takes an agent along its route when something else moves it.

use bevy::prelude::*;

use super::walk::{Halt, Walker};
use crate::route::{Footing, Leg};

/// Within this share of a cell, or of the leg on a waypoint graph, a point counts as reached.
const NEAR: f32 = 0.05;

/// Once past a point, it counts as reached within this share. Physics seldom lands on it.
const NEAR_ONCE_PAST: f32 = 0.5;

impl Walker<'_> {
    /// The velocity for a frame of `seconds`, slowed so as not to overshoot the next point.
    pub fn steer(&mut self, speed: f32, seconds: f32) -> (Vec3, Option<Halt>) {
        let position = self.rider.position;
        let toward = |point: Vec3| {
            let pace = speed.min(position.distance(point) / seconds.max(f32::MIN_POSITIVE));
            (point - position).normalize_or_zero() * pace
        };
        if let Some(commitment) = *self.commitment {
            if position.distance(commitment.point) > self.scale(1.0) * NEAR_ONCE_PAST / 2.0 {
                return (toward(commitment.point), None);
            }
            self.fulfil_commitment();
        }
        let Some(path) = self.path.filter(|_| !self.rider.must_wait) else {
            return (Vec3::ZERO, None);
        };
        // It is never exactly on its route, so that is judged below and not by each move.
        self.rider.is_adrift = false;
        while let Some(&point) = path.points().get(self.rider.next) {
            let (from, leg) = (
                path.points()[self.rider.next - 1],
                path.stops[self.rider.next].leg,
            );
            if matches!(leg, Leg::Link(_)) {
                return (Vec3::ZERO, self.enter_link(path));
            }
            let scale = self.scale(from.distance(point));
            let is_past = (position - point).dot(point - from) >= 0.0;
            let reach = if is_past {
                (scale * NEAR_ONCE_PAST).max(self.rider.radius)
            } else {
                scale * NEAR
            };
            if position.distance(point) <= reach {
                self.rider.next += 1;
                continue;
            }
            let off_route = Segment3d::new(from, point)
                .closest_point(position)
                .distance(position);
            let is_lost = off_route > scale + self.rider.radius;
            if is_lost || off_route > scale * NEAR && !self.sees(point) {
                (self.rider.needs_route, self.rider.is_adrift) = (true, true);
                return (Vec3::ZERO, None);
            }
            let velocity = toward(point);
            let is_safe = self.may_go(path, position + velocity * seconds);
            return (if is_safe { velocity } else { Vec3::ZERO }, None);
        }
        (Vec3::ZERO, Some(Halt::AtEnd))
    }

    /// The size of a cell. A waypoint graph has none, so there it goes by the length of the leg.
    fn scale(&self, leg: f32) -> f32 {
        self.nav
            .grid()
            .map_or(leg / 4.0, |grid| grid.geometry.least_scale() as f32)
    }

    /// Whether its centre has a clear line to `point`. Its collider may slide along a wall.
    fn sees(&self, point: Vec3) -> bool {
        self.with_footing(|footing| match footing {
            Footing::Grid(ground) => {
                let mut centre = ground.clone();
                centre.radius = 0.0;
                Footing::Grid(centre).is_clear(self.rider.position, point)
            }
            Footing::Graph(_) => footing.is_clear(self.rider.position, point),
        })
    }
}
