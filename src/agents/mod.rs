//! Entities that walk their routes.

mod agent;
mod arrival;
mod bearings;
mod body;
mod escape;
mod events;
mod steer;
mod walk;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub use agent::{AgentMode, DesiredVelocity, Held, NavAgent, RouteProgress};
pub use events::{Arrival, Arrived, LinkReached};

use crate::{
    NavSystems,
    requests::{collect_requests, track_maps},
};

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.register_type::<NavAgent>()
        .register_type::<DesiredVelocity>()
        .register_type::<RouteProgress>()
        .register_type::<Held>()
        .add_systems(
            schedule,
            (
                bearings::take_bearings
                    .after(track_maps)
                    .before(collect_requests)
                    .in_set(NavSystems::Collect),
                walk::move_agents.in_set(NavSystems::Move),
            ),
        );
}
