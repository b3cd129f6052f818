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
        // Whatever stopped it, a goal that cannot be reached is not one that lacks room.
        let is_partial = world
            .get::<NavPath>(entity)
            .is_some_and(NavPath::is_partial);
        let arrival = if is_partial {
            Arrival::Nearest
        } else {
            arrival
        };
        if world.get_entity_mut(entity).is_ok_and(reach_end) {
            world.trigger(Arrived { entity, arrival });
        }
    }
}
