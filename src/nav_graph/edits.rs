//! A [`NavGraph`]'s terrain, profiles and obstacles.

use std::sync::Arc;

use bevy::prelude::*;

use super::{kinds::with_map, map::NavGraph};
use crate::{
    index::IndexBase,
    model::{
        GridCell, MapError, MapGeometry, NavProfile, NavShape, NavTerrain, Obstacle, ObstacleId,
        Obstacles, ProfileId, Profiles, Revision,
    },
    plan::MapKind,
};

impl NavGraph {
    /// See [`NavGrid::set_terrain`](crate::map::NavGrid::set_terrain).
    pub fn set_terrain(
        &mut self,
        cell: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        self.grid_mut()
            .ok_or(MapError::NotAGrid)?
            .set_terrain(cell, terrain)
    }

    /// See [`NavGrid::fill`](crate::map::NavGrid::fill).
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

    /// See [`NavGrid::set_edge`](crate::map::NavGrid::set_edge).
    pub fn set_edge(
        &mut self,
        cell: impl Into<GridCell>,
        neighbour: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        self.grid_mut()
            .ok_or(MapError::NotAGrid)?
            .set_edge(cell, neighbour, terrain)
    }

    /// See [`NavGrid::set_edge_one_way`](crate::map::NavGrid::set_edge_one_way).
    pub fn set_edge_one_way(
        &mut self,
        from: impl Into<GridCell>,
        to: impl Into<GridCell>,
        terrain: NavTerrain,
    ) -> Result<(), MapError> {
        self.grid_mut()
            .ok_or(MapError::NotAGrid)?
            .set_edge_one_way(from, to, terrain)
    }

    /// See [`NavGrid::set_cells`](crate::map::NavGrid::set_cells).
    pub fn set_cells(
        &mut self,
        first_cell: IVec2,
        size: UVec2,
        terrain: impl FnMut(GridCell) -> NavTerrain,
    ) -> Result<(), MapError> {
        let grid = self.grid_mut().ok_or(MapError::NotAGrid)?;
        grid.set_cells(first_cell, size, terrain)
    }

    /// See [`NavGrid::set_origin`](crate::map::NavGrid::set_origin).
    pub fn set_origin(&mut self, origin: Vec3) -> Result<(), MapError> {
        let grid = self.grid_mut().ok_or(MapError::NotAGrid)?;
        grid.set_origin(origin)
    }

    /// Adds a profile, or replaces one.
    pub fn set_profile(&mut self, id: ProfileId, profile: NavProfile) -> Result<(), MapError> {
        with_map!(&mut self.map, map => if map.profiles.set(id, profile)? {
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
        with_map!(&self.map, map => &map.profiles)
    }

    /// Stamps `terrain` on every cell of `floor` under `shape`, or on every edge that it crosses, in
    /// place of any obstacle with this id. The map's own terrain is kept beneath.
    ///
    /// Where obstacles overlap each other or a wall, a wall wins, and otherwise the highest
    /// terrain. An edge costs what it was given times the cost of the most expensive obstacle that
    /// crosses it, and is closed to a profile that cannot pass them all.
    ///
    /// On a mesh, `floor` counts the storeys under the shape from below: 0 is a road, and 1 a bridge over it. A
    /// waypoint graph has no floors, so there it takes the height of a `NavObstacle` to spare a bridge.
    #[doc(alias = "dynamic obstacle", alias = "add_obstacle")]
    pub fn place_obstacle(
        &mut self,
        id: impl Into<ObstacleId>,
        shape: impl Into<NavShape>,
        terrain: NavTerrain,
        floor: i32,
    ) -> Result<(), MapError> {
        self.place_obstacle_on(id.into(), shape.into(), terrain, floor, None)
    }

    /// As [`Self::place_obstacle`], on the floor that something at `origin` stands on.
    pub(crate) fn place_obstacle_at(
        &mut self,
        id: ObstacleId,
        shape: NavShape,
        terrain: NavTerrain,
        origin: Vec3,
    ) -> Result<(), MapError> {
        let floor = with_map!(&self.map, map => map.obstacle_floor(origin));
        self.place_obstacle_on(id, shape, terrain, floor, Some(origin))
    }

    fn place_obstacle_on(
        &mut self,
        id: ObstacleId,
        shape: NavShape,
        terrain: NavTerrain,
        floor: i32,
        origin: Option<Vec3>,
    ) -> Result<(), MapError> {
        shape.check()?;
        with_map!(&self.map, map => map.check_floor(floor))?;
        let obstacle = Obstacle {
            id,
            heights: origin.map_or(
                Obstacle::ANY_HEIGHT,
                |origin| with_map!(&self.map, map => map.obstacle_heights(&shape, origin)),
            ),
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
        with_map!(&mut self.map, map => map.replace_obstacle(id, obstacle));
        self.obstacle_edits = [before, self.revision()];
    }

    /// Every obstacle, with its shape, terrain and floor, in no particular order.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, &NavShape, NavTerrain, i32)> {
        self.obstacle_table()
            .iter()
            .map(|each| (each.id, &each.shape, each.terrain, each.floor))
    }

    pub(crate) fn obstacle_table(&self) -> &Arc<Obstacles> {
        with_map!(&self.map, map => &map.obstacles)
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
}
