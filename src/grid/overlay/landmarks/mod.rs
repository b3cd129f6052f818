//! Landmarks on the overlay's sides, which are repaired when a cost falls.
//!
//! A *column* holds every lane's distance from one landmark, in whole quanta. Its bound is
//! consistent for as long as no way across a block, and no link, leads to a distance that is more than
//! its cost above that of where it began. A cost that rises cannot break that. One that falls is mended by
//! pushing the lower distances outward from it.

mod lowering;
mod sources;

use std::sync::Arc;

use self::{
    lowering::{Column, Lowering, Quantum},
    sources::choose_sources,
};
use super::{
    ends::Connection,
    graph::Overlay,
    kernels::{Aligned, greatest_gap},
    lanes::{LANES, Lanes, each_lane},
    partition::{BlockId, Partition, SideId},
};
use crate::{
    grid::{cached::CachedGrid, view::GridView},
    index::{Progress, Ready, prefetch, with_wide_vectors},
    task::{Pool, map_in_parallel, yield_now},
};

/// More would cost a search more to read than they save it.
pub(super) const MAX_COLUMNS: usize = 64;

/// Also stands for any distance too great to store.
const FAR: u16 = u16::MAX;

/// A search that is still reading the old distances makes a repair copy this many sides at a time.
const SIDES_PER_CHUNK: usize = 16;

/// The columns that are worked out at once, and so are held twice, have at most this many bytes.
const BATCH_BYTES: usize = 4 << 20;

/// One column's distances for one side.
type Distances = Aligned<u16>;

#[derive(Clone)]
pub(super) struct SideLandmarks {
    /// Each holds every column of [`SIDES_PER_CHUNK`] sides, side by side.
    chunks: Vec<Arc<[Distances]>>,
    columns: usize,
    quantum: Quantum,
}

struct StoredColumn<'a>(&'a mut SideLandmarks, usize);

impl Column for StoredColumn<'_> {
    #[inline(always)]
    fn get(&self, side: SideId) -> Lanes<u16> {
        self.0.of_side(side)[self.1].0
    }

    #[inline(always)]
    fn set(&mut self, side: SideId, distances: Lanes<u16>) {
        self.0.of_side_mut(side)[self.1] = Aligned(distances);
    }
}

impl SideLandmarks {
    pub fn column_bytes(partition: &Partition) -> usize {
        partition.sides().next_multiple_of(SIDES_PER_CHUNK) * size_of::<Distances>()
    }

    /// Progress goes on from a half.
    pub async fn build(
        overlay: &Arc<Overlay>,
        cached: &Ready<CachedGrid>,
        columns: usize,
        progress: &Progress,
    ) -> Self {
        let (view, sides) = (&cached.view, overlay.partition.sides());
        let (sources, quantum) = choose_sources(overlay, view, columns).await;
        let mut landmarks = Self {
            chunks: Vec::new(),
            columns,
            quantum,
        };
        landmarks.grow_to(sides).await;
        let shared = (
            overlay.clone(),
            cached.clone(),
            Arc::new(sources),
            Arc::<Pool<Lowering>>::default(),
        );
        let batch = (BATCH_BYTES / Self::column_bytes(&overlay.partition)).max(2);
        for first in (0..columns).step_by(batch) {
            let shared = shared.clone();
            let work = move |index| {
                let ((overlay, cached, sources, pool), column) = (shared.clone(), first + index);
                async move {
                    let (mut distances, mut lowering) = (vec![[FAR; LANES]; sides], pool.lease());
                    let mut pass = lowering.pass(&overlay, &cached.view, quantum, &mut distances);
                    let sources: &Vec<_> = &sources[column];
                    sources.iter().for_each(|&source| pass.start_at(source));
                    pass.run().await;
                    distances
                }
            };
            let report = |done| progress.set(0.5 + (first + done) as f32 / columns as f32 / 2.0);
            let distances = map_in_parallel(batch.min(columns - first), work, report).await;
            for side in 0..sides {
                let own = &mut landmarks.of_side_mut(side as SideId)[first..];
                (own.iter_mut().zip(&distances)).for_each(|(own, column)| own.0 = column[side]);
                if side % 128 == 0 {
                    yield_now().await;
                }
            }
        }
        landmarks
    }

    async fn grow_to(&mut self, sides: usize) {
        while self.chunks.len() * SIDES_PER_CHUNK < sides {
            let far = std::iter::repeat_n(Aligned([FAR; LANES]), SIDES_PER_CHUNK * self.columns);
            self.chunks.push(far.collect());
            if self.chunks.len().is_multiple_of(8) {
                yield_now().await;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.chunks.len() * SIDES_PER_CHUNK * self.columns * size_of::<Distances>()
    }

    #[inline(always)]
    fn of_side(&self, side: SideId) -> &[Distances] {
        let (chunk, within) = (
            side as usize / SIDES_PER_CHUNK,
            side as usize % SIDES_PER_CHUNK,
        );
        &self.chunks[chunk][within * self.columns..][..self.columns]
    }

    #[inline(always)]
    fn of_side_mut(&mut self, side: SideId) -> &mut [Distances] {
        let (chunk, within) = (
            side as usize / SIDES_PER_CHUNK,
            side as usize % SIDES_PER_CHUNK,
        );
        &mut Arc::make_mut(&mut self.chunks[chunk])[within * self.columns..][..self.columns]
    }

    /// Makes the bounds consistent again, when only `blocks`, and their links, have become cheaper.
    pub async fn repair(&mut self, overlay: &Overlay, view: &GridView, blocks: &[BlockId]) {
        self.grow_to(overlay.partition.sides()).await;
        let (mut lowering, quantum) = (Lowering::default(), self.quantum);
        for column in 0..self.columns {
            let mut column = StoredColumn(self, column);
            let mut pass = lowering.pass(overlay, view, quantum, &mut column);
            for &block in blocks {
                pass.review(block).await;
            }
            pass.run().await;
        }
    }

    /// The heuristic for a goal with these `exits`. `None` if no landmark reaches it. If the overlay
    /// `is_symmetric`, each distance gives a second bound.
    pub fn heuristic(
        &self,
        partition: &Partition,
        exits: &[Connection],
        is_symmetric: bool,
    ) -> Option<GoalDistances<'_>> {
        let (mut from, mut to) = ([FAR; MAX_COLUMNS], [0; MAX_COLUMNS]);
        with_wide_vectors(
            #[inline(always)]
            || {
                for (block, index, costs) in exits {
                    let (columns, costs) = (
                        self.of_side(partition.side(*block, *index)),
                        self.quantum.count_in(costs),
                    );
                    for (from, Aligned(own)) in from.iter_mut().zip(columns) {
                        let by_lane = each_lane(|lane| own[lane].saturating_add(costs[lane]));
                        *from = lowest(by_lane).min(*from);
                    }
                    for (to, Aligned(own)) in to.iter_mut().zip(columns).filter(|_| is_symmetric) {
                        let by_lane = each_lane(|lane| !own[lane].saturating_sub(costs[lane]));
                        *to = (!lowest(by_lane)).max(*to);
                    }
                }
            },
        );
        let to = is_symmetric.then_some(to);
        (from != [FAR; MAX_COLUMNS]).then_some(GoalDistances {
            landmarks: self,
            from,
            to,
        })
    }
}

#[inline(always)]
fn lowest(distances: Lanes<u16>) -> u16 {
    distances.into_iter().fold(FAR, u16::min)
}

/// A goal's distances from the landmarks and, if those are known, to them.
pub(super) struct GoalDistances<'a> {
    landmarks: &'a SideLandmarks,
    from: [u16; MAX_COLUMNS],
    to: Option<[u16; MAX_COLUMNS]>,
}

impl GoalDistances<'_> {
    /// Asks for the start of what [`Self::estimates`] reads. The processor fetches the rest by itself.
    #[inline(always)]
    pub fn prefetch(&self, side: SideId) {
        let columns = self.landmarks.of_side(side);
        (0..6).for_each(|line| prefetch(columns, line * 2));
    }

    #[inline(always)]
    pub fn estimates(&self, side: SideId) -> Lanes {
        let columns = self.landmarks.of_side(side);
        let mut bound = greatest_gap(columns, &self.from, false);
        if let Some(to) = &self.to {
            let other = greatest_gap(columns, to, true);
            bound = each_lane(|lane| bound[lane].max(other[lane]));
        }
        each_lane(|lane| self.landmarks.quantum.cost_of(bound[lane]))
    }
}
