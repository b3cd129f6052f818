//! Choosing each agent of a crowd a velocity, from what all of them did on the last substep.
//!
//! An agent first steers out of its neighbours' velocity obstacles, sharing the turn with them. It
//! then backs away from any that press on it with right of way, and inherits their right of way, so that a
//! push passes through a crowd. Last, hard half-planes keep it out of walls and of its neighbours' cores.
//!
//! `dodgy_2d` is not used: it draws unseeded random numbers when agents coincide, allocates for each
//! agent, and, as ORCA does, leaves opposed crowds standing in a door.

use bevy::math::Vec2;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{
    agent::{AvoidanceAgent, SolverState},
    linear_program::{HalfPlane, nearest_allowed},
    parallel::map_batches,
    priority_boost::CORNERED_AFTER,
    spatial_hash::{Disc, SpatialHash},
    velocity_obstacle::sidestep,
};
use crate::nav_graph::NavGraph;

/// Two agents come no nearer than this share of their summed radii, unless the one ahead stops dead.
const SOFT_SEPARATION: f32 = 0.8;
/// They come no nearer than this whatever happens.
const HARD_SEPARATION: f32 = 0.55;
/// How near an agent presses on one that must give way, as a share of their summed radii.
const PUSH_SEPARATION: f32 = 0.86;
/// Agents at rest put up with this much, so that a packed crowd comes to a stop.
const REST_SEPARATION: f32 = 0.96;
/// How near two agents that are both under way come before one backs off, as a share of their summed
/// radii, and the share of the other's speed that it then allows for.
const FLOWING_SEPARATION: f32 = 0.9;
const FLOWING_PRESSURE: f32 = 0.3;
/// How many times in its reaction time an agent's velocity could change fully. More would make it jitter.
const RESPONSIVENESS: f32 = 2.5;
/// Agents this near count as touching.
const TOUCH: f32 = 1.1;
/// Agents this near count as being in one queue or jam.
const QUEUE: f32 = 1.5;
/// How far an agent looks, at least and at most, in its own radii.
const NEIGHBOUR_RANGE: [f32; 2] = [2.0, 9.0];
/// An agent looks as far as it takes to see about this many.
const WANTED_NEIGHBOURS: usize = 7;
/// An agent that oncoming traffic holds up bears right, and so do those behind it, each by this much
/// less. Whole crowds then slide past each other, where they would otherwise meet as two walls.
const VEER_FADE: f32 = 0.025;
/// The shares of its preferred velocity that an agent in full veer adds to the right, and gives up ahead.
const VEER: Vec2 = Vec2::new(0.9, 0.3);
/// The share of its speed at which an agent backs away from someone who was cornered.
const BACK_OFF: f32 = 0.7;
const MAX_NEIGHBOURS: usize = 40;

/// The maps of a frame, by index.
type Navs<'a> = &'a [Option<&'a NavGraph>];

/// Everyone who avoids.
#[derive(Default)]
pub(super) struct Crowd {
    hash: SpatialHash,
    added: Vec<AvoidanceAgent>,
    /// Theirs, kept apart so that the hash reads less memory.
    discs: Vec<Disc>,
    walls: Vec<HalfPlane>,
    /// These two are in the hash's order.
    sorted: Vec<AvoidanceAgent>,
    results: Vec<SolverState>,
}

/// What an agent's neighbours ask of it.
struct Constraints {
    sidestep: Vec2,
    /// From those to whom it gives way.
    yielded_to: SmallVec<[HalfPlane; 16]>,
    /// From those who must give way to it, and have yet to.
    yielding: SmallVec<[HalfPlane; 16]>,
    hard: SmallVec<[HalfPlane; 16]>,
    /// Whether it is held up and being pushed, with no room to step aside.
    is_wedged: bool,
}

impl Constraints {
    /// The direction away from those who are pushing it.
    fn way_back(&self) -> Vec2 {
        let push = |half_plane: &HalfPlane| half_plane.toward * half_plane.max_speed.min(0.0);
        self.yielded_to
            .iter()
            .map(push)
            .sum::<Vec2>()
            .normalize_or_zero()
    }
}

impl Crowd {
    pub fn clear(&mut self) {
        self.added.clear();
        self.discs.clear();
        self.walls.clear();
    }

    /// Adds an agent, and returns how many joined before it.
    pub fn add(&mut self, agent: &AvoidanceAgent, walls: &[HalfPlane]) -> usize {
        let first = self.walls.len() as u32;
        self.walls.extend_from_slice(walls);
        let walls = [first, self.walls.len() as u32];
        self.added.push(AvoidanceAgent { walls, ..*agent });
        self.discs.push(agent.disc);
        self.added.len() - 1
    }

    /// Works out everyone's next result. Each reads only the last substep, so no result depends on the
    /// threads, and going in the hash's order keeps neighbours in the cache.
    pub fn solve_all(&mut self, navs: Navs) {
        let key = |index: usize| self.added[index].order;
        self.hash.rebuild(self.discs.iter().copied(), key);
        self.sorted
            .resize(self.added.len(), AvoidanceAgent::default());
        map_batches(&mut self.sorted, |first, sorted| {
            for (place, agent) in (first..).zip(sorted) {
                *agent = self.added[self.hash.index_at(place)];
            }
        });
        let mut results = std::mem::take(&mut self.results);
        results.resize(self.sorted.len(), SolverState::default());
        map_batches(&mut results, |first, results| {
            for (place, result) in (first..).zip(results) {
                let seconds = self.sorted[place].seconds;
                if seconds > 0.0 {
                    *result = self.solve(place as u32, navs, seconds, |velocity| velocity);
                }
            }
        });
        self.results = results;
    }

    /// The ids of those who could come into the view of any of `movers` within `seconds`. Each mover is
    /// given by the index that it joined at.
    pub fn ids_near(&self, movers: impl Iterator<Item = usize>, seconds: f32) -> FxHashSet<u64> {
        let (mut found, mut ids) = (vec![0; self.sorted.len()], FxHashSet::default());
        for index in movers {
            let mover = &self.added[index];
            let range = mover.disc.radius * NEIGHBOUR_RANGE[1] + mover.speed * seconds * 2.0;
            let count = self
                .hash
                .near(self.hash.places()[index] as usize, range, &mut found);
            ids.extend(
                found[..count]
                    .iter()
                    .map(|&place| self.sorted[place as usize].id),
            );
        }
        ids
    }

    /// The next result of the agent that joined at `index`.
    pub fn result(&self, index: usize) -> SolverState {
        self.results[self.hash.places()[index] as usize]
    }

    /// The same, where `restrain` changes the velocity that it would like before the hard half-planes do.
    pub fn restrained_result(
        &self,
        index: usize,
        navs: Navs,
        seconds: f32,
        restrain: impl FnOnce(Vec2) -> Vec2,
    ) -> SolverState {
        self.solve(self.hash.places()[index], navs, seconds, restrain)
    }

    fn solve(
        &self,
        place: u32,
        navs: Navs,
        seconds: f32,
        restrain: impl FnOnce(Vec2) -> Vec2,
    ) -> SolverState {
        let own = &self.sorted[place as usize];
        let walls = &self.walls[own.walls[0] as usize..own.walls[1] as usize];
        // The time in which a gap is closed or opened: about that of walking one radius.
        let reaction_time = (own.disc.radius / own.speed).max(seconds * 1.5);
        let mut constraints = Constraints {
            sidestep: Vec2::ZERO,
            yielded_to: SmallVec::new(),
            yielding: SmallVec::new(),
            hard: SmallVec::from_slice(walls),
            is_wedged: false,
        };
        let mut result =
            self.gather_constraints(place, navs, walls, seconds, reaction_time, &mut constraints);

        let obey = |velocity, half_plane: &HalfPlane| half_plane.apply(velocity);
        // Its own preferred velocity could wedge it between a wall and the one who has claimed the way.
        let backs_off = constraints.is_wedged
            || own.goal.is_some() && result.inherited.boost() > own.right_of_way.boost();
        let mut intended_velocity = match backs_off {
            true => constraints.way_back() * (own.speed * BACK_OFF),
            false => (own.preferred_velocity + constraints.sidestep).clamp_length_max(own.speed),
        };
        for _ in 0..2 {
            intended_velocity = constraints
                .yielded_to
                .iter()
                .chain(walls)
                .fold(intended_velocity, obey);
        }
        result.intended_velocity = intended_velocity.clamp_length_max(own.speed);
        let mut velocity = constraints
            .yielding
            .iter()
            .fold(result.intended_velocity, obey);
        if result.has_neighbours && velocity.distance(own.preferred_velocity) > own.speed * 1e-4 {
            velocity = own.solver.velocity.lerp(
                velocity,
                (seconds * RESPONSIVENESS / reaction_time).min(1.0),
            );
            if own.goal.is_none() && velocity.length() < own.speed * 0.01 {
                velocity = Vec2::ZERO;
            }
        }
        let velocity = restrain(velocity.clamp_length_max(own.speed));
        result.velocity = nearest_allowed(velocity, &constraints.hard);
        result
    }

    /// Fills in `constraints`, and returns a result that lacks only its velocities.
    #[inline]
    fn gather_constraints(
        &self,
        place: u32,
        navs: Navs,
        walls: &[HalfPlane],
        seconds: f32,
        reaction_time: f32,
        constraints: &mut Constraints,
    ) -> SolverState {
        let own = &self.sorted[place as usize];
        let (radius, effective_right_of_way) = (own.disc.radius, own.effective_right_of_way());
        let range = radius * (NEIGHBOUR_RANGE[0] + own.solver.extra_range);
        let range = range.max(radius + own.speed * seconds * 2.0);
        let mut found = [0; MAX_NEIGHBOURS];
        let count = self.hash.near(place as usize, range, &mut found);
        let widening = (WANTED_NEIGHBOURS as f32 - count as f32).clamp(-4.0, 2.0) * 0.1;
        let mut result = SolverState {
            extra_range: (own.solver.extra_range + widening)
                .clamp(0.0, NEIGHBOUR_RANGE[1] - NEIGHBOUR_RANGE[0]),
            waited: own.solver.waited,
            ..SolverState::default()
        };
        let is_held_up = own.solver.velocity.dot(own.preferred_velocity)
            < 0.3 * own.preferred_velocity.length_squared();
        let mut veer = 0.0f32;
        let (reaction_rate, half_rate) = (reaction_time.recip(), 0.5 / seconds);
        let walled_map = own.walled_map.and_then(|index| navs[usize::from(index)]);
        for &other_place in &found[..count] {
            let other = &self.sorted[other_place as usize];
            let apart = other.disc.centre - own.disc.centre;
            let (distance, radii) = (apart.length(), radius + other.disc.radius);
            if (other.height - own.height).abs() > radii
                || walled_map.is_some_and(|nav| own.is_walled_off(other, nav))
            {
                continue;
            }
            result.has_neighbours = true;
            result.is_in_traffic |= other.goal.is_some();
            let toward = match distance > radii * 1e-4 {
                true => apart * distance.recip(),
                false => separating_direction(place, other_place),
            };
            let is_leader = other.id == own.goal_group && own.goal.is_some();
            let is_follower = other.goal_group == own.id;
            let is_single_file = own.is_in_single_file(other);
            let is_outranked = is_single_file
                .then(|| own.is_behind(other, toward))
                .flatten()
                .unwrap_or(other.effective_right_of_way() > effective_right_of_way);
            let must_yield = is_leader
                || other.holds_place_against(own)
                || is_outranked && !is_follower && !own.holds_place_against(other);
            // On its way out of a corner, a sidestep would only take it back in.
            let forces_way = is_single_file
                || !must_yield && own.right_of_way.boost() > other.right_of_way.boost();
            if !is_follower && !is_leader && !forces_way {
                constraints.sidestep += sidestep(own, other, must_yield, range, walls);
            }
            if other.claim.is_some() && other.goal_group == own.goal_group {
                result.is_goal_taken |= other.claim == own.goal;
            }
            if distance < radii * TOUCH {
                let covers = |goal: Vec2| goal.distance(other.disc.centre) < radii;
                let will_not_budge =
                    other.right_of_way > own.right_of_way || own.solver.waited > CORNERED_AFTER;
                let came_first = other.has_arrived && other.goal_group == own.goal_group;
                let stays = came_first || other.goal.is_none() && will_not_budge;
                result.is_goal_taken |= is_leader || stays && own.goal.is_some_and(covers);
                result.touches_arrived |= came_first;
            }
            if distance < radii * QUEUE
                && own.preferred_velocity.dot(toward) > 0.0
                && other.preferred_velocity.dot(toward) <= 0.0
            {
                result.blocker_radius = result.blocker_radius.max(other.disc.radius);
            }
            let is_ahead = other.right_of_way > own.right_of_way
                || own.preferred_velocity.dot(other.preferred_velocity) > 0.0;
            if other.goal.is_some() && distance < radii * QUEUE && is_ahead {
                result.waited = result.waited.min(other.solver.waited);
            }

            if own.preferred_velocity.dot(toward) > own.speed * 0.3
                && other.goal.is_some()
                && !forces_way
            {
                let (agreement, full) = (
                    own.preferred_velocity.dot(other.preferred_velocity),
                    own.speed * other.speed,
                );
                if agreement > 0.7 * full && distance < radii * 2.5 {
                    veer = veer.max(other.solver.veer - VEER_FADE);
                } else if is_held_up
                    && agreement < -0.3 * full
                    && distance < radii * QUEUE
                    && other.goal_group != own.goal_group
                {
                    veer = 1.0;
                }
            }

            let gap = |share: f32| distance - radii * share;
            let retreat = other.solver.velocity.dot(toward).max(0.0);
            let room =
                (gap(SOFT_SEPARATION) * half_rate + retreat).min(gap(HARD_SEPARATION) * half_rate);
            let pressure = other.solver.intended_velocity.dot(toward);
            let add = |half_planes: &mut SmallVec<_>, max_speed: f32| {
                if max_speed < own.speed {
                    half_planes.push(HalfPlane { toward, max_speed });
                }
            };
            // Those who were put inside each other could never part if each held the other still.
            if gap(HARD_SEPARATION * 0.9) > 0.0 {
                add(&mut constraints.hard, room.max(0.0));
            }
            if must_yield && pressure < 0.0 {
                // Two that are both under way will sidestep each other, and backing off would only slow them.
                let max_speed = match own.is_flowing() && other.is_flowing() {
                    true => gap(FLOWING_SEPARATION) * reaction_rate + pressure * FLOWING_PRESSURE,
                    false => gap(1.0) * reaction_rate + pressure,
                };
                if let Some(right_of_way) = other
                    .effective_right_of_way()
                    .passed_on()
                    .filter(|_| max_speed < 0.0)
                {
                    result.inherited = result.inherited.max(right_of_way);
                }
                constraints.is_wedged |= is_single_file
                    && is_held_up
                    && max_speed < 0.0
                    && own.preferred_velocity.dot(toward) > 0.0;
                add(&mut constraints.yielded_to, max_speed);
            } else if must_yield {
                add(
                    &mut constraints.yielded_to,
                    gap(REST_SEPARATION) * reaction_rate + retreat,
                );
            } else if own.goal.is_none() && other.effective_right_of_way() == effective_right_of_way
            {
                // Summed, since half-planes applied in turn would drift a packed crowd towards the last.
                constraints.sidestep += toward * (gap(REST_SEPARATION).min(0.0) * reaction_rate);
            } else {
                add(
                    &mut constraints.yielding,
                    gap(PUSH_SEPARATION) * reaction_rate + retreat,
                );
            }
        }
        result.veer = own.solver.veer + (veer - own.solver.veer) * seconds * reaction_rate / 2.0;
        // Near its goal, it would only circle it.
        let is_far = |goal: Vec2| goal.distance_squared(own.disc.centre) > 36.0 * radius * radius;
        if result.veer < VEER_FADE * 0.1 && veer == 0.0 || !own.goal.is_some_and(is_far) {
            result.veer = 0.0;
        }
        constraints.sidestep -= (own.preferred_velocity.perp() * VEER.x
            + own.preferred_velocity * VEER.y)
            * result.veer;
        result
    }
}

/// A direction from one agent to another on the very same spot. Theirs to it is the opposite.
fn separating_direction(own: u32, other: u32) -> Vec2 {
    let bits =
        (own.min(other).wrapping_mul(0x9E37_79B9) ^ own.max(other)).wrapping_mul(0x85EB_CA6B);
    let direction = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16));
    direction.normalize_or(Vec2::X) * if own < other { 1.0 } else { -1.0 }
}
