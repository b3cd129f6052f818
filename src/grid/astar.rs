//! A* on a grid, cell by cell, with the best heuristic that it allows: ALT, if there are landmarks.

use bevy::prelude::*;

use super::{
    expander::GridExpander,
    lattice::Lattice,
    metric::Metric,
    movement::{COST_UNIT, DIRECTIONS},
    path_builder::CellPath,
    planner::GridPlanner,
    portal_heuristic::PortalHeuristic,
};
use crate::{
    index::{AltHeuristic, Landmarks, SameUnit, WithLandmarks},
    model::{Method, PathError},
    plan::{AnyEnd, End, Found, Locator, MapKind, SearchOptions, end_on, hops_back},
    search::{Cost, Node, OpenListKind, Search, Target},
};

/// One cell of a grid of squares with no links: the common case, kept free of loops and branches.
struct OneCell {
    lattice: Lattice,
    goal: Node,
    position: UVec2,
    long: Cost,
    short: Cost,
}

impl Target for OneCell {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        node == self.goal
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        let here = self.lattice.position(node);
        let (x, y) = (
            here.x.abs_diff(self.position.x),
            here.y.abs_diff(self.position.y),
        );
        self.long * Cost::from(x.max(y)) + self.short * Cost::from(x.min(y))
    }
}

impl GridPlanner<'_> {
    /// Only [`SearchOptions::is_auto`] allows several `starts`.
    pub(super) async fn astar(
        &self,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
        landmarks: Option<&Landmarks>,
    ) -> Result<Found, PathError> {
        let mut search = self.context.cache.searches.lease();
        // The portal heuristic, which links may need, works only forward.
        let (link_edges, goal) = (&self.cached.view.link_edges, ends[0].node);
        let backward = ends.len() == 1
            && starts.len() == 1
            && link_edges.forward.is_empty()
            && landmarks.is_some_and(|landmarks| landmarks.favours_backward(starts[0].node, goal));
        let (from, to) = if backward {
            (ends, starts)
        } else {
            (starts, ends)
        };
        let met = self
            .run_astar(&mut search, from, to, options, landmarks, backward)
            .await?;
        let mut hops: Vec<_> = hops_back(self, &search, met, backward).collect();
        if !backward {
            hops.reverse();
        }
        let start = starts[end_on(starts, hops.first().map_or(met, |hop| hop.from))];
        let end = if backward { 0 } else { end_on(ends, met) };
        let expander = GridExpander::new(&self.cached.view, &self.patch, false);
        let step_cost = |node, direction| expander.step_cost(node, direction);
        let cells = CellPath::taut(self.surface, step_cost, start.node, hops, options.shape());
        let method = landmarks.map_or(options.method(), |_| Method::Landmarks);
        let path = self.world_path(cells, start, ends[end], options);
        Ok((
            path.found_by(method, &search, |node| self.lattice().cell(node).into()),
            end,
        ))
    }

    async fn run_astar(
        &self,
        search: &mut Search,
        starts: &[End],
        ends: &[End],
        options: SearchOptions<'_>,
        landmarks: Option<&Landmarks>,
        backward: bool,
    ) -> Result<Node, PathError> {
        let (lattice, view) = (*self.lattice(), &self.cached.view);
        let start = starts[0].node;
        let mut expander = GridExpander::new(view, &self.patch, backward);
        if options.custom.is_some() {
            search.reset(lattice.nodes(), OpenListKind::of(options.settings, None));
            let position = |node| self.position(node);
            return options
                .run_custom(
                    search,
                    start,
                    &mut expander,
                    ends,
                    position,
                    COST_UNIT as f64,
                )
                .await;
        }
        let settings = landmarks.map_or(*options.settings, |landmarks| {
            options.for_landmarks(landmarks, expander.cheapest_edge())
        });
        let mut open_list = OpenListKind::of(&settings, Some(expander.cheapest_step()));
        if let OpenListKind::Buckets { weight, .. } = open_list
            && weight > 0.0
            && self.context.map.can_overestimate(settings.heuristic)
        {
            // Reopening nodes would cost much, and could not make the path the cheapest.
            open_list = OpenListKind::Heap {
                weight,
                reopen: false,
            };
        }
        if matches!(open_list, OpenListKind::Buckets { .. }) {
            expander = expander.canonical();
        }
        let goals = || ends.iter().map(|end| end.node);
        let metric = Metric::new(settings.heuristic, view.movement, expander.min_cell_cost());
        let groups = &self.cached.link_groups;
        let mut cell_search = CellSearch {
            search,
            options,
            lattice,
            open_list,
            starts,
            expander,
            alt: landmarks.map(|landmarks| landmarks.heuristic(goals(), backward)),
        };
        if let &[End { node: goal, .. }] = ends {
            if let Metric::Steps { long, short } = metric
                && !view.movement.layout.is_hex()
                && view.link_edges.forward.is_empty()
            {
                let position = lattice.position(goal);
                return cell_search
                    .toward(OneCell {
                        lattice,
                        goal,
                        position,
                        long,
                        short,
                    })
                    .await;
            }
            // The portal heuristic is worth its cost only if it knows exactly where the links are.
            if (landmarks.is_some() || !groups.is_exact())
                && let Some(distance) = groups.distance_heuristic(view, metric, goal)
            {
                return cell_search
                    .toward(AnyEnd::new(ends, move |node| distance.estimate(node)))
                    .await;
            }
        }
        let mut portals = None;
        if options.is_auto() && self.is_surrounded_by(start, ends) {
            cell_search.open_list = OpenListKind::dijkstra(expander.cheapest_step());
            cell_search.alt = None;
        } else {
            portals = Some(PortalHeuristic::new(
                view,
                groups,
                goals(),
                metric,
                cell_search.search,
            ));
        }
        cell_search
            .toward(AnyEnd::new(ends, |node| {
                portals.as_ref().map_or(0, |portals| portals.estimate(node))
            }))
            .await
    }
}

/// A search cell by cell that lacks only its target.
struct CellSearch<'a> {
    search: &'a mut Search,
    options: SearchOptions<'a>,
    lattice: Lattice,
    open_list: OpenListKind,
    starts: &'a [End],
    expander: GridExpander<'a>,
    alt: Option<AltHeuristic<'a>>,
}

impl CellSearch<'_> {
    async fn toward(mut self, target: impl Target) -> Result<Node, PathError> {
        let Self {
            search,
            options,
            starts,
            ..
        } = self;
        search.reset(self.lattice.nodes(), self.open_list);
        if self.alt.is_none() {
            return options
                .run_from_any(search, starts, &mut self.expander, &target)
                .await;
        }
        let target = WithLandmarks {
            target,
            alt: self.alt,
            scale: SameUnit,
            // The neighbours' own neighbours are the next to be estimated.
            prefetch_offsets: DIRECTIONS.map(|step| self.lattice.offset(step * 2)),
        };
        options
            .run_from_any(search, starts, &mut self.expander, &target)
            .await
    }
}
