//! JPS towards a cluster of goals, or on a view that is uniform and octile but for a few cells: the
//! ends of links, those beside doors and ledges, and those that one traveller avoids, prices or stands
//! on. It also serves a view that has thin walls.
//!
//! Those cells, their neighbours and the goals are *forced stops*. A jump ends at the first that it
//! meets, which is then expanded as A* would, in every direction. Between forced stops the map is
//! uniform, so some cheapest path is canonical there.

use bevy::prelude::*;

use super::{bitmaps::JumpBitmaps, expander::JumpExpander, forced_stops::ForcedStops};
use crate::{
    grid::{
        expander::GridExpander, lattice::Lattice, metric::Metric, movement::DIRECTIONS,
        path_builder::CellPath, planner::GridPlanner, portal_heuristic::PortalHeuristic,
    },
    index::{Landmarks, SameUnit, WithLandmarks},
    model::{LinkId, Method, PathError},
    plan::{AnyEnd, End, Found, Hop, SearchOptions, end_on},
    search::{Cost, Graph, Heuristic, Neighbours, Node, OpenListKind, Records, Via},
};

/// With fewer cells than this for each overridden one, jumps are too short to beat A*.
const MIN_CELLS_PER_OVERRIDE: usize = 64;
/// Listing more overridden cells than this would slow the short paths by more than it is worth.
const MAX_OVERRIDES: usize = 512;
/// A step out of a forced stop. It is not a direction, so no successor is pruned.
const FROM_FORCED_STOP: Via = Via(8);
/// Ends count as one cluster if the start is this many times as far off as they are wide.
const CLUSTER_RATIO: u32 = 4;

struct PatchedJumps<'a> {
    expander: GridExpander<'a>,
    forced_stops: &'a ForcedStops,
    jumps: JumpExpander<'a, &'a ForcedStops>,
}

impl Graph for PatchedJumps<'_> {
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        if self.forced_stops.contains(node) || self.jumps.is_irregular(node) {
            let mut with_parent = StepsWithParent(node, neighbours);
            return self.expander.expand(node, cost, via, &mut with_parent);
        }
        let cell_cost = Cost::from(self.expander.view.cost_range.0);
        self.jumps
            .successors(node, 0, via, &mut |next, length, via| {
                neighbours.offer(next, cost + length * cell_cost, via, node)
            });
    }
}

/// Records the parent of each step out of a forced stop, as a jump's is recorded.
struct StepsWithParent<'a, N>(Node, &'a mut N);

impl<N: Neighbours> Neighbours for StepsWithParent<'_, N> {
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
    /// The bitmaps to jump on, if [`Self::patched_jump_search`] is best for this query.
    #[inline]
    pub(in crate::grid) fn bitmaps_for_patched_search(
        &self,
        starts: &[End],
        ends: &[End],
        options: SearchOptions,
    ) -> Option<&JumpBitmaps> {
        let links = &self.cached.view.link_edges.forward;
        let has_no_overrides =
            self.patch.is_empty() && links.is_empty() && self.cached.view.edges.is_none();
        let is_plain = || matches!(*starts, [start] if !self.is_cluster(start, ends));
        if has_no_overrides && is_plain() || !options.is_auto() {
            return None;
        }
        // JPS relies on the portal heuristic, which is weak once there are so many links that they
        // are merged.
        if !links.is_empty() && !self.cached.link_groups.is_exact() {
            return None;
        }
        let limit = MAX_OVERRIDES.min(self.lattice().nodes() / MIN_CELLS_PER_OVERRIDE);
        let overridden =
            links.iter().take(limit).count() + self.surface.overrides.iter().take(limit).count();
        self.cached
            .jump_bitmaps_with_edges()
            .filter(|bitmaps| overridden + ends.len() <= limit && !bitmaps.is_noisy())
    }

    /// Whether the ends lie so close together that a search for each would cover the same ground.
    #[inline]
    fn is_cluster(&self, start: End, ends: &[End]) -> bool {
        ends.len() > 1 && {
            let (bounds, from) = (self.bounds_of(ends), self.lattice().position(start.node));
            bounds.size().max_element() * CLUSTER_RATIO < from.chebyshev_distance(bounds.center())
        }
    }

    pub(in crate::grid) async fn patched_jump_search(
        &self,
        bitmaps: &JumpBitmaps,
        landmarks: Option<&Landmarks>,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<Found, PathError> {
        let (lattice, view) = (*self.lattice(), &self.cached.view);
        let expander = GridExpander::new(view, &self.patch, false);
        let goals = || ends.iter().map(|end| end.node);
        // The patch holds the neighbours of a cell that opens or closes, but not of a priced one.
        let beside_overridden = self.surface.overrides.iter().flat_map(|(node, _)| {
            DIRECTIONS.map(|step| node.wrapping_add_signed(lattice.offset(step)))
        });
        let entrances = view.link_edges.forward.iter().map(|(node, _)| node);
        let overridden = self.patch.nodes().chain(beside_overridden).chain(entrances);
        let forced_stops = &ForcedStops::new(&lattice, overridden.chain(goals()));
        let mut graph = PatchedJumps {
            expander,
            forced_stops,
            jumps: JumpExpander::new(view, bitmaps, forced_stops),
        };

        let mut search = self.context.cache.searches.lease();
        let metric = Metric::new(Heuristic::Auto, view.movement, expander.min_cell_cost());
        let portals =
            PortalHeuristic::new(view, &self.cached.link_groups, goals(), metric, &mut search);
        let target = WithLandmarks {
            target: AnyEnd::new(ends, |node| portals.estimate(node)),
            alt: landmarks.map(|landmarks| landmarks.heuristic(goals(), false)),
            scale: SameUnit,
            prefetch_offsets: [],
        };
        search.reset(lattice.nodes(), OpenListKind::EXACT);
        let goal = options
            .run_from_any(&mut search, starts, &mut graph, &target)
            .await?;
        let start = starts[end_on(starts, search.ancestry(goal).last().unwrap_or(goal))];

        let records = search.records();
        let jumps = search.ancestry(goal).take_while(|&node| node != start.node);
        let hops = jumps.flat_map(|node| {
            let parent = records.parent(node);
            let link = view
                .link_edges
                .between(parent, node)
                .filter(|_| records.via(node) == Via::EDGE);
            hops_back(lattice, node, parent, link.map(|link| link.id))
        });
        let cells = CellPath::of_hops(self.surface, start.node, hops);
        let end = end_on(ends, goal);
        let path = self.world_path(cells, start, ends[end], options);
        let place = |node| lattice.cell(node).into();
        Ok((path.found_by(Method::JumpPoints, &search, place), end))
    }
}

/// The single steps of a jump, or the one hop of a link, as [`CellPath::of_hops`] takes them.
fn hops_back(
    lattice: Lattice,
    mut node: Node,
    parent: Node,
    link: Option<LinkId>,
) -> impl Iterator<Item = Hop> {
    let origin = lattice.position(parent).as_ivec2();
    std::iter::from_fn(move || {
        let apart = lattice.position(node).as_ivec2() - origin;
        // A jump takes its diagonal steps first, so its last is along the longer axis.
        let is_longest = apart.abs().cmpeq(IVec2::splat(apart.abs().max_element()));
        let step = IVec2::select(is_longest, apart.signum(), IVec2::ZERO);
        let from = match link {
            None => node.wrapping_add_signed(-lattice.offset(step)),
            Some(_) => parent,
        };
        let hop = (node != parent).then_some(Hop {
            from,
            to: node,
            link,
        });
        node = from;
        hop
    })
}
