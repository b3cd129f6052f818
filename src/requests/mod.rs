//! Pathfinding through the ECS: a [`PathRequest`] is searched off the main thread, and its path is
//! kept valid.

mod agenda;
mod apply;
mod cause;
mod checkpoint;
mod collect;
mod comparison;
mod congestion;
mod cursor;
mod deliver;
mod events;
mod flow;
mod follower;
mod hooks;
mod itinerary;
mod job;
mod map_space;
mod observe;
mod odometer;
mod pursuit;
mod query;
mod repath;
mod request;
mod retries;
mod revalidation;
mod setbacks;
mod state;
mod stats;
mod summary;
#[cfg(test)]
mod tests;
mod turn;
mod validation;
mod workers;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) use apply::reach_end;
pub(crate) use cause::Cause;
pub use checkpoint::RequestCheckpoint;
pub(crate) use checkpoint::carry_checkpoints;
pub(crate) use collect::collect_requests;
pub(crate) use congestion::{Congestion, Detour, MAX_PRICED, RestingBody};
pub(crate) use cursor::{Adherence, CheckedStretch, PathCursor};
pub use events::{PathFailed, PathFound};
use flow::FieldState;
pub use flow::FlowField;
pub(crate) use follower::{PathFollower, traveller_of};
pub use itinerary::ViaProgress;
pub use request::{PathRequest, PathStatus};
pub(crate) use state::RequestState;
pub use stats::NavStats;
use workers::Workers;

pub use crate::world::{
    maps::{NavMap, OnMap},
    settings::{Execution, NavSettings},
};
use crate::{NavSystems, model::NavPath, world::build_indexes};

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<NavStats>()
        .init_resource::<Workers>()
        .register_type::<PathRequest>()
        .register_type::<PathStatus>()
        .register_type::<NavPath>()
        .register_type::<RequestCheckpoint>()
        .register_type::<ViaProgress>()
        .register_type::<FlowField>()
        .add_systems(
            schedule,
            (
                (flow::update_fields, collect_requests)
                    .chain()
                    .after(build_indexes)
                    .in_set(NavSystems::Collect),
                deliver::deliver_results.in_set(NavSystems::Deliver),
            ),
        );
}
