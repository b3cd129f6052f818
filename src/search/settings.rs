//! What a caller may choose about a search.

use std::{fmt, sync::Arc};

use bevy::prelude::*;

/// How to search for a path. The default gives the cheapest path by the fastest method.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Default, PartialEq)]
pub struct SearchSettings {
    /// The order in which the map is explored.
    pub algorithm: Algorithm,
    /// What A* multiplies its heuristic by.
    ///
    /// From 0 (Dijkstra) to 1 the path is the cheapest. Above 1 the search explores less, and the
    /// path costs at most `weight` times the cheapest.
    #[doc(alias("weighted_astar", "epsilon"))]
    pub weight: f32,
    /// How A* estimates the cost still to go.
    pub heuristic: Heuristic,
    /// Gives up with `PathError::BudgetSpent` after expanding this many nodes.
    pub node_budget: Option<u32>,
    /// Keeps what the search expanded, in order, for `NavPath::explored`.
    pub record_explored: bool,
    /// Straightens a grid path into lines at any angle. It never raises the cost.
    #[doc(alias("any_angle", "string_pulling"))]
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
#[doc(alias("JPS", "ALT"))]
pub enum Algorithm {
    /// The fastest method that the map allows: hub labels, jump point search (JPS), or A* with or
    /// without landmarks (ALT).
    #[default]
    Auto,
    /// Plain A*, steered by the weight and the heuristic.
    AStar,
    /// Cheapest first, in every direction. Ignores the weight and the heuristic.
    Dijkstra,
    /// The path of fewest steps, whatever they cost.
    #[doc(alias = "BFS")]
    BreadthFirst,
    /// Some path, often a very long one.
    #[doc(alias = "DFS")]
    DepthFirst,
}

/// How A* estimates the cost from a node to the goal.
///
/// Each is scaled by the map's cheapest ground and allows for links. A heuristic that overestimates
/// voids the bound on a path's cost; `NavGraph::can_overestimate` tells whether one can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Default, PartialEq)]
#[non_exhaustive]
#[doc(alias("admissible", "octile"))]
pub enum Heuristic {
    /// The tightest heuristic that is admissible on this map: it never overestimates.
    #[default]
    Auto,
    /// The straight-line distance. It can overestimate only where a diagonal step costs 1.
    Euclidean,
    /// The sum of the distances along each axis. It can overestimate on grids with diagonal steps,
    /// and on waypoint graphs.
    Manhattan,
}

/// A game's own heuristic: an estimate of the cost between two world points, used in place of
/// [`Heuristic`].
///
/// If it can overestimate, paths may cost more than the cheapest. If it panics, or returns a
/// negative number or NaN, that one query fails. Clones are equal; separately made ones are not.
#[derive(Clone)]
pub struct CustomHeuristic(Arc<dyn Fn(Vec3, Vec3) -> f32 + Send + Sync>);

impl CustomHeuristic {
    /// Wraps `estimate(from, goal)`, which returns a value in the unit of path costs.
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
