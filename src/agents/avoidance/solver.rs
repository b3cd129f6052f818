//! Choosing each member of a crowd a velocity, from what all of them did on the last step.
//!
//! A member first steers out of its neighbours' velocity obstacles, sharing the turn with them. It
//! then backs away from any that press on it with right of way, and inherits their rank, so that a
//! push passes through a crowd. Last, hard limits keep it out of walls and of its neighbours' cores.
//!
//! `dodgy_2d` is not used: it draws unseeded random numbers when agents coincide, allocates for each
//! agent, and, as ORCA does, leaves opposed crowds standing in a door.

use bevy::{
    math::Vec2,
    tasks::{ParallelSliceMut, TaskPool},
};
use smallvec::SmallVec;

use super::{
    agent::{AvoidanceAgent, Motion, RightOfWay},
    linear_program::{HalfPlane, nearest_allowed},
    priority_boost::CORNERED_AFTER,
    spatial_hash::SpatialHash,
    velocity_obstacle::sidestep,
};

/// Two members come no nearer than this share of their summed radii, unless the one ahead stops dead.
const SOFT_SEPARATION: f32 = 0.8;
/// They come no nearer than this whatever happens.
const HARD_SEPARATION: f32 = 0.55;
/// How near a member presses on one that must give way, as a share of their summed radii.
const PUSH_SEPARATION: f32 = 0.86;
/// Members at rest put up with this much, so that a packed crowd comes to a stop.
const REST_SEPARATION: f32 = 0.96;
/// Members this near count as touching.
const TOUCH: f32 = 1.1;
/// Members this near count as being in one queue or jam.
const QUEUE: f32 = 1.5;
/// How far a member looks, at least and at most, in its own radii.
const SIGHT: [f32; 2] = [2.0, 9.0];
/// A member looks as far as it takes to see about this many.
const COMPANY: usize = 7;
/// A member that oncoming traffic holds up bears right, and so do those behind it, each by this much
/// less. Whole crowds then slide past each other, where they would otherwise meet as two walls.
const VEER_FADE: f32 = 0.025;
/// The shares of its wish that a member in full veer adds to the right, and gives up ahead.
const VEER: Vec2 = Vec2::new(0.9, 0.3);
/// The share of its speed at which a member backs away from someone who was cornered.
const BACK_OFF: f32 = 0.7;
const MOST_NEIGHBOURS: usize = 40;

/// Everyone who avoids.
#[derive(Default)]
pub(super) struct Crowd {
    index: SpatialHash,
    joined: Vec<AvoidanceAgent>,
    walls: Vec<HalfPlane>,
    /// These two are in the index's order.
    members: Vec<AvoidanceAgent>,
    motions: Vec<Motion>,
}

/// What a member's neighbours ask of it.
struct Demands {
    swerve: Vec2,
    /// From those to whom it gives way.
    superiors: SmallVec<[HalfPlane; 16]>,
    /// From those who must give way to it, and have yet to.
    inferiors: SmallVec<[HalfPlane; 16]>,
    hard: SmallVec<[HalfPlane; 16]>,
}

impl Demands {
    /// The direction away from those who are pushing it.
    fn way_back(&self) -> Vec2 {
        let push = |half_plane: &HalfPlane| half_plane.toward * half_plane.most.min(0.0);
        self.superiors
            .iter()
            .map(push)
            .sum::<Vec2>()
            .normalize_or_zero()
    }
}

impl Crowd {
    pub fn clear(&mut self) {
        self.joined.clear();
        self.walls.clear();
    }

    /// Adds a member, and returns how many joined before it.
    pub fn join(&mut self, member: &AvoidanceAgent, walls: &[HalfPlane]) -> usize {
        let first = self.walls.len() as u32;
        self.walls.extend_from_slice(walls);
        let walls = [first, self.walls.len() as u32];
        self.joined.push(AvoidanceAgent { walls, ..*member });
        self.joined.len() - 1
    }

    /// Works out everyone's next motion. Each reads only the last step, so no result depends on the
    /// threads, and going in the index's order keeps neighbours in the cache.
    pub fn solve_all(&mut self, pool: &TaskPool, seconds: f32) {
        const BATCH: usize = 256;
        self.index
            .rebuild(self.joined.iter().map(|member| member.disc));
        self.members
            .resize(self.joined.len(), AvoidanceAgent::default());
        for (member, &place) in self.joined.iter().zip(self.index.places()) {
            self.members[place as usize] = *member;
        }
        let mut motions = std::mem::take(&mut self.motions);
        motions.resize(self.members.len(), Motion::default());
        motions.par_chunk_map_mut(pool, BATCH, |batch, motions| {
            for (place, motion) in (batch * BATCH..).zip(motions) {
                if self.members[place].right_of_way != RightOfWay::FIXED {
                    *motion = self.solve(place as u32, seconds, |velocity| velocity);
                }
            }
        });
        self.motions = motions;
    }

    /// The next motion of the member that joined `nth`.
    pub fn motion(&self, nth: usize) -> Motion {
        self.motions[self.index.places()[nth] as usize]
    }

    /// The same, where `restrain` changes the velocity that it would like before the hard limits do.
    pub fn restrained_motion(
        &self,
        nth: usize,
        seconds: f32,
        restrain: impl FnOnce(Vec2) -> Vec2,
    ) -> Motion {
        self.solve(self.index.places()[nth], seconds, restrain)
    }

    fn solve(&self, place: u32, seconds: f32, restrain: impl FnOnce(Vec2) -> Vec2) -> Motion {
        let own = &self.members[place as usize];
        let walls = &self.walls[own.walls[0] as usize..own.walls[1] as usize];
        // The time in which a gap is closed or opened: about that of walking one radius.
        let ease = (own.disc.radius / own.speed).max(seconds * 1.5);
        let mut demands = Demands {
            swerve: Vec2::ZERO,
            superiors: SmallVec::new(),
            inferiors: SmallVec::new(),
            hard: SmallVec::from_slice(walls),
        };
        let mut motion = self.look_round(place, walls, seconds, ease, &mut demands);

        let obey = |velocity, half_plane: &HalfPlane| half_plane.apply(velocity);
        // Its own wish could wedge it between a wall and the one who has claimed the way.
        let backs_off = own.goal.is_some() && motion.inherited.boost() > own.right_of_way.boost();
        let mut drive = match backs_off {
            true => demands.way_back() * (own.speed * BACK_OFF),
            false => (own.preferred_velocity + demands.swerve).clamp_length_max(own.speed),
        };
        for _ in 0..2 {
            drive = demands.superiors.iter().chain(walls).fold(drive, obey);
        }
        motion.drive = drive.clamp_length_max(own.speed);
        let mut velocity = demands.inferiors.iter().fold(motion.drive, obey);
        if motion.has_company && velocity.distance(own.preferred_velocity) > own.speed * 1e-4 {
            velocity = own.motion.velocity.lerp(velocity, seconds / ease);
            if own.goal.is_none() && velocity.length() < own.speed * 0.01 {
                velocity = Vec2::ZERO;
            }
        }
        let velocity = restrain(velocity.clamp_length_max(own.speed));
        motion.velocity = nearest_allowed(velocity, &demands.hard);
        motion
    }

    /// Fills in `demands`, and returns a motion that lacks only its velocities.
    #[inline]
    fn look_round(
        &self,
        place: u32,
        walls: &[HalfPlane],
        seconds: f32,
        ease: f32,
        demands: &mut Demands,
    ) -> Motion {
        let own = &self.members[place as usize];
        let (radius, effective_right_of_way) = (own.disc.radius, own.effective_right_of_way());
        let range = radius * (SIGHT[0] + own.motion.sight);
        let range = range.max(radius + own.speed * seconds * 2.0);
        let mut found = [0; MOST_NEIGHBOURS];
        let count = self.index.near(place as usize, range, &mut found);
        let widening = (COMPANY as f32 - count as f32).clamp(-4.0, 2.0) * 0.1;
        let mut motion = Motion {
            sight: (own.motion.sight + widening).clamp(0.0, SIGHT[1] - SIGHT[0]),
            stillness: own.motion.stillness,
            ..Motion::default()
        };
        let is_held_up = own.motion.velocity.dot(own.preferred_velocity)
            < 0.3 * own.preferred_velocity.length_squared();
        let mut veer = 0.0f32;
        let (haste, half_rate) = (ease.recip(), 0.5 / seconds);
        for &other_place in &found[..count] {
            let other = &self.members[other_place as usize];
            let apart = other.disc.centre - own.disc.centre;
            let (distance, span) = (apart.length(), radius + other.disc.radius);
            if (other.height - own.height).abs() > span {
                continue;
            }
            motion.has_company = true;
            let toward = match distance > span * 1e-4 {
                true => apart * distance.recip(),
                false => parting(place, other_place),
            };
            let is_leader = other.name == own.goal_group && own.goal.is_some();
            let is_follower = other.goal_group == own.name;
            let has_way = is_leader
                || other.effective_right_of_way() > effective_right_of_way && !is_follower;
            // On its way out of a corner, a swerve would only take it back in.
            let forces_way = !has_way && own.right_of_way.boost() > other.right_of_way.boost();
            if !is_follower && !is_leader && !forces_way {
                demands.swerve += sidestep(own, other, has_way, range, walls);
            }
            if distance < span * TOUCH {
                let covers = |goal: Vec2| goal.distance(other.disc.centre) < span;
                let will_not_budge =
                    other.right_of_way > own.right_of_way || own.motion.stillness > CORNERED_AFTER;
                let stays = other.goal.is_none() && will_not_budge;
                motion.is_goal_taken |= is_leader || stays && own.goal.is_some_and(covers);
                motion.touches_arrived |= other.is_settled && other.goal_group == own.goal_group;
            }
            let is_ahead = other.right_of_way > own.right_of_way
                || own.preferred_velocity.dot(other.preferred_velocity) > 0.0;
            if other.goal.is_some() && distance < span * QUEUE && is_ahead {
                motion.stillness = motion.stillness.min(other.motion.stillness);
            }

            if own.preferred_velocity.dot(toward) > own.speed * 0.3
                && other.goal.is_some()
                && !forces_way
            {
                let (agreement, full) = (
                    own.preferred_velocity.dot(other.preferred_velocity),
                    own.speed * other.speed,
                );
                if agreement > 0.7 * full && distance < span * 2.5 {
                    veer = veer.max(other.motion.veer - VEER_FADE);
                } else if is_held_up
                    && agreement < -0.3 * full
                    && distance < span * QUEUE
                    && other.goal_group != own.goal_group
                {
                    veer = 1.0;
                }
            }

            let gap = |share: f32| distance - span * share;
            let retreat = other.motion.velocity.dot(toward).max(0.0);
            let room =
                (gap(SOFT_SEPARATION) * half_rate + retreat).min(gap(HARD_SEPARATION) * half_rate);
            let pressure = other.motion.drive.dot(toward);
            let add = |half_planes: &mut SmallVec<_>, most: f32| {
                if most < own.speed {
                    half_planes.push(HalfPlane { toward, most });
                }
            };
            // Those who were put inside each other could never part if each held the other still.
            if gap(HARD_SEPARATION * 0.9) > 0.0 {
                add(&mut demands.hard, room.max(0.0));
            }
            if has_way && pressure < 0.0 {
                let most = gap(1.0) * haste + pressure;
                if let Some(right_of_way) = other
                    .effective_right_of_way()
                    .passed_on()
                    .filter(|_| most < 0.0)
                {
                    motion.inherited = motion.inherited.max(right_of_way);
                }
                add(&mut demands.superiors, most);
            } else if has_way {
                add(
                    &mut demands.superiors,
                    gap(REST_SEPARATION) * haste + retreat,
                );
            } else if own.goal.is_none() && other.effective_right_of_way() == effective_right_of_way
            {
                // Summed, since limits applied in turn would drift a packed crowd towards the last.
                demands.swerve += toward * (gap(REST_SEPARATION).min(0.0) * haste);
            } else {
                add(
                    &mut demands.inferiors,
                    gap(PUSH_SEPARATION) * haste + retreat,
                );
            }
        }
        motion.veer = own.motion.veer + (veer - own.motion.veer) * seconds * haste / 2.0;
        // Near its goal, it would only circle it.
        let is_far = |goal: Vec2| goal.distance_squared(own.disc.centre) > 36.0 * radius * radius;
        if motion.veer < VEER_FADE * 0.1 && veer == 0.0 || !own.goal.is_some_and(is_far) {
            motion.veer = 0.0;
        }
        demands.swerve -= (own.preferred_velocity.perp() * VEER.x
            + own.preferred_velocity * VEER.y)
            * motion.veer;
        motion
    }
}

/// A direction from one member to another on the very same spot. Theirs to it is the opposite.
fn parting(own: u32, other: u32) -> Vec2 {
    let bits =
        (own.min(other).wrapping_mul(0x9E37_79B9) ^ own.max(other)).wrapping_mul(0x85EB_CA6B);
    let direction = Vec2::new(f32::from(bits as i16), f32::from((bits >> 16) as i16));
    direction.normalize_or(Vec2::X) * if own < other { 1.0 } else { -1.0 }
}
