//! A priority queue for keys that never fall below the last one popped (Ahuja, Mehlhorn, Orlin and
//! Tarjan, 1990).

use std::mem;

use crate::search::Node;

/// Unlike a bucket queue it is exact over any range of keys, and it is as quick where they are close.
pub(crate) struct RadixHeap {
    /// The nodes whose key is `floor`.
    lowest: Vec<Node>,
    /// By the highest bit in which the key differs from `floor`.
    buckets: Box<[Vec<(u64, Node)>; 64]>,
    floor: u64,
}

impl Default for RadixHeap {
    fn default() -> Self {
        Self {
            lowest: Vec::new(),
            buckets: Box::new([const { Vec::new() }; 64]),
            floor: 0,
        }
    }
}

impl RadixHeap {
    /// No key in it is lower, and none that is pushed may be.
    pub fn floor(&self) -> u64 {
        self.floor
    }

    #[inline(always)]
    pub fn push(&mut self, key: u64, node: Node) {
        match (key ^ self.floor).checked_ilog2() {
            None => self.lowest.push(node),
            Some(bit) => self.buckets[bit as usize & 63].push((key, node)),
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Node> {
        if self.lowest.is_empty() {
            self.raise_floor()?;
        }
        self.lowest.pop()
    }

    fn raise_floor(&mut self) -> Option<()> {
        let first = self.buckets.iter().position(|bucket| !bucket.is_empty())?;
        let mut bucket = mem::take(&mut self.buckets[first]);
        self.floor = bucket.iter().map(|&(key, _)| key).min()?;
        for (key, node) in bucket.drain(..) {
            self.push(key, node);
        }
        self.buckets[first] = bucket;
        Some(())
    }

    pub fn bytes(&self) -> usize {
        let entries: usize = self.buckets.iter().map(Vec::capacity).sum();
        entries * size_of::<(u64, Node)>() + self.lowest.capacity() * size_of::<Node>()
    }
}
