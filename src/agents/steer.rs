//! The velocity that takes an agent along its route when something else moves it.

use bevy::prelude::*;

use super::{
    AgentMode, NavAgent,
    body::{Commitment, Means},
    walk::{Halt, Walker},
};
use crate::route::{Footing, Leg, NavGraph};

/// Within this share of a cell, or of the leg on a waypoint graph, a point counts as reached.
const NEAR: f32 = 0.05;

/// Once past a point, it counts as reached within this share. Physics seldom lands on it.
const NEAR_ONCE_PAST: f32 = 0.5;

/// Within this share of its climb, the far end of a link counts as reached.
const NEAR_IN_HEIGHT: f32 = 0.02;

/// The size of a cell. A waypoint graph has none, so there it goes by the length of the leg, or by the
/// speed if that is too short to land on.
fn scale(nav: &NavGraph, leg: f32, speed: f32) -> f32 {
    let on_graph = leg.max(speed * 0.1) / 4.0;
    nav.grid()
        .map_or(on_graph, |grid| grid.geometry.least_scale() as f32)
}

/// How far from a place an agent may be and still count as there.
pub(super) fn slack(agent: &NavAgent, nav: &NavGraph) -> f32 {
    match agent.mode {
        AgentMode::Transform => 0.0,
        AgentMode::Velocity => (scale(nav, 0.0, agent.speed) * NEAR_ONCE_PAST).max(agent.radius),
    }
}

impl Walker<'_> {
    /// The velocity for a frame of `seconds`, slowed so as not to overshoot the next point.
    pub fn steer(&mut self, speed: f32, seconds: f32) -> (Vec3, Option<Halt>) {
        let position = self.rider.position;
        let toward = |point: Vec3| {
            let pace = speed.min(position.distance(point) / seconds.max(f32::MIN_POSITIVE));
            (point - position).normalize_or_zero() * pace
        };
        if let Some(link) = self
            .commitment
            .filter(|link| matches!(link.means, Means::Link | Means::Squeeze))
        {
            self.follow_link(link, scale(self.nav, 0.0, speed));
        }
        match *self.commitment {
            Some(commitment) if commitment.means == Means::Teleport => return (Vec3::ZERO, None),
            // It is out of a wall when it next takes its bearings and finds that it is.
            Some(commitment) => return (toward(commitment.point), None),
            None => {}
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
            let scale = scale(self.nav, from.distance(point), speed);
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
                self.rider.bound_for = None;
                self.rider.stray();
                return (Vec3::ZERO, None);
            }
            let velocity = toward(point);
            let is_safe = self.may_go(path, position + velocity * seconds);
            return (if is_safe { velocity } else { Vec3::ZERO }, None);
        }
        (Vec3::ZERO, Some(Halt::AtEnd))
    }

    /// Ends the crossing of a link if the agent is at the far end, or has been taken off it.
    fn follow_link(&mut self, link: Commitment, cell: f32) {
        let on_map = |point| self.nav.plane().to_map(point);
        let [(here, height), (start, first), (end, last)] =
            [self.rider.position, link.origin.1, link.point].map(on_map);
        let off_link = Segment2d::new(start, end)
            .closest_point(here)
            .distance(here);
        let is_past = (here - end).dot(end - start) > 0.0;
        let reach = cell * NEAR_ONCE_PAST * if is_past { 1.0 } else { 0.5 };
        if here.distance(end) <= reach
            && (height - last).abs() <= (last - first).abs() * NEAR_IN_HEIGHT
        {
            self.fulfil_commitment();
        } else if off_link > 2.0 * cell + self.rider.radius {
            self.fulfil_commitment();
            self.rider.stray();
            self.rider.must_wait = true;
        }
    }

    /// Whether its centre has a clear line to `point`. Its collider may slide along a wall.
    fn sees(&self, point: Vec3) -> bool {
        self.with_footing(|footing| match footing {
            Footing::Grid(ground) => {
                let floor = ground.geometry().floor_of(point);
                floor == ground.geometry().floor_of(self.rider.position)
                    && ground.is_centre_clear(self.rider.position, point, floor)
            }
            Footing::Graph(_) => footing.is_clear(self.rider.position, point),
        })
    }
}
