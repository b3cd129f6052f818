//! One step for everyone, with no two on a node and none passing through another.
//!
//! This is priority inheritance with backtracking (Okumura, Machida, Défago and Tamura). Each token in
//! turn claims the node that it likes best. Whoever is on that node chooses next, as if it had the
//! same priority, and if it has nowhere to go the claim is dropped for the next best. Pushing cannot
//! clear a dead end, so there a token backs out, drawing the other after it, until they can pass.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::search::Node;

pub(super) type Exits = SmallVec<[Node; 8]>;

/// The most tokens that one push moves, and the longest corridor that is followed to its end.
const FARTHEST: usize = 128;

/// The map, as each token meets it.
pub(super) trait Board {
    fn exits(&self, token: usize, node: Node) -> Exits;

    fn distance(&self, token: usize, from: Node, to: Node) -> f32;

    /// The ends of the step that would cross this one, if there is such a step.
    fn crossing(&self, from: Node, to: Node) -> Option<[Node; 2]>;
}

pub(super) struct Token<'a> {
    pub at: Node,
    /// The nodes that it means to pass, last first. It can step to the next of them.
    pub route: &'a [Node],
    /// Where its last route ended. When it is idle and pushed, it stays as near there as it can.
    pub home: Option<Node>,
    /// It is never pushed on behalf of a lower one.
    pub priority: i16,
    /// Among equal priorities the highest chooses first.
    pub urgency: u32,
    /// Whether it stays where it is on this step.
    pub is_pinned: bool,
}

impl Token<'_> {
    /// The node that it means to be on after `steps` more than the next.
    fn ahead(&self, steps: usize) -> Option<Node> {
        self.route.iter().rev().nth(steps).copied()
    }
}

struct Planner<'a, B> {
    board: &'a B,
    tokens: &'a [Token<'a>],
    occupants: &'a FxHashMap<Node, usize>,
    claimed: FxHashMap<Node, usize>,
    next: Vec<Option<Node>>,
}

/// The node that each token goes to. `occupants` has the token on each node.
pub(super) fn plan(
    board: &impl Board,
    tokens: &[Token],
    occupants: &FxHashMap<Node, usize>,
) -> Vec<Node> {
    let mut planner = Planner {
        board,
        tokens,
        occupants,
        claimed: FxHashMap::with_capacity_and_hasher(tokens.len(), Default::default()),
        next: vec![None; tokens.len()],
    };
    let mut order = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        if token.is_pinned {
            planner.claim(index, token.at);
        } else if !token.route.is_empty() {
            order.push((!token.priority, !token.urgency, index));
        }
    }
    order.sort_unstable();
    for (.., index) in order {
        if planner.next[index].is_none() {
            planner.choose(index, None, tokens[index].priority, 0);
        }
    }
    let moves = planner.next.iter().zip(tokens);
    moves
        .map(|(next, token)| next.unwrap_or(token.at))
        .collect()
}

impl<B: Board> Planner<'_, B> {
    fn claim(&mut self, token: usize, node: Node) {
        self.claimed.insert(node, token);
        self.next[token] = Some(node);
    }

    /// Settles where `token` goes. Returns whether that leaves its node to `pusher`.
    fn choose(&mut self, token: usize, pusher: Option<usize>, priority: i16, depth: usize) -> bool {
        let (at, wish) = (self.tokens[token].at, self.tokens[token].ahead(0));
        let partner = self.partner(token, priority);
        if let Some(wish) = wish.filter(|_| partner.is_none())
            && self.try_step(token, wish, priority, depth)
        {
            return true;
        }
        for node in self.second_choices(token, pusher, partner.is_some()) {
            if self.try_step(token, node, priority, depth) {
                if let Some(partner) = partner.filter(|&partner| self.next[partner].is_none())
                    && self.is_free(partner, at)
                {
                    self.claim(partner, at);
                }
                return true;
            }
        }
        self.claim(token, at);
        false
    }

    /// The other nodes worth stepping to, best first.
    fn second_choices(&self, token: usize, pusher: Option<usize>, backs_out: bool) -> Exits {
        let own = &self.tokens[token];
        let beacon = own.ahead(2).or(own.route.first().copied()).or(own.home);
        let remoteness = |node| beacon.map_or(0.0, |to| self.board.distance(token, node, to));
        let must_move = pusher.is_some() || backs_out;
        let farthest = if must_move {
            f32::INFINITY
        } else {
            remoteness(own.at)
        };
        let pushers_way = pusher.and_then(|pusher| self.tokens[pusher].ahead(1));
        let mut choices: SmallVec<[_; 8]> = (self.board.exits(token, own.at).into_iter())
            .filter(|&node| Some(node) != own.ahead(0) && remoteness(node) < farthest)
            .map(|node| {
                let is_taken = self.occupants.contains_key(&node);
                (
                    Some(node) == pushers_way,
                    is_taken,
                    remoteness(node).to_bits(),
                    node,
                )
            })
            .collect();
        choices.sort_unstable();
        choices.into_iter().map(|(.., node)| node).collect()
    }

    /// Whether no step that is settled so far rules this one out.
    fn is_free(&self, token: usize, to: Node) -> bool {
        let at = self.tokens[token].at;
        let goes =
            |from, to| (self.occupants.get(&from)).is_some_and(|&on| self.next[on] == Some(to));
        let is_crossed = |[a, b]: [Node; 2]| goes(a, b) || goes(b, a);
        !self.claimed.contains_key(&to)
            && !goes(to, at)
            && !self.board.crossing(at, to).is_some_and(is_crossed)
    }

    fn try_step(&mut self, token: usize, to: Node, priority: i16, depth: usize) -> bool {
        let in_the_way = self.occupants.get(&to).copied();
        let in_the_way = in_the_way.filter(|&other| self.next[other].is_none());
        let is_firm = |other: usize| self.tokens[other].priority > priority || depth == FARTHEST;
        if !self.is_free(token, to) || in_the_way.is_some_and(is_firm) {
            return false;
        }
        self.claim(token, to);
        // One that cannot leave claims its node back.
        in_the_way.is_none_or(|other| self.choose(other, Some(token), priority, depth + 1))
    }

    /// The token in the way that can only be passed by drawing it out of a dead end.
    fn partner(&self, token: usize, priority: i16) -> Option<usize> {
        let (own, wish) = (&self.tokens[token], self.tokens[token].ahead(0)?);
        let other = *self.occupants.get(&wish)?;
        let goes_on = (self.tokens[other].ahead(0)).is_some_and(|next| next != own.at);
        if goes_on || self.next[other].is_some() || self.tokens[other].priority > priority {
            return None;
        }
        let dead_end = self.dead_end(token, own.at, wish)?;
        let inside = dead_end
            .iter()
            .filter(|node| self.occupants.contains_key(node));
        let needed = dead_end.iter().zip(own.route.iter().rev());
        let spare = dead_end.len() - needed.take_while(|(a, b)| a == b).count();
        let is_worth_it = inside.count() > spare
            && self.dead_end(token, wish, own.at).is_none()
            && self.board.exits(other, wish).contains(&own.at);
        is_worth_it.then_some(other)
    }

    /// The nodes from `first` on, away from `behind`, if they come to an end without a fork.
    fn dead_end(&self, token: usize, mut behind: Node, first: Node) -> Option<Vec<Node>> {
        let (mut nodes, mut at) = (Vec::new(), first);
        while nodes.len() < FARTHEST {
            let mut exits = self.board.exits(token, at);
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
