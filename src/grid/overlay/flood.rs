//! The cheapest paths within one block.
//!
//! A block is so small that a plain queue, which may visit a cell again, beats any sorted one.

use bevy::prelude::*;

use super::partition::{BlockId, Partition};
use crate::{
    grid::{bits::Bits, expander::GridExpander, movement::DIRECTIONS},
    search::{Cost, Node},
};

/// A bit for each legal step from a cell, and the cost in each direction.
pub(super) type Steps = (u8, [Cost; 8]);

/// In place of the direction that a cell was entered in.
const SOURCE: u8 = 8;

const IS_NODE: u8 = 1;
const IS_QUEUED: u8 = 2;

/// Cells are numbered row by row within the block.
#[derive(Default)]
pub(super) struct Flood {
    pub block: BlockId,
    corner: UVec2,
    width: usize,
    /// By cell, with a row and a cell of padding at each end.
    costs: Vec<Cost>,
    /// By cell, the direction that it was entered in.
    pub arrivals: Vec<u8>,
    flags: Vec<u8>,
    /// Each is a cell, and the view's node there.
    queue: Vec<(u32, Node)>,
    /// The nodes whose costs have fallen, as the view's nodes, after their cells.
    reached: Vec<(u32, Node)>,
}

impl Flood {
    pub fn begin(&mut self, partition: &Partition, block: BlockId) {
        self.block = block;
        self.corner = partition.corner(block);
        self.width = partition.width();
        self.arrivals.resize(self.width * self.width, SOURCE);
        self.flags.clear();
        let on_border = partition.inward_steps.iter().map(|&steps| steps != u8::MAX);
        (self.flags).extend(on_border.map(|is_node| u8::from(is_node) * IS_NODE));
        for position in partition.link_ends_in(block) {
            let cell = self.cell(position);
            self.flags[cell] = IS_NODE;
        }
        self.reached.clear();
        self.forget_costs();
    }

    pub fn forget_costs(&mut self) {
        self.costs.clear();
        (self.costs).resize((self.width + 2) * self.width + 2, Cost::MAX);
    }

    /// The cell at a position that is within the block.
    #[inline(always)]
    pub fn cell(&self, position: UVec2) -> usize {
        cell_within(position - self.corner, self.width)
    }

    /// `None` if the position has not been reached, or is outside the block.
    #[inline]
    pub fn cost_at(&self, position: UVec2) -> Option<Cost> {
        let is_within = position.wrapping_sub(self.corner).max_element() < self.width as u32;
        let cost = is_within.then(|| self.costs[self.cell(position) + self.width + 1]);
        cost.filter(|&cost| cost != Cost::MAX)
    }

    fn set_source(&mut self, partition: &Partition, position: UVec2, cost: Cost) -> (u32, Node) {
        let cell = self.cell(position);
        self.costs[cell + self.width + 1] = cost;
        self.arrivals[cell] = SOURCE;
        (cell as u32, partition.lattice.node_at(position))
    }

    /// Has the next run go on from `position`.
    pub fn start_at(&mut self, partition: &Partition, position: UVec2, cost: Cost) {
        let source = self.set_source(partition, position, cost);
        self.queue.push(source);
    }

    /// As [`Self::start_at`] for an end of a query. One that is a node has been reached already.
    pub fn add_end(&mut self, partition: &Partition, position: UVec2) {
        let source = self.set_source(partition, position, 0);
        let flags = &mut self.flags[source.0 as usize];
        match *flags {
            0 => self.queue.push(source),
            IS_NODE => self.reached.push(source),
            _ => {}
        }
        *flags |= IS_QUEUED;
    }

    /// Spreads as far as the nodes, and visits each of those whose cost falls.
    pub fn run_to_nodes(
        &mut self,
        partition: &Partition,
        expander: &GridExpander,
        mut visit: impl FnMut(Node, Cost),
    ) {
        self.spread::<false>(partition, |cell, node| {
            let (legal, costs) = expander.step_costs(node);
            (legal & partition.inward_steps[cell], costs)
        });
        for (cell, at) in self.reached.drain(..) {
            self.flags[cell as usize] &= !IS_QUEUED;
            let node = partition.node_at(partition.lattice.position(at));
            let cost = self.costs[cell as usize + self.width + 1];
            visit(node.expect("it was flagged as one"), cost);
        }
    }

    /// Spreads from one node over the whole block, whose cells have these `steps`.
    pub fn run_across(&mut self, partition: &Partition, source: UVec2, steps: &[Steps]) {
        self.forget_costs();
        self.start_at(partition, source, 1);
        self.spread::<true>(partition, |cell, _| steps[cell]);
    }

    /// After [`Self::run_across`], the cost of a position, or the greatest if it was not reached.
    #[inline]
    pub fn distance_across(&self, position: UVec2) -> Cost {
        self.cost_at(position)
            .map_or(Cost::MAX, |doubled| doubled >> 1)
    }

    /// After [`Self::run_across`], the cost of a position if no cheapest path there passes a node.
    #[inline]
    pub fn edge_cost(&self, position: UVec2) -> Option<Cost> {
        let doubled = self.cost_at(position)?;
        (doubled & 1 == 1 && doubled > 1).then_some(doubled >> 1)
    }

    /// If it `PASSES_NODES`, costs are doubled, and are odd until a path has passed one.
    #[inline(never)]
    fn spread<const PASSES_NODES: bool>(
        &mut self,
        partition: &Partition,
        steps_from: impl Fn(usize, Node) -> Steps,
    ) {
        let width = self.width;
        let in_view = DIRECTIONS.map(|step| partition.lattice.offset(step));
        let in_block = DIRECTIONS.map(|step| cell_offset(step, width));
        let (costs, flags) = (&mut self.costs[..], &mut self.flags[..]);
        let mut next = 0;
        while let Some(&(cell, node)) = self.queue.get(next) {
            let cell = cell as usize;
            flags[cell] &= !IS_QUEUED;
            let row = |first: usize| <[Cost; 3]>::try_from(&costs[first..first + 3]);
            let [below, level, above] =
                [0, width, 2 * width].map(|rise| row(cell + rise).expect("three cells"));
            let has_passed = PASSES_NODES && next > 0 && flags[cell] & IS_NODE != 0;
            let own = level[1] & !Cost::from(has_passed);
            next += 1;

            let (legal, steps) = steps_from(cell, node);
            let offers = steps.map(|step| own + (step << u32::from(PASSES_NODES)));
            let around = [
                below[0], below[1], below[2], level[0], level[2], above[0], above[1], above[2],
            ];
            let better = (0..8).fold(0, |better, d| better | u8::from(offers[d] < around[d]) << d);
            for direction in Bits::ones((better & legal).into()) {
                let to = cell.wrapping_add_signed(in_block[direction & 7]);
                costs[to + width + 1] = offers[direction & 7];
                self.arrivals[to] = direction as u8;
                let entry = (to as u32, node.wrapping_add_signed(in_view[direction & 7]));
                match flags[to] {
                    IS_NODE if !PASSES_NODES => self.reached.push(entry),
                    0 | IS_NODE => self.queue.push(entry),
                    _ => {}
                }
                flags[to] |= IS_QUEUED;
            }
        }
        self.queue.clear();
    }

    /// The directions that lead from a source to `position`, last first.
    pub fn directions_back(&self, position: UVec2) -> impl Iterator<Item = u8> {
        directions_back(self.cell(position), self.width, |cell| self.arrivals[cell])
    }
}

#[inline(always)]
pub(super) fn cell_within(offset: UVec2, width: usize) -> usize {
    offset.y as usize * width + offset.x as usize
}

#[inline(always)]
fn cell_offset(step: IVec2, width: usize) -> isize {
    step.y as isize * width as isize + step.x as isize
}

/// As [`Flood::directions_back`], from a copy of [`Flood::arrivals`].
#[inline]
pub(super) fn directions_back(
    mut cell: usize,
    width: usize,
    arrival: impl Fn(usize) -> u8,
) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let direction = arrival(cell);
        let step = DIRECTIONS.get(usize::from(direction))?;
        cell = cell.wrapping_add_signed(-cell_offset(*step, width));
        Some(direction)
    })
}
