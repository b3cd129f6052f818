//! A grid, as questions are answered on it.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    cached::CachedGrid,
    expander::{GridExpander, Patch},
    lattice::Lattice,
    link_edges::LinkEdges,
    movement::{COST_UNIT, DIRECTIONS},
    surface::GridSurface,
    view::GridView,
};
use crate::{
    index::ViewHandle,
    model::{MapExtent, NavPath, PathError, Place},
    nav_graph::{NavGraph, SearchCache},
    plan::{Connectivity, End, Located, NODES_A_SLICE, Planner, SearchOptions, begin_dijkstra},
    search::{NoGoal, Node, OpenListKind, Outcome, Search, Via},
    task::yield_now,
};

/// How many cells from a wish, past the traveller's radius, [`Planner::close_by`] looks.
const CLOSE_BY: f64 = 8.0;

pub(crate) struct GridPlanner<'a> {
    pub nav: &'a NavGraph,
    pub surface: &'a GridSurface<'a>,
    pub handle: &'a ViewHandle<CachedGrid>,
    pub cached: &'a CachedGrid,
    pub patch: Patch,
}

impl<'a> GridPlanner<'a> {
    #[inline]
    pub fn new(
        nav: &'a NavGraph,
        surface: &'a GridSurface<'a>,
        handle: &'a ViewHandle<CachedGrid>,
    ) -> Self {
        let cached = &*handle.view;
        Self {
            nav,
            surface,
            handle,
            cached,
            patch: Patch::new(surface, &cached.view),
        }
    }

    #[inline]
    pub fn lattice(&self) -> &'a Lattice {
        &self.cached.view.lattice
    }

    /// Whether the view's region labels hold for this traveller.
    fn shares_components(&self) -> bool {
        !self.patch.opens && !self.patch.closes
    }
}

impl Planner for GridPlanner<'_> {
    fn extent(&self) -> MapExtent {
        MapExtent::Grid(self.lattice().size)
    }

    fn cache(&self) -> &SearchCache {
        &self.nav.cache
    }

    #[inline]
    fn locate(&self, place: Place) -> Option<Located> {
        let (cell, mut point) = self.surface.geometry().locate(place)?;
        let is_inside = self.lattice().node(cell).is_some();
        let anchor = is_inside
            .then(|| self.surface.anchor(cell, point))
            .flatten();
        // A traveller of even width stands on a corner of a cell, not on its centre.
        if let (Place::Cell(_), Some(anchor), true) = (place, anchor, self.surface.radius > 0.5) {
            point = self.surface.position(anchor);
        }
        Some(Located {
            point,
            is_inside,
            node: anchor.and_then(|anchor| self.lattice().node(anchor)),
        })
    }

    #[inline]
    fn fits(&self, node: Node, point: Vec3) -> bool {
        self.surface.radius == 0.0 || {
            let (centre, cell) = (self.position(node), self.lattice().cell(node));
            centre == point
                || self.surface.is_clear(centre, point, cell.floor)
                || self.surface.corner_point(cell, point).is_some()
        }
    }

    fn partial_end(&self, node: Node, target: Vec3) -> Vec3 {
        let (surface, cell) = (self.surface, self.lattice().cell(node));
        let gap = surface
            .geometry()
            .unit_of(target)
            .distance(surface.anchor_point(cell.xy()));
        let is_just_too_tight = surface.radius > 0.0
            && gap < surface.radius + 1.5
            && surface.grid.cell_at(target).is_some_and(|target_cell| {
                target_cell.floor == cell.floor && surface.cell_cost(target_cell) > 0
            });
        if is_just_too_tight {
            surface.nearest_fit(cell, target)
        } else {
            surface.position(cell)
        }
    }

    #[inline]
    fn position(&self, node: Node) -> Vec3 {
        self.surface.position(self.lattice().cell(node))
    }

    fn gap(&self, from: Vec3, to: Vec3) -> (u32, f32) {
        let geometry = self.surface.geometry();
        let [start, end] = [from, to].map(|point| geometry.plane.to_map(point).0);
        (
            geometry.floor_of(from).abs_diff(geometry.floor_of(to)),
            start.distance(end),
        )
    }

    fn next_to(&self, place: Place) -> Vec<Node> {
        self.surface
            .geometry()
            .locate(place)
            .map(|(cell, _)| self.beside(cell))
            .unwrap_or_default()
    }

    fn near_circle(&self, centre: Vec3, distance: f32, filled: bool) -> Vec<Node> {
        self.ring(centre, distance, filled)
    }

    fn open_nodes(&self) -> impl Iterator<Item = Node> {
        let steps = GridExpander::new(&self.cached.view, &self.patch, false);
        (0..self.lattice().nodes() as Node).filter(move |&node| steps.is_open(node))
    }

    fn nearest_open(&self, point: Vec3) -> Option<Node> {
        let (cell, _) = self.surface.geometry().locate(point.into())?;
        let on_grid = cell.with_xy(
            cell.xy()
                .clamp(self.lattice().first, self.lattice().last().xy()),
        );
        self.lattice()
            .node(self.surface.nearest_open(on_grid, point, point, |_| true)?)
    }

    #[inline]
    fn connectivity(&self, start: Node, ends: &[End]) -> Connectivity {
        let goals = || ends.iter().map(|end| end.node);
        match self.cached.components_if_ready() {
            _ if self.patch.opens => Connectivity::Unknown,
            Some(components) if !components.connects(start, goals()) => Connectivity::Disconnected,
            Some(_) if self.patch.closes => Connectivity::Unknown,
            Some(_) => Connectivity::Connected,
            None if self
                .cached
                .older_components()
                .is_some_and(|old| !old.connects(start, goals())) =>
            {
                Connectivity::Disconnected
            }
            None => Connectivity::Unlabelled,
        }
    }

    async fn label_components(&self) {
        self.cached.components().await;
    }

    fn should_relabel(&self, expanded: usize) -> bool {
        self.cached.should_relabel(expanded)
    }

    fn is_enclosed(&self, start: End, ends: &[End]) -> bool {
        !self.shares_components() && self.are_enclosed(start, ends)
    }

    async fn near_in_component(&self, start: Node, target: Vec3) -> Option<Vec<Node>> {
        match self.shares_components() {
            true => Some(self.scan_component(start, target).await),
            false => None,
        }
    }

    fn close_by(&self, target: Vec3) -> Vec<Node> {
        let reach = self.surface.geometry().least_scale() * (CLOSE_BY + self.surface.radius);
        let mut nodes = self.ring(target, reach as f32, true);
        nodes.retain(|&node| self.gap(self.position(node), target) <= (0, reach as f32));
        nodes
    }

    async fn extremes(&self, start: Node) -> Option<Vec<Node>> {
        match self.shares_components() {
            true => Some(self.ends_of_runs(start).await),
            false => None,
        }
    }

    #[inline]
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
        let mut steps = GridExpander::new(&self.cached.view, &self.patch, backward).canonical();
        search.reset(
            self.lattice().nodes(),
            OpenListKind::dijkstra(steps.cheapest_step()),
        );
        begin_dijkstra(search, sources, budget, COST_UNIT as f64);
        while search.run(&mut steps, &NoGoal, NODES_A_SLICE) == Outcome::Paused {
            yield_now().await;
        }
        COST_UNIT as f64
    }

    #[inline]
    fn parent(&self, search: &Search, node: Node) -> (Node, bool) {
        match search.records().via(node) {
            Via::START | Via::EDGE => (search.records().parent(node), false),
            Via(direction) => {
                let offset = self
                    .lattice()
                    .offset(DIRECTIONS[usize::from(direction & 7)]);
                (node.wrapping_add_signed(-offset), true)
            }
        }
    }

    fn bare_grid(&self) -> Option<&GridView> {
        self.patch.is_empty().then_some(&self.cached.view)
    }

    fn link_edges(&self) -> Arc<LinkEdges> {
        self.cached.view.link_edges.clone()
    }
}
