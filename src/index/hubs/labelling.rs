//! Building labels: a pruned Dijkstra search from each hub in turn.

use super::{labels::HubLabels, network::Network, ranking::Samples};
use crate::{
    index::handle::Progress,
    search::{Cost, Graph, Neighbours, NoGoal, Node, OpenListKind, Outcome, Search, Via},
    task::yield_now,
};

/// What one entry of a label takes once it is stored, with its branch.
const BYTES_AN_ENTRY: usize = 20;

/// No network worth labelling gets by on fewer entries a node.
const LEAST_ENTRIES: usize = 12;

/// The nodes expanded between pauses.
const SLICE: u32 = 256;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub hub: u32,
    /// The node's place in its hub's tree.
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
pub(super) struct Labeller<'a> {
    pub network: &'a Network,
    /// For each side and node: distances to hubs, then from them.
    labels: Vec<Vec<Vec<Entry>>>,
    /// By hub, the distances in the root's label.
    root_label: Vec<Cost>,
    /// By node, its place in the tree being grown.
    places: Vec<u32>,
    search: Search,
    unpaused: u32,
}

const FAR: Cost = Cost::MAX / 2;

/// The network without the nodes whose distance from the root the labels already give.
struct Uncovered<'a> {
    edges: &'a super::Adjacency<(Node, Cost)>,
    labels: &'a [Vec<Entry>],
    root_label: &'a [Cost],
    places: &'a mut [u32],
    tree: &'a mut Vec<(Branch, Cost)>,
}

impl Graph for Uncovered<'_> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        // The latest hubs are the nearest, and so the likeliest to cover it.
        let mut label = self.labels[node as usize].iter().rev();
        if label.any(|entry| self.root_label[entry.hub as usize] + entry.distance <= cost) {
            return;
        }
        self.places[node as usize] = self.tree.len() as u32;
        let parent = self.places[neighbours.records().parent(node) as usize];
        self.tree.push((Branch { node, parent }, cost));
        for &(to, edge) in self.edges.of(node) {
            neighbours.offer(to, cost + edge, Via::EDGE, node);
        }
    }
}

impl Labeller<'_> {
    /// Sets `tree` to the cheapest routes from `root`, or on side 1 to it, that no hub covers yet.
    pub async fn grow(&mut self, root: Node, side: usize, tree: &mut Vec<(Branch, Cost)>) {
        let (own, theirs) = (
            &self.labels[side][root as usize],
            &self.labels[self.network.sides() - 1 - side],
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
            edges: &self.network.0[side],
            labels: theirs,
            root_label: &self.root_label,
            places: &mut self.places,
            tree,
        };
        while self.search.run(&mut graph, &NoGoal, SLICE) == Outcome::Paused {
            yield_now().await;
        }
        own.iter()
            .for_each(|entry| self.root_label[entry.hub as usize] = FAR);
        self.unpaused += self.search.expanded();
        if self.unpaused >= SLICE {
            self.unpaused = 0;
            yield_now().await;
        }
    }
}

impl HubLabels {
    /// Whether it is worth trying to build this many labels within `budget` bytes.
    pub(crate) fn may_fit(labels: usize, budget: usize) -> bool {
        labels <= budget / (LEAST_ENTRIES * BYTES_AN_ENTRY)
    }

    /// `None` if they would take more than `budget` bytes. Trees hold `name(node)` for each node.
    pub(crate) async fn build(
        network: &Network,
        name: impl Fn(Node) -> u32,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let (nodes, sides) = (network.nodes(), network.sides());
        let most_entries = (budget / BYTES_AN_ENTRY).min(Self::MOST_ENTRIES);
        if !Self::may_fit(nodes * sides, budget) {
            return None;
        }
        let mut labeller = Labeller {
            network,
            labels: vec![vec![Vec::new(); nodes]; sides],
            root_label: vec![FAR; nodes],
            places: vec![0; nodes],
            search: Search::default(),
            unpaused: 0,
        };
        let (mut samples, mut branches, mut tree) = (Samples::new(nodes), Vec::new(), Vec::new());
        let mut entries_at_half = 0;
        for hub in 0..nodes as u32 {
            let root = samples.next_hub(&mut labeller).await;
            for side in 0..sides {
                labeller.grow(root, side, &mut tree).await;
                let first = branches.len() as u32;
                for part in tree.chunks(4096) {
                    for &(Branch { node, parent }, distance) in part {
                        let entry = Entry {
                            hub,
                            branch: branches.len() as u32,
                            distance,
                        };
                        labeller.labels[sides - 1 - side][node as usize].push(entry);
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
            let mut expected = branches.len();
            if (hub + 1).is_power_of_two() {
                // Each doubling of the hubs adds about as much as the last, tailing off. Where that
                // leads far past the budget, there is no point in filling it first.
                let doublings_left = (nodes / (hub as usize + 1)).ilog2() as usize;
                let added = expected - std::mem::replace(&mut entries_at_half, expected);
                expected += added * doublings_left * 2 / 5;
                progress.set((hub + 1).ilog2() as f32 / (nodes.ilog2() + 1) as f32);
            }
            if expected > most_entries {
                return None;
            }
        }
        Some(Self::pack(labeller.labels, branches).await)
    }
}
