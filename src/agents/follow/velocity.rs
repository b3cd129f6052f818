//! The velocity that takes an agent along its path when the game moves it.

use bevy::prelude::*;

use super::{
    CurrentSegment, pass_points,
    walker::{Walker, end_traversal},
};
use crate::{
    agents::{
        AgentMode, NavAgent,
        data::AgentDataItem,
        motion::Milestone,
        traversal::{Traversal, TraversalKind},
    },
    model::NavPath,
    nav_graph::NavGraph,
    requests::{Adherence, Cause},
};

/// Within this share of the [`length_scale`], a point counts as reached.
const NEAR: f32 = 0.05;
/// Within this share it counts as reached even if a corner still hides the next.
const ON_THE_POINT: f32 = 1e-4;
/// Once past a point, it counts as reached within this share. Physics seldom lands on it.
const NEAR_ONCE_PAST: f32 = 0.5;

/// The map's resolution. A network has none, so there it goes by the length of the segment, or by the
/// speed if that is too short to land on.
fn length_scale(nav: &NavGraph, segment_length: f32, speed: f32) -> f32 {
    nav.resolution()
        .unwrap_or(segment_length.max(speed * 0.1) / 4.0)
}

/// How far from a place an agent may be and still count as there.
pub(in crate::agents) fn arrival_slack(agent: &NavAgent, nav: &NavGraph) -> f32 {
    match agent.mode {
        AgentMode::Transform => 0.0,
        AgentMode::Velocity => {
            (length_scale(nav, 0.0, agent.speed) * NEAR_ONCE_PAST).max(agent.radius)
        }
    }
}

impl Walker<'_> {
    /// The velocity for this frame, slowed so as not to overshoot the next point.
    pub fn desired_velocity(self, agent: &mut AgentDataItem) -> (Vec3, Option<Milestone>) {
        let (position, speed) = (agent.follower.position, agent.settings.speed);
        let toward = |point: Vec3, speed: f32| {
            let pace = speed.min(position.distance(point) / self.seconds.max(f32::MIN_POSITIVE));
            (point - position).normalize_or_zero() * pace
        };
        // A step out of a wall ends when a sync finds that the agent is out.
        if let Some(traversal) = agent.state.traversal
            && matches!(traversal.kind, TraversalKind::Link | TraversalKind::Squeeze)
        {
            self.check_crossing(agent, traversal);
        }
        match agent.state.traversal {
            Some(traversal) if traversal.kind == TraversalKind::Teleport => {
                return (Vec3::ZERO, None);
            }
            Some(traversal) => return (toward(traversal.to.point, speed), None),
            None => {}
        }
        let Some(path) = agent.path().filter(|_| !agent.follower.cursor.is_waiting()) else {
            return (Vec3::ZERO, None);
        };
        // It is never exactly on its path, so that is judged below and not by each move.
        agent.follower.cursor.adherence = Adherence::OnPath;
        let Some(segment) = pass_points(agent, path, |agent, segment| {
            self.has_reached_end(agent, segment)
        }) else {
            return (Vec3::ZERO, self.end_path(agent, path));
        };
        if segment.is_link() {
            return (Vec3::ZERO, self.enter_link(agent, path, segment));
        }
        if self.has_lost(agent, segment) {
            agent.follower.committed_to = None;
            agent.follower.leave_path(Cause::AgentOffPath);
            return (Vec3::ZERO, None);
        }
        let stride = agent.cross_ground(
            self.nav,
            segment.to,
            &mut (speed * self.seconds),
            self.seconds,
        );
        let speed = stride
            .filter(|_| self.seconds > 0.0)
            .map_or(agent.speed(), |stride| stride / self.seconds);
        // A point on the edge of a step may have the height of either side, and it must still land right on it.
        let level = self.nav.level_with(segment.to, position);
        let is_last_stride = position.distance(level) <= speed * self.seconds;
        let velocity = toward(if is_last_stride { level } else { segment.to }, speed);
        let straight = position + velocity * self.seconds;
        let next = self.nav.onto_slope([position, straight]);
        let velocity = if next == straight || self.seconds == 0.0 {
            velocity
        } else {
            (next - position) / self.seconds
        };
        let is_safe = self.may_advance(agent, path, segment, next);
        if !is_safe {
            return (Vec3::ZERO, None);
        }
        let way_round = self.way_round_thin_wall(agent, segment, velocity);
        (
            way_round.map_or(velocity, |point| toward(point, speed)),
            None,
        )
    }

    /// Its path has run out. A link that turned it back, or a step out of a wall, has left it elsewhere.
    fn end_path(self, agent: &mut AgentDataItem, path: &NavPath) -> Option<Milestone> {
        let (arrival, end) = (agent.arrival()?, agent.path_end()?);
        let last = CurrentSegment::of(path, (path.points().len() - 1).max(1));
        let on_last = last.map_or(0.0, |last| self.scale_on(agent, last) * NEAR_ONCE_PAST);
        let reach = on_last.max(arrival_slack(agent.settings, self.nav));
        let position = agent.follower.position;
        if position.distance(self.nav.level_with(end, position)) <= reach {
            return Some(Milestone::End(arrival));
        }
        agent.follower.leave_path(Cause::AgentOffPath);
        agent.follower.cursor.wait();
        None
    }

    /// A path may pass the very end of a thin wall, and a body is a little off its path. If `velocity`
    /// would take it across the wall, this is the point to head for instead.
    #[inline]
    fn way_round_thin_wall(
        self,
        agent: &AgentDataItem,
        segment: CurrentSegment,
        velocity: Vec3,
    ) -> Option<Vec3> {
        if !self.nav.has_thin_walls() {
            return None;
        }
        let (surface, position) = (agent.surface(self.nav)?, agent.follower.position);
        surface
            .is_fenced_off(position, position + velocity * self.seconds)
            .then(|| {
                let abreast = Segment3d::new(segment.from, segment.to).closest_point(position);
                surface
                    .beyond_pinch(position, segment.to)
                    .unwrap_or(abreast)
            })
    }

    fn scale_on(self, agent: &AgentDataItem, segment: CurrentSegment) -> f32 {
        length_scale(
            self.nav,
            segment.from.distance(segment.to),
            agent.settings.speed,
        )
    }

    fn has_reached_end(self, agent: &AgentDataItem, segment: CurrentSegment) -> bool {
        let (position, scale) = (agent.follower.position, self.scale_on(agent, segment));
        let reach = match segment.is_behind(position) {
            true => (scale * NEAR_ONCE_PAST).max(agent.follower.radius),
            false => scale * NEAR,
        };
        let distance = position.distance(self.nav.level_with(segment.to, position));
        distance <= reach
            && (distance <= scale * ON_THE_POINT || !self.would_cut_corner(agent, segment))
    }

    /// Whether heading for the point after the end of `segment` would take it into a wall. On a mesh a path turns
    /// right on a corner.
    fn would_cut_corner(self, agent: &AgentDataItem, segment: CurrentSegment) -> bool {
        let is_blocked = || {
            let next = CurrentSegment::of(agent.path()?, segment.index + 1)
                .filter(|next| !next.is_link())?;
            let (surface, position) = (agent.surface(self.nav)?, agent.follower.position);
            Some(
                !surface.is_centre_clear(position, next.to)
                    && surface.is_centre_clear(position, segment.to),
            )
        };
        !self.nav.paths_keep_to_nodes() && is_blocked() == Some(true)
    }

    /// Whether it is far from `segment`, or beside it with a wall in the way of its end.
    fn has_lost(self, agent: &AgentDataItem, segment: CurrentSegment) -> bool {
        let (position, scale) = (agent.follower.position, self.scale_on(agent, segment));
        let offset_from = |[from, to]: [Vec3; 2]| {
            Segment3d::new(from, to)
                .closest_point(position)
                .distance(position)
        };
        let ends = [segment.from, segment.to];
        // Hills take it off the straight line between two points, but so does a fall from a bridge.
        let aside = offset_from(ends.map(|end| self.nav.level_with(end, position)));
        let sees_end = || {
            agent
                .surface(self.nav)
                .is_some_and(|surface| surface.is_centre_clear(position, segment.to))
        };
        aside > scale + agent.follower.radius || offset_from(ends) > scale * NEAR && !sees_end()
    }

    /// Ends a traversal if the agent is at the far end, or has been taken off it.
    fn check_crossing(self, agent: &mut AgentDataItem, traversal: Traversal) {
        let scale = length_scale(self.nav, 0.0, agent.settings.speed);
        let on_map = |point| self.nav.plane().to_map(point);
        let [(here, height), (start, _), (end, end_height)] = [
            agent.follower.position,
            traversal.from.point,
            traversal.to.point,
        ]
        .map(on_map);
        let offset = Segment2d::new(start, end)
            .closest_point(here)
            .distance(here);
        let is_past = (here - end).dot(end - start) > 0.0;
        let reach = scale * NEAR_ONCE_PAST * if is_past { 1.0 } else { 0.5 };
        if here.distance(end) <= reach && height == end_height {
            end_traversal(agent);
        } else if offset > 2.0 * scale + agent.follower.radius {
            end_traversal(agent);
            agent.follower.request_repath(Cause::AgentOffPath);
            agent.follower.cursor.wait();
        }
    }
}
