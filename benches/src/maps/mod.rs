//! The maps, in a form of the benchmark's own: peers search it, and every path is validated on it.

mod byte_grid;
pub mod catalogue;
mod city;
pub mod colony;
pub mod crowd_scenario;
pub mod generate;
mod multi_floor_grid;
pub mod queries;
mod road_graph;

use bevy_navgraph::prelude::*;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

pub use byte_grid::{ByteGrid, Moves};
pub use city::city;
pub use multi_floor_grid::MultiFloorGrid;
pub use road_graph::RoadGraph;

pub type Node = u32;

/// A search space: a graph with integer costs.
pub trait Space {
    /// The integer cost that equals a cost of 1 in `bevy_navgraph`.
    const UNIT: f64;

    /// One more than the highest node.
    fn node_count(&self) -> u32;
    /// Where one step from an open node leads, and what it costs.
    fn successors(&self, node: Node) -> impl Iterator<Item = (Node, u32)>;
    /// An admissible heuristic: a lower bound on the cost between two nodes.
    fn heuristic(&self, from: Node, to: Node) -> u32;
    fn is_open(&self, node: Node) -> bool;
    fn place(&self, node: Node) -> Place;
    /// The nodes of one of our paths.
    fn path_nodes(&self, path: &NavPath) -> Vec<Node>;
    /// Collects a path's cells or waypoints, as a caller who wants them all would.
    fn collect_path(path: &NavPath);

    /// The cost of a step, if it is legal.
    fn step(&self, from: Node, to: Node) -> Option<u32> {
        let steps = self.is_open(from).then(|| self.successors(from))?;
        steps.filter(|step| step.0 == to).map(|step| step.1).min()
    }
}

#[derive(Clone, Copy)]
pub struct Query {
    pub start: Node,
    pub goal: Node,
}

/// A map with its queries.
pub struct Case<S> {
    pub name: String,
    pub space: S,
    pub queries: Vec<Query>,
}

impl<S: Space> Case<S> {
    /// With queries between random places.
    pub fn random(name: &str, space: S, count: usize) -> Self {
        Self {
            name: name.into(),
            queries: queries::anywhere(&space, count),
            space,
        }
    }

    /// The queries, as `bevy_navgraph` takes them.
    pub fn ends(&self) -> Vec<(Place, Place)> {
        let ends = |query: &Query| (self.space.place(query.start), self.space.place(query.goal));
        self.queries.iter().map(ends).collect()
    }
}

/// A random number generator that gives the same numbers on every machine.
pub fn seeded(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}
