//! Connecting the ends of a query to the overlay, by a flood of each block that holds one.

use bevy::prelude::*;

use super::{flood::Flood, partition::Partition};
use crate::{
    grid::{
        expander::GridExpander,
        moves::{Move, extend_reversed},
    },
    index::Entrance,
    search::{Cost, Node},
};

/// With ends in more blocks than this, the nearest is so near that a plain search is quicker.
const MAX_BLOCKS: usize = 12;

/// The floods from all of a query's starts, or back from all of its goals.
#[derive(Default)]
pub(super) struct EndFloods {
    /// Those past `used` are spare.
    floods: Vec<Flood>,
    used: usize,
}

impl EndFloods {
    /// Whether the view's nodes `cells` lie in few enough blocks.
    pub fn can_connect(partition: &Partition, cells: impl Iterator<Item = Node>) -> bool {
        let (mut blocks, mut count) = ([0; MAX_BLOCKS], 0);
        for block in cells.map(|cell| partition.block_at(partition.lattice.position(cell))) {
            if !blocks[..count].contains(&block) {
                if count == MAX_BLOCKS {
                    return false;
                }
                blocks[count] = block;
                count += 1;
            }
        }
        true
    }

    /// Adds to `entrances` the nodes that `expander` reaches first from the view's nodes `cells`.
    pub fn connect(
        &mut self,
        partition: &Partition,
        expander: &GridExpander,
        cells: impl Iterator<Item = Node>,
        entrances: &mut Vec<Entrance>,
    ) {
        self.used = 0;
        for position in cells.map(|cell| partition.lattice.position(cell)) {
            let block = partition.block_at(position);
            let known = self.in_use().iter().position(|flood| flood.block == block);
            let index = known.unwrap_or_else(|| {
                self.used += 1;
                (self.floods).resize_with(self.floods.len().max(self.used), default);
                self.floods[self.used - 1].begin(partition, block);
                self.used - 1
            });
            self.floods[index].add_end(partition, position);
        }
        for flood in &mut self.floods[..self.used] {
            flood.run_to_nodes(partition, expander, |node, cost| {
                entrances.push((node, cost))
            });
        }
    }

    #[inline(always)]
    pub fn in_use(&self) -> &[Flood] {
        &self.floods[..self.used]
    }

    /// The cost between a position and the nearest end, by a path that passes no other node.
    #[inline]
    pub fn cost_at(&self, position: UVec2) -> Option<Cost> {
        let floods = self.in_use().iter();
        floods.filter_map(|flood| flood.cost_at(position)).min()
    }

    /// The directions of that path, as the flood took them, last first.
    fn directions_back(&self, position: UVec2) -> impl Iterator<Item = u8> {
        let floods = self.in_use().iter();
        let cheapest = floods.min_by_key(|flood| flood.cost_at(position).unwrap_or(Cost::MAX));
        (cheapest.expect("the position was reached")).directions_back(position)
    }

    /// Adds the steps from the nearest start to `position`.
    pub fn add_steps_to(&self, position: UVec2, moves: &mut Vec<Move>) {
        extend_reversed(moves, self.directions_back(position));
    }

    /// Adds the steps from `position` to the nearest goal.
    pub fn add_steps_from(&self, position: UVec2, moves: &mut Vec<Move>) {
        let directions = self.directions_back(position);
        moves.extend(directions.map(|direction| Move::Step(7 - direction)));
    }
}
