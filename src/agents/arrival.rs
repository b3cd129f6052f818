//! Ending an agent's journey.

use bevy::prelude::*;

use super::{Arrival, Arrived};
use crate::{model::NavPath, requests::reach_end};

impl Arrival {
    pub(super) fn at_end_of(path: &NavPath) -> Self {
        if path.is_partial() {
            Self::Nearest
        } else {
            Self::Goal
        }
    }
}

/// Tells an agent's request that it is at the end of its path, and triggers [`Arrived`] if the request
/// takes that for an arrival.
pub(super) fn arrive(entity: Entity, arrival: Arrival) -> impl Command {
    move |world: &mut World| {
        if world.get_entity_mut(entity).is_ok_and(reach_end) {
            world.trigger(Arrived { entity, arrival });
        }
    }
}
