//! Asking through the ECS: a [`PathRequest`] is answered off the main thread, and kept true.

mod cause;
mod collect;
mod cursor;
mod deliver;
mod events;
mod flow;
mod follower;
mod index_builds;
mod job;
mod maps;
mod pursuit;
mod repath;
mod request;
mod scheduler;
mod settings;
mod state;
mod stats;
mod transforms;
mod validation;
mod workers;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) use cause::Cause;
pub(crate) use collect::collect_requests;
pub(crate) use cursor::{Adherence, PathCursor};
pub use events::{PathFailed, PathFound};
pub use flow::FlowField;
pub(crate) use follower::{PathFollower, traveller_of};
pub(crate) use maps::{LiveMaps, Maps, track_maps};
pub use maps::{NavMap, OnMap};
pub use request::{PathRequest, PathStatus};
pub use settings::{Execution, NavSettings};
pub(crate) use state::RequestState;
pub use stats::NavStats;
pub(crate) use transforms::WorldTransforms;
pub(crate) use workers::Workers;

use crate::{NavSystems, model::NavPath};

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<NavSettings>()
        .init_resource::<NavStats>()
        .init_resource::<Maps>()
        .init_resource::<Workers>()
        .register_type::<NavSettings>()
        .register_type::<PathRequest>()
        .register_type::<PathStatus>()
        .register_type::<NavPath>()
        .register_type::<NavMap>()
        .register_type::<OnMap>()
        .register_type::<FlowField>()
        .add_systems(
            schedule,
            (
                (
                    track_maps,
                    index_builds::build_indexes,
                    flow::update_fields,
                    collect_requests,
                )
                    .chain()
                    .in_set(NavSystems::Collect),
                deliver::deliver_results.in_set(NavSystems::Deliver),
            ),
        );
}
