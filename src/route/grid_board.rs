//! A grid, as questions are answered on it.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    MapExtent, NavGraph, NavPath, PathError,
    board::{Board, End, Located, Verdict, begin_flood},
    searching::{Approach, NODES_A_SLICE},
};
use crate::{
    accel::{FastGrid, Held, Workshop},
    map::{CELL_COST, Crossings, DIRECTIONS, GridView, Ground, Lattice, Patch, Place, Steps},
    search::{Node, Nowhere, Order, Outcome, Search, Via, pause},
};

/// How many cells from a wish, past the traveller's radius, [`Board::close_by`] looks.
const CLOSE_BY: f64 = 8.0;

pub(super) struct GridBoard<'a> {
    pub nav: &'a NavGraph,
    pub ground: &'a Ground<'a>,
    pub held: &'a Held<FastGrid>,
    pub fast: &'a FastGrid,
    pub patch: Patch,
}

impl<'a> GridBoard<'a> {
    #[inline]
    pub fn new(nav: &'a NavGraph, ground: &'a Ground<'a>, held: &'a Held<FastGrid>) -> Self {
        let fast = &*held.view;
        Self {
            nav,
            ground,
            held,
            fast,
            patch: Patch::new(ground, &fast.view),
        }
    }

    #[inline]
    pub fn lattice(&self) -> &'a Lattice {
        &self.fast.view.lattice
    }

    /// Whether the view's region labels hold for this traveller.
    fn has_shared_regions(&self) -> bool {
        !self.patch.opens && !self.patch.closes
    }
}

impl Board for GridBoard<'_> {
    fn extent(&self) -> MapExtent {
        MapExtent::Grid(self.lattice().size)
    }

    fn workshop(&self) -> &Workshop {
        &self.nav.workshop
    }

    #[inline]
    fn locate(&self, place: Place) -> Option<Located> {
        let (cell, mut point) = self.ground.geometry().locate(place)?;
        let is_inside = self.lattice().node(cell).is_some();
        let anchor = is_inside.then(|| self.ground.anchor(cell, point)).flatten();
        // A traveller of even width stands on a corner of a cell, not on its centre.
        if let (Place::Cell(_), Some(anchor), true) = (place, anchor, self.ground.radius > 0.5) {
            point = self.ground.position(anchor);
        }
        Some(Located {
            point,
            is_inside,
            node: anchor.and_then(|anchor| self.lattice().node(anchor)),
        })
    }

    #[inline]
    fn fits(&self, node: Node, point: Vec3) -> bool {
        self.ground.radius == 0.0 || {
            let (centre, cell) = (self.position(node), self.lattice().cell(node));
            centre == point
                || self.ground.is_clear(centre, point, cell.floor)
                || self.ground.elbow(cell, point).is_some()
        }
    }

    fn settle(&self, node: Node, wish: Vec3) -> Vec3 {
        let (ground, cell) = (self.ground, self.lattice().cell(node));
        let gap = ground
            .geometry()
            .unit_of(wish)
            .distance(ground.stance(cell.xy()));
        let is_just_too_tight = ground.radius > 0.0
            && gap < ground.radius + 1.5
            && ground
                .grid
                .cell_at(wish)
                .is_some_and(|wished| wished.floor == cell.floor && ground.rate(wished) > 0);
        if is_just_too_tight {
            ground.nearest_fit(cell, wish)
        } else {
            ground.position(cell)
        }
    }

    #[inline]
    fn position(&self, node: Node) -> Vec3 {
        self.ground.position(self.lattice().cell(node))
    }

    fn gap(&self, from: Vec3, to: Vec3) -> (u32, f32) {
        let geometry = self.ground.geometry();
        let [start, end] = [from, to].map(|point| geometry.plane.to_map(point).0);
        (
            geometry.floor_of(from).abs_diff(geometry.floor_of(to)),
            start.distance(end),
        )
    }

    fn next_to(&self, place: Place) -> Vec<Node> {
        self.ground
            .geometry()
            .locate(place)
            .map(|(cell, _)| self.beside(cell))
            .unwrap_or_default()
    }

    fn near_circle(&self, centre: Vec3, distance: f32, filled: bool) -> Vec<Node> {
        self.rim(centre, distance, filled)
    }

    fn open_nodes(&self) -> impl Iterator<Item = Node> {
        let steps = Steps::new(&self.fast.view, &self.patch, false);
        (0..self.lattice().nodes() as Node).filter(move |&node| steps.is_open(node))
    }

    fn nearest_open(&self, point: Vec3) -> Option<Node> {
        let (cell, _) = self.ground.geometry().locate(point.into())?;
        let on_grid = cell.with_xy(
            cell.xy()
                .clamp(self.lattice().first, self.lattice().last().xy()),
        );
        self.lattice()
            .node(self.ground.nearest_open(on_grid, point, point, |_| true)?)
    }

    #[inline]
    fn verdict(&self, start: Node, ends: &[End]) -> Verdict {
        let goals = || ends.iter().map(|end| end.node);
        match self.fast.regions_if_ready() {
            _ if self.patch.opens => Verdict::Unknown,
            Some(regions) if !regions.connects(start, goals()) => Verdict::Apart,
            Some(_) if self.patch.closes => Verdict::Unknown,
            Some(_) => Verdict::Joined,
            None if self
                .fast
                .coarse_regions()
                .is_some_and(|old| !old.connects(start, goals())) =>
            {
                Verdict::Apart
            }
            None => Verdict::Unlabelled,
        }
    }

    async fn label(&self) {
        self.fast.regions().await;
    }

    fn runs_out_of_patience(&self, expanded: usize) -> bool {
        self.fast.runs_out_of_patience(expanded)
    }

    fn is_sealed_off(&self, start: End, ends: &[End]) -> bool {
        !self.has_shared_regions() && self.lie_in_pockets(start, ends)
    }

    async fn near_in_region(&self, start: Node, wish: Vec3) -> Option<Vec<Node>> {
        match self.has_shared_regions() {
            true => Some(self.scan_region(start, wish).await),
            false => None,
        }
    }

    fn close_by(&self, wish: Vec3) -> Vec<Node> {
        let reach = self.ground.geometry().least_scale() * (CLOSE_BY + self.ground.radius);
        let mut nodes = self.rim(wish, reach as f32, true);
        nodes.retain(|&node| self.gap(self.position(node), wish) <= (0, reach as f32));
        nodes
    }

    async fn outskirts(&self, start: Node) -> Option<Vec<Node>> {
        match self.has_shared_regions() {
            true => Some(self.ends_of_runs(start).await),
            false => None,
        }
    }

    #[inline]
    async fn search(
        &self,
        start: End,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<(NavPath, usize), PathError> {
        self.best_method(start, ends, approach).await
    }

    async fn flood(
        &self,
        search: &mut Search,
        sources: &[(Node, f32)],
        budget: f32,
        backward: bool,
    ) -> f64 {
        let mut steps = Steps::new(&self.fast.view, &self.patch, backward).canonical();
        search.reset(self.lattice().nodes(), Order::flood(steps.cheapest_step()));
        begin_flood(search, sources, budget, CELL_COST as f64);
        while search.run(&mut steps, &Nowhere, NODES_A_SLICE) == Outcome::Paused {
            pause().await;
        }
        CELL_COST as f64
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
        self.patch.is_empty().then_some(&self.fast.view)
    }

    fn crossings(&self) -> Arc<Crossings> {
        self.fast.view.crossings.clone()
    }
}
