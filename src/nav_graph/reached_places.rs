//! A Dijkstra map, read in terms of places and paths.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{kinds::MapSurface, kinds::with_map, map::NavGraph, navigator::Navigator};
use crate::{
    model::{NavPath, Nodes, Place, Surface, Traveller},
    plan::{MapKind, NodeTree, PathShape, Reached, Threats, TurnRules},
    search::Node,
};

const SAME_TRAVELLER: &str = "this map accepted this traveller for the search";

/// The result of Dijkstra's algorithm, with the snapshot and the traveller that it was run for.
#[derive(Clone, Debug)]
pub(super) struct ReachedPlaces<T> {
    pub nav: NavGraph,

    traveller: Traveller,
    /// The start, if it was exempt from the traveller's avoided places.
    exempt: Option<Place>,
    pub rules: TurnRules,
    pub nodes: T,
}

impl<T: NodeTree> ReachedPlaces<T> {
    pub fn new(navigator: Navigator, exempt: Option<Place>, rules: &TurnRules, nodes: T) -> Self {
        Self {
            nav: navigator.nav.clone(),
            traveller: navigator.traveller.clone(),
            exempt,
            rules: rules.clone(),
            nodes,
        }
    }

    pub fn navigator(&self) -> Navigator<'_> {
        self.nav.navigator(&self.traveller)
    }

    pub fn surface(&self) -> MapSurface<'_> {
        self.navigator().surface(self.exempt).expect(SAME_TRAVELLER)
    }

    /// Whether a node counts as reached. A movement range leaves out those that it only passes through.
    #[inline]
    fn is_listed(&self, node: Node) -> bool {
        self.nodes.is_backward() || self.rules.may_end_on(node)
    }

    #[inline]
    fn anchors(&self, place: Place) -> Nodes {
        let nodes =
            with_map!(&self.nav.map, map => map.quick_anchors(place, self.traveller.radius));
        nodes.unwrap_or_else(|| self.surface().anchors(place))
    }

    /// The node of a place that was reached first, which is the cheapest, if any was.
    #[inline]
    pub fn find(&self, place: Place) -> Option<Reached> {
        let mut nodes = self.anchors(place);
        if self.rules.has_occupied() {
            nodes.retain(|node| self.is_listed(*node));
        }
        self.nodes.cheapest_of(&nodes)
    }

    #[inline]
    pub fn place(&self, node: Node) -> Place {
        with_map!(&self.nav.map, map => map.place_of(node))
    }

    #[inline]
    fn shares_nodes(&self) -> bool {
        with_map!(&self.nav.map, map => map.shares_nodes(self.traveller.radius))
    }

    fn places_sharing(&self, node: Node) -> SmallVec<[Place; 4]> {
        with_map!(&self.nav.map, map => map.places_sharing(node, self.traveller.radius))
    }

    /// Every place that was reached, with its cost.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Place, f32)> {
        let mut reached = self.nodes.iter();
        // A place with several nodes is listed once, by the cheapest.
        let served_by = |at: Reached| {
            let Reached { node, cost, .. } = at;
            let is_served =
                move |&place: &Place| self.find(place).is_some_and(|at| at.node == node);
            self.places_sharing(node)
                .into_iter()
                .filter(is_served)
                .map(move |place| (place, cost))
        };
        let shared: Option<Vec<_>> = (self.shares_nodes() || self.rules.has_occupied())
            .then(|| self.nodes.iter().flat_map(served_by).collect());
        let len = shared.as_ref().map_or(reached.len(), Vec::len);
        (0..len).map(move |index| match &shared {
            Some(shared) => shared[index],
            None => {
                let at = reached.next().expect("they were counted");
                (self.place(at.node), at.cost)
            }
        })
    }

    /// The neighbour of a place that is nearer its source.
    #[inline]
    pub fn parent(&self, place: Place) -> Option<Place> {
        let passed = || self.nodes.cheapest_of(&self.anchors(place));
        let at = self.find(place).or_else(passed)?;
        (at.parent != at.node).then(|| self.parent_place(place, at))
    }

    /// The place that lies to the parent of `at` as `place` does to `at`.
    #[inline]
    fn parent_place(&self, place: Place, at: Reached) -> Place {
        if !self.shares_nodes() {
            return self.place(at.parent);
        }
        let side = self
            .places_sharing(at.node)
            .iter()
            .position(|&own| own == place);
        self.places_sharing(at.parent)[side.unwrap_or(0)]
    }

    /// The path between `at` and its source, from one world point to another. Straightening takes it no
    /// nearer any `threats`, and through no zone.
    pub fn path(
        &self,
        at: Reached,
        start_and_goal: [Vec3; 2],
        smooth: bool,
        threats: Option<&Threats>,
    ) -> NavPath {
        let (first, hops) = self.nodes.path(at);
        let kept_hop = self.nodes.kept_hop();
        with_map!(&self.nav.map, map => {
            let surface = self.navigator().surface_on(map, self.exempt).expect(SAME_TRAVELLER);
            let keeps_gap = threats.map(|threats| {
                let nodes = self.nodes.ancestry(at);
                let gaps = nodes.map(|at| threats.gap(map, Surface::position(&surface, at.node)));
                threats.keeps(map, gaps.fold(f32::INFINITY, f32::min))
            });
            let last = hops.last().map_or(first, |hop| hop.to);
            let may_pass = |point| {
                self.rules.lets_pass(&surface, last, point)
                    && keeps_gap.as_ref().is_none_or(|keeps_gap| keeps_gap(point))
            };
            let is_limited = threats.is_some() || self.rules.has_stops();
            let may_pass = is_limited.then_some(&may_pass as _);
            let shape = PathShape { smooth, kept_hop, may_pass };
            map.build_path(&surface, first, hops, start_and_goal, shape)
        })
    }

    /// Where the hop between a place and its parent leads and the offset to there, if it can still be
    /// made on `nav`, a later revision of the map.
    pub fn hop_on(&self, nav: &NavGraph, place: Place) -> Option<(Place, Vec3)> {
        let at = self.find(place)?;
        let hop = self.nodes.hop(at)?;
        if !nav.has_same_places_as(&self.nav) {
            return None;
        }
        let (from, to) = (self.place(hop.from), self.place(hop.to));
        with_map!(&nav.map, map => {
            let surface = nav.navigator(&self.traveller).surface_on(map, None).ok()?;
            let mut ends = [hop.from, hop.to];
            nav.renumber(self.nav.numbering(), &mut ends);
            let [start, end] = ends.map(|node| Surface::position(&surface, node));
            map.can_hop(&surface, [from, to], hop.link)
                .then(|| (self.parent_place(place, at), end - start))
        })
    }
}
