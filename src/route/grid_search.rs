//! Choosing and running the method that finds a route on a grid.

use bevy::prelude::*;

use super::{
    Method, NavPath, PathError,
    board::{Board, End},
    grid_board::GridBoard,
    grid_route::Trail,
    searching::{AnyEnd, Approach, end_on},
};
use crate::{
    accel::{Beacons, JumpSearch, Metric, bend_between, is_line_clear},
    map::{CELL_COST, Lattice, Steps},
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

impl GridBoard<'_> {
    #[inline]
    pub async fn best_method(
        &self,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        let (lattice, view) = (self.lattice(), &self.fast.view);
        let finish = |trail: Trail, end: End| {
            trail.into_path(
                self.ground,
                start.point,
                end.point,
                approach.settings.smooth,
            )
        };
        let plain = self
            .fast
            .plain()
            .filter(|_| approach.is_auto() && self.patch.is_empty());
        let place = |node| lattice.cell(node).into();
        if let (Some(planes), &[end]) = (plain, ends) {
            let (from, to) = (lattice.position(start.node), lattice.position(end.node));
            if is_line_clear(view, from, to) {
                let mut path = finish(
                    Trail::of_turns(view, [to, bend_between(from, to), from]),
                    end,
                );
                path.method = Method::StraightLine;
                return Ok((path, 0));
            }
            // Among scattered walls a greedy A* is quicker, if the caller allows one.
            if approach.settings.weight <= 1.0 || !planes.is_noisy() {
                let mut search = self.workshop().searches.lease();
                search.reset(lattice.nodes(), Order::EXACT);
                let jumps = JumpSearch::new(view, planes, end.node);
                approach
                    .run(&mut search, start.node, &mut { jumps }, &jumps)
                    .await?;
                let mut later = to;
                let turns = search.ancestry(end.node).flat_map(|node| {
                    let here = lattice.position(node);
                    [
                        bend_between(here, std::mem::replace(&mut later, here)),
                        here,
                    ]
                });
                let path = finish(Trail::of_turns(view, turns), end);
                return Ok((path.found_by(Method::JumpPoints, &search, place), 0));
            }
        }
        let mut search = self.workshop().searches.lease();
        // Boxed, so that the quick methods above do not pay for this one's state.
        let goal = Box::pin(self.step_by_step(&mut search, start.node, ends, approach)).await?;
        let hops = std::iter::successors(
            Some((goal, self.parent(&search, goal))),
            |&(_, (parent, _))| Some((parent, self.parent(&search, parent))),
        );
        let hops = hops.take_while(|&(node, (parent, _))| parent != node);
        let trail = Trail::of_hops(self.ground, &view.crossings, start.node, hops);
        let end = end_on(ends, goal);
        Ok((
            finish(trail, ends[end]).found_by(approach.method(), &search, place),
            end,
        ))
    }

    async fn step_by_step(
        &self,
        search: &mut Search,
        start: Node,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<Node, PathError> {
        let (lattice, view, settings) = (*self.lattice(), &self.fast.view, approach.settings);
        let mut steps = Steps::new(view, &self.patch, false);
        if approach.custom.is_some() {
            search.reset(lattice.nodes(), Order::of(settings, None));
            let position = |node| self.position(node);
            return approach
                .run_custom(search, start, &mut steps, ends, position, CELL_COST as f64)
                .await;
        }
        let mut order = Order::of(settings, Some(steps.cheapest_step()));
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
        let metric = Metric::new(settings.heuristic, view.movement, steps.least_rate());
        let is_simple = !view.movement.layout.is_hex() && view.crossings.forward.is_empty();
        if let (Metric::Steps { long, short }, &[end], true) = (metric, ends, is_simple) {
            let position = lattice.position(end.node);
            let target = OneCell {
                lattice,
                goal: end.node,
                position,
                long,
                short,
            };
            search.reset(lattice.nodes(), order);
            return approach.run(search, start, &mut steps, &target).await;
        }
        let goals = ends.iter().map(|end| end.node);
        let beacons = Beacons::new(view, &self.fast.link_groups, goals, metric, search);
        search.reset(lattice.nodes(), order);
        approach
            .run(
                search,
                start,
                &mut steps,
                &AnyEnd::new(ends, |node| beacons.estimate(node)),
            )
            .await
    }
}
