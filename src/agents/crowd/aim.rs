//! What a freely steering agent would like to do on a step: go on, or count as arrived.

use bevy::prelude::*;

use super::{
    driver::{DriverItem, LONGEST_STRIDE, Step},
    member::Rank,
    pilot::{Aim, Pilot, foot_on},
    steering::Role,
    walls::{Walls, beyond_pinch},
};
use crate::{
    agents::{
        AgentMode, Arrival,
        body::{Commitment, Means},
    },
    route::Footing,
};

/// The share of the ground round a goal that those who have settled there are taken to cover.
const PACKING: f32 = 0.6;
/// An agent that has got no nearer for this many seconds settles beside its party, however far out.
const SETTLE_AFTER: f32 = 2.5;

impl DriverItem<'_, '_> {
    /// Works out the velocity that it would like, and what the walls allow.
    pub(super) fn aim(&mut self, step: &Step) {
        if self.steering.role != Role::Driven {
            return;
        }
        let (nav, position) = (step.navs[self.steering.map], self.rider.position);
        let footing = self
            .order
            .footing(self.entity, &self.rider, &self.body, nav);
        let Some(footing) = footing.filter(|footing| match footing {
            Footing::Grid(ground) => {
                (ground.grid.cell_at(position)).is_some_and(|at| ground.rate(at) > 0)
            }
            Footing::Graph(_) => true,
        }) else {
            return self.hand_over(nav);
        };
        let (steering, plane) = (&mut *self.steering, nav.plane());
        let (member, scale) = (&mut steering.member, steering.scale);
        (member.disc.centre, member.height) = plane.to_map(position);
        member.speed = match footing {
            Footing::Grid(_) => self.agent.speed.min(scale * LONGEST_STRIDE / step.seconds),
            Footing::Graph(_) => self.agent.speed,
        };
        (member.wish, member.goal, steering.course.to_aim) = (Vec2::ZERO, None, f32::MAX);
        let (mut radius, stride) = (member.disc.radius, member.speed * step.seconds);

        let is_going = !self.rider.must_wait && steering.arrival.is_none();
        let path = self.order.path.as_deref().filter(|_| is_going);
        let aim = path.map_or(Aim::Nowhere, |path| {
            let mut pilot = Pilot {
                is_loose: self.rider.is_jostled || self.agent.mode == AgentMode::Velocity,
                rider: &mut self.rider,
                course: &mut steering.course,
                footing: &footing,
                path,
                plane,
                scale,
                radius,
                stride,
            };
            pilot.aim(step.seconds)
        });
        let mut distance_left = None;
        match aim {
            Aim::Exact => return self.hand_over(nav),
            Aim::At(point, left) => {
                if let Footing::Grid(ground) = &footing
                    && let Some(point) = beyond_pinch(ground, position, point)
                {
                    self.body.commitment = Some(Commitment {
                        place: point.into(),
                        point,
                        means: Means::Squeeze,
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
                let has_ended = path.is_some_and(|path| self.rider.next >= path.points().len());
                if has_ended && !self.rider.is_adrift {
                    self.steering.arrival = self.order.arrival();
                }
            }
        }

        let steering = &mut *self.steering;
        let priority = self.avoidance.map_or(0, |avoidance| avoidance.priority);
        steering.member.rank = Rank::new(priority, steering.watch.claim.level, distance_left);
        if distance_left.is_none() {
            steering.member.motion.stillness = 0.0;
        }
        steering.walls = Walls::default();
        if let Footing::Grid(ground) = &footing {
            // With momentum, it takes a while to come down to a speed that has just been lowered.
            let stride = stride.max(steering.member.motion.velocity.length() * step.seconds);
            (steering.walls).survey(ground, position, radius, stride, step.seconds);
        } else {
            let foot = |lane| plane.to_map(foot_on(plane, lane, position)).0;
            let (lane, centre) = (&mut steering.course.lane, steering.member.disc.centre);
            lane.take_if(|lane| {
                distance_left.is_none() && foot(*lane).distance(centre) > scale * 2.0
            });
            let anchor = foot(*lane.get_or_insert([position; 2]));
            steering.walls.tether(centre, anchor, scale, step.seconds);
        }
    }

    /// Whether, with `left` to go, it should stop here.
    fn arrives(&mut self, left: f32, step: &Step) -> bool {
        let (Some(arrival), Some(end)) = (self.order.arrival(), self.order.end()) else {
            return false;
        };
        let steering = &mut *self.steering;
        let (member, stall) = (&mut steering.member, steering.watch.stall);
        let (radius, is_exact) = (member.disc.radius, self.agent.mode == AgentMode::Transform);
        let is_on_last_leg =
            self.order.path.as_ref().map(|path| path.points().len()) == Some(self.rider.next + 1);
        let reach = if is_exact {
            steering.scale * 0.01
        } else {
            radius * 0.5
        };
        let is_in_party = || {
            let settled = step.settled.get(&member.party).unwrap_or(&0.0);
            left < (settled / PACKING).sqrt() + radius || stall > SETTLE_AFTER
        };
        let is_crowded_out = member.motion.is_goal_taken
            || member.motion.meets_party && is_in_party()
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
            (self.rider.position, member.motion.velocity) = (end, Vec2::ZERO);
        }
        true
    }

    fn head_for(&mut self, point: Vec3, left: f32, step: &Step) {
        let (agent, steering) = (self.agent, &mut *self.steering);
        let flat = |point| step.navs[steering.map].plane().to_map(point).0;
        let (member, way) = (&mut steering.member, flat(point - self.rider.position));
        let mut speed = member.speed.min(left / step.seconds);
        if agent.acceleration.is_finite() {
            let after =
                (self.order.path.as_ref()).and_then(|path| path.points().get(self.rider.next + 1));
            let at_bend = after.map_or(f32::INFINITY, |&after| {
                agent.cornering_speed(way, flat(after - point), steering.scale)
            });
            speed = speed.min(agent.speed_before(left, 0.0));
            speed = speed.min(agent.speed_before(way.length(), at_bend));
        }
        (member.wish, member.goal) = (way.normalize_or_zero() * speed, self.order.end().map(flat));
        steering.watch.note(member, left, step.seconds);
    }
}
