//! Choosing and running the method that finds a route on a waypoint graph.

use bevy::prelude::*;

use super::{
    Method, NavPath, PathError,
    board::{Board, End},
    graph_board::GraphBoard,
    path::{Leg, Stop},
    searching::{AnyEnd, Approach, end_on},
};
use crate::{
    accel::{FastGraph, Kind, Landmarks, Reply, RoadLabels},
    map::{Arcs, Layout, WaypointId},
    search::{Cost, Heuristic, Node, Order, Search},
};

/// With more ends than this, the estimate is to the box round them all.
const ENDS_TOLD_APART: usize = 8;

impl GraphBoard<'_> {
    pub async fn best_method(
        &self,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        let index =
            (approach.takes_index() && !self.roads.may_undercut()).then(|| self.held.index());
        let mut landmarks = None;
        match index
            .flatten()
            .map(|(index, is_same)| (&index.data, &*index.basis, is_same))
        {
            Some((Kind::Labels(labels), basis, is_same)) => {
                if let Some(found) = self.look_up(labels, basis, is_same, start, ends)? {
                    return Ok(found);
                }
            }
            Some((Kind::Landmarks(index), basis, _)) => {
                landmarks = Some((index, basis.view.unit([])))
            }
            None => {}
        }
        let mut search = self.workshop().searches.lease();
        let goal =
            Box::pin(self.explore(&mut search, start.node, ends, approach, landmarks)).await?;
        let hops = search.ancestry(goal).zip(search.ancestry(goal).skip(1));
        let mut hops: Vec<_> = hops
            .map(|(to, from)| (to, self.cost(from, to).expect("a search follows edges")))
            .collect();
        hops.reverse();
        let end = end_on(ends, goal);
        let method = landmarks.map_or(approach.method(), |_| Method::Landmarks);
        let path = self.path(start, &hops, ends[end]);
        Ok((
            path.found_by(method, &search, |node| self.roads.graph.id(node).into()),
            end,
        ))
    }

    #[inline]
    fn cost(&self, from: Node, to: Node) -> Option<f32> {
        match self.roads.special.get(from) {
            Some(()) => self.roads.cost(from, to),
            None => self.fast.view.cost(from, to),
        }
    }

    fn path(&self, start: End, hops: &[(Node, f32)], end: End) -> NavPath {
        let waypoints = &self.fast.view.waypoints[..];
        path_along(start.node, hops, [start.point, end.point], |node| {
            waypoints[node as usize]
        })
    }

    /// The cheapest route on the basis is the cheapest now, if it still costs the same.
    fn look_up(
        &self,
        labels: &RoadLabels,
        basis: &FastGraph,
        is_same: bool,
        start: End,
        ends: &[End],
    ) -> Result<Option<(NavPath, usize)>, PathError> {
        let workshop = self.workshop();
        let (mut join, mut up, mut down) = (
            workshop.joins.lease(),
            workshop.searches.lease(),
            workshop.searches.lease(),
        );
        let goals = ends.iter().map(|end| end.node);
        let end = match labels.route(
            &basis.view,
            start.node,
            goals,
            &mut join,
            [&mut up, &mut down],
        ) {
            Reply::Found(end) => end,
            Reply::Unreachable => return Err(PathError::Unreachable),
            Reply::Unsure => return Ok(None),
        };
        let mut at = start.node;
        let holds = is_same && self.roads.special.is_empty()
            || join
                .hops
                .iter()
                .all(|&(to, cost)| self.cost(std::mem::replace(&mut at, to), to) == Some(cost));
        Ok(holds.then(|| {
            let mut path = self.path(start, &join.hops, ends[end]);
            path.method = Method::HubLabels;
            (path, end)
        }))
    }

    /// Landmarks come with the number of their units in a cost of 1.
    async fn explore(
        &self,
        search: &mut Search,
        start: Node,
        ends: &[End],
        approach: Approach<'_>,
        landmarks: Option<(&Landmarks, f32)>,
    ) -> Result<Node, PathError> {
        let view = &self.fast.view;
        let mut arcs = Arcs::new(view, self.roads, false);
        let position = |node| view.position(node);
        let settings = landmarks.map_or(*approach.settings, |(landmarks, _)| {
            approach.under(landmarks, 0)
        });
        let mut order = Order::of(&settings, None);
        if approach.custom.is_some() {
            search.reset(view.nodes(), order);
            let unit = arcs.unit.into();
            return approach
                .run_custom(search, start, &mut arcs, ends, position, unit)
                .await;
        }
        let is_manhattan = settings.heuristic == Heuristic::Manhattan;
        if let Order::Sorted { reopen, .. } = &mut order {
            *reopen &= !is_manhattan;
        }
        if let Order::Sorted {
            weight,
            reopen: true,
        } = order
        {
            let width = arcs.typical_cost() / 4;
            order = Order::Rough { weight, width };
        }
        let mut boxes: Vec<_> = ends.iter().map(|end| [position(end.node); 2]).collect();
        if boxes.len() > ENDS_TOLD_APART {
            boxes = Vec::from_iter(
                boxes
                    .into_iter()
                    .reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])]),
            );
        }
        let scale = arcs.least_cost_per_length() * arcs.unit;
        let bounds = landmarks.map(|(landmarks, unit)| {
            (
                landmarks.toward(ends.iter().map(|end| end.node)),
                f64::from(arcs.unit / unit),
            )
        });
        let estimate = |node| {
            let here = position(node);
            let gaps = boxes
                .iter()
                .map(|&[min, max]| (min - here).max(here - max).max(Vec3::ZERO));
            let gaps = gaps.map(|gap| {
                if is_manhattan {
                    gap.element_sum()
                } else {
                    gap.length()
                }
            });
            let straight = f64::from(gaps.fold(f32::MAX, f32::min) * scale);
            let informed = bounds.as_ref().map_or(0.0, |(bounds, scale)| {
                bounds.estimate(node) as i64 as f64 * scale
            });
            straight.max(informed).min(2e17) as i64 as Cost
        };
        search.reset(view.nodes(), order);
        approach
            .run(search, start, &mut arcs, &AnyEnd::new(ends, estimate))
            .await
    }
}

/// The route between two points by way of `first`, and then of each hop's waypoint at its cost.
#[inline]
pub(super) fn path_along(
    first: Node,
    hops: &[(Node, f32)],
    [start, goal]: [Vec3; 2],
    waypoint: impl Fn(Node) -> (Vec3, WaypointId),
) -> NavPath {
    let (mut points, mut stops) = (
        Vec::with_capacity(hops.len() + 3),
        Vec::with_capacity(hops.len() + 3),
    );
    let (first, last) = (
        waypoint(first),
        waypoint(hops.last().map_or(first, |hop| hop.0)),
    );
    let is_trip = !hops.is_empty() || start != goal;
    points.extend(
        [start]
            .into_iter()
            .chain((is_trip && start != first.0).then_some(first.0)),
    );
    stops.resize(points.len(), Stop::new(first.1, Leg::Line, 0.0));
    points.extend(hops.iter().map(|&(node, _)| waypoint(node).0));
    stops.extend(
        hops.iter()
            .map(|&(node, cost)| Stop::new(waypoint(node).1, Leg::Steps, cost)),
    );
    if is_trip && goal != last.0 {
        points.push(goal);
        stops.push(Stop::new(last.1, Leg::Line, 0.0));
    }
    NavPath::new(points, stops, Layout::Square)
}
