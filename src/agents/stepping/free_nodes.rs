//! Finding free nodes for stepping agents that have been put on taken ones.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::agents::nearest::way_to_nearest;
use crate::{model::Surface, search::Node};

/// How many nodes an agent expands in a search of its own.
const OWN_BUDGET: u32 = 24;

/// Breadth-first searches that agents of one profile and size share, so that a heap of them costs one
/// visit to each node that it spreads over. Searches that meet become one.
#[derive(Default)]
pub(super) struct FreeNodes {
    /// The search that reached each node first.
    reached_by: FxHashMap<Node, usize>,
    searches: Vec<Search>,
}

enum Search {
    /// The nodes that it has yet to expand.
    Open(VecDeque<Node>),
    MergedInto(usize),
}

impl FreeNodes {
    /// A free node that can be walked to from `start`: the nearest, if that is within a few steps.
    /// Nodes may be taken between calls, but not freed.
    pub fn near(
        &mut self,
        surface: &dyn Surface,
        start: Node,
        is_free: impl Fn(Node) -> bool,
    ) -> Option<Node> {
        let search = match self.reached_by.get(&start) {
            Some(&search) => self.current(search),
            None => {
                if let Some(way) = way_to_nearest(surface, start, OWN_BUDGET, |_| true, &is_free) {
                    return Some(way.first().copied().unwrap_or(start));
                }
                self.reached_by.insert(start, self.searches.len());
                self.searches.push(Search::Open(VecDeque::from([start])));
                self.searches.len() - 1
            }
        };
        loop {
            let node = *self.open(search).front()?;
            // An agent's own obstacles and avoided places may close what is open to the others.
            if is_free(node) && surface.anchor(surface.place_of(node)) == Some(node) {
                return Some(node);
            }
            self.open(search).pop_front();
            for exit in surface.exits(node) {
                match self.reached_by.get(&exit) {
                    Some(&other) => self.merge(other, search),
                    None => {
                        self.reached_by.insert(exit, search);
                        self.open(search).push_back(exit);
                    }
                }
            }
        }
    }

    /// The search that `search` has become.
    fn current(&mut self, search: usize) -> usize {
        let mut current = search;
        while let Search::MergedInto(next) = self.searches[current] {
            current = next;
        }
        if current != search {
            self.searches[search] = Search::MergedInto(current);
        }
        current
    }

    fn open(&mut self, search: usize) -> &mut VecDeque<Node> {
        match &mut self.searches[search] {
            Search::Open(nodes) => nodes,
            Search::MergedInto(_) => unreachable!("only current searches are expanded"),
        }
    }

    fn merge(&mut self, other: usize, into: usize) {
        let other = self.current(other);
        if other != into {
            let mut nodes = std::mem::take(self.open(other));
            self.open(into).append(&mut nodes);
            self.searches[other] = Search::MergedInto(into);
        }
    }
}
