//! The floor of an entity whose own height does not tell.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::model::NavPlane;

/// The map's own height under an agent, once it is on a map. On a hill, the entity's may be that of
/// another floor.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GroundHeight(pub Option<f32>);

#[derive(SystemParam)]
pub(crate) struct GroundHeights<'w, 's> {
    entities: Query<'w, 's, (Option<&'static GroundHeight>, Option<&'static ChildOf>)>,
}

impl GroundHeights<'_, '_> {
    /// The height of the ground under `entity`, if it is an agent or is carried by one.
    pub fn of(&self, mut entity: Entity) -> Option<f32> {
        loop {
            match self.entities.get(entity).ok()? {
                (Some(ground), _) => return ground.0,
                (None, parent) => entity = parent?.parent(),
            }
        }
    }
}

impl NavPlane {
    /// `point` at the height of its `ground`, if that is known.
    pub(crate) fn on_ground(self, point: Vec3, ground: Option<f32>) -> Vec3 {
        ground.map_or(point, |height| self.to_world(self.to_map(point).0, height))
    }
}
