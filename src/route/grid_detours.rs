//! Jump point search on a view that is plain but for a few cells: links, and those that one
//! traveller avoids, prices or stands on.
//!
//! Those cells, their neighbours and the goals are *halts*. A jump ends at the first halt that it
//! meets, and a halt is left step by step, in every direction. Between halts the map is plain, so
//! some cheapest route is canonical there.

use bevy::prelude::*;

use super::{
    Method, NavPath, PathError,
    board::{Board, End},
    grid_board::GridBoard,
    grid_route::Trail,
    searching::{AnyEnd, Approach, end_on},
};
use crate::{
    accel::{Beacons, JumpPlanes, Kind, Metric},
    map::{Bits, CANONICAL_TURNS, DIAGONAL, DIRECTIONS, Lattice, STRAIGHT, Steps, direction_of},
    search::{
        Cost, Graph, Heuristic, Neighbours, Node, NodeMap, Order, Records, SearchSettings, Via,
    },
};

/// With fewer cells than this for each odd one, jumps are too short to beat A*.
const CELLS_AN_ODD_ONE: usize = 64;
/// Listing more odd cells than this would slow the short routes by more than it is worth.
const MOST_ODD_CELLS: usize = 512;
/// The rest of a diagonal is queued after this many steps, since it may lead away from the goal.
const LONGEST_DIAGONAL: u32 = 32;
/// A step out of a halt. It is no direction, so the next jumps go every way.
const FROM_HALT: Via = Via(8);

struct Halts {
    nodes: NodeMap<()>,
    /// Their places among the cells, counted along the rows and up the columns. Both are sorted.
    orders: [Vec<u32>; 2],
    lattice: Lattice,
}

impl Halts {
    fn new(lattice: Lattice, listed: impl Iterator<Item = Node>) -> Self {
        let mut halts = Self {
            nodes: NodeMap::default(),
            orders: default(),
            lattice,
        };
        listed.for_each(|node| _ = halts.nodes.entry(node, ()));
        halts.orders = [false, true].map(|is_vertical| {
            let place = |(node, _)| halts.place(lattice.position(node), is_vertical);
            let mut order: Vec<_> = halts.nodes.iter().map(place).collect();
            order.sort_unstable();
            order
        });
        halts
    }

    #[inline(always)]
    fn place(&self, at: UVec2, is_vertical: bool) -> u32 {
        match is_vertical {
            true => at.x * self.lattice.rows() + at.y,
            false => self.lattice.node_at(at),
        }
    }

    /// How many straight steps lead to the next halt. One on a later line lies past the border.
    #[inline(always)]
    fn ahead(&self, at: UVec2, step: IVec2) -> u32 {
        let is_vertical = step.x == 0;
        let (order, here) = (
            &self.orders[usize::from(is_vertical)],
            self.place(at, is_vertical),
        );
        let after = order.partition_point(|&place| place <= here);
        let next = match step.element_sum() > 0 {
            true => order.get(after),
            false => order[..after].last(),
        };
        next.map_or(u32::MAX, |place| place.abs_diff(here))
    }
}

struct Detours<'a> {
    steps: Steps<'a>,
    planes: &'a JumpPlanes,
    halts: Halts,
}

impl Detours<'_> {
    /// `from` is no halt.
    #[inline(always)]
    fn straight(&self, from: UVec2, step: IVec2, found: &mut impl FnMut(Node, u32, Via)) {
        let view = self.steps.view;
        let distance = self
            .planes
            .jump(from, step)
            .min(self.halts.ahead(from, step));
        let stop = view
            .lattice
            .node_at(from.wrapping_add_signed(step * distance as i32));
        if view.open.get(stop as usize) {
            found(stop, distance * STRAIGHT, Via(direction_of(step.x, step.y)));
        }
    }

    #[inline(always)]
    fn diagonal(&self, mut at: UVec2, step: IVec2, found: &mut impl FnMut(Node, u32, Via)) {
        let (view, direction) = (self.steps.view, direction_of(step.x, step.y));
        for taken in 1.. {
            if view.steps[view.lattice.node_at(at) as usize] >> direction & 1 == 0 {
                return;
            }
            at = at.wrapping_add_signed(step);
            let (node, walked) = (view.lattice.node_at(at), taken * DIAGONAL);
            if taken == LONGEST_DIAGONAL || self.halts.nodes.get(node).is_some() {
                return found(node, walked, Via(direction));
            }
            let onward = &mut |node, length, via| found(node, walked + length, via);
            self.straight(at, step.with_y(0), onward);
            self.straight(at, step.with_x(0), onward);
        }
    }
}

impl Graph for Detours<'_> {
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        if self.halts.nodes.get(node).is_some() {
            let mut leaving = Leaving(node, neighbours);
            return self.steps.expand(node, cost, via, &mut leaving);
        }
        let view = self.steps.view;
        let (at, rate) = (view.lattice.position(node), Cost::from(view.rates.0));
        let found = &mut |next, length: u32, via| {
            neighbours.offer(next, cost + Cost::from(length) * rate, via, node)
        };
        let legal = usize::from(view.steps[node as usize]);
        for direction in Bits::ones(CANONICAL_TURNS[usize::from(via.0 & 15)][legal].into()) {
            match DIRECTIONS[direction & 7] {
                step if step.x * step.y == 0 => self.straight(at, step, found),
                step => self.diagonal(at, step, found),
            }
        }
    }
}

/// Files the steps out of a halt as jumps are filed: by their parent.
struct Leaving<'a, N>(Node, &'a mut N);

impl<N: Neighbours> Neighbours for Leaving<'_, N> {
    fn records(&mut self) -> &mut Records {
        self.1.records()
    }

    fn accept(&mut self, node: Node, cost: Cost, via: Via) {
        self.1.records().set_parent(node, self.0);
        let via = if via == Via::EDGE { via } else { FROM_HALT };
        self.1.accept(node, cost, via);
    }
}

impl GridBoard<'_> {
    /// The planes to jump on, if [`Self::jump_between_halts`] is the way to answer.
    #[inline]
    pub fn planes_with_halts(&self, ends: &[End], approach: Approach) -> Option<&JumpPlanes> {
        let links = &self.fast.view.crossings.forward;
        if self.patch.is_empty() && links.is_empty() || !approach.is_auto() {
            return None;
        }
        // Jumps steer by beacons, which mislead once there are so many links that they are merged.
        if !links.is_empty() && !self.fast.link_groups.is_exact() {
            return None;
        }
        let most = MOST_ODD_CELLS.min(self.lattice().nodes() / CELLS_AN_ODD_ONE);
        let odd = links.iter().take(most).count() + self.ground.overrides.iter().take(most).count();
        self.fast
            .uniform()
            .filter(|planes| odd + ends.len() <= most && !planes.is_noisy())
    }

    pub async fn jump_between_halts(
        &self,
        planes: &JumpPlanes,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        if let Some(found) = self.without_searching(start, ends, approach).await {
            return Ok(found);
        }
        let (lattice, view) = (*self.lattice(), &self.fast.view);
        let (steps, goals) = (Steps::new(view, &self.patch, false), || {
            ends.iter().map(|end| end.node)
        });
        // The patch holds the neighbours of a cell that opens or closes, but not of a priced one.
        let beside_odd = self.ground.overrides.iter().flat_map(|(node, _)| {
            DIRECTIONS.map(|step| node.wrapping_add_signed(lattice.offset(step)))
        });
        let entrances = view.crossings.forward.iter().map(|(node, _)| node);
        let odd = self.patch.nodes().chain(beside_odd).chain(entrances);
        let mut graph = Detours {
            steps,
            planes,
            halts: Halts::new(lattice, odd.chain(goals())),
        };

        let mut search = self.workshop().searches.lease();
        let metric = Metric::new(Heuristic::Auto, view.movement, steps.least_rate());
        let beacons = Beacons::new(view, &self.fast.link_groups, goals(), metric, &mut search);
        let target = AnyEnd::new(ends, |node| beacons.estimate(node));
        search.reset(lattice.nodes(), Order::EXACT);
        let goal = approach
            .run(&mut search, start.node, &mut graph, &target)
            .await?;

        let records = search.records();
        let jumps = search.ancestry(goal).take_while(|&node| node != start.node);
        let hops = jumps.flat_map(|node| {
            let is_step = records.via(node) != Via::EDGE;
            hops_back(lattice, node, records.parent(node), is_step)
        });
        let trail = Trail::of_hops(self.ground, &view.crossings, start.node, hops);
        let end = end_on(ends, goal);
        let path = self.finish(trail, start, ends[end], approach);
        let place = |node| lattice.cell(node).into();
        Ok((path.found_by(Method::JumpPoints, &search, place), end))
    }

    /// The route that hub labels give, if it misses the traveller's odd cells.
    async fn without_searching(
        &self,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Option<(NavPath, usize)> {
        let (index, _) = approach.takes_index().then(|| self.held.index())??;
        if !matches!(index.data, Kind::Labels(_)) {
            return None;
        }
        let settings = &SearchSettings {
            node_budget: Some(0),
            ..*approach.settings
        };
        let approach = Approach {
            settings,
            ..approach
        };
        self.best_method(start, ends, approach).await.ok()
    }
}

/// The single steps of a jump, or the one hop of a link, as [`Trail::of_hops`] takes them.
fn hops_back(
    lattice: Lattice,
    mut node: Node,
    parent: Node,
    is_step: bool,
) -> impl Iterator<Item = (Node, (Node, bool))> {
    let origin = lattice.position(parent).as_ivec2();
    std::iter::from_fn(move || {
        let apart = lattice.position(node).as_ivec2() - origin;
        // A jump takes its diagonal steps first, so its last is along the longer axis.
        let is_longest = apart.abs().cmpeq(IVec2::splat(apart.abs().max_element()));
        let step = IVec2::select(is_longest, apart.signum(), IVec2::ZERO);
        let before = match is_step {
            true => node.wrapping_add_signed(-lattice.offset(step)),
            false => parent,
        };
        (node != parent).then(|| (std::mem::replace(&mut node, before), (before, is_step)))
    })
}
