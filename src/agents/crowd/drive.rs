//! The frame of the agents that steer freely: all choose where to head, and then all move.

use bevy::{
    ecs::system::NonSendMarker,
    prelude::*,
    tasks::{ComputeTaskPool, TaskPool},
};
use rustc_hash::FxHashMap;

use super::{
    Avoidance, Headway, Steering,
    driver::{Driver, Step},
    solver::Crowd,
    steering::Role,
};
use crate::{
    agents::{AgentMode, NavAgent, Stepping, Stuck, arrival::arrive},
    requests::{LiveMaps, Maps, OnMap},
    route::NavGraph,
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

pub(crate) fn drive_agents(
    mut drivers: Query<Driver, Without<Stepping>>,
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
    for mut driver in &mut drivers {
        let key = OnMap::key(driver.on_map);
        let map = *known.entry(key).or_insert_with(|| {
            navs.push(live.checked(&maps, key)?);
            Some(navs.len() - 1)
        });
        steps = steps.max(driver.begin_frame(map.map(|map| (map, navs[map])), seconds));
        let member = &driver.steering.member;
        if member.is_settled {
            *settled.entry(member.party).or_default() += member.disc.radius * member.disc.radius;
        }
    }
    if steps == 0.0 {
        return;
    }

    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let steps = steps.ceil().min(MOST_STEPS) as u32;
    for count in 1..=steps {
        let step = Step {
            navs: &navs,
            settled,
            seconds: seconds / steps as f32,
            count,
            steps,
        };
        drivers.par_iter_mut().for_each(|mut each| each.aim(&step));
        crowd.clear();
        for mut driver in &mut drivers {
            let steering = &mut *driver.steering;
            let avoids = driver.avoidance.is_some() && steering.role != Role::Absent;
            steering.nth = avoids.then(|| crowd.join(&steering.member, &steering.walls.limits));
        }
        crowd.solve_all(pool, step.seconds);
        (drivers.par_iter_mut()).for_each(|mut each| each.advance(&step, crowd));
    }

    for mut driver in &mut drivers {
        let (entity, steering) = (driver.entity, &mut *driver.steering);
        if let Some(arrival) = steering.arrival.take() {
            commands.queue(arrive(entity, arrival));
        } else if let Some(Avoidance { patience, .. }) = driver.avoidance
            && (steering.watch).runs_out(&steering.member, patience.as_secs_f32())
        {
            commands.trigger(Stuck { entity });
        }
    }
}
