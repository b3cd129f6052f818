//! Numbers a [`StateGraph`]'s states as they are generated, so that the best-first loop can search
//! them.

use std::{
    cell::{OnceCell, RefCell},
    hash::{BuildHasher, Hash},
};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{
    Cost, Graph, Neighbours, Node, OpenListKind, Outcome, Search, SearchSettings, StateCost,
    StateError, StateGraph, StatePath, StateSearch, Target, Via,
};

/// A cost of 1 in fixed point: the finest unit at which [`StateSearch::MAX_COST`] fits the loop's
/// 58 bits.
const UNIT: Cost = 1 << 28;

/// Integer costs tie often, and A* expands far fewer states if it takes the one with the lowest
/// estimate first. So each whole number gets this many buckets, and the estimate picks one. That
/// adds less than 1 to it, which cannot put a more expensive path ahead of a cheaper one.
const TIE_RANKS: Cost = 64;

#[inline(always)]
fn in_units(cost: f64) -> Cost {
    (cost * UNIT as f64 + 0.5) as i64 as Cost
}

pub(super) fn explore<G: StateGraph>(
    graph: &G,
    start: G::State,
    settings: &SearchSettings,
    budget: u32,
) -> Result<StatePath<G::State>, StateError<G::State>> {
    let mut open_list_kind = OpenListKind::of(settings, G::Cost::IS_WHOLE.then_some(UNIT));
    let mut tie_break = 0;
    if let OpenListKind::Buckets { weight: 1.0, width } = &mut open_list_kind {
        tie_break = UNIT / TIE_RANKS;
        *width = tie_break;
    }
    let table = StateTable {
        graph,
        tie_break,
        states: RefCell::default(),
        early_result: OnceCell::new(),
    };
    let mut expander = StateExpander {
        table: &table,
        interner: StateInterner(HashTable::with_capacity(256)),
        steps: vec![G::Cost::default()],
        successors: Vec::new(),
        expanded: 0,
        budget,
        tests_goal_on_generation: open_list_kind == OpenListKind::Queue,
    };
    let start = expander
        .interner
        .node_of(start, &mut table.states.borrow_mut());
    let mut search = Search::default();
    search.reset(1, open_list_kind);
    search.start_at(start, 0);
    let outcome = search.run(&mut expander, &table, u32::MAX);

    let StateExpander {
        steps, expanded, ..
    } = expander;
    let goal = match (table.early_result.into_inner(), outcome) {
        (Some(early_result), _) => early_result?,
        (None, Outcome::Found(goal)) => goal,
        (None, Outcome::Exhausted) => return Err(StateError::Unreachable),
        (None, Outcome::Paused) => return Err(StateError::BudgetSpent(budget)),
    };
    let states = table.states.into_inner();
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
struct StateTable<'a, G: StateGraph> {
    graph: &'a G,
    /// What each rank adds to an estimate; see [`TIE_RANKS`].
    tie_break: Cost,
    /// Indexed by node.
    states: RefCell<Vec<G::State>>,
    /// An error, or a goal that was found before the loop popped it.
    early_result: OnceCell<Result<Node, StateError<G::State>>>,
}

impl<G: StateGraph> StateTable<'_, G> {
    #[cold]
    fn stop_with(&self, early_result: Result<Node, StateError<G::State>>) {
        self.early_result.get_or_init(|| early_result);
    }
}

impl<G: StateGraph> Target for StateTable<'_, G> {
    /// Once there is an early result, every node counts as a goal, which stops the loop.
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.early_result.get().is_some()
            || self.graph.is_goal(&self.states.borrow()[node as usize])
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        let state = &self.states.borrow()[node as usize];
        let estimate = self.graph.estimate(state).to_f64();
        if estimate >= 0.0 {
            let units = in_units(estimate.min(StateSearch::MAX_COST));
            return units + (units / UNIT).min(TIE_RANKS - 1) * self.tie_break;
        }
        let state = state.clone();
        self.stop_with(Err(StateError::InvalidEstimate { state, estimate }));
        0
    }
}

/// Finds the node of a state. Each node is kept beside its state's hash, so that the table grows
/// without hashing anything again.
struct StateInterner(HashTable<(Node, u32)>);

impl StateInterner {
    /// The index of `state` in `states`, to which it is added if it is new.
    #[inline(always)]
    fn node_of<S: Eq + Hash>(&mut self, state: S, states: &mut Vec<S>) -> Node {
        let hash = FxBuildHasher.hash_one(&state);
        let hash = (hash ^ hash >> 32) as u32;
        // The table reads both ends of a 64-bit hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same =
            |&(node, other): &(Node, u32)| other == hash && states[node as usize] == state;
        if let Some(&(node, _)) = self.0.find(widen(hash), is_same) {
            return node;
        }
        let node = states.len() as Node;
        self.0
            .insert_unique(widen(hash), (node, hash), |&(_, hash)| widen(hash));
        states.push(state);
        node
    }
}

struct StateExpander<'a, G: StateGraph> {
    table: &'a StateTable<'a, G>,
    interner: StateInterner,
    /// What the step from its parent costs, for each node.
    steps: Vec<G::Cost>,
    /// The successors of the state being expanded. Generating them all first lets their look-ups
    /// overlap.
    successors: Vec<(G::State, G::Cost)>,
    expanded: u32,
    budget: u32,
    /// In breadth-first search the first path found to a goal is the best, so testing nodes as they
    /// are generated saves expanding a layer.
    tests_goal_on_generation: bool,
}

impl<G: StateGraph> Graph for StateExpander<'_, G> {
    #[inline(always)]
    fn expand(&mut self, node: Node, so_far: Cost, _: Via, neighbours: &mut impl Neighbours) {
        let table = self.table;
        if self.expanded == self.budget {
            return table.stop_with(Err(StateError::BudgetSpent(self.budget)));
        }
        self.expanded += 1;
        let parent = neighbours.records().parent(node);
        let states = table.states.borrow();
        self.successors
            .extend(table.graph.successors(&states[node as usize]));
        drop(states);
        for (to, step) in self.successors.drain(..) {
            let mut states = table.states.borrow_mut();
            let cost = step.to_f64();
            let total = so_far.saturating_add(in_units(cost));
            if !(cost >= 0.0 && total <= in_units(StateSearch::MAX_COST)) {
                let from = states[node as usize].clone();
                return table.stop_with(Err(StateError::InvalidCost { from, to, cost }));
            }
            // Most moves can be undone, and going straight back never helps.
            if to == states[parent as usize] {
                continue;
            }
            let next = self.interner.node_of(to, &mut states);
            drop(states);
            if next as usize == self.steps.len() {
                if next as usize == StateSearch::MAX_STATES {
                    return table.stop_with(Err(StateError::TooManyStates));
                }
                self.steps.push(step);
                neighbours.records().grow_to(self.steps.len());
            } else if neighbours.records().improves(next, total) {
                self.steps[next as usize] = step;
            } else {
                continue;
            }
            neighbours.records().set_parent(next, node);
            neighbours.accept(next, total, Via::EDGE);
            if self.tests_goal_on_generation && table.is_goal(next) {
                return table.stop_with(Ok(next));
            }
        }
    }
}
