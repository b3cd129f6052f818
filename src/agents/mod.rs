//! Entities that walk their routes.

mod agent;
mod arrival;
mod avoidance;
mod carried_obstacles;
mod events;
mod facing;
mod request_ref;
mod steer;
mod stepping;
mod sync;
mod transform_sync;
mod unstuck;
mod walk;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub use agent::{AgentMode, DesiredVelocity, Held, NavAgent, RouteProgress};
pub use avoidance::Avoidance;
pub use events::{Arrival, Arrived, LinkReached, Stuck};
pub use facing::Facing;
pub use stepping::{StepClock, Stepping};

use crate::{
    NavSystems,
    requests::collect_requests,
    world::{stamp_obstacles, track_maps},
};

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.register_type::<NavAgent>()
        .register_type::<DesiredVelocity>()
        .register_type::<RouteProgress>()
        .register_type::<Held>()
        .register_type::<Avoidance>()
        .register_type::<Facing>()
        .register_type::<Stepping>()
        .register_type::<StepClock>()
        .init_resource::<StepClock>()
        .add_observer(agent::restart_progress)
        .add_systems(
            schedule,
            (
                carried_obstacles::note_carriers
                    .after(stamp_obstacles)
                    .in_set(NavSystems::SyncMap),
                sync::sync_positions
                    .after(track_maps)
                    .before(collect_requests)
                    .in_set(NavSystems::Collect),
                (
                    avoidance::enlist_agents,
                    avoidance::free_jammed_agents.after(sync::sync_positions),
                )
                    .in_set(NavSystems::Collect),
                (
                    stepping::step_agents,
                    avoidance::steer_agents.run_if(any_with_component::<avoidance::Steering>),
                    walk::move_agents,
                    facing::face_the_way,
                )
                    .chain()
                    .in_set(NavSystems::Move),
            ),
        );
}
