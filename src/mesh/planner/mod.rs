//! Running queries on a mesh. Paths are found between points; what needs nodes runs on the mesh's sites.

mod field;
mod flight;
mod goals;
mod labels;
mod paths;
mod regions;
mod sight;
mod site_graph;
mod zones;

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;

use super::{
    NavMesh,
    geometry::Bounds,
    search::{CornerGraph, Targets},
    surface::MeshSurface,
    view::MeshView,
};
use crate::{
    index::{Index, JoinedPath, ValidIndex},
    model::{Goal, LinkId, MapGeometry, NavPath, PathError, Place, Surface},
    plan::{
        Connectivity, DijkstraMap, DijkstraQuery, Edges, End, Ends, ExactField, Extreme, Found,
        Located, Locator, Planner, Region, SearchContext, SearchOptions,
    },
    search::{Node, OpenListKind, Search},
};
use site_graph::{SiteGraph, SiteLinks, Stances};

pub(crate) struct MeshPlanner<'a> {
    context: SearchContext<'a, NavMesh>,
    surface: &'a MeshSurface<'a>,
    /// The view of a traveller that has walls of its own, once it is needed.
    patched: OnceLock<Box<MeshView>>,
    sites: OnceLock<Box<(SiteLinks, Stances)>>,
}

impl<'a> MeshPlanner<'a> {
    #[inline]
    pub(super) fn new(context: SearchContext<'a, NavMesh>, surface: &'a MeshSurface<'a>) -> Self {
        Self {
            context,
            surface,
            patched: OnceLock::new(),
            sites: OnceLock::new(),
        }
    }

    #[inline]
    async fn view(&self) -> &MeshView {
        let shared = &*self.context.handle.view;
        if self.surface.has_shared_walls() {
            return shared;
        }
        if let Some(patched) = self.patched.get() {
            return patched;
        }
        let patched = Box::pin(shared.patched(self.surface)).await;
        self.patched.get_or_init(|| Box::new(patched))
    }

    fn site_graph(&self, backward: bool) -> SiteGraph<'_> {
        let (links, stances) = &**self
            .sites
            .get_or_init(|| Box::new((SiteLinks::of(self.surface), default())));
        SiteGraph::new(
            self.surface,
            links,
            stances,
            self.context.handle.view.costs[0],
            backward,
        )
    }

    /// The open nodes whose squares' centres are between two distances from a point.
    fn nodes_between(&self, centre: Vec3, [least, most]: [f64; 2]) -> Vec<Node> {
        let (mesh, at) = (self.context.map, self.context.map.drawn(centre));
        let near = mesh.sites.within(Bounds::around(at, most));
        near.filter(|(_, site)| (least..=most).contains(&site.distance(at)))
            .filter_map(|(node, _)| self.surface.stance(node).map(|_| node))
            .collect()
    }
}

impl Locator for MeshPlanner<'_> {
    fn locate(&self, place: Place) -> Option<Located> {
        let on_map = self.surface.locate(place);
        let point = on_map.or_else(|| self.context.map.point_of(place))?;
        let anchor = on_map.and_then(|point| self.surface.anchor_at(point));
        Some(Located {
            point,
            is_inside: on_map.is_some(),
            anchors: Ends::from_iter(anchor.map(|node| End {
                node,
                point,
                index: 0,
            })),
        })
    }

    fn position(&self, node: Node) -> Vec3 {
        self.surface.position(node)
    }

    fn last_node(&self, path: &NavPath) -> Option<Node> {
        self.surface.anchor((*path.points.last()?).into())
    }

    fn nodes_in(&self, region: Region) -> Vec<Node> {
        let mesh = self.context.map;
        let (size, across) = (mesh.sites.size, mesh.base.frame().bounds.size().length());
        // A step, and how far a traveller may stand from the centre of a square.
        let band = size * 2.2;
        match region {
            Region::NextTo(place) => (self.surface.locate(place).into_iter())
                .flat_map(|point| {
                    self.nodes_between(point, [size / 2.0, size * 1.5 + self.surface.radius])
                })
                .collect(),
            Region::Circle { centre, radius } => {
                self.nodes_between(centre, [-band, band].map(|side| f64::from(radius) + side))
            }
            Region::Disc { centre, radius } => {
                self.nodes_between(centre, [0.0, f64::from(radius) + band])
            }
            Region::Nearest(point) => {
                let bounds = mesh.base.frame().bounds;
                let outside = mesh
                    .drawn(point)
                    .distance(mesh.drawn(point).clamp(bounds.min, bounds.max));
                let reaches = std::iter::successors(Some(band), |reach| {
                    (*reach < across).then_some(reach * 2.0)
                });
                let mut near =
                    reaches.map(|reach| self.nodes_between(point, [0.0, outside + reach]));
                let gap = |&node: &Node| {
                    let (floors, distance) = mesh.separation(self.position(node), point);
                    (floors, distance.to_bits())
                };
                Vec::from_iter(near.find_map(|nodes| nodes.into_iter().min_by_key(gap)))
            }
            Region::CloseTo(point) => self.nodes_between(point, [0.0, band]),
            Region::Everywhere => (0..mesh.sites.count() as Node)
                .filter(|&node| self.surface.stance(node).is_some())
                .collect(),
        }
    }

    fn fits(&self, _: Node, point: Vec3) -> bool {
        self.surface
            .pushed_clear(point, self.surface.goal_reach())
            .is_some()
    }
}

impl Planner for MeshPlanner<'_> {
    type Map = NavMesh;

    #[inline]
    fn context(&self) -> &SearchContext<'_, NavMesh> {
        &self.context
    }

    #[inline]
    async fn exact_path(
        &self,
        start: Place,
        goal: &Goal,
        options: SearchOptions<'_>,
    ) -> Option<Result<NavPath, PathError>> {
        match self.needs_region(goal) {
            // Boxed, so that it does not enlarge every query's future.
            true => Box::pin(self.path_by_region(start, goal, options)).await,
            false => Some(self.path_to_goal(start, goal, options).await),
        }
    }

    async fn exact_reach(&self, start: Place, goal: &Goal) -> Option<Result<(), PathError>> {
        if !self.needs_region(goal) {
            return Some(self.check_reach(self.view().await, start, goal));
        }
        let options = SearchOptions {
            settings: &default(),
            custom: None,
            uses_indexes: true,
        };
        Some(
            Box::pin(self.path_by_region(start, goal, options))
                .await?
                .map(drop),
        )
    }

    async fn exact_field(&self, goal: &Goal) -> Option<Arc<dyn ExactField>> {
        Some(Arc::new(self.field(goal).await?))
    }

    fn cut_short(&self, path: &mut NavPath, budget: f32) -> bool {
        let is_on_sites = self.context.traveller.has_turn_rules() && self.keeps_to_sites(path);
        if !is_on_sites {
            self.cut_short_of_occupied(path, budget);
        }
        !is_on_sites
    }

    /// A wall may run through a node's square, so a search of points has the last word.
    fn connectivity(&self, start: Node, ends: &[End]) -> Connectivity {
        let (view, surface) = (&*self.context.handle.view, self.surface);
        let stand = |point| view.stand(surface, point, surface.start_reach());
        let start = surface
            .stance(start)
            .filter(|_| surface.has_shared_walls())
            .and_then(stand);
        let reaches = start.map(|start| view.reach_from(start.polygon));
        let is_reached = |end: &End| {
            (reaches.as_ref().zip(stand(end.point)))
                .is_some_and(|(reaches, end)| reaches(end.polygon))
        };
        match ends.iter().any(is_reached) {
            true => Connectivity::Connected,
            false => Connectivity::Unknown,
        }
    }

    async fn reachable_candidates(&self, _: Node, _: Extreme) -> Option<Vec<Node>> {
        None
    }

    /// Hub labels are joined from points, in [`Self::search`].
    fn usable_index(&self, _: End, _: &[End]) -> Option<ValidIndex<'_, MeshView>> {
        None
    }

    fn path_from_labels(
        &self,
        _: &ValidIndex<MeshView>,
        _: &JoinedPath<CornerGraph>,
        _: [End; 2],
        _: SearchOptions,
    ) -> Option<NavPath> {
        None
    }

    async fn search(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
        _: Option<&Index<MeshView>>,
    ) -> Result<Found, PathError> {
        let view = self.view().await;
        let (start, mut targets) = (
            self.surface.departure(view, start.point.into())?,
            Targets::default(),
        );
        for (position, end) in (0..).zip(ends) {
            if let Some(spot) = view.stand(self.surface, end.point, self.surface.goal_reach()) {
                targets.add_point(view, spot, end.point, position);
            }
        }
        let path = Box::pin(self.path_to_targets(view, start, &mut targets, options)).await?;
        let position = path.goal_index();
        Ok((path, position))
    }

    fn parent(&self, search: &Search, node: Node, backward: bool) -> (Node, Option<LinkId>) {
        let parent = search.records().parent(node);
        let [from, to] = if backward {
            [node, parent]
        } else {
            [parent, node]
        };
        (parent, self.site_graph(backward).link(from, to))
    }

    fn surface(&self) -> &MeshSurface<'_> {
        self.surface
    }

    fn edges(&self, backward: bool) -> impl Edges {
        self.site_graph(backward)
    }

    async fn dijkstra(&self, search: &mut Search, query: DijkstraQuery<'_>) -> f64 {
        let mut graph = self.site_graph(query.backward);
        let unit = graph.unit();
        search.reset(graph.nodes(), OpenListKind::dijkstra(graph.bucket_width()));
        query.run(search, &mut graph, unit).await;
        unit
    }

    async fn dijkstra_map(&self, query: DijkstraQuery<'_>) -> DijkstraMap {
        DijkstraMap::search(self, query).await
    }
}
