//! A* on a waypoint graph, with ALT if there are landmarks.

use bevy::prelude::*;

use super::{
    cached::CachedGraph, expander::GraphExpander, landmarks::GraphLandmarks, planner::GraphPlanner,
    view::GraphView,
};
use crate::{
    index::{Index, WithLandmarks, capped_estimate},
    model::{Method, PathError},
    plan::{AnyEnd, End, Found, SearchOptions, end_on},
    search::{Cost, Heuristic, Node, OpenListKind, Search, SearchSettings, Target},
};

/// With more ends than this, the heuristic measures to the bounding box of them all.
const MAX_SEPARATE_ENDS: usize = 8;

/// One waypoint, under the straight distance to it: the common case, kept free of loops and branches.
struct OneWaypoint<'a> {
    view: &'a GraphView,
    goal: Node,
    position: Vec3,
    units_per_length: f32,
}

impl Target for OneWaypoint<'_> {
    #[inline(always)]
    fn is_goal(&self, node: Node) -> bool {
        node == self.goal
    }

    #[inline(always)]
    fn estimate(&self, node: Node) -> Cost {
        let distance = self.view.position(node).distance(self.position);
        capped_estimate(f64::from(distance * self.units_per_length))
    }
}

impl GraphPlanner<'_> {
    pub(super) async fn astar(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
        index: Option<&Index<CachedGraph>>,
    ) -> Result<Found, PathError> {
        let repaired = match options.may_use_index() && !self.surface.may_undercut() {
            true => self.context.handle.repaired_index(self.context.map).await,
            false => None,
        };
        let index = index.filter(|index| repaired.is_none() && index.landmarks().is_some());
        let mut search = self.context.cache.searches.lease();
        let goal = self
            .run_astar(
                &mut search,
                start.node,
                ends,
                options,
                index,
                repaired.as_deref(),
            )
            .await?;
        let hops = search.ancestry(goal).zip(search.ancestry(goal).skip(1));
        let mut hops: Vec<_> = hops
            .map(|(to, from)| (to, self.cost(from, to).expect("a search follows edges")))
            .collect();
        hops.reverse();
        let end = end_on(ends, goal);
        let method = match index.is_some() || repaired.is_some() {
            true => Method::Landmarks,
            false => options.method(),
        };
        let path = self.world_path(start, &hops, ends[end]);
        let place = |node| self.surface.graph.id(node).into();
        Ok((path.found_by(method, &search, place), end))
    }

    async fn run_astar(
        &self,
        search: &mut Search,
        start: Node,
        ends: &[End],
        options: SearchOptions<'_>,
        index: Option<&Index<CachedGraph>>,
        repaired: Option<&GraphLandmarks>,
    ) -> Result<Node, PathError> {
        let view = &self.cached.view;
        let mut expander = GraphExpander::new(view, self.surface, false);
        let position = |node| view.position(node);
        let landmarks = index.and_then(Index::landmarks);
        let settings = match (landmarks, repaired) {
            (Some(landmarks), _) => options.for_landmarks(landmarks, 0),
            (_, Some(_)) => SearchSettings {
                weight: options.settings.weight.max(1.0),
                heuristic: Heuristic::Auto,
                ..*options.settings
            },
            _ => *options.settings,
        };
        let mut open_list = OpenListKind::of(&settings, None);
        if options.custom.is_some() {
            search.reset(view.nodes(), open_list);
            let unit = expander.unit.into();
            return options
                .run_custom(search, start, &mut expander, ends, position, unit)
                .await;
        }
        let is_manhattan = settings.heuristic == Heuristic::Manhattan;
        if let OpenListKind::Heap {
            weight,
            reopen: true,
        } = open_list
        {
            open_list = if is_manhattan {
                // It is inadmissible, so reopening nodes could not make the path the cheapest.
                OpenListKind::Heap {
                    weight,
                    reopen: false,
                }
            } else {
                OpenListKind::Buckets {
                    weight,
                    width: expander.typical_cost() / 2,
                }
            };
        }
        let mut boxes: Vec<_> = ends.iter().map(|end| [position(end.node); 2]).collect();
        if boxes.len() > MAX_SEPARATE_ENDS {
            let union = |all: [Vec3; 2], one: [Vec3; 2]| [all[0].min(one[0]), all[1].max(one[1])];
            boxes = Vec::from_iter(boxes.into_iter().reduce(union));
        }
        let units_per_length = expander.min_cost_per_length() * expander.unit;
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
            capped_estimate(f64::from(gaps.fold(f32::MAX, f32::min) * units_per_length))
        };
        search.reset(view.nodes(), open_list);
        if let Some(repaired) = repaired {
            let bound = repaired.heuristic(ends.iter().map(|end| end.node), expander.unit);
            let target = AnyEnd::new(ends, |node| {
                estimate(node).max(capped_estimate(bound(node)))
            });
            return options.run(search, start, &mut expander, &target).await;
        }
        if let (&[end], None, false) = (ends, landmarks, is_manhattan) {
            let target = OneWaypoint {
                view,
                goal: end.node,
                position: position(end.node),
                units_per_length,
            };
            return options.run(search, start, &mut expander, &target).await;
        }
        // Landmarks count in the unit of the view that they were built on.
        let landmark_unit = index.map_or(expander.unit, |index| index.indexed_view.view.unit([]));
        let target = WithLandmarks {
            target: AnyEnd::new(ends, estimate),
            alt: landmarks
                .map(|landmarks| landmarks.heuristic(ends.iter().map(|end| end.node), false)),
            scale: f64::from(expander.unit / landmark_unit),
            prefetch_offsets: [],
        };
        options.run(search, start, &mut expander, &target).await
    }
}
