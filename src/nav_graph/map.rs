//! The map that routes are found on.

use std::{fmt, sync::Arc};

use bevy::prelude::*;

use super::{navigator::Navigator, search_cache::SearchCache};
use crate::{
    grid::{DiagonalCost, NavGrid},
    index::IndexBase,
    model::{
        Goal, GridCell, MapError, MapExtent, NavPath, NavPlane, NavProfile, NavShape, NavTerrain,
        Obstacle, ObstacleId, Obstacles, PathError, Place, ProfileId, Profiles, Revision,
        Traveller,
    },
    search::{Heuristic, SearchSettings},
    waypoints::WaypointGraph,
};

#[derive(Clone, Debug)]
pub(crate) enum Map {
    Grid(NavGrid),
    Waypoints(WaypointGraph),
}

/// A map to find routes on: a [`NavGrid`] or a [`WaypointGraph`], with all that is built to search it.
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
#[derive(Resource, Clone)]
pub struct NavGraph {
    pub(crate) map: Map,
    pub(crate) cache: Arc<SearchCache>,
    pub(crate) memory_budget: usize,
    /// The revisions before and after the last unbroken run of edits to obstacles.
    pub(crate) obstacle_edits: [Revision; 2],
}

impl fmt::Debug for NavGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "NavGraph({})", self.extent())
    }
}

impl From<NavGrid> for NavGraph {
    fn from(grid: NavGrid) -> Self {
        Self::new(Map::Grid(grid))
    }
}

impl From<WaypointGraph> for NavGraph {
    fn from(graph: WaypointGraph) -> Self {
        Self::new(Map::Waypoints(graph))
    }
}

/// Reads or edits a field that both kinds of map have.
macro_rules! either {
    ($map:expr, $inner:ident => $body:expr) => {
        match $map {
            Map::Grid($inner) => $body,
            Map::Waypoints($inner) => $body,
        }
    };
}

pub(super) use either;

impl NavGraph {
    fn new(map: Map) -> Self {
        Self {
            map,
            cache: Arc::default(),
            memory_budget: 64 << 20,
            obstacle_edits: default(),
        }
    }

    /// Sets how many bytes the map's views and indexes may take. The default is 64 MB.
    pub fn with_memory_budget(mut self, bytes: usize) -> Self {
        self.memory_budget = bytes;
        self
    }

    /// See [`Self::with_memory_budget`].
    pub fn memory_budget(&self) -> usize {
        self.memory_budget
    }

    /// The grid, or `None` for a waypoint graph.
    pub fn grid(&self) -> Option<&NavGrid> {
        match &self.map {
            Map::Grid(grid) => Some(grid),
            Map::Waypoints(_) => None,
        }
    }

    /// The grid, to edit.
    pub fn grid_mut(&mut self) -> Option<&mut NavGrid> {
        match &mut self.map {
            Map::Grid(grid) => Some(grid),
            Map::Waypoints(_) => None,
        }
    }

    /// The waypoint graph, or `None` for a grid.
    pub fn waypoints(&self) -> Option<&WaypointGraph> {
        match &self.map {
            Map::Waypoints(graph) => Some(graph),
            Map::Grid(_) => None,
        }
    }

    /// The waypoint graph, to edit.
    pub fn waypoints_mut(&mut self) -> Option<&mut WaypointGraph> {
        match &mut self.map {
            Map::Waypoints(graph) => Some(graph),
            Map::Grid(_) => None,
        }
    }

    /// The plane that the map lies in.
    #[inline]
    pub fn plane(&self) -> NavPlane {
        either!(&self.map, map => map.plane())
    }

    /// See [`NavGrid::set_terrain`].
    pub fn set_terrain(
        &mut self,
        cell: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        self.grid_mut()
            .ok_or(MapError::NotAGrid)?
            .set_terrain(cell, terrain)
    }

    /// See [`NavGrid::fill`].
    pub fn fill(
        &mut self,
        corner: impl Into<GridCell>,
        opposite: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        self.grid_mut()
            .ok_or(MapError::NotAGrid)?
            .fill(corner, opposite, terrain)
    }

    /// Adds a profile, or replaces one.
    pub fn set_profile(&mut self, id: ProfileId, profile: NavProfile) -> Result<(), MapError> {
        either!(&mut self.map, map => if map.profiles.set(id, profile)? {
            map.revision = Revision::fresh();
        });
        Ok(())
    }

    /// A profile, if the map has it.
    #[inline]
    pub fn profile(&self, id: ProfileId) -> Option<&NavProfile> {
        self.profile_table().get(id)
    }

    /// Every profile, the default one first.
    pub fn profiles(&self) -> impl Iterator<Item = (ProfileId, &NavProfile)> {
        self.profile_table().iter()
    }

    #[inline]
    fn profile_table(&self) -> &Profiles {
        either!(&self.map, map => &map.profiles)
    }

    /// Stamps `terrain` on every cell of `floor` under `shape`, or on every edge that it crosses, in
    /// place of any obstacle with this id. The map's own terrain is kept beneath.
    ///
    /// Where obstacles overlap each other or a wall, a wall wins, and otherwise the highest terrain.
    /// An edge costs what it was given times the cost of the dearest obstacle that crosses it, and is
    /// closed to a profile that cannot pass them all.
    pub fn place_obstacle(
        &mut self,
        id: impl Into<ObstacleId>,
        shape: impl Into<NavShape>,
        terrain: NavTerrain,
        floor: i32,
    ) -> Result<(), MapError> {
        let (id, shape) = (id.into(), shape.into());
        shape.check()?;
        if let Some(grid) = self.grid() {
            grid.node(GridCell {
                floor,
                ..grid.first_cell().into()
            })?;
        }
        let obstacle = Obstacle {
            id,
            shape,
            terrain,
            floor,
        };
        self.replace_obstacle(id, Some(obstacle));
        Ok(())
    }

    /// Removes an obstacle, if it is there.
    pub fn remove_obstacle(&mut self, id: impl Into<ObstacleId>) {
        self.replace_obstacle(id.into(), None);
    }

    fn replace_obstacle(&mut self, id: ObstacleId, obstacle: Option<Obstacle>) {
        let before = self.revision_of(IndexBase::TerrainOnly);
        either!(&mut self.map, map => map.replace_obstacle(id, obstacle));
        self.obstacle_edits = [before, self.revision()];
    }

    /// Every obstacle, with its shape, terrain and floor, in no particular order.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, &NavShape, NavTerrain, i32)> {
        self.obstacle_table()
            .iter()
            .map(|each| (each.id, &each.shape, each.terrain, each.floor))
    }

    pub(crate) fn obstacle_table(&self) -> &Arc<Obstacles> {
        either!(&self.map, map => &map.obstacles)
    }

    #[inline]
    pub(crate) fn revision(&self) -> Revision {
        either!(&self.map, map => map.revision)
    }

    /// Whether a heuristic's estimate can be too high on this map, which voids the bound on a
    /// route's cost.
    pub fn can_overestimate(&self, heuristic: Heuristic) -> bool {
        let movement = self.grid().map(|grid| grid.movement);
        match heuristic {
            Heuristic::Auto => false,
            Heuristic::Euclidean => movement.is_some_and(|movement| {
                movement.has_diagonals() && movement.diagonal == DiagonalCost::One
            }),
            Heuristic::Manhattan => movement.is_none_or(|movement| movement.has_diagonals()),
        }
    }

    pub(crate) fn extent(&self) -> MapExtent {
        match &self.map {
            Map::Grid(grid) => MapExtent::Grid(grid.size()),
            Map::Waypoints(graph) => MapExtent::Waypoints(graph.len() as u32),
        }
    }

    /// For [`IndexBase::TerrainOnly`], a revision that edits to obstacles leave as it is.
    pub(crate) fn revision_of(&self, base: IndexBase) -> Revision {
        let [before, after] = self.obstacle_edits;
        if base == IndexBase::TerrainOnly && after == self.revision() {
            before
        } else {
            self.revision()
        }
    }

    /// How many cells or waypoints there are.
    pub(crate) fn nodes(&self) -> usize {
        match &self.map {
            Map::Grid(grid) => (grid.size().element_product() * grid.floors()) as usize,
            Map::Waypoints(graph) => graph.len(),
        }
    }

    /// Whether the two are the same revision of one map.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.revision() == other.revision() && Arc::ptr_eq(&self.cache, &other.cache)
    }

    /// Whether a cell or waypoint means the same place on both, and is left by the same steps.
    pub(crate) fn has_same_places_as(&self, other: &Self) -> bool {
        match (&self.map, &other.map) {
            (Map::Grid(a), Map::Grid(b)) => (a.geometry, a.movement) == (b.geometry, b.movement),
            (Map::Waypoints(a), Map::Waypoints(b)) => a.lineage == b.lineage,
            _ => false,
        }
    }

    /// The questions that `traveller` can ask. `nav.navigator(&default())` is for a point with the
    /// default profile.
    #[inline]
    pub fn navigator<'a>(&'a self, traveller: &'a Traveller) -> Navigator<'a> {
        Navigator::new(self, traveller)
    }

    /// The route from `start` to `goal` for a point with the default profile. Either may be a cell,
    /// a world point or a waypoint. It runs on the calling thread.
    #[inline]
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
