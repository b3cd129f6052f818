//! Landmarks (Goldberg and Harrelson, 2005): an estimate that knows about walls and dear ground.
//!
//! With each node's distance to and from a few far-flung nodes, the triangle inequality bounds the
//! cost between any two. The bound holds for as long as nothing gets cheaper.

use super::{handle::Progress, prefetch::prefetch};
use crate::{
    search::{Cost, Graph, NoGoal, Node, OpenListKind, Outcome, Search},
    task::yield_now,
};

/// The most distances kept for a node: one cache line of them.
const COLUMNS: usize = 32;

/// With fewer, the bound does not repay reading it.
const MIN_COLUMNS: usize = 4;

/// Also stands for any distance too great to store, which keeps the bound safe.
const UNREACHED: u16 = u16::MAX;

pub(crate) struct Landmarks {
    /// `columns` for each node, in quanta, from `first` on.
    distances: Vec<u16>,
    first: usize,
    columns: usize,
    /// If so, each lane holds both directions. If not, even lanes are from a landmark and odd ones to it.
    is_symmetric: bool,
    quantum: Cost,
    /// 1 if distances were rounded, and otherwise 0.
    slack: u16,
}

/// A graph to place landmarks on.
pub(crate) struct LandmarkInput<G> {
    pub nodes: usize,
    /// Forward, then backward unless that is the same.
    pub directions: Vec<G>,
    pub open_list_kind: OpenListKind,
    /// Open nodes, spread over the map. Landmarks go in the largest part that one of them reaches.
    pub seeds: Vec<Node>,
}

/// A few of the first `nodes` that pass `is_open`, spread over them.
pub(crate) fn spread(nodes: usize, is_open: impl Fn(Node) -> bool) -> Vec<Node> {
    // An odd number of parts, so that on a square grid they do not all start in one column.
    let (nodes, part) = (nodes as Node, nodes.div_ceil(23).max(1));
    let first_open =
        |first: Node| (first..nodes.min(first + part as Node)).find(|&node| is_open(node));
    (0..nodes).step_by(part).filter_map(first_open).collect()
}

impl<G: Graph> LandmarkInput<G> {
    async fn dijkstra(&mut self, search: &mut Search, source: Node, direction: usize) {
        search.reset(self.nodes, self.open_list_kind);
        search.keep_explored();
        search.start_at(source, 0);
        while search.run(&mut self.directions[direction], &NoGoal, 2048) == Outcome::Paused {
            yield_now().await;
        }
    }

    /// A node at one end of the largest part.
    async fn first_landmark(&mut self, search: &mut Search) -> Option<Node> {
        let (mut largest, mut seeds) = (None, std::mem::take(&mut self.seeds));
        while let Some(seed) = seeds.pop() {
            self.dijkstra(search, seed, 0).await;
            seeds.retain(|&other| search.records().cost(other).is_none());
            largest = largest.max(
                search
                    .explored()
                    .last()
                    .map(|&farthest| (search.explored().len(), farthest, seed)),
            );
        }
        let (reached, farthest, seed) = largest?;
        // Where edges are one-way, the farthest node may lead nowhere.
        self.dijkstra(search, farthest, 0).await;
        if search.explored().len() * 2 >= reached {
            return Some(farthest);
        }
        self.dijkstra(search, seed, 0).await;
        Some(seed)
    }
}

impl Landmarks {
    /// As many as fit `budget` bytes, each as far as can be from those before it.
    pub(crate) async fn build<G: Graph>(
        mut input: LandmarkInput<G>,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let (nodes, directions) = (input.nodes, input.directions.len());
        let columns = (budget.saturating_sub(COLUMNS * 4) / 2 / nodes.max(1)).min(COLUMNS) & !1;
        if columns < MIN_COLUMNS {
            return None;
        }
        let mut search = Search::default();
        let mut landmark = input.first_landmark(&mut search).await?;
        let distances = vec![0; nodes * columns + 2 * COLUMNS];
        let mut landmarks = Self {
            first: distances.as_ptr().align_offset(COLUMNS * 2).min(COLUMNS),
            distances,
            columns,
            is_symmetric: directions == 1,
            quantum: quantum(&search),
            slack: 0,
        };
        // By node, how near the nearest landmark is. Zero for one that they cannot all reach and leave.
        let mut nearest = vec![UNREACHED; nodes];
        for column in 0..columns {
            if column > 0 {
                input
                    .dijkstra(&mut search, landmark, column % directions)
                    .await;
            }
            let farthest = landmarks.fill(column, &search, &mut nearest).await;
            if column % directions == directions - 1 {
                landmark = farthest;
            }
            progress.set((column + 1) as f32 / columns as f32);
        }
        Some(landmarks)
    }

    /// Copies a flood into a lane, and returns the node that is now farthest from every landmark.
    async fn fill(&mut self, column: usize, search: &Search, nearest: &mut [u16]) -> Node {
        let (mut farthest, records, scale) = (
            (0, search.explored()[0]),
            search.records(),
            (self.quantum as f64).recip(),
        );
        let mut slots = self.distances[self.first + column..]
            .iter_mut()
            .step_by(self.columns);
        for (first, nearest) in (0..).step_by(8192).zip(nearest.chunks_mut(8192)) {
            for ((node, nearest), slot) in (first..).zip(nearest).zip(&mut slots) {
                let Some(cost) = records.cost(node) else {
                    (*slot, *nearest) = (UNREACHED, 0);
                    continue;
                };
                // The product is within one of the quotient, and far quicker.
                let guess =
                    ((cost as i64 as f64 * scale + 0.5) as i64 as Cost).min(UNREACHED.into());
                *slot = (guess - Cost::from(guess * self.quantum > cost)) as u16;
                self.slack |= u16::from(*slot != UNREACHED && guess * self.quantum != cost);
                *nearest = (*slot).min(*nearest);
                farthest = farthest.max((*nearest, node));
            }
            yield_now().await;
        }
        farthest.1
    }

    pub(crate) fn bytes(&self) -> usize {
        self.distances.len() * 2
    }

    /// By how much the estimate can drop along an edge beyond that edge's cost.
    pub fn inconsistency(&self) -> Cost {
        Cost::from(self.slack) * self.quantum
    }

    /// Lanes past a node's own belong to the next, and are masked by [`AltHeuristic`].
    #[inline(always)]
    fn row(&self, node: Node) -> &[u16; COLUMNS] {
        let first = self.first + node as usize * self.columns;
        self.distances[first..first + COLUMNS]
            .try_into()
            .expect("the end is padded")
    }

    /// Whether a search from `goal` back to `start` is likely to be the smaller.
    ///
    /// A landmark beyond a search's end draws it along one route. One behind its beginning gives the
    /// same bound to every node that it reaches by way of there, and all of those are explored.
    pub fn favours_backward(&self, start: Node, goal: Node) -> bool {
        let bounds = self.toward([goal].into_iter());
        let [beyond, behind] =
            [0, 1].map(|side| bounds.columns(start).map(|column| column[side]).max());
        behind > beyond
    }

    /// The estimate to the nearest of `goals`.
    pub fn toward(&self, goals: impl Iterator<Item = Node>) -> AltHeuristic<'_> {
        self.bounds(goals, false)
    }

    /// The estimate to the nearest of `goals` or, if `backward`, from it.
    pub fn bounds(&self, goals: impl Iterator<Item = Node>, backward: bool) -> AltHeuristic<'_> {
        let (mut most, mut least) = ([0; COLUMNS], [UNREACHED; COLUMNS]);
        for row in goals.map(|goal| self.row(goal)) {
            most = std::array::from_fn(|column| row[column].max(most[column]));
            least = std::array::from_fn(|column| row[column].min(least[column]));
        }
        let holds = |column: usize, parity: usize| {
            column < self.columns
                && (self.is_symmetric || column % 2 == parity ^ usize::from(backward))
        };
        AltHeuristic {
            landmarks: self,
            to_landmarks: std::array::from_fn(|column| {
                if holds(column, 1) {
                    most[column].saturating_add(self.slack)
                } else {
                    UNREACHED
                }
            }),
            from_landmarks: std::array::from_fn(|column| {
                if holds(column, 0) {
                    least[column].saturating_sub(self.slack)
                } else {
                    0
                }
            }),
        }
    }
}

/// The unit that fits a flood's distances in 16 bits. Where every step costs a multiple of one
/// amount it is that amount, since ties, which such maps are full of, then stay exact.
fn quantum(search: &Search) -> Cost {
    let costs = || {
        search
            .explored()
            .iter()
            .filter_map(|&node| search.records().cost(node))
    };
    let farthest = costs().next_back().unwrap_or(0);
    let finest = (farthest + farthest / 8).div_ceil(UNREACHED.into()).max(1);
    let gcd = |mut a: Cost, mut b: Cost| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    let sample = costs().step_by(search.explored().len() / 1024 + 1);
    sample.fold(0, gcd).max(finest)
}

/// The goals' distances to and from each landmark, with lanes that say nothing set so that they lose.
pub(crate) struct AltHeuristic<'a> {
    landmarks: &'a Landmarks,
    to_landmarks: [u16; COLUMNS],
    from_landmarks: [u16; COLUMNS],
}

impl AltHeuristic<'_> {
    /// The table is far larger than the cache, and a search that waited for each row would do little else.
    #[inline(always)]
    pub fn fetch(&self, node: Node) {
        let landmarks = self.landmarks;
        // A node past the grid's edge has wrapped round, and would overflow a 32-bit address.
        let offset = (node as usize).wrapping_mul(landmarks.columns);
        prefetch(&landmarks.distances, offset.wrapping_add(landmarks.first));
    }

    /// The bound from each landmark if it lies beyond the goal, and if it lies behind `node`.
    #[inline(always)]
    fn columns(&self, node: Node) -> impl Iterator<Item = [u16; 2]> {
        let row = self.landmarks.row(node);
        let columns = row.iter().zip(&self.to_landmarks).zip(&self.from_landmarks);
        columns.map(|((own, &to), from)| [own.saturating_sub(to), from.saturating_sub(*own)])
    }

    #[inline(always)]
    pub fn estimate(&self, node: Node) -> Cost {
        // At most one of the two is above zero.
        let bounds = self.columns(node).map(|[beyond, behind]| beyond | behind);
        let most = bounds.fold(0, u16::max);
        Cost::from(most) * self.landmarks.quantum
    }
}
