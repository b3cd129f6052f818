//! A traveller's rules for a turn: the nodes that it may not end on, and those that end its move.

use bevy::prelude::*;

use crate::{
    model::{PathError, Place, Surface, Traveller},
    search::{Cost, Graph, Neighbours, Node, NodeMap, Via},
};

/// [`Traveller::occupied`] and [`Traveller::zones`], as nodes of one map. A *stop* is a node of a zone.
#[derive(Clone, Debug, Default)]
pub(crate) struct TurnRules {
    occupied: NodeMap<()>,
    stops: NodeMap<()>,
    /// See [`Traveller::has_stopped`].
    has_stopped: bool,
}

impl TurnRules {
    /// `start` is that of the query, if it has one.
    #[inline]
    pub fn new(
        surface: &dyn Surface,
        traveller: &Traveller,
        start: Option<Place>,
    ) -> Result<Self, PathError> {
        match traveller.has_turn_rules() {
            true => Self::of_lists(surface, traveller, start),
            false => Ok(Self::default()),
        }
    }

    fn of_lists(
        surface: &dyn Surface,
        traveller: &Traveller,
        start: Option<Place>,
    ) -> Result<Self, PathError> {
        let origin = traveller.origin.or(start);
        let own = origin
            .map(|place| surface.anchors(place))
            .unwrap_or_default();
        let nodes_of = |places: &[Place]| {
            let mut nodes = NodeMap::default();
            for &place in places {
                if !place.is_finite() {
                    return Err(PathError::NotFinite(place));
                }
                let covering = surface.nodes_covering(place);
                if own.is_empty() || !own.iter().all(|node| covering.contains(node)) {
                    covering
                        .into_iter()
                        .for_each(|node| *nodes.entry(node, ()) = ());
                }
            }
            Ok(nodes)
        };
        let mut occupied = nodes_of(&traveller.occupied)?;
        // A wide traveller that has no room of its own may still stay where it is.
        if !own.is_empty() && own.iter().all(|&node| occupied.get(node).is_some()) {
            let others = occupied.iter().filter(|(node, _)| !own.contains(node));
            occupied = others.fold(NodeMap::default(), |mut kept, (node, _)| {
                kept.entry(node, ());
                kept
            });
        }
        Ok(Self {
            occupied,
            stops: nodes_of(&traveller.zones)?,
            has_stopped: traveller.has_stopped,
        })
    }

    #[inline]
    pub fn may_end_on(&self, node: Node) -> bool {
        self.occupied.get(node).is_none()
    }

    #[inline]
    pub fn is_stop(&self, node: Node) -> bool {
        self.stops.get(node).is_some()
    }

    #[inline]
    pub fn has_occupied(&self) -> bool {
        !self.occupied.is_empty()
    }

    /// Whether some paths that the map allows are ruled out.
    #[inline]
    pub fn has_stops(&self) -> bool {
        !self.stops.is_empty() || self.has_stopped
    }

    /// The nodes that it may not end on, in order.
    pub fn occupied(&self) -> Vec<Node> {
        let mut nodes: Vec<_> = self.occupied.iter().map(|(node, _)| node).collect();
        nodes.sort_unstable();
        nodes
    }

    /// In no particular order.
    pub fn stops(&self) -> impl Iterator<Item = Node> {
        self.stops.iter().map(|(node, _)| node)
    }

    /// Whether a path may go on from `node`.
    #[inline]
    pub fn may_leave(&self, node: Node, is_first: bool) -> bool {
        !self.has_stopped && (is_first || !self.is_stop(node))
    }

    /// The test of whether a path that ends on `last` may be moved onto the node at a point.
    pub fn lets_pass(&self, surface: &dyn Surface, last: Node, point: Vec3) -> bool {
        self.stops.is_empty()
            || (surface.anchor(point.into())).is_none_or(|node| node == last || !self.is_stop(node))
    }

    /// `graph` without the hops that pass through a stop. That holds for a backward search too, whose
    /// starts are the ends of paths.
    pub fn restrict<G: Graph>(&self, graph: G) -> impl Graph + use<'_, G> {
        Stopping { graph, rules: self }
    }
}

struct Stopping<'a, G> {
    graph: G,
    rules: &'a TurnRules,
}

impl<G: Graph> Graph for Stopping<'_, G> {
    #[inline(always)]
    fn expand(&mut self, node: Node, cost: Cost, via: Via, neighbours: &mut impl Neighbours) {
        if self.rules.may_leave(node, via == Via::START) {
            self.graph.expand(node, cost, via, neighbours);
        }
    }
}
