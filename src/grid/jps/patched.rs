//! Jump point search towards a huddle of goals, or on a view that is plain but for a few cells:
//! links, and those that one traveller avoids, prices or stands on.
//!
//! Those cells, their neighbours and the goals are *halts*. A jump ends at the first halt that it
//! meets, and a halt is left step by step, in every direction. Between halts the map is plain, so
//! some cheapest route is canonical there.

use bevy::prelude::*;

use super::{bitmaps::JumpBitmaps, expander::JumpExpander, forced_stops::ForcedStops};
use crate::{
    grid::{
        expander::GridExpander, lattice::Lattice, metric::Metric, movement::DIRECTIONS,
        path_builder::CellPath, planner::GridPlanner, portal_heuristic::PortalHeuristic,
    },
    index::Landmarks,
    model::{Method, NavPath, PathError},
    plan::{AnyEnd, End, Planner, SearchOptions, end_on},
    search::{Cost, Graph, Heuristic, Neighbours, Node, OpenListKind, Records, Via},
};

/// With fewer cells than this for each odd one, jumps are too short to beat A*.
const MIN_CELLS_PER_OVERRIDE: usize = 64;
/// Listing more odd cells than this would slow the short routes by more than it is worth.
const MAX_OVERRIDES: usize = 512;
/// A step out of a halt. It is no direction, so the next jumps go every way.
const FROM_FORCED_STOP: Via = Via(8);
/// Ends count as one huddle if the start is this many times as far off as they are wide.
const CLUSTER_RATIO: u32 = 4;

struct PatchedJumps<'a> {
    steps: GridExpander<'a>,
    forced_stops: &'a ForcedStops,
    jumps: JumpExpander<'a, &'a ForcedStops>,
}

impl Graph for PatchedJumps<'_> {
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        if self.forced_stops.contains(node) {
            let mut leaving = Leaving(node, neighbours);
            return self.steps.expand(node, cost, via, &mut leaving);
        }
        let cell_cost = Cost::from(self.steps.view.cost_range.0);
        self.jumps
            .successors(node, 0, via, &mut |next, length, via| {
                neighbours.offer(next, cost + length * cell_cost, via, node)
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
        let via = if via == Via::EDGE {
            via
        } else {
            FROM_FORCED_STOP
        };
        self.1.accept(node, cost, via);
    }
}

impl GridPlanner<'_> {
    /// The planes to jump on, if [`Self::patched_jump_search`] is the way to answer.
    #[inline]
    pub fn bitmaps_for_patched_search(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions,
    ) -> Option<&JumpBitmaps> {
        let links = &self.cached.view.link_edges.forward;
        let is_plain = self.patch.is_empty() && links.is_empty();
        if is_plain && !self.is_cluster(start, ends) || !options.is_auto() {
            return None;
        }
        // Jumps steer by beacons, which mislead once there are so many links that they are merged.
        if !links.is_empty() && !self.cached.link_groups.is_exact() {
            return None;
        }
        let most = MAX_OVERRIDES.min(self.lattice().nodes() / MIN_CELLS_PER_OVERRIDE);
        let overridden =
            links.iter().take(most).count() + self.surface.overrides.iter().take(most).count();
        self.cached
            .uniform()
            .filter(|bitmaps| overridden + ends.len() <= most && !bitmaps.is_noisy())
    }

    /// Whether the ends lie so close together that a search for each would cover the same ground.
    #[inline]
    fn is_cluster(&self, start: End, ends: &[End]) -> bool {
        ends.len() > 1 && {
            let (bounds, from) = (self.bounds_of(ends), self.lattice().position(start.node));
            bounds.size().max_element() * CLUSTER_RATIO < from.chebyshev_distance(bounds.center())
        }
    }

    pub async fn patched_jump_search(
        &self,
        bitmaps: &JumpBitmaps,
        landmarks: Option<&Landmarks>,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        let (lattice, view) = (*self.lattice(), &self.cached.view);
        let (steps, goals) = (GridExpander::new(view, &self.patch, false), || {
            ends.iter().map(|end| end.node)
        });
        // The patch holds the neighbours of a cell that opens or closes, but not of a priced one.
        let beside_overridden = self.surface.overrides.iter().flat_map(|(node, _)| {
            DIRECTIONS.map(|step| node.wrapping_add_signed(lattice.offset(step)))
        });
        let entrances = view.link_edges.forward.iter().map(|(node, _)| node);
        let overridden = self.patch.nodes().chain(beside_overridden).chain(entrances);
        let forced_stops = &ForcedStops::new(&lattice, overridden.chain(goals()));
        let mut graph = PatchedJumps {
            steps,
            forced_stops,
            jumps: JumpExpander::new(view, bitmaps, forced_stops),
        };

        let mut search = self.cache().searches.lease();
        let metric = Metric::new(Heuristic::Auto, view.movement, steps.min_cell_cost());
        let portals =
            PortalHeuristic::new(view, &self.cached.link_groups, goals(), metric, &mut search);
        let bounds = landmarks.map(|landmarks| landmarks.toward(goals()));
        let target = AnyEnd::new(ends, |node| {
            let informed = bounds.as_ref().map_or(0, |bounds| bounds.estimate(node));
            portals.estimate(node).max(informed)
        });
        search.reset(lattice.nodes(), OpenListKind::EXACT);
        let goal = options
            .run(&mut search, start.node, &mut graph, &target)
            .await?;

        let records = search.records();
        let jumps = search.ancestry(goal).take_while(|&node| node != start.node);
        let hops = jumps.flat_map(|node| {
            let is_step = records.via(node) != Via::EDGE;
            hops_back(lattice, node, records.parent(node), is_step)
        });
        let cell_path = CellPath::of_hops(self.surface, &view.link_edges, start.node, hops);
        let end = end_on(ends, goal);
        let path = self.finish(cell_path, start, ends[end], options);
        let place = |node| lattice.cell(node).into();
        Ok((path.found_by(Method::JumpPoints, &search, place), end))
    }
}

/// The single steps of a jump, or the one hop of a link, as [`CellPath::of_hops`] takes them.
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
