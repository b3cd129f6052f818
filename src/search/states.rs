//! Searches of a game's own graph, whose nodes are made as they are reached.

use std::{hash::Hash, marker::PhantomData};

use thiserror::Error;

use super::{Algorithm, NODE_BITS, SearchSettings, implicit_graph};

/// A number type that costs and estimates may have.
///
/// Whole costs are exact. Others are compared after rounding each step to 2⁻²⁸, about 4 × 10⁻⁹.
pub trait StateCost: Copy + Default {
    /// Whether every value is a whole number, which allows a faster queue.
    const IS_WHOLE: bool;

    /// The value.
    fn to_f64(self) -> f64;
}

macro_rules! state_costs {
    ($is_whole:literal: $($number:ty),*) => {$(
        impl StateCost for $number {
            const IS_WHOLE: bool = $is_whole;

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

state_costs!(true: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
state_costs!(false: f32, f64);

/// An implicit graph, which is never stored, for [`StateSearch::solve`]. [`StateSearch::find`]
/// takes the same three functions as closures.
pub trait StateGraph {
    /// A node of the graph.
    type State: Clone + Eq + Hash;
    /// The type of a step's cost.
    type Cost: StateCost;

    /// The states one step on from `state`, each with the cost of that step.
    #[doc(alias("neighbors", "neighbours"))]
    fn successors(
        &self,
        state: &Self::State,
    ) -> impl IntoIterator<Item = (Self::State, Self::Cost)>;

    /// The heuristic for A*: an estimate of the cost still to go. If it can overestimate, the path
    /// may not be the cheapest.
    #[doc(alias = "heuristic")]
    fn estimate(&self, _state: &Self::State) -> Self::Cost {
        Self::Cost::default()
    }

    /// Whether the search may end here.
    fn is_goal(&self, state: &Self::State) -> bool;
}

/// How to search a graph of states.
///
/// ```
/// use bevy_navgraph::search::StateSearch;
///
/// // From 1 to 100, by adding one (cost 1) or doubling (cost 2). The graph is endless.
/// let path = StateSearch::new(10_000).find(1_u64, |&n| [(n + 1, 1), (n * 2, 2)], |_| 0, |&n| n == 100)?;
/// assert_eq!(path.states, [1, 2, 3, 6, 12, 24, 25, 50, 100]);
/// assert_eq!(path.cost, 13.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateSearch {
    algorithm: Algorithm,
    weight: f32,
    node_budget: u32,
}

/// A path from the start to a goal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StatePath<S> {
    /// Every state on the way, with both ends.
    pub states: Vec<S>,
    /// The sum of the steps' costs.
    pub cost: f64,
    /// How many times the search asked for successors.
    pub nodes_expanded: u32,
}

/// Why a [`StateSearch`] found no path.
#[derive(Clone, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum StateError<S> {
    /// Every state that can be reached was tried.
    #[error("no path leads from the start to a goal")]
    Unreachable,
    /// The search reached its node budget.
    #[error("the search gave up at its budget of {0} nodes; a path may still exist")]
    BudgetSpent(u32),
    /// The search met more than [`StateSearch::MAX_STATES`].
    #[error("the search met more than {} states", StateSearch::MAX_STATES)]
    TooManyStates,
    /// A step's cost is negative or NaN, or takes a path past [`StateSearch::MAX_COST`].
    #[error(
        "the step from {from:?} to {to:?} costs {cost}, but must cost 0 or more, \
         and a whole path at most 1e9"
    )]
    InvalidCost {
        /// Where the step starts.
        from: S,
        /// Where it ends.
        to: S,
        /// What it costs.
        cost: f64,
    },
    /// An estimate is negative or NaN.
    #[error("the estimate for {state:?} is {estimate}, but must be 0 or more")]
    InvalidEstimate {
        /// What was estimated.
        state: S,
        /// The estimate.
        estimate: f64,
    },
    /// The weight is negative or not finite.
    #[error("the heuristic weight is {0}, but must be finite, and 0 or more")]
    InvalidWeight(f32),
}

impl StateSearch {
    /// The most states that one search can hold.
    pub const MAX_STATES: usize = 1 << NODE_BITS;

    /// The most that a path may cost.
    pub const MAX_COST: f64 = 1e9;

    /// An A* search that gives up after expanding `node_budget` states.
    pub fn new(node_budget: u32) -> Self {
        Self {
            algorithm: Algorithm::AStar,
            weight: 1.0,
            node_budget,
        }
    }

    /// Sets the order in which states are explored. `Auto` is A*, which alone uses the heuristic.
    pub fn with_algorithm(mut self, algorithm: Algorithm) -> Self {
        self.algorithm = algorithm;
        self
    }

    /// Sets what A* multiplies its heuristic by. Above 1 it explores less, and the path costs at
    /// most `weight` times the cheapest, provided that the heuristic is consistent: no step lowers
    /// it by more than that step costs.
    pub fn with_weight(mut self, weight: f32) -> Self {
        self.weight = weight;
        self
    }

    /// Finds a path from `start` to a goal of `graph`.
    pub fn solve<G: StateGraph>(
        &self,
        graph: &G,
        start: G::State,
    ) -> Result<StatePath<G::State>, StateError<G::State>> {
        if !(0.0..f32::INFINITY).contains(&self.weight) {
            return Err(StateError::InvalidWeight(self.weight));
        }
        let settings = SearchSettings {
            algorithm: self.algorithm,
            weight: self.weight,
            ..Default::default()
        };
        implicit_graph::explore(graph, start, &settings, self.node_budget)
    }

    /// Finds a path from `start` to a state that passes `is_goal`. The closures are the functions of
    /// a [`StateGraph`]; with no heuristic, pass `|_| 0` or `|_| 0.0`.
    pub fn find<S, C, I>(
        &self,
        start: S,
        successors: impl Fn(&S) -> I,
        estimate: impl Fn(&S) -> C,
        is_goal: impl Fn(&S) -> bool,
    ) -> Result<StatePath<S>, StateError<S>>
    where
        S: Clone + Eq + Hash,
        C: StateCost,
        I: IntoIterator<Item = (S, C)>,
    {
        self.solve(&Closures(successors, estimate, is_goal, PhantomData), start)
    }
}

struct Closures<S, N, E, G>(N, E, G, PhantomData<S>);

impl<S, C, I, N, E, G> StateGraph for Closures<S, N, E, G>
where
    S: Clone + Eq + Hash,
    C: StateCost,
    I: IntoIterator<Item = (S, C)>,
    N: Fn(&S) -> I,
    E: Fn(&S) -> C,
    G: Fn(&S) -> bool,
{
    type State = S;
    type Cost = C;

    fn successors(&self, state: &S) -> impl IntoIterator<Item = (S, C)> {
        self.0(state)
    }

    fn estimate(&self, state: &S) -> C {
        self.1(state)
    }

    fn is_goal(&self, state: &S) -> bool {
        self.2(state)
    }
}
