//! The mesh as a kind of map.

use bevy::prelude::*;

use super::{NavMesh, planner::MeshPlanner, surface::MeshSurface, view::MeshView};
use crate::{
    index::ViewKey,
    model::{
        InvalidValue, LinkId, MapError, MapExtent, NavPath, NavProfile, Nodes, Place, Surface,
        Traveller,
    },
    plan::{Hop, MapKind, PathShape, SearchContext},
    search::{Heuristic, Node},
};

impl MapKind for NavMesh {
    type Surface<'a> = MeshSurface<'a>;
    type View = MeshView;
    type Planner<'a> = MeshPlanner<'a>;

    const PATHS_KEEP_TO_NODES: bool = false;

    #[inline]
    fn surface<'a>(
        &'a self,
        traveller: &Traveller,
        profile: &'a NavProfile,
        start: Option<Place>,
    ) -> Result<MeshSurface<'a>, InvalidValue> {
        MeshSurface::new(self, traveller, profile, start)
    }

    #[inline]
    fn view_key(&self, surface: &MeshSurface) -> ViewKey {
        ViewKey {
            profile: surface.profile_id,
            size_class: surface.class.0,
        }
    }

    #[inline]
    fn planner<'a>(
        context: SearchContext<'a, Self>,
        surface: &'a MeshSurface<'a>,
    ) -> MeshPlanner<'a> {
        MeshPlanner::new(context, surface)
    }

    fn extent(&self) -> MapExtent {
        MapExtent::Mesh(self.bounds())
    }

    fn node_count(&self) -> usize {
        self.sites.count()
    }

    fn place_of(&self, node: Node) -> Place {
        self.site_point(node).into()
    }

    fn quick_anchors(&self, _: Place, _: f32) -> Option<Nodes> {
        None
    }

    fn has_same_places_as(&self, other: &Self) -> bool {
        self.has_ground_of(other)
    }

    /// An obstacle's floor counts the storeys under it, and past the last means that one.
    /// A field covers every polygon, and an obstacle makes about four more of those.
    fn searches_per_field(&self) -> usize {
        const POLYGONS_PER_SEARCH: usize = 128;
        // On a larger mesh a long search takes longer too.
        const MAX_POLYGONS: usize = 256 * POLYGONS_PER_SEARCH;
        let carved = self.obstacles.iter().take(MAX_POLYGONS / 4).count() * 4;
        let own = self.base.tiling.polygons().take(MAX_POLYGONS - carved);
        (carved + own.count()) / POLYGONS_PER_SEARCH
    }

    fn check_floor(&self, _: i32) -> Result<(), MapError> {
        Ok(())
    }

    fn can_overestimate(&self, heuristic: Heuristic) -> bool {
        heuristic == Heuristic::Manhattan
    }

    fn build_path(
        &self,
        surface: &MeshSurface,
        first: Node,
        hops: Vec<Hop>,
        start_and_goal: [Vec3; 2],
        shape: PathShape,
    ) -> NavPath {
        surface.path_along(first, &hops, start_and_goal, shape)
    }

    fn can_hop(&self, surface: &MeshSurface, ends: [Place; 2], link: Option<LinkId>) -> bool {
        let stance = |place| surface.stance(surface.node_of(place)?);
        let [Some(from), Some(to)] = ends.map(stance) else {
            return false;
        };
        match link {
            Some(id) => self
                .link(id)
                .is_some_and(|link| link.admits(surface.profile_id)),
            None => surface.is_clear(from, to),
        }
    }
}
