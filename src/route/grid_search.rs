//! Choosing and running the method that finds a route on a grid.

use std::num::NonZero;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    Method, NavPath, PathError,
    board::{Board, End},
    grid_board::GridBoard,
    grid_route::Trail,
    searching::{AnyEnd, Approach, end_on},
};
use crate::{
    accel::{
        Beacons, Bounds, CornerLabels, FastGrid, JumpSearch, Kind, Landmarks, Metric, is_line_clear,
    },
    map::{CELL_COST, Drift, Lattice, Steps},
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
struct Sharpened<'a, T>(T, Bounds<'a>);

impl<T: Target> Target for Sharpened<'_, T> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        self.0.is_goal(node)
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        self.0.estimate(node).max(self.1.estimate(node))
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
        let mut landmarks = None;
        match self.index(approach) {
            Some((Kind::Labels(labels), basis, is_same)) => {
                if let Some(found) = self.look_up(labels, basis, is_same, start, ends, approach) {
                    return Ok(found);
                }
            }
            Some((Kind::Landmarks(index), ..)) => landmarks = Some(index),
            None => {}
        }
        let (lattice, view) = (self.lattice(), &self.fast.view);
        let plain = self
            .fast
            .plain()
            .filter(|_| approach.is_auto() && self.patch.is_empty());
        if let (Some(planes), &[end]) = (plain, ends) {
            let line = [start, end].map(|end| lattice.position(end.node));
            if is_line_clear(view, planes, line[0], line[1]) {
                let mut path = self.path_through(line.into_iter(), start, end, approach);
                path.method = Method::StraightLine;
                return Ok((path, 0));
            }
            // Among scattered walls, jumps are no match for a well-guided or a greedy A*.
            if !planes.is_noisy() || landmarks.is_none() && approach.settings.weight <= 1.0 {
                let mut search = self.workshop().searches.lease();
                search.reset(lattice.nodes(), Order::EXACT);
                let jumps = JumpSearch::new(view, planes, end.node);
                approach
                    .run(&mut search, start.node, &mut { jumps }, &jumps)
                    .await?;
                let turns: SmallVec<[_; 128]> = search
                    .ancestry(end.node)
                    .map(|node| lattice.position(node))
                    .collect();
                let path = self.path_through(turns.iter().rev().copied(), start, end, approach);
                return Ok((
                    path.found_by(Method::JumpPoints, &search, |node| {
                        lattice.cell(node).into()
                    }),
                    0,
                ));
            }
        }
        // Boxed, so that the quick methods above do not pay for this one's state.
        Box::pin(self.step_by_step(start, ends, approach, landmarks)).await
    }

    /// An index that holds for this traveller, its basis, and whether that is the same as its map.
    #[inline]
    fn index(&self, approach: Approach) -> Option<(&Kind<CornerLabels>, &FastGrid, bool)> {
        let (index, is_same) = approach.takes_index().then(|| self.held.index())??;
        let is_cheaper = |(node, &rate)| {
            Drift::of(
                NonZero::new(index.basis.view.rate(node)),
                NonZero::new(rate),
            ) == Drift::Cheaper
        };
        let holds = self.patch.is_empty() || !self.ground.overrides.iter().any(is_cheaper);
        holds.then(|| (&index.data, &*index.basis, is_same && self.patch.is_empty()))
    }

    /// The cheapest route on the basis is the cheapest now, if it still costs the same.
    #[inline]
    fn look_up(
        &self,
        labels: &CornerLabels,
        basis: &FastGrid,
        is_same: bool,
        start: End,
        ends: &[End],
        approach: Approach,
    ) -> Option<(NavPath, usize)> {
        let mut join = self.workshop().joins.lease();
        let (end, bends, is_line) = labels.route(
            basis,
            start.node,
            ends.iter().map(|end| end.node),
            &mut join,
        )?;
        if !is_same {
            let steps = Steps::new(&self.fast.view, &self.patch, false);
            bends
                .windows(2)
                .all(|run| steps.is_run_at(basis.view.rates.0, run[0], run[1]))
                .then_some(())?;
        }
        let mut path = self.finish(
            Trail::of_bends(&basis.view, bends),
            start,
            ends[end],
            approach,
        );
        path.method = if is_line {
            Method::StraightLine
        } else {
            Method::HubLabels
        };
        Some((path, end))
    }

    fn path_through(
        &self,
        turns: impl ExactSizeIterator<Item = UVec2>,
        start: End,
        end: End,
        approach: Approach,
    ) -> NavPath {
        let mut join = self.workshop().joins.lease();
        self.finish(
            Trail::of_bends(&self.fast.view, join.bends.through(turns)),
            start,
            end,
            approach,
        )
    }

    #[inline]
    fn finish(&self, trail: Trail, start: End, end: End, approach: Approach) -> NavPath {
        trail.into_path(
            self.ground,
            start.point,
            end.point,
            approach.settings.smooth,
        )
    }

    async fn step_by_step(
        &self,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
        landmarks: Option<&Landmarks>,
    ) -> Result<(NavPath, usize), PathError> {
        let mut search = self.workshop().searches.lease();
        let goal = self
            .explore(&mut search, start.node, ends, approach, landmarks)
            .await?;
        let hop = |node| (node, self.parent(&search, node));
        let hops = std::iter::successors(Some(hop(goal)), |&(_, (parent, _))| Some(hop(parent)));
        let hops = hops.take_while(|&(node, (parent, _))| parent != node);
        let trail = Trail::of_hops(self.ground, &self.fast.view.crossings, start.node, hops);
        let end = end_on(ends, goal);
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
    ) -> Result<Node, PathError> {
        let (lattice, view) = (*self.lattice(), &self.fast.view);
        let mut steps = Steps::new(view, &self.patch, false);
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
        let goals = || ends.iter().map(|end| end.node);
        let bounds = landmarks.map(|landmarks| landmarks.toward(goals()));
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
            return match bounds {
                Some(bounds) => {
                    approach
                        .run(search, start, &mut steps, &Sharpened(target, bounds))
                        .await
                }
                None => approach.run(search, start, &mut steps, &target).await,
            };
        }
        let beacons = Beacons::new(view, &self.fast.link_groups, goals(), metric, search);
        let estimate = |node| {
            beacons
                .estimate(node)
                .max(bounds.as_ref().map_or(0, |bounds| bounds.estimate(node)))
        };
        search.reset(lattice.nodes(), order);
        approach
            .run(search, start, &mut steps, &AnyEnd::new(ends, estimate))
            .await
    }
}
