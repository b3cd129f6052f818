//! Pruned landmark labelling: a pruned Dijkstra search from each hub in turn.
//!
//! With several threads, hubs are searched from in batches. What an earlier hub of the same batch covers
//! is pruned afterwards, so the labels are as small as one thread makes them.

use super::{
    growing::{Labeller, Tree, UNREACHED},
    labels::HubLabels,
    ranking::Samples,
};
use crate::{
    index::{
        network::{EdgeLists, Network},
        progress::Progress,
    },
    search::{Cost, Node},
    task::{thread_count, yield_now},
};

/// What one entry of a label takes once it is stored, with its branch.
const BYTES_PER_ENTRY: usize = 20;

/// No network worth labelling gets by on fewer entries a node.
const MIN_ENTRIES_PER_NODE: usize = 12;

/// A batch has one hub for so many before it, so few of its hubs are near enough to prune each other.
const HUBS_PER_BATCH_MEMBER: usize = 6;

const MAX_BATCH: usize = 512;

const ENTRIES_PER_SLICE: usize = 2048;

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

/// The trees of the hubs so far, end to end.
struct Forest {
    branches: Vec<Branch>,
    /// The first hub of the batch that is being added.
    first_hub: u32,
    /// By hub of that batch, the distances in the root's label.
    root_label: Vec<Cost>,
    /// For each node of the tree being added, its branch, unless it was pruned.
    kept: Vec<Option<u32>>,
    entries_since_yield: usize,
}

impl Forest {
    /// Adds a hub's tree to the labels, but for what its own batch covers.
    async fn add(
        &mut self,
        labeller: &Labeller,
        hub: u32,
        direction: usize,
        tree: &Tree,
        name: &impl Fn(Node) -> u32,
    ) {
        let Some(&(Branch { node: root, .. }, _)) = tree.first() else {
            return;
        };
        let first_hub = self.first_hub;
        let is_in_batch = |entry: &&Entry| entry.hub >= first_hub;
        self.root_label.clear();
        self.root_label
            .resize((hub - first_hub) as usize + 1, UNREACHED);
        for entry in labeller.labels_mut()[direction][root as usize]
            .iter()
            .rev()
            .take_while(is_in_batch)
        {
            self.root_label[(entry.hub - first_hub) as usize] = entry.distance;
        }
        self.kept.clear();
        for part in tree.chunks(ENTRIES_PER_SLICE) {
            {
                let mut labels = labeller.labels_mut();
                let theirs = &mut labels[labeller.network.directions() - 1 - direction];
                for &(Branch { node, parent }, distance) in part {
                    let (label, branch) = (&mut theirs[node as usize], self.branches.len() as u32);
                    let covers = |entry: &Entry| {
                        self.root_label[(entry.hub - first_hub) as usize] + entry.distance
                            <= distance
                    };
                    let parent = self
                        .kept
                        .get(parent as usize)
                        .map_or(Some(branch), |&kept| kept);
                    let parent =
                        parent.filter(|_| !label.iter().rev().take_while(is_in_batch).any(covers));
                    self.kept.push(parent.and(Some(branch)));
                    if let Some(parent) = parent {
                        label.push(Entry {
                            hub,
                            branch,
                            distance,
                        });
                        self.branches.push(Branch {
                            node: name(node),
                            parent,
                        });
                    }
                }
            }
            self.entries_since_yield += part.len();
            if self.entries_since_yield >= ENTRIES_PER_SLICE {
                self.entries_since_yield = 0;
                yield_now().await;
            }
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
        network: EdgeLists,
        name: impl Fn(Node) -> u32,
        budget: usize,
        progress: &Progress,
    ) -> Option<Self> {
        let (nodes, directions) = (network.nodes(), network.directions());
        let max_entries = (budget / BYTES_PER_ENTRY).min(Self::MAX_ENTRIES);
        if !Self::may_fit(nodes * directions, budget) {
            return None;
        }
        let (labeller, mut samples) = (Labeller::new(network), Samples::new(nodes));
        let mut forest = Forest {
            branches: Vec::new(),
            first_hub: 0,
            root_label: Vec::new(),
            kept: Vec::new(),
            entries_since_yield: 0,
        };
        let (mut hubs, mut entries_at_half, is_shared) = (0, 0, thread_count() > 1);
        while hubs < nodes {
            // The size of the labels is reviewed at each power of two.
            let left = (hubs + 1).next_power_of_two().min(nodes) - hubs;
            let most = if is_shared {
                (hubs / HUBS_PER_BATCH_MEMBER).clamp(1, MAX_BATCH)
            } else {
                1
            };
            let roots = samples.next_hubs(&labeller, most.min(left)).await;
            forest.first_hub = hubs as u32;
            for (index, tree) in labeller.grow_all(&roots).await.iter().enumerate() {
                let hub = (hubs + index / directions) as u32;
                forest
                    .add(&labeller, hub, index % directions, tree, &name)
                    .await;
            }
            hubs += roots.len();
            progress.hold(forest.branches.len() * BYTES_PER_ENTRY);
            let mut expected = forest.branches.len();
            if hubs.is_power_of_two() {
                // Each doubling of the hubs adds about as much as the last, tailing off. Where that
                // leads far past the budget, there is no point in filling it first.
                let doublings_left = (nodes / hubs).ilog2() as usize;
                let added = expected - entries_at_half;
                entries_at_half = expected;
                expected += added * doublings_left * 2 / 5;
                progress.set(hubs.ilog2() as f32 / (nodes.ilog2() + 1) as f32);
            }
            if expected > max_entries {
                return None;
            }
        }
        let labels = std::mem::take(&mut *labeller.labels_mut());
        Some(Self::pack(labels, forest.branches).await)
    }
}
