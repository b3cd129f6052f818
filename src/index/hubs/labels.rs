//! Finished labels, and the scans that join two of them.

use std::ops::Range;

use smallvec::SmallVec;

use super::labelling::{Branch, Entry};
use crate::{
    index::{adjacency::Adjacency, prefetch::prefetch, reduction::Side},
    search::{Cost, Node},
    task::yield_now,
};

/// A word of [`HubDistances`] is a round, a distance and the index of an entry.
const ENTRY_BITS: u32 = 24;
const ENTRY_MASK: u64 = (1 << ENTRY_BITS) - 1;
const ROUND_SHIFT: u32 = 56;

/// Four stored distances must add up within 32 bits.
const DISTANCE_BITS: u32 = 30;

struct Direction {
    /// Each entry is a distance above a hub's number, laid out as in [`HubDistances`].
    labels: Adjacency<u64>,
    /// By entry. Apart from the rest, since a query reads just one.
    branches: Vec<u32>,
}

pub(crate) struct HubLabels {
    /// Distances to hubs, then from them. There is only one if the network is symmetric.
    directions: Vec<Direction>,
    branches: Vec<Branch>,
    /// How many low bits each distance has lost.
    shift: u32,
}

/// A node by which one end of a query joins the network, and its cost from or to that end.
pub(crate) type Entrance = (Node, Cost);

/// An entrance costs too much to be added to the labels' distances.
pub(crate) struct OutOfRange;

/// The hub on the cheapest path from a start to a goal, as its entry in the label of each.
#[derive(Clone, Copy)]
pub(crate) struct Meeting {
    /// Below the true cost by less than [`HubLabels::error`].
    pub cost: Cost,
    from: u32,
    to: u32,
}

/// By hub, the least distance to it from the start. Each query's round number is below the last's, so
/// stale words lose every comparison and need no clearing.
#[derive(Default)]
pub(crate) struct HubDistances {
    words: Vec<u64>,
    round: u64,
}

impl HubLabels {
    pub(super) const MAX_ENTRIES: usize = 1 << ENTRY_BITS;

    pub(super) async fn pack(labels: Vec<Vec<Vec<Entry>>>, mut branches: Vec<Branch>) -> Self {
        let mut longest = 1;
        for labels in labels.iter().flat_map(|direction| direction.chunks(256)) {
            longest = labels
                .iter()
                .flatten()
                .fold(longest, |longest, entry| entry.distance.max(longest));
            yield_now().await;
        }
        // The spare bit leaves room for entrances as long as any label.
        let shift = (longest.ilog2() + 2).saturating_sub(DISTANCE_BITS);
        let mut directions = Vec::new();
        for labels in labels {
            let entries = labels.iter().map(Vec::len).sum();
            let mut direction = Direction {
                labels: Adjacency::default(),
                branches: Vec::with_capacity(entries),
            };
            direction.labels.items.reserve_exact(entries);
            for (node, label) in labels.into_iter().enumerate() {
                direction.labels.push(
                    label
                        .iter()
                        .map(|entry| entry.distance >> shift << ENTRY_BITS | u64::from(entry.hub)),
                );
                direction
                    .branches
                    .extend(label.iter().map(|entry| entry.branch));
                if node % 256 == 0 {
                    yield_now().await;
                }
            }
            directions.push(direction);
        }
        branches.shrink_to_fit();
        Self {
            directions,
            branches,
            shift,
        }
    }

    /// Lets each branch skip its parent wherever `may_skip` passes their names and the grandparent's.
    pub async fn shorten(&mut self, may_skip: impl Fn([u32; 3]) -> bool) {
        for index in 0..self.branches.len() {
            let branch = self.branches[index];
            let parent = self.branches[branch.parent as usize];
            if parent.parent != branch.parent
                && may_skip([
                    branch.node,
                    parent.node,
                    self.branches[parent.parent as usize].node,
                ])
            {
                self.branches[index].parent = parent.parent;
            }
            if index % 1024 == 0 {
                yield_now().await;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let directions = self
            .directions
            .iter()
            .map(|direction| direction.labels.bytes() + direction.branches.len() * 4);
        directions.sum::<usize>() + self.branches.len() * size_of::<Branch>()
    }

    /// A bound on what rounding takes from a [`Meeting::cost`].
    pub fn error(&self) -> Cost {
        (4 << self.shift) - 4
    }

    /// An entrance's cost as the labels store a distance, in its place in a word.
    #[inline(always)]
    fn stored(&self, cost: Cost) -> Result<u64, OutOfRange> {
        let distance = cost >> self.shift;
        if distance < 1 << DISTANCE_BITS {
            Ok(distance << ENTRY_BITS)
        } else {
            Err(OutOfRange)
        }
    }

    #[inline(always)]
    fn direction(&self, side: Side) -> usize {
        match side {
            Side::Start => 0,
            Side::Goals => self.directions.len() - 1,
        }
    }

    /// Where the label that one side of a query reads for a node lies among all the entries.
    #[inline(always)]
    pub fn span(&self, side: Side, node: Node) -> Range<usize> {
        self.directions[self.direction(side)].labels.span(node)
    }

    /// Sorts a label by a key of each entry's next node towards its hub, and returns those nodes' names.
    #[cfg(feature = "mesh")]
    pub fn sort_label(&mut self, side: Side, node: Node, key: impl Fn(u32) -> f64) -> Vec<u32> {
        let (span, direction) = (self.span(side, node), self.direction(side));
        let Direction { labels, branches } = &mut self.directions[direction];
        let entry = |at: usize| {
            let next = self.branches[self.branches[branches[at] as usize].parent as usize].node;
            (key(next), next, labels.items[at], branches[at])
        };
        let mut entries: Vec<_> = span.clone().map(entry).collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (at, &(_, _, item, branch)) in span.zip(&entries) {
            labels.items[at] = item;
            branches[at] = branch;
        }
        entries.into_iter().map(|entry| entry.1).collect()
    }

    /// Prefetches the labels of a start's entrances and a goal's, so that they arrive together.
    #[inline]
    pub fn prefetch(
        &self,
        starts: &[Entrance],
        goals: &[Entrance],
        entries: impl Fn(Side, Node) -> Range<usize>,
    ) {
        const ENTRIES_PER_CACHE_LINE: usize = 8;
        for (side, entrances) in [(Side::Start, starts), (Side::Goals, goals)] {
            let direction = &self.directions[self.direction(side)];
            for &(node, _) in entrances {
                let first = entries(side, node).start;
                (0..4).for_each(|line| {
                    prefetch(
                        &direction.labels.items,
                        first + line * ENTRIES_PER_CACHE_LINE,
                    )
                });
            }
        }
    }

    /// Begins a query from a start with these entrances.
    #[inline]
    pub fn scan_forward(
        &self,
        hub_distances: &mut HubDistances,
        entrances: &[Entrance],
        entries: impl Fn(Side, Node) -> Range<usize>,
    ) -> Result<(), OutOfRange> {
        let labels = &self.directions[0].labels;
        if hub_distances.round == 0 || hub_distances.words.len() < labels.nodes() {
            hub_distances.round = 255;
            hub_distances.words.clear();
            hub_distances
                .words
                .resize(labels.nodes(), hub_distances.round << ROUND_SHIFT);
        }
        hub_distances.round -= 1;
        let words = &mut hub_distances.words[..];
        for &(node, cost) in entrances {
            let span = entries(Side::Start, node);
            let first =
                (hub_distances.round << ROUND_SHIFT) + self.stored(cost)? + span.start as u64;
            for (base, &entry) in (first..).zip(&labels.items[span]) {
                let word = &mut words[(entry & ENTRY_MASK) as usize];
                *word = (base + (entry & !ENTRY_MASK)).min(*word);
            }
        }
        Ok(())
    }

    /// The cheapest path from the start that was scanned to a goal with these entrances.
    #[inline]
    pub fn scan_backward(
        &self,
        hub_distances: &HubDistances,
        entrances: &[Entrance],
        entries: impl Fn(Side, Node) -> Range<usize>,
    ) -> Result<Option<Meeting>, OutOfRange> {
        let (labels, words) = (
            &self.directions[self.directions.len() - 1].labels,
            &hub_distances.words[..],
        );
        // With the start's entry masked out, the low bits are free to carry the goal's.
        let mut best = u64::MAX;
        for &(node, cost) in entrances {
            let span = entries(Side::Goals, node);
            let first = self.stored(cost)? + span.start as u64;
            for (base, &entry) in (first..).zip(&labels.items[span]) {
                let word = words[(entry & ENTRY_MASK) as usize];
                best = best.min((word & !ENTRY_MASK) + (entry & !ENTRY_MASK) + base);
            }
        }
        let to = best & ENTRY_MASK;
        Ok(
            (best >> ROUND_SHIFT == hub_distances.round).then(|| Meeting {
                cost: Cost::from((best >> ENTRY_BITS) as u32) << self.shift,
                from: (words[(labels.items[to as usize] & ENTRY_MASK) as usize] & ENTRY_MASK)
                    as u32,
                to: to as u32,
            }),
        )
    }

    /// Adds to `names` those of the nodes from the start's entrance to the goal's.
    #[inline]
    pub fn path(&self, meeting: Meeting, names: &mut Vec<u32>) {
        let entries = [(0, meeting.from), (self.directions.len() - 1, meeting.to)];
        let mut at =
            entries.map(|(direction, entry)| self.directions[direction].branches[entry as usize]);
        let mut to_goal = SmallVec::<[u32; 128]>::new();
        // Both walks up the hub's tree step together, so that each waits for memory while the other
        // does.
        loop {
            let [up, down] = at.map(|at| self.branches[at as usize]);
            if up.parent != at[0] {
                names.push(up.node);
            }
            if down.parent != at[1] {
                to_goal.push(down.node);
            }
            if at == [up.parent, down.parent] {
                names.push(up.node);
                return names.extend(to_goal.iter().rev());
            }
            at = [up.parent, down.parent];
        }
    }
}
