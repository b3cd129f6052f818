//! Finding room at a goal among those who have arrived, and going back there after being pushed off.

use rustc_hash::FxHashSet;

use super::{
    agent::SteppingAgentItem,
    home::{Choice, Home},
    occupancy::Occupancy,
};
use crate::{
    agents::Arrival,
    model::LinkStep,
    search::{Node, StateSearch},
};

/// How many nodes a search for room expands, besides a few for each agent that may be in the way.
const ROOM_BUDGET: usize = 8192;
/// Pushing past an agent that has arrived is worth a walk of this many steps.
const PUSH_COST: f32 = 4.0;
/// For how many steps an agent may push others on its way back. After that it takes only free nodes,
/// so that two who are in each other's way come to rest.
const MAX_PUSHING_STEPS: u32 = 96;
/// After so many steps at home, it may push again.
const SETTLED_AFTER: u32 = 32;
/// The steps between the searches of an agent that has found no way back.
const RETRY_INTERVAL: u32 = 8;

/// What an agent that has arrived remembers.
#[derive(Clone, Debug, Default)]
pub(super) struct Settling {
    /// It found no room, and stays wherever it is pushed.
    pub is_crowded_out: bool,
    /// The nodes that it means to pass on this step and the next ones, last first.
    pub way: Vec<Node>,
    /// The steps since it was last at home, which are its urgency in PIBT.
    pub steps_away: u32,
    steps_at_home: u32,
    pushing_steps: u32,
    steps_until_retry: u32,
}

impl Settling {
    pub fn after(arrival: Arrival) -> Self {
        Self {
            is_crowded_out: arrival == Arrival::Crowd,
            ..Self::default()
        }
    }
}

/// What a search for room may use.
#[derive(Clone, Copy)]
pub(super) struct RoomQuery<'a> {
    pub start: Node,
    pub may_push: bool,
    /// Free nodes that others are making for.
    pub chosen: Option<&'a FxHashSet<Node>>,
    /// In order of where they start.
    pub links: &'a [LinkStep],
}

impl RoomQuery<'_> {
    pub fn new(start: Node) -> Self {
        Self {
            start,
            may_push: true,
            chosen: None,
            links: &[],
        }
    }

    fn link_exits(self, node: Node) -> impl Iterator<Item = Node> {
        let first = self.links.partition_point(|link| link.from < node);
        let links = self.links[first..].iter();
        links
            .take_while(move |link| link.from == node)
            .map(|link| link.to)
    }
}

impl SteppingAgentItem<'_, '_> {
    /// Whether nothing that this agent does will make `other` move.
    pub(super) fn cannot_move(&self, other: &SteppingAgentItem) -> bool {
        other.is_fixed()
            || other.agent.path().is_none() && other.stepping.priority > self.stepping.priority
    }
}

impl Occupancy<'_, '_, '_> {
    fn home(&self, index: usize) -> Option<&Home> {
        self.steppers[index].state.home.as_ref()
    }

    pub fn is_home(&self, index: usize, node: Node) -> bool {
        self.home(index)
            .is_some_and(|home| home.contains(&*self.surfaces[index], self.nav, node))
    }

    /// Whether an agent has arrived, and meets its goal on `node`.
    fn keeps(&self, index: usize, node: Node) -> bool {
        self.steppers[index].agent.has_arrived() && self.is_home(index, node)
    }

    /// Whether another agent is on `node`, and has as good a claim to stay there.
    fn is_taken(&self, index: usize, node: Node) -> bool {
        let choice = |index| self.home(index).map(Home::choice);
        self.occupants.get(&node).is_some_and(|&other| {
            let has_claim = self.keeps(other, node) && choice(other) <= choice(index);
            other != index && (has_claim || self.steppers[index].cannot_move(self.steppers[other]))
        })
    }

    /// The way, last node first, to the nearest node that meets an agent's goal and is not taken.
    pub fn way_to_room(&self, index: usize, query: RoomQuery) -> Option<Vec<Node>> {
        let (stepper, surface) = (&*self.steppers[index], &*self.surfaces[index]);
        let home = self.home(index)?;
        let is_chosen =
            |node| node != query.start && query.chosen.is_some_and(|chosen| chosen.contains(&node));
        let is_taken = |&node: &Node| is_chosen(node) || self.is_taken(index, node);
        if home
            .listed_nodes()
            .is_some_and(|nodes| nodes.iter().all(is_taken))
        {
            return None;
        }
        let distance = |from, to| surface.position(from).distance(surface.position(to));
        let successors = |&from: &Node| {
            // One of its own group moves up only within the goal's area, unless it blocks a link's exit.
            let keeper = self.occupants.get(&from).copied().filter(|&other| {
                from != query.start
                    && other != index
                    && self.steppers[other].state.goal_group == stepper.state.goal_group
                    && self.keeps(other, from)
            });
            let mut exits = surface.exits(from);
            match keeper {
                Some(keeper) => exits.retain(|to| self.is_home(keeper, *to)),
                None => exits.extend(query.link_exits(from)),
            }
            exits.into_iter().filter_map(move |to| {
                let factor = match self.occupant(to) {
                    Some(other) if !query.may_push || stepper.cannot_move(other) => return None,
                    Some(other) if other.agent.has_arrived() => PUSH_COST,
                    _ => 1.0,
                };
                Some((to, distance(from, to) * factor))
            })
        };
        let heuristic = |&node: &Node| match home.choice() {
            Choice::One => distance(node, home.node),
            Choice::Listed | Choice::Region => 0.0,
        };
        let is_room = |node: &Node| self.is_home(index, *node) && !is_taken(node);
        let search = StateSearch::new((ROOM_BUDGET + 4 * self.steppers.len()) as u32);
        let way = search
            .find(query.start, successors, heuristic, is_room)
            .ok()?;
        Some(way.states[1..].iter().rev().copied().collect())
    }

    /// A way to room for an agent that has yet to arrive, and the links that it crosses.
    pub fn find_room(
        &self,
        index: usize,
        start: Node,
        chosen: &FxHashSet<Node>,
    ) -> Option<(Vec<Node>, Vec<LinkStep>)> {
        let query = RoomQuery::new(start);
        // If all made for the nearest free node, they would get in only one at a time.
        let unchosen = RoomQuery {
            chosen: Some(chosen),
            ..query
        };
        if let Some(way) = self
            .way_to_room(index, unchosen)
            .or_else(|| self.way_to_room(index, query))
        {
            return Some((way, Vec::new()));
        }
        let mut links = self.surfaces[index].link_steps();
        if links.is_empty() {
            return None;
        }
        links.sort_by_key(|link| link.from);
        let way = self.way_to_room(
            index,
            RoomQuery {
                links: &links,
                ..query
            },
        )?;
        let steps: FxHashSet<_> = way.iter().skip(1).chain([&start]).zip(&way).collect();
        links.retain(|link| steps.contains(&(&link.from, &link.to)));
        Some((way, links))
    }

    /// Gives an agent that has been pushed off its goal a way back, and returns whether it has one.
    pub fn plan_return(&mut self, index: usize) -> bool {
        let (at, is_home) = (self.nodes[index], self.is_home(index, self.nodes[index]));
        let state = &mut *self.steppers[index].state;
        let settling = &mut state.settling;
        if let (true, Some(home)) = (is_home, &mut state.home) {
            home.node = at;
            settling.steps_away = 0;
            settling.steps_until_retry = 0;
            settling.steps_at_home = settling.steps_at_home.saturating_add(1);
            if settling.steps_at_home >= SETTLED_AFTER {
                settling.pushing_steps = 0;
            }
            return false;
        }
        settling.steps_at_home = 0;
        settling.steps_until_retry = settling.steps_until_retry.saturating_sub(1);
        if settling.is_crowded_out || settling.steps_until_retry > 0 {
            return false;
        }
        let may_push = settling.pushing_steps < MAX_PUSHING_STEPS;
        let way = self.way_to_room(
            index,
            RoomQuery {
                may_push,
                ..RoomQuery::new(at)
            },
        );
        let settling = &mut self.steppers[index].state.settling;
        let Some(way) = way else {
            settling.steps_until_retry = RETRY_INTERVAL;
            return false;
        };
        settling.way = way;
        settling.steps_away = settling.steps_away.saturating_add(1);
        settling.pushing_steps = settling.pushing_steps.saturating_add(1);
        true
    }

    /// Those who have arrived on the first nodes of `way`, each with the node after its own, for as long
    /// as that suits it too. If they all move up, none is pushed off its goal.
    pub fn queue_along(&self, index: usize, way: &[Node]) -> Vec<(usize, Node)> {
        let moves_up = |pair: &[Node]| {
            let (&other, onward) = (self.occupants.get(&pair[1])?, pair[0]);
            let stepper = &*self.steppers[other];
            let is_in_its_crowd = stepper.state.goal_group == self.steppers[index].state.goal_group
                || self.is_home(index, pair[1]);
            let is_willing = stepper.agent.has_arrived()
                && is_in_its_crowd
                && !self.steppers[index].cannot_move(stepper)
                && (stepper.state.settling.is_crowded_out || self.is_home(other, onward))
                && self.surfaces[other].exits(pair[1]).contains(&onward);
            is_willing.then_some((other, onward))
        };
        way.windows(2).rev().map_while(moves_up).collect()
    }
}
