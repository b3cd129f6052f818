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
    steered_agent::{SteeredAgent, SteeredAgentItem},
    substep::{Round, Substep, affordable_substeps},
};
use crate::{
    agents::Stepping,
    world::{LiveMaps, Maps, OnMap},
};

/// When at most one agent in this many takes a second substep, later rounds leave out those far from them.
const FEW_AMONG: usize = 16;

/// What is kept from frame to frame to save allocating it.
#[derive(Default)]
pub(in crate::agents) struct Scratch {
    crowd: Crowd,
    /// See [`Substep::arrived`].
    arrived: FxHashMap<u64, ArrivedGroup>,
}

pub(in crate::agents) fn steer_agents(
    mut agents: Agents,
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
    let (mut most_substeps, mut count, mut fast) = (0, 0, Vec::new());
    arrived.clear();
    for mut steered in &mut agents {
        let index = keys.partition_point(|key| order(key) < order(&steered.agent.map_key()));
        let map = navs[index].map(|nav| (index, nav));
        let substeps = steered.begin_frame(map, seconds).ceil() as u32;
        steered.steering.substeps = substeps;
        most_substeps = most_substeps.max(substeps);
        count += 1;
        if substeps > 1 {
            fast.push(steered.agent.entity);
        }
        let steering = &*steered.steering;
        if steering.body.has_arrived {
            let group = arrived.entry(steering.body.goal_group).or_default();
            group.area += f64::from(steering.radius() * steering.radius());
            group.is_full |= steering.was_crowded_out;
        }
    }

    give_way.tick(&mut agents, &navs, seconds);

    let mut round = Round {
        frame: Substep {
            navs: &navs,
            arrived,
            seconds,
            frame_seconds: seconds,
            is_first: true,
            is_last: true,
        },
        index: 0,
        count: most_substeps.min(affordable_substeps(fast.len())),
    };
    let mut few = None;
    for index in 0..round.count {
        if index == 1 && fast.len() * FEW_AMONG <= count {
            few = Some(with_neighbours(&fast, &agents, crowd, seconds));
        }
        round.index = index;
        run_round(&mut agents, few.as_deref(), round, crowd);
    }
}

type Agents<'w, 's> = Query<'w, 's, SteeredAgent, Without<Stepping>>;

/// `fast`, and all whom they may meet on this frame. `crowd` is that of the first round.
fn with_neighbours(fast: &[Entity], agents: &Agents, crowd: &Crowd, seconds: f32) -> Vec<Entity> {
    let indexes = agents
        .iter_many(fast)
        .filter_map(|steered| steered.steering.crowd_index);
    let near = crowd.ids_near(indexes, seconds).into_iter();
    let mut members: Vec<_> = near
        .map(Entity::from_bits)
        .chain(fast.iter().copied())
        .collect();
    members.sort_unstable();
    members.dedup();
    members
}

/// Moves `few`, or else everyone, by a substep each if their turn has come.
fn run_round(agents: &mut Agents, few: Option<&[Entity]>, round: Round, crowd: &mut Crowd) {
    for_each_in_parallel(agents, few, |mut steered| steered.begin_substep(round));
    crowd.clear();
    for_each(agents, few, |mut steered| steered.join(round, crowd));
    crowd.solve_all(ComputeTaskPool::get_or_init(TaskPool::default));
    for_each_in_parallel(agents, few, |mut steered| {
        steered.finish_substep(round, crowd)
    });
}

fn for_each(agents: &mut Agents, few: Option<&[Entity]>, mut work: impl FnMut(SteeredAgentItem)) {
    match few {
        Some(few) => {
            let mut members = agents.iter_many_mut(few);
            while let Some(steered) = members.fetch_next() {
                work(steered);
            }
        }
        None => agents.iter_mut().for_each(work),
    }
}

fn for_each_in_parallel(
    agents: &mut Agents,
    few: Option<&[Entity]>,
    work: impl Fn(SteeredAgentItem) + Send + Sync + Clone,
) {
    match few {
        Some(_) => for_each(agents, few, work),
        None => agents.par_iter_mut().for_each(work),
    }
}
