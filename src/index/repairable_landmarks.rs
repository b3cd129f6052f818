//! Landmarks that are repaired when a cost falls.
//!
//! Each node has a row of distances from the landmarks, with every edge's cost rounded down to whole
//! quanta. The bound is consistent for as long as no edge leads to a node whose distance is more than
//! that edge's cost above its own. A cost that rises cannot break that. One that falls is mended by
//! pushing the lower distances outward from it.

mod sources;

use std::{collections::VecDeque, sync::Arc};

use self::sources::{choose_sources, distances};
use super::{prefetch::prefetch, progress::Progress};
use crate::{
    search::{Cost, Node, Search},
    task::{Pool, map_in_parallel, yield_now},
};

/// The distances in one cache line.
const LINE_COLUMNS: usize = 32;

/// More would cost a search more to read than they save it.
const MAX_LINES: usize = 4;

/// The first repair gives up the other lines, which would cost every edit more than they save.
const REPAIRED_LINES: usize = 2;

/// A search that is still reading the old distances makes a repair copy this many rows at a time.
const NODES_PER_CHUNK: usize = 32;

/// Also stands for any distance too great to store.
const UNREACHED: u16 = u16::MAX;

const NODES_PER_SLICE: u32 = 256;

/// A graph that lists the edges out of each node.
pub(crate) trait OutgoingEdges: Send + Sync + 'static {
    fn nodes(&self) -> usize;

    fn for_each_edge(&self, node: Node, visit: impl FnMut(Node, Cost));
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([u16; LINE_COLUMNS]);

const UNREACHED_LINE: Line = Line([UNREACHED; LINE_COLUMNS]);

impl Line {
    /// Lowers each distance to at most `quanta` more than that of `other`. Returns whether any fell.
    ///
    /// This and the other loops over a line are written so that they compile to vector instructions.
    #[inline(always)]
    fn lower_to(&mut self, other: &Self, quanta: u16) -> bool {
        let mut any = 0;
        for column in 0..LINE_COLUMNS {
            let fall = self.0[column].saturating_sub(other.0[column].saturating_add(quanta));
            self.0[column] -= fall;
            any |= fall;
        }
        any != 0
    }

    #[inline(always)]
    fn raise_to_difference(&mut self, high: &Self, low: &Self) {
        for column in 0..LINE_COLUMNS {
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
    /// Each holds the rows of [`NODES_PER_CHUNK`] nodes.
    chunks: Vec<Arc<[Line]>>,
    /// The length of a row.
    lines: usize,
    /// How much of it is still valid.
    valid_lines: usize,
    quantum: Quantum,
}

impl RepairableLandmarks {
    /// What they take for each 32 landmarks.
    pub fn line_bytes(nodes: usize) -> usize {
        nodes.div_ceil(NODES_PER_CHUNK) * (NODES_PER_CHUNK + 1) * size_of::<Line>()
    }

    /// As many as fit `budget` bytes. `step` is what the graph's cheapest edges cost. Progress goes
    /// on from a half.
    pub async fn build<G: OutgoingEdges>(
        graph: &Arc<G>,
        step: Cost,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let lines = (budget / Self::line_bytes(graph.nodes())).min(MAX_LINES);
        if lines == 0 {
            return None;
        }
        let (sources, farthest) = choose_sources(&**graph, lines * LINE_COLUMNS).await;
        let quantum = Quantum::new(farthest, step);
        let mut landmarks = Self {
            chunks: Vec::new(),
            lines,
            valid_lines: lines,
            quantum,
        };
        landmarks.grow_to(graph.nodes()).await;
        progress.hold_more(landmarks.bytes());
        let (sources, searches) = (Arc::new(sources), Arc::<Pool<Search>>::default());
        for line in 0..lines {
            let shared = (graph.clone(), sources.clone(), searches.clone());
            let work = move |column| {
                let (graph, sources, searches) = shared.clone();
                async move {
                    let sources: &Vec<Node> = &sources[line * LINE_COLUMNS + column];
                    distances(&*graph, quantum, step, sources, &mut searches.lease()).await
                }
            };
            let columns = (lines * LINE_COLUMNS) as f32;
            let report =
                |done| progress.set(0.5 + (line * LINE_COLUMNS + done) as f32 / columns / 2.0);
            let distances = map_in_parallel(LINE_COLUMNS, work, report).await;
            for node in 0..graph.nodes() {
                let Line(row) = landmarks.line_mut(node as Node, line);
                (row.iter_mut().zip(&distances)).for_each(|(own, column)| *own = column[node]);
                if node % 1024 == 0 {
                    yield_now().await;
                }
            }
        }
        Some(landmarks)
    }

    async fn grow_to(&mut self, nodes: usize) {
        while self.chunks.len() * NODES_PER_CHUNK < nodes {
            let rows = std::iter::repeat_n(UNREACHED_LINE, NODES_PER_CHUNK * self.lines);
            self.chunks.push(rows.collect());
            if self.chunks.len().is_multiple_of(8) {
                yield_now().await;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        Self::line_bytes(self.chunks.len() * NODES_PER_CHUNK) * self.lines
    }

    #[inline(always)]
    fn row(&self, node: Node) -> &[Line] {
        let first = node as usize % NODES_PER_CHUNK * self.lines;
        &self.chunks[node as usize / NODES_PER_CHUNK][first..first + self.valid_lines]
    }

    #[inline]
    fn line_mut(&mut self, node: Node, line: usize) -> &mut Line {
        let chunk = Arc::make_mut(&mut self.chunks[node as usize / NODES_PER_CHUNK]);
        &mut chunk[node as usize % NODES_PER_CHUNK * self.lines + line]
    }

    /// Makes the bound consistent again, when only edges out of `changed` have become cheaper.
    pub async fn repair(&mut self, graph: &impl OutgoingEdges, changed: &[Node]) {
        self.grow_to(graph.nodes()).await;
        let (mut queue, mut is_queued) = (VecDeque::new(), vec![false; graph.nodes()]);
        let (quantum, mut expanded) = (self.quantum, 0);
        self.valid_lines = self.lines.min(REPAIRED_LINES);
        for line in 0..self.valid_lines {
            let mut enqueue =
                |node: &Node| !std::mem::replace(&mut is_queued[*node as usize], true);
            queue.extend(changed.iter().copied().filter(&mut enqueue));
            while let Some(node) = queue.pop_front() {
                is_queued[node as usize] = false;
                let own = self.row(node)[line];
                graph.for_each_edge(node, |to, cost| {
                    let mut lowered = self.row(to)[line];
                    if lowered.lower_to(&own, quantum.count_in(cost)) {
                        *self.line_mut(to, line) = lowered;
                        if !std::mem::replace(&mut is_queued[to as usize], true) {
                            queue.push_back(to);
                        }
                    }
                });
                expanded += 1;
                if expanded % NODES_PER_SLICE == 0 {
                    yield_now().await;
                }
            }
        }
    }

    /// The heuristic for a goal that these nodes lead to, each at a cost. `None` if no landmark
    /// reaches any of them. If the graph `is_symmetric`, each distance gives a second bound.
    pub fn heuristic(
        &self,
        exits: &[(Node, Cost)],
        is_symmetric: bool,
    ) -> Option<GoalDistances<'_>> {
        exits.iter().for_each(|&(node, _)| self.prefetch(node));
        let (mut from, mut to) = (
            [UNREACHED_LINE; MAX_LINES],
            [Line([0; LINE_COLUMNS]); MAX_LINES],
        );
        for &(node, cost) in exits {
            let quanta = self.quantum.count_in(cost);
            for ((from, Line(to)), own) in from.iter_mut().zip(&mut to).zip(self.row(node)) {
                from.lower_to(own, quanta);
                for (to, own) in to.iter_mut().zip(&own.0) {
                    *to = own.saturating_sub(quanta).max(*to);
                }
            }
        }
        let is_reached = from.iter().any(|line| line.0 != UNREACHED_LINE.0);
        is_reached.then_some(GoalDistances {
            landmarks: self,
            from,
            to: is_symmetric.then_some(to),
        })
    }

    #[inline(always)]
    pub fn prefetch(&self, node: Node) {
        let row = self.row(node);
        (0..row.len()).for_each(|line| prefetch(row, line));
    }
}

/// A goal's distances from the landmarks and, if those are known, to them.
pub(crate) struct GoalDistances<'a> {
    landmarks: &'a RepairableLandmarks,
    from: [Line; MAX_LINES],
    to: Option<[Line; MAX_LINES]>,
}

impl GoalDistances<'_> {
    #[inline(always)]
    pub fn estimate(&self, node: Node) -> Cost {
        let (row, mut bounds) = (self.landmarks.row(node), Line([0; LINE_COLUMNS]));
        for (goal, own) in self.from.iter().zip(row) {
            bounds.raise_to_difference(goal, own);
        }
        if let Some(to) = &self.to {
            for (goal, own) in to.iter().zip(row) {
                bounds.raise_to_difference(own, goal);
            }
        }
        Cost::from(bounds.0.into_iter().fold(0, u16::max)) * self.landmarks.quantum.cost
    }
}
