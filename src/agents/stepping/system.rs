//! The frame of the stepping agents: each gets a node, they step if it is time, and they slide.

use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    StepClock,
    agent::{SteppingAgent, SteppingAgentItem},
    graph::{exits, nearest},
    pibt::{PibtAgent, plan},
};
use crate::{
    agents::{Arrival, DesiredVelocity, Stuck, arrival::arrive},
    nav_graph::{MapSurface, NavGraph},
    requests::{LiveMaps, Maps, OnMap, PathStatus, RequestState},
    search::Node,
};

/// How many nodes an agent on a taken one looks at for a free one.
const FREE_NODE_BUDGET: u32 = 16_384;

/// An agent that has waited this many steps behind its party settles, however far out.
const SETTLE_AFTER: u32 = 3;

pub(crate) fn step_agents(
    mut steppers: Query<SteppingAgent>,
    live: LiveMaps,
    maps: Res<Maps>,
    time: Res<Time>,
    mut clock: ResMut<StepClock>,
    mut commands: Commands,
) {
    let mut by_map: Vec<(Option<Entity>, Vec<SteppingAgentItem>)> = Vec::new();
    let (mut known, mut is_awaiting) = (FxHashMap::default(), false);
    for mut stepper in &mut steppers {
        stepper.body.is_driven = true;
        is_awaiting |= stepper
            .request_ref
            .state
            .is_some_and(RequestState::is_searching);
        let key = OnMap::key(stepper.on_map);
        let index = *known.entry(key).or_insert_with(|| {
            by_map.push((key, Vec::new()));
            by_map.len() - 1
        });
        by_map[index].1.push(stepper);
    }
    let is_step = clock.tick(time.delta(), is_awaiting);
    for (key, mut steppers) in by_map {
        let (Some(nav), Some(map)) = (live.checked(&maps, key), maps.get(key)) else {
            for stepper in &mut steppers {
                stepper.velocity.set_if_neq(DesiredVelocity::default());
            }
            continue;
        };
        let mut occupancy = Occupancy::new(nav, map.first_version, &mut steppers);
        if is_step {
            occupancy.step(&mut commands);
        }
        for stepper in occupancy.steppers {
            stepper.show(nav, clock.share(), time.delta_secs());
            if let Some(arrival) = stepper
                .arrival(nav)
                .filter(|_| !stepper.is_sliding(clock.share()))
            {
                commands.queue(arrive(stepper.entity, arrival));
            }
        }
    }
}

/// The agents that hold a node of one map.
struct Occupancy<'a, 'w, 's> {
    nav: &'a NavGraph,
    steppers: Vec<&'a mut SteppingAgentItem<'w, 's>>,
    surfaces: Vec<MapSurface<'a>>,
    nodes: Vec<Node>,
    occupants: FxHashMap<Node, usize>,
}

impl<'a, 'w, 's> Occupancy<'a, 'w, 's> {
    fn new(
        nav: &'a NavGraph,
        first_version: u64,
        steppers: &'a mut [SteppingAgentItem<'w, 's>],
    ) -> Self {
        let mut occupancy = Self {
            nav,
            steppers: Vec::with_capacity(steppers.len()),
            surfaces: Vec::with_capacity(steppers.len()),
            nodes: Vec::with_capacity(steppers.len()),
            occupants: FxHashMap::with_capacity_and_hasher(steppers.len(), default()),
        };
        let mut newcomers = Vec::new();
        for stepper in steppers {
            let Some(surface) = stepper.surface(nav) else {
                continue;
            };
            match stepper
                .held_node(&surface, nav, first_version)
                .filter(|&node| occupancy.is_free(node))
            {
                Some(node) => occupancy.add(stepper, surface, node),
                None => newcomers.push((stepper.wanted_node(&surface, nav), stepper, surface)),
            }
        }
        // Those whose own nodes are free go first, so that no one takes another's.
        let mut crowded = Vec::new();
        for (wanted, stepper, surface) in newcomers {
            if let Some(node) = wanted.filter(|&node| occupancy.is_free(node)) {
                stepper.take_node(&surface, Some(node), first_version);
                occupancy.add(stepper, surface, node);
            } else {
                crowded.push((wanted, stepper, surface));
            }
        }
        for (wanted, stepper, surface) in crowded {
            let way = |from| {
                nearest(
                    &surface,
                    from,
                    FREE_NODE_BUDGET,
                    |_| true,
                    |node| occupancy.is_free(node),
                )
            };
            let node = wanted.and_then(way).and_then(|way| way.first().copied());
            stepper.take_node(&surface, node, first_version);
            match node {
                Some(node) => {
                    stepper.jump(nav);
                    occupancy.add(stepper, surface, node);
                }
                None => _ = stepper.velocity.set_if_neq(DesiredVelocity::default()),
            }
        }
        occupancy
    }

    fn is_free(&self, node: Node) -> bool {
        !self.occupants.contains_key(&node)
    }

    fn add(
        &mut self,
        stepper: &'a mut SteppingAgentItem<'w, 's>,
        surface: MapSurface<'a>,
        node: Node,
    ) {
        let (request_ref, step_state) = (&stepper.request_ref, &mut *stepper.step_state);
        match request_ref.path.as_deref() {
            Some(path) if request_ref.is_new() || !step_state.has_node_path => {
                step_state.node_path.follow(&surface, path, node);
                step_state.home = step_state.node_path.nodes.first().copied();
                (step_state.has_node_path, step_state.goal_group) =
                    (true, request_ref.goal_group(self.nav));
            }
            Some(_) => {}
            None => {
                step_state.node_path.clear();
                (
                    step_state.has_node_path,
                    step_state.journey,
                    step_state.waits,
                ) = (false, 0, 0);
            }
        }
        self.occupants.insert(node, self.steppers.len());
        self.steppers.push(stepper);
        self.surfaces.push(surface);
        self.nodes.push(node);
    }

    fn step(&mut self, commands: &mut Commands) {
        let mut settled = FxHashMap::<u64, u32>::default();
        for stepper in &self.steppers {
            if stepper.request_ref.status == Some(&PathStatus::Arrived) {
                *settled.entry(stepper.step_state.goal_group).or_default() += 1;
            }
        }
        let mut intents = Vec::with_capacity(self.steppers.len());
        for index in 0..self.steppers.len() {
            let intent = self.intent(index, &settled);
            if let Intent::Arrive(arrival) = intent {
                commands.queue(arrive(self.steppers[index].entity, arrival));
            }
            intents.push(intent);
        }
        let agents = self.steppers.iter().zip(&self.nodes).zip(&intents);
        let agents: Vec<_> = (agents.map(|((stepper, &at), intent)| PibtAgent {
            at,
            path: match intent {
                Intent::Go { .. } => &stepper.step_state.node_path.nodes,
                _ => &[],
            },
            home: stepper.step_state.home,
            priority: stepper.stepping.priority,
            urgency: stepper.step_state.journey,
            is_pinned: matches!(intent, Intent::Stay | Intent::Arrive(_)),
        }))
        .collect();
        let moves = plan(&self.surfaces, &agents, &self.occupants);

        for (index, (to, intent)) in moves.into_iter().zip(intents).enumerate() {
            let (stepper, surface) = (&mut *self.steppers[index], &self.surfaces[index]);
            let (from, wish) = (
                self.nodes[index],
                stepper.step_state.node_path.nodes.last().copied(),
            );
            stepper.end_slide(self.nav);
            stepper.step_state.resting = stepper.step_state.resting.saturating_sub(1);
            stepper.step_state.journey =
                (stepper.step_state.journey).saturating_add(wish.is_some().into());
            if to != from {
                let jumps = intent == Intent::Go { teleports: true } && wish == Some(to);
                stepper.step_to(surface, self.nav, to, jumps);
                if let Some(path) = stepper.request_ref.path.as_deref() {
                    stepper
                        .step_state
                        .node_path
                        .note_step(surface, path, from, to);
                }
            } else if matches!(intent, Intent::Go { .. }) {
                stepper.step_state.waits = stepper.step_state.waits.saturating_add(1);
                if stepper.step_state.waits == stepper.stepping.patience.max(1) {
                    let entity = stepper.entity;
                    commands.trigger(Stuck { entity });
                }
            }
        }
    }

    fn intent(&mut self, index: usize, settled: &FxHashMap<u64, u32>) -> Intent {
        let (stepper, surface, at) = (
            &*self.steppers[index],
            &self.surfaces[index],
            self.nodes[index],
        );
        if let Some(arrival) = stepper.arrival(self.nav) {
            return Intent::Arrive(arrival);
        }
        if stepper.is_fixed()
            || stepper.step_state.resting > 0
            || !stepper.has_caught_up(stepper.scale(self.nav))
        {
            return Intent::Stay;
        }
        let (Some(path), Some(&wish)) = (
            stepper.request_ref.path.as_deref(),
            stepper.step_state.node_path.nodes.last(),
        ) else {
            return Intent::Idle;
        };
        let link = stepper.step_state.node_path.link_ahead(surface, path, at);
        if link.is_none() && !exits(surface, at).contains(&wish) {
            // A blocked route is being re-planned already.
            let follower = &mut *self.steppers[index].follower;
            follower.report_blockage(crate::requests::Cause::PathBlocked);
            return Intent::Idle;
        }
        let go = Intent::Go {
            teleports: link == Some(true),
        };
        let occupant = |node| {
            self.occupants
                .get(&node)
                .map(|&other| &*self.steppers[other])
        };
        let Some(other) = occupant(wish) else {
            return go;
        };
        let is_firm = |other: &SteppingAgentItem| {
            other.is_fixed()
                || other.request_ref.path.is_none()
                    && other.stepping.priority > stepper.stepping.priority
        };
        let (left, goal_group) = (
            stepper.step_state.node_path.nodes.len(),
            stepper.step_state.goal_group,
        );
        let is_mate = other.step_state.goal_group == goal_group
            && other.request_ref.status == Some(&PathStatus::Arrived);
        // So many steps from a goal enclose about three times their square in cells.
        let is_in_group = || 3 * (left - 1).pow(2) <= settled[&goal_group] as usize;
        let is_crowded_out = other.entity.to_bits() == goal_group
            || left == 1 && is_firm(other)
            || is_mate && (is_in_group() || stepper.step_state.waits >= SETTLE_AFTER);
        if is_crowded_out && stepper.request_ref.arrival().is_some() {
            return Intent::Arrive(Arrival::Crowd);
        }
        if other.entity.to_bits() == goal_group {
            return Intent::Idle;
        }
        if is_firm(other) && link.is_none() {
            let mut node_path = stepper.step_state.node_path.clone();
            node_path.skirt(surface, at, |node| occupant(node).is_some_and(is_firm));
            self.steppers[index].step_state.node_path = node_path;
        }
        go
    }
}

/// What an agent means to do on a step.
#[derive(Clone, Copy, PartialEq)]
enum Intent {
    /// Move only if it is pushed.
    Idle,
    Stay,
    Arrive(Arrival),
    Go {
        teleports: bool,
    },
}
