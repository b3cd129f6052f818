//! One step of the agents of a map: what each means to do, and what comes of that.

use rustc_hash::FxHashMap;

use super::{
    agent::SteppingAgentItem,
    occupancy::Occupancy,
    pibt::{self, PibtAgent, PibtGraph},
};
use crate::{
    agents::{Arrival, stuck::ProgressSample},
    model::Exits,
    nav_graph::MapSurface,
    requests::Cause,
    search::Node,
};

/// An agent that has waited this many steps behind its goal group stops there, however far out.
const GIVE_UP_AFTER: f32 = 3.0;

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

/// One map, as each agent meets it.
impl PibtGraph for Vec<MapSurface<'_>> {
    fn exits(&self, agent: usize, node: Node) -> Exits {
        self[agent].exits(node)
    }

    fn distance(&self, agent: usize, from: Node, to: Node) -> f32 {
        self[agent]
            .position(from)
            .distance(self[agent].position(to))
    }

    fn crossing(&self, from: Node, to: Node) -> Option<[Node; 2]> {
        self.first()?.crossing_step(from, to)
    }
}

impl Occupancy<'_, '_, '_> {
    pub fn step(&mut self) {
        let mut arrived = FxHashMap::<u64, usize>::default();
        for stepper in self
            .steppers
            .iter()
            .filter(|stepper| stepper.agent.has_arrived())
        {
            *arrived.entry(stepper.state.goal_group).or_default() += 1;
        }
        let intents: Vec<_> = (0..self.steppers.len())
            .map(|index| self.intent(index, &arrived))
            .collect();
        let agents: Vec<_> = self
            .steppers
            .iter()
            .zip(&self.nodes)
            .zip(&intents)
            .map(|((stepper, &at), intent)| PibtAgent {
                at,
                path: match intent {
                    Intent::Go { .. } => stepper.nodes_ahead(),
                    _ => &[],
                },
                home: stepper.state.home,
                priority: stepper.stepping.priority,
                urgency: stepper.state.steps_under_way,
                is_pinned: matches!(intent, Intent::Stay | Intent::Arrive(_)),
            })
            .collect();
        let moves = pibt::plan(&self.surfaces, &agents, &self.occupants);
        for (index, (to, intent)) in moves.into_iter().zip(intents).enumerate() {
            self.carry_out(index, intent, to);
        }
    }

    /// `arrived` counts those of each goal group who have arrived.
    fn intent(&mut self, index: usize, arrived: &FxHashMap<u64, usize>) -> Intent {
        let (stepper, surface, at) = (
            &*self.steppers[index],
            &*self.surfaces[index],
            self.nodes[index],
        );
        if let Some(arrival) = stepper.arrival(self.nav) {
            return Intent::Arrive(arrival);
        }
        if stepper.is_fixed() || stepper.state.steps_to_rest > 0 || !stepper.has_caught_up(self.nav)
        {
            return Intent::Stay;
        }
        let (Some(path), Some(node_path), Some(&next)) = (
            stepper.agent.path(),
            &stepper.state.node_path,
            stepper.nodes_ahead().last(),
        ) else {
            return Intent::Idle;
        };
        let link = node_path.link_ahead(surface, path, at);
        if link.is_none() && !surface.exits(at).contains(&next) {
            self.steppers[index]
                .agent
                .follower
                .report_blockage(Cause::PathBlocked);
            return Intent::Idle;
        }
        let go = Intent::Go {
            teleports: link == Some(true),
        };
        let Some(other) = self.occupant(next) else {
            return go;
        };
        let is_immovable = |other: &SteppingAgentItem| {
            other.is_fixed()
                || other.agent.path().is_none()
                    && other.stepping.priority > stepper.stepping.priority
        };
        let (steps_left, goal_group) = (node_path.nodes().len(), stepper.state.goal_group);
        let is_followed = other.agent.entity.to_bits() == goal_group;
        let has_arrived_first = other.state.goal_group == goal_group && other.agent.has_arrived();
        // So many steps from a goal enclose about three times their square in cells.
        let is_in_group = || 3 * (steps_left - 1).pow(2) <= arrived[&goal_group];
        let is_crowded_out = is_followed
            || steps_left == 1 && is_immovable(other)
            || has_arrived_first && (is_in_group() || stepper.stuck.since_moved() >= GIVE_UP_AFTER);
        if is_crowded_out && stepper.agent.arrival().is_some() {
            return Intent::Arrive(Arrival::Crowd);
        }
        if is_followed {
            return Intent::Idle;
        }
        if is_immovable(other) && link.is_none() {
            let mut node_path = node_path.clone();
            node_path.detour(surface, at, |node| {
                self.occupant(node).is_some_and(is_immovable)
            });
            self.steppers[index].state.node_path = Some(node_path);
        }
        go
    }

    fn carry_out(&mut self, index: usize, intent: Intent, to: Node) {
        let (stepper, surface, from) = (
            &mut *self.steppers[index],
            &*self.surfaces[index],
            self.nodes[index],
        );
        let wanted = stepper.nodes_ahead().last().copied();
        stepper.end_slide(self.nav);
        let state = &mut *stepper.state;
        state.steps_to_rest = state.steps_to_rest.saturating_sub(1);
        state.steps_under_way = state
            .steps_under_way
            .saturating_add(wanted.is_some().into());
        if let Intent::Arrive(arrival) = intent {
            state.arrival = Some(arrival);
        }
        if to != from {
            stepper.step_to(
                surface,
                to,
                intent == Intent::Go { teleports: true } && wanted == Some(to),
            );
            if let (Some(path), Some(node_path)) =
                (stepper.agent.path(), &mut stepper.state.node_path)
            {
                node_path.note_step(surface, path, from, to);
            }
        }
        if to != from || matches!(intent, Intent::Go { .. }) {
            let sample = ProgressSample {
                position: surface.position(to),
                distance_left: stepper.nodes_ahead().len() as f32,
                elapsed: 1.0,
                min_gain: 0.0,
                min_move: 0.0,
            };
            stepper.stuck.note(sample);
        }
    }
}
