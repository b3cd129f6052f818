//! A waypoint graph, as questions are answered on it.

use bevy::prelude::*;

use super::{
    MapExtent, NavGraph, NavPath, PathError,
    board::{Board, End, Located, Verdict, begin_flood},
    path::{Leg, Stop},
    searching::{AnyEnd, Approach, NODES_A_SLICE, end_on},
};
use crate::{
    accel::{FastGraph, Workshop},
    map::{Arcs, Layout, Place, Roads},
    search::{Cost, Heuristic, Node, Nowhere, Order, Outcome, Search, pause},
};

/// With more ends than this, the estimate is to the box round them all.
const ENDS_TOLD_APART: usize = 8;

pub(super) struct GraphBoard<'a> {
    nav: &'a NavGraph,
    roads: &'a Roads<'a>,
    fast: &'a FastGraph,
}

impl<'a> GraphBoard<'a> {
    pub fn new(nav: &'a NavGraph, roads: &'a Roads<'a>, fast: &'a FastGraph) -> Self {
        Self { nav, roads, fast }
    }

    async fn edge_by_edge(
        &self,
        search: &mut Search,
        start: Node,
        ends: &[End],
        approach: Approach<'_>,
    ) -> Result<Node, PathError> {
        let (view, settings) = (&self.fast.view, approach.settings);
        let mut arcs = Arcs::new(view, self.roads, false);
        let position = |node: Node| view.positions[node as usize];
        let mut order = Order::of(settings, None);
        if approach.custom.is_some() {
            search.reset(view.nodes(), order);
            let unit = arcs.unit.into();
            return approach
                .run_custom(search, start, &mut arcs, ends, position, unit)
                .await;
        }
        let is_manhattan = settings.heuristic == Heuristic::Manhattan;
        if let Order::Sorted { reopen, .. } = &mut order {
            *reopen &= !is_manhattan;
        }
        let mut boxes: Vec<_> = ends.iter().map(|end| [position(end.node); 2]).collect();
        if boxes.len() > ENDS_TOLD_APART {
            boxes = Vec::from_iter(
                boxes
                    .into_iter()
                    .reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])]),
            );
        }
        let scale = arcs.least_cost_per_length() * arcs.unit;
        let estimate = |node| {
            let here = position(node);
            let gaps = boxes
                .iter()
                .map(|&[min, max]| (min - here).max(here - max).max(Vec3::ZERO));
            let gaps = gaps.map(|gap| {
                if is_manhattan {
                    gap.element_sum()
                } else {
                    gap.length()
                }
            });
            (gaps.fold(f32::MAX, f32::min) * scale).min(2e17) as i64 as Cost
        };
        search.reset(view.nodes(), order);
        approach
            .run(search, start, &mut arcs, &AnyEnd::new(ends, estimate))
            .await
    }
}

/// The route along `nodes`, from the point `start` to the point `goal`.
pub(super) fn path_along(roads: &Roads, nodes: &[Node], start: Vec3, goal: Vec3) -> NavPath {
    let (mut points, mut stops) = (
        Vec::with_capacity(nodes.len() + 2),
        Vec::with_capacity(nodes.len() + 2),
    );
    let mut visit = |node, point, leg, cost| {
        points.push(point);
        stops.push(Stop::new(roads.graph.id(node), leg, cost));
    };
    let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
    visit(first, start, Leg::Line, 0.0);
    if nodes.len() == 1 && start == goal {
        return NavPath::new(points, stops, Layout::Square);
    }
    if start != roads.position(first) {
        visit(first, roads.position(first), Leg::Line, 0.0);
    }
    for edge in nodes.windows(2) {
        let cost = roads
            .cost(edge[0], edge[1])
            .expect("a search follows edges");
        visit(edge[1], roads.position(edge[1]), Leg::Steps, cost);
    }
    if goal != roads.position(last) {
        visit(last, goal, Leg::Line, 0.0);
    }
    NavPath::new(points, stops, Layout::Square)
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
        self.fast.view.positions[node as usize]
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
        let mut search = self.workshop().searches.lease();
        let goal = self
            .edge_by_edge(&mut search, start.node, ends, approach)
            .await?;
        let mut nodes: Vec<_> = search.ancestry(goal).collect();
        nodes.reverse();
        let end = end_on(ends, goal);
        let path = path_along(self.roads, &nodes, start.point, ends[end].point);
        Ok((
            path.found_by(approach.method(), &search, |node| {
                self.roads.graph.id(node).into()
            }),
            end,
        ))
    }

    async fn flood(
        &self,
        search: &mut Search,
        sources: &[(Node, f32)],
        budget: f32,
        backward: bool,
    ) -> f64 {
        let mut arcs = Arcs::new(&self.fast.view, self.roads, backward);
        search.reset(self.fast.view.nodes(), Order::EXACT);
        begin_flood(search, sources, budget, arcs.unit.into());
        while search.run(&mut arcs, &Nowhere, NODES_A_SLICE) == Outcome::Paused {
            pause().await;
        }
        arcs.unit.into()
    }

    fn parent(&self, search: &Search, node: Node) -> (Node, bool) {
        (search.records().parent(node), false)
    }

    async fn prepare(&self) {
        self.label().await;
    }
}
