//! What a steered agent would like to do on a substep: go on, or count as arrived.

use bevy::prelude::*;

use super::{
    agent::RightOfWay,
    steered_agent::{MAX_STRIDE, SteeredAgentItem, Substep},
    steering::Role,
};
use crate::{
    agents::{
        Arrival,
        follow::{Aim, SteeredFollower, nearest_from_above},
        stuck::ProgressSample,
        traversal::{Traversal, TraversalKind},
    },
    model::{NavPlane, Surface},
    nav_graph::NavGraph,
};

/// The share of the ground round a goal that those who have arrived there are taken to cover.
const PACKING: f32 = 0.6;
/// An agent that has got no nearer for this many seconds stops beside its goal group, however far out.
const GIVE_UP_AFTER: f32 = 2.5;

impl SteeredAgentItem<'_, '_> {
    /// Works out its preferred velocity, its right of way and its local boundary.
    pub(super) fn prepare(&mut self, substep: &Substep) {
        if self.steering.role != Role::Steered {
            return;
        }
        let (nav, position) = (
            substep.navs[self.steering.map],
            self.agent.follower.position,
        );
        let surface = self.agent.surface(nav);
        let Some(surface) = surface
            .as_deref()
            .filter(|surface| surface.is_passable(position))
        else {
            return self.hand_over(nav);
        };
        let steering = &mut *self.steering;
        let max_speed = nav
            .resolution()
            .map_or(f32::INFINITY, |cell| cell * MAX_STRIDE / substep.seconds);
        let body = &mut steering.body;
        (body.disc.centre, body.height) = nav.plane().to_map(position);
        body.speed = self.agent.settings.speed.min(max_speed);
        body.preferred_velocity = Vec2::ZERO;
        body.goal = None;
        steering.corridor.to_aim = f32::MAX;

        let mut wall_clearance = body.disc.radius;
        let mut still_to_go = None;
        match self.follow_path(surface, nav, substep.seconds) {
            Aim::Exact => return self.hand_over(nav),
            Aim::At {
                point,
                distance_left,
            } => {
                if let Some(beyond) = surface.beyond_pinch(position, point) {
                    self.hand_over(nav);
                    self.agent.state.traversal = Some(Traversal {
                        kind: TraversalKind::Squeeze,
                        from: position.into(),
                        to: beyond.into(),
                    });
                    return;
                }
                if !self.stops_here(distance_left, substep) {
                    self.head_for(point, distance_left, nav.plane(), substep.seconds);
                    self.note_progress(distance_left, substep.seconds);
                    still_to_go = Some(distance_left);
                }
                // The path of an agent with no radius may end right against a wall.
                wall_clearance =
                    wall_clearance.min(self.agent.settings.radius.max(distance_left / 2.0));
            }
            Aim::Nowhere => {
                let cursor = self.agent.follower.cursor;
                let has_ended = self
                    .agent
                    .path()
                    .is_some_and(|path| cursor.next >= path.points().len());
                if has_ended && cursor.is_on_path() && self.steering.arrival.is_none() {
                    self.steering.arrival = self.agent.arrival();
                }
            }
        }
        let steering = &mut *self.steering;
        let priority = self.avoidance.map_or(0, |avoidance| avoidance.priority);
        steering.body.right_of_way = RightOfWay::new(priority, steering.boost.level, still_to_go);
        if still_to_go.is_none() {
            steering.body.solver.waited = 0.0;
        }
        self.steering.boundary = default();
        if nav.is_network() {
            self.tether(
                position,
                still_to_go.is_none(),
                nav.plane(),
                substep.seconds,
            );
        } else {
            self.collect_walls(surface, position, wall_clearance, substep.seconds);
        }
    }

    #[inline]
    fn follow_path(&mut self, surface: &dyn Surface, nav: &NavGraph, seconds: f32) -> Aim {
        let steering = &mut *self.steering;
        let is_going = !self.agent.follower.cursor.is_waiting() && steering.arrival.is_none();
        let Some(path) = self.agent.path().filter(|_| is_going) else {
            return Aim::Nowhere;
        };
        let follower = SteeredFollower {
            surface,
            path,
            plane: nav.plane(),
            is_on_network: nav.is_network(),
            scale: steering.scale,
            radius: steering.body.disc.radius,
            stride: steering.body.speed * seconds,
            is_loose: self.agent.follower.is_steered || self.agent.is_moved_by_game(),
        };
        follower.aim(&mut self.agent, &mut steering.corridor, seconds)
    }

    #[inline]
    fn collect_walls(
        &mut self,
        surface: &dyn Surface,
        position: Vec3,
        clearance: f32,
        seconds: f32,
    ) {
        let steering = &mut *self.steering;
        // With momentum, it takes a while to come down to a speed that has just been lowered.
        let stride = steering
            .body
            .speed
            .max(steering.body.solver.velocity.length())
            * seconds;
        surface.boundary(position, clearance, stride, &mut |wall| {
            steering.boundary.add_wall(wall, seconds)
        });
    }

    /// Keeps it near its edge or, if it is idle and far from that, near where it is.
    fn tether(&mut self, position: Vec3, is_idle: bool, plane: NavPlane, seconds: f32) {
        let steering = &mut *self.steering;
        let (centre, scale) = (steering.body.disc.centre, steering.scale);
        let abreast = |edge| plane.to_map(nearest_from_above(plane, edge, position)).0;
        let tether = &mut steering.corridor.tether;
        tether.take_if(|edge| is_idle && abreast(*edge).distance(centre) > scale * 2.0);
        let anchor = abreast(*tether.get_or_insert([position; 2]));
        steering.boundary.add_tether(centre, anchor, scale, seconds);
    }

    /// Whether it is at its goal, or as near as others let it get. If so, notes how it has arrived.
    fn stops_here(&mut self, distance_left: f32, substep: &Substep) -> bool {
        let (Some(arrival), Some(path)) = (self.agent.arrival(), self.agent.path()) else {
            return false;
        };
        let steering = &mut *self.steering;
        let (body, stalled) = (&mut steering.body, self.stuck.since_nearer());
        let (radius, is_moved_by_game) = (body.disc.radius, self.agent.is_moved_by_game());
        let last = path.points().len() - 1;
        let reach = if is_moved_by_game {
            radius * 0.5
        } else {
            steering.scale * 0.01
        };
        let is_there = distance_left <= reach && self.agent.follower.cursor.next == last;
        let is_in_group = || {
            let area = substep.arrived_area.get(&body.goal_group).unwrap_or(&0.0);
            distance_left < (area / PACKING).sqrt() + radius || stalled > GIVE_UP_AFTER
        };
        let is_crowded_out = body.solver.is_goal_taken
            || body.solver.touches_arrived && is_in_group()
            || body.solver.has_neighbours && distance_left < radius && stalled > 0.5;
        if !is_there && !is_crowded_out {
            return false;
        }
        // Only on the first substep is an agent that the game moves really where it seems to be.
        if !is_moved_by_game || substep.number == 1 {
            steering.arrival = Some(if is_there { arrival } else { Arrival::Crowd });
        }
        if is_there && !is_moved_by_game {
            self.agent.follower.position = path.points()[last];
            body.solver.velocity = Vec2::ZERO;
        }
        true
    }

    fn head_for(&mut self, point: Vec3, distance_left: f32, plane: NavPlane, seconds: f32) {
        let (settings, steering) = (self.agent.settings, &mut *self.steering);
        let flat = |point| plane.to_map(point).0;
        let way = flat(point - self.agent.follower.position);
        let mut speed = steering.body.speed.min(distance_left / seconds);
        if settings.acceleration.is_finite() {
            let after = self
                .agent
                .path()
                .and_then(|path| path.points().get(self.agent.follower.cursor.next + 1));
            let at_bend = after.map_or(f32::INFINITY, |&after| {
                settings.cornering_speed(way, flat(after - point), steering.scale)
            });
            speed = speed.min(settings.speed_before(distance_left, 0.0));
            speed = speed.min(settings.speed_before(way.length(), at_bend));
        }
        steering.body.preferred_velocity = way.normalize_or_zero() * speed;
        steering.body.goal = self.agent.path_end().map(flat);
    }

    fn note_progress(&mut self, distance_left: f32, seconds: f32) {
        if self.avoidance.is_none() {
            return;
        }
        let steering = &mut *self.steering;
        let body = &mut steering.body;
        self.stuck.note(ProgressSample {
            position: self.agent.follower.position,
            distance_left,
            elapsed: seconds,
            // A slow agent is given the time that it needs.
            min_gain: body.disc.radius.min(body.speed * 0.25),
            min_move: body.disc.radius * 4.0,
        });
        body.solver.waited = self.stuck.since_moved();
        if steering.boost.note(body, seconds) {
            self.stuck.note_cornered();
        }
    }
}
