//! Following a route from beside it: where to head for, when to turn, and when to ask for another.

use bevy::prelude::*;

use super::local_boundary::sees;
use crate::{
    model::{NavPath, NavPlane, Segment},
    nav_graph::MapSurface,
    requests::PathFollower,
};

/// The seconds between an agent's checks that it can still see its way.
const LOOK_EVERY: f32 = 0.2;
/// How far ahead it looks, in cells.
const LOOK_AHEAD: f32 = 4.0;
/// In company it may turn this many cells before a bend, if it can see round it.
const EARLY_TURN: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CorridorState {
    /// The index of a point of the route, and the length of the route after it.
    rest: Option<(usize, f32)>,
    /// Where it will rejoin its leg, while a wall hides the leg's end.
    rejoin: Option<Vec3>,
    until_look: f32,
    /// On a waypoint graph, the leg that it keeps near.
    pub lane: Option<[Vec3; 2]>,
    /// The distance to the point that it is heading for.
    pub to_aim: f32,
}

impl CorridorState {
    pub fn begin_path(&mut self) {
        (self.rest, self.rejoin, self.until_look) = (None, None, LOOK_EVERY);
    }
}

pub(super) enum Aim {
    /// At a point, with this far to go in all.
    At(Vec3, f32),
    /// The next leg must be walked exactly: a link, or an edge too steep to steer on.
    Exact,
    /// The next leg is closed, or the route has run out.
    Nowhere,
}

/// One agent on one step.
pub(super) struct PathFollowing<'a> {
    pub follower: &'a mut PathFollower,
    pub corridor: &'a mut CorridorState,
    pub surface: &'a MapSurface<'a>,
    pub path: &'a NavPath,
    pub plane: NavPlane,
    pub scale: f32,
    pub radius: f32,
    /// How far it goes in this step.
    pub stride: f32,
    /// Whether company or momentum keeps it from following the route to the letter.
    pub is_loose: bool,
}

/// The point of a leg that is nearest `point` as seen from above.
pub(super) fn foot_on(plane: NavPlane, [from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    let (leg, offset) = (plane.to_map(to - from).0, plane.to_map(point - from).0);
    let share = offset.dot(leg) / leg.length_squared().max(f32::MIN_POSITIVE);
    from + (to - from) * share.clamp(0.0, 1.0)
}

impl PathFollowing<'_> {
    pub fn aim(&mut self, seconds: f32) -> Aim {
        let (points, position) = (self.path.points(), self.follower.position);
        loop {
            let next = self.follower.cursor.next;
            let (Some(&point), Some(&from)) = (points.get(next), points.get(next.wrapping_sub(1)))
            else {
                return Aim::Nowhere;
            };
            if self.is_exact(next) {
                return Aim::Exact;
            }
            if let MapSurface::Graph(_) = self.surface {
                let is_closed = || self.surface.segment_cost(self.path, next).is_none();
                if !self.follower.cursor.is_on_path()
                    || self.follower.cursor.may_be_blocked && is_closed()
                {
                    return Aim::Nowhere;
                }
                self.corridor.lane = Some([from, point]);
            }
            if next + 1 < points.len() && self.may_turn(from, point) {
                self.follower.cursor.next += 1;
                self.corridor.rejoin = None;
                continue;
            }
            self.corridor.until_look -= seconds;
            let is_back = |rejoin: Vec3| rejoin.distance(position) < self.radius.max(self.stride);
            if self.corridor.until_look <= 0.0 || self.corridor.rejoin.is_some_and(is_back) {
                self.look(from, point);
            }
            let aim = self.corridor.rejoin.unwrap_or(point);
            self.corridor.to_aim = self.across(aim - position);
            return Aim::At(aim, self.across(point - position) + self.rest());
        }
    }

    fn across(&self, offset: Vec3) -> f32 {
        self.plane.to_map(offset).0.length()
    }

    fn is_exact(&self, index: usize) -> bool {
        let points = self.path.points();
        let (flat, rise) = self.plane.to_map(points[index] - points[index - 1]);
        matches!(self.path.corridor[index].segment, Segment::Link(_))
            || rise * rise > flat.length_squared()
    }

    fn sees(&self, point: Vec3, reach: f32) -> bool {
        match self.surface {
            MapSurface::Grid(ground) => sees(ground, self.follower.position, point, reach),
            MapSurface::Graph(roads) => roads.is_clear(self.follower.position, point),
        }
    }

    /// Whether it is done with the leg from `from` to `bend`.
    fn may_turn(&self, from: Vec3, bend: Vec3) -> bool {
        let (position, after) = (self.follower.position, self.follower.cursor.next + 1);
        let distance = self.across(bend - position);
        if distance <= self.stride {
            return true;
        }
        if self.is_exact(after) {
            let reach = (self.scale * 0.4).max(self.radius);
            return self.is_loose && distance <= reach && self.sees(bend, reach);
        }
        let early = match self.surface {
            MapSurface::Grid(_) => self.scale * EARLY_TURN,
            MapSurface::Graph(_) => self.scale,
        };
        let is_past = (position - bend).dot(bend - from) >= 0.0;
        (is_past || self.is_loose && distance <= early)
            && self.sees(self.path.points()[after], (distance + self.scale) * 2.0)
    }

    /// If a wall has come between it and the end of its leg, it goes back to the leg or re-plans.
    fn look(&mut self, from: Vec3, to: Vec3) {
        (self.corridor.rejoin, self.corridor.until_look) = (None, LOOK_EVERY);
        let foot = foot_on(self.plane, [from, to], self.follower.position);
        let astray = self.across(foot - self.follower.position);
        if astray < self.scale * 0.05 || self.sees(to, self.scale * LOOK_AHEAD + astray) {
            return;
        }
        let ahead = foot.move_towards(to, self.radius.max(self.stride) * 2.0);
        self.corridor.rejoin = [ahead, foot]
            .into_iter()
            .find(|&point| self.sees(point, f32::MAX));
        // A blocked route is being re-planned already.
        if self.corridor.rejoin.is_none() && !self.follower.cursor.may_be_blocked {
            self.follower
                .request_repath(crate::requests::Cause::AgentOffPath);
            self.corridor.until_look = LOOK_EVERY * 3.0;
        }
    }

    /// The length of the route beyond the point that it is heading for.
    fn rest(&mut self) -> f32 {
        let next = self.follower.cursor.next;
        if self.corridor.rest.is_none_or(|(after, _)| after != next) {
            let legs = self.path.points()[next..].windows(2);
            self.corridor.rest = Some((next, legs.map(|leg| leg[0].distance(leg[1])).sum()));
        }
        self.corridor.rest.map_or(0.0, |(_, length)| length)
    }
}
