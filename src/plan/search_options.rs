//! Running a search in slices, towards a set of ends.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::OnceLock,
};

use bevy::prelude::*;

use super::{locator::End, path_shape::PathShape};
use crate::{
    index::Landmarks,
    model::{InvalidValue, Method, NavPath, PathError, Place, Quantity},
    search::{
        Algorithm, Cost, CustomHeuristic, Graph, Heuristic, Node, NodeMap, Outcome, Search,
        SearchSettings, Target,
    },
    task::yield_now,
};

/// How many nodes a search expands between yields.
pub(crate) const NODES_PER_SLICE: u32 = 512;

/// How the caller wants a path found.
#[derive(Clone, Copy)]
pub(crate) struct SearchOptions<'a> {
    pub settings: &'a SearchSettings,
    pub custom: Option<&'a CustomHeuristic>,
    pub uses_indexes: bool,
}

impl SearchOptions<'_> {
    /// Whether the planner may choose the algorithm.
    #[inline]
    pub fn is_auto(self) -> bool {
        self.settings.algorithm == Algorithm::Auto && self.custom.is_none()
    }

    /// Whether an index may be used.
    #[inline]
    pub fn may_use_index(self) -> bool {
        self.uses_indexes && self.is_auto()
    }

    #[inline]
    pub fn shape(self) -> PathShape<'static> {
        PathShape {
            smooth: self.settings.smooth,
            ..default()
        }
    }

    /// The settings for a search under `landmarks`, where no step costs less than `cheapest_step`.
    ///
    /// Their rounding makes ALT slightly inconsistent, which would break the suboptimality bound of
    /// a weight barely above 1. Such a weight is taken as 1.
    pub fn for_landmarks(self, landmarks: &Landmarks, cheapest_step: Cost) -> SearchSettings {
        let weight = self.settings.weight;
        let keeps_bound =
            (weight - 1.0) * cheapest_step as f32 >= weight * landmarks.inconsistency() as f32;
        SearchSettings {
            weight: if keeps_bound { weight.max(1.0) } else { 1.0 },
            heuristic: Heuristic::Auto,
            ..*self.settings
        }
    }

    pub fn method(self) -> Method {
        match self.settings.algorithm {
            Algorithm::Auto | Algorithm::AStar => Method::AStar,
            Algorithm::Dijkstra => Method::Dijkstra,
            Algorithm::BreadthFirst => Method::BreadthFirst,
            Algorithm::DepthFirst => Method::DepthFirst,
        }
    }

    /// Runs a search that has just been reset from `start` to a goal.
    #[inline]
    pub async fn run(
        self,
        search: &mut Search,
        start: Node,
        graph: &mut impl Graph,
        target: &impl Target,
    ) -> Result<Node, PathError> {
        search.start_at(start, 0);
        if self.settings.record_explored {
            search.keep_explored();
        }
        let budget = self.settings.node_budget.unwrap_or(u32::MAX - 1);
        // The game's own code may be slow, so the clock is read more often.
        let slice = if self.custom.is_some() {
            8
        } else {
            NODES_PER_SLICE
        };
        loop {
            let allowance = slice.min((budget - search.expanded()).saturating_add(1));
            let mut advance = || search.run(graph, target, allowance);
            let outcome = match self.custom {
                Some(_) => catch_unwind(AssertUnwindSafe(advance))
                    .map_err(|_| PathError::HeuristicPanicked)?,
                None => advance(),
            };
            match outcome {
                Outcome::Found(goal) => return Ok(goal),
                Outcome::Exhausted => return Err(PathError::Unreachable),
                Outcome::Paused if search.expanded() > budget => {
                    return Err(PathError::BudgetSpent(budget));
                }
                Outcome::Paused => yield_now().await,
            }
        }
    }

    /// As [`Self::run`], from whichever of `starts` is cheapest.
    #[inline]
    pub async fn run_from_any(
        self,
        search: &mut Search,
        starts: &[End],
        graph: &mut impl Graph,
        target: &impl Target,
    ) -> Result<Node, PathError> {
        for other in &starts[1..] {
            search.start_at(other.node, 0);
        }
        self.run(search, starts[0].node, graph, target).await
    }

    /// As [`Self::run`], under the game's own heuristic. `unit` is the graph's units in a cost of 1.
    pub async fn run_custom(
        self,
        search: &mut Search,
        start: Node,
        graph: &mut impl Graph,
        ends: &[End],
        position: impl Fn(Node) -> Vec3,
        unit: f64,
    ) -> Result<Node, PathError> {
        let refused: OnceLock<InvalidValue> = OnceLock::new();
        let estimate = |node| {
            let from = position(node);
            let estimates = self
                .custom
                .iter()
                .flat_map(|custom| ends.iter().map(|end| custom.estimate(from, end.point)));
            let lowest = estimates.fold(f32::INFINITY, |lowest, estimate| {
                let checked = Quantity::Estimate
                    .check(estimate)
                    .inspect_err(|&error| _ = refused.set(error));
                lowest.min(checked.unwrap_or(0.0))
            });
            ((f64::from(lowest) * unit) as Cost).min(1 << 58)
        };
        let goal = self
            .run(search, start, graph, &AnyEnd::new(ends, estimate))
            .await;
        refused.get().map_or(goal, |&error| Err(error.into()))
    }
}

/// Any of several ends, under an estimate of the cost to the nearest.
pub(crate) struct AnyEnd<F> {
    first: Node,
    others: NodeMap<()>,
    estimate: F,
}

impl<F: Fn(Node) -> Cost> AnyEnd<F> {
    pub fn new(ends: &[End], estimate: F) -> Self {
        let mut others = NodeMap::default();
        for end in &ends[1..] {
            others.entry(end.node, ());
        }
        Self {
            first: ends[0].node,
            others,
            estimate,
        }
    }
}

impl<F: Fn(Node) -> Cost> Target for AnyEnd<F> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        node == self.first || self.others.get(node).is_some()
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        (self.estimate)(node)
    }
}

/// The position in `ends` of the first that lies on `goal`.
pub(crate) fn end_on(ends: &[End], goal: Node) -> usize {
    ends.iter()
        .position(|end| end.node == goal)
        .expect("a search stops only on an end")
}

impl NavPath {
    /// Notes how the path was found.
    #[inline]
    pub(crate) fn found_by(
        mut self,
        method: Method,
        search: &Search,
        place: impl Fn(Node) -> Place,
    ) -> Self {
        self.method = method;
        self.expanded = search.expanded();
        self.explored = search.explored().iter().map(|&node| place(node)).collect();
        self
    }
}
