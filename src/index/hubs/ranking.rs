//! Choosing the order of hubs, which decides how large the labels come out.
//!
//! Trees of paths that no hub covers yet are grown from random roots. The next hub is the node with
//! the most descendants over all of them, leaving out its largest subtree, so that merely being near
//! one root does not count (Delling, Goldberg, Pajor and Werneck, 2014).

use std::{collections::BinaryHeap, sync::Arc};

use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::SliceRandom};

use super::{growing::Labeller, labelling::Branch};
use crate::{
    index::network::Network,
    search::{Cost, Node},
    task::{thread_count, yield_now},
};

/// The trees hold this many nodes for each of the network's.
const SAMPLES_PER_NODE: usize = 8;

/// They are grown afresh once only one in this many of their nodes is left.
const LEFT_AT_RESAMPLE: usize = 4;

const SAMPLES_PER_SLICE: usize = 2048;

const NONE: u32 = u32::MAX;

/// One appearance of a node in a tree. Trees are in preorder, so a subtree is a range.
#[derive(Clone, Copy, Default)]
struct Sample {
    parent: u32,
    /// The size of its subtree as grown, and of what is left of it.
    span: u32,
    live: u32,
    /// The node's previous appearance.
    earlier: u32,
}

pub(super) struct Samples {
    samples: Vec<Sample>,
    /// By node, its last appearance.
    latest: Vec<u32>,
    live: usize,
    /// Whether every candidate was a root, so that sampling again would tell nothing new.
    is_complete: bool,
    /// Scores only fall, so each is checked when it comes to the top.
    candidates: BinaryHeap<(u64, Node)>,
    random: Xoshiro256PlusPlus,
}

impl Samples {
    pub fn new(nodes: usize) -> Self {
        Self {
            samples: Vec::new(),
            latest: vec![NONE; nodes],
            live: 0,
            is_complete: false,
            candidates: (0..nodes as Node).map(|node| (0, node)).collect(),
            random: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    fn is_stale(&self) -> bool {
        !self.is_complete && self.live * LEFT_AT_RESAMPLE <= self.samples.len()
    }

    /// From one to `most` hubs. The labels must hold all those before.
    pub async fn next_hubs(&mut self, labeller: &Arc<Labeller>, most: usize) -> Vec<Node> {
        if self.is_stale() {
            self.resample(labeller).await;
        }
        let mut hubs = vec![self.next_hub().await];
        while hubs.len() < most && !self.is_stale() {
            hubs.push(self.next_hub().await);
            if hubs.len() % 32 == 0 {
                yield_now().await;
            }
        }
        hubs
    }

    async fn next_hub(&mut self) -> Node {
        for tried in 1u32.. {
            let (_, node) = self.candidates.pop().expect("asked once for each node");
            let score = self.score(node);
            if self
                .candidates
                .peek()
                .is_none_or(|&(next, _)| score >= next)
            {
                self.cut(node);
                return node;
            }
            self.candidates.push((score, node));
            if tried.is_multiple_of(128) {
                yield_now().await;
            }
        }
        unreachable!("each candidate is rescored at most once")
    }

    fn appearances(&self, node: Node) -> impl Iterator<Item = &Sample> {
        let at = |index: u32| self.samples.get(index as usize);
        std::iter::successors(at(self.latest[node as usize]), move |sample| {
            at(sample.earlier)
        })
    }

    /// The largest subtree breaks ties.
    fn score(&self, node: Node) -> u64 {
        let sizes = self.appearances(node).map(|sample| u64::from(sample.live));
        let (sum, largest) = sizes.fold((0, 0), |(sum, largest), size| {
            (sum + size, size.max(largest))
        });
        (sum - largest) << 26 | largest
    }

    /// Removes the paths through `node`, which it now covers.
    fn cut(&mut self, node: Node) {
        let mut index = self.latest[node as usize];
        while let Some(&sample) = self.samples.get(index as usize) {
            if sample.live > 0 {
                let mut ancestor = sample.parent;
                while let Some(above) = self.samples.get_mut(ancestor as usize) {
                    above.live -= sample.live;
                    ancestor = above.parent;
                }
                let (mut at, end) = (index as usize, (index + sample.span) as usize);
                while at < end {
                    let below = &mut self.samples[at];
                    // A subtree that was cut before is skipped whole.
                    at += if below.live == 0 {
                        below.span as usize
                    } else {
                        1
                    };
                    below.live = 0;
                }
                self.live -= sample.live as usize;
            }
            index = sample.earlier;
        }
    }

    async fn resample(&mut self, labeller: &Arc<Labeller>) {
        let mut roots: Vec<_> = self.candidates.drain().map(|(_, node)| node).collect();
        roots.shuffle(&mut self.random);
        self.samples.clear();
        self.latest.fill(NONE);
        let (wanted, directions) = (
            self.latest.len() * SAMPLES_PER_NODE,
            labeller.network.directions(),
        );
        let (mut used, mut scratch) = (0, Vec::new());
        while used < roots.len() && self.samples.len() < wanted {
            // As many as seem to be needed, but no more than have shown how large the trees are.
            let needed = (wanted - self.samples.len()) as u64 * used as u64
                / self.samples.len().max(1) as u64;
            let batch = (needed as usize)
                .min(used)
                .max(thread_count())
                .min(roots.len() - used);
            for trees in labeller
                .grow_all(&roots[used..used + batch])
                .await
                .chunks(directions)
            {
                if self.samples.len() < wanted {
                    let before = self.samples.len();
                    trees
                        .iter()
                        .for_each(|tree| self.add_tree(tree, &mut scratch));
                    used += 1;
                    if before / SAMPLES_PER_SLICE != self.samples.len() / SAMPLES_PER_SLICE {
                        yield_now().await;
                    }
                }
            }
        }
        self.is_complete = used == roots.len();
        self.live = self.samples.len();
        for nodes in roots.chunks(256) {
            for &node in nodes {
                self.candidates.push((self.score(node), node));
            }
            yield_now().await;
        }
    }

    /// `scratch` is working memory.
    fn add_tree(&mut self, tree: &[(Branch, Cost)], scratch: &mut Vec<[u32; 3]>) {
        // For each branch: its subtree's size, its index in preorder, and that of its next child.
        scratch.clear();
        scratch.resize(tree.len(), [1, 0, 0]);
        for (index, (branch, _)) in tree.iter().enumerate().skip(1).rev() {
            scratch[branch.parent as usize][0] += scratch[index][0];
        }
        let first = self.samples.len() as u32;
        self.samples
            .resize(self.samples.len() + tree.len(), Sample::default());
        for (index, (branch, _)) in tree.iter().enumerate() {
            let span = scratch[index][0];
            let (parent, position) = match &mut scratch[branch.parent as usize] {
                _ if index == 0 => (NONE, first),
                [_, parent, next] => (*parent, std::mem::replace(next, *next + span)),
            };
            scratch[index] = [span, position, position + 1];
            let earlier = std::mem::replace(&mut self.latest[branch.node as usize], position);
            self.samples[position as usize] = Sample {
                parent,
                span,
                live: span,
                earlier,
            };
        }
    }
}
