//! Adjacency lists in compressed sparse row form.

use crate::{
    search::{Cost, Node},
    task::yield_now,
};

/// A list for each node, stored end to end.
#[derive(Clone)]
pub(crate) struct Adjacency<T> {
    starts: Vec<u32>,
    pub items: Vec<T>,
}

impl<T> Default for Adjacency<T> {
    fn default() -> Self {
        Self {
            starts: vec![0],
            items: Vec::new(),
        }
    }
}

impl<T> Adjacency<T> {
    /// Adds the list of the next node.
    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.starts.push(self.items.len() as u32);
    }

    pub fn shrink_to_fit(&mut self) {
        self.starts.shrink_to_fit();
        self.items.shrink_to_fit();
    }

    pub fn nodes(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self) -> usize {
        self.starts.len() * 4 + self.items.len() * size_of::<T>()
    }

    /// Where a node's list lies in `items`.
    #[inline(always)]
    pub fn span(&self, node: Node) -> std::ops::Range<usize> {
        let ends = &self.starts[node as usize..node as usize + 2];
        ends[0] as usize..ends[1] as usize
    }

    #[inline(always)]
    pub fn of(&self, node: Node) -> &[T] {
        &self.items[self.span(node)]
    }
}

impl Adjacency<(Node, Cost)> {
    /// The edges into each node, given those out of each.
    pub(super) async fn reversed(&self) -> Self {
        // Each list is filled from its end, which leaves its entry here at its start.
        let mut starts = vec![0; self.starts.len()];
        for edges in self.items.chunks(16_384) {
            edges.iter().for_each(|&(to, _)| starts[to as usize] += 1);
            yield_now().await;
        }
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut items = vec![(0, 0); self.items.len()];
        for from in 0..self.nodes() as Node {
            for &(to, cost) in self.of(from) {
                starts[to as usize] -= 1;
                items[starts[to as usize] as usize] = (from, cost);
            }
            if from % 256 == 0 {
                yield_now().await;
            }
        }
        Self { starts, items }
    }
}
