//! The search that a game chooses the algorithm of: over the corners, each spread as far as it sees.

use bevy::math::DVec2;
use rustc_hash::FxHashMap;

use super::{Targets, Trail};
use crate::{
    index::capped_estimate,
    mesh::{
        tiling::Spot,
        view::{Beam, Cone, MeshView},
    },
    model::PathError,
    plan::{AnyEnd, End, SearchOptions},
    search::{Cost, Graph, Heuristic, Neighbours, Node, OpenListKind, Search, Via},
};

/// A view's graph, with a node after its own for the start and another for all the targets.
struct WithEnds<'a> {
    view: &'a MeshView,
    start: Spot,
    targets: &'a Targets<'a>,
    /// For each node that sees a target, the cheapest one and where it is met.
    ends: FxHashMap<Node, (u32, Spot)>,
}

impl Graph for WithEnds<'_> {
    fn expand(&mut self, node: Node, cost: Cost, _: Via, neighbours: &mut impl Neighbours) {
        let (view, unit) = (self.view, self.view.unit());
        let is_start = node == view.node_count();
        let source = if is_start {
            self.start
        } else {
            view.turn_at(node).spot
        };
        let mut best = (f64::INFINITY, 0, source);
        let lit = |beam: &Beam| {
            self.targets
                .lit_by(view, source.at, beam, |target, offset| {
                    let cost = offset.length() * f64::from(view.tiling.polygon(beam.polygon).cost);
                    let end = Spot {
                        polygon: beam.polygon,
                        at: source.at + offset,
                    };
                    if cost < best.0 && self.targets.admits(view, target, end) {
                        best = (cost, target, end);
                    }
                });
        };
        let mut offer =
            |next, edge: f64| neighbours.offer(next, cost + (edge * unit) as Cost, Via::EDGE, node);
        match is_start {
            true => view.seen_from(source, Cone::ALL, lit, &mut offer),
            false => view.successors(node, lit, &mut offer),
        }
        if best.0.is_finite() {
            self.ends.insert(node, (best.1, best.2));
            offer(view.node_count() + 1, best.0);
        }
    }
}

impl MeshView {
    /// A trail to any of `targets`, which have been placed, by the algorithm that `options` name.
    pub(in crate::mesh) async fn search_corners(
        &self,
        search: &mut Search,
        start: Spot,
        targets: &Targets<'_>,
        options: SearchOptions<'_>,
    ) -> Result<Trail, PathError> {
        let (first, last) = (self.node_count(), self.node_count() + 1);
        let mut graph = WithEnds {
            view: self,
            start,
            targets,
            ends: FxHashMap::default(),
        };
        let end = |target: &super::Target| End {
            node: last,
            point: target.point,
            index: target.index,
        };
        let ends: Vec<_> = targets.list.iter().map(end).collect();
        let turn_at = |node| {
            if node == first {
                start.into()
            } else {
                self.turn_at(node)
            }
        };
        let position = |node| {
            if node == last {
                ends[0].point
            } else {
                self.point(turn_at(node).spot)
            }
        };
        search.reset(last as usize + 1, OpenListKind::of(options.settings, None));
        if options.custom.is_some() {
            (options.run_custom(search, first, &mut graph, &ends, position, self.unit())).await?;
        } else {
            let bound = super::estimate::Estimate::new(self, targets, 1.0);
            let length = |offset: DVec2| match options.settings.heuristic {
                Heuristic::Manhattan => offset.abs().element_sum(),
                Heuristic::Auto | Heuristic::Euclidean => offset.length(),
            };
            let estimate = |node| match node == last {
                true => 0,
                false => {
                    capped_estimate(bound.by_metric(turn_at(node).spot.at, length) * self.unit())
                }
            };
            (options.run(search, first, &mut graph, &AnyEnd::new(&ends, estimate))).await?;
        }
        let (target, end) = graph.ends[&search.records().parent(last)];
        let mut trail = Trail {
            turns: search.ancestry(last).skip(1).map(turn_at).collect(),
            target,
            method: options.method(),
            expanded: search.expanded(),
            explored: search
                .explored()
                .iter()
                .map(|&node| position(node).into())
                .collect(),
        };
        trail.turns.reverse();
        trail.turns.push(end.into());
        Ok(trail)
    }
}
