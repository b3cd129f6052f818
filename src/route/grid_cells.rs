//! Searching a grid cell by cell, under the best estimate that it allows.

use bevy::prelude::*;

use super::{
    Method, NavPath, PathError,
    board::{Board, End},
    grid_board::GridBoard,
    grid_route::Trail,
    searching::{AnyEnd, Approach, end_on},
};
use crate::{
    accel::{Beacons, Bounds, Landmarks, Metric},
    map::{CELL_COST, DIRECTIONS, Lattice, Steps},
    search::{Cost, Node, Order, Search, Target},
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
struct Sharpened<'a, T> {
    target: T,
    bounds: Bounds<'a>,
    /// The offsets of the nodes two steps away, whose rows the next expansions will read.
    ahead: [i32; 8],
}

impl<T: Target> Target for Sharpened<'_, T> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.target.is_goal(node)
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        self.target.estimate(node).max(self.bounds.estimate(node))
    }

    #[inline(always)]
    fn anticipate(&self, node: Node) {
        for offset in self.ahead {
            self.bounds.fetch(node.wrapping_add_signed(offset));
        }
    }
}

impl GridBoard<'_> {
    pub async fn step_by_step(
        &self,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
        landmarks: Option<&Landmarks>,
    ) -> Result<(NavPath, usize), PathError> {
        let mut search = self.workshop().searches.lease();
        // Beacons, which links may need, lead only forward.
        let (crossings, goal) = (&self.fast.view.crossings, ends[0].node);
        let backward = ends.len() == 1
            && crossings.forward.is_empty()
            && landmarks.is_some_and(|landmarks| landmarks.favours_backward(start.node, goal));
        let (from, to) = if backward {
            (goal, &[start][..])
        } else {
            (start.node, ends)
        };
        let met = self
            .explore(&mut search, from, to, approach, landmarks, backward)
            .await?;
        let hop = |node| (node, self.parent(&search, node));
        let hops = std::iter::successors(Some(hop(met)), |&(_, (parent, _))| Some(hop(parent)));
        let hops = hops.take_while(|&(node, (parent, _))| parent != node);
        let (trail, end) = if backward {
            let hops: Vec<_> = hops
                .map(|(node, (next, is_step))| (next, (node, is_step)))
                .collect();
            (
                Trail::of_hops(self.ground, crossings, start.node, hops.into_iter().rev()),
                0,
            )
        } else {
            (
                Trail::of_hops(self.ground, crossings, start.node, hops),
                end_on(ends, met),
            )
        };
        let method = landmarks.map_or(approach.method(), |_| Method::Landmarks);
        let path = self.finish(trail, start, ends[end], approach);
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
        approach: Approach<'_>,
        landmarks: Option<&Landmarks>,
        backward: bool,
    ) -> Result<Node, PathError> {
        let (lattice, view) = (*self.lattice(), &self.fast.view);
        let mut steps = Steps::new(view, &self.patch, backward);
        if approach.custom.is_some() {
            search.reset(lattice.nodes(), Order::of(approach.settings, None));
            let position = |node| self.position(node);
            return approach
                .run_custom(search, start, &mut steps, ends, position, CELL_COST as f64)
                .await;
        }
        let settings = landmarks.map_or(*approach.settings, |landmarks| {
            approach.under(landmarks, steps.cheapest_edge())
        });
        let mut order = Order::of(&settings, Some(steps.cheapest_step()));
        if let Order::Rough { weight, .. } = order
            && weight > 0.0
            && self.nav.can_overestimate(settings.heuristic)
        {
            // Reopening nodes would cost much, and could not make the route the cheapest.
            order = Order::Sorted {
                weight,
                reopen: false,
            };
        }
        if matches!(order, Order::Rough { .. }) {
            steps = steps.canonical();
        }
        let goals = || ends.iter().map(|end| end.node);
        let metric = Metric::new(settings.heuristic, view.movement, steps.least_rate());
        let groups = &self.fast.link_groups;
        let mut run = Run {
            search,
            approach,
            lattice,
            order,
            start,
            steps,
            bounds: landmarks.map(|landmarks| landmarks.bounds(goals(), backward)),
        };
        if let &[End { node: goal, .. }] = ends {
            if let Metric::Steps { long, short } = metric
                && !view.movement.layout.is_hex()
                && view.crossings.forward.is_empty()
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
        let mut beacons = None;
        if approach.is_auto() && self.is_among(start, ends) {
            (run.order, run.bounds) = (Order::flood(steps.cheapest_step()), None);
        } else {
            beacons = Some(Beacons::new(view, groups, goals(), metric, run.search));
        }
        run.toward(AnyEnd::new(ends, |node| {
            beacons.as_ref().map_or(0, |beacons| beacons.estimate(node))
        }))
        .await
    }
}

/// A search cell by cell that lacks only its target.
struct Run<'a> {
    search: &'a mut Search,
    approach: Approach<'a>,
    lattice: Lattice,
    order: Order,
    start: Node,
    steps: Steps<'a>,
    bounds: Option<Bounds<'a>>,
}

impl Run<'_> {
    async fn toward(mut self, target: impl Target) -> Result<Node, PathError> {
        let (search, steps) = (self.search, &mut self.steps);
        search.reset(self.lattice.nodes(), self.order);
        let ahead = DIRECTIONS.map(|step| self.lattice.offset(step * 2));
        match self.bounds {
            Some(bounds) => {
                self.approach
                    .run(
                        search,
                        self.start,
                        steps,
                        &Sharpened {
                            target,
                            bounds,
                            ahead,
                        },
                    )
                    .await
            }
            None => self.approach.run(search, self.start, steps, &target).await,
        }
    }
}
