//! How to search ([`SearchSettings`]), and searches of a game's own graphs ([`StateSearch`],
//! [`dependency_order`]). Nothing here knows what a map is.

// One best-first loop serves them all. A search is three choices: a `Graph` that yields neighbours,
// a `Target` with the goal test and the heuristic, and an `OpenListKind` that orders the expansions.

mod best_first;
mod buckets;
mod dependencies;
mod implicit_graph;
mod node_map;
mod open_list;
mod records;
mod settings;
mod states;

pub(crate) use best_first::{Graph, Neighbours, NoGoal, OpenListKind, Outcome, Search, Target};
pub use dependencies::{DependencyCycle, dependency_order};
pub(crate) use node_map::NodeMap;
pub(crate) use records::{Records, Via};
pub use settings::{Algorithm, CustomHeuristic, Heuristic, SearchSettings};
pub use states::{StateCost, StateError, StateGraph, StatePath, StateSearch};

/// A node's index in the graph being searched.
pub(crate) type Node = u32;

/// A cost in the graph's own integer unit. Integers make ties exact and bucket queues possible.
pub(crate) type Cost = u64;

/// Node indexes fit in this many bits, so that a priority and a node share one word of the heap.
pub(crate) const NODE_BITS: u32 = 26;

/// The greatest unit that two costs are both multiples of.
pub(crate) fn gcd(mut a: Cost, mut b: Cost) -> Cost {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
