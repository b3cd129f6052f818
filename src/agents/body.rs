//! Between an agent's `Transform` and its position on the map.

use bevy::{math::Affine3A, prelude::*};

use crate::{
    map::{NavPlane, Place, ProfileId},
    route::NavGraph,
};

/// Somewhere that an agent goes before it does anything else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Commitment {
    pub place: Place,
    pub point: Vec3,
    pub means: Means,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Means {
    StepOut,
    Link,
    Teleport,
}

#[derive(Component, Clone, Debug, Default)]
pub(super) struct Body {
    /// From the entity's parent to the world, if it has one.
    pub frame: Option<Affine3A>,
    /// The world position that the plugin last read or wrote.
    known: Option<Vec3>,
    /// The entity's height above the floor.
    lift: f32,
    pub commitment: Option<Commitment>,
    /// The profile of its last request, which still says what is a wall to it when it is idle.
    pub profile: ProfileId,
    /// The version of the map that it last took its bearings on.
    pub seen: u64,
    pub was_held: bool,
    /// Whether the game has moved it since it took them.
    pub is_displaced: bool,
    /// Whether steering or stepping has seen to it on this frame.
    pub is_driven: bool,
}

impl Body {
    pub fn in_world(&self, transform: &Transform) -> Vec3 {
        self.frame.map_or(transform.translation, |frame| {
            frame.transform_point3(transform.translation)
        })
    }

    /// Makes the next [`Self::read`] report a position.
    pub fn forget_position(&mut self) {
        self.known = None;
    }

    /// Whether the entity is elsewhere than where the plugin left it.
    #[inline]
    pub fn has_moved(&self, transform: &Transform) -> bool {
        let bits = |point: Vec3| point.to_array().map(f32::to_bits);
        self.known.map(bits) != Some(bits(self.in_world(transform)))
    }

    /// The entity's position at the map's own height.
    pub fn read(&mut self, transform: &Transform, nav: &NavGraph) -> Vec3 {
        let world = self.in_world(transform);
        let position = nav.project(world);
        (self.known, self.lift) = (Some(world), (world - position).dot(nav.plane().up()));
        position
    }

    /// Moves the entity from one position on the map to another.
    pub fn write(&mut self, transform: &mut Transform, plane: NavPlane, from: Vec3, to: Vec3) {
        let ((flat, height), (_, old_height)) = (plane.to_map(to), plane.to_map(from));
        let is_level = height == old_height;
        let own_height = plane.to_map(self.in_world(transform)).1;
        let world = plane.to_world(
            flat,
            if is_level {
                own_height
            } else {
                height + self.lift
            },
        );
        transform.translation = match self.frame {
            None => world,
            // A parent scaled to nothing has no inverse, and its children cannot move.
            Some(frame) => Some(frame.inverse().transform_point3(world))
                .filter(|local| local.is_finite())
                .unwrap_or(transform.translation),
        };
        self.known = Some(self.in_world(transform));
    }
}
