//! Finding an agent a refuge, with priority inheritance and backtracking as in PIBT.

use std::cell::Cell;

use bevy::math::Vec2;

use super::{
    claims::{CLEAR, Claims, IN_THE_WAY, SQUEEZE},
    member::{Members, Surroundings, is_too_narrow},
    polyline::{Polyline, runs_into},
};

/// How near another an agent's first step may pass, as a share of their summed radii. When they touch,
/// it could not otherwise reach any node.
const BRUSH: f32 = 0.65;
/// What a step along its own way costs an agent that is pulling over, where any other costs 1.
const ONWARD_WEIGHT: f32 = 0.3;
/// How many refuges an agent tries.
const MAX_TRIES: usize = 12;
/// How many agents a push passes through.
const MAX_DEPTH: usize = 32;

/// A way, and the summed radii of its owner and of the agent who is searching.
type Swept<'a> = (&'a Polyline, f32);

/// One attempt to move an agent, and all whom that moves in turn.
pub(super) struct Push<'a, 'members, 'map> {
    members: &'members Members<'members, 'map>,
    claims: &'a mut Claims<'members, 'map>,
    /// The member whose turn it is.
    leader: usize,
    /// Those who have been found to have nowhere to go.
    immovable: Vec<usize>,
    is_hemmed_in: Cell<bool>,
}

/// Why an agent has no refuge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NoRefuge {
    /// It is not to be moved.
    Fixed,
    /// The claim of an earlier turn is in its way, or the plan has run out of work. Waiting may help.
    HemmedIn,
    Cornered,
}

/// What one search must keep off.
#[derive(Default)]
struct Obstacles<'a> {
    /// It may not stop on these.
    ways: Vec<Swept<'a>>,
    /// It may not even cross these.
    earlier_ways: Vec<Swept<'a>>,
    /// It may not pass these, each a centre and the summed radii. One with a way is about to follow it.
    bodies: Vec<(Vec2, f32, Option<&'a Polyline>)>,
    /// It may pass these, but not stop on them.
    taken: Vec<(Vec2, f32)>,
}

impl<'a, 'members, 'map> Push<'a, 'members, 'map> {
    pub fn new(
        members: &'members Members<'members, 'map>,
        claims: &'a mut Claims<'members, 'map>,
        leader: usize,
    ) -> Self {
        Self {
            members,
            claims,
            leader,
            immovable: Vec::new(),
            is_hemmed_in: Cell::new(false),
        }
    }

    /// Claims a way to a refuge for `member`, and for everyone on that way. It alone must also be clear
    /// of `also_avoided`.
    pub fn run(
        mut self,
        member: usize,
        width: f32,
        also_avoided: Option<Swept>,
    ) -> Result<(), NoRefuge> {
        if !self.members.may_move(self.leader, member) {
            Err(NoRefuge::Fixed)
        } else if self.pull_over(member, width, also_avoided, 0) {
            Ok(())
        } else if self.is_hemmed_in.get() || self.members.budget.get() == 0 {
            Err(NoRefuge::HemmedIn)
        } else {
            Err(NoRefuge::Cornered)
        }
    }

    fn pull_over(
        &mut self,
        member: usize,
        width: f32,
        also_avoided: Option<Swept>,
        depth: usize,
    ) -> bool {
        let may_move = self.members.may_move(self.leader, member) && depth < MAX_DEPTH;
        if let Some(own) = self.members.surroundings(member).filter(|_| may_move) {
            let width = width.min(own.width);
            for _ in 0..MAX_TRIES {
                let Some(way) = self.find_refuge(member, own, width, also_avoided) else {
                    break;
                };
                let claim = self.claims.push(member, way, width, false);
                if self.clear(claim, width, depth) {
                    self.claims.mark_cleared(claim);
                    return true;
                }
                // Those who go back to where they were may have somewhere to go from there.
                self.immovable
                    .retain(|&other| self.claims.latest_of(other) < Some(claim));
                self.claims.release(claim);
            }
        }
        self.immovable.push(member);
        false
    }

    /// Moves everyone off a claim, or else finds one more who cannot be moved.
    fn clear(&mut self, claim: usize, width: f32, depth: usize) -> bool {
        let mut blockers = self.claims.blockers(claim);
        // The way was chosen to squeeze by these.
        blockers.retain(|blocker| !self.immovable.contains(&blocker.member));
        blockers.into_iter().all(|blocker| {
            self.claims.latest_of(blocker.member) > Some(claim)
                || !self.immovable.contains(&blocker.member)
                    && self.pull_over(blocker.member, width, None, depth + 1)
                || blocker.is_abreast
        })
    }

    /// The way to the nearest place that is clear of every claim.
    fn find_refuge(
        &self,
        member: usize,
        own: &Surroundings,
        width: f32,
        also_avoided: Option<Swept>,
    ) -> Option<Polyline> {
        let start = self.claims.position(member);
        let mut obstacles = self.obstacles(member, width);
        obstacles.ways.extend(also_avoided);
        let may_step = |step: [Vec2; 2]| {
            if obstacles.has_body_on(step, start) {
                return false;
            }
            let is_claimed = obstacles.has_earlier_way_on(step, start, own.scale);
            self.is_hemmed_in.update(|was| was || is_claimed);
            !is_claimed
        };
        let weight = |point| {
            let nearest = own
                .way
                .as_ref()
                .and_then(|way| way.project_within(point, own.scale * 1.25));
            match nearest {
                Some(nearest) if nearest.along > 0.0 => ONWARD_WEIGHT,
                _ => 1.0,
            }
        };
        let is_refuge = |point| obstacles.is_refuge(point);
        let way = own
            .search
            .run(start, self.members.budget, may_step, weight, is_refuge)
            .found()?;
        // Stopping short of the node leaves room for more.
        let shorter = [0.75, 0.5, 0.25].map(|cut| way.length() - own.scale * cut);
        let length = shorter
            .into_iter()
            .find(|&length| length > 0.0 && is_refuge(way.point_at(length)));
        Some(way.truncated(length.unwrap_or(way.length())))
    }

    fn obstacles(&self, member: usize, width: f32) -> Obstacles<'_> {
        let (claims, layer) = (&*self.claims, self.members[member].disc.layer);
        let mut obstacles = Obstacles::default();
        for (index, claim) in claims.stack.iter().enumerate() {
            let (way, radii, is_earlier) = (
                &claim.way,
                claims.radii(member, claim.owner),
                index < claims.turn_start,
            );
            // Whoever has already been moved on this turn can be pushed on.
            if !is_earlier && claim.order.is_some() || self.members[claim.owner].disc.layer != layer
            {
                continue;
            }
            if claims.excludes(claim, member, width) {
                obstacles.ways.push((way, radii));
                match is_earlier {
                    true => obstacles.earlier_ways.push((way, radii)),
                    false => obstacles.bodies.push((
                        way.start(),
                        radii,
                        (!claim.is_onward).then_some(way),
                    )),
                }
            } else if !claim.is_onward {
                obstacles.taken.push((way.end(), radii));
            }
        }
        for &other in &self.immovable {
            let (centre, radii) = (claims.position(other), claims.radii(member, other));
            obstacles.taken.push((centre, radii));
            if self.members[other].is_fixed
                || is_too_narrow(width, self.members.radii(member, other))
            {
                obstacles.bodies.push((centre, radii, None));
            }
        }
        obstacles
    }
}

impl Obstacles<'_> {
    fn has_body_on(&self, step: [Vec2; 2], start: Vec2) -> bool {
        self.bodies.iter().any(|&(centre, radii, way)| {
            let stays_in_front = |way: &Polyline| {
                way.project_within(step[1], radii)
                    .is_some_and(|nearest| nearest.along > radii * 0.4)
            };
            meets(step, start, centre, radii) && !way.is_some_and(stays_in_front)
        })
    }

    fn has_earlier_way_on(&self, step: [Vec2; 2], start: Vec2, scale: f32) -> bool {
        self.earlier_ways.iter().any(|&(way, radii)| {
            let nearest = way.project_within(step[1], radii + scale);
            nearest.is_some_and(|nearest| meets(step, start, nearest.point, radii))
        })
    }

    fn is_refuge(&self, point: Vec2) -> bool {
        (self.ways.iter().rev())
            .all(|(way, radii)| way.project_within(point, radii * CLEAR).is_none())
            && (self.taken.iter())
                .all(|(centre, radii)| centre.distance(point) >= radii * IN_THE_WAY)
    }
}

/// Whether a step of a search from `start` is stopped by a body at `centre`.
fn meets(step @ [from, to]: [Vec2; 2], start: Vec2, centre: Vec2, radii: f32) -> bool {
    match from == start {
        true => {
            runs_into(step, centre, radii * BRUSH)
                || to.distance(centre) < (radii * SQUEEZE).min(from.distance(centre))
        }
        false => runs_into(step, centre, radii * SQUEEZE),
    }
}
