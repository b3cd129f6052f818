//! A waypoint graph, as questions are answered on it.

use bevy::prelude::*;

use super::{cached::CachedGraph, expander::GraphExpander, surface::GraphSurface};
use crate::{
    index::ViewHandle,
    model::{MapExtent, NavPath, PathError, Place},
    nav_graph::{NavGraph, SearchCache},
    plan::{Connectivity, End, Located, NODES_A_SLICE, Planner, SearchOptions, begin_dijkstra},
    search::{NoGoal, Node, OpenListKind, Outcome, Search},
    task::yield_now,
};

pub(crate) struct GraphPlanner<'a> {
    nav: &'a NavGraph,
    pub surface: &'a GraphSurface<'a>,
    pub handle: &'a ViewHandle<CachedGraph>,
    pub cached: &'a CachedGraph,
}

impl<'a> GraphPlanner<'a> {
    pub fn new(
        nav: &'a NavGraph,
        surface: &'a GraphSurface<'a>,
        handle: &'a ViewHandle<CachedGraph>,
    ) -> Self {
        Self {
            nav,
            surface,
            handle,
            cached: &handle.view,
        }
    }
}

impl Planner for GraphPlanner<'_> {
    fn extent(&self) -> MapExtent {
        self.nav.extent()
    }

    fn cache(&self) -> &SearchCache {
        &self.nav.cache
    }

    fn locate(&self, place: Place) -> Option<Located> {
        let point = self.surface.locate(place)?;
        Some(Located {
            point,
            is_inside: !self.surface.graph.is_empty(),
            node: self.surface.anchor(place, point),
        })
    }

    fn fits(&self, _: Node, _: Vec3) -> bool {
        true
    }

    fn partial_end(&self, node: Node, _: Vec3) -> Vec3 {
        self.position(node)
    }

    fn position(&self, node: Node) -> Vec3 {
        self.cached.view.position(node)
    }

    fn gap(&self, from: Vec3, to: Vec3) -> (u32, f32) {
        (0, from.distance(to))
    }

    fn next_to(&self, place: Place) -> Vec<Node> {
        let beside = self.surface.nearest(place).into_iter().flat_map(|node| {
            let leading = self.surface.graph.nodes_leading_to(node);
            leading.filter(move |&from| from != node)
        });
        beside.filter(|&node| self.surface.is_open(node)).collect()
    }

    fn near_circle(&self, centre: Vec3, distance: f32, _: bool) -> Vec<Node> {
        let inside = self.surface.graph.nodes_within(centre, distance);
        let and_onward = |node| {
            self.surface
                .edges(node, false)
                .map(|(to, _)| to)
                .chain([node])
        };
        inside
            .flat_map(and_onward)
            .filter(|&node| self.surface.is_open(node))
            .collect()
    }

    fn open_nodes(&self) -> impl Iterator<Item = Node> {
        let all = self.surface.graph.waypoints().map(|(id, _)| id.node);
        all.filter(|&node| self.surface.is_open(node))
    }

    fn nearest_open(&self, point: Vec3) -> Option<Node> {
        self.surface
            .graph
            .nearest_first(point)
            .find(|&node| self.surface.is_open(node))
    }

    fn connectivity(&self, start: Node, ends: &[End]) -> Connectivity {
        let Some(components) = self.cached.components_if_ready() else {
            return Connectivity::Unlabelled;
        };
        if self.surface.may_undercut() || !components.is_simple() {
            return Connectivity::Unknown;
        }
        let reaches = components.reach_from(start);
        match ends.iter().any(|end| reaches(end.node)) {
            false => Connectivity::Disconnected,
            true if self.surface.may_close() => Connectivity::Unknown,
            true => Connectivity::Connected,
        }
    }

    async fn label_components(&self) {
        self.cached.components().await;
    }

    /// Labelling a graph costs about as much as one long search of it, so a search does not wait.
    fn should_relabel(&self, _: usize) -> bool {
        false
    }

    async fn near_in_component(&self, start: Node, target: Vec3) -> Option<Vec<Node>> {
        if self.surface.may_undercut() || self.surface.may_close() {
            return None;
        }
        let reaches = self.cached.components().await.reach_from(start);
        // A few tries find it unless the start is cut off, and then a flood of its pocket is quicker.
        let mut reached = self
            .surface
            .graph
            .nearest_first(target)
            .take(1024)
            .filter(|&node| reaches(node));
        let nearest = self.position(reached.next()?).distance(target);
        Some(
            self.surface
                .graph
                .nodes_within(target, nearest * 1.001)
                .filter(|&node| reaches(node))
                .collect(),
        )
    }

    async fn search(
        &self,
        start: End,
        ends: &[End],
        options: SearchOptions<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        self.best_method(start, ends, options).await
    }

    async fn dijkstra(
        &self,
        search: &mut Search,
        sources: &[(Node, f32)],
        budget: f32,
        backward: bool,
    ) -> f64 {
        let mut expander = GraphExpander::new(&self.cached.view, self.surface, backward);
        search.reset(
            self.cached.view.nodes(),
            OpenListKind::dijkstra(expander.typical_cost() / 4),
        );
        begin_dijkstra(search, sources, budget, expander.unit.into());
        while search.run(&mut expander, &NoGoal, NODES_A_SLICE) == Outcome::Paused {
            yield_now().await;
        }
        expander.unit.into()
    }

    fn parent(&self, search: &Search, node: Node) -> (Node, bool) {
        (search.records().parent(node), false)
    }
}
