//! Open lists: the nodes that have been generated but not expanded, and which of them comes next.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use super::{Cost, NODE_BITS, Node};

/// Which path to a node is kept when it is generated more than once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Cheapest,
    First,
    Last,
}

pub(super) trait OpenList {
    const KEEP: Keep = Keep::Cheapest;

    /// `estimate` is already weighted.
    fn push(&mut self, node: Node, cost: Cost, estimate: Cost);

    fn pop(&mut self) -> Option<Node>;

    /// Whether a node that comes later may still lead to a goal for less than `cost`.
    fn may_beat(&self, _cost: Cost) -> bool {
        false
    }
}

/// A binary heap: lowest cost plus heuristic first.
#[derive(Default)]
pub(super) struct Heap {
    /// The lowest key is kept out of the heap: the next node is often the one just pushed.
    lowest: Option<u64>,
    rest: BinaryHeap<Reverse<u64>>,
}

const NODE_MASK: u64 = (1 << NODE_BITS) - 1;

impl Heap {
    pub fn clear(&mut self) {
        self.lowest = None;
        self.rest.clear();
    }
}

impl OpenList for Heap {
    #[inline(always)]
    fn push(&mut self, node: Node, cost: Cost, estimate: Cost) {
        // A float with 31 bits of mantissa sorts as an integer and leaves room for the node. Ties go
        // to the highest node, which in an implicit graph is the newest and so the deepest.
        let priority = ((cost + estimate + 1) as i64 as f64).to_bits() - 1f64.to_bits();
        let key = (priority << 5 | NODE_MASK) ^ u64::from(node);
        if let Some(other) = self.lowest.replace(key) {
            self.lowest = Some(key.min(other));
            self.rest.push(Reverse(key.max(other)));
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Node> {
        let key = match self.lowest.take() {
            None => self.rest.pop()?.0,
            Some(key) => match self.rest.peek_mut() {
                Some(mut top) if top.0 < key => std::mem::replace(&mut top.0, key),
                _ => key,
            },
        };
        Some((!key & NODE_MASK) as Node)
    }
}

/// Oldest first: breadth-first search.
#[derive(Default)]
pub(super) struct Queue(pub VecDeque<Node>);

impl OpenList for Queue {
    const KEEP: Keep = Keep::First;

    #[inline(always)]
    fn push(&mut self, node: Node, _: Cost, _: Cost) {
        self.0.push_back(node);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Node> {
        self.0.pop_front()
    }
}

/// Newest first: depth-first search.
#[derive(Default)]
pub(super) struct Stack(pub Vec<Node>);

impl OpenList for Stack {
    const KEEP: Keep = Keep::Last;

    #[inline(always)]
    fn push(&mut self, node: Node, _: Cost, _: Cost) {
        self.0.push(node);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Node> {
        self.0.pop()
    }
}
