//! A bucket queue: an open list that sorts only by bucket, and so takes constant time.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Cost, Node, open_list::OpenList};

const RING: usize = 2048;

/// A ring of last-in-first-out buckets, each `2^shift` wide.
///
/// Within a bucket the order is arbitrary, so a search is exact only if it reopens nodes and goes on
/// until [`OpenList::may_beat`] says no. Newest first breaks ties towards the goal.
pub(super) struct Buckets {
    ring: Box<[Vec<Node>; RING]>,
    /// Which buckets may hold something. Expensive terrain leaves long runs of empty ones.
    used: [u64; RING / 64],
    /// Nodes beyond the ring's last bucket, such as the far end of an expensive link.
    overflow: BinaryHeap<Reverse<(u64, Node)>>,
    current: u64,
    shift: u32,
}

impl Default for Buckets {
    fn default() -> Self {
        Self {
            ring: Box::new([const { Vec::new() }; RING]),
            used: [0; RING / 64],
            overflow: BinaryHeap::new(),
            current: 0,
            shift: 0,
        }
    }
}

impl Buckets {
    /// Empties the queue, and makes each bucket at most `width` wide.
    pub fn reset(&mut self, width: Cost) {
        for (index, word) in self.used.iter_mut().enumerate() {
            while *word != 0 {
                self.ring[index * 64 + word.trailing_zeros() as usize].clear();
                *word &= *word - 1;
            }
        }
        self.overflow.clear();
        self.current = 0;
        self.shift = width.max(1).ilog2();
    }

    #[inline(always)]
    fn insert(&mut self, bucket: u64, node: Node) {
        let slot = bucket as usize % RING;
        self.ring[slot].push(node);
        self.used[slot / 64] |= 1 << (slot % 64);
    }

    /// Moves on from an empty bucket to the next that holds something.
    #[inline]
    fn advance(&mut self) -> Option<()> {
        let slot = self.current as usize % RING;
        self.used[slot / 64] &= !(1 << (slot % 64));
        let in_ring = (0..=RING / 64).find_map(|words| {
            let passed = if words == 0 { slot % 64 } else { 0 };
            let word = self.used[(slot / 64 + words) % (RING / 64)] >> passed << passed;
            (word != 0).then(|| words * 64 + word.trailing_zeros() as usize - slot % 64)
        });
        self.current = match in_ring {
            Some(ahead) => self.current + ahead as u64,
            None => self.overflow.peek()?.0.0,
        };
        while let Some(&Reverse((bucket, node))) = self.overflow.peek()
            && bucket < self.current + RING as u64
        {
            self.overflow.pop();
            self.insert(bucket, node);
        }
        Some(())
    }
}

impl OpenList for Buckets {
    #[inline(always)]
    fn push(&mut self, node: Node, cost: Cost, estimate: Cost) {
        let bucket = ((cost + estimate) >> self.shift).max(self.current);
        if bucket - self.current < RING as u64 {
            self.insert(bucket, node);
        } else {
            self.overflow.push(Reverse((bucket, node)));
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Node> {
        loop {
            if let Some(node) = self.ring[self.current as usize % RING].pop() {
                return Some(node);
            }
            self.advance()?;
        }
    }

    fn may_beat(&self, cost: Cost) -> bool {
        self.current << self.shift < cost
    }
}
