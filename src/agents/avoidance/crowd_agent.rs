//! One freely steering agent's part in a frame.

use bevy::{ecs::query::QueryData, prelude::*};
use rustc_hash::FxHashMap;

use super::{
    Avoidance, Steering,
    agent::{Motion, RightOfWay},
    linear_program::nearest_allowed,
    local_boundary::sees,
    path_following::foot_on,
    solver::Crowd,
    steering::{Role, StuckDetector},
};
use crate::{
    agents::{
        AgentMode, Arrival, DesiredVelocity, Facing, Held, NavAgent, RouteProgress,
        request_ref::RequestRef, sync::notice_displacement, transform_sync::TransformSync,
        walk::note_edge,
    },
    nav_graph::{MapSurface, NavGraph},
    requests::{OnMap, PathFollower, PathStatus},
};

/// The radius of an agent that gave none, and the least of any, in cells.
const DEFAULT_RADIUS: f32 = 0.35;
const LEAST_RADIUS: f32 = 0.05;
/// How far an agent may stray from a waypoint graph's edge, in its radii.
const LANE: f32 = 3.0;
/// The longest step, in cells.
pub(super) const LONGEST_STRIDE: f32 = 0.45;
/// Crowds jam when a step is longer than this many radii, so a frame is cut into up to four for it.
const NIMBLE_STRIDE: f32 = 0.4;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct CrowdAgent {
    pub(super) entity: Entity,
    pub(super) agent: &'static NavAgent,
    pub(super) avoidance: Option<&'static Avoidance>,
    pub(super) steering: &'static mut Steering,
    transform: &'static mut Transform,
    pub(super) body: &'static mut TransformSync,
    pub(super) follower: &'static mut PathFollower,
    velocity: &'static mut DesiredVelocity,
    progress: &'static mut RouteProgress,
    pub(super) request_ref: RequestRef,
    facing: Option<&'static Facing>,
    pub(super) on_map: Option<&'static OnMap>,
    is_held: Has<Held>,
}

/// One of the equal parts that a frame is cut into.
pub(super) struct Substep<'a> {
    pub navs: &'a [&'a NavGraph],
    pub settled: &'a FxHashMap<u64, f32>,
    pub seconds: f32,
    /// Which it is, from 1 to `steps`.
    pub count: u32,
    pub steps: u32,
}

impl CrowdAgentItem<'_, '_> {
    /// Returns how many steps it would have the frame cut into.
    pub(super) fn begin_frame(&mut self, map: Option<(usize, &NavGraph)>, seconds: f32) -> f32 {
        let (agent, steering) = (self.agent, &mut *self.steering);
        let (body, follower) = (&mut *self.body, &mut *self.follower);
        let was_present = std::mem::take(&mut steering.role) != Role::Absent;
        (steering.member.is_settled, follower.is_steered) = (false, false);
        let steers = self.avoidance.is_some() || agent.has_momentum();
        if was_present && !steers {
            // It is about to walk its route exactly, and may be far from it.
            follower.leave_path(crate::requests::Cause::AgentDisplaced);
        }
        let Some((index, nav)) = map.filter(|_| steers && agent.fault().is_none()) else {
            return 0.0;
        };
        let is_held = self.is_held || body.was_held;
        let position = if is_held {
            nav.project(body.in_world(&self.transform))
        } else {
            notice_displacement(&self.transform, body, follower, nav);
            follower.position
        };
        if !position.is_finite() {
            return 0.0;
        }

        let (radius, scale, floor) = match nav.grid().map(|grid| &grid.geometry) {
            Some(geometry) => {
                let cell = geometry.least_scale() as f32;
                let share = if agent.radius > 0.0 {
                    LEAST_RADIUS
                } else {
                    DEFAULT_RADIUS
                };
                (
                    agent.radius.max(cell * share),
                    cell,
                    geometry.floor_of(position),
                )
            }
            None => {
                let guess = Some(agent.speed / 12.0).filter(|&guess| guess > 0.0);
                steering.assumed_radius = steering.assumed_radius.or(guess);
                let given = Some(agent.radius).filter(|&radius| radius > 0.0);
                let radius = given.or(steering.assumed_radius).unwrap_or(DEFAULT_RADIUS);
                (radius, radius * LANE, 0)
            }
        };
        let (member, moved) = (&mut steering.member, position - steering.origin);
        (steering.map, steering.scale, steering.origin) = (index, scale, position);
        (member.disc.centre, member.height) = nav.plane().to_map(position);
        (member.disc.radius, member.disc.layer) = (radius, (index as u32) << 16 | floor as u32);
        member.name = self.entity.to_bits();
        member.is_settled = self.request_ref.status == Some(&PathStatus::Arrived);
        if self.request_ref.is_new() || !was_present && self.request_ref.path.is_some() {
            steering.corridor.begin_path();
            let goal_group = self.request_ref.goal_group(nav);
            if std::mem::replace(&mut member.goal_group, goal_group) != goal_group
                || member.goal.is_none()
            {
                steering.stuck = StuckDetector::default();
            }
            steering.stuck.best = steering.stuck.best.max(self.request_ref.length());
        }
        if is_held || agent.speed == 0.0 || body.traversal.is_some() {
            // A jump is no guide to where it will go next.
            let is_walk = was_present && seconds > 0.0 && moved.length() < radius * 2.0;
            let moved = nav.plane().to_map(moved).0;
            steering.stand_by(if is_walk { moved / seconds } else { Vec2::ZERO });
            return 0.0;
        }

        (steering.role, body.is_driven) = (Role::Driven, true);
        follower.is_steered = member.motion.has_company || agent.has_momentum();
        if steering.heading.is_none() && agent.turn_rate.is_finite() {
            steering.heading = (self.facing)
                .and_then(|facing| facing.direction(&self.transform, body, nav.plane()));
        }
        let distance = agent.speed * seconds;
        if distance == 0.0 {
            self.velocity.set_if_neq(DesiredVelocity::default());
        }
        let for_company = match member.motion.has_company {
            true => (distance / (radius * NIMBLE_STRIDE)).min(4.0),
            false => 0.0,
        };
        for_company.max(distance / (scale * LONGEST_STRIDE))
    }

    /// Leaves the rest of the frame to the code that walks routes exactly.
    pub(super) fn hand_over(&mut self, nav: &NavGraph) {
        self.end_frame(nav, None);
        self.steering.stand_by(Vec2::ZERO);
        self.body.is_driven = false;
    }

    /// Moves by the velocity that its neighbours and the walls leave it.
    pub(super) fn advance(&mut self, step: &Substep, crowd: &Crowd) {
        if self.steering.role != Role::Driven {
            return;
        }
        let (agent, steering) = (self.agent, &mut *self.steering);
        let (nav, from) = (step.navs[steering.map], self.follower.position);
        let (member, walls, plane) = (&mut steering.member, &steering.walls, nav.plane());
        let (last, to_aim) = (member.motion.velocity, steering.corridor.to_aim);
        let mut restrain =
            |wanted| agent.restrain(wanted, last, &mut steering.heading, to_aim, step.seconds);
        member.motion = match steering.nth {
            Some(nth) if agent.has_momentum() => {
                crowd.restrained_motion(nth, step.seconds, restrain)
            }
            Some(nth) => crowd.motion(nth),
            None => Motion::observed(nearest_allowed(
                restrain(member.preferred_velocity),
                &walls.half_planes,
            )),
        };
        // It is still on its goal when it says that it has arrived.
        if steering.arrival.is_some_and(|how| how != Arrival::Crowd) {
            member.motion.velocity = Vec2::ZERO;
        }
        let shift = member.motion.velocity * step.seconds;
        if shift != Vec2::ZERO {
            let relief = walls.relief.clamp_length_max(shift.length() * 0.25);
            let centre = member.disc.centre + (shift + relief).clamp_length_max(shift.length());
            let mut to = plane.to_world(centre, member.height);
            let mut is_clear = true;
            if let (Some(lane), Some(_)) = (steering.corridor.lane, nav.waypoints()) {
                to = plane.to_world(centre, plane.to_map(foot_on(plane, lane, to)).1);
                let surface =
                    self.request_ref
                        .surface(self.entity, &self.follower, &self.body, nav);
                is_clear = surface.is_some_and(|surface| surface.is_clear(from, to));
            }
            match is_clear {
                true => self.follower.position = to,
                false => member.motion.velocity = Vec2::ZERO,
            }
        }
        if step.count == 1 {
            steering.first_stop = self.follower.position;
        }
        if step.count == step.steps {
            self.end_frame(nav, Some(step));
        }
    }

    /// Tells the game what has come of the frame. Without its last step, there is no velocity to tell.
    fn end_frame(&mut self, nav: &NavGraph, last: Option<&Substep>) {
        let (origin, mut end) = (self.steering.origin, self.follower.position);
        if self.agent.mode == AgentMode::Velocity {
            self.follower.position = origin;
            // The game moves it in a straight line, where several steps may have rounded a corner.
            if last.is_some_and(|step| step.steps > 1)
                && let Some(MapSurface::Grid(ground)) =
                    self.request_ref
                        .surface(self.entity, &self.follower, &self.body, nav)
                && !sees(&ground, origin, end, f32::MAX)
            {
                end = self.steering.first_stop;
            }
        } else if end != origin {
            (self.body).write(&mut self.transform, nav.plane(), origin, end);
        }
        if let (Some(path), Some(_)) = (self.request_ref.path.as_deref(), nav.waypoints()) {
            note_edge(path, &mut self.follower, &mut self.body.came_from);
        }
        if let Some(step) = last {
            let velocity = (end - origin) / (step.seconds * step.steps as f32);
            self.velocity.set_if_neq(DesiredVelocity(velocity));
            self.progress.set_if_neq(RouteProgress {
                position: self.follower.position,
                next: self.follower.cursor.next,
            });
        }
    }
}

impl Steering {
    /// Makes it something for the others to go round.
    fn stand_by(&mut self, velocity: Vec2) {
        let member = &mut self.member;
        (self.role, member.right_of_way, member.goal) = (Role::Fixed, RightOfWay::FIXED, None);
        (member.preferred_velocity, member.motion) = (velocity, Motion::observed(velocity));
    }
}
