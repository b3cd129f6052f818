//! Pruned landmark labelling: a pruned Dijkstra search from each hub in turn.

use super::{labels::HubLabels, ranking::Samples};
use crate::{
    index::{network::Network, progress::Progress},
    search::{Cost, Graph, Neighbours, Node, OpenListKind, Search, Via},
    task::yield_now,
};

/// What one entry of a label takes once it is stored, with its branch.
const BYTES_PER_ENTRY: usize = 20;

/// No network worth labelling gets by on fewer entries a node.
const MIN_ENTRIES_PER_NODE: usize = 12;

/// The nodes expanded between yields.
const SLICE: u32 = 256;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub hub: u32,
    /// The node's index in its hub's tree.
    pub branch: u32,
    pub distance: Cost,
}

/// A node of a tree whose parents come before their children. The root is its own parent.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub node: Node,
    pub parent: u32,
}

/// The labels so far, and the means to find what they do not yet cover.
pub(super) struct Labeller<'a, N> {
    pub network: &'a N,
    /// For each direction and node: distances to hubs, then from them.
    labels: Vec<Vec<Vec<Entry>>>,
    /// By hub, the distances in the root's label.
    root_label: Vec<Cost>,
    /// By node, its index in the tree being grown.
    tree_indexes: Vec<u32>,
    search: Search,
    expanded_since_yield: u32,
}

const UNREACHED: Cost = Cost::MAX / 2;

/// The network without the nodes whose distance from the root the labels already give.
struct Uncovered<'a, G> {
    graph: G,
    labels: &'a [Vec<Entry>],
    root_label: &'a [Cost],
    tree_indexes: &'a mut [u32],
    tree: &'a mut Vec<(Branch, Cost)>,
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

impl<N: Network> Labeller<'_, N> {
    /// Sets `tree` to the cheapest paths from `root`, or in direction 1 to it, that no hub covers
    /// yet.
    pub async fn grow(&mut self, root: Node, direction: usize, tree: &mut Vec<(Branch, Cost)>) {
        let (own, theirs) = (
            &self.labels[direction][root as usize],
            &self.labels[self.network.directions() - 1 - direction],
        );
        own.iter()
            .for_each(|entry| self.root_label[entry.hub as usize] = entry.distance);
        tree.clear();
        self.search.reset(
            self.network.nodes(),
            OpenListKind::Heap {
                weight: 0.0,
                reopen: false,
            },
        );
        self.search.start_at(root, 0);
        let mut graph = Uncovered {
            graph: self.network.graph(direction == 1),
            labels: theirs,
            root_label: &self.root_label,
            tree_indexes: &mut self.tree_indexes,
            tree,
        };
        self.search.run_to_exhaustion(&mut graph, SLICE).await;
        own.iter()
            .for_each(|entry| self.root_label[entry.hub as usize] = UNREACHED);
        self.expanded_since_yield += self.search.expanded();
        if self.expanded_since_yield >= SLICE {
            self.expanded_since_yield = 0;
            yield_now().await;
        }
    }
}

impl HubLabels {
    /// Whether it is worth trying to build this many labels within `budget` bytes.
    pub fn may_fit(labels: usize, budget: usize) -> bool {
        labels <= budget / (MIN_ENTRIES_PER_NODE * BYTES_PER_ENTRY)
    }

    /// `None` if they would take more than `budget` bytes. Trees hold `name(node)` for each node.
    pub(in crate::index) async fn build(
        network: &impl Network,
        name: impl Fn(Node) -> u32,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let (nodes, directions) = (network.nodes(), network.directions());
        let max_entries = (budget / BYTES_PER_ENTRY).min(Self::MAX_ENTRIES);
        if !Self::may_fit(nodes * directions, budget) {
            return None;
        }
        let mut labeller = Labeller {
            network,
            labels: vec![vec![Vec::new(); nodes]; directions],
            root_label: vec![UNREACHED; nodes],
            tree_indexes: vec![0; nodes],
            search: Search::default(),
            expanded_since_yield: 0,
        };
        let (mut samples, mut branches, mut tree) = (Samples::new(nodes), Vec::new(), Vec::new());
        let mut entries_at_half = 0;
        for hub in 0..nodes as u32 {
            let root = samples.next_hub(&mut labeller).await;
            for direction in 0..directions {
                labeller.grow(root, direction, &mut tree).await;
                let first = branches.len() as u32;
                for part in tree.chunks(4096) {
                    for &(Branch { node, parent }, distance) in part {
                        let entry = Entry {
                            hub,
                            branch: branches.len() as u32,
                            distance,
                        };
                        labeller.labels[directions - 1 - direction][node as usize].push(entry);
                        branches.push(Branch {
                            node: name(node),
                            parent: first + parent,
                        });
                    }
                    if part.len() == 4096 {
                        yield_now().await;
                    }
                }
            }
            progress.hold(branches.len() * BYTES_PER_ENTRY);
            let mut expected = branches.len();
            if (hub + 1).is_power_of_two() {
                // Each doubling of the hubs adds about as much as the last, tailing off. Where that
                // leads far past the budget, there is no point in filling it first.
                let doublings_left = (nodes / (hub as usize + 1)).ilog2() as usize;
                let added = expected - entries_at_half;
                entries_at_half = expected;
                expected += added * doublings_left * 2 / 5;
                progress.set((hub + 1).ilog2() as f32 / (nodes.ilog2() + 1) as f32);
            }
            if expected > max_entries {
                return None;
            }
        }
        Some(Self::pack(labeller.labels, branches).await)
    }
}
