//! The costs and parents of a distance field, in five bytes a node and only where it has reached.

use super::{
    dijkstra_map::{DijkstraMap, Reached},
    node_tree::NodeTree,
    path_shape::KeptHop,
};
use crate::{
    model::LinkId,
    search::{Node, NodeMap, Via},
    task::yield_now,
};

/// How much a step away from danger is worth, in steps. Above 1, a cornered unit will run past the
/// danger to reach open ground (Brian Walker's safety maps).
const FLIGHT_GAIN: f32 = 1.2;

/// The nodes in one allocation.
const PAGE: usize = 512;

/// A node's state is one of these two or, once it is closed, the [`Via`] that it was reached by.
const UNSEEN: u8 = u8::MAX;
const OPEN: u8 = u8::MAX - 1;

#[derive(Clone, Debug)]
struct Page {
    states: [u8; PAGE],
    /// The bits of a closed node's cost, or the search's own number for an open one.
    words: [u32; PAGE],
    /// Only for nodes that are reached by [`Via::EDGE`].
    parents: Option<Box<[Node; PAGE]>>,
}

/// What a search finds at a node that is not closed.
pub(super) enum Unclosed {
    /// It is open from now on, under the number that was offered.
    New,
    Open(u32),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FieldMap {
    pages: Vec<Option<Box<Page>>>,
    /// By [`Via`], from a node to its parent.
    offsets: [u32; 16],
    links: NodeMap<LinkId>,
    closed: usize,
    bytes: usize,
    /// Whether each parent is the straightest of its equals, and so worth keeping in a path.
    pub(super) has_chosen_parents: bool,
    /// Whether every step costs the same both ways, so that [`Self::flee_sources`] can be few.
    pub(super) has_uniform_steps: bool,
}

impl FieldMap {
    /// What a node takes, on a map whose hops are mostly steps.
    pub const BYTES_PER_NODE: usize = 5;

    pub(super) fn new(nodes: usize) -> Self {
        let pages = vec![None; nodes.div_ceil(PAGE)];
        Self {
            bytes: size_of_val(&*pages),
            pages,
            offsets: [0; 16],
            links: NodeMap::default(),
            closed: 0,
            has_chosen_parents: true,
            has_uniform_steps: false,
        }
    }

    /// The same costs and parents as a backward `tree` on a map of this many `nodes`.
    pub(super) async fn copy_of(tree: &DijkstraMap, nodes: usize) -> Self {
        let mut map = Self::new(nodes);
        for part in tree.reached.chunks(4096) {
            for &at in part {
                map.open(at.node, 0);
                map.close(at, Via::EDGE, tree.link(at.node));
            }
            yield_now().await;
        }
        map
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline(always)]
    fn page(&self, node: Node) -> Option<(&Page, usize)> {
        let page = self.pages.get(node as usize / PAGE)?.as_deref()?;
        Some((page, node as usize % PAGE))
    }

    #[inline(always)]
    fn page_mut(&mut self, node: Node) -> (&mut Page, usize) {
        #[cold]
        fn blank(bytes: &mut usize) -> Box<Page> {
            *bytes += size_of::<Page>();
            Box::new(Page {
                states: [UNSEEN; PAGE],
                words: [0; PAGE],
                parents: None,
            })
        }
        let page = self.pages[node as usize / PAGE].get_or_insert_with(|| blank(&mut self.bytes));
        (page, node as usize % PAGE)
    }

    /// Opens a node as `number`, if it is unseen. `None` if it is closed.
    #[inline(always)]
    pub(super) fn open(&mut self, node: Node, number: u32) -> Option<Unclosed> {
        let (page, at) = self.page_mut(node);
        match page.states[at] {
            UNSEEN => {
                page.states[at] = OPEN;
                page.words[at] = number;
                Some(Unclosed::New)
            }
            OPEN => Some(Unclosed::Open(page.words[at])),
            _ => None,
        }
    }

    /// The number of a node that is open.
    #[inline(always)]
    pub(super) fn open_number(&self, node: Node) -> Option<u32> {
        let (page, at) = self.page(node)?;
        (page.states[at] == OPEN).then(|| page.words[at])
    }

    /// Every hop that is made by one `via`, but for [`Via::EDGE`], must span the same number of nodes.
    #[inline(always)]
    pub(super) fn close(&mut self, reached: Reached, via: Via, link: Option<LinkId>) {
        let (page, at) = self.page_mut(reached.node);
        page.states[at] = via.0;
        page.words[at] = reached.cost.to_bits();
        if via == Via::EDGE {
            let is_first = page.parents.is_none();
            page.parents.get_or_insert_with(|| Box::new([0; PAGE]))[at] = reached.parent;
            self.bytes += usize::from(is_first) * size_of::<[Node; PAGE]>();
            if let Some(link) = link {
                self.links.entry(reached.node, link);
            }
        }
        self.offsets[usize::from(via.0 & 15)] = reached.parent.wrapping_sub(reached.node);
        self.closed += 1;
    }

    #[inline(always)]
    fn closed_nodes(&self) -> impl Iterator<Item = Reached> {
        let pages = (0..).zip(&self.pages).filter(|(_, page)| page.is_some());
        pages
            .flat_map(|(page, _)| page * PAGE as Node..(page + 1) * PAGE as Node)
            .filter_map(|node| self.get(node))
    }

    /// The nodes to flee to from the sources, each with what ending there costs: nothing at the
    /// farthest. `may_end_on` rules some out.
    pub fn flee_sources(&self, may_end_on: impl Fn(Node) -> bool) -> Vec<(Node, f32)> {
        let (mut farthest, mut leads_on) = (0.0f32, vec![false; self.pages.len() * PAGE]);
        self.closed_nodes().for_each(|at| {
            farthest = farthest.max(at.cost);
            // With uniform steps, a step further out gains more than it costs, so no flight ends before
            // it.
            if self.has_uniform_steps
                && self.hop(at).is_some_and(|hop| hop.link.is_none())
                && may_end_on(at.node)
            {
                leads_on[at.parent as usize] = true;
            }
        });
        self.closed_nodes()
            .filter(|at| !leads_on[at.node as usize] && may_end_on(at.node))
            .map(|at| (at.node, (farthest - at.cost) * FLIGHT_GAIN))
            .collect()
    }
}

impl NodeTree for FieldMap {
    #[inline(always)]
    fn get(&self, node: Node) -> Option<Reached> {
        let (page, at) = self.page(node)?;
        let parent = match page.states[at] {
            UNSEEN | OPEN => return None,
            via if Via(via) == Via::EDGE => page.parents.as_ref()?[at],
            via => node.wrapping_add(self.offsets[usize::from(via & 15)]),
        };
        let cost = f32::from_bits(page.words[at]);
        Some(Reached { node, parent, cost })
    }

    #[inline]
    fn cheapest_of(&self, nodes: &[Node]) -> Option<Reached> {
        let free_hops = |from: &Reached| {
            let ancestry = self.ancestry(*from);
            ancestry.take_while(|at| at.cost == from.cost).count()
        };
        let reached = nodes.iter().filter_map(|&node| self.get(node));
        reached.min_by(|a, b| {
            (a.cost.total_cmp(&b.cost)).then_with(|| free_hops(a).cmp(&free_hops(b)))
        })
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = Reached> {
        let mut closed = self.closed_nodes();
        (0..self.closed).map(move |_| closed.next().expect("they were counted"))
    }

    #[inline]
    fn link(&self, node: Node) -> Option<LinkId> {
        self.links.get(node).copied()
    }

    fn is_backward(&self) -> bool {
        true
    }

    fn kept_hop(&self) -> Option<KeptHop> {
        self.has_chosen_parents.then_some(KeptHop::First)
    }
}
