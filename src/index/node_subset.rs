//! Some of a view's nodes, numbered in order.

use crate::search::Node;

#[derive(Default)]
pub(crate) struct NodeSubset {
    /// For each 32 nodes: which are members, and how many members come before.
    blocks: Vec<[u32; 2]>,
}

impl NodeSubset {
    /// With room for a view of this many nodes.
    pub fn with_capacity(nodes: usize) -> Self {
        Self {
            blocks: Vec::with_capacity(nodes.div_ceil(32)),
        }
    }

    /// Adds the next 32 nodes, with a bit for each member.
    pub fn push(&mut self, members: u32) {
        let last = self.blocks.last();
        let before = last.map_or(0, |[members, before]| before + members.count_ones());
        self.blocks.push([members, before]);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.blocks)
    }

    #[inline(always)]
    pub fn number(&self, node: Node) -> Option<Node> {
        let [members, before] = self.blocks[node as usize / 32];
        let from_here_down = members << (31 - node % 32);
        (from_here_down >> 31 == 1).then(|| before + from_here_down.count_ones() - 1)
    }
}
