//! The map that paths are found on.

use std::{fmt, sync::Arc};

use bevy::{
    prelude::*,
    reflect::serde::{ReflectDeserializeWithRegistry, ReflectSerializeWithRegistry},
};

use super::{
    cache_handle::CacheHandle,
    kinds::{Listed, Map, with_map},
    navigator::Navigator,
};
use crate::{
    grid::NavGrid,
    model::{Goal, MapExtent, NavPath, NavPlane, PathError, Place, Revision, Traveller},
    plan::MapKind,
    search::{Heuristic, SearchSettings},
    waypoints::WaypointGraph,
};

/// A map to find paths on: a [`NavGrid`], a [`WaypointGraph`] or a `NavMesh`, with all that is built to search it.
///
/// As a resource it is the map of every request and obstacle that names no other. It also works
/// without an `App`. A clone is a cheap snapshot, which later edits leave alone, so it can be sent
/// to a task. Each kind of traveller's view of the map is built when first needed, and follows edits.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_navgraph::prelude::*;
/// let mut nav = NavGraph::from(NavGrid::from_ascii("...\n...")?);
/// nav.set_terrain(IVec2::new(1, 0), NavTerrain::BLOCKED)?;
/// let path = nav.find_path(IVec2::new(0, 0), IVec2::new(2, 0), &SearchSettings::default())?;
/// assert_eq!(path.cost(), 4.0);
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Resource, Reflect)]
#[reflect(
    opaque,
    Resource,
    Clone,
    Debug,
    SerializeWithRegistry,
    DeserializeWithRegistry
)]
// Saved scenes name it by this path.
#[type_path = "bevy_navgraph::route"]
#[doc(alias = "pathfinder", alias = "navigation map")]
pub struct NavGraph {
    pub(crate) map: Map,
    pub(crate) cache: CacheHandle,
    pub(crate) memory_budget: usize,
    /// The revisions before and after the last unbroken run of edits to obstacles.
    pub(crate) obstacle_edits: [Revision; 2],
}

impl Clone for NavGraph {
    fn clone(&self) -> Self {
        Self {
            map: self.map.clone(),
            cache: self.cache.for_clone(self.revision()),
            ..*self
        }
    }
}

impl fmt::Debug for NavGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NavGraph({})", self.extent())
    }
}

impl NavGraph {
    pub(super) fn new(map: Map) -> Self {
        Self {
            map,
            cache: default(),
            memory_budget: 64 << 20,
            obstacle_edits: default(),
        }
    }

    pub(crate) fn empty() -> Self {
        WaypointGraph::new().into()
    }

    /// Sets how many bytes the map's views, indexes and flow fields may take. The default is 64 MB.
    pub fn with_memory_budget(mut self, bytes: usize) -> Self {
        self.set_memory_budget(bytes);
        self
    }

    /// As [`Self::with_memory_budget`], on any frame. What no longer fits is freed.
    pub fn set_memory_budget(&mut self, bytes: usize) {
        self.memory_budget = bytes;
        self.trim_cache();
    }

    /// See [`Self::with_memory_budget`].
    pub fn memory_budget(&self) -> usize {
        self.memory_budget
    }

    /// The grid, or `None` for a waypoint graph.
    pub fn grid(&self) -> Option<&NavGrid> {
        Listed::downcast(&self.map)
    }

    /// The grid, to edit.
    pub fn grid_mut(&mut self) -> Option<&mut NavGrid> {
        Listed::downcast_mut(&mut self.map)
    }

    /// The waypoint graph, or `None` for a grid.
    pub fn waypoints(&self) -> Option<&WaypointGraph> {
        Listed::downcast(&self.map)
    }

    /// The waypoint graph, to edit.
    pub fn waypoints_mut(&mut self) -> Option<&mut WaypointGraph> {
        Listed::downcast_mut(&mut self.map)
    }

    /// The navigation mesh, or `None` for another kind of map.
    #[cfg(feature = "mesh")]
    pub fn mesh(&self) -> Option<&crate::mesh::NavMesh> {
        Listed::downcast(&self.map)
    }

    #[cfg(feature = "bake")]
    pub(crate) fn mesh_mut(&mut self) -> Option<&mut crate::mesh::NavMesh> {
        Listed::downcast_mut(&mut self.map)
    }

    /// The world position of a place, such as one from a range, a field or a formation. `None` if the map
    /// has no such kind of place, or the waypoint has been removed.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_navgraph::prelude::*;
    /// let nav = NavGraph::from(NavGrid::new(UVec2::splat(4))?.with_cell_size(16.0));
    /// assert_eq!(nav.position(IVec2::new(2, 0)), Some(Vec3::new(40.0, 8.0, 0.0)));
    /// # Ok::<(), BevyError>(())
    /// ```
    #[doc(alias = "to_world", alias = "world_position")]
    pub fn position(&self, place: impl Into<Place>) -> Option<Vec3> {
        let surface = self.navigator(Traveller::point()).surface(None).ok()?;
        surface.locate(place.into())
    }

    /// The plane that the map lies in.
    #[inline]
    pub fn plane(&self) -> NavPlane {
        with_map!(&self.map, map => map.plane())
    }

    #[inline]
    pub(crate) fn revision(&self) -> Revision {
        with_map!(&self.map, map => map.revision)
    }

    /// Whether a heuristic may be inadmissible on this map. If its estimate can be too high, there
    /// is no bound on a path's cost.
    #[doc(alias = "admissible")]
    pub fn can_overestimate(&self, heuristic: Heuristic) -> bool {
        with_map!(&self.map, map => map.can_overestimate(heuristic))
    }

    /// See [`MapKind::PATHS_KEEP_TO_NODES`].
    #[inline]
    pub(crate) fn paths_keep_to_nodes(&self) -> bool {
        fn of<K: MapKind>(_: &K) -> bool {
            K::PATHS_KEEP_TO_NODES
        }
        with_map!(&self.map, map => of(map))
    }

    pub(crate) fn extent(&self) -> MapExtent {
        with_map!(&self.map, map => map.extent())
    }

    /// How many cells or waypoints there are.
    pub(crate) fn nodes(&self) -> usize {
        with_map!(&self.map, map => map.node_count())
    }

    /// Whether the two are the same revision of one map, with the same budget.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.revision() == other.revision()
            && self.memory_budget == other.memory_budget
            && Arc::ptr_eq(self.cache.get(), other.cache.get())
    }

    /// Whether a cell or waypoint means the same place on both, and is left by the same steps.
    pub(crate) fn has_same_places_as(&self, other: &Self) -> bool {
        with_map!(&self.map, map => {
            Listed::downcast(&other.map).is_some_and(|other| map.has_same_places_as(other))
        })
    }

    /// The queries for `traveller`. `nav.navigator(&default())` is for a point with the
    /// default profile.
    #[inline]
    pub fn navigator<'a>(&'a self, traveller: &'a Traveller) -> Navigator<'a> {
        Navigator::new(self, traveller)
    }

    /// The path from `start` to `goal` for a point with the default profile. Either may be a cell,
    /// a world point or a waypoint. It runs on the calling thread.
    #[inline]
    #[doc(alias = "astar", alias = "pathfind", alias = "shortest_path")]
    pub fn find_path(
        &self,
        start: impl Into<Place>,
        goal: impl Into<Goal>,
        settings: &SearchSettings,
    ) -> Result<NavPath, PathError> {
        self.navigator(Traveller::point())
            .find_path(start, goal, settings)
    }
}
