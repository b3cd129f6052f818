//! The ground that agents are about to cover, and who stands on it.

use super::{
    member::{Members, is_too_narrow},
    polyline::Polyline,
};
use bevy::math::Vec2;

// These are shares of two agents' summed radii. The gaps between them keep one plan like the next.
/// An agent this near a way is in the way.
pub(super) const IN_THE_WAY: f32 = 0.95;
/// It pulls over to this far from the way.
pub(super) const CLEAR: f32 = 1.05;
/// It can get by this near someone who stays put.
pub(super) const SQUEEZE: f32 = 0.9;

/// A way that others must keep off.
pub(super) struct Claim {
    pub owner: usize,
    pub way: Polyline,
    /// The least free width round its owner, and round those for whom that is making room.
    pub width: f32,
    /// Whether it is its owner's own way, and not the way to a refuge.
    pub is_onward: bool,
    /// Its place in the order in which claims were cleared. `None` while others are being moved off it.
    pub order: Option<u32>,
    /// Its owner's last claim, at whose end this one starts.
    previous: Option<usize>,
}

/// A member that stands on a claim.
#[derive(Clone, Copy)]
pub(super) struct Blocker {
    pub member: usize,
    pub along: f32,
    /// Whether it is so nearly beside the claim's owner that it can be left behind.
    pub is_abreast: bool,
}

/// A stack of claims. Those of one turn are moves in sequence, so a later one may push an earlier one's
/// owner on from where that ends.
pub(super) struct Claims<'a, 'map> {
    members: &'a Members<'a, 'map>,
    pub stack: Vec<Claim>,
    /// The index of each member's latest claim.
    latest: Vec<Option<usize>>,
    cleared_count: u32,
    /// The index of the first claim of this turn.
    pub turn_start: usize,
    /// The share of their radii that agents are taken to have.
    pub fit: f32,
}

impl<'a, 'map> Claims<'a, 'map> {
    pub fn new(members: &'a Members<'a, 'map>) -> Self {
        Self {
            members,
            stack: Vec::new(),
            latest: vec![None; members.list.len()],
            cleared_count: 0,
            turn_start: 0,
            fit: 1.0,
        }
    }

    pub fn latest_of(&self, member: usize) -> Option<usize> {
        self.latest[member]
    }

    /// Where the plan so far leaves a member.
    pub fn position(&self, member: usize) -> Vec2 {
        let end = |claim: usize| self.stack[claim].way.end();
        self.latest[member].map_or(self.members[member].disc.centre, end)
    }

    pub fn radii(&self, a: usize, b: usize) -> f32 {
        self.members.radii(a, b) * self.fit
    }

    /// Adds a claim that has yet to be cleared, and returns its index.
    pub fn push(&mut self, owner: usize, way: Polyline, width: f32, is_onward: bool) -> usize {
        let index = self.stack.len();
        self.stack.push(Claim {
            owner,
            way,
            width,
            is_onward,
            order: None,
            previous: self.latest[owner].replace(index),
        });
        index
    }

    pub fn mark_cleared(&mut self, claim: usize) {
        self.cleared_count += 1;
        self.stack[claim].order = Some(self.cleared_count);
    }

    /// Takes back the claims from `first` on.
    pub fn release(&mut self, first: usize) {
        for claim in self.stack.drain(first..).rev() {
            self.latest[claim.owner] = claim.previous;
        }
    }

    /// Leaves one claim for each who moves on this turn, which leads straight to where it ends up.
    pub fn merge_turn(&mut self) {
        let claims = self.stack.split_off(self.turn_start);
        for claim in claims {
            match (claim.previous, self.latest[claim.owner]) {
                (Some(_), Some(first)) => {
                    let scale = self
                        .members
                        .surroundings(claim.owner)
                        .map_or(0.0, |own| own.scale);
                    self.stack[first].way = self.stack[first].way.joined(&claim.way, scale * 1.1);
                }
                _ => {
                    self.latest[claim.owner] = Some(self.stack.len());
                    self.stack.push(claim);
                }
            }
        }
    }

    /// Whether `member`, which has `width` to move in, must keep off a claim.
    pub fn excludes(&self, claim: &Claim, member: usize, width: f32) -> bool {
        let (owner, other) = (&self.members[claim.owner], &self.members[member]);
        owner.disc.layer == other.disc.layer
            && is_too_narrow(
                width.min(claim.width),
                self.members.radii(member, claim.owner),
            )
            && !(claim.is_onward && owner.will_join(other))
    }

    /// Those who stand on a claim and may be moved on this turn, nearest first.
    pub fn blockers(&self, claim: usize) -> Vec<Blocker> {
        let claim = &self.stack[claim];
        let near = self.members.near(
            claim
                .way
                .bounds()
                .inflate(self.members[claim.owner].disc.radius),
        );
        let unmoved = near.filter(|&member| self.latest[member].is_none());
        let moved = (self.turn_start..self.stack.len()).filter_map(|index| {
            let Claim { owner, order, .. } = self.stack[index];
            (order.is_some() && self.latest[owner] == Some(index)).then_some(owner)
        });
        let mut blockers: Vec<_> = unmoved
            .chain(moved)
            .filter_map(|member| self.as_blocker(claim, member))
            .collect();
        blockers.sort_by(|a, b| a.along.total_cmp(&b.along));
        blockers
    }

    fn as_blocker(&self, claim: &Claim, member: usize) -> Option<Blocker> {
        if self.members[member].disc.layer != self.members[claim.owner].disc.layer {
            return None;
        }
        let (way, centre, radii) = (
            &claim.way,
            self.position(member),
            self.radii(member, claim.owner),
        );
        let along = way.project_within(centre, radii * IN_THE_WAY)?.along;
        let width = self.members.surroundings(member)?.width;
        // In the open, a push is enough to move it aside.
        let is_confined =
            self.members[member].conflict.is_some() || is_too_narrow(width, radii * 1.5);
        let is_on_refuge = !claim.is_onward && way.end().distance(centre) < radii * SQUEEZE;
        let [forward, toward] =
            [way.point_at(radii), centre].map(|point| (point - way.start()).normalize_or_zero());
        let is_ahead = along > radii || forward.dot(toward) > 0.0;
        let blocks = is_on_refuge || is_ahead && self.excludes(claim, member, width);
        (is_confined && blocks).then(|| Blocker {
            member,
            along,
            is_abreast: forward.dot(toward) < 0.35 && way.start().distance(centre) < radii * 1.2,
        })
    }

    /// How far `member` may go along `way` before it meets one of these claims. It may follow the owner.
    pub fn free_length(
        &self,
        member: usize,
        way: &Polyline,
        width: f32,
        claims: impl IntoIterator<Item = usize>,
    ) -> f32 {
        let mut free = f32::INFINITY;
        for claim in claims.into_iter().map(|claim| &self.stack[claim]) {
            if !self.excludes(claim, member, width) {
                continue;
            }
            let (theirs, reach) = (&claim.way, self.radii(member, claim.owner) * CLEAR);
            let Some(clear) = way.clear_length(theirs, reach, free) else {
                continue;
            };
            let stride = theirs.length().min(reach);
            let [start, next] = [0.0, stride].map(|along| way.project(theirs.point_at(along)));
            let is_behind = theirs.project(way.point_at(clear)).along < reach * 0.5;
            let follows = is_behind && next.along > start.along + stride * 0.3;
            free = free.min(match follows {
                true => way
                    .clear_length(&Polyline::new(theirs.end()), reach, free)
                    .unwrap_or(free),
                false => clear,
            });
        }
        free
    }
}
