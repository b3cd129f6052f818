//! Measuring where agents hold each other up, and sending them round when that is quicker.

use std::{hash::BuildHasher, sync::Arc};

use bevy::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    Steering,
    steered_agent::{SteeredAgent, SteeredAgentItem},
    steering::Role,
};
use crate::{
    agents::Stepping,
    nav_graph::NavGraph,
    requests::{Cause, Congestion, Detour, MAX_PRICED, RestingBody},
    search::Node,
    world::Maps,
};

/// The seconds between surveys of the crowds.
const SURVEY_INTERVAL: f32 = 0.25;
/// The seconds over which an agent's slowdown is averaged.
const SMOOTHING: f32 = 0.5;
/// An agent that loses less than this share of its speed is in traffic, and not in a jam.
const MIN_SLOWDOWN: f32 = 0.35;
/// A place is taken to be crossed at no less than this share of an agent's speed.
const MIN_PACE: f32 = 0.05;
/// Delays are multiplied by this, since a jam grows while an agent walks up to it.
const GROWTH: f32 = 2.0;
/// How far along its path an agent looks for a jam, in cells.
const LOOK_AHEAD: f32 = 48.0;
/// The least delay, in cells of walking, that is worth a search, and the least gain worth a detour.
const MIN_DELAY: f32 = 4.0;
const MIN_GAIN: f32 = 2.0;
/// One that is on a detour leaves it only to save this much more of the delay ahead.
const RELUCTANCE_TO_TURN_BACK: f32 = 0.4;
/// The seconds between one agent's searches for a way round.
const DETOUR_INTERVAL: f32 = 0.75;
/// The most agents that look ahead on one frame.
const MAX_LOOKS: usize = 48;

impl Steering {
    pub(super) fn note_slowdown(&mut self, seconds: f32) {
        let (preferred, journey) = (self.body.preferred_velocity, &mut self.journey);
        let pace = self.body.solver.velocity.dot(preferred) / preferred.length_squared();
        let slowdown = if self.body.solver.has_neighbours && pace.is_finite() {
            (1.0 - pace).clamp(0.0, 1.0)
        } else {
            0.0
        };
        journey.slowdown += (slowdown - journey.slowdown) * (seconds / SMOOTHING).min(1.0);
        journey.until_detour -= seconds;
    }
}

#[derive(Default)]
pub(in crate::agents) struct Survey {
    until_next: f32,
    by_map: FxHashMap<Option<Entity>, Arc<Congestion>>,
    /// Those who are due to look ahead, the next last.
    due: Vec<Entity>,
}

pub(in crate::agents) fn find_detours(
    mut agents: Query<SteeredAgent, Without<Stepping>>,
    maps: Res<Maps>,
    time: Res<Time>,
    mut survey: Local<Survey>,
) {
    survey.until_next -= time.delta_secs();
    if survey.until_next <= 0.0 {
        survey.until_next = SURVEY_INTERVAL;
        survey.take(&mut agents, &maps);
    }
    // A search takes time for each place that it prices, so that is what a frame has a budget of.
    let mut priced = 0;
    for _ in 0..MAX_LOOKS {
        let Some(entity) = (priced < MAX_PRICED).then(|| survey.due.pop()).flatten() else {
            break;
        };
        let Ok(mut steered) = agents.get_mut(entity) else {
            continue;
        };
        let key = steered.agent.map_key();
        let (Some(map), Some(congestion)) = (maps.get(key), survey.by_map.get_mut(&key)) else {
            continue;
        };
        Congestion::renumber(congestion, map.nav());
        if steered.look_ahead(map.nav(), congestion) {
            priced += congestion.delays.len() + congestion.resting.len();
        }
    }
}

/// Those who are held up on one node. Sums of `f32` are exact in `f64`, so their order does not matter.
#[derive(Clone, Copy, Default)]
struct HeldUp {
    count: f64,
    slowdown: f64,
    radius: f64,
}

impl HeldUp {
    /// How far an agent could have walked in the time that it takes longer to get past them. A network's
    /// node has no size, so there the queue is taken to be two abreast.
    fn delay(self, resolution: Option<f32>) -> f32 {
        let pace = (1.0 - (self.slowdown / self.count) as f32).max(MIN_PACE);
        (pace.recip() - 1.0) * resolution.unwrap_or(self.radius as f32) * GROWTH
    }
}

impl Survey {
    fn take(&mut self, agents: &mut Query<SteeredAgent, Without<Stepping>>, maps: &Maps) {
        let mut held_up = FxHashMap::<_, FxHashMap<Node, HeldUp>>::default();
        let (mut resting, mut due) = (Vec::new(), Vec::new());
        for steered in agents.iter_mut() {
            let (steering, entity, key) = (
                &*steered.steering,
                steered.agent.entity,
                steered.agent.map_key(),
            );
            let Some(map) = maps
                .get(key)
                .filter(|_| steered.priority().is_some() && steering.role != Role::Absent)
            else {
                continue;
            };
            if let Some(body) = steered.resting_body() {
                resting.push((*steered.order, key, body));
                continue;
            }
            let journey = &steering.journey;
            if journey.until_detour <= 0.0 || journey.is_waiting_for_end {
                // Those with no end to go to come first, and then those who have waited longest.
                due.push((
                    journey.wants_free_end,
                    journey.until_detour.abs().to_bits(),
                    *steered.order,
                    entity,
                ));
            }
            if steering.role == Role::Steered
                && (journey.slowdown > MIN_SLOWDOWN || journey.wants_free_end)
            {
                let on_map = held_up.entry(key).or_default();
                let node = steered
                    .agent
                    .surface(map.nav())
                    .and_then(|surface| surface.anchor(steering.frame_start.into()));
                if let Some(here) = node.map(|node| on_map.entry(node).or_default()) {
                    here.count += 1.0;
                    here.slowdown += f64::from(journey.slowdown);
                    here.radius += f64::from(steering.radius());
                }
            }
        }
        self.by_map.clear();
        self.due.clear();
        if held_up.is_empty() {
            return;
        }
        resting.sort_unstable_by_key(|&(order, ..)| order);
        for (key, nodes) in held_up {
            let nav = maps.get(key).expect("its agents were surveyed").nav();
            let resolution = nav.resolution();
            let congestion = Congestion {
                numbering: nav.numbering(),
                delays: nodes
                    .into_iter()
                    .map(|(node, here)| (node, here.delay(resolution)))
                    .collect(),
                resting: resting
                    .iter()
                    .filter(|(_, on, _)| *on == key)
                    .map(|&(.., body)| body)
                    .collect(),
            };
            self.by_map.insert(key, Arc::new(congestion));
        }
        due.sort_unstable();
        self.due.extend(due.into_iter().map(|(.., entity)| entity));
    }
}

impl SteeredAgentItem<'_, '_> {
    /// Its body, if it is going nowhere. One that has been pushed off its goal counts as there.
    fn resting_body(&self) -> Option<RestingBody> {
        let steering = &*self.steering;
        let (is_resting, yields_to) = match steering.role {
            Role::Fixed => (
                steering.body.preferred_velocity == Vec2::ZERO
                    && self.agent.state.traversal.is_none(),
                None,
            ),
            Role::Steered | Role::Absent => (self.agent.path().is_none(), self.priority()),
        };
        let place = steering.home.as_ref().and_then(|home| home.own_place());
        is_resting.then(|| RestingBody {
            position: place.unwrap_or(steering.frame_start),
            radius: steering.radius(),
            yields_to,
        })
    }

    /// Asks for a search if others are in its way. Returns whether it did.
    fn look_ahead(&mut self, nav: &NavGraph, congestion: &Arc<Congestion>) -> bool {
        let (Some(priority), Some(path), Some(surface)) =
            (self.priority(), self.agent.path(), self.agent.surface(nav))
        else {
            return false;
        };
        if self.agent.is_awaiting_path()
            || self.agent.follower.repath.is_some()
            || !self.steering.journey.retreat.is_empty()
        {
            return false;
        }
        let steering = &mut *self.steering;
        let (scale, follower) = (steering.scale, &mut *self.agent.follower);
        let delay = congestion.delay_ahead(
            nav,
            &*surface,
            path,
            follower.progress(),
            LOOK_AHEAD * scale,
        );
        let journey = &mut steering.journey;
        let seeks_free_end = journey.wants_free_end;
        let is_blocked = journey.slowdown > 0.8 && !congestion.resting.is_empty();
        let wants_search = seeks_free_end || is_blocked || delay > MIN_DELAY * scale;
        journey.until_detour = DETOUR_INTERVAL;
        if !wants_search && !path.is_detour {
            follower.detour = None;
            return false;
        }
        // Each agent wants another gain, so that a crowd does not leave one gate for the next all at once.
        let dither = FxBuildHasher.hash_one(follower.position.to_array().map(f32::to_bits)) as u16;
        let reluctance = f32::from(dither) / f32::from(u16::MAX) * 0.5
            + 0.1
            + if path.is_detour {
                RELUCTANCE_TO_TURN_BACK
            } else {
                0.0
            };
        let known = follower.detour.iter().flat_map(|detour| &detour.taken_ends);
        let mut taken_ends: Vec<_> = known.copied().collect();
        let end = path.end_point();
        if journey.is_waiting_for_end && !nav.paths_keep_to_nodes() && !taken_ends.contains(&end) {
            taken_ends.push(end);
        }
        follower.detour = Some(Arc::new(Detour {
            taken_ends,
            congestion: congestion.clone(),
            priority,
            radius: steering.body.disc.radius,
            seeks_free_end: seeks_free_end || journey.free_end_searches > 0,
            min_gain: (MIN_GAIN * scale).max(delay * reluctance),
        }));
        if seeks_free_end {
            journey.wants_free_end = false;
            journey.free_end_searches += 1;

            follower.request_repath(Cause::EndTaken);
        } else if wants_search {
            follower.request_repath(Cause::Congestion);
        }
        wants_search
    }
}
