//! Dijkstra's algorithm for a [`FieldMap`], which can stop at any distance and go on later.
//!
//! Exact costs are kept only for the nodes that are open, so it needs no memory but the field's own and
//! its outline's. What it gives a node does not depend on where it was stopped.

use bevy::math::I16Vec2;

use super::{
    dijkstra_map::Reached,
    field_map::{FieldMap, Unclosed},
    planner::{Edges, Planner},
    radix_heap::RadixHeap,
};
use crate::{
    search::{Cost, Node, Via},
    task::yield_now,
};

/// The nodes that one call of [`Frontier::advance`] closes.
const SLICE: usize = 1024;

/// The shape of the path from a node to its source, as straight lines between turns.
#[derive(Clone, Copy, Default)]
pub(crate) struct TautPath {
    /// The offset to where it first turns, in the map's own coordinates.
    pub to_turn: I16Vec2,
    pub length_after_turn: f32,
    pub length: f32,
}

#[derive(Clone, Copy)]
struct OpenNode {
    cost: Cost,
    parent: Node,
    via: Via,
    path: TautPath,
}

/// The open nodes of a field.
pub(crate) struct Frontier {
    /// By cost, less its lowest `shift` bits. No hop is cheaper than those, so the order among equal
    /// keys does not matter.
    queue: RadixHeap,
    shift: u32,
    open: Vec<OpenNode>,
    /// The unused entries of `open`.
    free: Vec<u32>,
    /// The cost of one of the search's units.
    scale: f64,
    is_exhausted: bool,
}

impl Frontier {
    /// Begins a field whose `sources` each cost something to end at. Only if it `chooses_parents` is each
    /// the straightest of its equals.
    pub async fn begin(
        planner: &impl Planner,
        sources: &[(Node, f32)],
        chooses_parents: bool,
    ) -> (Self, FieldMap) {
        let edges = planner.edges(true);
        let mut map = FieldMap::new(edges.nodes());
        map.has_chosen_parents = chooses_parents;
        map.has_uniform_steps = edges.has_uniform_steps() && !planner.context().rules.has_stops();
        let mut frontier = Self {
            queue: RadixHeap::default(),
            shift: edges.cheapest_hop().max(1).ilog2(),
            open: Vec::new(),
            free: Vec::new(),
            scale: edges.unit().recip(),
            is_exhausted: false,
        };
        for sources in sources.chunks(SLICE) {
            for &(node, cost) in sources {
                let source = OpenNode {
                    cost: (f64::from(cost) * edges.unit()) as Cost,
                    parent: node,
                    via: Via::START,
                    path: TautPath::default(),
                };
                frontier.offer(&mut map, node, source, || None);
            }
            yield_now().await;
        }
        (frontier, map)
    }

    /// Goes on until `map` reaches everywhere.
    pub async fn finish(mut self, map: &mut FieldMap, planner: &impl Planner) {
        let edges = planner.edges(true);
        while !self.is_exhausted {
            self.advance(map, planner, edges);
            yield_now().await;
        }
    }

    /// Whether every node that costs at most `cost` is closed.
    pub fn has_passed(&self, cost: f32) -> bool {
        self.is_exhausted || self.in_costs(self.queue.floor() << self.shift) > cost
    }

    pub fn bytes(&self) -> usize {
        self.queue.bytes() + self.open.capacity() * size_of::<OpenNode>() + self.free.capacity() * 4
    }

    #[inline(always)]
    fn in_costs(&self, units: Cost) -> f32 {
        (units as i64 as f64 * self.scale) as f32
    }

    /// Does a slice of the work. `planner` is for the map and the traveller that it was begun with, and
    /// `edges` are its backward ones.
    pub fn advance(&mut self, map: &mut FieldMap, planner: &impl Planner, edges: impl Edges) {
        let rules = &planner.context().rules;
        let lengthen = edges.tie_breaker().filter(|_| map.has_chosen_parents);
        // Pruning counts on a way through each neighbour, and a stop allows none.
        let has_stops = rules.has_stops();
        let edges = if has_stops { edges } else { edges.pruned() };
        for _ in 0..SLICE {
            let Some(node) = self.queue.pop() else {
                self.free_memory();
                return;
            };
            let Some(number) = map.open_number(node) else {
                continue;
            };
            let OpenNode {
                cost,
                parent,
                via,
                path,
            } = self.open[number as usize];
            self.free.push(number);
            let link = (via == Via::EDGE).then(|| edges.link(node, parent));
            let reached = Reached {
                node,
                parent,
                cost: self.in_costs(cost),
            };
            map.close(reached, via, link.flatten());
            if has_stops && !rules.may_leave(node, via == Via::START) {
                continue;
            }

            edges.for_each_onward(
                node,
                via,
                #[inline(always)]
                |next, hop_cost, via| {
                    let offered = OpenNode {
                        cost: cost + hop_cost,
                        parent: node,
                        via,
                        path: TautPath::default(),
                    };
                    let path = || Some(lengthen.as_ref()?(node, path, via));
                    self.offer(map, next, offered, path);
                },
            );
        }
    }

    /// Relaxes a hop. `path` gives the shape that the node's path would have, if ties are broken.
    #[inline(always)]
    fn offer(
        &mut self,
        map: &mut FieldMap,
        node: Node,
        mut offered: OpenNode,
        path: impl FnOnce() -> Option<TautPath>,
    ) {
        let (key, unused) = (offered.cost >> self.shift, self.free.last().copied());
        match map.open(node, unused.unwrap_or(self.open.len() as u32)) {
            None => {}
            Some(Unclosed::New) => {
                offered.path = path().unwrap_or_default();
                match self.free.pop() {
                    Some(number) => self.open[number as usize] = offered,
                    None => self.open.push(offered),
                }
                self.queue.push(key, node);
            }
            Some(Unclosed::Open(number)) => {
                let known = &mut self.open[number as usize];
                if offered.cost > known.cost {
                    return;
                }
                let path = path();
                if offered.cost < known.cost || path.is_some_and(|it| it.length < known.path.length)
                {
                    if key < known.cost >> self.shift {
                        self.queue.push(key, node);
                    }
                    offered.path = path.unwrap_or_default();
                    *known = offered;
                }
            }
        }
    }

    fn free_memory(&mut self) {
        self.queue = RadixHeap::default();
        self.open = Vec::new();
        self.free = Vec::new();
        self.is_exhausted = true;
    }
}
