//! JPS on a very large grid, with the jump points numbered as they are met.
//!
//! They lie far apart, so in records for every cell each would take a page of memory of its own.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::{expander::JumpExpander, forced_stops::JumpCell};
use crate::{
    model::PathError,
    plan::SearchOptions,
    search::{Cost, Graph, Neighbours, Node, OpenListKind, Search, Target, Via},
    task::lock,
};

/// Up to this many nodes, a search has a record for each.
const MAX_DENSE_NODES: usize = 1 << 21;

/// How the nodes of a grid are numbered in one search.
pub(super) struct SearchNodes {
    count: usize,
    /// By their numbers, unless each is its own. Both the expander and the heuristic read it.
    met: Option<Mutex<Vec<Node>>>,
}

impl SearchNodes {
    #[inline]
    pub fn of_grid(count: usize) -> Self {
        Self {
            count,
            met: (count > MAX_DENSE_NODES).then(Mutex::default),
        }
    }

    #[inline]
    pub fn reset(&self, search: &mut Search) {
        search.reset(
            if self.met.is_some() { 1 } else { self.count },
            OpenListKind::EXACT,
        );
    }

    #[inline]
    pub fn node(&self, number: Node) -> Node {
        (self.met.as_ref()).map_or(number, |met| lock(met)[number as usize])
    }

    /// As [`SearchOptions::run`]. The result, and all that `search` holds, is by number.
    #[inline]
    pub async fn run(
        &self,
        options: SearchOptions<'_>,
        search: &mut Search,
        start: Node,
        mut jumps: JumpExpander<'_, JumpCell>,
        target: &impl Target,
    ) -> Result<Node, PathError> {
        let Some(met) = &self.met else {
            return options.run(search, start, &mut jumps, target).await;
        };
        *lock(met) = vec![start];
        let mut graph = NumberedJumps {
            jumps,
            met,
            numbers: FxHashMap::from_iter([(start, 0)]),
        };
        Box::pin(options.run(search, 0, &mut graph, &NumberedTarget { target, met })).await
    }
}

struct NumberedJumps<'a> {
    jumps: JumpExpander<'a, JumpCell>,
    met: &'a Mutex<Vec<Node>>,
    numbers: FxHashMap<Node, Node>,
}

impl Graph for NumberedJumps<'_> {
    fn expand(&mut self, parent: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        let node = lock(self.met)[parent as usize];
        self.jumps
            .successors(node, cost, via, &mut |next, cost, via| {
                let count = self.numbers.len();
                let number = *self.numbers.entry(next).or_insert_with(|| {
                    lock(self.met).push(next);
                    neighbours.records().grow_to(count + 1);
                    count as Node
                });
                neighbours.offer(number, cost, via, parent);
            });
    }
}

struct NumberedTarget<'a, T> {
    target: &'a T,
    met: &'a Mutex<Vec<Node>>,
}

impl<T: Target> Target for NumberedTarget<'_, T> {
    fn is_goal(&self, number: Node) -> bool {
        self.target.is_goal(lock(self.met)[number as usize])
    }

    fn estimate(&self, number: Node) -> Cost {
        self.target.estimate(lock(self.met)[number as usize])
    }
}
