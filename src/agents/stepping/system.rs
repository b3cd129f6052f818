//! The stage of the stepping agents: each gets a node, they step if it is time, and they slide.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{StepClock, agent::SteppingAgent, occupancy::Occupancy};
use crate::world::{LiveMaps, Maps};

pub(in crate::agents) fn step_agents(
    mut steppers: Query<SteppingAgent>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut clock: ResMut<StepClock>,
    // The maps whose step was put off on the last frame.
    mut put_off: Local<Vec<Option<Entity>>>,
) {
    let mut by_map = FxHashMap::<_, Vec<_>>::default();
    let mut is_awaiting_paths = false;
    for stepper in &mut steppers {
        is_awaiting_paths |= stepper.agent.is_awaiting_path();
        by_map
            .entry(stepper.agent.map_key())
            .or_default()
            .push(stepper);
    }
    let last_share = clock.share();
    let is_step = clock.tick(time.delta(), is_awaiting_paths);
    let overdue = std::mem::take(&mut *put_off);
    for (key, mut steppers) in by_map {
        let (Some(nav), Some(map)) = (live.checked(&maps, key), maps.get(key)) else {
            continue;
        };
        // Ties go by this order. That of a query depends on which components the game has given to whom.
        if !steppers.is_sorted_by_key(|stepper| *stepper.order) {
            steppers.sort_by_cached_key(|stepper| *stepper.order);
        }
        let mut occupancy = Occupancy::new(nav, map.first_version, last_share, &mut steppers);
        let mut share = clock.share();
        if overdue.contains(&key) {
            occupancy.step();
        } else if is_step && !occupancy.try_step() {
            put_off.push(key);
            share = 1.0;
        }
        for stepper in occupancy.steppers {
            stepper.slide(nav, share, time.delta_secs());
        }
    }
    clock.is_put_off = !put_off.is_empty();
}
