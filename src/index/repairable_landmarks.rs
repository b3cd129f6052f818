//! Landmarks that are repaired when a cost falls.
//!
//! Each node has a row of distances from the landmarks, with every edge's cost rounded down to whole
//! quanta. The bound is consistent for as long as no edge leads to a node whose distance is more than
//! that edge's cost above its own. A cost that rises cannot break that. One that falls is mended by
//! pushing the lower distances outward from it.

use std::{array, collections::VecDeque, sync::Arc};

use super::progress::Progress;
use crate::{
    search::{Cost, Graph, Neighbours, Node, OpenListKind, Search, Via},
    task::{Pool, map_in_parallel, yield_now},
};

/// The distances in one cache line.
const LINE_COLUMNS: usize = 32;

/// More would cost a search more to read than they save it.
const MAX_LINES: usize = 4;

/// A search that is still reading the old distances makes a repair copy this many rows at a time.
const NODES_PER_CHUNK: usize = 32;

/// Also stands for any distance too great to store.
const UNREACHED: u16 = u16::MAX;

/// A part of the graph gets landmarks of its own if it has one in this many of the nodes.
const MAX_REGIONS: usize = 64;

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
                landmarks.line_mut(node as Node, line).0 = array::from_fn(|at| distances[at][node]);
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
        &self.chunks[node as usize / NODES_PER_CHUNK][first..first + self.lines]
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
        for line in 0..self.lines {
            let mut enqueue =
                |node: &Node| !std::mem::replace(&mut is_queued[*node as usize], true);
            queue.extend(changed.iter().copied().filter(&mut enqueue));
            while let Some(node) = queue.pop_front() {
                is_queued[node as usize] = false;
                let Line(own) = self.row(node)[line];
                graph.for_each_edge(node, |to, cost| {
                    let (quanta, Line(old)) = (quantum.count_in(cost), &self.row(to)[line]);
                    let fall: [u16; LINE_COLUMNS] =
                        array::from_fn(|at| old[at].saturating_sub(own[at].saturating_add(quanta)));
                    if fall.iter().fold(0, |any, fall| any | fall) != 0 {
                        *self.line_mut(to, line) = Line(array::from_fn(|at| old[at] - fall[at]));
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
    /// reaches any of them.
    pub fn heuristic(&self, exits: &[(Node, Cost)]) -> Option<GoalDistances<'_>> {
        let mut goal = [UNREACHED_LINE; MAX_LINES];
        for &(node, cost) in exits {
            let quanta = self.quantum.count_in(cost);
            for (Line(goal), Line(own)) in goal.iter_mut().zip(self.row(node)) {
                *goal = array::from_fn(|at| goal[at].min(own[at].saturating_add(quanta)));
            }
        }
        let is_reached = goal.iter().any(|line| line.0 != UNREACHED_LINE.0);
        is_reached.then_some(GoalDistances {
            landmarks: self,
            goal,
        })
    }
}

/// A goal's distances from the landmarks.
pub(crate) struct GoalDistances<'a> {
    landmarks: &'a RepairableLandmarks,
    goal: [Line; MAX_LINES],
}

impl GoalDistances<'_> {
    /// Zero for a node that no edge leads to.
    #[inline(always)]
    pub fn estimate(&self, node: Node) -> Cost {
        let mut bounds = [0; LINE_COLUMNS];
        for (Line(goal), Line(own)) in self.goal.iter().zip(self.landmarks.row(node)) {
            bounds = array::from_fn(|at| goal[at].saturating_sub(own[at]).max(bounds[at]));
        }
        Cost::from(bounds.into_iter().fold(0, u16::max)) * self.landmarks.quantum.cost
    }
}

/// A graph whose edges cost `weigh` of their own cost, and which goes on only from the nodes that
/// pass `visit`.
struct Adapted<'a, G, W, V> {
    graph: &'a G,
    weigh: W,
    visit: V,
}

impl<G: OutgoingEdges, W: Fn(Cost) -> Cost, V: FnMut(Node, Cost) -> bool> Graph
    for Adapted<'_, G, W, V>
{
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        if (self.visit)(node, cost) {
            self.graph.for_each_edge(node, |to, edge| {
                let cost = cost + (self.weigh)(edge);
                if neighbours.records().improves(to, cost) {
                    neighbours.accept(to, cost, Via::EDGE);
                }
            });
        }
    }
}

/// By node, the quanta from the nearest of `sources`.
async fn distances(
    graph: &impl OutgoingEdges,
    quantum: Quantum,
    step: Cost,
    sources: &[Node],
    search: &mut Search,
) -> Vec<u16> {
    let mut distances = vec![UNREACHED; graph.nodes()];
    let open_list = OpenListKind::dijkstra(quantum.count_in(step).into());
    search.reset(graph.nodes(), open_list);
    sources.iter().for_each(|&node| search.start_at(node, 0));
    let mut graph = Adapted {
        graph,
        weigh: |cost| quantum.count_in(cost).into(),
        visit: |node: Node, quanta: Cost| {
            distances[node as usize] = quanta.min(UNREACHED.into()) as u16;
            quanta < UNREACHED.into()
        },
    };
    search.run_to_exhaustion(&mut graph, NODES_PER_SLICE).await;
    distances
}

/// Visits nodes in order of their cost from `source`, and goes on from those that pass `visit`.
async fn explore(
    graph: &impl OutgoingEdges,
    search: &mut Search,
    source: Node,
    visit: impl FnMut(Node, Cost) -> bool,
) {
    search.reset(graph.nodes(), OpenListKind::EXACT);
    search.start_at(source, 0);
    let mut graph = Adapted {
        graph,
        weigh: |cost| cost,
        visit,
    };
    search.run_to_exhaustion(&mut graph, NODES_PER_SLICE).await;
}

/// The large parts of the graph that can each be reached from one node, in order of cost from it.
async fn regions(graph: &impl OutgoingEdges, search: &mut Search) -> Vec<Vec<Node>> {
    let (mut is_seen, mut regions) = (vec![false; graph.nodes()], Vec::new());
    for seed in 0..graph.nodes() as Node {
        if !is_seen[seed as usize] {
            let mut region = Vec::new();
            let visit = |node: Node, _| {
                let is_new = !std::mem::replace(&mut is_seen[node as usize], true);
                region.extend(is_new.then_some(node));
                is_new
            };
            explore(graph, search, seed, visit).await;
            regions.extend((region.len() > 1).then_some(region));
        }
        if seed % NODES_PER_SLICE == 0 {
            yield_now().await;
        }
    }
    let nodes: usize = regions.iter().map(Vec::len).sum();
    regions.retain(|region| region.len() * MAX_REGIONS >= nodes);
    regions
}

/// For each column, a landmark in every large region; and the greatest distance found. Each landmark
/// is as far as can be from those before it.
async fn choose_sources(graph: &impl OutgoingEdges, columns: usize) -> (Vec<Vec<Node>>, Cost) {
    let (mut search, mut farthest) = (Search::default(), 0);
    let (mut sources, mut nearest) = (vec![Vec::new(); columns], vec![Cost::MAX; graph.nodes()]);
    for region in regions(graph, &mut search).await {
        let mut landmarks = Vec::new();
        for _ in 0..columns {
            let remotest = region.iter().max_by_key(|&&node| nearest[node as usize]);
            let landmark = *remotest.expect("no region is empty");
            landmarks.push(landmark);
            let visit = |node: Node, cost: Cost| {
                farthest = farthest.max(cost);
                let is_nearer = cost < nearest[node as usize];
                nearest[node as usize] = cost.min(nearest[node as usize]);
                is_nearer
            };
            explore(graph, &mut search, landmark, visit).await;
            yield_now().await;
        }
        // An edit shortens the paths from neighbouring landmarks to much the same nodes, and a repair
        // then deals with a whole line of them at once.
        landmarks.sort_unstable();
        for (column, landmark) in sources.iter_mut().zip(landmarks) {
            column.push(landmark);
        }
    }
    (sources, farthest)
}
