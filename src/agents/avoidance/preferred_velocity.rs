//! What a freely steering agent would like to do on a step: go on, or count as arrived.

use bevy::prelude::*;

use super::{
    agent::RightOfWay,
    crowd_agent::{CrowdAgentItem, LONGEST_STRIDE, Substep},
    local_boundary::{LocalBoundary, beyond_pinch},
    path_following::{Aim, PathFollowing, foot_on},
    steering::Role,
};
use crate::{
    agents::{
        AgentMode, Arrival,
        transform_sync::{Traversal, TraversalKind},
    },
    nav_graph::MapSurface,
};

/// The share of the ground round a goal that those who have settled there are taken to cover.
const PACKING: f32 = 0.6;
/// An agent that has got no nearer for this many seconds settles beside its party, however far out.
const SETTLE_AFTER: f32 = 2.5;

impl CrowdAgentItem<'_, '_> {
    /// Works out the velocity that it would like, and what the walls allow.
    pub(super) fn aim(&mut self, step: &Substep) {
        if self.steering.role != Role::Driven {
            return;
        }
        let (nav, position) = (step.navs[self.steering.map], self.follower.position);
        let surface = self
            .request_ref
            .surface(self.entity, &self.follower, &self.body, nav);
        let Some(surface) = surface.filter(|surface| match surface {
            MapSurface::Grid(ground) => {
                (ground.grid.cell_at(position)).is_some_and(|at| ground.cell_cost(at) > 0)
            }
            MapSurface::Graph(_) => true,
        }) else {
            return self.hand_over(nav);
        };
        let (steering, plane) = (&mut *self.steering, nav.plane());
        let (member, scale) = (&mut steering.member, steering.scale);
        (member.disc.centre, member.height) = plane.to_map(position);
        member.speed = match surface {
            MapSurface::Grid(_) => self.agent.speed.min(scale * LONGEST_STRIDE / step.seconds),
            MapSurface::Graph(_) => self.agent.speed,
        };
        (
            member.preferred_velocity,
            member.goal,
            steering.corridor.to_aim,
        ) = (Vec2::ZERO, None, f32::MAX);
        let (mut radius, stride) = (member.disc.radius, member.speed * step.seconds);

        let is_going = !self.follower.cursor.is_waiting() && steering.arrival.is_none();
        let path = self.request_ref.path.as_deref().filter(|_| is_going);
        let aim = path.map_or(Aim::Nowhere, |path| {
            let mut following = PathFollowing {
                is_loose: self.follower.is_steered || self.agent.mode == AgentMode::Velocity,
                follower: &mut self.follower,
                corridor: &mut steering.corridor,
                surface: &surface,
                path,
                plane,
                scale,
                radius,
                stride,
            };
            following.aim(step.seconds)
        });
        let mut distance_left = None;
        match aim {
            Aim::Exact => return self.hand_over(nav),
            Aim::At(point, left) => {
                if let MapSurface::Grid(ground) = &surface
                    && let Some(point) = beyond_pinch(ground, position, point)
                {
                    self.body.traversal = Some(Traversal {
                        place: point.into(),
                        point,
                        kind: TraversalKind::Squeeze,
                        origin: (position.into(), position),
                    });
                    return self.hand_over(nav);
                }
                if !self.arrives(left, step) {
                    self.head_for(point, left, step);
                    distance_left = Some(left);
                }
                // The route of an agent with no radius may end right against a wall.
                radius = radius.min(self.agent.radius.max(left / 2.0));
            }
            Aim::Nowhere => {
                let has_ended =
                    path.is_some_and(|path| self.follower.cursor.next >= path.points().len());
                if has_ended && self.follower.cursor.is_on_path() {
                    self.steering.arrival = self.request_ref.arrival();
                }
            }
        }

        let steering = &mut *self.steering;
        let priority = self.avoidance.map_or(0, |avoidance| avoidance.priority);
        steering.member.right_of_way =
            RightOfWay::new(priority, steering.stuck.boost.level, distance_left);
        if distance_left.is_none() {
            steering.member.motion.stillness = 0.0;
        }
        steering.walls = LocalBoundary::default();
        if let MapSurface::Grid(ground) = &surface {
            // With momentum, it takes a while to come down to a speed that has just been lowered.
            let stride = stride.max(steering.member.motion.velocity.length() * step.seconds);
            (steering.walls).collect(ground, position, radius, stride, step.seconds);
        } else {
            let foot = |lane| plane.to_map(foot_on(plane, lane, position)).0;
            let (lane, centre) = (&mut steering.corridor.lane, steering.member.disc.centre);
            lane.take_if(|lane| {
                distance_left.is_none() && foot(*lane).distance(centre) > scale * 2.0
            });
            let anchor = foot(*lane.get_or_insert([position; 2]));
            steering.walls.tether(centre, anchor, scale, step.seconds);
        }
    }

    /// Whether, with `left` to go, it should stop here.
    fn arrives(&mut self, left: f32, step: &Substep) -> bool {
        let (Some(arrival), Some(end)) = (self.request_ref.arrival(), self.request_ref.end())
        else {
            return false;
        };
        let steering = &mut *self.steering;
        let (member, stall) = (&mut steering.member, steering.stuck.stall);
        let (radius, is_exact) = (member.disc.radius, self.agent.mode == AgentMode::Transform);
        let is_on_last_leg = self
            .request_ref
            .path
            .as_ref()
            .map(|path| path.points().len())
            == Some(self.follower.cursor.next + 1);
        let reach = if is_exact {
            steering.scale * 0.01
        } else {
            radius * 0.5
        };
        let is_in_group = || {
            let settled = step.settled.get(&member.goal_group).unwrap_or(&0.0);
            left < (settled / PACKING).sqrt() + radius || stall > SETTLE_AFTER
        };
        let is_crowded_out = member.motion.is_goal_taken
            || member.motion.touches_arrived && is_in_group()
            || member.motion.has_company && left < radius && stall > 0.5;
        let is_there = left <= reach && is_on_last_leg;
        if !is_there && !is_crowded_out {
            return false;
        }
        // Only after the first step is an agent that the game moves really where it seems to be.
        if is_exact || step.count == 1 {
            steering.arrival = Some(if is_there { arrival } else { Arrival::Crowd });
        }
        if is_there && is_exact {
            (self.follower.position, member.motion.velocity) = (end, Vec2::ZERO);
        }
        true
    }

    fn head_for(&mut self, point: Vec3, left: f32, step: &Substep) {
        let (agent, steering) = (self.agent, &mut *self.steering);
        let flat = |point| step.navs[steering.map].plane().to_map(point).0;
        let (member, way) = (&mut steering.member, flat(point - self.follower.position));
        let mut speed = member.speed.min(left / step.seconds);
        if agent.acceleration.is_finite() {
            let after = (self.request_ref.path.as_ref())
                .and_then(|path| path.points().get(self.follower.cursor.next + 1));
            let at_bend = after.map_or(f32::INFINITY, |&after| {
                agent.cornering_speed(way, flat(after - point), steering.scale)
            });
            speed = speed.min(agent.speed_before(left, 0.0));
            speed = speed.min(agent.speed_before(way.length(), at_bend));
        }
        (member.preferred_velocity, member.goal) = (
            way.normalize_or_zero() * speed,
            self.request_ref.end().map(flat),
        );
        steering.stuck.note(member, left, step.seconds);
    }
}
