//! Ending an agent's journey.

use bevy::prelude::*;

use super::{Arrival, Arrived};
use crate::{
    requests::{PathRequest, PathStatus, Standing},
    route::NavPath,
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
        let Ok((request, mut status, mut standing)) =
            agent.get_components_mut::<(&PathRequest, &mut PathStatus, &mut Standing)>()
        else {
            return;
        };
        if *status == PathStatus::Arrived || !standing.may_arrive() || !standing.is_for(request) {
            return;
        }
        *status = PathStatus::Arrived;
        standing.rest();
        if request.target.is_some() {
            agent.remove::<NavPath>();
        } else {
            standing.is_fulfilled = true;
            agent.remove::<(PathRequest, NavPath, Standing)>();
        }
        world.trigger(Arrived { entity, arrival });
    }
}
