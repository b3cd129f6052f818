//! The [`MapGeometry`] of whichever kind a map is.

use bevy::prelude::*;

use super::{kinds::with_map, map::NavGraph};
use crate::model::{Changes, MapGeometry, NavTerrain};

impl NavGraph {
    /// See [`MapGeometry::resolution`].
    #[inline]
    pub(crate) fn resolution(&self) -> Option<f32> {
        with_map!(&self.map, map => map.resolution())
    }

    /// Whether the map is a network of edges. An agent then keeps to the edge that it is on, since no
    /// walls hold it in.
    #[inline]
    pub(crate) fn is_network(&self) -> bool {
        self.resolution().is_none()
    }

    #[inline]
    pub(crate) fn floor_of(&self, point: Vec3) -> i32 {
        with_map!(&self.map, map => map.floor_of(point))
    }

    /// See [`MapGeometry::project`].
    pub(crate) fn project(&self, point: Vec3) -> Vec3 {
        with_map!(&self.map, map => map.project(point))
    }

    /// See [`MapGeometry::ground_near`].
    pub(crate) fn ground_near(&self, point: Vec3) -> Vec3 {
        with_map!(&self.map, map => map.ground_near(point))
    }

    /// See [`MapGeometry::is_near_link_from`].
    pub(crate) fn is_near_link_from(&self, point: Vec3, floor: i32) -> bool {
        with_map!(&self.map, map => map.is_near_link_from(point, floor))
    }

    /// See [`MapGeometry::separation`].
    pub(crate) fn separation(&self, from: Vec3, to: Vec3) -> (u32, f32) {
        with_map!(&self.map, map => map.separation(from, to))
    }

    /// See [`MapGeometry::base_terrain_at`].
    pub(crate) fn base_terrain_at(&self, point: Vec3) -> Option<NavTerrain> {
        with_map!(&self.map, map => map.base_terrain_at(point))
    }

    /// See [`MapGeometry::is_changed_near`].
    #[inline]
    pub(crate) fn is_changed_near(&self, changes: &Changes, point: Vec3, radius: f32) -> bool {
        with_map!(&self.map, map => map.is_changed_near(changes, point, radius))
    }
}
