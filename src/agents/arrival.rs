//! Ending an agent's journey.

use bevy::prelude::*;

use super::{Arrival, Arrived};
use crate::{
    model::NavPath,
    requests::{PathRequest, PathStatus, RequestState},
};

impl Arrival {
    pub(super) fn at_end_of(path: &NavPath) -> Self {
        if path.is_partial() {
            Self::Nearest
        } else {
            Self::Goal
        }
    }
}

/// Marks an agent as arrived, unless an observer of another's arrival has just given it a new order.
pub(super) fn arrive(entity: Entity, arrival: Arrival) -> impl Command {
    move |world: &mut World| {
        let Ok(mut agent) = world.get_entity_mut(entity) else {
            return;
        };
        let Ok((request, mut status, mut state)) =
            agent.get_components_mut::<(&PathRequest, &mut PathStatus, &mut RequestState)>()
        else {
            return;
        };
        if *status == PathStatus::Arrived || !state.may_arrive() || !state.is_for(request) {
            return;
        }
        *status = PathStatus::Arrived;
        state.rest();
        if request.target.is_some() {
            agent.remove::<NavPath>();
        } else {
            state.is_fulfilled = true;
            agent.remove::<(PathRequest, NavPath, RequestState)>();
        }
        world.trigger(Arrived { entity, arrival });
    }
}
