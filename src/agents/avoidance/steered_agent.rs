//! The beginning and the end of one steered agent's frame, and its move on each substep.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    Avoidance, Jammed, Steering,
    agent::{RightOfWay, SolverState},
    linear_program::nearest_allowed,
    solver::Crowd,
    steering::Role,
    substep::{Round, Substep},
};
use crate::{
    agents::{
        Arrival, Facing,
        data::AgentData,
        follow::{commit_to_edge, nearest_from_above},
        motion::{Milestone, Motion, PlannedMotion},
        remainder::Remainder,
        state::Locomotion,
        stuck::StuckDetector,
    },
    nav_graph::NavGraph,
    world::SpawnOrder,
};

/// The radius of an agent that gave none, in cells.
const DEFAULT_RADIUS: f32 = 0.35;
/// The least radius of any agent, in cells.
const MIN_RADIUS: f32 = 0.05;
/// How far an agent may stray from a network's edge, in its radii.
const TETHER_LENGTH: f32 = 3.0;
/// The farthest that an agent goes in one substep, in cells.
pub(super) const MAX_STRIDE: f32 = 0.45;
/// The most parts that one agent cuts a substep into.
const MAX_PARTS: f32 = 256.0;
/// Crowds jam when a stride is longer than this many radii, so a frame is cut into up to four for it.
const CROWDED_STRIDE: f32 = 0.4;

#[derive(QueryData)]
#[query_data(mutable)]
pub(in crate::agents) struct SteeredAgent {
    pub(super) agent: AgentData,
    avoidance: Option<&'static Avoidance>,
    is_jammed: Has<Jammed>,
    pub(super) steering: &'static mut Steering,
    pub(super) stuck: &'static StuckDetector,
    pub(super) order: &'static SpawnOrder,
    planned: &'static mut PlannedMotion,
    transform: &'static Transform,
    facing: Option<&'static Facing>,
}

impl SteeredAgentItem<'_, '_> {
    /// Its priority, unless it avoids no one.
    pub(super) fn priority(&self) -> Option<i16> {
        self.avoidance
            .map(|avoidance| avoidance.priority)
            .or(self.is_jammed.then_some(0))
    }

    /// Takes in the agent's position and path. `map` is its map, with that map's index in the frame.
    /// Returns how many substeps it would cut the frame into.
    pub(super) fn begin_frame(&mut self, map: Option<(usize, &NavGraph)>, seconds: f32) -> f32 {
        let was_present = self.steering.role != Role::Absent;
        self.steering.role = Role::Absent;
        self.steering.seconds_used = 0.0;
        self.steering.body.has_arrived = false;
        self.agent.follower.is_steered = false;
        self.agent.follower.touches_goal = self.steering.body.solver.is_goal_taken;
        // The game may turn one that is not under way.
        if self.facing.is_some() && (!was_present || self.steering.body.goal.is_none()) {
            self.steering.heading = None;
        }
        let (settings, locomotion) = (self.agent.settings, self.agent.locomotion());
        let is_external = locomotion == Locomotion::External;
        let takes_part =
            (is_external || locomotion == Locomotion::Steered) && settings.fault().is_none();
        let Some((map_index, nav)) = map.filter(|_| takes_part) else {
            return 0.0;
        };
        let position = if is_external && self.agent.state.traversal.is_some() {
            nav.project(self.agent.state.transform.position(self.transform))
        } else if is_external {
            self.agent.read_position(self.transform, nav)
        } else {
            self.agent.notice_displacement(self.transform, nav);
            self.agent.follower.position
        };
        if !position.is_finite() {
            return 0.0;
        }
        let moved = position - self.steering.frame_start;
        self.place_body(position, map_index, nav);
        self.check_home(is_external, seconds);
        if self.agent.has_new_path() || !was_present && self.agent.path().is_some() {
            self.begin_path(nav);
        }

        let radius = self.steering.body.disc.radius;
        if is_external || settings.speed == 0.0 || self.agent.state.traversal.is_some() {
            // A jump is no guide to where it will go next.
            let is_walk = was_present && seconds > 0.0 && moved.length() < radius * 2.0;
            self.stand_by(if is_walk {
                nav.plane().to_map(moved).0 / seconds
            } else {
                Vec2::ZERO
            });
            return 0.0;
        }
        let steering = &mut *self.steering;
        let has_neighbours = steering.body.solver.has_neighbours;
        steering.role = Role::Steered;
        self.planned.0 = Some(Motion::standing(&self.agent.follower));
        self.agent.follower.is_steered = has_neighbours || settings.has_momentum();
        if steering.heading.is_none() && settings.turn_rate.is_finite() {
            steering.heading = self.facing.and_then(|facing| {
                facing.direction(self.transform, &self.agent.state.transform, nav.plane())
            });
        }
        let is_at_rest = self.agent.path().is_none()
            && steering.body.solver.velocity == Vec2::ZERO
            && !steering.body.solver.is_in_traffic;
        // One at rest needs a substep only to find out whether it is pushed.
        let distance = if is_at_rest {
            (self.agent.top_speed() * seconds).min(radius * CROWDED_STRIDE)
        } else {
            // With momentum, it takes a while to come down to a speed that has just been lowered.
            self.agent
                .top_speed()
                .max(steering.body.solver.velocity.length())
                * seconds
        };
        let for_neighbours = if has_neighbours {
            (distance / (radius * CROWDED_STRIDE)).min(4.0)
        } else {
            0.0
        };
        for_neighbours.max(distance / (steering.scale * MAX_STRIDE))
    }

    #[inline]
    fn place_body(&mut self, position: Vec3, map_index: usize, nav: &NavGraph) {
        let (settings, steering) = (self.agent.settings, &mut *self.steering);
        let radius = match nav.resolution() {
            Some(cell) if settings.radius > 0.0 => settings.radius.max(cell * MIN_RADIUS),
            Some(cell) => cell * DEFAULT_RADIUS,
            None => {
                let guess = Some(settings.speed / 12.0).filter(|&guess| guess > 0.0);
                steering.assumed_radius = steering.assumed_radius.or(guess);
                let given = Some(settings.radius).filter(|&radius| radius > 0.0);
                given.or(steering.assumed_radius).unwrap_or(DEFAULT_RADIUS)
            }
        };
        steering.map = map_index;
        steering.scale = nav.resolution().unwrap_or(radius * TETHER_LENGTH);
        steering.frame_start = position;
        // A body's own position is all that it has.
        if self.agent.is_moved_by_game() {
            steering.remainder = default();
        }
        steering.start_remainder = steering.remainder;
        let body = &mut steering.body;
        (body.disc.centre, body.height) = nav.plane().to_map(position);
        body.walled_map = nav.has_thin_walls().then_some(map_index as u16);
        body.profile = self.agent.state.profile;
        body.disc.radius = radius;
        body.disc.layer = (map_index as u32) << 16 | nav.floor_of(position) as u32;
        body.id = self.agent.entity.to_bits();
        body.order = *self.order;
        body.has_arrived = self.agent.has_arrived();
        let claim = steering.home.as_ref().and_then(|home| home.claim());
        body.claim = claim.map(|place| nav.plane().to_map(place).0);
    }

    fn begin_path(&mut self, nav: &NavGraph) {
        let (steering, goal_group) = (&mut *self.steering, self.agent.goal_group(nav));
        let goal_version = self.agent.goal_version();
        let has_new_end = steering.body.goal_group != goal_group;
        let is_new_journey =
            self.agent.has_first_path() || has_new_end && steering.goal_version != goal_version;
        steering.goal_version = goal_version;
        steering.body.goal_group = goal_group;
        steering.corridor.begin_path();
        steering.home = None;
        steering.journey.retreat.clear();
        if is_new_journey {
            steering.boost = default();
            steering.journey = default();
            steering.was_crowded_out = false;
            self.agent.follower.detour = None;
        } else if has_new_end {
            // It goes on leaving out the places that are taken, or the next search would lead it back.
            steering.journey.free_end_searches = steering.journey.free_end_searches.min(1);
        }
    }

    /// Makes it something for the others to go round.
    fn stand_by(&mut self, velocity: Vec2) {
        self.steering.role = Role::Fixed;

        let body = &mut self.steering.body;
        body.right_of_way = RightOfWay::FIXED;
        body.goal = None;
        body.preferred_velocity = velocity;
        body.solver = SolverState::moving_at(velocity);
    }

    /// Leaves the rest of the frame to the follower that keeps exactly to the path.
    pub(super) fn hand_over(&mut self, nav: &NavGraph) {
        self.end_steering(nav);
        self.stand_by(Vec2::ZERO);
        self.steering.arrival = None;
        self.planned.0 = None;
    }

    /// Gets ready for the crowd's solver.
    pub(super) fn begin_substep(&mut self, round: Round) {
        let Some(substep) = round.substep_of(&self.steering) else {
            return;
        };
        let steering = &mut *self.steering;
        let is_alone = !steering.body.solver.has_neighbours && self.agent.path().is_some();
        let strides = self.agent.top_speed() * substep.seconds / (steering.scale * MAX_STRIDE);
        steering.parts = if is_alone && strides > 1.001 {
            strides.ceil().min(MAX_PARTS) as u32
        } else {
            1
        };
        let first = substep.part(0, steering.parts);
        self.prepare(&first);
    }

    /// Shows the others where it is, unless it avoids no one.
    #[inline]
    pub(super) fn join(&mut self, round: Round, crowd: &mut Crowd) {
        let avoids = self.priority().is_some() && self.steering.role != Role::Absent;
        let steering = &mut *self.steering;
        let substep = round.substep_of(steering);
        steering.body.seconds = substep.map_or(0.0, |substep| substep.seconds);
        if substep.is_none() && steering.role == Role::Steered {
            let plane = round.frame.nav(steering).plane();
            steering.body.disc.centre = plane.to_map(self.agent.follower.position).0;
        }
        steering.crowd_index =
            avoids.then(|| crowd.add(&steering.body, &steering.boundary.half_planes));
    }

    /// Moves as the solver says and then, while it has no one near, on by itself.
    pub(super) fn finish_substep(&mut self, round: Round, crowd: &Crowd) {
        let Some(substep) = round.substep_of(&self.steering) else {
            return;
        };
        let parts = self.steering.parts;
        self.advance(&substep.part(0, parts), crowd);
        let last_part = if self.steering.body.solver.has_neighbours {
            1
        } else {
            parts
        };
        for index in 1..last_part {
            let part = substep.part(index, parts);
            self.steering.crowd_index = None;
            self.prepare(&part);
            self.advance(&part, crowd);
        }
        if substep.is_last && self.steering.role == Role::Steered {
            self.end_frame(substep.nav(&self.steering), substep.frame_seconds);
        }
    }

    /// Moves by the velocity that its neighbours and the walls leave it.
    fn advance(&mut self, substep: &Substep, crowd: &Crowd) {
        if self.steering.role != Role::Steered {
            return;
        }
        let (settings, steering) = (self.agent.settings, &mut *self.steering);
        let body = &mut steering.body;
        let (last, to_aim) = (body.solver.velocity, steering.corridor.to_aim);
        let mut restrain = |wanted| {
            settings.restrain(wanted, last, &mut steering.heading, to_aim, substep.seconds)
        };
        body.solver = match steering.crowd_index {
            Some(index) if settings.has_momentum() => {
                crowd.restrained_result(index, substep.navs, substep.seconds, restrain)
            }
            Some(index) => crowd.result(index),
            None => SolverState::moving_at(nearest_allowed(
                restrain(body.preferred_velocity),
                &steering.boundary.half_planes,
            )),
        };

        // It is still on its goal when it says that it has arrived.
        if steering
            .arrival
            .is_some_and(|arrival| arrival != Arrival::Crowd)
        {
            body.solver.velocity = Vec2::ZERO;
        }
        let shift = body.solver.velocity * substep.seconds;
        let nav = substep.nav(steering);
        steering.note_slowdown(substep.seconds);
        if !self.agent.is_moved_by_game() {
            steering.seconds_used += substep.seconds;
        }
        if shift != Vec2::ZERO {
            match self.position_after(shift, nav) {
                Some((position, remainder)) => {
                    let ahead = (self.steering.corridor.to_aim - shift.length()).max(0.0);
                    let next_stride =
                        ahead.min(shift.length() * substep.frame_seconds / substep.seconds);
                    let stop = self.agent.stop_before_border(nav, position, next_stride);
                    self.agent.follower.position = stop.unwrap_or(position);
                    self.steering.remainder = remainder;
                }
                None => self.steering.body.solver.velocity = Vec2::ZERO,
            }
        }
        // The game moves it in a straight line, where several substeps may round a corner.
        let (start, position) = (self.steering.frame_start, self.agent.follower.position);
        let is_in_sight = || {
            self.agent
                .surface(nav)
                .is_some_and(|surface| surface.can_steer_to(start, position, f32::MAX))
        };
        if substep.is_first || !self.agent.is_moved_by_game() || is_in_sight() {
            self.steering.last_in_sight = position;
        }
    }

    /// Where `shift` takes it, unless an obstacle on a network is in the way.
    #[inline]
    fn position_after(&self, shift: Vec2, nav: &NavGraph) -> Option<(Vec3, Remainder)> {
        let (steering, plane) = (&*self.steering, nav.plane());
        let push_out = steering
            .boundary
            .push_out
            .clamp_length_max(shift.length() * 0.25);
        let shift = (shift + push_out).clamp_length_max(shift.length());
        let (mut remainder, body) = (steering.remainder, &steering.body);
        let from = plane.to_world(body.disc.centre, body.height);
        let level = remainder.add(from, plane.to_world(shift, 0.0));
        remainder.drop_if_negligible(from, steering.scale);
        let Some(edge) = steering.corridor.tether.filter(|_| nav.is_network()) else {
            return Some((nav.onto_slope([from, level]), remainder));
        };
        let to = plane.to_world(
            plane.to_map(level).0,
            plane.to_map(nearest_from_above(plane, edge, level)).1,
        );
        self.agent
            .surface(nav)?
            .is_centre_clear(self.agent.follower.position, to)
            .then_some((to, remainder))
    }

    /// Puts an agent that the game moves back where it really is.
    fn end_steering(&mut self, nav: &NavGraph) {
        if self.agent.is_moved_by_game() {
            self.agent.follower.position = self.steering.frame_start;
        }
        if nav.is_network() {
            commit_to_edge(&mut self.agent);
        }
    }

    fn end_frame(&mut self, nav: &NavGraph, seconds: f32) {
        let steering = &*self.steering;
        let moved = (steering.last_in_sight - steering.frame_start)
            + (*steering.remainder - *steering.start_remainder);
        if let Some(arrival) = self.steering.arrival {
            self.set_home(arrival);
        }
        self.end_steering(nav);
        self.planned.0 = Some(Motion {
            position: self.agent.follower.position,
            velocity: moved / seconds,
            milestone: self.steering.arrival.take().map(Milestone::End),
        });
    }
}
