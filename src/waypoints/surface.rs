//! A waypoint graph as one traveller meets it, read edge by edge.

use bevy::prelude::*;

use super::{
    clearance::RadiusClass,
    graph::{Edge, IN, OUT, WaypointGraph},
};
use crate::{
    model::{
        InvalidValue, NavLink, NavProfile, NavTerrain, ObstacleId, Place, ProfileId, Segment,
        Surface, Traveller, WaypointId,
    },
    search::{Node, NodeMap},
};

/// How many of the nearest waypoints are tried for one that no obstacle hides from a point.
pub(super) const CANDIDATES: usize = 256;

/// Answers queries about a few edges straight from the graph. A search reads a
/// [`GraphView`](super::view::GraphView), and comes here only for the nodes that are `special`.
pub(crate) struct GraphSurface<'a> {
    pub graph: &'a WaypointGraph,
    pub profile_id: ProfileId,
    pub profile: &'a NavProfile,
    pub ignored: Vec<ObstacleId>,
    /// Zero while the graph has no obstacles, since nothing else on it is in a body's way.
    pub radius: f32,
    /// Edges and waypoints are open to all of a class or to none, as they are in its view.
    pub(super) class: RadiusClass,
    /// What entering a node costs on top of the edge; infinite if it is avoided.
    prices: NodeMap<f32>,
    /// The nodes with an edge that this traveller sees differently from its profile.
    pub special: NodeMap<()>,
}

impl<'a> GraphSurface<'a> {
    /// `start` is exempt from the traveller's avoided places.
    pub fn new(
        graph: &'a WaypointGraph,
        traveller: &Traveller,
        profile: &'a NavProfile,
        start: Option<Place>,
    ) -> Result<Self, InvalidValue> {
        traveller.check()?;
        let ignored = || {
            traveller
                .ignored_obstacles()
                .filter_map(|id| graph.obstacles.get(id))
        };
        let radius = if graph.obstacles.is_empty() {
            0.0
        } else {
            traveller.radius
        };
        let mut surface = Self {
            graph,
            profile_id: traveller.profile,
            profile,
            ignored: ignored().map(|obstacle| obstacle.id).collect(),
            radius,
            class: RadiusClass::of(radius),
            prices: NodeMap::default(),
            special: NodeMap::default(),
        };
        let margin = surface.class.radius();
        for node in ignored().flat_map(|obstacle| graph.nodes_around(obstacle, margin)) {
            surface.mark_special(node);
        }
        for &(place, price) in &traveller.priced {
            surface.add_price(place, price, None);
        }
        for &place in &traveller.avoided {
            surface.add_price(place, f32::INFINITY, start);
        }
        Ok(surface)
    }

    pub fn add_price(&mut self, place: Place, price: f32, exempt: Option<Place>) {
        let node = self.nearest(place);
        let Some(node) = node.filter(|_| node != exempt.and_then(|start| self.nearest(start)))
        else {
            return;
        };
        *self.prices.entry(node, 0.0) += price;
        self.mark_special(node);
        for edge in &self.graph.slot(node).edges[IN] {
            self.special.entry(edge.other, ());
        }
    }

    fn mark_special(&mut self, node: Node) {
        for node in self.graph.links.neighbours(node).into_iter().chain([node]) {
            self.special.entry(node, ());
        }
    }

    /// Whether an edge that its profile can take may be closed to this traveller.
    pub fn may_close(&self) -> bool {
        self.prices.iter().any(|(node, _)| self.is_avoided(node))
    }

    /// Whether an edge can be cheaper for this traveller than for its profile.
    pub fn may_undercut(&self) -> bool {
        !self.ignored.is_empty()
    }

    pub fn nearest(&self, place: Place) -> Option<Node> {
        self.graph.nearest_node(place)
    }

    /// Whether the traveller can be on a waypoint.
    pub fn is_open(&self, node: Node) -> bool {
        !self.is_avoided(node) && self.class_fits(node, node)
    }

    /// The waypoint by which a traveller leaves or reaches a place, which is at `point`.
    pub fn anchor_at(&self, place: Place, point: Vec3) -> Option<Node> {
        let is_usable =
            |&node: &Node| self.is_open(node) && self.can_leave(point, self.position(node));
        match place {
            _ if !self.has_room([point; 2], 0.0) => None,
            Place::Waypoint(id) => Some(id.node).filter(is_usable),
            _ => self
                .graph
                .nearest_first(point)
                .take(CANDIDATES)
                .find(is_usable),
        }
    }

    pub fn is_avoided(&self, node: Node) -> bool {
        self.prices
            .get(node)
            .is_some_and(|price| price.is_infinite())
    }

    /// The cost of the most expensive terrain on an edge, unless one is impassable.
    fn terrain_cost(&self, from: Node, to: Node, edge: &Edge) -> Option<f32> {
        if !edge.is_mixed && (edge.terrain == NavTerrain::OPEN || self.ignored.is_empty()) {
            return self.profile.cost(edge.terrain);
        }
        let stamps =
            self.graph
                .stamps_between(self.position(from), self.position(to), &self.ignored);
        if stamps.is_empty() {
            return self.profile.cost(NavTerrain::OPEN);
        }
        let higher = |most: f32, terrain| Some(most.max(self.profile.cost(terrain)?));
        stamps.into_iter().try_fold(0.0, higher)
    }

    /// A base cost with the price of entering `to` added, unless `to` is avoided.
    fn with_price(&self, cost: f32, to: Node) -> Option<f32> {
        Some(cost + self.prices.get(to).unwrap_or(&0.0)).filter(|cost| cost.is_finite())
    }

    fn cost_of(&self, from: Node, to: Node, edge: &Edge) -> Option<f32> {
        let cost = self.with_price(edge.cost * self.terrain_cost(from, to, edge)?, to);
        cost.filter(|_| self.class == RadiusClass::POINT || self.class_fits(from, to))
    }

    /// What the edge from one node to another costs, if there is one that the traveller can take.
    pub fn edge_cost(&self, from: Node, to: Node) -> Option<f32> {
        self.cost_of(from, to, self.graph.edge(from, to)?)
    }

    /// What `link` costs from one node to another, if the traveller can take it that way.
    pub fn link_cost(&self, link: &NavLink<WaypointId>, from: Node, to: Node) -> Option<f32> {
        let is_uncovered = |node| self.class_fits(node, node);
        let ends = [from, to].map(|node| self.graph.id(node).into());
        let is_usable = link.leads(ends, self.profile_id) && is_uncovered(from) && is_uncovered(to);
        self.with_price(link.cost, to).filter(|_| is_usable)
    }

    /// The cheapest edge or link from one node to another, and its cost. An edge wins a tie.
    pub fn segment_between(&self, from: Node, to: Node) -> Option<(Segment, f32)> {
        let edge = self.edge_cost(from, to).map(|cost| (Segment::Steps, cost));
        if self.graph.links.is_empty() {
            return edge;
        }
        let links =
            self.graph.links.between(from, to).filter_map(|(id, link)| {
                Some((Segment::Link(id), self.link_cost(link, from, to)?))
            });
        edge.into_iter()
            .chain(links)
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The cost of [`Self::segment_between`].
    pub fn cost(&self, from: Node, to: Node) -> Option<f32> {
        self.segment_between(from, to).map(|(_, cost)| cost)
    }

    /// Each node that an edge or link leads to from `node`, or if `backward` from which one leads to it,
    /// once, with the least cost.
    pub fn edges(&self, node: Node, backward: bool) -> impl Iterator<Item = (Node, f32)> {
        let ends = move |other| {
            if backward {
                (other, node)
            } else {
                (node, other)
            }
        };
        let linked = self.graph.links.neighbours(node);
        let by_link = linked.clone().into_iter().filter_map(move |other| {
            let (from, to) = ends(other);
            Some((other, self.cost(from, to)?))
        });
        let edges = self.graph.slot(node).edges[if backward { IN } else { OUT }].iter();
        edges
            .filter(move |edge| linked.binary_search(&edge.other).is_err())
            .filter_map(move |edge| {
                let (from, to) = ends(edge.other);
                Some((edge.other, self.cost_of(from, to, edge)?))
            })
            .chain(by_link)
    }
}
