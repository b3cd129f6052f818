//! One step for everyone, with no two on a node and none passing through another.
//!
//! This is PIBT: priority inheritance with backtracking (Okumura, Machida, Défago and Tamura, 2019).
//! Each agent in turn claims the node that it likes best. Whoever is on that node chooses next, as if it
//! had the same priority, and if it has nowhere to go the claim is dropped for the next best. Pushing
//! cannot clear a dead end, so there an agent backs out, drawing the other after it, until they can pass.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{model::Exits, search::Node};

/// The most agents that one push moves, and the longest corridor that is followed to its end.
const MAX_CHAIN: usize = 128;

/// The map, as each agent meets it.
pub(super) trait PibtGraph {
    fn exits(&self, agent: usize, node: Node) -> Exits;

    fn distance(&self, agent: usize, from: Node, to: Node) -> f32;

    /// The ends of the step that would cross this one, if there is such a step.
    fn crossing(&self, from: Node, to: Node) -> Option<[Node; 2]>;
}

pub(super) struct PibtAgent<'a> {
    pub at: Node,
    /// The nodes that it means to pass, last first. It can step to the next of them.
    pub path: &'a [Node],
    /// Where its last path ended. When it is idle and pushed, it stays as near there as it can.
    pub home: Option<Node>,
    /// It is never pushed on behalf of a lower one.
    pub priority: i16,
    /// Among equal priorities the highest chooses first.
    pub urgency: u32,
    /// Whether it stays where it is on this step.
    pub is_pinned: bool,
    /// Shared by those who have one goal.
    pub group: u64,
    /// Whether it is on that goal. It is then not pushed on behalf of another of its group.
    pub keeps_place: bool,
}

impl PibtAgent<'_> {
    /// The node that it means to be on after `steps` more than the next.
    fn ahead(&self, steps: usize) -> Option<Node> {
        self.path.iter().rev().nth(steps).copied()
    }
}

struct Pibt<'a, B> {
    graph: &'a B,
    agents: &'a [PibtAgent<'a>],
    occupants: &'a FxHashMap<Node, usize>,
    claimed: FxHashMap<Node, usize>,
    next: Vec<Option<Node>>,
}

/// The node that each agent goes to. `occupants` has the agent on each node.
pub(super) fn plan(
    graph: &impl PibtGraph,
    agents: &[PibtAgent],
    occupants: &FxHashMap<Node, usize>,
) -> Vec<Node> {
    let mut pibt = Pibt {
        graph,
        agents,
        occupants,
        claimed: FxHashMap::with_capacity_and_hasher(agents.len(), Default::default()),
        next: vec![None; agents.len()],
    };
    let mut order = Vec::with_capacity(agents.len());
    for (index, agent) in agents.iter().enumerate() {
        if agent.is_pinned {
            pibt.claim(index, agent.at);
        } else if !agent.path.is_empty() {
            order.push((!agent.priority, !agent.urgency, index));
        }
    }
    order.sort_unstable();
    for (.., index) in order {
        if pibt.next[index].is_none() {
            pibt.choose(index, None, index, 0);
        }
    }
    let moves = pibt.next.iter().zip(agents);
    moves
        .map(|(next, agent)| next.unwrap_or(agent.at))
        .collect()
}

impl<B: PibtGraph> Pibt<'_, B> {
    fn claim(&mut self, agent: usize, node: Node) {
        self.claimed.insert(node, agent);
        self.next[agent] = Some(node);
    }

    /// Decides where `agent` goes, in a push that `leader` began.
    /// Returns whether that leaves its node to `pusher`.
    fn choose(&mut self, agent: usize, pusher: Option<usize>, leader: usize, depth: usize) -> bool {
        let (at, wanted) = (self.agents[agent].at, self.agents[agent].ahead(0));
        let partner = self.partner(agent, leader);
        if let Some(wanted) = wanted.filter(|_| partner.is_none())
            && self.try_step(agent, wanted, leader, depth)
        {
            return true;
        }
        for node in self.second_choices(agent, pusher, partner.is_some()) {
            if self.try_step(agent, node, leader, depth) {
                if let Some(partner) = partner.filter(|&partner| self.next[partner].is_none())
                    && self.is_free(partner, at)
                {
                    self.claim(partner, at);
                }
                return true;
            }
        }
        self.claim(agent, at);
        false
    }

    /// Whether `agent` may be moved on behalf of `leader`.
    fn yields(&self, agent: usize, leader: usize) -> bool {
        let (own, leader) = (&self.agents[agent], &self.agents[leader]);
        own.priority <= leader.priority && !(own.keeps_place && own.group == leader.group)
    }

    /// The other nodes worth stepping to, best first.
    fn second_choices(&self, agent: usize, pusher: Option<usize>, backs_out: bool) -> Exits {
        let own = &self.agents[agent];
        let target = own.ahead(2).or(own.path.first().copied()).or(own.home);
        let distance_to_target =
            |node| target.map_or(0.0, |to| self.graph.distance(agent, node, to));
        let must_move = pusher.is_some() || backs_out;
        let max_distance = if must_move {
            f32::INFINITY
        } else {
            distance_to_target(own.at)
        };
        let pushers_way = pusher.and_then(|pusher| self.agents[pusher].ahead(1));
        let mut choices: SmallVec<[_; 8]> = (self.graph.exits(agent, own.at).into_iter())
            .filter(|&node| Some(node) != own.ahead(0) && distance_to_target(node) < max_distance)
            .map(|node| {
                let is_taken = self.occupants.contains_key(&node);
                (
                    Some(node) == pushers_way,
                    is_taken,
                    distance_to_target(node).to_bits(),
                    node,
                )
            })
            .collect();
        choices.sort_unstable();
        choices.into_iter().map(|(.., node)| node).collect()
    }

    /// Whether no step that is decided so far rules this one out.
    fn is_free(&self, agent: usize, to: Node) -> bool {
        let at = self.agents[agent].at;
        let goes =
            |from, to| (self.occupants.get(&from)).is_some_and(|&on| self.next[on] == Some(to));
        let is_crossed = |[a, b]: [Node; 2]| goes(a, b) || goes(b, a);
        !self.claimed.contains_key(&to)
            && !goes(to, at)
            && !self.graph.crossing(at, to).is_some_and(is_crossed)
    }

    fn try_step(&mut self, agent: usize, to: Node, leader: usize, depth: usize) -> bool {
        let in_the_way = self.occupants.get(&to).copied();
        let in_the_way = in_the_way.filter(|&other| self.next[other].is_none());
        let is_immovable = |other: usize| !self.yields(other, leader) || depth == MAX_CHAIN;
        if !self.is_free(agent, to) || in_the_way.is_some_and(is_immovable) {
            return false;
        }
        self.claim(agent, to);
        // One that cannot leave claims its node back.
        in_the_way.is_none_or(|other| self.choose(other, Some(agent), leader, depth + 1))
    }

    /// The agent in the way that can only be passed by drawing it out of a dead end.
    fn partner(&self, agent: usize, leader: usize) -> Option<usize> {
        let (own, wanted) = (&self.agents[agent], self.agents[agent].ahead(0)?);
        let other = *self.occupants.get(&wanted)?;
        let goes_on = (self.agents[other].ahead(0)).is_some_and(|next| next != own.at);
        if goes_on || self.next[other].is_some() || !self.yields(other, leader) {
            return None;
        }
        let dead_end = self.dead_end(agent, own.at, wanted)?;
        let inside = dead_end
            .iter()
            .filter(|node| self.occupants.contains_key(node));
        let needed = dead_end.iter().zip(own.path.iter().rev());
        let spare = dead_end.len() - needed.take_while(|(a, b)| a == b).count();
        let is_worth_it = inside.count() > spare
            && self.dead_end(agent, wanted, own.at).is_none()
            && self.graph.exits(other, wanted).contains(&own.at);
        is_worth_it.then_some(other)
    }

    /// The nodes from `first` on, away from `behind`, if they come to an end without a fork.
    fn dead_end(&self, agent: usize, mut behind: Node, first: Node) -> Option<Vec<Node>> {
        let (mut nodes, mut at) = (Vec::new(), first);
        while nodes.len() < MAX_CHAIN {
            let mut exits = self.graph.exits(agent, at);
            exits.retain(|exit| *exit != behind);
            if exits.len() > 1 {
                break;
            }
            nodes.push(at);
            let Some(&onward) = exits.first() else {
                return Some(nodes);
            };
            (behind, at) = (at, onward);
        }
        None
    }
}

#[cfg(test)]
mod tests;
