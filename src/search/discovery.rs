//! Numbers a [`StateGraph`]'s states as they turn up, so that the best-first loop can search them.

use std::{
    cell::{OnceCell, RefCell},
    hash::BuildHasher,
};

use hashbrown::{HashTable, hash_table::Entry};
use rustc_hash::FxBuildHasher;

use super::{
    Cost, Graph, Neighbours, Node, Order, Outcome, Search, StateCost, StateError, StateGraph,
    StatePath, StateSearch, Target, Via,
};

/// A cost of 1. It is as fine as lets [`StateSearch::MAX_COST`] fit the loop's 58 bits.
pub(super) const UNIT: Cost = 1 << 28;

#[inline(always)]
fn in_units(cost: f64) -> Cost {
    (cost * UNIT as f64 + 0.5) as i64 as Cost
}

pub(super) fn explore<G: StateGraph>(
    graph: &G,
    start: G::State,
    order: Order,
    budget: u32,
) -> Result<StatePath<G::State>, StateError<G::State>> {
    let known = Known {
        graph,
        states: RefCell::default(),
        ending: OnceCell::new(),
    };
    let mut explorer = Explorer {
        known: &known,
        numbers: HashTable::new(),
        steps: Vec::new(),
        expanded: 0,
        budget,
        ends_on_sight: order == Order::OldestFirst,
    };
    let start = explorer.number(start);
    let mut search = Search::default();
    search.reset(1, order);
    search.start_at(start, 0);
    let outcome = search.run(&mut explorer, &known, u32::MAX);

    let Explorer {
        steps, expanded, ..
    } = explorer;
    let goal = match (known.ending.into_inner(), outcome) {
        (Some(ending), _) => ending?,
        (None, Outcome::Found(goal)) => goal,
        (None, Outcome::Exhausted) => return Err(StateError::Unreachable),
        (None, Outcome::Paused) => return Err(StateError::BudgetSpent(budget)),
    };
    let states = known.states.into_inner();
    let mut nodes: Vec<_> = search.ancestry(goal).map(|node| node as usize).collect();
    nodes.reverse();
    Ok(StatePath {
        states: nodes.iter().map(|&node| states[node].clone()).collect(),
        cost: nodes.iter().map(|&node| steps[node].to_f64()).sum(),
        nodes_expanded: expanded,
    })
}

/// What both halves of the search need: the loop asks its [`Target`] about a state while its
/// [`Graph`] is still adding others.
struct Known<'a, G: StateGraph> {
    graph: &'a G,
    /// Indexed by node.
    states: RefCell<Vec<G::State>>,
    /// The answer, if it came before the loop had one.
    ending: OnceCell<Result<Node, StateError<G::State>>>,
}

impl<G: StateGraph> Known<'_, G> {
    #[cold]
    fn end(&self, ending: Result<Node, StateError<G::State>>) {
        self.ending.get_or_init(|| ending);
    }
}

impl<G: StateGraph> Target for Known<'_, G> {
    /// Once there is an ending, any node will do to stop the loop.
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.ending.get().is_some() || self.graph.is_goal(&self.states.borrow()[node as usize])
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        let state = &self.states.borrow()[node as usize];
        let estimate = self.graph.estimate(state).to_f64();
        if estimate >= 0.0 {
            return in_units(estimate.min(StateSearch::MAX_COST));
        }
        let state = state.clone();
        self.end(Err(StateError::InvalidEstimate { state, estimate }));
        0
    }
}

struct Explorer<'a, G: StateGraph> {
    known: &'a Known<'a, G>,
    /// Each node beside its state's hash, so that the table grows without hashing anything again.
    numbers: HashTable<(Node, u32)>,
    /// What the step from its parent costs, for each node.
    steps: Vec<G::Cost>,
    expanded: u32,
    budget: u32,
    /// Breadth-first, the first way found to a goal is the best, which saves expanding a layer.
    ends_on_sight: bool,
}

impl<G: StateGraph> Explorer<'_, G> {
    /// The node of a state, which is new if the state is.
    #[inline(always)]
    fn number(&mut self, state: G::State) -> Node {
        let mut states = self.known.states.borrow_mut();
        let hash = FxBuildHasher.hash_one(&state);
        let hash = (hash ^ hash >> 32) as u32;
        // The table reads both ends of a 64-bit hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same =
            |&(node, other): &(Node, u32)| other == hash && states[node as usize] == state;
        match self
            .numbers
            .entry(widen(hash), is_same, |&(_, hash)| widen(hash))
        {
            Entry::Occupied(entry) => entry.get().0,
            Entry::Vacant(entry) => {
                let node = states.len() as Node;
                entry.insert((node, hash));
                states.push(state);
                self.steps.push(G::Cost::default());
                node
            }
        }
    }
}

impl<G: StateGraph> Graph for Explorer<'_, G> {
    #[inline(always)]
    fn expand(&mut self, node: Node, so_far: Cost, _: Via, neighbours: &mut impl Neighbours) {
        let known = self.known;
        if self.expanded == self.budget {
            return known.end(Err(StateError::BudgetSpent(self.budget)));
        }
        self.expanded += 1;
        let from = known.states.borrow()[node as usize].clone();
        for (to, step) in known.graph.successors(&from) {
            let cost = step.to_f64();
            let total = so_far.saturating_add(in_units(cost));
            if !(cost >= 0.0 && total <= in_units(StateSearch::MAX_COST)) {
                let from = from.clone();
                return known.end(Err(StateError::InvalidCost { from, to, cost }));
            }
            let next = self.number(to);
            if next as usize == StateSearch::MAX_STATES {
                return known.end(Err(StateError::TooManyStates));
            }
            let records = neighbours.records();
            records.grow_to(next as usize + 1);
            if records.improves(next, total) {
                records.set_parent(next, node);
                self.steps[next as usize] = step;
                neighbours.accept(next, total, Via::EDGE);
                if self.ends_on_sight && known.is_goal(next) {
                    return known.end(Ok(next));
                }
            }
        }
    }
}
