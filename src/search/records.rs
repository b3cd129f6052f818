//! A search's record of each node: its cost from the start, its parent, and whether it is closed.

use super::{Cost, Node};

/// How a node was reached, in four bits: a direction of the graph's own, or one of the constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Via(pub u8);

impl Via {
    /// By an edge that only the node's recorded parent identifies.
    pub const EDGE: Self = Self(14);
    /// The search began here.
    pub const START: Self = Self(15);
}

const VIA_MASK: u64 = 0b1111;
const CLOSED: u64 = 0b1_0000;
const FLAG_BITS: u32 = 5;
const FLAGS: u64 = CLOSED | VIA_MASK;

/// One word for each node: `base + cost`, whether it is closed, and its [`Via`].
///
/// Each search starts its `base` above every word written before. A stale word then wraps round to
/// a huge cost, so nothing is cleared between searches and one comparison tests for an improvement.
/// Graphs must keep the cost of any path under 2⁵⁸.
#[derive(Default)]
pub(crate) struct Records {
    words: Vec<u64>,
    parents: Vec<Node>,
    base: u64,
    max_cost: Cost,
}

impl Records {
    /// Discards the records of the last search.
    pub fn reset(&mut self, nodes: usize) {
        self.base += (self.max_cost + 1) << FLAG_BITS;
        self.max_cost = 0;
        if self.words.len() < nodes || self.base >= 1 << 62 {
            // Zeroed memory is mapped only where it is touched.
            self.words = vec![0; nodes];
            self.parents = vec![0; nodes];
            self.base = 1 << FLAG_BITS;
        }
    }

    /// Makes room for a graph that grows while it is searched.
    #[inline]
    pub fn grow_to(&mut self, nodes: usize) {
        if self.words.len() < nodes {
            // A little at a time, since each word written is memory touched.
            self.words.resize(nodes + 256, 0);
            self.parents.resize(nodes + 256, 0);
        }
    }

    #[inline(always)]
    fn beats(&self, cost: Cost, word: u64) -> bool {
        (cost << FLAG_BITS | FLAGS) < word.wrapping_sub(self.base)
    }

    #[inline(always)]
    pub fn improves(&self, node: Node, cost: Cost) -> bool {
        self.beats(cost, self.words[node as usize])
    }

    /// Bit `i` tells whether `costs[i]` improves node `first + i`. It takes no branch.
    #[inline(always)]
    pub fn improves_row(&self, first: Node, costs: [Cost; 3]) -> u32 {
        let words = &self.words[first as usize..first as usize + 3];
        u32::from(self.beats(costs[0], words[0]))
            | u32::from(self.beats(costs[1], words[1])) << 1
            | u32::from(self.beats(costs[2], words[2])) << 2
    }

    #[inline(always)]
    pub fn open(&mut self, node: Node, cost: Cost, via: Via) {
        self.max_cost = self.max_cost.max(cost);
        self.words[node as usize] = self.base + (cost << FLAG_BITS) + u64::from(via.0);
    }

    /// Opens a node but leaves its cost unknown, so that any later discovery replaces this one.
    #[inline(always)]
    pub fn open_provisionally(&mut self, node: Node, via: Via) {
        self.words[node as usize] = u64::from(via.0);
    }

    #[inline(always)]
    pub fn set_parent(&mut self, node: Node, parent: Node) {
        self.parents[node as usize] = parent;
    }

    /// Closes a node and returns its cost, unless it was closed already. With `never_reopen` the
    /// node is left with a cost of zero, which nothing can improve on.
    #[inline(always)]
    pub fn close(&mut self, node: Node, never_reopen: bool) -> Option<(Cost, Via)> {
        let slot = &mut self.words[node as usize];
        let word = *slot;
        if word & CLOSED != 0 {
            return None;
        }
        let via = word & VIA_MASK;
        *slot = CLOSED | if never_reopen { self.base | via } else { word };
        Some((word.wrapping_sub(self.base) >> FLAG_BITS, Via(via as u8)))
    }

    #[inline]
    pub fn cost(&self, node: Node) -> Option<Cost> {
        let above_base = self.words[node as usize].checked_sub(self.base)?;
        Some(above_base >> FLAG_BITS)
    }

    #[inline]
    pub fn via(&self, node: Node) -> Via {
        Via((self.words[node as usize] & VIA_MASK) as u8)
    }

    #[inline]
    pub fn parent(&self, node: Node) -> Node {
        self.parents[node as usize]
    }
}
