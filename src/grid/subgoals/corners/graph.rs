//! Finding a view's corners, and those that a cell reaches directly.
//!
//! On open ground, two steps in neighbouring directions can be swapped, and any other two that differ
//! have a shortcut. A *corner* is a cell where that fails for some two steps through it, or the end of
//! a link. Some cheapest path therefore keeps to two neighbouring directions from corner to corner,
//! and every order of those steps is legal and passes no other corner.
//!
//! The ends of a query need far fewer. A *canonical* path takes the direction that is even in the ring
//! before the odd one, and can turn otherwise only where a wall forces it to. The first such corners on
//! the canonical lines from a cell are its *jump points*.

use super::ring::{Cursor, Located, Ring, Run, heading_of};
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
    /// A bit for the first heading's position in the ring, unless a canonical path may make this bend anyway.
    forces: u8,
}

fn bends(ring: &Ring) -> Vec<Bend> {
    let (ways, mut bends) = (&ring.headings, Vec::new());
    let step = |heading: u8| DIRECTIONS[usize::from(heading)];
    for (first, &before) in ways.iter().enumerate() {
        for turn in (1..ways.len()).filter(|&turn| turn * 2 != ways.len()) {
            let after = ways[(first + turn) % ways.len()];
            let both = step(before) + step(after);
            let is_slight = turn == 1 || turn == ways.len() - 1;
            let replacement = match is_slight {
                true => vec![after, before],
                false => vec![heading_of(both.signum()); both.abs().max_element() as usize],
            };
            bends.push(Bend {
                headings: [before, after],
                replacement,
                forces: u8::from(!is_slight || first % 2 == 1) << first,
            });
        }
    }
    bends
}

/// If a cell is a corner, a bit for each position in the ring that makes it a jump point.
fn as_corner(view: &GridView, ring: &Ring, bends: &[Bend], at: Cursor) -> Option<u8> {
    let next = |from, heading| ring.next_if_legal(view, from, heading);
    let is_open_ground =
        |at: Cursor| view.steps[at.node as usize].count_ones() as usize == ring.headings.len();
    let mut neighbours = ring.headings.iter().map(|&heading| ring.next(at, heading));
    if is_open_ground(at) && neighbours.all(is_open_ground) {
        return None;
    }
    let needed = bends.iter().filter(|bend| {
        let [before, after] = bend.headings;
        // Every step is legal both ways or neither, and `7 - heading` is the way back.
        let from = next(at, after).and(next(at, 7 - before));
        from.is_some_and(|from| (bend.replacement.iter().copied().try_fold(from, next)).is_none())
    });
    needed.map(|bend| bend.forces).reduce(|all, one| all | one)
}

pub(super) struct Corners {
    pub ring: Ring,
    /// The view's nodes, by number.
    pub nodes: Vec<Node>,
    numbers: NodeSubset,
    /// By number, a bit for each position in the ring that makes it a jump point.
    forced: Vec<u8>,
    /// By the view's node and then by position in the ring: the steps that pass no wall or corner or, once the
    /// network has been made, no wall or jump point.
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
        let mut forced = Vec::new();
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
            let corner = view.open.get(node as usize).then(|| match is_linked() {
                true => Some(u8::MAX),
                false => as_corner(view, &ring, &bends, Located::new(view, node).cursor),
            });
            if let Some(ways) = corner.flatten() {
                nodes.push(node);
                forced.push(ways);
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
            forced,
            clearances: vec![0; table_bytes],
        };
        corners.measure_clearances(view, false).await;
        Some(corners)
    }

    /// Readies it for [`Self::jump_points`], in place of [`Self::reached_from`].
    pub async fn stop_at_jump_points(&mut self, view: &GridView) {
        self.measure_clearances(view, true).await;
    }

    /// Each is worked out from that of the next cell along its line.
    async fn measure_clearances(&mut self, view: &GridView, to_jump_points: bool) {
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
                let stops =
                    |corner: Node| !to_jump_points || self.forced[corner as usize] >> way & 1 == 1;
                while is_measured[at.node as usize] >> way & 1 == 0 {
                    is_measured[at.node as usize] |= 1 << way;
                    match ring.next_if_legal(view, at, heading) {
                        Some(next) if !self.numbers.number(next.node).is_some_and(stops) => {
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
        self.clearances.len() + self.nodes.len() * 5 + self.numbers.bytes()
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
    pub fn reached_from(&self, origin: Cursor, visit: impl FnMut(Node, Cost)) {
        self.scan::<true>(origin, visit);
    }

    /// As [`Self::reached_from`], for the jump points of `origin`.
    #[inline]
    pub fn jump_points(&self, origin: Cursor, visit: impl FnMut(Node, Cost)) {
        self.scan::<false>(origin, visit);
    }

    #[inline(always)]
    fn scan<const NARROWS: bool>(&self, origin: Cursor, mut visit: impl FnMut(Node, Cost)) {
        let (ring, ways) = (&self.ring, &self.ring.headings);
        let mut reaches = [0; 8];
        (0..ways.len())
            .for_each(|way| reaches[way] = self.sweep(origin, 0, way, u32::MAX, &mut visit));
        for way in (0..ways.len()).step_by(2) {
            let sides = [way + 1, way.checked_sub(1).unwrap_or(ways.len() - 1)];
            let (mut at, mut cost, mut limits) = (origin, 0, sides.map(|side| reaches[side]));
            for _ in 0..reaches[way] {
                at = ring.next(at, ways[way]);
                cost += ring.cost(ways[way]);
                let clearances = &self.clearances[at.node as usize * ways.len()..][..ways.len()];
                for (side, limit) in sides.into_iter().zip(&mut limits) {
                    if NARROWS {
                        *limit = self.sweep(at, cost, side, *limit, &mut visit);
                    } else if clearances[side].rotate_right(1) >= MAX_CLEARANCE {
                        // It ends at a jump point, or goes on. Most end at a wall.
                        self.sweep(at, cost, side, u32::MAX, &mut visit);
                    }
                }
            }
        }
    }

    /// Whether so many steps in one direction are legal.
    #[inline]
    pub fn is_run_clear(&self, mut from: Cursor, (way, mut count): Run) -> bool {
        while count > 0 {
            match self.clearance(from, way, count) {
                (steps, false) => return steps == count,
                (steps, true) => {
                    from = self.ring.after(from, self.ring.headings[way], steps + 1);
                    count -= steps + 1;
                }
            }
        }
        true
    }
}
