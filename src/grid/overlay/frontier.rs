//! A* over the overlay's sides. It expands at once all the lanes of a side that are nearly its best.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashMap;

use super::{
    block::{Block, BlockLane},
    ends::Connection,
    graph::Crossing,
    index::OverlayIndex,
    landmarks::GoalDistances,
    lanes::{LANES, Lanes, UNREACHED, WHOLE_ROUNDER, any, each_lane, least, lesser, mask, whole},
    partition::{BORDERS, BlockId, Face, Partition, SideId},
};
use crate::{
    grid::{bits::Bits, expander::GridExpander},
    index::with_wide_vectors,
    search::NodeMap,
};

/// A cost is a whole number. Its fraction, which is below a half, says how the lane was reached: the face
/// that it was entered by, and the [`BlockLane`] or other origin that it was entered from.
const TAG_UNIT: f64 = 1.0 / (1 << 11) as f64;
const FACE_BIT: u64 = 1 << 9;
const FROM_START: u64 = FACE_BIT - 1;
const BY_LINK: u64 = FACE_BIT - 2;

/// A higher cost would leave no room for that. It is nearly a million cells of plain ground.
pub(super) const MAX_COST: f64 = (1_u64 << 41) as f64;

/// Adding this to a cost leaves its tag in the lowest bits.
const TAG_ROUNDER: f64 = WHOLE_ROUNDER * TAG_UNIT;

/// An entry of the queue is a key above these bits, which say which record it is for.
const RECORD_BITS: u32 = 21;
const RECORD_MASK: u64 = (1 << RECORD_BITS) - 1;

/// How a lane was reached.
pub(super) enum Arrival {
    /// From a start in this block, to this lane of it.
    Start(BlockId, BlockLane),
    Across(BlockId, [BlockLane; 2]),
    Link(SideId, usize),
}

#[inline(always)]
fn tag_of(cost: f64) -> u64 {
    (cost + TAG_ROUNDER).to_bits() & (2 * FACE_BIT - 1)
}

/// What a search knows of one side.
#[repr(align(64))]
struct Record {
    costs: Lanes,
    estimates: Lanes,
    /// The sum of those two, for the lanes that have not been expanded since their costs fell.
    open: Lanes,
    /// The least of those, as it was last queued.
    key: f64,
    side: SideId,
    is_exit: bool,
}

#[derive(Default)]
pub(super) struct Frontier {
    /// By side. One that does not lead to a record of that side means nothing.
    numbers: Vec<u32>,
    records: Vec<Record>,
    /// Ties go to the newest record, which is the nearest to the goal.
    queue: BinaryHeap<Reverse<u64>>,
    link_origins: FxHashMap<(SideId, usize), (SideId, usize)>,
    pub crossing: Crossing,
    /// The cost of the cheapest path so far.
    pub best_cost: f64,
    /// The lane of a goal's block that it last passes, unless it passes none.
    pub exit: Option<(BlockId, BlockLane)>,
}

/// The overlay as one query meets it.
pub(super) struct OverlayQuery<'a> {
    pub index: &'a OverlayIndex,
    pub cells: GridExpander<'a>,
    /// The blocks that the traveller's patch touches.
    pub patched: NodeMap<()>,
    pub exits: &'a [Connection],
    pub distances: GoalDistances<'a>,
    /// How much worse than a side's best lane another may be, and still be expanded with it.
    pub slack: f64,
}

impl OverlayQuery<'_> {
    #[inline(always)]
    fn partition(&self) -> &Partition {
        &self.index.overlay.partition
    }

    /// A block's table, if it has one that is true for this traveller.
    #[inline(always)]
    pub fn table(&self, block: BlockId) -> Option<&Block> {
        let is_outdated = self.index.is_outdated(block) || self.patched.get(block).is_some();
        self.index.overlay.table(block).filter(|_| !is_outdated)
    }
}

impl Frontier {
    /// `best_cost` is that of a path that passes no side.
    pub fn begin(&mut self, query: &OverlayQuery, entrances: &[Connection], best_cost: f64) {
        let partition = query.partition();
        if self.numbers.len() < partition.sides() {
            self.numbers = vec![0; partition.sides()];
        }
        self.records.clear();
        self.queue.clear();
        self.link_origins.clear();
        self.best_cost = best_cost;
        self.exit = None;
        with_wide_vectors(
            #[inline(always)]
            || {
                for &(block, index, _) in query.exits {
                    let number = self.record_of(query, partition.side(block, index));
                    self.records[number].is_exit = true;
                }
                for (block, index, costs) in entrances {
                    self.enter(query, *block, *index, costs, FROM_START);
                }
            },
        );
    }

    #[inline(always)]
    fn has_record(&self, side: SideId) -> bool {
        let record = self.records.get(self.numbers[side as usize] as usize);
        record.is_some_and(|record| record.side == side)
    }

    #[inline(always)]
    fn record_of(&mut self, query: &OverlayQuery, side: SideId) -> usize {
        if !self.has_record(side) {
            self.numbers[side as usize] = self.records.len() as u32;
            self.records.push(Record {
                costs: [UNREACHED; LANES],
                estimates: query.distances.estimates(side),
                open: [UNREACHED; LANES],
                key: UNREACHED,
                side,
                is_exit: false,
            });
        }
        self.numbers[side as usize] as usize
    }

    /// Offers `costs` to a block's side, from within that block.
    #[inline(always)]
    fn enter(
        &mut self,
        query: &OverlayQuery,
        block: BlockId,
        index: usize,
        costs: &Lanes,
        origin: u64,
    ) {
        let tag = (origin + Face::of_side(index) as u64 * FACE_BIT) as f64 * TAG_UNIT;
        let side = query.partition().side(block, index);
        self.offer(query, side, &each_lane(|lane| costs[lane] + tag));
    }

    /// Returns whether any lane's cost fell.
    #[inline(always)]
    fn offer(&mut self, query: &OverlayQuery, side: SideId, costs: &Lanes) -> bool {
        if !any(|lane| costs[lane] < self.best_cost) {
            return false;
        }
        let number = self.record_of(query, side);
        let record = &mut self.records[number];
        let old = record.costs;
        let is_better = |lane: usize| costs[lane] + 0.5 < old[lane];
        if !any(is_better) {
            return false;
        }
        let pick = |lane: usize, new: f64, old: f64| if is_better(lane) { new } else { old };
        record.costs = each_lane(|lane| pick(lane, costs[lane], old[lane]));
        record.open = each_lane(|lane| {
            pick(
                lane,
                costs[lane] + record.estimates[lane],
                record.open[lane],
            )
        });
        if record.is_exit {
            self.reach_goal(query, number);
        }
        self.enqueue(number);
        true
    }

    #[inline(never)]
    fn reach_goal(&mut self, query: &OverlayQuery, number: usize) {
        let record = &self.records[number];
        for (block, index, rest) in query.exits {
            if query.partition().side(*block, *index) != record.side {
                continue;
            }
            let totals = each_lane(|lane| record.costs[lane] + rest[lane]);
            let total = least(&totals);
            if total < self.best_cost {
                let lane = mask(|lane| totals[lane] == total).trailing_zeros() as usize;
                self.best_cost = whole(total);
                self.exit = Some((*block, index * LANES + lane));
            }
        }
    }

    #[inline(always)]
    fn enqueue(&mut self, number: usize) {
        let record = &mut self.records[number];
        let key = least(&record.open);
        if key < lesser(record.key, self.best_cost) {
            record.key = key;
            let key = lesser(key, MAX_COST) as i64 as u64;
            (self.queue).push(Reverse((key << RECORD_BITS | RECORD_MASK) - number as u64));
        }
    }

    /// The side that is to be expanded next, while it may lead to a cheaper path.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        loop {
            let Reverse(entry) = self.queue.pop()?;
            let (key, number) = (
                (entry >> RECORD_BITS) as i64 as f64,
                (!entry & RECORD_MASK) as usize,
            );
            if key >= MAX_COST && self.best_cost >= MAX_COST {
                self.best_cost = MAX_COST;
            }
            if key >= self.best_cost {
                return None;
            }
            if self.records[number].key < key + 1.0 {
                return Some(number);
            }
        }
    }

    /// The best lane of a side that has been popped.
    pub fn best_lane(&self, number: usize) -> (SideId, usize) {
        let record = &self.records[number];
        let lowest = least(&record.open);
        (
            record.side,
            mask(|lane| record.open[lane] == lowest).trailing_zeros() as usize,
        )
    }

    #[inline(always)]
    pub fn expand(&mut self, query: &OverlayQuery, number: usize) {
        let record = &mut self.records[number];
        let limit = lesser(record.key + query.slack, self.best_cost);
        let (side, costs, open) = (record.side, record.costs, record.open);
        record.open = each_lane(|lane| {
            if open[lane] < limit {
                UNREACHED
            } else {
                open[lane]
            }
        });
        record.key = UNREACHED;
        self.enqueue(number);

        // A table has every way across its block, so a lane need not go back across the one it came by.
        let (chosen, tags) = (
            mask(|lane| open[lane] < limit),
            each_lane(|lane| tag_of(costs[lane])),
        );
        let by_own_block = mask(|lane| tags[lane] < FACE_BIT);
        let by_link = mask(|lane| tags[lane] == BY_LINK);
        let leaving =
            [!by_own_block | by_link, by_own_block].map(|lanes| u64::from(chosen & lanes));
        for (face, lanes) in [Face::OwnBlock, Face::Other].into_iter().zip(leaving) {
            if lanes == 0 {
                continue;
            }
            let Some((block, index)) = query.partition().block_on(side, face) else {
                self.follow_links(query, side, lanes, &costs);
                continue;
            };
            for side in (0..BORDERS).map(|index| query.partition().side(block, index)) {
                if !self.has_record(side) {
                    query.distances.prefetch(side);
                }
            }
            let table = query.table(block);
            self.crossing.entries.clear();
            for lane in Bits::ones(lanes) {
                let entry = index * LANES + lane;

                let cost = whole(costs[lane % LANES]) + entry as i32 as f64 * TAG_UNIT;
                self.crossing.entries.push((entry, cost));
            }
            (self.crossing).run(query.partition(), block, table, &query.cells);
            for index in 0..query.partition().side_count(block) {
                self.enter(query, block, index, &{ self.crossing.costs[index] }, 0);
            }
        }
    }

    #[inline(never)]
    fn follow_links(&mut self, query: &OverlayQuery, side: SideId, lanes: u64, costs: &Lanes) {
        for lane in Bits::ones(lanes) {
            for (node, end, cost) in query.index.overlay.links_at(side, lane) {
                let mut offered = [UNREACHED; LANES];
                offered[end.1] = whole(costs[lane]) + cost + BY_LINK as f64 * TAG_UNIT;
                if query.cells.is_open(node) && self.offer(query, end.0, &offered) {
                    self.link_origins.insert(end, (side, lane));
                }
            }
        }
    }

    /// How a lane of a side was reached.
    #[inline]
    pub fn arrival(&self, partition: &Partition, side: SideId, lane: usize) -> Arrival {
        let tag = tag_of(self.records[self.numbers[side as usize] as usize].costs[lane]);
        if tag == BY_LINK {
            let (side, lane) = self.link_origins[&(side, lane)];
            return Arrival::Link(side, lane);
        }
        let face = if tag < FACE_BIT {
            Face::OwnBlock
        } else {
            Face::Other
        };
        let (block, index) = partition
            .block_on(side, face)
            .expect("it was not by a link");
        match tag % FACE_BIT {
            FROM_START => Arrival::Start(block, index * LANES + lane),
            from => Arrival::Across(block, [from as usize, index * LANES + lane]),
        }
    }
}
