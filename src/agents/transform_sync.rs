//! Between an agent's `Transform` and its position on the map.

use bevy::{math::Affine3A, prelude::*};

use super::{
    carriage::CarriedBy,
    footing::{Footing, GameMove},
};
use crate::{model::NavPlane, nav_graph::NavGraph, world::GroundHeight};

/// Converts between the two, and tells the game's moves from the plugin's.
#[derive(Clone, Debug, Default)]
pub(super) struct TransformSync {
    /// From the entity's parent to the world, if it has one.
    pub parent_frame: Option<Affine3A>,
    /// From map space to the world.
    pub offset: Vec3,
    /// The [`Self::position`] that the plugin last read or wrote.
    pub last_seen: Option<Vec3>,
    pub carried_by: CarriedBy,
    footing: Footing,
    /// Whether the next read must find it a place on the map, even if it has not moved.
    is_stale: bool,
    /// The entity's height when the game took hold of it, until the first read after it lets go.
    held_height: Option<f32>,
}

impl TransformSync {
    /// Where the entity is, in map space.
    #[inline]
    pub fn position(&self, transform: &Transform) -> Vec3 {
        let world = self.parent_frame.map_or(transform.translation, |frame| {
            frame.transform_point3(transform.translation)
        });
        world - self.offset
    }

    /// The inverse of [`Self::position`].
    #[inline]
    pub fn place(&self, transform: &mut Transform, position: Vec3) {
        let world = position + self.offset;
        transform.translation = match self.parent_frame {
            None => world,
            // A parent scaled to nothing has no inverse, and its children cannot move.
            Some(frame) => Some(frame.inverse().transform_point3(world))
                .filter(|local| local.is_finite())
                .unwrap_or(transform.translation),
        };
    }

    /// Takes what it remembers into the space of another map.
    pub fn change_space(&mut self, offset: Vec3, plane: NavPlane) {
        let shift = self.offset - offset;
        self.offset = offset;
        self.last_seen = self.last_seen.map(|point| point + shift);
        self.footing.on_map += shift;
        self.held_height = self
            .held_height
            .map(|height| height + shift.dot(plane.up()));
    }

    #[inline]
    pub fn ground_height(&self, plane: NavPlane) -> GroundHeight {
        GroundHeight(Some(plane.to_map(self.on_map() + self.offset).1))
    }

    /// The position on the map that the plugin last read or wrote.
    pub fn on_map(&self) -> Vec3 {
        self.footing.on_map
    }

    /// Makes [`Self::has_moved`] true until the next read.
    pub fn forget_position(&mut self) {
        self.is_stale = true;
    }

    /// Whether the entity is elsewhere than where the plugin left it.
    #[inline]
    pub fn has_moved(&self, transform: &Transform) -> bool {
        let bits = |point: Vec3| point.to_array().map(f32::to_bits);
        self.is_stale || self.last_seen.map(bits) != Some(bits(self.position(transform)))
    }

    /// Whether [`Self::forget_position`] has been called since the last read.
    pub fn is_stale(&self) -> bool {
        self.is_stale || self.last_seen.is_none()
    }

    /// Notes that the game is holding the entity, and so may carry it to another floor at any pace.
    pub fn hold(&mut self, plane: NavPlane) {
        self.held_height = (self.held_height).or(self.last_seen.map(|world| world.dot(plane.up())));
    }

    /// Whether the entity has gone farther than `stride`, as seen from above.
    pub fn has_jumped(&self, transform: &Transform, plane: NavPlane, stride: f32) -> bool {
        self.last_seen
            .is_some_and(|last| plane.to_map(self.position(transform) - last).0.length() > stride)
    }

    /// Takes in the entity's position, and returns whether that is on other ground, such as another
    /// floor. See [`GameMove`] for the arguments.
    pub fn read(
        &mut self,
        transform: &Transform,
        nav: &NavGraph,
        is_jump: bool,
        along: Option<[Vec3; 2]>,
    ) -> bool {
        let (plane, to) = (nav.plane(), self.position(transform));
        let has_changed_ground = match self
            .last_seen
            .filter(|from| from.is_finite() && to.is_finite())
        {
            Some(from) => self.footing.follow(
                GameMove {
                    from,
                    to,
                    is_jump,
                    along,
                },
                nav,
            ),
            None => {
                self.footing = Footing::at(to, nav);
                false
            }
        };
        if self.is_stale {
            // All that the game did to its height while holding it counts as one move.
            if let Some(height) = self.held_height.take().filter(|_| to.is_finite()) {
                let from = plane.to_world(plane.to_map(to).0, height);
                let moved = GameMove {
                    from,
                    to,
                    is_jump: false,
                    along: None,
                };
                self.footing.follow(moved, nav);
            }
            self.footing.settle(to, nav);
        }
        self.last_seen = Some(to);
        self.is_stale = false;
        has_changed_ground
    }

    /// Puts an entity that the game is taking between `ends` on the floor of the nearer.
    pub fn cross(&mut self, transform: &Transform, plane: NavPlane, [from, to]: [Vec3; 2]) {
        let world = self.position(transform);
        let feet = world - plane.up() * self.footing.elevation;
        let end = if feet.distance(from) < feet.distance(to) {
            from
        } else {
            to
        };
        self.footing.on_map = plane.to_world(plane.to_map(world).0, plane.to_map(end).1);
        self.last_seen = Some(world);
        self.held_height = Some(plane.to_map(end).1 + self.footing.elevation);
    }

    /// Moves the entity to a position on the map. Its height changes only if the map's does.
    pub fn write(&mut self, transform: &mut Transform, plane: NavPlane, to: Vec3) {
        let (flat, floor_height) = plane.to_map(to);
        let height = match floor_height == plane.to_map(self.footing.on_map).1 {
            true => plane.to_map(self.position(transform)).1,
            false => floor_height + self.footing.elevation,
        };
        self.place(transform, plane.to_world(flat, height));
        self.last_seen = Some(self.position(transform));
        self.footing.on_map = to;
    }
}
