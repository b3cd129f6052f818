//! A map from a few nodes to values, for look-ups that nearly always miss.

use rustc_hash::FxHashMap;

use super::Node;

const FILTER_WORDS: usize = 64;

/// A hash map behind a bit filter, so that a search pays one bit test for a node that is not in it.
#[derive(Clone, Debug)]
pub(crate) struct NodeMap<T> {
    /// Empty until the first entry, so that an unused map costs no allocation.
    filter: Vec<u64>,
    entries: FxHashMap<Node, T>,
}

impl<T> Default for NodeMap<T> {
    fn default() -> Self {
        Self {
            filter: Vec::new(),
            entries: FxHashMap::default(),
        }
    }
}

impl<T> NodeMap<T> {
    fn word(node: Node) -> usize {
        (node / 64) as usize % FILTER_WORDS
    }

    #[inline]
    pub fn get(&self, node: Node) -> Option<&T> {
        if self.filter.get(Self::word(node))? >> (node % 64) & 1 == 0 {
            return None;
        }
        self.entries.get(&node)
    }

    /// The value for `node`, which is first set to `initial` if there is none.
    pub fn entry(&mut self, node: Node, initial: T) -> &mut T {
        self.filter.resize(FILTER_WORDS, 0);
        self.filter[Self::word(node)] |= 1 << (node % 64);
        self.entries.entry(node).or_insert(initial)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Node, &T)> {
        self.entries.iter().map(|(&node, value)| (node, value))
    }
}
