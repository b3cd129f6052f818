//! The graph of corners as a reduction, for hub labels to be built on.

use bevy::prelude::*;

use super::{graph::Corners, ring::Located};
use crate::{
    grid::{cached::CachedGrid, moves::Move, view::GridView},
    index::{Adjacency, EdgeLists, Entrance, HubLabels, PathKind, QueryEnds, Reduction, Side},
    search::{Cost, Node},
    task::yield_now,
};

/// Each batch is one goal. A corner's name is the view's node.
pub(crate) struct CornerGraph {
    corners: Corners,
    /// Costs in the network are counted in this.
    unit: Cost,
}

#[derive(Default)]
pub(crate) struct CornerScratch {
    /// Where a path turns, each with whether a link leads there.
    turns: Vec<(Located, bool)>,
    stops: Vec<Node>,
    moves: Vec<Move>,
}

#[inline]
fn ends(batch: &QueryEnds<CachedGrid>) -> [Located; 2] {
    [batch.start, batch.goals[0]].map(|node| Located::new(&batch.view.view, node))
}

impl CornerGraph {
    /// Whether the cheapest way from one turn to the next is a link, and not a line.
    #[inline]
    fn is_link(&self, view: &GridView, from: Located, to: Located) -> bool {
        let ring = &self.corners.ring;
        let link = view.link_edges.between(from.cursor.node, to.cursor.node);
        link.is_some_and(|link| {
            let is_cheaper = |line: Cost| link.cost < line * self.unit;
            ring.distance(from, to).is_none_or(is_cheaper) || !ring.is_clear(view, from, to)
        })
    }

    /// Whether one line can replace the two that meet at `by`.
    #[inline]
    fn can_skip(&self, view: &GridView, [from, by, to]: [Located; 3]) -> bool {
        let ring = &self.corners.ring;
        let both = ring.distance(from, by).zip(ring.distance(by, to));
        both.is_some_and(|(first, second)| Some(first + second) == ring.distance(from, to))
            && {
                // What makes a path turn is usually beside the turn.
                let turn = ring.steps_apart(from, by);
                !(turn - 1..=turn).any(|steps| ring.is_blocked_after(view, from, to, steps))
            }
            && ring.is_clear(view, from, to)
    }
}

impl Reduction for CornerGraph {
    type View = CachedGrid;
    type Scratch = CornerScratch;
    /// The position of the one jump point that the path turns at, or else of the goal.
    type Direct = UVec2;
    type Steps<'a> = &'a [Move];

    async fn of(cached: &CachedGrid, budget: usize) -> Option<Self> {
        let view = &cached.view;
        if !view.has_uniform_steps() {
            return None;
        }
        let is_affordable = |corners, bytes| {
            (budget.checked_sub(bytes)).is_some_and(|left| HubLabels::may_fit(corners, left))
        };
        let unit = view.cost_unit();
        let corners = Corners::of(view, unit, is_affordable).await?;
        Some(Self { corners, unit })
    }

    async fn network(&self, cached: &CachedGrid) -> EdgeLists {
        let (view, corners) = (&cached.view, &self.corners);
        let (mut edges, mut found) = (Adjacency::default(), Vec::new());
        for nodes in corners.nodes.chunks(16) {
            for &node in nodes {
                let origin = Located::new(view, node).cursor;
                corners.reached_from(origin, |corner, cost| found.push((corner, cost)));
                for link in view.link_edges.forward.get(node).into_iter().flatten() {
                    found.extend(
                        corners
                            .number(link.to)
                            .map(|to| (to, link.cost / self.unit)),
                    );
                }
                edges.push(found.drain(..));
            }
            yield_now().await;
        }
        EdgeLists::of(edges, view.is_symmetric()).await
    }

    fn name(&self, corner: Node) -> u32 {
        self.corners.nodes[corner as usize]
    }

    async fn tune(&mut self, cached: &CachedGrid, labels: &mut HubLabels, _: usize) -> bool {
        let (view, links) = (&cached.view, &cached.view.link_edges);
        // A path along a jagged wall passes many corners that it does not turn at. A hub's tree is
        // followed in both directions.
        let is_passed_anyway = |nodes: [Node; 3]| {
            let [from, by, to] = nodes.map(|node| Located::new(view, node));
            links
                .forward
                .get(nodes[1])
                .or(links.backward.get(nodes[1]))
                .is_none()
                && self.can_skip(view, [from, by, to])
                && self.corners.ring.is_clear(view, to, from)
        };
        labels.shorten(is_passed_anyway).await;
        self.corners.stop_at_jump_points(view).await;
        // Paths on a grid are exact, so rounded labels are of no use.
        labels.error() == 0
    }

    fn bytes(&self) -> usize {
        self.corners.bytes()
    }

    fn connects_goals_singly(&self) -> bool {
        true
    }

    /// A link may cost less than the distance that it covers.
    #[inline]
    fn lower_bound(&self, batch: &QueryEnds<CachedGrid>) -> Cost {
        let [from, to] = ends(batch);
        let is_linkless = batch.view.view.link_edges.forward.is_empty();
        (self.corners.ring.distance(from, to).filter(|_| is_linkless)).unwrap_or(0)
    }

    #[inline]
    fn is_straight(&self, batch: &QueryEnds<CachedGrid>) -> bool {
        let (view, [from, to]) = (&batch.view.view, ends(batch));
        view.link_edges.forward.is_empty() && self.corners.ring.is_clear(view, from, to)
    }

    fn connect(
        &self,
        batch: &QueryEnds<CachedGrid>,
        side: Side,
        _: &mut CornerScratch,
        entrances: &mut Vec<Entrance>,
    ) {
        let end = ends(batch)[usize::from(side == Side::Goals)].cursor;
        match self.corners.number(end.node) {
            Some(corner) => entrances.push((corner, 0)),
            None => (self.corners).jump_points(end, |corner, cost| entrances.push((corner, cost))),
        }
    }

    /// A canonical line passes no jump point, and one from the goal may lead to one of the start's.
    fn direct(
        &self,
        batch: &QueryEnds<CachedGrid>,
        starts: &[Entrance],
        mut best_cost: Cost,
        _: &CornerScratch,
    ) -> Option<(Cost, UVec2)> {
        let (view, corners, [from, to]) = (&batch.view.view, &self.corners, ends(batch));
        let line = corners
            .ring
            .distance(from, to)
            .filter(|&cost| cost <= best_cost);
        let is_clear = || {
            // Without links, the straight line has been tried.
            corners.is_canonical_clear(from, to)
                || !view.link_edges.forward.is_empty() && corners.ring.is_clear(view, from, to)
        };
        if let Some(cost) = line.filter(|_| is_clear()) {
            return Some((cost, view.lattice.position(to.cursor.node)));
        }
        let mut best = None;
        for &(corner, cost) in starts {
            let turn = Located::new(view, corners.nodes[corner as usize]);
            if let Some(rest) = corners.ring.distance(turn, to)
                && cost + rest < best_cost
                && corners.is_canonical_clear(to, turn)
            {
                best_cost = cost + rest;
                best = Some((best_cost, view.lattice.position(turn.cursor.node)));
            }
        }
        best
    }

    fn unpack<'a>(
        &self,
        batch: &QueryEnds<CachedGrid>,
        kind: PathKind<UVec2>,
        nodes: &mut Vec<u32>,
        CornerScratch {
            turns,
            stops,
            moves,
        }: &'a mut CornerScratch,
    ) -> (usize, &'a [Move]) {
        let (view, corners, [start, goal]) = (&batch.view.view, &self.corners, ends(batch));
        if let PathKind::Direct(turn) = kind {
            nodes.push(view.lattice.node_at(turn));
        }
        stops.clear();
        if let (Some(&first), Some(&last)) = (nodes.first(), nodes.last()) {
            let [first, last] = [first, last].map(|node| Located::new(view, node));
            if !corners.ring.is_clear(view, start, first) {
                corners.add_hugging_bends(view, start, first, stops);
            }
            stops.append(nodes);
            if !corners.ring.is_clear(view, last, goal) {
                corners.add_hugging_bends(view, goal, last, nodes);
                stops.extend(nodes.iter().rev());
            }
        }
        turns.clear();
        turns.push((start, false));
        for next in stops
            .iter()
            .map(|&node| Located::new(view, node))
            .chain([goal])
        {
            let is_link = self.is_link(view, turns[turns.len() - 1].0, next);
            // String pulling: a turn that the next can do without is dropped.
            while let [.., (before, _), (last, false)] = turns[..]
                && !is_link
                && self.can_skip(view, [before, last, next])
            {
                turns.pop();
            }
            turns.push((next, is_link));
        }
        moves.clear();
        for &[(from, _), (to, is_link)] in turns.array_windows() {
            if is_link {
                moves.push(Move::Link(to.cursor.node));
            } else {
                let steps = self.corners.ring.steps_between(from, to);
                moves.extend(steps.map(|(_, direction)| Move::Step(direction)));
            }
        }
        (0, moves)
    }
}
