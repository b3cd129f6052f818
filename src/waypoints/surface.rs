//! A waypoint graph as one traveller meets it, read edge by edge.

use bevy::prelude::*;

use super::graph::{Edge, IN, OUT, WaypointGraph};
use crate::{
    model::{InvalidValue, NavProfile, NavTerrain, ObstacleId, Place, ProfileId, Traveller},
    search::{Node, NodeMap},
};

/// How many of the nearest waypoints are tried for one that no obstacle hides from a point.
const CANDIDATES: usize = 256;

/// Answers questions about a few edges straight from the graph. A search reads a
/// [`GraphView`](super::GraphView), and comes here only for the nodes that are `special`.
pub(crate) struct GraphSurface<'a> {
    pub graph: &'a WaypointGraph,
    pub profile_id: ProfileId,
    pub profile: &'a NavProfile,
    ignored: Option<ObstacleId>,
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
        let own = traveller.ignored.and_then(|id| graph.obstacles.get(id));
        let mut surface = Self {
            graph,
            profile_id: traveller.profile,
            profile,
            ignored: own.map(|own| own.id),
            prices: NodeMap::default(),
            special: NodeMap::default(),
        };
        for node in own.map(|own| graph.nodes_around(own)).unwrap_or_default() {
            surface.special.entry(node, ());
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
        self.special.entry(node, ());
        for edge in &self.graph.slot(node).edges[IN] {
            self.special.entry(edge.other, ());
        }
    }

    /// Whether an edge that its profile can take may be closed to this traveller.
    pub fn may_close(&self) -> bool {
        self.prices.iter().any(|(node, _)| self.is_avoided(node))
    }

    /// Whether an edge can be cheaper for this traveller than for its profile.
    pub fn may_undercut(&self) -> bool {
        self.ignored.is_some()
    }

    #[inline]
    pub fn position(&self, node: Node) -> Vec3 {
        self.graph.slot(node).position
    }

    /// The world point that a place names. `None` for a cell, a removed waypoint, or a point that is
    /// not finite.
    pub fn locate(&self, place: Place) -> Option<Vec3> {
        let (plane, level) = (self.graph.plane(), self.graph.level());
        let point = match place {
            Place::Waypoint(id) => return self.graph.position(id),
            Place::Cell(_) => return None,
            Place::PlanePoint(point) => plane.lift(point, 0.0),
            Place::Point(point) => point,
        };
        let (flat, height) = plane.to_map(point);
        point
            .is_finite()
            .then(|| plane.to_world(flat, level.unwrap_or(height)))
    }

    pub fn nearest(&self, place: Place) -> Option<Node> {
        match place {
            Place::Waypoint(id) => self.graph.node(id).ok(),
            _ => self.graph.nearest_first(self.locate(place)?).next(),
        }
    }

    /// Whether the traveller can be on a waypoint.
    pub fn is_open(&self, node: Node) -> bool {
        !self.is_avoided(node) && self.is_clear(self.position(node), self.position(node))
    }

    /// The waypoint by which a traveller leaves or reaches a place, which is at `point`.
    pub fn anchor(&self, place: Place, point: Vec3) -> Option<Node> {
        let is_usable =
            |&node: &Node| !self.is_avoided(node) && self.is_clear(point, self.position(node));
        match place {
            _ if !self.is_clear(point, point) => None,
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

    /// Whether no obstacle that stops this traveller lies on a straight line.
    pub fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        let mut stamps = self
            .graph
            .stamps_between(from, to, self.ignored)
            .into_iter();
        stamps.all(|terrain| terrain == NavTerrain::OPEN || self.profile.cell_cost(terrain) > 0)
    }

    /// The cost of the dearest terrain on an edge, unless one is impassable.
    fn terrain_cost(&self, from: Node, to: Node, edge: &Edge) -> Option<f32> {
        if !edge.is_mixed && (edge.terrain == NavTerrain::OPEN || self.ignored.is_none()) {
            return self.profile.cost(edge.terrain);
        }
        let stamps =
            self.graph
                .stamps_between(self.position(from), self.position(to), self.ignored);
        if stamps.is_empty() {
            return self.profile.cost(NavTerrain::OPEN);
        }
        let dearer = |most: f32, terrain| Some(most.max(self.profile.cost(terrain)?));
        stamps.into_iter().try_fold(0.0, dearer)
    }

    fn cost_of(&self, from: Node, to: Node, edge: &Edge) -> Option<f32> {
        let cost =
            edge.cost * self.terrain_cost(from, to, edge)? + self.prices.get(to).unwrap_or(&0.0);
        cost.is_finite().then_some(cost)
    }

    /// What the edge from one node to another costs, if there is one that the traveller can take.
    pub fn cost(&self, from: Node, to: Node) -> Option<f32> {
        self.cost_of(from, to, self.graph.edge(from, to)?)
    }

    /// The far end and the cost of each usable edge out of `node`, or into it.
    pub fn edges(&self, node: Node, backward: bool) -> impl Iterator<Item = (Node, f32)> {
        let edges = self.graph.slot(node).edges[if backward { IN } else { OUT }].iter();
        edges.filter_map(move |edge| {
            let (from, to) = if backward {
                (edge.other, node)
            } else {
                (node, edge.other)
            };
            Some((edge.other, self.cost_of(from, to, edge)?))
        })
    }
}
