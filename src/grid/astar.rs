//! Searching a grid cell by cell, under the best estimate that it allows.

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
    index::{AltHeuristic, Landmarks},
    model::{Method, NavPath, PathError},
    plan::{AnyEnd, End, Planner, SearchOptions, end_on},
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

/// A target whose estimate is raised to what landmarks allow.
struct WithLandmarks<'a, T> {
    target: T,
    bounds: AltHeuristic<'a>,
    /// The offsets of the nodes two steps away, whose rows the next expansions will read.
    ahead: [i32; 8],
}

impl<T: Target> Target for WithLandmarks<'_, T> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.target.is_goal(node)
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        self.target.estimate(node).max(self.bounds.estimate(node))
    }

    #[inline(always)]
    fn prefetch(&self, node: Node) {
        for offset in self.ahead {
            self.bounds.fetch(node.wrapping_add_signed(offset));
        }
    }
}

impl GridPlanner<'_> {
    pub async fn astar(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
        landmarks: Option<&Landmarks>,
    ) -> Result<(NavPath, usize), PathError> {
        let mut search = self.cache().searches.lease();
        // Beacons, which links may need, lead only forward.
        let (link_edges, goal) = (&self.cached.view.link_edges, ends[0].node);
        let backward = ends.len() == 1
            && link_edges.forward.is_empty()
            && landmarks.is_some_and(|landmarks| landmarks.favours_backward(start.node, goal));
        let (from, to) = if backward {
            (goal, &[start][..])
        } else {
            (start.node, ends)
        };
        let met = self
            .explore(&mut search, from, to, options, landmarks, backward)
            .await?;
        let hop = |node| (node, self.parent(&search, node));
        let hops = std::iter::successors(Some(hop(met)), |&(_, (parent, _))| Some(hop(parent)));
        let hops = hops.take_while(|&(node, (parent, _))| parent != node);
        let (cell_path, end) = if backward {
            let hops: Vec<_> = hops
                .map(|(node, (next, is_step))| (next, (node, is_step)))
                .collect();
            (
                CellPath::of_hops(self.surface, link_edges, start.node, hops.into_iter().rev()),
                0,
            )
        } else {
            (
                CellPath::of_hops(self.surface, link_edges, start.node, hops),
                end_on(ends, met),
            )
        };
        let method = landmarks.map_or(options.method(), |_| Method::Landmarks);
        let path = self.finish(cell_path, start, ends[end], options);
        Ok((
            path.found_by(method, &search, |node| self.lattice().cell(node).into()),
            end,
        ))
    }

    async fn explore(
        &self,
        search: &mut Search,
        start: Node,
        ends: &[End],
        options: SearchOptions<'_>,
        landmarks: Option<&Landmarks>,
        backward: bool,
    ) -> Result<Node, PathError> {
        let (lattice, view) = (*self.lattice(), &self.cached.view);
        let mut steps = GridExpander::new(view, &self.patch, backward);
        if options.custom.is_some() {
            search.reset(lattice.nodes(), OpenListKind::of(options.settings, None));
            let position = |node| self.position(node);
            return options
                .run_custom(search, start, &mut steps, ends, position, COST_UNIT as f64)
                .await;
        }
        let settings = landmarks.map_or(*options.settings, |landmarks| {
            options.under(landmarks, steps.cheapest_edge())
        });
        let mut open_list_kind = OpenListKind::of(&settings, Some(steps.cheapest_step()));
        if let OpenListKind::Buckets { weight, .. } = open_list_kind
            && weight > 0.0
            && self.nav.can_overestimate(settings.heuristic)
        {
            // Reopening nodes would cost much, and could not make the route the cheapest.
            open_list_kind = OpenListKind::Heap {
                weight,
                reopen: false,
            };
        }
        if matches!(open_list_kind, OpenListKind::Buckets { .. }) {
            steps = steps.canonical();
        }
        let goals = || ends.iter().map(|end| end.node);
        let metric = Metric::new(settings.heuristic, view.movement, steps.min_cell_cost());
        let groups = &self.cached.link_groups;
        let mut run = Run {
            search,
            options,
            lattice,
            open_list_kind,
            start,
            steps,
            bounds: landmarks.map(|landmarks| landmarks.bounds(goals(), backward)),
        };
        if let &[End { node: goal, .. }] = ends {
            if let Metric::Steps { long, short } = metric
                && !view.movement.layout.is_hex()
                && view.link_edges.forward.is_empty()
            {
                let position = lattice.position(goal);
                return run
                    .toward(OneCell {
                        lattice,
                        goal,
                        position,
                        long,
                        short,
                    })
                    .await;
            }
            // Beacons repay their cost only where they know exactly where the links are.
            if (landmarks.is_some() || !groups.is_exact())
                && let Some(direct) = groups.direct(view, metric, goal)
            {
                return run
                    .toward(AnyEnd::new(ends, move |node| direct.estimate(node)))
                    .await;
            }
        }
        let mut portals = None;
        if options.is_auto() && self.is_among(start, ends) {
            (run.open_list_kind, run.bounds) =
                (OpenListKind::dijkstra(steps.cheapest_step()), None);
        } else {
            portals = Some(PortalHeuristic::new(
                view,
                groups,
                goals(),
                metric,
                run.search,
            ));
        }
        run.toward(AnyEnd::new(ends, |node| {
            portals.as_ref().map_or(0, |portals| portals.estimate(node))
        }))
        .await
    }
}

/// A search cell by cell that lacks only its target.
struct Run<'a> {
    search: &'a mut Search,
    options: SearchOptions<'a>,
    lattice: Lattice,
    open_list_kind: OpenListKind,
    start: Node,
    steps: GridExpander<'a>,
    bounds: Option<AltHeuristic<'a>>,
}

impl Run<'_> {
    async fn toward(mut self, target: impl Target) -> Result<Node, PathError> {
        let (search, steps) = (self.search, &mut self.steps);
        search.reset(self.lattice.nodes(), self.open_list_kind);
        let ahead = DIRECTIONS.map(|step| self.lattice.offset(step * 2));
        match self.bounds {
            Some(bounds) => {
                self.options
                    .run(
                        search,
                        self.start,
                        steps,
                        &WithLandmarks {
                            target,
                            bounds,
                            ahead,
                        },
                    )
                    .await
            }
            None => self.options.run(search, self.start, steps, &target).await,
        }
    }
}
