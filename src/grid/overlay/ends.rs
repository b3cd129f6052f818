//! Connecting the ends of a query to the overlay, by a flood of each block that holds one.

use bevy::prelude::*;

use super::{
    flood::Flood,
    lanes::{Lanes, UNREACHED, any},
    partition::{BlockId, Partition},
};
use crate::{grid::expander::GridExpander, search::Node};

/// With ends in more blocks than this, the nearest is so near that a plain search is quicker.
const MAX_BLOCKS: usize = 48;

/// The costs between the nearest end in a block and the block's side at an index.
pub(super) type Connection = (BlockId, usize, Lanes);

/// The floods from all of a query's starts, or back from all of its goals.
#[derive(Default)]
pub(super) struct EndFloods {
    /// Those past `used` are spare.
    floods: Vec<Flood>,
    used: usize,
    pub connections: Vec<Connection>,
}

impl EndFloods {
    /// Floods from the view's `nodes`. Returns `false` if they lie in too many blocks.
    pub fn connect(
        &mut self,
        partition: &Partition,
        cells: &GridExpander,
        nodes: impl Iterator<Item = Node>,
        is_backward: bool,
    ) -> bool {
        self.used = 0;
        for (block, cell) in nodes.map(|node| partition.locate(node)) {
            let known = self.floods[..self.used]
                .iter()
                .position(|it| it.block == block);
            let index = known.unwrap_or(self.used);
            if index == MAX_BLOCKS {
                return false;
            }
            if index == self.used {
                self.used += 1;
                (self.floods).resize_with(self.floods.len().max(self.used), default);
                self.floods[index].begin(partition, block, cells, is_backward);
            }
            self.floods[index].add_source(cell, 0.0);
        }
        self.connections.clear();
        for flood in &mut self.floods[..self.used] {
            flood.run();
            for index in 0..partition.side_count(flood.block) {
                let costs = flood.side(partition, index);
                if any(|lane| costs[lane] < UNREACHED) {
                    self.connections.push((flood.block, index, costs));
                }
            }
        }
        true
    }

    #[inline]
    pub fn of_block(&self, block: BlockId) -> Option<&Flood> {
        self.floods[..self.used].iter().find(|it| it.block == block)
    }
}
