//! The [`MapGeometry`] of whichever kind a map is.

use bevy::prelude::*;

use super::{
    kinds::{Listed, with_map},
    map::NavGraph,
};
use crate::{
    model::{MapGeometry, NavTerrain, Numbering},
    plan::MapKind,
    search::Node,
};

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

    /// See [`MapGeometry::project_move`].
    pub(crate) fn project_move(&self, line: [Vec3; 2]) -> Vec3 {
        with_map!(&self.map, map => map.project_move(line))
    }

    #[inline]
    pub(crate) fn numbering(&self) -> Numbering {
        with_map!(&self.map, map => map.numbering())
    }

    /// See [`MapKind::renumber`].
    pub(crate) fn renumber<'a>(
        &self,
        old: Numbering,
        nodes: impl IntoIterator<Item = &'a mut Node>,
    ) {
        if old != self.numbering() {
            with_map!(&self.map, map => map.renumber(old, nodes.into_iter()));
        }
    }

    /// See [`MapKind::origin`].
    #[inline]
    pub(crate) fn origin(&self) -> Vec3 {
        with_map!(&self.map, map => MapKind::origin(map))
    }

    /// See [`MapKind::is_moved`].
    pub(crate) fn is_moved(&self, old: &Self, offset: Vec3) -> bool {
        with_map!(&self.map, map => {
            Listed::downcast(&old.map).is_some_and(|old| map.is_moved(old, offset))
        })
    }

    /// A snapshot that lies where it would with this origin.
    pub(crate) fn as_if_at(&self, origin: Vec3) -> Self {
        let mut nav = self.clone();
        with_map!(&mut nav.map, map => map.put_back(origin));
        nav
    }

    /// See [`MapGeometry::ground_near`].
    pub(crate) fn ground_near(&self, point: Vec3) -> Vec3 {
        with_map!(&self.map, map => map.ground_near(point))
    }

    /// See [`MapGeometry::level_with`].
    #[inline]
    pub(crate) fn level_with(&self, point: Vec3, other: Vec3) -> Vec3 {
        with_map!(&self.map, map => map.level_with(point, other))
    }

    /// See [`MapGeometry::onto_slope`].
    #[inline]
    pub(crate) fn onto_slope(&self, line: [Vec3; 2]) -> Vec3 {
        with_map!(&self.map, map => map.onto_slope(line))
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
}
