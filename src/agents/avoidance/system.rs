//! The stage of the steered agents. On each substep all choose where to head, and then all move.

use bevy::{
    ecs::system::NonSendMarker,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};
use rustc_hash::FxHashMap;

use super::{
    Steering,
    arrival::ArrivedGroup,
    give_way::PlanTimer,
    solver::Crowd,
    steered_agent::{SteeredAgent, Substep},
    steering::Role,
};
use crate::{
    agents::Stepping,
    world::{LiveMaps, Maps, OnMap},
};

/// A frame is cut into as many substeps as its fastest agent needs, up to this many for any crowd.
const MAX_SUBSTEPS: f32 = 8.0;
/// A small crowd may take more: up to this many substeps over all of its agents, and this many each.
const SMALL_CROWD_WORK: f32 = 16_000.0;
const SMALL_CROWD_SUBSTEPS: f32 = 256.0;

/// What is kept from frame to frame to save allocating it.
#[derive(Default)]
pub(in crate::agents) struct Scratch {
    crowd: Crowd,
    /// See [`Substep::arrived`].
    arrived: FxHashMap<u64, ArrivedGroup>,
}

pub(in crate::agents) fn steer_agents(
    mut agents: Query<SteeredAgent, Without<Stepping>>,
    on_maps: Query<&OnMap, With<Steering>>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut scratch: Local<Scratch>,
    mut give_way: Local<PlanTimer>,
    // On the main thread, which would otherwise sit idle while the pool works.
    _: NonSendMarker,
) {
    let Scratch { crowd, arrived } = &mut *scratch;
    let seconds = time.delta_secs();
    // Maps are numbered in the order of their entities, so that the order of a query does not matter.
    let mut keys: Vec<_> = on_maps
        .iter()
        .map(|on_map| Some(on_map.0))
        .chain([None])
        .collect();
    let order = |key: &Option<Entity>| key.map(|entity| (entity.index(), entity.to_bits()));
    keys.sort_unstable_by_key(order);
    keys.dedup();
    let navs: Vec<_> = keys.iter().map(|&key| live.checked(&maps, key)).collect();
    let (mut wanted_substeps, mut count) = (0.0f32, 0.0);
    arrived.clear();
    for mut steered in &mut agents {
        let index = keys.partition_point(|key| order(key) < order(&steered.agent.map_key()));
        let map = navs[index].map(|nav| (index, nav));
        wanted_substeps = wanted_substeps.max(steered.begin_frame(map, seconds));
        count += 1.0;
        let steering = &*steered.steering;
        if steering.body.has_arrived {
            let group = arrived.entry(steering.body.goal_group).or_default();
            group.area += f64::from(steering.radius() * steering.radius());
            group.is_full |= steering.was_crowded_out;
        }
    }

    give_way.tick(&mut agents, &navs, seconds);

    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let affordable = (SMALL_CROWD_WORK / count).clamp(MAX_SUBSTEPS, SMALL_CROWD_SUBSTEPS);
    let total = wanted_substeps.ceil().min(affordable) as u32;
    let frame = Substep {
        navs: &navs,
        arrived,
        seconds,
        frame_seconds: seconds,
        is_first: true,
        is_last: true,
    };
    for index in 0..total {
        let substep = frame.part(index, total);
        agents
            .par_iter_mut()
            .for_each(|mut steered| steered.begin_substep(&substep));
        crowd.clear();
        for mut steered in &mut agents {
            let avoids = steered.priority().is_some() && steered.steering.role != Role::Absent;
            let steering = &mut *steered.steering;
            steering.crowd_index =
                avoids.then(|| crowd.add(&steering.body, &steering.boundary.half_planes));
        }
        crowd.solve_all(pool, substep.seconds);
        agents
            .par_iter_mut()
            .for_each(|mut steered| steered.finish_substep(&substep, crowd));
    }
}
