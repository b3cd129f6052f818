//! Lowering one column's distances, block by block, until they are consistent.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{FAR, lowest};
use crate::{
    grid::{
        bits::Bits,
        expander::{GridExpander, Patch},
        overlay::{
            graph::{Crossing, Overlay},
            lanes::{LANES, Lanes, each_lane, lesser, mask},
            partition::{BORDERS, BlockId, Face, SideId},
        },
        view::GridView,
    },
    index::with_wide_vectors,
    search::Cost,
    task::yield_now,
};

const BLOCKS_PER_SLICE: u32 = 24;

/// The unit of the distances.
#[derive(Clone, Copy)]
pub(super) struct Quantum(f64);

impl Quantum {
    /// With a greater one, distances would be too large to round exactly.
    pub const MAX: Cost = 1 << 26;

    /// At least `finest`. If it can, it divides `step`, so that ties stay exact.
    pub fn new(finest: Cost, step: Cost) -> Self {
        let finest = finest.clamp(1, Self::MAX);
        let divisors = (1..=(step / finest).min(4096))
            .rev()
            .find(|&parts| step.is_multiple_of(parts));
        Self(divisors.map_or(finest, |parts| (step / parts).min(Self::MAX)) as f64)
    }

    /// Rounded down.
    #[inline(always)]
    pub fn count_in(self, costs: &Lanes) -> Lanes<u16> {
        // Adding this leaves the nearest whole number in the low bits, which no cast does as quickly.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let (half, scale) = ((self.0 - 1.0) / 2.0, self.0.recip());
        each_lane(|lane| {
            (lesser((costs[lane] - half) * scale, FAR.into()) + ROUNDER).to_bits() as u16
        })
    }

    #[inline(always)]
    pub fn cost_of(self, quanta: u16) -> f64 {
        f64::from(quanta) * self.0
    }
}

pub(super) trait Column {
    fn get(&self, side: SideId) -> Lanes<u16>;

    fn set(&mut self, side: SideId, distances: Lanes<u16>);
}

impl Column for Vec<Lanes<u16>> {
    #[inline(always)]
    fn get(&self, side: SideId) -> Lanes<u16> {
        self[side as usize]
    }

    #[inline(always)]
    fn set(&mut self, side: SideId, distances: Lanes<u16>) {
        self[side as usize] = distances;
    }
}

/// Working memory, which a finished pass leaves blank.
#[derive(Default)]
pub(super) struct Lowering {
    /// By side and face, a bit for each lane whose distance has not been passed on that way.
    pending: Vec<[u16; 2]>,
    /// By block, how far below [`FAR`] the key is that it is queued with.
    queued: Vec<u16>,
    queue: BinaryHeap<Reverse<(u16, BlockId)>>,
    crossing: Crossing,
    no_patch: Patch,
    blocks_crossed: u32,
}

pub(super) struct Pass<'a, C> {
    scratch: &'a mut Lowering,
    overlay: &'a Overlay,
    view: &'a GridView,
    quantum: Quantum,

    column: &'a mut C,
}

impl Lowering {
    pub fn pass<'a, C: Column>(
        &'a mut self,
        overlay: &'a Overlay,
        view: &'a GridView,
        quantum: Quantum,

        column: &'a mut C,
    ) -> Pass<'a, C> {
        if self.pending.len() < overlay.partition.sides() {
            self.pending = vec![[0; 2]; overlay.partition.sides()];
            self.queued = vec![0; overlay.partition.blocks as usize];
        }
        Pass {
            scratch: self,
            overlay,
            view,
            quantum,
            column,
        }
    }
}

impl<C: Column> Pass<'_, C> {
    /// Makes a landmark of a lane of a side.
    pub fn start_at(&mut self, (side, lane): (SideId, usize)) {
        self.offer_lane(side, lane, 0.0);
    }

    /// Has the pass go on from every lane of a block.
    pub async fn review(&mut self, block: BlockId) {
        for index in 0..self.overlay.partition.side_count(block) {
            let side = self.overlay.partition.side(block, index);
            let own = self.column.get(side);
            let (lanes, key) = (mask(|lane| own[lane] != FAR), lowest(own));
            if lanes != 0 {
                self.mark(side, Face::of_side(index), lanes, key);
                if self.overlay.partition.block_on(side, Face::Other).is_none() {
                    self.mark(side, Face::Other, lanes, key);
                }
            }
        }
        self.count_block().await;
    }

    #[inline(always)]
    async fn count_block(&mut self) {
        self.scratch.blocks_crossed += 1;
        if self.scratch.blocks_crossed.is_multiple_of(BLOCKS_PER_SLICE) {
            yield_now().await;
        }
    }

    pub async fn run(&mut self) {
        while let Some(Reverse((key, block))) = self.scratch.queue.pop() {
            if self.scratch.queued[block as usize] == FAR - key {
                with_wide_vectors(
                    #[inline(always)]
                    || self.settle(block),
                );
                self.count_block().await;
            }
        }
    }

    #[inline(always)]
    fn mark(&mut self, side: SideId, face: Face, lanes: u16, key: u16) {
        let partition = &self.overlay.partition;
        self.scratch.pending[side as usize][face as usize] |= lanes;
        // Links are followed when their own block is settled.
        let block = partition
            .block_on(side, face)
            .or(partition.block_on(side, Face::OwnBlock));
        let (block, _) = block.expect("every side has its own block");
        let queued = &mut self.scratch.queued[block as usize];
        if *queued < FAR - key {
            *queued = FAR - key;
            self.scratch.queue.push(Reverse((key, block)));
        }
    }

    #[inline(always)]
    fn offer(&mut self, side: SideId, costs: &Lanes) {
        let (offered, own) = (self.quantum.count_in(costs), self.column.get(side));
        let lower = each_lane(|lane| offered[lane].min(own[lane]));
        if lower != own {
            self.column.set(side, lower);
            let fallen = each_lane(|lane| {
                if lower[lane] == own[lane] {
                    FAR
                } else {
                    lower[lane]
                }
            });
            let (lanes, key) = (mask(|lane| fallen[lane] != FAR), lowest(fallen));
            self.mark(side, Face::OwnBlock, lanes, key);
            self.mark(side, Face::Other, lanes, key);
        }
    }

    #[inline(never)]
    fn offer_lane(&mut self, side: SideId, lane: usize, cost: f64) {
        self.offer(
            side,
            &each_lane(|own| if own == lane { cost } else { f64::INFINITY }),
        );
    }

    /// Crosses a block until it has nothing left to pass on. Rounding may make that take several turns.
    #[inline(always)]
    fn settle(&mut self, block: BlockId) {
        let (overlay, partition) = (self.overlay, &self.overlay.partition);
        let (sides, table) = (partition.side_count(block), overlay.table(block));
        self.scratch.queued[block as usize] = FAR;
        for turn in 0.. {
            let scratch = &mut *self.scratch;
            scratch.crossing.entries.clear();
            for index in 0..sides {
                let side = partition.side(block, index);
                let pending = &mut scratch.pending[side as usize][Face::of_side(index) as usize];
                let own = self.column.get(side);
                for lane in Bits::ones(std::mem::take(pending).into()) {
                    (scratch.crossing.entries).push((
                        index * LANES + lane,
                        self.quantum.cost_of(own[lane % LANES]),
                    ));
                }
            }
            let crossing = &mut scratch.crossing;
            match table {
                _ if crossing.entries.is_empty() => break,
                Some(table) => table.cross(&mut crossing.entries, &mut crossing.costs),
                None if turn > 0 => crossing.flood_on(partition),
                None => {
                    let cells = GridExpander::new(self.view, &scratch.no_patch, false);
                    crossing.run(partition, block, None, &cells);
                }
            }
            for index in 0..sides {
                self.offer(partition.side(block, index), &{
                    self.scratch.crossing.costs[index]
                });
            }
        }
        self.scratch.queued[block as usize] = 0;
        for index in BORDERS..sides {
            let side = partition.side(block, index);
            let pending =
                std::mem::take(&mut self.scratch.pending[side as usize][Face::Other as usize]);
            for lane in Bits::ones(pending.into()) {
                let own = self.quantum.cost_of(self.column.get(side)[lane]);
                for (_, (side, lane), cost) in overlay.links_at(side, lane) {
                    self.offer_lane(side, lane, own + cost);
                }
            }
        }
    }
}
