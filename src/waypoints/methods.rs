//! Choosing and running the method that finds a route on a waypoint graph.

use bevy::prelude::*;

use super::{
    cached::CachedGraph,
    core_labels::{CoreLabels, LabelResult},
    expander::GraphExpander,
    graph::WaypointId,
    planner::GraphPlanner,
};
use crate::{
    grid::Layout,
    index::{IndexKind, Landmarks},
    model::{Method, NavPath, PathError, PathPoint, Segment},
    plan::{AnyEnd, End, Planner, SearchOptions, end_on},
    search::{Cost, Heuristic, Node, OpenListKind, Search},
};

/// With more ends than this, the estimate is to the box round them all.
const ENDS_TOLD_APART: usize = 8;

impl GraphPlanner<'_> {
    pub async fn best_method(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        let index =
            (options.takes_index() && !self.surface.may_undercut()).then(|| self.handle.index());
        let mut landmarks = None;
        match index
            .flatten()
            .map(|(index, is_same)| (&index.data, &*index.indexed_view, is_same))
        {
            Some((IndexKind::Labels(labels), indexed_view, is_same)) => {
                if let Some(found) = self.look_up(labels, indexed_view, is_same, start, ends)? {
                    return Ok(found);
                }
            }
            Some((IndexKind::Landmarks(index), indexed_view, _)) => {
                landmarks = Some((index, indexed_view.view.unit([])))
            }
            None => {}
        }
        let mut search = self.cache().searches.lease();
        let goal =
            Box::pin(self.explore(&mut search, start.node, ends, options, landmarks)).await?;
        let hops = search.ancestry(goal).zip(search.ancestry(goal).skip(1));
        let mut hops: Vec<_> = hops
            .map(|(to, from)| (to, self.cost(from, to).expect("a search follows edges")))
            .collect();
        hops.reverse();
        let end = end_on(ends, goal);
        let method = landmarks.map_or(options.method(), |_| Method::Landmarks);
        let path = self.path(start, &hops, ends[end]);
        Ok((
            path.found_by(method, &search, |node| self.surface.graph.id(node).into()),
            end,
        ))
    }

    #[inline]
    fn cost(&self, from: Node, to: Node) -> Option<f32> {
        match self.surface.special.get(from) {
            Some(()) => self.surface.cost(from, to),
            None => self.cached.view.cost(from, to),
        }
    }

    fn path(&self, start: End, hops: &[(Node, f32)], end: End) -> NavPath {
        let waypoints = &self.cached.view.waypoints[..];
        path_along(start.node, hops, [start.point, end.point], |node| {
            waypoints[node as usize]
        })
    }

    /// The cheapest route on the basis is the cheapest now, if it still costs the same.
    fn look_up(
        &self,
        labels: &CoreLabels,
        indexed_view: &CachedGraph,
        is_same: bool,
        start: End,
        ends: &[End],
    ) -> Result<Option<(NavPath, usize)>, PathError> {
        let cache = self.cache();
        let (mut scratch, mut up, mut down) = (
            cache.label_scratch.lease(),
            cache.searches.lease(),
            cache.searches.lease(),
        );
        let goals = ends.iter().map(|end| end.node);
        let end = match labels.route(
            &indexed_view.view,
            start.node,
            goals,
            &mut scratch,
            [&mut up, &mut down],
        ) {
            LabelResult::Found(end) => end,
            LabelResult::Unreachable => return Err(PathError::Unreachable),
            LabelResult::Unsure => return Ok(None),
        };
        let mut at = start.node;
        let holds = is_same && self.surface.special.is_empty()
            || scratch
                .hops
                .iter()
                .all(|&(to, cost)| self.cost(std::mem::replace(&mut at, to), to) == Some(cost));
        Ok(holds.then(|| {
            let mut path = self.path(start, &scratch.hops, ends[end]);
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
        options: SearchOptions<'_>,
        landmarks: Option<(&Landmarks, f32)>,
    ) -> Result<Node, PathError> {
        let view = &self.cached.view;
        let mut expander = GraphExpander::new(view, self.surface, false);
        let position = |node| view.position(node);
        let settings = landmarks.map_or(*options.settings, |(landmarks, _)| {
            options.under(landmarks, 0)
        });
        let mut open_list_kind = OpenListKind::of(&settings, None);
        if options.custom.is_some() {
            search.reset(view.nodes(), open_list_kind);
            let unit = expander.unit.into();
            return options
                .run_custom(search, start, &mut expander, ends, position, unit)
                .await;
        }
        let is_manhattan = settings.heuristic == Heuristic::Manhattan;
        if let OpenListKind::Heap { reopen, .. } = &mut open_list_kind {
            *reopen &= !is_manhattan;
        }
        if let OpenListKind::Heap {
            weight,
            reopen: true,
        } = open_list_kind
        {
            let width = expander.typical_cost() / 4;
            open_list_kind = OpenListKind::Buckets { weight, width };
        }
        let mut boxes: Vec<_> = ends.iter().map(|end| [position(end.node); 2]).collect();
        if boxes.len() > ENDS_TOLD_APART {
            boxes = Vec::from_iter(
                boxes
                    .into_iter()
                    .reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])]),
            );
        }
        let scale = expander.least_cost_per_length() * expander.unit;
        let bounds = landmarks.map(|(landmarks, unit)| {
            (
                landmarks.toward(ends.iter().map(|end| end.node)),
                f64::from(expander.unit / unit),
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
        search.reset(view.nodes(), open_list_kind);
        options
            .run(search, start, &mut expander, &AnyEnd::new(ends, estimate))
            .await
    }
}

/// The route between two points by way of `first`, and then of each hop's waypoint at its cost.
#[inline]
pub(crate) fn path_along(
    first: Node,
    hops: &[(Node, f32)],
    [start, goal]: [Vec3; 2],
    waypoint: impl Fn(Node) -> (Vec3, WaypointId),
) -> NavPath {
    let (mut points, mut corridor) = (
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
    corridor.resize(points.len(), PathPoint::new(first.1, Segment::Line, 0.0));
    points.extend(hops.iter().map(|&(node, _)| waypoint(node).0));
    corridor.extend(
        hops.iter()
            .map(|&(node, cost)| PathPoint::new(waypoint(node).1, Segment::Steps, cost)),
    );
    if is_trip && goal != last.0 {
        points.push(goal);
        corridor.push(PathPoint::new(last.1, Segment::Line, 0.0));
    }
    NavPath::new(points, corridor, Layout::Square)
}
