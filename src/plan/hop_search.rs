//! Searching hop by hop, for rules that no index or faster method knows of.

use bevy::prelude::*;

use super::{
    dijkstra_map::{DijkstraMap, DijkstraQuery, Hop, hops_back},
    gap_graphs::Filtered,
    locator::End,
    map_kind::MapKind,
    path_shape::PathShape,
    planner::{Edges, Planner},
    search_options::{AnyEnd, SearchOptions},
    threats::Threats,
};
use crate::{
    model::{NavPath, PathError, SteppingSurface, Surface},
    search::{Cost, Graph, Node, OpenListKind, Search, Target},
};

/// With more ends than this, the heuristic measures to only one of them.
const MAX_SEPARATE_ENDS: usize = 8;

/// Every hop that the traveller can make, as a graph to search.
pub(super) fn all_hops(planner: &impl Planner, backward: bool) -> impl Graph {
    planner.context().rules.restrict(Filtered {
        edges: planner.edges(backward),
        allows: |_, _| true,
    })
}

/// A consistent heuristic for the cost to the nearest of `ends`.
pub(crate) fn estimate_to<'a, E: Edges>(
    edges: &'a E,
    ends: &[End],
) -> impl Fn(Node) -> Cost + use<'a, E> {
    let measured = match ends.len() <= MAX_SEPARATE_ENDS {
        true => ends,
        false => &ends[..1],
    };
    let heuristics: Vec<_> = measured
        .iter()
        .map(|end| edges.heuristic(end.node))
        .collect();
    let to_measured = move |node| {
        let estimates = heuristics.iter().map(|heuristic| heuristic(node));
        estimates.min().unwrap_or(0)
    };
    // By the triangle inequality, no other end is nearer by more than its own distance from those.
    let spread = ends.iter().map(|end| to_measured(end.node)).max();
    move |node| to_measured(node).saturating_sub(spread.unwrap_or(0))
}

/// [`Planner::dijkstra`], under the traveller's rules for a turn.
pub(super) async fn dijkstra(
    planner: &impl Planner,
    search: &mut Search,
    query: DijkstraQuery<'_>,
) -> f64 {
    if !planner.context().rules.has_stops() {
        return planner.dijkstra(search, query).await;
    }
    let (edges, mut graph) = (
        planner.edges(query.backward),
        all_hops(planner, query.backward),
    );
    search.reset(edges.nodes(), OpenListKind::dijkstra(edges.bucket_width()));
    query.run(search, &mut graph, edges.unit()).await;
    edges.unit()
}

/// [`Planner::dijkstra_map`] under those rules, with its ties broken.
pub(super) async fn straightest_map(
    planner: &impl Planner,
    query: DijkstraQuery<'_>,
) -> DijkstraMap {
    let rules = planner.context().rules;
    if !rules.has_stops() {
        let mut map = planner.dijkstra_map(query).await;

        planner.break_ties(&mut map, |_, _| true).await;
        return map;
    }
    let mut search = planner.context().cache.searches.lease();
    let unit = dijkstra(planner, &mut search, query).await;
    let mut map = DijkstraMap::of_search(planner, &search, unit, query.backward).await;
    let is_source = |node| planner.parent(&search, node, query.backward).0 == node;
    let may_step_to = |_, parent| rules.may_leave(parent, is_source(parent));
    planner.break_ties(&mut map, may_step_to).await;
    map
}

/// The hops of a path that is not smoothed, in order.
pub(super) fn hops_of(planner: &impl Planner, path: &NavPath) -> Vec<Hop> {
    let surface = planner.surface();
    let places = surface.places_along(path);
    let mut links = path.links().peekable();
    let hop = |&[from, to]: &[_; 2]| {
        let link = links.next_if(|&(far, _)| path.segment_places(far) == [from, to]);
        Some(Hop {
            from: surface.node_of(from)?,
            to: surface.node_of(to)?,
            link: link.map(|(_, id)| id),
        })
    };
    places.array_windows().filter_map(hop).collect()
}

/// Makes paths from one start, which no straightening takes through a stop or nearer a threat.
pub(super) struct HopPaths<'a, P> {
    pub planner: &'a P,
    pub start: End,
    pub options: SearchOptions<'a>,
    /// What it flees from, and the gap to keep.
    pub threats: Option<(&'a Threats, f32)>,
}

impl<P: Planner> HopPaths<'_, P> {
    /// The path along `hops` that ends at the point `goal`.
    pub fn build(&self, hops: Vec<Hop>, goal: Vec3) -> NavPath {
        let (context, surface) = (self.planner.context(), self.planner.surface());
        let last = hops.last().map_or(self.start.node, |hop| hop.to);
        let keeps_gap = (self.threats).map(|(threats, gap)| threats.keeps(context.map, gap));
        let may_pass = |point| {
            context.rules.lets_pass(surface, last, point)
                && keeps_gap.as_ref().is_none_or(|keeps_gap| keeps_gap(point))
        };
        let shape = PathShape {
            may_pass: Some(&may_pass),
            ..self.options.shape()
        };
        let points = [self.start.point, goal];
        (context.map).build_path(surface, self.start.node, hops, points, shape)
    }

    /// `path`, which has this start and is not smoothed, smoothed if the options say so.
    pub fn smooth(&self, path: NavPath) -> NavPath {
        if !self.options.settings.smooth {
            return path;
        }
        let smoothed = self.build(hops_of(self.planner, &path), path.end_point());
        path.with_shape_of(smoothed)
    }

    /// The cheapest path in `graph` to one of `ends`.
    pub async fn search_to_ends(
        &self,
        graph: impl Graph,
        ends: &[End],
    ) -> Result<NavPath, PathError> {
        let edges = self.planner.edges(false);
        let target = AnyEnd::new(ends, estimate_to(&edges, ends));
        let end_on = |node| ends.iter().copied().find(|end| end.node == node);
        self.search(graph, &target, end_on).await
    }

    /// The cheapest path in `graph` to a goal of `target`. `end_on` gives the end on such a node.
    pub async fn search(
        &self,
        mut graph: impl Graph,
        target: &impl Target,
        end_on: impl Fn(Node) -> Option<End>,
    ) -> Result<NavPath, PathError> {
        let (planner, options) = (self.planner, self.options);
        let (context, edges) = (planner.context(), planner.edges(false));
        let mut search = context.cache.searches.lease();
        let open_list = OpenListKind::of(options.settings, Some(edges.bucket_width()));
        search.reset(edges.nodes(), open_list);
        let last = options
            .run(&mut search, self.start.node, &mut graph, target)
            .await?;
        let mut hops: Vec<_> = hops_back(planner, &search, last, false).collect();
        hops.reverse();
        let end = end_on(last).expect("a search stops only on an end");
        let mut path = self.build(hops, end.point);
        path.goal_index = end.index;
        Ok(path.found_by(options.method(), &search, |node| context.map.place_of(node)))
    }
}
