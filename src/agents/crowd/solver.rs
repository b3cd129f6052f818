//! Choosing each member of a crowd a velocity, from what all of them did on the last step.
//!
//! A member first steers out of its neighbours' velocity obstacles, sharing the turn with them. It
//! then backs away from any that press on it with right of way, and inherits their rank, so that a
//! push passes through a crowd. Last, hard limits keep it out of walls and of its neighbours' cores.
//!
//! `dodgy_2d` is not used: it draws unseeded random numbers when agents coincide, allocates for each
//! agent, and, as ORCA does, leaves opposed crowds standing in a door.

use bevy::math::Vec2;
use smallvec::SmallVec;

use super::{
    dodge::dodge,
    index::{Disc, Index},
    limits::{Limit, nearest_allowed},
};

/// Two members come no nearer than this share of their summed radii, unless the one ahead stops dead.
const CORE: f32 = 0.8;
/// They come no nearer than this whatever happens.
const PITH: f32 = 0.55;
/// How near a member presses on one that must give way, as a share of their summed radii.
const PRESS: f32 = 0.86;
/// Members at rest put up with this much, so that a packed crowd comes to a stop.
const SNUG: f32 = 0.96;
/// Members this near count as touching.
const TOUCH: f32 = 1.1;
/// How far a member looks, at least and at most, in its own radii.
const SIGHT: [f32; 2] = [2.0, 9.0];
/// A member looks as far as it takes to see about this many.
const COMPANY: usize = 7;
const MOST_NEIGHBOURS: usize = 40;

/// Who gives way to whom: the lower to the higher.
///
/// Of two equals on the move, the one with less far to go leads. Giving way only widens that
/// difference, so no two members take turns at pushing each other back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

impl Rank {
    /// Of a member that cannot be moved.
    pub const FIXED: Self = Self(u64::MAX << 8 | Self::HOPS);
    /// How many members a push passes through.
    const HOPS: u64 = 12;

    pub fn new(priority: i16, distance_left: Option<f32>) -> Self {
        let urgency = distance_left.map_or(0, |left| u64::from(!left.to_bits()) << 8 | Self::HOPS);
        Self(u64::from(priority.cast_unsigned() ^ 0x8000) << 40 | urgency)
    }

    fn passed_on(self) -> Option<Self> {
        (self.0 & 0xFF > 0).then(|| Self(self.0 - 1))
    }
}

/// What a member carries from one step to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    pub velocity: Vec2,
    /// The velocity that it would have if those of lower rank were out of its way.
    pub drive: Vec2,
    /// The rank of whoever is pushing it.
    inherited: Rank,
    /// How far it looks beyond the least, in its own radii.
    sight: f32,
    /// Whether anyone is near.
    pub has_company: bool,
    /// Whether it touches a member of its party who has arrived.
    pub meets_party: bool,
    /// Whether it touches the one whom it follows, or one who is on its goal and will not make room.
    pub is_goal_taken: bool,
    /// The seconds since it, or anyone that it is queueing with, last got anywhere.
    pub stillness: f32,
}

impl Motion {
    /// Of a member that something else moves.
    pub fn observed(velocity: Vec2) -> Self {
        Self {
            velocity,
            drive: velocity,
            ..Self::default()
        }
    }
}

/// An agent, as its neighbours see it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    pub disc: Disc,
    pub height: f32,
    pub speed: f32,
    pub wish: Vec2,
    /// Where it will stop, while it is on its way.
    pub goal: Option<Vec2>,
    pub rank: Rank,
    pub name: u64,
    /// Shared by those who have one goal. Those who follow a member have its name.
    pub party: u64,
    pub is_settled: bool,
    pub motion: Motion,
}

impl Member {
    fn standing(&self) -> Rank {
        self.rank.max(self.motion.inherited)
    }
}

/// Everyone who avoids, in the order of an index.
#[derive(Default)]
pub(super) struct Crowd {
    index: Index,
    members: Vec<Member>,
}

/// What a member's neighbours ask of it.
struct Demands {
    swerve: Vec2,
    /// From those to whom it gives way.
    superiors: SmallVec<[Limit; 16]>,
    /// From those who must give way to it, and have yet to.
    inferiors: SmallVec<[Limit; 16]>,
    hard: SmallVec<[Limit; 16]>,
}

impl Crowd {
    pub fn gather(&mut self, members: &[Member]) {
        self.index.rebuild(members.iter().map(|member| member.disc));
        self.members.resize(members.len(), Member::default());
        for (member, &place) in members.iter().zip(self.index.places()) {
            self.members[place as usize] = *member;
        }
    }

    /// The next motion of the member that was gathered `nth`. `restrain` may change the velocity that
    /// it would like, before the hard limits do.
    pub fn solve(
        &self,
        nth: usize,
        walls: &[Limit],
        seconds: f32,
        restrain: impl FnOnce(Vec2) -> Vec2,
    ) -> Motion {
        let place = self.index.places()[nth];
        let own = &self.members[place as usize];
        // The time in which a gap is closed or opened: about that of walking one radius.
        let ease = (own.disc.radius / own.speed).max(seconds * 1.5);
        let mut demands = Demands {
            swerve: Vec2::ZERO,
            superiors: SmallVec::new(),
            inferiors: SmallVec::new(),
            hard: SmallVec::from_slice(walls),
        };
        let mut motion = self.look_round(place, walls, seconds, ease, &mut demands);

        let obey = |velocity, limit: &Limit| limit.apply(velocity);
        let mut drive = (own.wish + demands.swerve).clamp_length_max(own.speed);
        for _ in 0..2 {
            drive = demands.superiors.iter().chain(walls).fold(drive, obey);
        }
        motion.drive = drive.clamp_length_max(own.speed);
        let mut velocity = demands.inferiors.iter().fold(motion.drive, obey);
        if motion.has_company && velocity.distance(own.wish) > own.speed * 1e-4 {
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
        walls: &[Limit],
        seconds: f32,
        ease: f32,
        demands: &mut Demands,
    ) -> Motion {
        let own = &self.members[place as usize];
        let (radius, standing) = (own.disc.radius, own.standing());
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
            let is_leader = other.name == own.party && own.goal.is_some();
            let is_follower = other.party == own.name;
            let has_way = is_leader || other.standing() > standing && !is_follower;
            if !is_follower && !is_leader {
                demands.swerve += dodge(own, other, has_way, range, walls);
            }
            if distance < span * TOUCH {
                let covers = |goal: Vec2| goal.distance(other.disc.centre) < span;
                let stays = other.goal.is_none() && other.rank > own.rank;
                motion.is_goal_taken |= is_leader || stays && own.goal.is_some_and(covers);
                motion.meets_party |= other.is_settled && other.party == own.party;
            }
            let is_in_file = distance < span * 1.5 && own.wish.dot(other.wish) > 0.0;
            if other.goal.is_some() && (other.rank > own.rank || is_in_file) {
                motion.stillness = motion.stillness.min(other.motion.stillness);
            }

            let gap = |share: f32| distance - span * share;
            let retreat = other.motion.velocity.dot(toward).max(0.0);
            let room = (gap(CORE) * half_rate + retreat).min(gap(PITH) * half_rate);
            let pressure = other.motion.drive.dot(toward);
            let add = |limits: &mut SmallVec<_>, most: f32| {
                if most < own.speed {
                    limits.push(Limit { toward, most });
                }
            };
            // Those who were put inside each other could never part if each held the other still.
            if gap(PITH * 0.9) > 0.0 {
                add(&mut demands.hard, room.max(0.0));
            }
            if has_way && pressure < 0.0 {
                let most = gap(1.0) * haste + pressure;
                if let Some(rank) = other.standing().passed_on().filter(|_| most < 0.0) {
                    motion.inherited = motion.inherited.max(rank);
                }
                add(&mut demands.superiors, most);
            } else if has_way {
                add(&mut demands.superiors, gap(SNUG) * haste + retreat);
            } else if own.goal.is_none() && other.standing() == standing {
                // Summed, since limits applied in turn would drift a packed crowd towards the last.
                demands.swerve += toward * (gap(SNUG).min(0.0) * haste);
            } else {
                add(&mut demands.inferiors, gap(PRESS) * haste + retreat);
            }
        }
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
