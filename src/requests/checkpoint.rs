//! What a saved request needs, to go on as it would have.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use super::{OnMap, PathRequest, odometer::Odometer};
use crate::{
    model::{Goal, Place},
    world::Maps,
};

/// What has happened to a [`PathRequest`] that the request itself does not show: how much of its range has
/// been walked, and how far a moving map has carried its points. The plugin adds it, and it is only for saving.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct RequestCheckpoint {
    /// Tells its request from one that has replaced it. `None` if that has neither a range nor a world point.
    goal: Option<Goal>,
    carried: Vec3,
    walked: f32,
    move_began: Option<Place>,
    /// The map's offset when the request's points were where they say. `None` if this has just been loaded.
    #[reflect(ignore)]
    first_offset: Option<Vec3>,
}

impl RequestCheckpoint {
    /// If it has just been loaded with `request`, how far that had been carried, and what had been walked.
    pub(super) fn loaded(&self, request: &PathRequest) -> Option<(Vec3, Odometer)> {
        let odometer = Odometer {
            cost: self.walked,
            origin: self.move_began,
            ..default()
        };
        (self.first_offset.is_none() && self.goal.as_ref() == Some(&request.goal))
            .then_some((self.carried, odometer))
    }

    /// For a request on a map at `offset`, whose points were given at `first_offset`.
    pub(super) fn new(request: &PathRequest, first_offset: Vec3, offset: Vec3) -> Self {
        let is_needed = request.has_world_points() || request.total_range().is_finite();
        Self {
            goal: is_needed.then(|| request.goal.clone()),
            carried: offset - first_offset,
            first_offset: Some(first_offset),
            ..default()
        }
    }

    pub(super) fn note_walk(&mut self, odometer: Odometer) {
        (self.walked, self.move_began) = (odometer.cost, odometer.origin);
    }
}

pub(crate) fn carry_checkpoints(
    In(has_moved): In<bool>,
    mut checkpoints: Query<(&mut RequestCheckpoint, Option<&OnMap>), Allow<Disabled>>,
    maps: Res<Maps>,
) -> bool {
    if has_moved {
        for (mut checkpoint, on_map) in &mut checkpoints {
            if let Some(first_offset) = checkpoint.first_offset
                && let Some(map) = maps.get(OnMap::key(on_map))
            {
                checkpoint.carried = map.space.offset - first_offset;
            }
        }
    }
    has_moved
}
