//! Between an agent's `Transform` and its position on the map.

use bevy::{math::Affine3A, prelude::*};

use crate::{model::NavPlane, nav_graph::NavGraph};

/// Converts between the two, and tells the game's moves from the plugin's.
#[derive(Clone, Debug, Default)]
pub(super) struct TransformSync {
    /// From the entity's parent to the world, if it has one.
    pub parent_frame: Option<Affine3A>,
    /// The world position that the plugin last read or wrote.
    in_world: Option<Vec3>,
    /// The same, at the map's own height.
    on_map: Vec3,
    height_above_floor: f32,
}

impl TransformSync {
    pub fn world_position(&self, transform: &Transform) -> Vec3 {
        self.parent_frame.map_or(transform.translation, |frame| {
            frame.transform_point3(transform.translation)
        })
    }

    /// The position on the map that the plugin last read or wrote.
    pub fn on_map(&self) -> Vec3 {
        self.on_map
    }

    /// Makes [`Self::has_moved`] true until the next read.
    pub fn forget_position(&mut self) {
        self.in_world = None;
    }

    /// Whether the entity is elsewhere than where the plugin left it.
    #[inline]
    pub fn has_moved(&self, transform: &Transform) -> bool {
        let bits = |point: Vec3| point.to_array().map(f32::to_bits);
        self.in_world.map(bits) != Some(bits(self.world_position(transform)))
    }

    /// The entity's position at the map's own height. While the game takes it up or down stairs
    /// towards `stairs_end`, it is between floors until it levels out on that one.
    pub fn read(
        &mut self,
        transform: &Transform,
        nav: &NavGraph,
        stairs_end: Option<Vec3>,
    ) -> Vec3 {
        let (world, up) = (self.world_position(transform), nav.plane().up());
        let projected = nav.project(world);
        let is_level = self
            .in_world
            .is_some_and(|last| last.dot(up) == world.dot(up));
        self.in_world = Some(world);
        if stairs_end.is_some_and(|end| !is_level || projected.dot(up) != end.dot(up)) {
            self.on_map = world - up * self.height_above_floor.max(0.0);
        } else {
            self.on_map = projected;
            self.height_above_floor = (world - projected).dot(up);
        }
        self.on_map
    }

    /// Moves the entity to a position on the map. Its height changes only if the map's does.
    pub fn write(&mut self, transform: &mut Transform, plane: NavPlane, to: Vec3) {
        let (flat, floor_height) = plane.to_map(to);
        let height = match floor_height == plane.to_map(self.on_map).1 {
            true => plane.to_map(self.world_position(transform)).1,
            false => floor_height + self.height_above_floor,
        };
        let world = plane.to_world(flat, height);
        transform.translation = match self.parent_frame {
            None => world,
            // A parent scaled to nothing has no inverse, and its children cannot move.
            Some(frame) => Some(frame.inverse().transform_point3(world))
                .filter(|local| local.is_finite())
                .unwrap_or(transform.translation),
        };
        self.in_world = Some(self.world_position(transform));
        self.on_map = to;
    }
}
