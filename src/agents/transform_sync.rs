//! Between an agent's `Transform` and its position on the map.

use bevy::{math::Affine3A, prelude::*};

use super::AgentMode;
use crate::{
    model::{NavPlane, Place, ProfileId},
    nav_graph::NavGraph,
    waypoints::WaypointId,
};

/// Somewhere that an agent goes before it does anything else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Traversal {
    pub place: Place,
    pub point: Vec3,
    pub kind: TraversalKind,
    /// Where it set off from.
    pub origin: (Place, Vec3),
}

impl Traversal {
    pub fn reversed(self) -> Self {
        Self {
            place: self.origin.0,
            point: self.origin.1,
            origin: (self.place, self.point),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TraversalKind {
    StepOut,
    /// Past a corner that steering cannot get round.
    Squeeze,
    Link,
    Teleport,
}

#[derive(Component, Clone, Debug, Default)]
pub(super) struct TransformSync {
    /// From the entity's parent to the world, if it has one.
    pub frame: Option<Affine3A>,
    /// The world position that the plugin last read or wrote.
    known: Option<Vec3>,
    /// The entity's height above the floor.
    lift: f32,
    pub traversal: Option<Traversal>,
    /// On a waypoint graph, where the edge that it is on begins.
    pub came_from: Option<WaypointId>,
    /// Where it was when it last had a route, or asked for one.
    pub rested_at: Vec3,
    /// What is a wall to it when it is idle: the profile of its last request, or else a guess.
    pub profile: ProfileId,
    pub has_had_request: bool,
    /// The map that it last took its bearings on.
    pub map: Option<Entity>,
    pub mode: AgentMode,
    pub was_held: bool,
    /// Whether steering or stepping has seen to it on this frame.
    pub is_driven: bool,
}

impl TransformSync {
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
        let (position, up) = (nav.project(world), nav.plane().up());
        let last = self.known.replace(world);
        // On stairs that the game takes it along, it is between floors until it levels out on the far one.
        if let Some(link) = self
            .traversal
            .filter(|link| link.kind == TraversalKind::Link)
            && self.mode == AgentMode::Velocity
            && link.point.dot(up) != link.origin.1.dot(up)
        {
            let is_level = last.is_some_and(|last| last.dot(up) == world.dot(up));
            if !is_level || position.dot(up) != link.point.dot(up) {
                return world - up * self.lift.max(0.0);
            }
        }
        self.lift = (world - position).dot(up);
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
