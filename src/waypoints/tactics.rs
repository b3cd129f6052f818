//! Who stands where on a waypoint graph, and who sees whom.

use bevy::prelude::*;

use super::surface::GraphSurface;
use crate::{
    model::{Nodes, Place, Sight, Surface, TacticalSurface, Traveller},
    search::Node,
};

impl TacticalSurface for GraphSurface<'_> {
    fn nodes_covering(&self, place: Place) -> Nodes {
        Nodes::from_iter(self.nearest(place))
    }

    fn keep_off(&mut self, node: Node) {
        self.add_price(self.place_of(node), f32::INFINITY, None);
    }

    fn sight_of(&self, traveller: &Traveller, target: Vec3) -> Sight<'_> {
        let graph = self.graph;
        let flat = graph.plane().to_map(target).0;
        let viewer = traveller.as_viewer_of(graph.obstacles.solids_at(flat, self.profile));
        let surface = GraphSurface::new(graph, &viewer, self.profile, None)
            .expect("a viewer has no numbers to refuse");
        Box::new(move |from| surface.is_clear(from, target))
    }
}
