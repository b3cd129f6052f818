//! Jump point search towards a huddle of goals, or on a view that is plain but for a few cells:
//! links, and those that one traveller avoids, prices or stands on.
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
    accel::{Beacons, Halts, JumpPlanes, JumpSearch, Landmarks, Metric},
    map::{DIRECTIONS, Lattice, Steps},
    search::{Cost, Graph, Heuristic, Neighbours, Node, Order, Records, Via},
};

/// With fewer cells than this for each odd one, jumps are too short to beat A*.
const CELLS_AN_ODD_ONE: usize = 64;
/// Listing more odd cells than this would slow the short routes by more than it is worth.
const MOST_ODD_CELLS: usize = 512;
/// A step out of a halt. It is no direction, so the next jumps go every way.
const FROM_HALT: Via = Via(8);
/// Ends count as one huddle if the start is this many times as far off as they are wide.
const HUDDLE: u32 = 4;

struct Detours<'a> {
    steps: Steps<'a>,
    halts: &'a Halts,
    jumps: JumpSearch<'a, &'a Halts>,
}

impl Graph for Detours<'_> {
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        if self.halts.contains(node) {
            let mut leaving = Leaving(node, neighbours);
            return self.steps.expand(node, cost, via, &mut leaving);
        }
        let rate = Cost::from(self.steps.view.rates.0);
        self.jumps
            .successors(node, 0, via, &mut |next, length, via| {
                neighbours.offer(next, cost + length * rate, via, node)
            });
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
    pub fn planes_with_halts(
        &self,
        start: End,
        ends: &[End],
        approach: Approach,
    ) -> Option<&JumpPlanes> {
        let links = &self.fast.view.crossings.forward;
        let is_plain = self.patch.is_empty() && links.is_empty();
        if is_plain && !self.is_huddle(start, ends) || !approach.is_auto() {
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

    /// Whether the ends lie so close together that a search for each would cover the same ground.
    #[inline]
    fn is_huddle(&self, start: End, ends: &[End]) -> bool {
        ends.len() > 1 && {
            let (bounds, from) = (self.bounds_of(ends), self.lattice().position(start.node));
            bounds.size().max_element() * HUDDLE < from.chebyshev_distance(bounds.center())
        }
    }

    pub async fn jump_between_halts(
        &self,
        planes: &JumpPlanes,
        landmarks: Option<&Landmarks>,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<(NavPath, usize), PathError> {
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
        let halts = &Halts::new(&lattice, odd.chain(goals()));
        let mut graph = Detours {
            steps,
            halts,
            jumps: JumpSearch::new(view, planes, halts),
        };

        let mut search = self.workshop().searches.lease();
        let metric = Metric::new(Heuristic::Auto, view.movement, steps.least_rate());
        let beacons = Beacons::new(view, &self.fast.link_groups, goals(), metric, &mut search);
        let bounds = landmarks.map(|landmarks| landmarks.toward(goals()));
        let target = AnyEnd::new(ends, |node| {
            let informed = bounds.as_ref().map_or(0, |bounds| bounds.estimate(node));
            beacons.estimate(node).max(informed)
        });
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
