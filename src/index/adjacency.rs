//! Adjacency lists in compressed sparse row form.

use crate::search::Node;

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
