//! ALT: A* with landmarks and the triangle inequality (Goldberg and Harrelson, 2005).
//!
//! With each node's distance to and from a few distant landmarks, the triangle inequality gives a
//! lower bound on the cost between any two nodes. It stays admissible while no cost decreases.

use super::{network::Network, prefetch::prefetch, progress::Progress};
use crate::{
    search::{Cost, Node, Search, gcd},
    task::yield_now,
};

/// The most distances kept for a node: one cache line of them.
const COLUMNS: usize = 32;

/// With fewer, the bound is too weak to be worth reading.
const MIN_COLUMNS: usize = 4;

/// Also stands for any distance too great to store, which keeps the bound admissible.
const UNREACHED: u16 = u16::MAX;

pub(crate) struct Landmarks {
    /// `columns` for each node, in quanta, from `first` on.
    distances: Vec<u16>,
    first: usize,
    columns: usize,
    /// If so, each column holds both directions. If not, even columns are distances from a landmark
    /// and odd ones distances to it.
    is_symmetric: bool,
    quantum: Cost,
    /// 1 if distances were rounded, and otherwise 0.
    slack: u16,
}

/// A few nodes with edges, spread over the network.
fn seeds(network: &impl Network) -> Vec<Node> {
    // An odd number of parts, so that on a square grid they do not all start in one column.
    let part = network.nodes().div_ceil(23).max(1);
    let nodes = network.nodes() as Node;
    let first_with_edges = |first: Node| {
        (first..nodes.min(first + part as Node)).find(|&node| network.has_edges(node))
    };
    (0..nodes)
        .step_by(part)
        .filter_map(first_with_edges)
        .collect()
}

async fn dijkstra(network: &impl Network, search: &mut Search, source: Node, backward: bool) {
    search.reset(network.nodes(), network.open_list());
    search.keep_explored();
    search.start_at(source, 0);
    search
        .run_to_exhaustion(&mut network.graph(backward), 2048)
        .await;
}

/// A node at one end of the largest component. `search` is left with the distances from it.
async fn first_landmark(network: &impl Network, search: &mut Search) -> Option<Node> {
    let (mut largest, mut seeds) = (None, seeds(network));
    while let Some(seed) = seeds.pop() {
        dijkstra(network, search, seed, false).await;
        seeds.retain(|&other| search.records().cost(other).is_none());
        let explored = search.explored();
        largest = largest.max(
            explored
                .last()
                .map(|&farthest| (explored.len(), farthest, seed)),
        );
    }
    let (reached, farthest, seed) = largest?;
    // Where edges are one-way, the farthest node may lead nowhere.
    dijkstra(network, search, farthest, false).await;
    if search.explored().len() * 2 >= reached {
        return Some(farthest);
    }
    dijkstra(network, search, seed, false).await;
    Some(seed)
}

impl Landmarks {
    /// How many distances each node can have within `budget` bytes, if enough to be of use.
    pub fn columns_within(nodes: usize, budget: usize) -> Option<usize> {
        let columns = (budget.saturating_sub(COLUMNS * 4) / 2 / nodes.max(1)).min(COLUMNS) & !1;
        (columns >= MIN_COLUMNS).then_some(columns)
    }

    /// Whether `budget` bytes hold as many as are of use.
    pub(super) fn all_fit(nodes: usize, budget: usize) -> bool {
        Self::columns_within(nodes, budget) == Some(COLUMNS)
    }

    /// As many as fit `budget` bytes, each as far as can be from those before it.
    pub(super) async fn build(
        network: &impl Network,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let (nodes, directions) = (network.nodes(), network.directions());
        let columns = Self::columns_within(nodes, budget)?;
        let mut search = Search::default();
        let mut landmark = first_landmark(network, &mut search).await?;
        let distances = vec![0; nodes * columns + 2 * COLUMNS];
        progress.hold(size_of_val(&*distances));
        let mut landmarks = Self {
            first: distances.as_ptr().align_offset(COLUMNS * 2).min(COLUMNS),
            distances,
            columns,
            is_symmetric: directions == 1,
            quantum: quantum(&search),
            slack: 0,
        };
        // By node, how near the nearest landmark is. Zero for one that they cannot all reach and
        // leave.
        let mut nearest = vec![UNREACHED; nodes];
        for column in 0..columns {
            if column > 0 {
                dijkstra(network, &mut search, landmark, column % directions == 1).await;
            }
            let farthest = landmarks.fill(column, &search, &mut nearest).await;
            if column % directions == directions - 1 {
                landmark = farthest;
            }
            progress.set((column + 1) as f32 / columns as f32);
        }
        Some(landmarks)
    }

    /// Copies the distances of `search` into a column, and returns the node that is now farthest
    /// from every landmark.
    async fn fill(&mut self, column: usize, search: &Search, nearest: &mut [u16]) -> Node {
        let mut farthest = (0, search.explored()[0]);
        let records = search.records();
        let scale = (self.quantum as f64).recip();
        let mut slots = self.distances[self.first + column..]
            .iter_mut()
            .step_by(self.columns);
        for (first, nearest) in (0..).step_by(8192).zip(nearest.chunks_mut(8192)) {
            for ((node, nearest), slot) in (first..).zip(nearest).zip(&mut slots) {
                let Some(cost) = records.cost(node) else {
                    *slot = UNREACHED;
                    *nearest = 0;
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

    pub(super) fn bytes(&self) -> usize {
        self.distances.len() * 2
    }

    /// By how much the estimate can drop along an edge beyond that edge's cost.
    pub fn inconsistency(&self) -> Cost {
        Cost::from(self.slack) * self.quantum
    }

    /// Columns past a node's own belong to the next, and are masked by [`AltHeuristic`].
    #[inline(always)]
    fn row(&self, node: Node) -> &[u16; COLUMNS] {
        let first = self.first + node as usize * self.columns;
        self.distances[first..first + COLUMNS]
            .try_into()
            .expect("the end is padded")
    }

    /// Whether a search from `goal` back to `start` is likely to expand fewer nodes.
    ///
    /// A landmark beyond a search's goal guides it along one path. A landmark behind its start
    /// gives the same f-value to every node that it reaches through the start, and all of those are
    /// expanded.
    pub fn favours_backward(&self, start: Node, goal: Node) -> bool {
        let alt = self.heuristic([goal].into_iter(), false);
        let [beyond, behind] =
            [0, 1].map(|side| alt.columns(start).map(|column| column[side]).max());
        behind > beyond
    }

    /// The heuristic for a search to the nearest of `goals`, along reversed edges if `backward`.
    pub fn heuristic(&self, goals: impl Iterator<Item = Node>, backward: bool) -> AltHeuristic<'_> {
        let (mut max, mut min) = ([0; COLUMNS], [UNREACHED; COLUMNS]);
        for row in goals.map(|goal| self.row(goal)) {
            max = std::array::from_fn(|column| row[column].max(max[column]));
            min = std::array::from_fn(|column| row[column].min(min[column]));
        }
        self.heuristic_between([min, max], backward)
    }

    /// The heuristic for a goal that is reached from one of these nodes, each at a further cost. The
    /// network must be symmetric.
    pub fn heuristic_by_way_of(&self, exits: &[(Node, Cost)]) -> AltHeuristic<'_> {
        let mut bounds = [[UNREACHED; COLUMNS]; 2];
        for &(node, cost) in exits {
            let rounded = [cost / self.quantum, cost.div_ceil(self.quantum)];
            for (bound, quanta) in bounds.iter_mut().zip(rounded) {
                let quanta = quanta.min(UNREACHED.into()) as u16;
                for (bound, own) in bound.iter_mut().zip(self.row(node)) {
                    *bound = own.saturating_add(quanta).min(*bound);
                }
            }
        }
        self.heuristic_between(bounds, false)
    }

    /// For goals whose distances lie between two rows.
    fn heuristic_between(
        &self,
        [min, max]: [[u16; COLUMNS]; 2],
        backward: bool,
    ) -> AltHeuristic<'_> {
        let is_used = |column: usize, parity: usize| {
            column < self.columns
                && (self.is_symmetric || column % 2 == parity ^ usize::from(backward))
        };
        AltHeuristic {
            landmarks: self,
            to_landmarks: std::array::from_fn(|column| {
                if is_used(column, 1) {
                    max[column].saturating_add(self.slack)
                } else {
                    UNREACHED
                }
            }),
            from_landmarks: std::array::from_fn(|column| {
                if is_used(column, 0) {
                    min[column].saturating_sub(self.slack)
                } else {
                    0
                }
            }),
        }
    }
}

/// The unit that fits a search's distances in 16 bits. Where every step costs a multiple of one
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
    let sample = costs().step_by(search.explored().len() / 1024 + 1);
    sample.fold(0, gcd).max(finest)
}

/// The goals' distances to and from each landmark, with unused columns set to give a bound of 0.
pub(crate) struct AltHeuristic<'a> {
    landmarks: &'a Landmarks,
    to_landmarks: [u16; COLUMNS],
    from_landmarks: [u16; COLUMNS],
}

impl AltHeuristic<'_> {
    /// The table is far larger than the cache, and a search that waited for each row would do
    /// little else.
    #[inline(always)]
    pub(super) fn prefetch(&self, node: Node) {
        let landmarks = self.landmarks;
        // A node before the first has wrapped round, and would overflow a 32-bit address.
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
        let max = bounds.fold(0, u16::max);
        Cost::from(max) * self.landmarks.quantum
    }
}
