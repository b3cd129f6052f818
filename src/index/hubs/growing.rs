//! Growing trees of the paths that the labels do not yet cover, on every thread of the pool.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::labelling::{Branch, Entry};
use crate::{
    index::network::{EdgeLists, Network},
    search::{Cost, Graph, Neighbours, NoGoal, Node, OpenListKind, Outcome, Search, Via},
    task::{Pool, map_in_parallel, thread_count, yield_now},
};

/// The nodes expanded between yields.
const SLICE: u32 = 256;

/// Roots are shared out in this many parts for each thread, so that all finish at about the same time.
const PARTS_PER_THREAD: usize = 4;

pub(super) const UNREACHED: Cost = Cost::MAX / 2;

/// Each node's parent comes before it, and has its index here.
pub(super) type Tree = Vec<(Branch, Cost)>;

/// For each direction and node: distances to hubs, then from them.
pub(super) type Labels = Vec<Vec<Vec<Entry>>>;

/// The labels so far, and the means to find what they do not yet cover.
pub(super) struct Labeller {
    pub network: EdgeLists,
    labels: RwLock<Labels>,
    scratch: Pool<Scratch>,
}

#[derive(Default)]
struct Scratch {
    /// By hub, the distances in the root's label.
    root_label: Vec<Cost>,
    /// By node, its index in the tree being grown.
    tree_indexes: Vec<u32>,
    search: Search,
    expanded_since_yield: u32,
}

/// The network without the nodes whose distance from the root the labels already give.
struct Uncovered<'a, G> {
    graph: G,
    labels: &'a [Vec<Entry>],
    root_label: &'a [Cost],
    tree_indexes: &'a mut [u32],
    tree: &'a mut Tree,
}

impl<G: Graph> Graph for Uncovered<'_, G> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        // The latest hubs are the nearest, and so the likeliest to cover it.
        let mut label = self.labels[node as usize].iter().rev();
        if label.any(|entry| self.root_label[entry.hub as usize] + entry.distance <= cost) {
            return;
        }
        self.tree_indexes[node as usize] = self.tree.len() as u32;
        let parent = self.tree_indexes[neighbours.records().parent(node) as usize];
        self.tree.push((Branch { node, parent }, cost));
        self.graph.expand(node, cost, via, neighbours);
    }
}

impl Labeller {
    pub fn new(network: EdgeLists) -> Arc<Self> {
        Arc::new(Self {
            labels: vec![vec![Vec::new(); network.nodes()]; network.directions()].into(),
            network,
            scratch: Pool::default(),
        })
    }

    fn labels(&self) -> RwLockReadGuard<'_, Labels> {
        self.labels.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// No tree is growing by then, so it never waits.
    pub fn labels_mut(&self) -> RwLockWriteGuard<'_, Labels> {
        self.labels.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// For each of `roots`, and then each direction, the cheapest paths from it or to it that no hub covers.
    pub async fn grow_all(self: &Arc<Self>, roots: &[Node]) -> Vec<Tree> {
        if roots.len() == 1 {
            return self.grow_each(roots).await;
        }
        let size = roots.len().div_ceil(thread_count() * PARTS_PER_THREAD);
        let (labeller, parts) = (
            self.clone(),
            Vec::from_iter(roots.chunks(size).map(<[_]>::to_vec)),
        );
        let count = parts.len();
        let work = move |part: usize| {
            let (labeller, roots) = (labeller.clone(), parts[part].clone());
            async move { labeller.grow_each(&roots).await }
        };
        map_in_parallel(count, work, drop)
            .await
            .into_iter()
            .flatten()
            .collect()
    }

    async fn grow_each(&self, roots: &[Node]) -> Vec<Tree> {
        let (mut scratch, mut trees) = (self.scratch.lease(), Vec::new());
        scratch.root_label.resize(self.network.nodes(), UNREACHED);
        scratch.tree_indexes.resize(self.network.nodes(), 0);
        for &root in roots {
            for direction in 0..self.network.directions() {
                trees.push(self.grow(root, direction, &mut scratch).await);
            }
        }
        trees
    }

    async fn grow(&self, root: Node, direction: usize, scratch: &mut Scratch) -> Tree {
        let Scratch {
            root_label,
            tree_indexes,
            search,
            expanded_since_yield,
        } = scratch;
        for entry in &self.labels()[direction][root as usize] {
            root_label[entry.hub as usize] = entry.distance;
        }
        search.reset(
            self.network.nodes(),
            OpenListKind::Heap {
                weight: 0.0,
                reopen: false,
            },
        );
        search.start_at(root, 0);
        let mut tree = Tree::new();
        let mut advance = |search: &mut Search| {
            let mut graph = Uncovered {
                graph: self.network.graph(direction == 1),
                labels: &self.labels()[self.network.directions() - 1 - direction],
                root_label,
                tree_indexes,
                tree: &mut tree,
            };
            search.run(&mut graph, &NoGoal, SLICE)
        };
        while advance(search) == Outcome::Paused {
            yield_now().await;
        }
        for entry in &self.labels()[direction][root as usize] {
            root_label[entry.hub as usize] = UNREACHED;
        }
        *expanded_since_yield += search.expanded();
        if *expanded_since_yield >= SLICE {
            *expanded_since_yield = 0;
            yield_now().await;
        }
        tree
    }
}
