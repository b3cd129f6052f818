//! One step of the agents of a map: what each means to do, and what comes of that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    agent::SteppingAgentItem,
    home::Choice,
    node_path::{LinkAhead, NodePath},
    occupancy::Occupancy,
    pibt::{self, PibtAgent, PibtGraph},
};
use crate::{
    agents::{Arrival, goal_area::RETREAT_BUDGET, nearest::way_to_nearest, stuck::ProgressSample},
    model::Exits,
    nav_graph::MapSurface,
    requests::Cause,
    search::Node,
};

/// An agent that has waited this many steps behind its goal group stops there, however far out.
const GIVE_UP_AFTER: f32 = 3.0;

/// A body that lags behind its node is getting nearer while it gains this share of a step.
const MIN_GAIN: f32 = 0.05;

/// What an agent means to do on a step.
#[derive(Clone, Copy, PartialEq)]
enum Intent {
    /// Move only if it is pushed.
    Idle,
    Stay,
    Arrive(Arrival),
    /// Follow its path, across a link if that is next.
    Go(Option<LinkAhead>),
    /// Having arrived, go back to its goal, or move up for another.
    Settle,
}

impl Intent {
    /// The nodes that `stepper` means to pass, last first.
    fn way<'a>(self, stepper: &'a SteppingAgentItem) -> &'a [Node] {
        match self {
            Self::Go(_) => stepper.nodes_ahead(),
            Self::Settle => &stepper.state.settling.way,
            Self::Idle | Self::Stay | Self::Arrive(_) => &[],
        }
    }

    /// The link that `stepper` crosses if it goes to `to`.
    fn link_to(self, stepper: &SteppingAgentItem, to: Node) -> Option<LinkAhead> {
        match self {
            Self::Go(link) => link.filter(|_| stepper.nodes_ahead().last() == Some(&to)),
            _ => None,
        }
    }
}

/// What is known on one step of those who share a goal.
#[derive(Default)]
struct GoalGroups {
    /// How many of each have arrived.
    arrived: FxHashMap<u64, usize>,
    /// Those in which a search has found no room, each with the bits of the radius that it was for.
    full: FxHashSet<(u64, u32)>,
    /// The free nodes that agents have chosen to make for.
    chosen: FxHashSet<Node>,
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
    /// Takes the step, unless the game must first hear of a border that someone would cross on it.
    pub fn try_step(&mut self) -> bool {
        let intents = self.intents();
        let moves = self.plan(&intents);
        let is_ready = self.announce_moves(&intents, &moves).is_empty();
        if is_ready {
            self.carry_out_all(intents, moves);
        }
        is_ready
    }

    /// Takes the step, without those who would cross a border that the game has yet to hear of.
    pub fn step(&mut self) {
        let mut intents = self.intents();
        loop {
            let moves = self.plan(&intents);
            let unannounced = self.announce_moves(&intents, &moves);
            if unannounced.is_empty() {
                return self.carry_out_all(intents, moves);
            }
            for index in unannounced {
                intents[index] = Intent::Stay;
            }
        }
    }

    /// Returns the agents whose moves cross a border that the game has yet to hear of.
    fn announce_moves(&mut self, intents: &[Intent], moves: &[Node]) -> Vec<usize> {
        let is_unannounced = |&index: &usize| {
            let link = intents[index].link_to(self.steppers[index], moves[index]);
            self.announce_move(index, moves[index], link.is_some())
        };
        (0..moves.len()).filter(is_unannounced).collect()
    }

    fn intents(&mut self) -> Vec<Intent> {
        let mut groups = GoalGroups::default();
        for stepper in self
            .steppers
            .iter()
            .filter(|stepper| stepper.agent.has_arrived())
        {
            *groups.arrived.entry(stepper.state.goal_group).or_default() += 1;
        }
        let mut intents: Vec<_> = (0..self.steppers.len())
            .map(|index| self.intent(index, &mut groups))
            .collect();
        self.move_queues_up(&mut intents);
        intents
    }

    /// The node that each agent goes to.
    fn plan(&self, intents: &[Intent]) -> Vec<Node> {
        let agents: Vec<_> = self
            .steppers
            .iter()
            .zip(&self.nodes)
            .zip(intents)
            .map(|((stepper, &at), intent)| PibtAgent {
                at,
                path: intent.way(stepper),
                home: stepper.state.home.as_ref().map(|home| home.node),
                priority: stepper.stepping.priority,
                urgency: match intent {
                    Intent::Settle => stepper.state.settling.steps_away,
                    _ => stepper.state.steps_under_way,
                },
                is_pinned: matches!(intent, Intent::Stay | Intent::Arrive(_)),
                group: stepper.state.goal_group,
                keeps_place: *intent == Intent::Idle
                    && stepper.agent.has_arrived()
                    && stepper
                        .state
                        .home
                        .as_ref()
                        .is_some_and(|home| home.node == at),
            })
            .collect();
        pibt::plan(&self.surfaces, &agents, &self.occupants)
    }

    fn carry_out_all(&mut self, intents: Vec<Intent>, moves: Vec<Node>) {
        for (index, (to, intent)) in moves.into_iter().zip(intents).enumerate() {
            self.carry_out(index, intent, to);
        }
    }

    /// Has those who have arrived make room for any who are coming through them to the same area.
    fn move_queues_up(&mut self, intents: &mut [Intent]) {
        for index in 0..intents.len() {
            let way = intents[index].way(self.steppers[index]);
            for (other, onward) in self.queue_along(index, way) {
                if intents[other] != Intent::Idle {
                    break;
                }
                intents[other] = Intent::Settle;
                self.steppers[other].state.settling.way = vec![onward];
            }
        }
    }

    fn intent(&mut self, index: usize, groups: &mut GoalGroups) -> Intent {
        self.steppers[index].agent.follower.touches_goal = false;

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
        if stepper.agent.has_arrived() {
            return match self.plan_return(index) {
                true => Intent::Settle,
                false => Intent::Idle,
            };
        }
        let Some(&next) = stepper.nodes_ahead().last() else {
            return Intent::Idle;
        };
        if stepper.agent.follower.cursor.is_waiting() {
            return Intent::Idle;
        }
        let link = stepper.link_ahead(surface, at);
        if link.is_none() && !surface.exits(at).contains(&next) {
            self.steppers[index]
                .agent
                .follower
                .report_blockage(Cause::PathBlocked);
            return Intent::Idle;
        }
        let Some(other) = self.occupant(next) else {
            return Intent::Go(link);
        };
        if (stepper.state.node_path.as_ref()).is_some_and(NodePath::has_post_ahead) {
            return match link.is_none() && stepper.cannot_move(other) {
                true => self.go_round_to_post(index),
                false => Intent::Go(link),
            };
        }
        let goal_group = stepper.state.goal_group;
        if other.agent.entity.to_bits() == goal_group {
            self.steppers[index].agent.follower.touches_goal = true;
            return self.give_up(index);
        }
        let is_immovable = stepper.cannot_move(other);
        let has_arrived_first = other.state.goal_group == goal_group && other.agent.has_arrived();
        let has_choice =
            (stepper.state.home.as_ref()).is_some_and(|home| home.choice() > Choice::One);
        let steps_left = stepper.nodes_ahead().len();
        if has_choice {
            let will_stay = is_immovable || other.agent.has_arrived();
            // Others may hem it in where it already meets its goal.
            let may_stop = stepper.stuck.since_moved() > 0.0 && self.is_home(index, at);
            if (has_arrived_first || may_stop || will_stay && self.is_home(index, next))
                && let Some(intent) = self.seek_room(index, link, groups)
            {
                return intent;
            }
        } else {
            // So many steps from a goal enclose about three times their square in cells.
            let is_in_group = || 3 * (steps_left - 1).pow(2) <= groups.arrived[&goal_group];
            let is_crowded_out = steps_left == 1 && is_immovable
                || has_arrived_first
                    && (is_in_group() || stepper.stuck.since_moved() >= GIVE_UP_AFTER);
            if is_crowded_out && stepper.agent.arrival().is_some() {
                return self.give_up(index);
            }
        }
        if is_immovable && link.is_none() {
            self.go_round(index);
        }
        Intent::Go(link)
    }

    /// Stops short of its goal, unless that is still moving. From a node that it may not end on, it first
    /// goes to the nearest free one that it may.
    fn give_up(&mut self, index: usize) -> Intent {
        let (stepper, surface, at) = (
            &*self.steppers[index],
            &*self.surfaces[index],
            self.nodes[index],
        );
        let (Some(_), Some(path)) = (stepper.agent.arrival(), stepper.agent.path()) else {
            return Intent::Idle;
        };
        let Some(rules) = stepper.agent.rules_against_ending_on(surface, at) else {
            return Intent::Arrive(Arrival::Crowd);
        };
        let is_passable = |node| {
            !self
                .occupant(node)
                .is_some_and(|other| stepper.cannot_move(other))
        };
        let is_room = |node| rules.may_end_on(node) && self.occupant(node).is_none();
        let way = way_to_nearest(surface, at, RETREAT_BUDGET, is_passable, is_room);
        let (Some(way), Some(node_path)) = (way, &mut self.steppers[index].state.node_path) else {
            return Intent::Idle;
        };
        node_path.retreat(path, way);
        Intent::Go(None)
    }

    /// Makes for another node of its goal's area. With `None` it should push on along its path.
    fn seek_room(
        &mut self,
        index: usize,
        link: Option<LinkAhead>,
        groups: &mut GoalGroups,
    ) -> Option<Intent> {
        let (stepper, at) = (&*self.steppers[index], self.nodes[index]);
        let (goal_group, next) = (stepper.state.goal_group, *stepper.nodes_ahead().last()?);
        // It crosses the link that it has come to, whatever it does next.
        let start = if link.is_some() { next } else { at };
        let kind = (goal_group, stepper.agent.follower.radius.to_bits());
        let is_known_full = groups.full.contains(&kind) && !self.is_home(index, at);
        let found = (!is_known_full).then(|| self.find_room(index, start, &groups.chosen));
        let Some((mut way, links)) = found.flatten() else {
            groups.full.insert(kind);
            return Some(self.give_up(index));
        };
        if link.is_some() {
            way.push(next);
        }
        let stepper = &mut *self.steppers[index];
        let (state, path) = (&mut *stepper.state, stepper.agent.path()?);
        let (home, end) = (state.home.as_mut()?, way.first().copied().unwrap_or(at));
        groups.chosen.insert(end);
        if home.node != end {
            home.node = end;
            let end = self.surfaces[index].position(end);
            stepper
                .stuck
                .note_new_path(stepper.agent.goal_version(), end, way.len() as f32, 0.0);
        }
        state
            .node_path
            .as_mut()?
            .divert(path, way, links, link.is_some());
        Some(match stepper.arrival(self.nav) {
            Some(arrival) => Intent::Arrive(arrival),
            None => Intent::Go(stepper.link_ahead(&*self.surfaces[index], at)),
        })
    }

    /// Next to a post that someone will not leave, it counts as having been there.
    fn go_round_to_post(&mut self, index: usize) -> Intent {
        let at = self.nodes[index];
        if let Some(node_path) = &mut self.steppers[index].state.node_path {
            node_path.waive_next_post(at);
        }
        self.go_round(index);
        Intent::Go(self.steppers[index].link_ahead(&*self.surfaces[index], at))
    }

    /// Leads its path round those who will not move, if there is a short way.
    fn go_round(&mut self, index: usize) {
        let stepper = &*self.steppers[index];
        let mut node_path = stepper.state.node_path.clone();
        if let Some(node_path) = &mut node_path {
            node_path.detour(&*self.surfaces[index], self.nodes[index], |node| {
                self.occupant(node)
                    .is_some_and(|other| stepper.cannot_move(other))
            });
        }
        self.steppers[index].state.node_path = node_path;
    }

    fn carry_out(&mut self, index: usize, intent: Intent, to: Node) {
        if to == self.nodes[index] && matches!(intent, Intent::Go(_)) {
            self.join_queue(index);
        }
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
            let link = intent.link_to(stepper, to);
            stepper.step_to(self.nav, surface, from, to, link);
        }
        let is_held_back = stepper.agent.path().is_some()
            && !stepper.is_fixed()
            && !stepper.has_caught_up(self.nav);
        let is_shut_in = intent == Intent::Idle
            && wanted.is_some()
            && !stepper.agent.is_awaiting_path()
            && stepper.agent.request.is_some()
            && stepper.agent.target().is_none();
        let is_cut_off = intent == Intent::Idle
            && !stepper.is_external()
            && stepper.agent.is_cut_off_from_target();
        let is_trying = is_held_back || is_shut_in || is_cut_off || matches!(intent, Intent::Go(_));
        if to != from || is_trying {
            let sample = ProgressSample {
                position: surface.position(to),
                distance_left: stepper.steps_left(),
                elapsed: stepper.state.slowdown.pace,
                min_gain: MIN_GAIN,
                min_move: 0.0,
            };
            stepper.stuck.note(sample);
        }
    }
}
