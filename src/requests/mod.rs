//! Asking through the ECS: a [`PathRequest`] is answered off the main thread, and kept true.

mod asker;
mod collect;
mod deliver;
mod events;
mod flow;
mod lanes;
mod maps;
mod placement;
mod pursuit;
mod request;
mod rider;
mod ruling;
mod settings;
mod standing;
mod stats;
mod ticket;
mod upkeep;
mod workers;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) use collect::collect_requests;
pub use events::{PathFailed, PathFound};
pub use flow::FlowField;
pub(crate) use maps::{LiveMaps, Maps, track_maps};
pub use maps::{NavMap, OnMap};
pub(crate) use placement::Placement;
pub use request::{PathRequest, PathStatus};
pub(crate) use rider::{Rider, traveller_of};
pub use settings::{Execution, NavSettings};
pub(crate) use standing::Standing;
pub use stats::NavStats;
pub(crate) use workers::Workers;

use crate::{NavSystems, route::NavPath};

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
                    upkeep::keep_indexes_up,
                    flow::tend_fields,
                    collect_requests,
                )
                    .chain()
                    .in_set(NavSystems::Collect),
                deliver::deliver_answers.in_set(NavSystems::Deliver),
            ),
        );
}
