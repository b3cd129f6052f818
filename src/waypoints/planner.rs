//! Running queries on a waypoint graph.

use bevy::prelude::*;

use super::{
    cached::CachedGraph, expander::GraphExpander, graph::WaypointGraph, reduction::ContractedCore,
    surface::GraphSurface,
};
use crate::{
    index::{Index, JoinedPath, ValidIndex},
    model::{LinkId, NavPath, PathError, Place, Segment, Surface},
    plan::{
        Connectivity, DijkstraMap, DijkstraQuery, Edges, End, Ends, Extreme, Found, Located,
        Locator, Planner, Region, SearchContext, SearchOptions,
    },
    search::{Node, OpenListKind, Search},
};

/// How many of the waypoints nearest a target are tried for one that can be reached. If none can,
/// the start's component is probably small, and Dijkstra's algorithm on it is quicker.
const MAX_NEAREST_TRIED: usize = 1024;

pub(crate) struct GraphPlanner<'a> {
    pub(super) context: SearchContext<'a, WaypointGraph>,
    pub(super) surface: &'a GraphSurface<'a>,
    pub(super) cached: &'a CachedGraph,
}

impl<'a> GraphPlanner<'a> {
    pub(super) fn new(
        context: SearchContext<'a, WaypointGraph>,
        surface: &'a GraphSurface<'a>,
    ) -> Self {
        Self {
            cached: &context.handle.view,
            context,
            surface,
        }
    }

    /// What this traveller pays from one waypoint to a neighbour.
    #[inline]
    pub(super) fn cost(&self, from: Node, to: Node) -> Option<f32> {
        match self.surface.special.get(from) {
            Some(()) => self.surface.cost(from, to),
            None => self.cached.view.cost(from, to),
        }
    }

    pub(super) fn world_path(&self, start: End, hops: &[(Node, f32)], end: End) -> NavPath {
        let waypoints = &self.cached.view.waypoints[..];
        let waypoint = |node| waypoints[node as usize];
        self.surface
            .path_along(start.node, hops, [start.point, end.point], waypoint)
    }
}

impl Locator for GraphPlanner<'_> {
    fn locate(&self, place: Place) -> Option<Located> {
        let point = self.surface.locate(place)?;
        let anchor = self.surface.anchor_at(place, point);
        Some(Located {
            point,
            is_inside: !self.surface.graph.is_empty(),
            anchors: Ends::from_iter(anchor.map(|node| End {
                node,
                point,
                index: 0,
            })),
        })
    }

    fn fits(&self, _: Node, point: Vec3) -> bool {
        self.surface.radius == 0.0 || self.surface.is_clear(point, point)
    }

    fn last_node(&self, path: &NavPath) -> Option<Node> {
        self.surface.node_of(path.corridor.last()?.place)
    }

    fn position(&self, node: Node) -> Vec3 {
        self.cached.view.position(node)
    }

    fn nodes_in(&self, region: Region) -> Vec<Node> {
        let (surface, graph) = (self.surface, self.surface.graph);
        let is_open = |&node: &Node| surface.is_open(node);
        match region {
            Region::NextTo(place) => {
                let next_to = |goal| {
                    graph
                        .nodes_leading_to(goal)
                        .filter(move |&from| surface.is_next_to(from, goal))
                };
                surface
                    .nearest(place)
                    .into_iter()
                    .flat_map(next_to)
                    .collect()
            }
            Region::Circle { centre, radius } | Region::Disc { centre, radius } => {
                let with_successors =
                    |node| surface.edges(node, false).map(|(to, _)| to).chain([node]);
                graph
                    .nodes_within(centre, radius)
                    .flat_map(with_successors)
                    .filter(is_open)
                    .collect()
            }
            Region::Nearest(point) => Vec::from_iter(graph.nearest_first(point).find(is_open)),
            Region::CloseTo(_) => Vec::new(),
            Region::Everywhere => graph
                .waypoints()
                .map(|(id, _)| id.node)
                .filter(is_open)
                .collect(),
        }
    }
}

impl Planner for GraphPlanner<'_> {
    type Map = WaypointGraph;

    #[inline]
    fn context(&self) -> &SearchContext<'_, WaypointGraph> {
        &self.context
    }

    /// Building the components costs about as much as one long search, so a search never does it.
    fn connectivity(&self, start: Node, ends: &[End]) -> Connectivity {
        let Some(components) = self.cached.components_if_ready() else {
            return Connectivity::NotBuilt;
        };
        if self.surface.may_undercut() || !components.has_few_one_way_edges() {
            return Connectivity::Unknown;
        }
        let reaches = components.reach_from(start);
        match ends.iter().any(|end| reaches(end.node)) {
            false => Connectivity::Disconnected,
            true if self.surface.may_close() => Connectivity::Unknown,
            true => Connectivity::Connected,
        }
    }

    async fn reachable_candidates(&self, start: Node, extreme: Extreme) -> Option<Vec<Node>> {
        let Extreme::NearestTo(target) = extreme else {
            return None;
        };
        if self.surface.may_undercut() || self.surface.may_close() {
            return None;
        }
        let graph = self.surface.graph;
        let reaches = self.cached.components().await.reach_from(start);
        let nearest = graph
            .nearest_first(target)
            .take(MAX_NEAREST_TRIED)
            .find(|&node| reaches(node))?;
        let about_as_near =
            graph.nodes_within(target, self.position(nearest).distance(target) * 1.001);
        Some(about_as_near.filter(|&node| reaches(node)).collect())
    }

    #[inline]
    fn usable_index(&self, _: End, _: &[End]) -> Option<ValidIndex<'_, CachedGraph>> {
        if self.surface.may_undercut() {
            return None;
        }
        let mut usable = self.context.handle.valid_index()?;
        usable.is_unchanged &= self.surface.special.is_empty();
        Some(usable)
    }

    fn path_from_labels(
        &self,
        usable: &ValidIndex<CachedGraph>,
        joined: &JoinedPath<ContractedCore>,
        [start, end]: [End; 2],
        _: SearchOptions,
    ) -> Option<NavPath> {
        if !usable.is_unchanged {
            let mut from = start.node;
            for &(to, cost) in joined.steps {
                if self.cost(from, to) != Some(cost) {
                    return None;
                }
                from = to;
            }
        }
        Some(self.world_path(start, joined.steps, end))
    }

    async fn search(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
        index: Option<&Index<CachedGraph>>,
    ) -> Result<Found, PathError> {
        // Boxed, so that it does not enlarge the future of a query that hub labels serve.
        Box::pin(self.astar(start, ends, options, index)).await
    }

    fn parent(&self, search: &Search, node: Node, _: bool) -> (Node, Option<LinkId>) {
        (search.records().parent(node), None)
    }

    fn surface(&self) -> &GraphSurface<'_> {
        self.surface
    }

    fn edges(&self, backward: bool) -> impl Edges {
        GraphExpander::new(&self.cached.view, self.surface, backward)
    }

    fn passes_points_between(&self, from: Node, to: Node) -> bool {
        self.surface.graph.links.is_empty()
            || match self.surface.segment_between(from, to) {
                Some((Segment::Link(link), _)) => self.surface.link_teleports(link) != Some(true),
                _ => true,
            }
    }

    async fn dijkstra(&self, search: &mut Search, query: DijkstraQuery<'_>) -> f64 {
        let mut expander = GraphExpander::new(&self.cached.view, self.surface, query.backward);
        let unit = expander.unit();
        search.reset(
            expander.nodes(),
            OpenListKind::dijkstra(expander.bucket_width()),
        );
        query.run(search, &mut expander, unit).await;
        unit
    }

    async fn dijkstra_map(&self, query: DijkstraQuery<'_>) -> DijkstraMap {
        DijkstraMap::search(self, query).await
    }
}
