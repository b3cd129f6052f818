//! How agents that carry obstacles get past each other.
//!
//! Each is a wall to the other, so if both went round, they would mirror each other for ever. The later
//! spawned therefore stands while the other passes. Where there is no room to, and both are left without
//! a path, they ignore each other's obstacles.

use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{carried_obstacles::Carriers, carrier::Carrier, data::AgentData};
use crate::{
    requests::{Cause, PathStatus},
    world::{LiveMaps, SpawnOrder},
};

/// How many of the nearest blocked carriers one that cannot reach its goal suspects of shutting it in.
const MAX_SUSPECTS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encounter {
    /// The second stands still. It ignores the first's obstacles, which would push it about.
    GivingWay,
    /// Each ignores the other's obstacles. If they were near, that lasts until they part. If not, it
    /// lasts until they are, since there may be room for one to give way there.
    Squeezing { is_near: bool },
}

/// By their two agents, the earlier spawned first.
type Encounters = BTreeMap<[(SpawnOrder, Entity); 2], Encounter>;

impl Encounter {
    /// What goes on between two carriers now, given what did on the last tick.
    fn between(first: &Carrier, second: &Carrier, before: Option<Self>) -> Option<Self> {
        let is_near = first.is_near(second);
        let must_give_way = is_near && first.approaches(second);
        match before {
            Some(Self::Squeezing { is_near: was_near }) if was_near == is_near => before,
            _ if first.is_blocked && second.is_blocked => Some(Self::Squeezing { is_near }),
            Some(Self::GivingWay) if first.has_path() && first.touches(second) => before,
            _ => must_give_way.then_some(Self::GivingWay),
        }
    }

    /// Which of the two ignore the other's obstacles.
    fn ignorers(self) -> &'static [usize] {
        match self {
            Self::GivingWay => &[1],
            Self::Squeezing { .. } => &[0, 1],
        }
    }
}

pub(super) fn resolve_encounters(
    mut agents: Query<AgentData>,
    requesters: Query<(&SpawnOrder, &PathStatus)>,
    all_carriers: Res<Carriers>,
    maps: LiveMaps,
    mut encounters: Local<Encounters>,
) {
    let under_way = |&entity: &Entity| {
        let (&order, &status) = requesters.get(entity).ok()?;
        let agent = agents
            .get_mut(entity)
            .ok()
            .filter(|agent| agent.request.is_some())?;
        Carrier::new(&agent, order, status, maps.get(agent.map_key())?)
    };
    let mut carriers: Vec<_> = all_carriers.0.iter().filter_map(under_way).collect();
    carriers.sort_by_key(|carrier| carrier.order);
    let index_of = |(order, _)| {
        carriers
            .binary_search_by_key(&order, |carrier| carrier.order)
            .ok()
    };

    let before = std::mem::take(&mut *encounters);
    let ongoing = before
        .keys()
        .filter_map(|&[first, second]| Some([index_of(first)?, index_of(second)?]));
    for indexes in ongoing
        .chain(near_pairs(&carriers))
        .chain(blocked_pairs(&carriers))
    {
        let mut pair = indexes.map(|index| &carriers[index]);
        pair.sort_by_key(|carrier| carrier.order);
        let key = pair.map(|carrier| (carrier.order, carrier.entity));
        let Some(encounter) = Encounter::between(pair[0], pair[1], before.get(&key).copied())
        else {
            continue;
        };
        if encounters.insert(key, encounter).is_some() {
            continue;
        }
        for &side in encounter.ignorers() {
            let Ok(mut agent) = agents.get_mut(pair[side].entity) else {
                continue;
            };
            agent.follower.ignored.extend(&pair[1 - side].obstacles);
            if encounter == Encounter::GivingWay {
                agent.follower.is_giving_way = true;
                agent.follower.cursor.wait();
            } else if before.get(&key) != Some(&encounter) {
                agent.follower.request_repath(Cause::CarrierMet);
            }
        }
    }

    let ended = before
        .iter()
        .filter(|&(key, encounter)| encounters.get(key) != Some(encounter));
    for (key, encounter) in ended {
        for &side in encounter.ignorers() {
            if let Ok(mut agent) = agents.get_mut(key[side].1) {
                agent.follower.is_displaced = true;
                agent.follower.cursor.may_be_blocked = true;
                if !agent.follower.is_giving_way {
                    agent.follower.request_repath(Cause::CarrierMet);
                }
            }
        }
    }
}

/// The indexes of those who are near each other, by sweep and prune.
fn near_pairs(carriers: &[Carrier]) -> Vec<[usize; 2]> {
    let left = |index: usize| carriers[index].position.x - carriers[index].range();
    let mut sorted: Vec<_> = (0..carriers.len()).collect();
    sorted.sort_by(|&a, &b| left(a).total_cmp(&left(b)));
    let mut pairs = Vec::new();
    for (rank, &own) in sorted.iter().enumerate() {
        let right = carriers[own].position.x + carriers[own].range();
        let overlapping = sorted[rank + 1..]
            .iter()
            .take_while(|&&other| left(other) <= right);
        let near = overlapping.filter(|&&other| carriers[own].is_near(&carriers[other]));
        pairs.extend(near.map(|&other| [own, other]));
    }
    pairs
}

/// The indexes of each blocked carrier and of the others that may be why, however far away: they stand
/// on its goal, or at the far end of its corridor.
fn blocked_pairs(carriers: &[Carrier]) -> Vec<[usize; 2]> {
    let blocked: Vec<_> = (0..carriers.len())
        .filter(|&index| carriers[index].is_blocked)
        .collect();
    let mut pairs = Vec::new();
    for &own in &blocked {
        let carrier = &carriers[own];
        let is_suspect = |&index: &usize| {
            let other = &carriers[index];
            index != own
                && other.shares_map_with(carrier)
                && carrier
                    .blocked_goal
                    .is_none_or(|goal| other.may_block(carrier, goal))
        };
        let mut suspects: Vec<_> = blocked.iter().copied().filter(is_suspect).collect();
        let distance = |index: usize| carriers[index].position.distance_squared(carrier.position);
        suspects.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        pairs.extend(
            suspects
                .iter()
                .take(MAX_SUSPECTS)
                .map(|&other| [own, other]),
        );
    }
    pairs
}
