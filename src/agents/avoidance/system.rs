//! The stage of the steered agents. On each substep all choose where to head, and then all move.

use bevy::{
    ecs::system::NonSendMarker,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};
use rustc_hash::FxHashMap;

use super::{
    solver::Crowd,
    steered_agent::{SteeredAgent, Substep},
    steering::Role,
};
use crate::{
    agents::Stepping,
    nav_graph::NavGraph,
    world::{LiveMaps, Maps},
};

/// The most substeps that a long frame is cut into. Time that they cannot cover is lost.
const MAX_SUBSTEPS: f32 = 8.0;

/// What is kept from frame to frame to save allocating it.
#[derive(Default)]
pub(in crate::agents) struct Scratch {
    crowd: Crowd,
    /// See [`Substep::arrived_area`].
    arrived_area: FxHashMap<u64, f32>,
}

pub(in crate::agents) fn steer_agents(
    mut agents: Query<SteeredAgent, Without<Stepping>>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut scratch: Local<Scratch>,
    // On the main thread, which would otherwise sit idle while the pool works.
    _: NonSendMarker,
) {
    let Scratch {
        crowd,
        arrived_area,
    } = &mut *scratch;
    let seconds = time.delta_secs();
    let mut navs = Vec::<&NavGraph>::new();
    let mut map_indexes = FxHashMap::default();
    let mut wanted_substeps = 0.0f32;
    arrived_area.clear();
    for mut steered in &mut agents {
        let key = steered.agent.map_key();
        let map_index = *map_indexes.entry(key).or_insert_with(|| {
            navs.push(live.checked(&maps, key)?);
            Some(navs.len() - 1)
        });
        let map = map_index.map(|index| (index, navs[index]));
        wanted_substeps = wanted_substeps.max(steered.begin_frame(map, seconds));
        let body = &steered.steering.body;
        if body.has_arrived {
            *arrived_area.entry(body.goal_group).or_default() +=
                body.disc.radius * body.disc.radius;
        }
    }

    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let total = wanted_substeps.ceil().min(MAX_SUBSTEPS) as u32;
    for number in 1..=total {
        let substep = Substep {
            navs: &navs,
            arrived_area,
            seconds: seconds / total as f32,
            number,
            total,
        };
        agents
            .par_iter_mut()
            .for_each(|mut steered| steered.prepare(&substep));
        crowd.clear();
        for mut steered in &mut agents {
            let steering = &mut *steered.steering;
            let avoids = steered.avoidance.is_some() && steering.role != Role::Absent;
            steering.crowd_index =
                avoids.then(|| crowd.add(&steering.body, &steering.boundary.half_planes));
        }
        crowd.solve_all(pool, substep.seconds);
        agents
            .par_iter_mut()
            .for_each(|mut steered| steered.advance(&substep, crowd));
    }
}
