//! The stage of the steered agents. On each substep all choose where to head, and then all move.

use bevy::{ecs::system::NonSendMarker, prelude::*};
use rustc_hash::FxHashMap;

use super::{
    Steering,
    arrival::ArrivedGroup,
    give_way::PlanTimer,
    parallel::{for_each_in_parallel, map_batches},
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
    let mut members: Vec<_> = agents.iter_mut().collect();
    let tallies = map_batches(&mut members, |_, batch| {
        let mut tally = Tally::default();
        for steered in batch {
            let index = keys.partition_point(|key| order(key) < order(&steered.agent.map_key()));
            let map = navs[index].map(|nav| (index, nav));
            steered.steering.substeps = steered.begin_frame(map, seconds).ceil() as u32;
            tally.add(&steered.steering);
        }
        tally
    });
    arrived.clear();
    for &(goal_group, agent) in tallies.iter().flat_map(|tally| &tally.arrived) {
        arrived.entry(goal_group).or_default().add(agent);
    }
    let fast_count = tallies.iter().map(|tally| tally.fast_count).sum();
    let most_substeps = tallies
        .iter()
        .map(|tally| tally.most_substeps)
        .fold(0, u32::max);

    if give_way.tick(seconds) {
        drop(members);
        give_way.plan(&mut agents, &navs);
        members = agents.iter_mut().collect();
    }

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
        count: most_substeps.min(affordable_substeps(fast_count)),
    };
    for index in 0..round.count {
        if index == 1 && fast_count * FEW_AMONG <= members.len() {
            keep_fast_and_their_neighbours(&mut members, crowd, seconds);
        }
        round.index = index;
        for_each_in_parallel(&mut members, |steered| steered.begin_substep(round));
        crowd.clear();
        for steered in &mut members {
            steered.join(round, crowd);
        }
        crowd.solve_all(round.frame.navs);
        for_each_in_parallel(&mut members, |steered| steered.finish_substep(round, crowd));
    }
}

/// What a frame needs to know of a batch of agents before any of them moves.
#[derive(Default)]
struct Tally {
    most_substeps: u32,
    /// How many take more than one substep.
    fast_count: usize,
    /// Each that has arrived, as a group of one, after its goal group.
    arrived: Vec<(u64, ArrivedGroup)>,
}

impl Tally {
    fn add(&mut self, steering: &Steering) {
        self.most_substeps = self.most_substeps.max(steering.substeps);
        self.fast_count += usize::from(steering.substeps > 1);
        if steering.body.has_arrived {
            let alone = ArrivedGroup {
                area: f64::from(steering.radius() * steering.radius()),
                least_crowded_out: steering.was_crowded_out.then_some(steering.radius()),
            };
            self.arrived.push((steering.body.goal_group, alone));
        }
    }
}

/// Leaves out all who have no more substeps to take and cannot meet anyone who has. `crowd` is that of the first round.
fn keep_fast_and_their_neighbours(
    members: &mut Vec<SteeredAgentItem>,
    crowd: &Crowd,
    seconds: f32,
) {
    let is_fast = |steered: &SteeredAgentItem| steered.steering.substeps > 1;
    let fast = members.iter().filter(|steered| is_fast(steered));
    let near = crowd.ids_near(
        fast.filter_map(|steered| steered.steering.crowd_index),
        seconds,
    );
    members.retain(|steered| is_fast(steered) || near.contains(&steered.steering.body.id));
}
