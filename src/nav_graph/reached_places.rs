//! A Dijkstra map, read in terms of places and paths.

use bevy::prelude::*;

use super::{kinds::with_map, map::NavGraph, navigator::Navigator, surface::MapSurface};
use crate::{
    model::{NavPath, Place, Surface, Traveller},
    plan::{DijkstraMap, MapKind, Reached},
    search::Node,
};

const SAME_TRAVELLER: &str = "this map accepted this traveller for the search";

/// The result of Dijkstra's algorithm, with the snapshot and the traveller that it was run for.
#[derive(Clone, Debug)]
pub(super) struct ReachedPlaces {
    nav: NavGraph,
    traveller: Traveller,
    /// The start, if it was exempt from the traveller's avoided places.
    exempt: Option<Place>,
    pub nodes: DijkstraMap,
}

impl ReachedPlaces {
    pub fn new(navigator: Navigator, exempt: Option<Place>, nodes: DijkstraMap) -> Self {
        Self {
            nav: navigator.nav.clone(),
            traveller: navigator.traveller.clone(),
            exempt,
            nodes,
        }
    }

    pub fn navigator(&self) -> Navigator<'_> {
        self.nav.navigator(&self.traveller)
    }

    pub fn surface(&self) -> MapSurface<'_> {
        self.navigator().surface(self.exempt).expect(SAME_TRAVELLER)
    }

    /// The node that a place belongs to, if it was reached.
    #[inline]
    pub fn find(&self, place: Place) -> Option<&Reached> {
        let node = with_map!(&self.nav.map, map => map.quick_anchor(place, self.traveller.radius));
        self.nodes
            .get(node.or_else(|| self.surface().anchor(place))?)
    }

    #[inline]
    pub fn place(&self, node: Node) -> Place {
        with_map!(&self.nav.map, map => map.place_of(node))
    }

    /// Every place that was reached, with its cost.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Place, f32)> {
        self.nodes
            .reached
            .iter()
            .map(|at| (self.place(at.node), at.cost))
    }

    /// The neighbour of a place that is nearer its source.
    #[inline]
    pub fn parent(&self, place: Place) -> Option<Place> {
        let at = self.find(place)?;
        (at.parent != at.node).then(|| self.place(at.parent))
    }

    /// The path between `at` and its source, from one world point to another.
    pub fn path(&self, at: &Reached, start_and_goal: [Vec3; 2], smooth: bool) -> NavPath {
        let (first, hops) = self.nodes.path(at);
        with_map!(&self.nav.map, map => {
            let surface = self.navigator().surface_on(map, self.exempt).expect(SAME_TRAVELLER);
            map.build_path(&surface, first, &hops, start_and_goal, smooth)
        })
    }

    /// Where the hop between a place and its parent leads and the offset to there, if it can still be
    /// made on `nav`, a later revision of the map.
    pub fn hop_on(&self, nav: &NavGraph, place: Place) -> Option<(Place, Vec3)> {
        let hop = self.nodes.hop(self.find(place)?)?;
        if !nav.has_same_places_as(&self.nav) {
            return None;
        }
        let (from, to) = (self.place(hop.from), self.place(hop.to));
        with_map!(&nav.map, map => {
            let surface = nav.navigator(&self.traveller).surface_on(map, None).ok()?;
            let position = |node| Surface::position(&surface, node);
            map.can_hop(&surface, [from, to], hop.link)
                .then(|| (to, position(hop.to) - position(hop.from)))
        })
    }
}
