//! The mesh that a game builds and edits.

use std::{fmt, sync::Arc};

use bevy::{
    math::{DVec2, DVec3},
    prelude::*,
};

use super::{
    MeshError,
    base::Base,
    frame::power_of_two_below,
    sites::Sites,
    tiling::{Spot, Tiling},
};
use crate::model::{
    LinkId, Links, MapError, NavLink, NavPlane, NavTerrain, Obstacle, ObstacleId, Obstacles, Place,
    Profiles, Revision,
};

/// A map of free-form ground. Paths on it are the shortest at any angle, and one mesh serves travellers
/// of every radius and profile. Obstacles carve it, or stamp their terrain on it.
///
/// A path costs its length as seen from above, times the cost of the ground. Where costs differ, it is
/// not exact: in the tests it is within 2% of the cheapest.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let mut nav = NavGraph::from(NavMesh::from_rect(Rect::new(0.0, 0.0, 20.0, 20.0))?);
/// let crate_ = NavShape::from(Rectangle::new(2.0, 6.0)).at(vec2(10.0, 10.0));
/// nav.place_obstacle(1u64, crate_, NavTerrain::BLOCKED, 0)?;
/// let path = nav.find_path(vec2(5.0, 10.0), vec2(15.0, 10.0), &default())?;
/// assert!((path.cost() - 12.0).abs() < 1e-4);
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone)]
#[doc(alias = "navigation mesh", alias = "polyanya")]
pub struct NavMesh {
    pub(super) base: Arc<Base>,
    plane: NavPlane,
    pub(super) sites: Sites,
    pub(crate) profiles: Profiles,
    pub(crate) obstacles: Arc<Obstacles>,
    /// Of all the obstacles that it has ever had.
    pub(super) widest_rounding: f64,
    pub(super) links: Arc<Links<Vec3>>,
    pub(crate) revision: Revision,
}

impl fmt::Debug for NavMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NavMesh({:?})", self.bounds())
    }
}

impl NavMesh {
    pub(super) fn new(base: Base) -> Result<Self, MeshError> {
        if base.area <= 0.0 {
            return Err(MeshError::NoArea);
        }
        let side = base.area.sqrt();
        let spacing = power_of_two_below(1f64.clamp(side / 192.0, side / 4.0));
        Ok(Self {
            sites: Sites::new(&base, spacing.max(Sites::least_size(&base))),
            base: Arc::new(base),
            plane: default(),
            profiles: default(),
            obstacles: default(),
            widest_rounding: 0.0,
            links: default(),
            revision: Revision::fresh(),
        })
    }

    /// Lays the mesh in a plane. The default is XY. Its vertices are as the map is drawn, like those of
    /// a [`NavShape`](crate::map::NavShape): on the XZ plane, +Y up the map is −Z.
    pub fn with_plane(mut self, plane: NavPlane) -> Self {
        let old = std::mem::replace(&mut self.plane, plane);
        for link in Arc::make_mut(&mut self.links).iter_mut() {
            for end in [&mut link.from, &mut link.to] {
                let (flat, height) = old.to_map(*end);
                *end = plane.to_world(flat, height);
            }
        }
        self.revision = Revision::fresh();
        self
    }

    /// See [`Self::with_plane`].
    #[inline]
    pub fn plane(&self) -> NavPlane {
        self.plane
    }

    /// Sets the length that stands in for a grid's cell: about the width of a unit. Paths keep to no
    /// cells, but it is the size of a place that is avoided, priced or occupied, the step of
    /// `Goal::next_to`, and the spacing of formations, of ranges, and of the points tried on the borders
    /// of terrains. A point up to a quarter of it off the mesh is taken to the nearest place on it.
    ///
    /// The default is 1, or for a mesh much smaller or larger than 100 across a power of two that suits.
    pub fn with_spacing(mut self, spacing: f32) -> Result<Self, MeshError> {
        let least = Sites::least_size(&self.base) as f32;
        if !(least..=1e9).contains(&spacing) {
            return Err(MeshError::Spacing { spacing, least });
        }
        self.sites = Sites::new(&self.base, spacing.into());
        self.revision = Revision::fresh();
        Ok(self)
    }

    /// See [`Self::with_spacing`].
    #[inline]
    pub fn spacing(&self) -> f32 {
        self.sites.size as f32
    }

    /// The rectangle that holds it, as the map is drawn.
    pub fn bounds(&self) -> Rect {
        let bounds = self.base.frame().bounds;
        Rect::from_corners(bounds.min.as_vec2(), bounds.max.as_vec2())
    }

    /// Its own ground, with no obstacles, in convex pieces: the terrain and the world vertices of each,
    /// anticlockwise as the map is drawn. They need not be the polygons that it was made from.
    pub fn polygons(&self) -> impl Iterator<Item = (NavTerrain, Vec<Vec3>)> {
        let in_world = |vertex: DVec3| {
            self.plane
                .to_world(vertex.truncate().as_vec2(), vertex.z as f32)
        };
        self.outlines()
            .map(move |(terrain, vertices)| (terrain, vertices.into_iter().map(in_world).collect()))
    }

    /// Every link, oldest first. `NavGraph::add_link` adds them.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, &NavLink<Vec3>)> {
        self.links.iter()
    }

    pub(crate) fn link(&self, id: LinkId) -> Option<&NavLink<Vec3>> {
        self.links.get(id)
    }

    pub(crate) fn link_end(&self, place: Place) -> Option<Vec3> {
        let point = self.point_of(place)?;
        Some(self.settled(point, self.ground_under(point)?))
    }

    pub(crate) fn add_link(&mut self, link: NavLink<Vec3>) -> Result<LinkId, MapError> {
        let id = Arc::make_mut(&mut self.links).add(link)?;
        self.revision = Revision::fresh();
        Ok(id)
    }

    pub(crate) fn remove_link(&mut self, id: LinkId) -> Result<NavLink<Vec3>, MapError> {
        let link = Arc::make_mut(&mut self.links).remove(id)?;
        self.revision = Revision::fresh();
        Ok(link)
    }

    pub(crate) fn next_link_id(&self) -> LinkId {
        self.links.next_id
    }

    /// For keeping the ids of another map's links. No link may have this id.
    pub(crate) fn set_next_link_id(&mut self, id: LinkId) {
        Arc::make_mut(&mut self.links).next_id = id;
    }

    pub(crate) fn replace_obstacle(&mut self, id: ObstacleId, obstacle: Option<Obstacle>) {
        let [old, new] = Obstacles::replace(&mut self.obstacles, id, obstacle);
        if let Some(new) = &new {
            self.widest_rounding = self.widest_rounding.max(new.shape.parts().1.into());
        }
        if old.or(new).is_some() {
            self.revision = Revision::fresh();
        }
    }

    /// Gives it other ground. If only tiles differ, what has been found on the rest stays in use.
    #[cfg(feature = "bake")]
    pub(super) fn replace_ground(&mut self, base: Arc<Base>) {
        self.sites = self.sites.grown_for(&base);
        self.base = base;
        self.revision = Revision::fresh();
    }

    /// Whether only profiles, obstacles, links and the ground of some tiles can make the two differ.
    pub(super) fn has_ground_of(&self, other: &Self) -> bool {
        self.base.lineage == other.base.lineage
            && self.plane == other.plane
            && self.sites.numbers_like(&other.sites)
    }

    /// The world point that a place names, if it is a finite point.
    #[inline]
    pub(super) fn point_of(&self, place: Place) -> Option<Vec3> {
        let lowest = || self.base.lowest as f32;
        match place {
            Place::Point(point) => Some(point),
            Place::PlanePoint(point) => Some(self.plane.lift(point, lowest())),
            Place::Cell(_) | Place::Waypoint(_) => None,
        }
        .filter(|point| point.is_finite())
    }

    /// A world point as the map is drawn.
    #[inline]
    pub(super) fn drawn(&self, point: Vec3) -> DVec2 {
        self.plane.to_map(point).0.as_dvec2()
    }

    #[inline]
    pub(super) fn height_of(&self, point: Vec3) -> f64 {
        self.plane.to_map(point).1.into()
    }

    /// Of a spot in `tiling`, which is the mesh's own or a view's.
    #[inline]
    pub(super) fn world_point(&self, tiling: &Tiling, spot: Spot) -> Vec3 {
        (self.plane).to_world(spot.at.as_vec2(), self.base.height(tiling, spot) as f32)
    }

    /// How far off the mesh a point may be.
    #[inline]
    pub(super) fn snap_distance(&self) -> f64 {
        (self.sites.size / 4.0).max(self.base.frame().slack * 4.0)
    }

    /// The mesh's own ground at a point or within `reach` of it, on its storey.
    #[inline]
    pub(super) fn ground_within(&self, point: Vec3, reach: f64) -> Option<Spot> {
        self.base
            .ground(self.drawn(point), self.height_of(point), reach)
    }

    /// The mesh's own ground at a point, or a little way from it.
    #[inline]
    pub(super) fn ground_under(&self, point: Vec3) -> Option<Spot> {
        self.ground_within(point, self.snap_distance())
    }

    /// A point, taken to its `ground`. If only rounding has it off the mesh, it keeps its place.
    #[inline]
    pub(super) fn settled(&self, point: Vec3, ground: Spot) -> Vec3 {
        let (at, tiling) = (self.drawn(point), &self.base.tiling);
        let is_on = at.distance_squared(ground.at) <= tiling.frame.slack.powi(2);
        self.world_point(tiling, if is_on { Spot { at, ..ground } } else { ground })
    }
}
