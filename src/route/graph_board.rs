//! A waypoint graph, as questions are answered on it.

use bevy::prelude::*;

use super::{
    MapExtent, NavGraph, NavPath, PathError,
    board::{Board, End, Located, Verdict, begin_flood},
    searching::{Approach, NODES_A_SLICE},
};
use crate::{
    accel::{FastGraph, Held, Workshop},
    map::{Arcs, Place, Roads},
    search::{Node, Nowhere, Order, Outcome, Search, pause},
};

pub(super) struct GraphBoard<'a> {
    nav: &'a NavGraph,
    pub roads: &'a Roads<'a>,
    pub held: &'a Held<FastGraph>,
    pub fast: &'a FastGraph,
}

impl<'a> GraphBoard<'a> {
    pub fn new(nav: &'a NavGraph, roads: &'a Roads<'a>, held: &'a Held<FastGraph>) -> Self {
        Self {
            nav,
            roads,
            held,
            fast: &held.view,
        }
    }
}

impl Board for GraphBoard<'_> {
    fn extent(&self) -> MapExtent {
        self.nav.extent()
    }

    fn workshop(&self) -> &Workshop {
        &self.nav.workshop
    }

    fn locate(&self, place: Place) -> Option<Located> {
        let point = self.roads.locate(place)?;
        Some(Located {
            point,
            is_inside: !self.roads.graph.is_empty(),
            node: self.roads.anchor(place, point),
        })
    }

    fn fits(&self, _: Node, _: Vec3) -> bool {
        true
    }

    fn settle(&self, node: Node, _: Vec3) -> Vec3 {
        self.position(node)
    }

    fn position(&self, node: Node) -> Vec3 {
        self.fast.view.position(node)
    }

    fn gap(&self, from: Vec3, to: Vec3) -> (u32, f32) {
        (0, from.distance(to))
    }

    fn next_to(&self, place: Place) -> Vec<Node> {
        let beside = self.roads.nearest(place).into_iter().flat_map(|node| {
            let leading = self.roads.graph.nodes_leading_to(node);
            leading.filter(move |&from| from != node)
        });
        beside.filter(|&node| self.roads.is_open(node)).collect()
    }

    fn near_circle(&self, centre: Vec3, distance: f32, _: bool) -> Vec<Node> {
        let inside = self.roads.graph.nodes_within(centre, distance);
        let and_onward = |node| {
            self.roads
                .edges(node, false)
                .map(|(to, _)| to)
                .chain([node])
        };
        inside
            .flat_map(and_onward)
            .filter(|&node| self.roads.is_open(node))
            .collect()
    }

    fn open_nodes(&self) -> impl Iterator<Item = Node> {
        let all = self.roads.graph.waypoints().map(|(id, _)| id.node);
        all.filter(|&node| self.roads.is_open(node))
    }

    fn nearest_open(&self, point: Vec3) -> Option<Node> {
        self.roads
            .graph
            .nearest_first(point)
            .find(|&node| self.roads.is_open(node))
    }

    fn verdict(&self, start: Node, ends: &[End]) -> Verdict {
        let Some(components) = self.fast.components_if_ready() else {
            return Verdict::Unlabelled;
        };
        if self.roads.may_undercut() || !components.is_simple() {
            return Verdict::Unknown;
        }
        let reaches = components.reach_from(start);
        match ends.iter().any(|end| reaches(end.node)) {
            false => Verdict::Apart,
            true if self.roads.may_close() => Verdict::Unknown,
            true => Verdict::Joined,
        }
    }

    async fn label(&self) {
        self.fast.components().await;
    }

    /// Labelling a graph costs about as much as one long search of it, so a search does not wait.
    fn runs_out_of_patience(&self, _: usize) -> bool {
        false
    }

    async fn near_in_region(&self, start: Node, wish: Vec3) -> Option<Vec<Node>> {
        if self.roads.may_undercut() || self.roads.may_close() {
            return None;
        }
        let reaches = self.fast.components().await.reach_from(start);
        // A few tries find it unless the start is cut off, and then a flood of its pocket is quicker.
        let mut reached = self
            .roads
            .graph
            .nearest_first(wish)
            .take(1024)
            .filter(|&node| reaches(node));
        let nearest = self.position(reached.next()?).distance(wish);
        Some(
            self.roads
                .graph
                .nodes_within(wish, nearest * 1.001)
                .filter(|&node| reaches(node))
                .collect(),
        )
    }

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
        let mut arcs = Arcs::new(&self.fast.view, self.roads, backward);
        search.reset(
            self.fast.view.nodes(),
            Order::flood(arcs.typical_cost() / 4),
        );
        begin_flood(search, sources, budget, arcs.unit.into());
        while search.run(&mut arcs, &Nowhere, NODES_A_SLICE) == Outcome::Paused {
            pause().await;
        }
        arcs.unit.into()
    }

    fn parent(&self, search: &Search, node: Node) -> (Node, bool) {
        (search.records().parent(node), false)
    }
}
