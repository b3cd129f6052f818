//! What a steered agent would like to do on a substep: go on, or count as arrived.

use bevy::prelude::*;

use super::{
    agent::RightOfWay,
    steered_agent::{MAX_STRIDE, SteeredAgentItem},
    steering::Role,
    substep::Substep,
};
use crate::{
    agents::{
        follow::{Aim, SteeredFollower, nearest_from_above},
        traversal::{Traversal, TraversalKind},
    },
    model::{NavPlane, Surface},
    nav_graph::NavGraph,
};

/// An agent that is alone, and has come no nearer for this many seconds, steers over any ground.
const ANY_GROUND_AFTER: f32 = 1.0;

impl SteeredAgentItem<'_, '_> {
    /// Works out its preferred velocity, its right of way and its local boundary.
    pub(super) fn prepare(&mut self, substep: &Substep) {
        if self.steering.role != Role::Steered {
            return;
        }
        let (nav, position) = (substep.nav(&self.steering), self.agent.follower.position);
        let mut surface = self.agent.surface(nav);
        let Some(surface) = surface
            .as_deref_mut()
            .filter(|surface| surface.is_passable(position))
        else {
            return self.hand_over(nav);
        };
        self.keep_off_expensive_ground(surface);
        self.agent.update_pace(nav);
        let surface = &*surface;
        let steering = &mut *self.steering;
        let max_speed = nav
            .resolution()
            .map_or(f32::INFINITY, |cell| cell * MAX_STRIDE / substep.seconds);
        let body = &mut steering.body;
        (body.disc.centre, body.height) = nav.plane().to_map(position);
        body.speed = self.agent.speed().min(max_speed);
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
                    self.head_for(point, distance_left, nav, substep.seconds);
                    self.note_wait(substep.seconds);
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
                still_to_go =
                    (self.retreat(surface, substep)).or_else(|| self.head_home(surface, substep));
            }
        }
        let priority = self.priority().unwrap_or(0);
        let steering = &mut *self.steering;
        steering.body.right_of_way = RightOfWay::new(priority, steering.boost.level, still_to_go);
        if still_to_go.is_none() {
            steering.body.solver.waited = 0.0;
        }
        self.give_way(substep.seconds);
        self.steering.boundary = default();
        if nav.is_network() {
            self.tether(
                position,
                still_to_go.is_none(),
                nav.plane(),
                substep.seconds,
            );
        } else {
            // Such a path goes right round corners, and through any gap that fits the radius it was found for.
            if !nav.paths_keep_to_nodes() {
                wall_clearance = wall_clearance.min(self.agent.settings.radius);
            }
            self.collect_walls(surface, position, wall_clearance, substep.seconds);
            let steering = &mut *self.steering;
            steering.is_against_wall = steering
                .boundary
                .holds_back(steering.body.preferred_velocity);
        }
    }

    #[inline]
    fn keep_off_expensive_ground(&mut self, surface: &mut dyn Surface) {
        let (path, follower) = (self.agent.path(), &*self.agent.follower);
        // Its path may pass between two patches of such ground with no room to spare.
        let is_held_by_ground = path.is_some()
            && !self.steering.body.solver.has_neighbours
            && self.stuck.since_nearer() > ANY_GROUND_AFTER;
        if !is_held_by_ground {
            surface.limit_ground_cost(self.steering.corridor.ground_cost_limit(
                surface,
                path,
                follower.cursor.next,
                follower.position,
            ));
        }
    }

    #[inline]
    fn follow_path(&mut self, surface: &dyn Surface, nav: &NavGraph, seconds: f32) -> Aim {
        let avoids = self.priority().is_some();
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
            touches_corners: !nav.paths_keep_to_nodes()
                && self.agent.settings.radius < steering.body.disc.radius,
            scale: steering.scale,
            radius: steering.body.disc.radius,
            stride: steering.body.speed * seconds,
            is_loose: self.agent.follower.is_steered || self.agent.is_moved_by_game(),
            is_against_wall: steering.is_against_wall,
            // A shortcut would lead back into what the path goes round.
            takes_shortcuts: avoids && !path.is_detour,
            held_up_for: (steering.body.solver.has_neighbours).then(|| self.stuck.since_nearer()),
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

    pub(super) fn head_for(
        &mut self,
        point: Vec3,
        distance_left: f32,
        nav: &NavGraph,
        seconds: f32,
    ) {
        let (settings, steering) = (self.agent.settings, &mut *self.steering);
        let flat = |point| nav.plane().to_map(point).0;
        let way = flat(point - self.agent.follower.position);
        let mut speed = steering.body.speed.min(distance_left / seconds);
        if steering.journey.is_waiting_for_end {
            speed = 0.0;
        }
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
            speed = speed.min(self.agent.speed_before_slow_ground(nav, point));
        }
        steering.body.preferred_velocity = way.normalize_or_zero() * speed;
        steering.body.goal = self.agent.path_end().map(flat);
    }

    fn note_wait(&mut self, seconds: f32) {
        let steering = &mut *self.steering;
        let body = &mut steering.body;
        body.solver.waited = (body.solver.waited + seconds).min(self.stuck.since_moved());
        steering.boost.note(body, seconds);
    }
}
