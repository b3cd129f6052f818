//! The velocity that takes an agent along its route when something else moves it.

use bevy::prelude::*;

use super::{
    AgentMode, NavAgent,
    transform_sync::{Traversal, TraversalKind},
    walk::{WalkEnd, Walker},
};
use crate::{
    model::Segment,
    nav_graph::{MapSurface, NavGraph},
};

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
    pub fn steer(&mut self, speed: f32, seconds: f32) -> (Vec3, Option<WalkEnd>) {
        let position = self.follower.position;
        let toward = |point: Vec3| {
            let pace = speed.min(position.distance(point) / seconds.max(f32::MIN_POSITIVE));
            (point - position).normalize_or_zero() * pace
        };
        if let Some(link) = self
            .traversal
            .filter(|link| matches!(link.kind, TraversalKind::Link | TraversalKind::Squeeze))
        {
            self.follow_link(link, scale(self.nav, 0.0, speed));
        }
        match *self.traversal {
            Some(traversal) if traversal.kind == TraversalKind::Teleport => {
                return (Vec3::ZERO, None);
            }
            // It is out of a wall when it next takes its bearings and finds that it is.
            Some(traversal) => return (toward(traversal.point), None),
            None => {}
        }
        let Some(path) = self.path.filter(|_| !self.follower.cursor.is_waiting()) else {
            return (Vec3::ZERO, None);
        };
        // It is never exactly on its route, so that is judged below and not by each move.
        self.follower.cursor.adherence = crate::requests::Adherence::OnPath;
        while let Some(&point) = path.points().get(self.follower.cursor.next) {
            let (from, leg) = (
                path.points()[self.follower.cursor.next - 1],
                path.corridor[self.follower.cursor.next].segment,
            );
            if matches!(leg, Segment::Link(_)) {
                return (Vec3::ZERO, self.enter_link(path));
            }
            let scale = scale(self.nav, from.distance(point), speed);
            let is_past = (position - point).dot(point - from) >= 0.0;
            let reach = if is_past {
                (scale * NEAR_ONCE_PAST).max(self.follower.radius)
            } else {
                scale * NEAR
            };
            if position.distance(point) <= reach {
                self.follower.cursor.next += 1;
                continue;
            }
            let off_route = Segment3d::new(from, point)
                .closest_point(position)
                .distance(position);
            let is_lost = off_route > scale + self.follower.radius;
            if is_lost || off_route > scale * NEAR && !self.sees(point) {
                self.follower.committed_to = None;
                self.follower
                    .leave_path(crate::requests::Cause::AgentDisplaced);
                return (Vec3::ZERO, None);
            }
            let velocity = toward(point);
            let is_safe = self.may_go(path, position + velocity * seconds);
            return (if is_safe { velocity } else { Vec3::ZERO }, None);
        }
        (Vec3::ZERO, Some(WalkEnd::AtEnd))
    }

    /// Ends the crossing of a link if the agent is at the far end, or has been taken off it.
    fn follow_link(&mut self, link: Traversal, cell: f32) {
        let on_map = |point| self.nav.plane().to_map(point);
        let [(here, height), (start, first), (end, last)] =
            [self.follower.position, link.origin.1, link.point].map(on_map);
        let off_link = Segment2d::new(start, end)
            .closest_point(here)
            .distance(here);
        let is_past = (here - end).dot(end - start) > 0.0;
        let reach = cell * NEAR_ONCE_PAST * if is_past { 1.0 } else { 0.5 };
        if here.distance(end) <= reach
            && (height - last).abs() <= (last - first).abs() * NEAR_IN_HEIGHT
        {
            self.end_traversal();
        } else if off_link > 2.0 * cell + self.follower.radius {
            self.end_traversal();
            self.follower
                .leave_path(crate::requests::Cause::AgentDisplaced);
            self.follower.cursor.wait();
        }
    }

    /// Whether its centre has a clear line to `point`. Its collider may slide along a wall.
    fn sees(&self, point: Vec3) -> bool {
        self.with_surface(|surface| match surface {
            MapSurface::Grid(ground) => {
                let floor = ground.geometry().floor_of(point);
                floor == ground.geometry().floor_of(self.follower.position)
                    && ground.is_centre_clear(self.follower.position, point, floor)
            }
            MapSurface::Graph(_) => surface.is_clear(self.follower.position, point),
        })
    }
}
