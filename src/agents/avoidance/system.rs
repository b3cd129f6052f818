//! The frame of the agents that steer freely: all choose where to head, and then all move.

use bevy::{
    ecs::system::NonSendMarker,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};
use rustc_hash::FxHashMap;

use super::{
    Avoidance, Headway, Steering,
    crowd_agent::{CrowdAgent, Substep},
    solver::Crowd,
    steering::Role,
};
use crate::{
    agents::{AgentMode, NavAgent, Stepping, Stuck, arrival::arrive},
    nav_graph::NavGraph,
    requests::{LiveMaps, Maps, OnMap},
};

/// The most steps that a long frame is cut into. Time that they cannot cover is lost.
const MOST_STEPS: f32 = 8.0;

/// What is kept from frame to frame to save allocating it.
#[derive(Default)]
pub(crate) struct Scratch {
    crowd: Crowd,
    /// For each party, the summed squares of the radii of those who have arrived.
    settled: FxHashMap<u64, f32>,
}

/// Gives agents what only some of them need, so that the rest cost nothing for it.
pub(crate) fn enlist_agents(
    agents: Query<(Entity, &NavAgent, Has<Steering>, Has<Headway>), Changed<NavAgent>>,
    mut commands: Commands,
) {
    for (entity, agent, has_steering, has_headway) in &agents {
        if agent.has_momentum() && !has_steering {
            commands.entity(entity).try_insert(Steering::default());
        }
        if agent.mode == AgentMode::Velocity && !has_headway {
            commands.entity(entity).try_insert(Headway::default());
        }
    }
}

pub(crate) fn steer_agents(
    mut agents: Query<CrowdAgent, Without<Stepping>>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut scratch: Local<Scratch>,
    // On the main thread, which would otherwise sit idle while the pool works.
    _: NonSendMarker,
    mut commands: Commands,
) {
    let Scratch { crowd, settled } = &mut *scratch;
    let (seconds, mut steps) = (time.delta_secs(), 0.0f32);
    let (mut navs, mut known) = (Vec::<&NavGraph>::new(), FxHashMap::default());
    settled.clear();
    for mut crowd_agent in &mut agents {
        let key = OnMap::key(crowd_agent.on_map);
        let map = *known.entry(key).or_insert_with(|| {
            navs.push(live.checked(&maps, key)?);
            Some(navs.len() - 1)
        });
        steps = steps.max(crowd_agent.begin_frame(map.map(|map| (map, navs[map])), seconds));
        let member = &crowd_agent.steering.member;
        if member.is_settled {
            *settled.entry(member.goal_group).or_default() +=
                member.disc.radius * member.disc.radius;
        }
    }
    if steps == 0.0 {
        return;
    }

    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let steps = steps.ceil().min(MOST_STEPS) as u32;
    for count in 1..=steps {
        let step = Substep {
            navs: &navs,
            settled,
            seconds: seconds / steps as f32,
            count,
            steps,
        };
        agents.par_iter_mut().for_each(|mut each| each.aim(&step));
        crowd.clear();
        for mut crowd_agent in &mut agents {
            let steering = &mut *crowd_agent.steering;
            let avoids = crowd_agent.avoidance.is_some() && steering.role != Role::Absent;
            steering.nth =
                avoids.then(|| crowd.join(&steering.member, &steering.walls.half_planes));
        }
        crowd.solve_all(pool, step.seconds);
        (agents.par_iter_mut()).for_each(|mut each| each.advance(&step, crowd));
    }

    for mut crowd_agent in &mut agents {
        let (entity, steering) = (crowd_agent.entity, &mut *crowd_agent.steering);
        if let Some(arrival) = steering.arrival.take() {
            commands.queue(arrive(entity, arrival));
        } else if let Some(Avoidance { patience, .. }) = crowd_agent.avoidance
            && (steering.stuck).runs_out(&steering.member, patience.as_secs_f32())
        {
            commands.trigger(Stuck { entity });
        }
    }
}
