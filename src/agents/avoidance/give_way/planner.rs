//! Deciding who goes on, who waits and who pulls over.
//!
//! Agents take turns in order of rank. Each claims its way as far as it can without meeting an earlier
//! claim, and anyone who stands on that pulls over. If one is cornered, the two swap, as in Push and Swap
//! (Luna and Bekris, 2011): the leader pulls over itself, so that the other can come out past it.

use bevy::prelude::*;

use super::{
    Manoeuvre,
    claims::{Blocker, Claim, Claims, SQUEEZE},
    member::{Members, Surroundings},
    polyline::{Polyline, runs_into},
    refuge::{NoRefuge, Push},
};

/// How much of its way an agent claims, in its length scale.
pub(super) const HORIZON: f32 = 24.0;
/// One who must come this far towards the leader to pull over sets off even from beyond the horizon.
const COMES_OUT: f32 = 6.0;
/// The share of their radii that agents are taken to have when there is no room otherwise.
const TIGHT_FIT: f32 = 0.9;

/// What is planned for one agent.
pub(super) struct Decision {
    pub member: usize,
    /// The member on whose turn it was decided.
    pub leader: usize,
    /// `None` if it can neither go on nor make room.
    pub manoeuvre: Option<Manoeuvre>,
    /// Whether it has anyone to wait for or to make room for, or anyone in its way.
    pub is_contested: bool,
    /// Whether it is planning for itself, and no earlier claim holds it back.
    pub is_unhindered: bool,
    /// Where the one that it is letting out is heading.
    pub swap_target: Option<Vec2>,
}

/// How an attempt to clear a way went.
struct Clearing {
    /// How much of the way is being cleared now.
    length: f32,
    /// Whether anyone has found a refuge.
    has_moved_any: bool,
    /// The first who has none.
    failure: Option<(Blocker, NoRefuge)>,
}

pub(super) struct Planner<'a, 'map> {
    members: &'a Members<'a, 'map>,
    claims: Claims<'a, 'map>,
    pub decisions: Vec<Decision>,
}

impl<'a, 'map> Planner<'a, 'map> {
    pub fn new(members: &'a Members<'a, 'map>) -> Self {
        Self {
            members,
            claims: Claims::new(members),
            decisions: Vec::new(),
        }
    }

    /// Plans for `leader` and for those in its way, unless it is already making room for another.
    pub fn take_turn(&mut self, leader: usize) {
        if self.claims.latest_of(leader).is_some() || self.members.budget.get() == 0 {
            return;
        }
        let Some(own @ Surroundings { way: Some(way), .. }) = self.members.surroundings(leader)
        else {
            return;
        };
        let turn = self.claims.stack.len();
        self.claims.turn_start = turn;
        self.claims.fit = 1.0;
        let mut allowed = self.claims.free_length(leader, way, own.width, 0..turn);
        let mut is_hindered = allowed < own.scale * HORIZON;
        self.claims
            .push(leader, way.truncated(allowed), own.width, true);

        let mut clearing = self.clear_way(leader, own);
        // A plan that only just fits must not be given up half done.
        if matches!(clearing.failure, Some((_, NoRefuge::Cornered)))
            && self.swap_target(leader).is_none()
        {
            self.claims.release(turn + 1);
            self.claims.fit = TIGHT_FIT;
            clearing = self.clear_way(leader, own);
        }
        let mut claimed = clearing.length;
        if let Some((blocker, reason)) = clearing.failure {
            let gap = self.claims.radii(leader, blocker.member) * 1.5;
            claimed = claimed.min(blocker.along - gap).max(0.0);
            if reason == NoRefuge::Cornered {
                self.claims.release(turn);
                self.claims.fit = 1.0;
                match self.swap(leader, blocker, !clearing.has_moved_any) {
                    Ok(()) => return,
                    Err(NoRefuge::HemmedIn) => claimed = 0.0,
                    Err(_) => {
                        self.decide(leader, leader, None).is_unhindered = true;
                        return;
                    }
                }
                self.claims
                    .push(leader, Polyline::new(way.start()), own.width, true);
            }
            // Only local avoidance can find a way round one that is fixed.
            if reason != NoRefuge::Fixed {
                is_hindered = true;
                allowed = allowed.min(claimed);
            }
        }

        self.claims.merge_turn();
        let yielding = turn + 1..self.claims.stack.len();
        let is_contested = is_hindered || !yielding.is_empty();
        allowed = allowed.min(self.claims.free_length(leader, way, own.width, yielding));
        let claim = &mut self.claims.stack[turn];
        claim.way = claim.way.truncated(claimed);
        let decision = self.decide(leader, leader, Some(Manoeuvre::Advance(allowed)));
        decision.is_contested = is_contested;
        decision.is_unhindered = !is_hindered;
        self.send_to_refuges(leader, turn + 1);
    }

    /// Finds a refuge for everyone on the leader's claim, until one has none. It looks beyond the horizon,
    /// since the leader may have to wait at a junction long before it would meet them.
    fn clear_way(&mut self, leader: usize, own: &Surroundings) -> Clearing {
        let (turn, horizon) = (self.claims.turn_start, own.scale * HORIZON);
        let mut clearing = Clearing {
            length: horizon,
            has_moved_any: false,
            failure: None,
        };
        let mut kept = turn + 1;
        for blocker in self.claims.blockers(turn) {
            if self.claims.latest_of(blocker.member).is_some() {
                continue;
            }
            let push = Push::new(self.members, &mut self.claims, leader);
            if let Err(reason) = push.run(blocker.member, own.width, None) {
                clearing.failure = Some((blocker, reason));
                break;
            }
            clearing.has_moved_any = true;
            // One that is pulling over must not turn back on crossing the horizon.
            let yields_to = self.members[blocker.member]
                .conflict
                .and_then(|conflict| conflict.yields_to);
            let refuge = self.claims.stack[turn]
                .way
                .project(self.claims.position(blocker.member));
            if blocker.along < horizon
                || yields_to == Some(self.members[leader].entity)
                || blocker.along - refuge.along > own.scale * COMES_OUT
            {
                kept = self.claims.stack.len();
                clearing.length = clearing.length.max(blocker.along);
            }
        }
        self.claims.release(kept);
        clearing
    }

    fn swap_target(&self, leader: usize) -> Option<Vec2> {
        self.members[leader].conflict?.swap_target
    }

    /// Has `leader` pull over off the way out of `blocker`, which follows it if it `is_next`. Once it has,
    /// `blocker` can get past it to a refuge, and the usual plan takes over.
    fn swap(&mut self, leader: usize, blocker: Blocker, is_next: bool) -> Result<(), NoRefuge> {
        let (Some(own @ Surroundings { way: Some(way), .. }), Some(theirs)) = (
            self.members.surroundings(leader),
            self.members.surroundings(blocker.member),
        ) else {
            return Err(NoRefuge::Fixed);
        };
        let (start, radii) = (
            self.claims.position(blocker.member),
            self.claims.radii(leader, blocker.member),
        );
        let budget = self.members.budget;
        // The farthest node behind the leader is in the branch with most room, which leaves it a lesser one.
        let target = self.swap_target(leader).unwrap_or_else(|| {
            let ahead = way.point_at(radii);
            let is_behind = |step| !runs_into(step, ahead, radii * SQUEEZE);
            theirs
                .search
                .run(way.start(), budget, is_behind, |_| 1.0, |_| false)
                .way
                .end()
        });
        let is_target = |point: Vec2| point.distance(target) < theirs.scale;
        let way_out = theirs
            .search
            .run(start, budget, |_| true, |_| 1.0, is_target)
            .way;
        // It is out of the way already, and that has not helped.
        if way_out.project_within(way.start(), radii).is_none() {
            return Err(NoRefuge::Cornered);
        }

        let width = own.width.min(theirs.width);
        let turn = self
            .claims
            .push(blocker.member, Polyline::new(start), width, false);
        Push::new(self.members, &mut self.claims, leader)
            .run(leader, width, Some((&way_out, radii)))
            .inspect_err(|_| self.claims.release(turn))?;
        self.claims.merge_turn();
        if is_next {
            // It follows no farther than where the leader is, so it runs into no one.
            let others = (0..self.claims.stack.len()).filter(|&claim| claim != turn);
            let length = self
                .claims
                .free_length(blocker.member, &way_out, width, others);
            self.claims.stack[turn].way = way_out.truncated(length.min(blocker.along));
        }
        self.claims.mark_cleared(turn);
        self.send_to_refuges(leader, turn);
        if let Some(decision) = self
            .decisions
            .iter_mut()
            .rfind(|decision| decision.member == leader)
        {
            decision.swap_target = Some(target);
            decision.is_unhindered = true;
        }
        Ok(())
    }

    /// Has the owners of the claims from `first` on walk them.
    fn send_to_refuges(&mut self, leader: usize, first: usize) {
        for claim in first..self.claims.stack.len() {
            let Claim {
                owner, way, order, ..
            } = &self.claims.stack[claim];
            let own = self.members.surroundings(*owner);
            let manoeuvre = match own.is_some_and(|own| own.is_about_to_pass_goal(way)) {
                true => Manoeuvre::Advance(f32::INFINITY),
                false => Manoeuvre::PullOver {
                    way: way.clone(),
                    order: order.unwrap_or_default(),
                },
            };
            self.decide(*owner, leader, Some(manoeuvre));
        }
    }

    fn decide(
        &mut self,
        member: usize,
        leader: usize,
        manoeuvre: Option<Manoeuvre>,
    ) -> &mut Decision {
        self.decisions.push_mut(Decision {
            member,
            leader,
            manoeuvre,
            is_contested: true,
            is_unhindered: false,
            swap_target: None,
        })
    }
}
