//! The waypoint graph as a kind of map.

use bevy::prelude::*;

use super::{
    cached::CachedGraph, graph::WaypointGraph, planner::GraphPlanner, surface::GraphSurface,
};
use crate::{
    index::ViewKey,
    model::{
        InvalidValue, LinkId, MapError, MapExtent, NavPath, NavProfile, Nodes, Place, Surface,
        Traveller,
    },
    plan::{Hop, MapKind, PathShape, SearchContext},
    search::{Heuristic, Node},
};

impl MapKind for WaypointGraph {
    type Surface<'a> = GraphSurface<'a>;
    type View = CachedGraph;
    type Planner<'a> = GraphPlanner<'a>;

    fn surface<'a>(
        &'a self,
        traveller: &Traveller,
        profile: &'a NavProfile,
        start: Option<Place>,
    ) -> Result<GraphSurface<'a>, InvalidValue> {
        GraphSurface::new(self, traveller, profile, start)
    }

    /// Every size shares one view while the graph has no obstacles.
    #[inline]
    fn view_key(&self, surface: &GraphSurface) -> ViewKey {
        ViewKey {
            profile: surface.profile_id,
            size_class: surface.class.0,
        }
    }

    fn planner<'a>(
        context: SearchContext<'a, Self>,
        surface: &'a GraphSurface<'a>,
    ) -> GraphPlanner<'a> {
        GraphPlanner::new(context, surface)
    }

    fn extent(&self) -> MapExtent {
        MapExtent::Waypoints(self.len() as u32)
    }

    fn node_count(&self) -> usize {
        self.len()
    }

    #[inline]
    fn place_of(&self, node: Node) -> Place {
        self.id(node).into()
    }

    #[inline]
    fn quick_anchors(&self, place: Place, _: f32) -> Option<Nodes> {
        match place {
            Place::Waypoint(id) => Some(Nodes::from_iter(self.node(id))),
            _ => None,
        }
    }

    fn has_same_places_as(&self, other: &Self) -> bool {
        self.lineage == other.lineage
    }

    /// An obstacle's floor is ignored.
    fn check_floor(&self, _: i32) -> Result<(), MapError> {
        Ok(())
    }

    fn can_overestimate(&self, heuristic: Heuristic) -> bool {
        match heuristic {
            Heuristic::Auto | Heuristic::Euclidean => false,
            Heuristic::Manhattan => true,
        }
    }

    fn build_path(
        &self,
        surface: &GraphSurface,
        first: Node,
        hops: Vec<Hop>,
        start_and_goal: [Vec3; 2],
        _: PathShape,
    ) -> NavPath {
        let cost = |hop: &Hop| {
            surface
                .cost(hop.from, hop.to)
                .expect("a search follows edges")
        };
        let hops: Vec<_> = hops.iter().map(|hop| (hop.to, cost(hop))).collect();
        surface.path_along(first, &hops, start_and_goal, |node| {
            (surface.position(node), self.id(node))
        })
    }

    fn can_hop(&self, surface: &GraphSurface, ends: [Place; 2], _: Option<LinkId>) -> bool {
        let [Some(from), Some(to)] = ends.map(|place| surface.node_of(place)) else {
            return false;
        };
        surface.cost(from, to).is_some()
    }
}
