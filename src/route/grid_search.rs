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
    accel::{Beacons, Bounds, CornerLabels, FastGrid, Kind, Landmarks, Metric},
    map::{CELL_COST, DIRECTIONS, Drift, Lattice, Steps},
    search::{Cost, Node, Order, Search, Target},
};

/// With more ends than this round the start, a flood meets one before anything cleverer has begun.
const MANY_ENDS: usize = 64;

/// Each end is a look-up of its own, and they cannot be paused.
const MOST_LOOKED_UP: usize = 512;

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
        if let Some(planes) = self.planes_with_halts(start, ends, approach) {
            // Boxed, so that other questions do not pay for its state.
            let search = self.jump_between_halts(planes, landmarks, start, ends, approach);
            return Box::pin(search).await;
        }
        let plain = self
            .fast
            .plain()
            .filter(|_| approach.is_auto() && self.patch.is_empty());
        if let Some(planes) = plain
            && let Some(found) = self
                .jump_to_nearest(planes, landmarks, start, ends, approach)
                .await?
        {
            return Ok(found);
        }
        // Boxed, so that the quick methods above do not pay for this one's state.
        Box::pin(self.step_by_step(start, ends, approach, landmarks)).await
    }

    /// An index that holds for this traveller, its basis, and whether that is the same as its map.
    #[inline]
    fn index(&self, approach: Approach) -> Option<(&Kind<CornerLabels>, &FastGrid, bool)> {
        let (index, is_same) = approach.takes_index().then(|| self.held.index())??;
        let is_cheaper =
            |(node, &rate)| Drift::of_rate(index.basis.view.rate(node), rate) == Drift::Cheaper;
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
        if ends.len() > MOST_LOOKED_UP || ends.len() > MANY_ENDS && self.is_among(start.node, ends)
        {
            return None;
        }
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

    #[inline]
    pub fn finish(&self, trail: Trail, start: End, end: End, approach: Approach) -> NavPath {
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
            bounds: landmarks.map(|landmarks| landmarks.toward(goals())),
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

    /// Whether so many ends lie round the start that an estimate to a few boxes of them says nothing.
    fn is_among(&self, start: Node, ends: &[End]) -> bool {
        ends.len() > MANY_ENDS && {
            let bounds = self.bounds_of(ends);
            let around = bounds.inflate(bounds.size().min_element() as i32 / 4);
            around.contains(self.lattice().position(start))
        }
    }

    pub fn bounds_of(&self, ends: &[End]) -> URect {
        let positions = ends.iter().map(|end| self.lattice().position(end.node));
        positions.fold(URect::EMPTY, |bounds, position| {
            bounds.union_point(position)
        })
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
