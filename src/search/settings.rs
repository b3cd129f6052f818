//! What a caller may choose about a search.

use std::{fmt, sync::Arc};

use bevy::prelude::*;

/// How to search for a route. The default gives the cheapest route by the fastest method.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Default, PartialEq)]
pub struct SearchSettings {
    /// The order in which the map is explored.
    pub algorithm: Algorithm,
    /// What A* multiplies its estimate by.
    ///
    /// From 0 (Dijkstra) to 1 the route is the cheapest. Above 1 the search explores less, and the
    /// route costs at most `weight` times the cheapest.
    pub weight: f32,
    /// How A* estimates the cost still to go.
    pub heuristic: Heuristic,
    /// Gives up with `PathError::BudgetSpent` after expanding this many nodes.
    pub node_budget: Option<u32>,
    /// Keeps what the search expanded, in order, for `NavPath::explored`.
    pub record_explored: bool,
    /// Straightens a grid route into lines at any angle. It never raises the cost.
    pub smooth: bool,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            algorithm: Algorithm::Auto,
            weight: 1.0,
            heuristic: Heuristic::Auto,
            node_budget: None,
            record_explored: false,
            smooth: false,
        }
    }
}

/// The order in which a search explores the map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Default, PartialEq)]
#[non_exhaustive]
pub enum Algorithm {
    /// The fastest method that the map allows.
    #[default]
    Auto,
    /// Plain A*, steered by the weight and the heuristic.
    AStar,
    /// Cheapest first, in every direction. Ignores the weight and the heuristic.
    Dijkstra,
    /// The route of fewest steps, whatever they cost.
    BreadthFirst,
    /// Some route, often a very long one.
    DepthFirst,
}

/// How A* estimates the cost from a node to the goal.
///
/// Each is scaled by the map's cheapest ground and allows for links. An estimate that is too high
/// voids the bound on a route's cost; `NavGraph::can_overestimate` tells whether one can be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Default, PartialEq)]
#[non_exhaustive]
pub enum Heuristic {
    /// The tightest estimate that is never too high on this map.
    #[default]
    Auto,
    /// The straight-line distance. It can overestimate only where a diagonal step costs 1.
    Euclidean,
    /// The sum of the distances along each axis. It can overestimate on grids with diagonal steps,
    /// and on waypoint graphs.
    Manhattan,
}

/// A game's own estimate of the cost between two world points, used in place of [`Heuristic`].
///
/// If it can overestimate, routes may cost more than the cheapest. If it panics, or returns a
/// negative number or NaN, that one question fails. Clones are equal; separately made ones are not.
#[derive(Clone)]
pub struct CustomHeuristic(Arc<dyn Fn(Vec3, Vec3) -> f32 + Send + Sync>);

impl CustomHeuristic {
    /// Wraps `estimate(from, goal)`, which answers in the unit of route costs.
    pub fn new(estimate: impl Fn(Vec3, Vec3) -> f32 + Send + Sync + 'static) -> Self {
        Self(Arc::new(estimate))
    }

    pub(crate) fn estimate(&self, from: Vec3, goal: Vec3) -> f32 {
        (self.0)(from, goal)
    }
}

impl PartialEq for CustomHeuristic {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for CustomHeuristic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CustomHeuristic")
    }
}
