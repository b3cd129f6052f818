//! Fleeing: of the paths that come least near any threat, the cheapest.
//!
//! It takes two searches. One finds the widest gap that a path can keep, as in the widest path
//! problem (Pollack, 1960), and the other the cheapest path among the hops that keep it.

use std::cmp::Ordering;

use bevy::prelude::*;

use super::{
    cheapest_path::cheapest_path,
    dijkstra_map::hops_back,
    ends::Resolved,
    gap_graphs::{Bottleneck, Filtered, gap_of},
    locator::{End, Ends},
    map_kind::MapKind,
    partial::{Candidate, best_of, best_reachable, targets_of},
    path_shape::PathShape,
    planner::{Edges, Planner},
    search_options::{AnyEnd, NODES_PER_SLICE, SearchOptions, end_on},
    threats::Threats,
};
use crate::{
    model::{Goal, NavPath, PathError, Reach},
    search::{Node, OpenListKind},
};

/// With more ends than this, a search has no heuristic.
const MAX_ESTIMATED_ENDS: usize = 8;

/// The path for a goal of `Reach::Beyond` that has targets.
pub(super) async fn flee(
    planner: &impl Planner,
    start: End,
    goal: &Goal,
    resolved: &Resolved,
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let Resolved { ends, targets, .. } = resolved;
    let threats = Threats::new(targets);
    let flight = Flight {
        planner,
        threats: &threats,
        start,
        options,
    };
    let start_gap = threats.node_gap(planner, start.node);
    match flight.safest(start_gap, ends).await {
        Err(PathError::Unreachable) if goal.allow_partial => {
            let mut path = flight.farthest(start_gap, targets).await?;
            path.partial = true;
            Ok(path)
        }
        result => result,
    }
}

/// Orders two paths by how near they come to what `goal` flees, if it does, the farther first.
pub(super) fn compare_gaps(planner: &impl Planner, goal: &Goal, paths: [&NavPath; 2]) -> Ordering {
    if !matches!(goal.reach, Reach::Beyond(_)) {
        return Ordering::Equal;
    }
    let threats = Threats::new(&targets_of(planner, goal));
    let gaps = paths.map(|path| threats.path_gap(planner, path));
    let [first, second] = gaps.map(|gap| gap >= threats.loosened(gaps[0].max(gaps[1])));
    second.cmp(&first)
}

struct Flight<'a, P> {
    planner: &'a P,
    threats: &'a Threats,
    start: End,
    options: SearchOptions<'a>,
}

impl<P: Planner> Flight<'_, P> {
    /// The path to one of `ends` that keeps the widest gap, up to `start_gap`.
    async fn safest(&self, start_gap: f32, ends: &[End]) -> Result<NavPath, PathError> {
        if let Some(path) = self.cheapest_if_it_keeps(start_gap, ends).await? {
            return Ok(path);
        }
        let gap = self.widest_gap(ends).await?;
        self.cheapest_keeping(gap.min(start_gap), ends).await
    }

    /// The partial path. Where no place is safe, none is worth coming nearer than `start_gap` for.
    async fn farthest(
        &self,
        start_gap: f32,
        targets: &[(u32, Vec3)],
    ) -> Result<NavPath, PathError> {
        let farthest = best_reachable(self.planner, self.start.node, targets, true).await;
        let ends = self.ends_on(farthest);
        if let Some(path) = self.cheapest_if_it_keeps(start_gap, &ends).await? {
            return Ok(path);
        }
        match self.cheapest_keeping(start_gap, &ends).await {
            Err(PathError::Unreachable) => {
                let ends = self.farthest_keeping(start_gap, targets).await;
                self.cheapest_keeping(start_gap, &ends).await
            }
            result => result,
        }
    }

    /// In the open the cheapest path leads straight away, and the fastest methods can find it.
    async fn cheapest_if_it_keeps(
        &self,
        gap: f32,
        ends: &[End],
    ) -> Result<Option<NavPath>, PathError> {
        if ends.is_empty() {
            return Err(PathError::Unreachable);
        }
        let path = cheapest_path(self.planner, self.start, ends, self.options).await?;
        let keeps_gap = self.threats.path_gap(self.planner, &path) >= self.threats.loosened(gap);
        Ok(keeps_gap.then_some(path))
    }

    fn ends_on(&self, candidates: Vec<Candidate>) -> Ends {
        let end = |(node, index, _)| End {
            node,
            point: self.planner.position(node),
            index,
        };
        candidates.into_iter().map(end).collect()
    }

    /// The hops that keep `gap`.
    fn keeping(&self, gap: f32) -> Filtered<impl Edges, impl Fn(Node, Node) -> bool> {
        let least = self.threats.loosened(gap);
        Filtered {
            edges: self.planner.edges(false),
            allows: move |from, to| self.threats.hop_gap(self.planner, from, to) >= least,
        }
    }

    /// The widest gap that a path to any of `ends` can keep once it has left the start.
    async fn widest_gap(&self, ends: &[End]) -> Result<f32, PathError> {
        let mut graph = Bottleneck {
            edges: self.planner.edges(false),
            hop_gap: |from, to| Some(self.threats.hop_gap(self.planner, from, to)),
        };
        let mut search = self.planner.context().cache.searches.lease();
        search.reset(graph.edges.nodes(), OpenListKind::EXACT);
        let target = AnyEnd::new(ends, |_| 0);
        let end = self
            .options
            .run(&mut search, self.start.node, &mut graph, &target)
            .await?;
        Ok(gap_of(search.records().cost(end).expect("it was reached")))
    }

    async fn cheapest_keeping(&self, gap: f32, ends: &[End]) -> Result<NavPath, PathError> {
        let Self {
            planner,
            threats,
            start,
            options,
        } = *self;
        let (map, mut graph) = (planner.context().map, self.keeping(gap));
        let edges = graph.edges;
        let open_list = OpenListKind::of(options.settings, Some(edges.bucket_width()));
        let estimated = ends.iter().filter(|_| ends.len() <= MAX_ESTIMATED_ENDS);
        let heuristics: Vec<_> = estimated.map(|end| edges.heuristic(end.node)).collect();
        let estimate = |node| {
            heuristics
                .iter()
                .map(|heuristic| heuristic(node))
                .min()
                .unwrap_or(0)
        };
        let mut search = planner.context().cache.searches.lease();
        search.reset(graph.edges.nodes(), open_list);
        let target = AnyEnd::new(ends, estimate);
        let last = options
            .run(&mut search, start.node, &mut graph, &target)
            .await?;

        let mut hops: Vec<_> = hops_back(planner, &search, last, false).collect();
        hops.reverse();
        let (end, may_pass) = (ends[end_on(ends, last)], threats.keeps(map, gap));
        let shape = PathShape {
            may_pass: Some(&may_pass),
            ..options.shape()
        };
        let points = [start.point, end.point];
        let mut path = map.build_path(planner.surface(), start.node, hops, points, shape);
        path.goal_index = end.index;
        Ok(path.found_by(options.method(), &search, |node| map.place_of(node)))
    }

    /// Of the nodes that a path which keeps `gap` can reach, the farthest from all `targets`.
    async fn farthest_keeping(&self, gap: f32, targets: &[(u32, Vec3)]) -> Ends {
        let (planner, mut graph) = (self.planner, self.keeping(gap));
        let mut search = planner.context().cache.searches.lease();
        search.reset(graph.edges.nodes(), OpenListKind::Queue);
        search.keep_explored();
        search.start_at(self.start.node, 0);
        search.run_to_exhaustion(&mut graph, NODES_PER_SLICE).await;
        self.ends_on(best_of(planner, search.explored(), targets, true).await)
    }
}
