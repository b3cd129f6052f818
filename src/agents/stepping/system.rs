//! The stage of the stepping agents: each gets a node, they step if it is time, and they slide.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{StepClock, Stepping, agent::SteppingAgent, occupancy::Occupancy};
use crate::{
    agents::idle::Awake,
    world::{LiveMaps, Maps},
};

pub(in crate::agents) fn step_agents(
    mut queries: ParamSet<(Query<SteppingAgent>, Query<(), (With<Stepping>, Awake)>)>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut clock: ResMut<StepClock>,
    // The maps whose step was put off on the last frame.
    mut put_off: Local<Vec<Option<Entity>>>,
    // Whether the last frame left every agent on a node of its own, with its slide over.
    mut is_still: Local<bool>,
) {
    let is_anyone_awake = !queries.p1().is_empty();
    let mut steppers = queries.p0();
    let is_awaiting_paths =
        is_anyone_awake && (steppers.iter_mut()).any(|stepper| stepper.agent.is_awaiting_path());
    let last_share = clock.share();
    let is_step = clock.tick(time.delta(), is_awaiting_paths);
    if *is_still && !is_anyone_awake && !is_step && put_off.is_empty() {
        return;
    }
    *is_still = true;
    let mut by_map = FxHashMap::<_, Vec<_>>::default();
    for stepper in &mut steppers {
        by_map
            .entry(stepper.agent.map_key())
            .or_default()
            .push(stepper);
    }
    let overdue = std::mem::take(&mut *put_off);
    for (key, mut steppers) in by_map {
        let (Some(nav), Some(map)) = (live.checked(&maps, key), maps.get(key)) else {
            continue;
        };
        // Ties go by this order. That of a query depends on which components the game has given to whom.
        if !steppers.is_sorted_by_key(|stepper| *stepper.order) {
            steppers.sort_by_cached_key(|stepper| *stepper.order);
        }
        let count = steppers.len();
        let mut occupancy = Occupancy::new(nav, map.first_version, last_share, &mut steppers);
        let mut share = clock.share();
        if overdue.contains(&key) {
            occupancy.step();
        } else if is_step && !occupancy.try_step() {
            put_off.push(key);
            share = 1.0;
        }
        *is_still &= occupancy.steppers.len() == count;
        for stepper in occupancy.steppers {
            stepper.slide(nav, share, time.delta_secs());
            *is_still &= share == 1.0 || stepper.state.slide_from == stepper.state.slide_to;
        }
    }
    clock.is_put_off = !put_off.is_empty();
}
