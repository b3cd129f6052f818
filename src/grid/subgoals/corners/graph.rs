//! Finding a view's corners, and those that a cell reaches directly.
//!
//! On open ground, two steps in neighbouring directions can be swapped, and any other two that differ
//! have a shortcut. A *corner* is a cell where that fails for some two steps through it, or the end of
//! a link. Some cheapest path therefore keeps to two neighbouring directions from corner to corner,
//! and every order of those steps is legal and passes no other corner.

use super::ring::{Cursor, Located, Ring, heading_of};
use crate::{
    grid::{movement::DIRECTIONS, view::GridView},
    index::NodeSubset,
    search::{Cost, Node},
    task::yield_now,
};

/// A clearance is a count of steps, above a bit that says whether a corner is one step farther.
const ENDS_AT_CORNER: u8 = 1;

/// Where a clearance has this many steps, that of the cell which they lead to says how it goes on.
const MAX_CLEARANCE: u8 = 127;

const NODES_PER_SLICE: Node = 512;

/// Two headings, and the steps that replace them on open ground.
struct Bend {
    headings: [u8; 2],
    replacement: Vec<u8>,
}

fn bends(ring: &Ring) -> Vec<Bend> {
    let (ways, mut bends) = (&ring.headings, Vec::new());
    let step = |heading: u8| DIRECTIONS[usize::from(heading)];
    for (first, &before) in ways.iter().enumerate() {
        for turn in (1..ways.len()).filter(|&turn| turn * 2 != ways.len()) {
            let after = ways[(first + turn) % ways.len()];
            let both = step(before) + step(after);
            let replacement = match turn == 1 || turn == ways.len() - 1 {
                true => vec![after, before],
                false => vec![heading_of(both.signum()); both.abs().max_element() as usize],
            };
            bends.push(Bend {
                headings: [before, after],
                replacement,
            });
        }
    }
    bends
}

fn is_corner(view: &GridView, ring: &Ring, bends: &[Bend], at: Cursor) -> bool {
    let next = |from, heading| ring.next_if_legal(view, from, heading);
    let is_open_ground =
        |at: Cursor| view.steps[at.node as usize].count_ones() as usize == ring.headings.len();
    let mut neighbours = ring.headings.iter().map(|&heading| ring.next(at, heading));
    if is_open_ground(at) && neighbours.all(is_open_ground) {
        return false;
    }
    bends.iter().any(|bend| {
        let [before, after] = bend.headings;
        // Every step is legal both ways or neither, and `7 - heading` is the way back.
        let from = next(at, after).and(next(at, 7 - before));
        from.is_some_and(|from| (bend.replacement.iter().copied().try_fold(from, next)).is_none())
    })
}

pub(super) struct Corners {
    pub ring: Ring,
    /// The view's nodes, by number.
    pub nodes: Vec<Node>,
    numbers: NodeSubset,
    /// By the view's node and then by position in the ring: the steps that pass no wall or corner.
    clearances: Vec<u8>,
}

impl Corners {
    /// `None` if there are more than `is_affordable` allows, given how many bytes they take.
    pub async fn of(
        view: &GridView,
        unit: Cost,
        is_affordable: impl Fn(usize, usize) -> bool,
    ) -> Option<Self> {
        let ring = Ring::new(view, unit);
        let (bends, links, mut nodes) = (bends(&ring), &view.link_edges, Vec::new());
        let table_bytes = view.lattice.nodes() * ring.headings.len();
        let (mut numbers, mut members) = (NodeSubset::with_capacity(view.lattice.nodes()), 0);
        for node in 0..view.lattice.nodes() as Node {
            let is_linked = || {
                links
                    .forward
                    .get(node)
                    .or(links.backward.get(node))
                    .is_some()
            };
            let is_turned_at = || is_corner(view, &ring, &bends, Located::new(view, node).cursor);
            if view.open.get(node as usize) && (is_linked() || is_turned_at()) {
                nodes.push(node);
                members |= 1 << (node % 32);
            }
            if node % 32 == 31 || node as usize + 1 == view.lattice.nodes() {
                numbers.push(std::mem::take(&mut members));
            }
            if node % NODES_PER_SLICE == 0 {
                is_affordable(nodes.len(), table_bytes).then_some(())?;
                yield_now().await;
            }
        }
        let mut corners = Self {
            ring,
            numbers,
            nodes,
            clearances: vec![0; table_bytes],
        };
        corners.measure_clearances(view).await;
        Some(corners)
    }

    /// Each is worked out from that of the next cell along its line.
    async fn measure_clearances(&mut self, view: &GridView) {
        let (ring, ways) = (&self.ring, self.ring.headings.len());
        let mut is_measured = vec![0_u8; view.lattice.nodes()];
        let mut line = Vec::new();
        for node in 0..view.lattice.nodes() as Node {
            if node % NODES_PER_SLICE == 0 {
                yield_now().await;
            }
            if view.steps[node as usize] == 0 {
                continue;
            }
            let first = Located::new(view, node).cursor;
            for (way, &heading) in ring.headings.iter().enumerate() {
                // Out along the line as far as a cell that is known, and then back.
                let mut at = first;
                while is_measured[at.node as usize] >> way & 1 == 0 {
                    is_measured[at.node as usize] |= 1 << way;
                    match ring.next_if_legal(view, at, heading) {
                        Some(next) if self.numbers.number(next.node).is_none() => {
                            line.push(std::mem::replace(&mut at, next).node);
                        }
                        stop => {
                            self.clearances[at.node as usize * ways + way] =
                                u8::from(stop.is_some())
                        }
                    }
                }
                let mut clearance = self.clearances[at.node as usize * ways + way];
                while let Some(node) = line.pop() {
                    clearance = clearance.saturating_add(2);
                    self.clearances[node as usize * ways + way] = clearance;
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.clearances.len() + self.nodes.len() * 4 + self.numbers.bytes()
    }

    #[inline]
    pub fn number(&self, node: Node) -> Option<Node> {
        self.numbers.number(node)
    }

    /// The steps that pass no wall or corner, if fewer than `limit`, and whether a corner is next.
    #[inline(always)]
    fn clearance(&self, mut from: Cursor, way: usize, limit: u32) -> (u32, bool) {
        let (ways, mut steps) = (&self.ring.headings, 0);
        loop {
            let clearance = self.clearances[from.node as usize * ways.len() + way];
            steps += u32::from(clearance >> 1);
            if steps >= limit {
                return (limit, false);
            }
            if clearance >> 1 < MAX_CLEARANCE {
                return (steps, clearance & ENDS_AT_CORNER != 0);
            }
            from = self.ring.after(from, ways[way], MAX_CLEARANCE.into());
        }
    }

    /// Visits any corner within `limit` steps of a cell that costs `cost`. Returns the clearance.
    #[inline(always)]
    fn sweep(
        &self,
        from: Cursor,
        cost: Cost,
        way: usize,
        limit: u32,
        visit: &mut impl FnMut(Node, Cost),
    ) -> u32 {
        let (steps, ends_at_corner) = self.clearance(from, way, limit);
        if ends_at_corner {
            let heading = self.ring.headings[way];
            let corner = self.number(self.ring.after(from, heading, steps + 1).node);
            let cost = cost + Cost::from(steps + 1) * self.ring.cost(heading);
            visit(corner.expect("the sweep stopped at one"), cost);
        }
        steps
    }

    /// Visits each corner that `origin` reaches directly, as its number and its cost.
    ///
    /// It steps along every second direction, and sweeps from each cell along the two next to that. A
    /// corner farther out than an earlier sweep's stop has a path past that stop.
    #[inline]
    pub fn reached_from(&self, origin: Cursor, mut visit: impl FnMut(Node, Cost)) {
        let (ring, ways) = (&self.ring, &self.ring.headings);
        let mut reaches = [0; 8];
        (0..ways.len())
            .for_each(|way| reaches[way] = self.sweep(origin, 0, way, u32::MAX, &mut visit));
        for way in (0..ways.len()).step_by(2) {
            for side in [way + 1, (way + ways.len() - 1) % ways.len()] {
                let (mut at, mut cost, mut limit) = (origin, 0, reaches[side]);
                for _ in 0..reaches[way] {
                    if limit == 0 {
                        break;
                    }
                    at = ring.next(at, ways[way]);
                    cost += ring.cost(ways[way]);
                    limit = self.sweep(at, cost, side, limit, &mut visit);
                }
            }
        }
    }
}
