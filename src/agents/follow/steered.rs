//! Following a path from beside it: where to head for, when to turn, and when to ask for another.

use bevy::prelude::*;

use super::{CurrentSegment, pass_points};
use crate::{
    agents::data::AgentDataItem,
    model::{NavPath, NavPlane, Segment, Surface},
    requests::Cause,
};

/// The seconds between an agent's raycasts along its way.
const RAYCAST_INTERVAL: f32 = 0.2;
/// How far ahead it casts, in its length scale.
const RAYCAST_REACH: f32 = 4.0;
/// Where walls hold it in, it may turn this many length scales before a bend that it can see round.
const EARLY_TURN: f32 = 1.5;
/// One that has lost its path looks the whole way ahead before this many early turns. A wall at a shallow angle may
/// be just beyond its usual look, and its new path would lead it into the same turn.
const CAREFUL_TURNS: u8 = 4;
/// Within this many length scales of its goal, others may have stopped there.
const NEAR_GOAL: f32 = 4.0;

/// On a network, an agent that is farther than this many length scales from its edge did not steer there.
const MAX_STRAY: f32 = 1.25;

/// One that cannot keep to its path has come to a post within this many length scales of it.
const POST_REACH: f32 = 0.4;
/// Among others it has within this many radii, at which it would touch someone who stood on the post.
const CROWDED_POST_REACH: f32 = 2.2;
/// That grows by this many radii for each second that it is kept off, up to the second figure.
const POST_REACH_GROWTH: [f32; 2] = [4.0, 8.0];

/// The seconds between an agent's looks for a shortcut.
const SHORTCUT_INTERVAL: f32 = 0.5;
/// The longest shortcut, in its length scale.
const SHORTCUT_REACH: f32 = 48.0;
/// It aims this many length scales wide of a corner that its path touches, and which would stop it.
const CORNER_BERTH: f32 = 0.03;

/// Ground that costs this many times what its path crosses is a wall to its steering.
const EXPENSIVE_GROUND: f32 = 5.0;

/// What a steered agent remembers of its way between substeps.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::agents) struct CorridorState {
    /// The index of a point of the path, and the length of the path after it.
    length_after: Option<(usize, f32)>,
    /// Where it will rejoin its segment, while a wall hides the segment's end.
    rejoin: Option<Vec3>,
    until_raycast: f32,
    until_shortcut: f32,
    /// See [`CAREFUL_TURNS`].
    careful_turns: u8,
    /// Where it left its path to go straight to the point with this index.
    shortcut: Option<(usize, Vec3)>,
    /// The index of a point of the path, and the highest cost of the ground on both sides of it.
    ground_cost: Option<(usize, f32)>,
    /// On a network, the segment that it is kept near.
    pub tether: Option<[Vec3; 2]>,
    /// The distance to the point that it is heading for.
    pub to_aim: f32,
}

impl CorridorState {
    pub fn begin_path(&mut self) {
        self.length_after = None;
        self.shortcut = None;
        self.until_shortcut = (self.until_shortcut - SHORTCUT_INTERVAL).max(0.0);
        self.ground_cost = None;
        self.rejoin = None;
        self.until_raycast = RAYCAST_INTERVAL;
    }

    /// `segment`, or the shortcut that the agent is taking to its end.
    fn as_walked(&self, segment: CurrentSegment) -> CurrentSegment {
        match self.shortcut {
            Some((index, from)) if index == segment.index => CurrentSegment { from, ..segment },
            _ => segment,
        }
    }

    /// The most that the ground may cost which an agent at `position` steers onto, or is pushed onto.
    #[inline]
    pub fn ground_cost_limit(
        &mut self,
        surface: &dyn Surface,
        path: Option<&NavPath>,
        next: usize,
        position: Vec3,
    ) -> f32 {
        self.ground_cost
            .take_if(|(cached, _)| *cached != next || path.is_none());
        let on_path = path.map_or(0.0, |path| {
            // A line from an off-centre end may clip ground that the path does not pay for.
            let highest = |segment: CurrentSegment| {
                let [from, to] = path
                    .segment_places(segment.index)
                    .map(|place| surface.start_point(surface.exact_place(place)));
                Some(surface.highest_ground_cost(from?, to?))
            };
            let measure = || {
                let segments = (next..=next + 1)
                    .filter_map(|index| CurrentSegment::of(path, index))
                    .filter(|segment| !segment.is_link());
                (next, segments.filter_map(highest).fold(0.0, f32::max))
            };
            self.ground_cost.get_or_insert_with(measure).1
        });
        on_path.max(surface.highest_ground_cost(position, position)) * EXPENSIVE_GROUND
    }

    /// The length of `path` beyond point `index`.
    fn length_after(&mut self, path: &NavPath, index: usize) -> f32 {
        self.length_after.take_if(|(cached, _)| *cached != index);
        let measure = || {
            (
                index,
                path.points()[index..]
                    .windows(2)
                    .map(|ends| ends[0].distance(ends[1]))
                    .sum(),
            )
        };
        self.length_after.get_or_insert_with(measure).1
    }
}

/// Where a steered agent should head.
pub(in crate::agents) enum Aim {
    At {
        point: Vec3,
        distance_left: f32,
    },
    /// The next segment must be walked exactly: a link, or an edge too steep to steer on.
    Exact,
    /// The next segment is closed, or the path has run out.
    Nowhere,
}

/// One steered agent's path on one substep.
pub(in crate::agents) struct SteeredFollower<'a> {
    pub surface: &'a dyn Surface,
    pub path: &'a NavPath,
    pub plane: NavPlane,
    pub is_on_network: bool,
    /// Whether its path bends right on the corners of walls, as that of a point on a mesh does.
    pub touches_corners: bool,
    /// The size of a cell or, on a network, how far it may stray from its edge.
    pub scale: f32,
    pub radius: f32,
    /// How far it goes in this substep.
    pub stride: f32,
    /// Whether others, momentum or physics keep it from following the path to the letter.
    pub is_loose: bool,
    /// Whether a wall takes most of its speed, though its centre may have a clear line past it.
    pub is_against_wall: bool,
    /// Whether it may leave out bends, to go straight where that costs less.
    pub takes_shortcuts: bool,
    /// If it has neighbours, the seconds since it last got nearer its goal.
    pub held_up_for: Option<f32>,
}

/// The point of a segment that is nearest `point` as seen from above.
pub(in crate::agents) fn nearest_from_above(
    plane: NavPlane,
    [from, to]: [Vec3; 2],
    point: Vec3,
) -> Vec3 {
    let (along, offset) = (plane.to_map(to - from).0, plane.to_map(point - from).0);
    let share = offset.dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    from + (to - from) * share.clamp(0.0, 1.0)
}

impl SteeredFollower<'_> {
    #[inline]
    pub fn aim(
        &self,
        agent: &mut AgentDataItem,
        corridor: &mut CorridorState,
        seconds: f32,
    ) -> Aim {
        let position = agent.follower.position;
        corridor.until_shortcut -= seconds;
        let mut seeks_shortcut = self.takes_shortcuts && corridor.until_shortcut <= 0.0;
        if seeks_shortcut {
            corridor.until_shortcut = SHORTCUT_INTERVAL;
        }
        let current = pass_points(agent, self.path, |agent, segment| {
            seeks_shortcut = seeks_shortcut && self.has_shortcut(agent, segment, corridor);
            if seeks_shortcut {
                corridor.shortcut = Some((segment.index + 1, position));
                corridor.rejoin = None;
                return true;
            }
            let segment = corridor.as_walked(segment);
            let has_passed = !self.is_exact(segment)
                && !self.is_closed_edge(agent, segment)
                && self.may_turn(position, segment, corridor.careful_turns > 0);
            if has_passed {
                corridor.careful_turns = corridor.careful_turns.saturating_sub(1);
                corridor.rejoin = None;
                self.tether_to(segment, corridor);
            }
            has_passed
        });
        let segment = match current {
            Some(segment) if self.is_exact(segment) => return Aim::Exact,
            Some(segment) if !self.is_closed_edge(agent, segment) => corridor.as_walked(segment),
            _ => return Aim::Nowhere,
        };
        if self.is_on_network && self.offset_from(segment, position) > self.scale * MAX_STRAY {
            // Its tether would have held it nearer, so the game has put it there.
            agent.follower.committed_to = None;
            agent.follower.leave_path(Cause::AgentDisplaced);
            return Aim::Nowhere;
        }
        self.tether_to(segment, corridor);
        corridor.until_raycast -= seconds;
        let is_back = |rejoin: Vec3| rejoin.distance(position) < self.radius.max(self.stride);
        if corridor.until_raycast <= 0.0 || corridor.rejoin.is_some_and(is_back) {
            self.check_way(agent, segment, corridor);
        }
        let point = corridor.rejoin.unwrap_or_else(|| self.wide_of_end(segment));
        corridor.to_aim = self.flat_length(point - position);
        Aim::At {
            point,
            distance_left: self.flat_length(segment.to - position)
                + corridor.length_after(self.path, segment.index),
        }
    }

    /// The end of `segment` or, if that is on a corner, a point just outside the bend.
    #[inline]
    fn wide_of_end(&self, segment: CurrentSegment) -> Vec3 {
        let next = self
            .touches_corners
            .then(|| CurrentSegment::of(self.path, segment.index + 1))
            .flatten();
        let Some(next) =
            next.filter(|&next| !self.is_exact(next) && !self.path.is_post(segment.index))
        else {
            return segment.to;
        };
        let [into, out] = [segment, next].map(|it| (it.to - it.from).normalize_or_zero());
        segment.to + (into - out).normalize_or_zero() * self.scale * CORNER_BERTH
    }

    fn flat_length(&self, offset: Vec3) -> f32 {
        self.plane.to_map(offset).0.length()
    }

    fn offset_from(&self, segment: CurrentSegment, position: Vec3) -> f32 {
        self.flat_length(
            nearest_from_above(self.plane, [segment.from, segment.to], position) - position,
        )
    }

    fn tether_to(&self, segment: CurrentSegment, corridor: &mut CorridorState) {
        let old = corridor.tether.take();
        if !self.is_on_network {
            return;
        }
        // A path starts where the agent is. If that counted as on an edge, each new path would let
        // it stray farther.
        let on_old_edge = old
            .filter(|_| segment.index == 1)
            .map(|edge| nearest_from_above(self.plane, edge, segment.from))
            .filter(|point| point.distance(segment.from) <= self.scale * MAX_STRAY);
        corridor.tether = Some([on_old_edge.unwrap_or(segment.from), segment.to]);
    }

    fn is_exact(&self, segment: CurrentSegment) -> bool {
        let (flat, rise) = self.plane.to_map(segment.to - segment.from);
        segment.is_link() || rise * rise > flat.length_squared()
    }

    /// On a network no wall would stop the agent, so it must not set off along what has closed.
    fn is_closed_edge(&self, agent: &AgentDataItem, segment: CurrentSegment) -> bool {
        let cursor = agent.follower.cursor;
        self.is_on_network
            && (!cursor.is_on_path()
                || (cursor.may_be_blocked || agent.follower.is_unvalidated())
                    && self
                        .surface
                        .segment_cost(self.path, segment.index)
                        .is_none())
    }

    /// Whether going straight to the point after `segment` costs no more than going by its end. A grid
    /// path bends where nothing is in the way, to keep to its eight directions.
    fn has_shortcut(
        &self,
        agent: &AgentDataItem,
        segment: CurrentSegment,
        corridor: &CorridorState,
    ) -> bool {
        let position = agent.follower.position;
        let next = CurrentSegment::of(self.path, segment.index + 1).filter(|next| {
            !next.is_link()
                && !self.path.is_post(segment.index)
                && next.kind != Segment::Forced
                && position.distance(next.to) <= self.scale * SHORTCUT_REACH
        });
        let Some(next) =
            next.filter(|_| corridor.rejoin.is_none() && !agent.follower.cursor.may_be_blocked)
        else {
            return false;
        };
        let cost_to = |index| self.surface.shortcut_cost(position, self.path, index);
        cost_to(next.index).is_some_and(|straight| {
            cost_to(segment.index)
                .is_some_and(|to_bend| straight <= to_bend + self.path.corridor[next.index].cost)
                && self.surface.is_clear(position, next.to)
                && self.surface.can_steer_to(position, next.to, f32::MAX)
        })
    }

    /// Whether an agent at `position` is done with `segment`. It is never done with the last.
    fn may_turn(&self, position: Vec3, segment: CurrentSegment, is_careful: bool) -> bool {
        let Some(next) = CurrentSegment::of(self.path, segment.index + 1) else {
            return false;
        };
        let distance = self.flat_length(segment.to - position);
        // Short of a sharp corner, the wall would slide it back the way that it came.
        let is_round = || {
            self.is_exact(next)
                || self
                    .surface
                    .can_steer_to(position, next.to, (distance + self.scale) * 2.0)
        };
        if distance <= self.stride && (!self.touches_corners || is_round()) {
            return true;
        }
        if self.is_exact(next) {
            let reach = (self.scale * 0.4).max(self.radius);
            return self.is_loose
                && distance <= reach
                && self.surface.can_steer_to(position, segment.to, reach);
        }
        if self.path.is_post(segment.index) {
            return self.is_at_post(position, segment)
                && self
                    .surface
                    .can_steer_to(position, next.to, (distance + self.scale) * 2.0);
        }
        let early = if self.is_on_network {
            self.scale
        } else if self.goes_round_bodies_at_goal(segment) {
            self.radius
        } else {
            self.scale * EARLY_TURN
        };
        let is_past = segment.is_behind(position);
        let reach = match is_careful && !is_past {
            true => f32::MAX,
            false => (distance + self.scale) * 2.0,
        };
        (is_past || self.is_loose && distance <= early)
            && self.surface.can_steer_to(position, next.to, reach)
    }

    /// Whether it is as near the post at the end of `segment` as it need come.
    fn is_at_post(&self, position: Vec3, segment: CurrentSegment) -> bool {
        // Momentum may swing it wide, and it should not have to circle back.
        let alone = self.scale
            * if segment.is_behind(position) {
                1.0
            } else {
                POST_REACH
            };
        let [growth, most] = POST_REACH_GROWTH;
        let in_crowd = self.held_up_for.map_or(0.0, |seconds| {
            self.radius * (CROWDED_POST_REACH + growth * seconds).min(most)
        });
        self.is_loose
            && self.flat_length(segment.to - position) <= alone.max(in_crowd)
            && self.surface.is_centre_clear(position, segment.to)
    }

    /// Whether the bend at the end of `segment` is one that leads round others to a free place of its goal.
    fn goes_round_bodies_at_goal(&self, segment: CurrentSegment) -> bool {
        let has_places = (self.path.goal_area.as_ref()).is_some_and(|area| !area.is_range());
        let end = self.path.points()[self.path.points().len() - 1];
        self.path.is_detour && has_places && segment.to.distance(end) < self.scale * NEAR_GOAL
    }

    /// If a wall has come between the agent and the end of its segment, it goes back to the segment, or
    /// else asks for a new path.
    fn check_way(
        &self,
        agent: &mut AgentDataItem,
        segment: CurrentSegment,
        corridor: &mut CorridorState,
    ) {
        corridor.rejoin = None;
        corridor.until_raycast = RAYCAST_INTERVAL;
        let position = agent.follower.position;
        let offset = self.offset_from(segment, position);
        // Validation has checked the path itself, but not a shortcut.
        let is_on_path = offset < self.scale * 0.05
            && corridor
                .shortcut
                .is_none_or(|(index, _)| index != segment.index);
        let sees_end = || {
            self.surface
                .can_steer_to(position, segment.to, self.scale * RAYCAST_REACH + offset)
        };
        if is_on_path || !self.is_against_wall && sees_end() {
            return;
        }
        // The line that it was taking is no good, and a new path must not lead straight back to it.
        corridor.shortcut = None;
        corridor.until_shortcut = SHORTCUT_INTERVAL * 4.0;
        let [from, to] = self.path.segment_ends(segment.index);
        let abreast = nearest_from_above(self.plane, [from, to], position);
        let ahead = abreast.move_towards(segment.to, self.radius.max(self.stride) * 2.0);
        corridor.rejoin = [ahead, abreast]
            .into_iter()
            .find(|&point| self.surface.can_steer_to(position, point, f32::MAX));
        // A path that may be blocked is being replaced already.
        if corridor.rejoin.is_none() && !agent.follower.cursor.may_be_blocked {
            agent.follower.request_repath(Cause::AgentOffPath);
            corridor.careful_turns = CAREFUL_TURNS;
            corridor.until_raycast = RAYCAST_INTERVAL * 3.0;
        }
    }
}
