//! Fleeing: of the paths that come least near any threat, the cheapest.
//!
//! It takes two searches. One finds the widest gap that a path can keep, as in the widest path
//! problem (Pollack, 1960), and the other the cheapest path among the hops that keep it.

use std::cmp::Ordering;

use bevy::prelude::*;

use super::{
    cheapest_path::cheapest_path,
    ends::Resolved,
    gap_graphs::{Bottleneck, Filtered, gap_of},
    hop_search::HopPaths,
    locator::{End, Ends},
    partial::{Candidate, best_of, best_reachable, targets_of},
    planner::{Edges, Planner},
    search_options::{AnyEnd, NODES_PER_SLICE, SearchOptions},
    threats::Threats,
};
use crate::{
    model::{Goal, NavPath, PathError, Reach},
    search::{Graph, OpenListKind},
};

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
    fn keeping(&self, gap: f32) -> impl Graph {
        let least = self.threats.loosened(gap);
        self.planner.context().rules.restrict(Filtered {
            edges: self.planner.edges(false),
            allows: move |from, to| self.threats.hop_gap(self.planner, from, to) >= least,
        })
    }

    /// The widest gap that a path to any of `ends` can keep once it has left the start.
    async fn widest_gap(&self, ends: &[End]) -> Result<f32, PathError> {
        let edges = self.planner.edges(false);
        let mut graph = self.planner.context().rules.restrict(Bottleneck {
            edges,
            hop_gap: |from, to| Some(self.threats.hop_gap(self.planner, from, to)),
        });
        let mut search = self.planner.context().cache.searches.lease();
        search.reset(edges.nodes(), OpenListKind::EXACT);
        let target = AnyEnd::new(ends, |_| 0);
        let end = self
            .options
            .run(&mut search, self.start.node, &mut graph, &target)
            .await?;
        Ok(gap_of(search.records().cost(end).expect("it was reached")))
    }

    async fn cheapest_keeping(&self, gap: f32, ends: &[End]) -> Result<NavPath, PathError> {
        if ends.is_empty() {
            return Err(PathError::Unreachable);
        }
        let paths = HopPaths {
            planner: self.planner,
            start: self.start,
            options: self.options,
            threats: Some((self.threats, gap)),
        };
        paths.search_to_ends(self.keeping(gap), ends).await
    }

    /// Of the nodes that a path which keeps `gap` can reach, the farthest from all `targets`.
    async fn farthest_keeping(&self, gap: f32, targets: &[(u32, Vec3)]) -> Ends {
        let (planner, mut graph) = (self.planner, self.keeping(gap));
        let mut search = planner.context().cache.searches.lease();
        search.reset(planner.edges(false).nodes(), OpenListKind::Queue);
        search.keep_explored();
        search.start_at(self.start.node, 0);
        search.run_to_exhaustion(&mut graph, NODES_PER_SLICE).await;
        self.ends_on(best_of(planner, search.explored(), targets, true).await)
    }
}
