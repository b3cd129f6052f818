//! Landmarks that are repaired when a cost falls.
//!
//! Each node has a row of distances from the landmarks, with every edge's cost rounded down to whole
//! quanta. The bound is consistent for as long as no edge leads to a node whose distance is more than
//! that edge's cost above its own. A cost that rises cannot break that. One that falls is mended by
//! pushing the lower distances outward from it.

mod sources;

use std::{collections::VecDeque, sync::Arc};

use self::sources::{choose_sources, distances};
use super::progress::Progress;
use crate::{
    search::{Cost, Node, Search},
    task::{Pool, map_in_parallel, yield_now},
};

/// The distances in one cache line. More would cost a search more to read than they save it.
const COLUMNS: usize = 32;

/// A search that is still reading the old distances makes a repair copy this many rows at a time.
const NODES_PER_CHUNK: usize = 32;

/// Also stands for any distance too great to store.
const UNREACHED: u16 = u16::MAX;

const NODES_PER_SLICE: u32 = 256;
const NODES_PER_REPAIR_SLICE: u32 = 1024;

/// A graph that lists the edges out of each node.
pub(crate) trait OutgoingEdges {
    fn nodes(&self) -> usize;

    fn for_each_edge(&self, node: Node, visit: impl FnMut(Node, Cost));
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([u16; COLUMNS]);

const UNREACHED_ROW: Row = Row([UNREACHED; COLUMNS]);

impl Row {
    /// Lowers each distance to at most `quanta` more than that of `other`. Returns whether any fell.
    ///
    /// This and the other loops over a row are written so that they compile to vector instructions.
    #[inline(always)]
    fn lower_to(&mut self, other: &Self, quanta: u16) -> bool {
        let mut any = 0;
        for column in 0..COLUMNS {
            let fall = self.0[column].saturating_sub(other.0[column].saturating_add(quanta));
            self.0[column] -= fall;
            any |= fall;
        }
        any != 0
    }

    #[inline(always)]
    fn raise_to_difference(&mut self, high: &Self, low: &Self) {
        for column in 0..COLUMNS {
            self.0[column] = high.0[column]
                .saturating_sub(low.0[column])
                .max(self.0[column]);
        }
    }
}

/// The unit of the distances.
#[derive(Clone, Copy)]
struct Quantum {
    cost: Cost,
    /// 2⁶⁴ / `cost`, rounded up.
    reciprocal: u64,
}

impl Quantum {
    /// One that fits `farthest` in 16 bits. If it can, it divides `step`, so that ties stay exact.
    fn new(farthest: Cost, step: Cost) -> Self {
        let finest = (farthest + farthest / 4).div_ceil(UNREACHED.into()).max(2);
        let cost = match step / finest {
            0 => finest,
            parts => step / parts,
        };
        // The reciprocal of a large one would not be precise enough, unless it is exact.
        let cost = if cost >> 23 == 0 {
            cost
        } else {
            cost.next_power_of_two()
        };
        Self {
            cost,
            reciprocal: u64::MAX / cost + 1,
        }
    }

    /// Rounded down.
    #[inline(always)]
    fn count_in(self, cost: Cost) -> u16 {
        ((u128::from(cost) * u128::from(self.reciprocal)) >> 64).min(UNREACHED.into()) as u16
    }
}

#[derive(Clone)]
pub(crate) struct RepairableLandmarks {
    chunks: Vec<Arc<[Row; NODES_PER_CHUNK]>>,
    quantum: Quantum,
}

impl RepairableLandmarks {
    pub fn bytes_for(nodes: usize) -> usize {
        nodes.div_ceil(NODES_PER_CHUNK) * (NODES_PER_CHUNK + 1) * size_of::<Row>()
    }

    /// `step` is about what the graph's edges cost.
    pub async fn build<G: OutgoingEdges + Send + Sync + 'static>(
        graph: &Arc<G>,
        step: Cost,
        progress: &Progress,
    ) -> Self {
        progress.hold(Self::bytes_for(graph.nodes()));
        let (sources, farthest) = choose_sources(&**graph, step).await;
        let quantum = Quantum::new(farthest, step);
        let shared = (
            graph.clone(),
            Arc::new(sources),
            Arc::<Pool<Search>>::default(),
        );
        let work = move |column| {
            let (graph, sources, searches) = shared.clone();
            async move {
                let sources: &Vec<Node> = &sources[column];
                distances(&*graph, quantum, step, sources, &mut searches.lease()).await
            }
        };
        let report = |done| progress.set(done as f32 / COLUMNS as f32);
        let distances = map_in_parallel(COLUMNS, work, report).await;
        let mut landmarks = Self {
            chunks: Vec::new(),
            quantum,
        };
        landmarks.grow_to(graph.nodes()).await;
        for node in 0..graph.nodes() {
            let Row(row) = landmarks.row_mut(node as Node);
            (row.iter_mut().zip(&distances)).for_each(|(own, column)| *own = column[node]);
            if node % 1024 == 0 {
                yield_now().await;
            }
        }
        landmarks
    }

    async fn grow_to(&mut self, nodes: usize) {
        while self.chunks.len() * NODES_PER_CHUNK < nodes {
            self.chunks.push(Arc::new([UNREACHED_ROW; NODES_PER_CHUNK]));
            if self.chunks.len().is_multiple_of(32) {
                yield_now().await;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        Self::bytes_for(self.chunks.len() * NODES_PER_CHUNK)
    }

    #[inline(always)]
    fn row(&self, node: Node) -> &Row {
        &self.chunks[node as usize / NODES_PER_CHUNK][node as usize % NODES_PER_CHUNK]
    }

    #[inline]
    fn row_mut(&mut self, node: Node) -> &mut Row {
        let chunk = Arc::make_mut(&mut self.chunks[node as usize / NODES_PER_CHUNK]);
        &mut chunk[node as usize % NODES_PER_CHUNK]
    }

    /// Makes the bound consistent again, when only edges out of `changed` have become cheaper.
    pub async fn repair(&mut self, graph: &impl OutgoingEdges, changed: &[Node]) {
        self.grow_to(graph.nodes()).await;
        let (mut queue, mut is_queued) = (VecDeque::new(), vec![false; graph.nodes()]);
        let (quantum, mut expanded) = (self.quantum, 0);
        let mut enqueue = |node: &Node| !std::mem::replace(&mut is_queued[*node as usize], true);
        queue.extend(changed.iter().copied().filter(&mut enqueue));
        while let Some(node) = queue.pop_front() {
            is_queued[node as usize] = false;
            let own = *self.row(node);
            graph.for_each_edge(node, |to, cost| {
                let mut lowered = *self.row(to);
                if lowered.lower_to(&own, quantum.count_in(cost)) {
                    *self.row_mut(to) = lowered;
                    if !std::mem::replace(&mut is_queued[to as usize], true) {
                        queue.push_back(to);
                    }
                }
            });
            expanded += 1;
            if expanded % NODES_PER_REPAIR_SLICE == 0 {
                yield_now().await;
            }
        }
    }

    /// The heuristic for the nearest of `goals`. If the graph `is_symmetric`, each distance gives a second
    /// bound.
    pub fn heuristic(
        &self,
        goals: impl Iterator<Item = Node>,
        is_symmetric: bool,
    ) -> GoalDistances<'_> {
        let (mut from, mut to) = (UNREACHED_ROW, Row([0; COLUMNS]));
        for own in goals.map(|goal| self.row(goal)) {
            from.lower_to(own, 0);
            to.raise_to_difference(own, &Row([0; COLUMNS]));
        }
        GoalDistances {
            landmarks: self,
            from,
            to: if is_symmetric { to } else { UNREACHED_ROW },
        }
    }
}

/// A goal's distances from the landmarks and, if those are known, to them.
pub(crate) struct GoalDistances<'a> {
    landmarks: &'a RepairableLandmarks,
    from: Row,
    to: Row,
}

impl GoalDistances<'_> {
    #[inline(always)]
    pub fn estimate(&self, node: Node) -> Cost {
        let (own, mut bounds) = (self.landmarks.row(node), Row([0; COLUMNS]));
        bounds.raise_to_difference(&self.from, own);
        bounds.raise_to_difference(own, &self.to);
        Cost::from(bounds.0.into_iter().fold(0, u16::max)) * self.landmarks.quantum.cost
    }
}
