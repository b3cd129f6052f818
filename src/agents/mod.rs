//! Entities that walk their paths.

// An agent's frame is one pipeline: `sync`, then `stepping` or `avoidance` or `follow` alone, then
// `apply` and `stuck`. `docs/architecture.md` describes each stage.
mod agent;
mod apply;
mod arrival;
mod avoidance;
mod burials;
mod carriage;
mod carried_obstacles;
mod carrier;
mod data;
mod edits;
mod encounters;
mod events;
mod facing;
mod follow;
mod footing;
mod goal_area;
mod ground;
mod idle;
mod lookahead;
mod motion;
mod moving_maps;
mod nearest;
mod posts;
mod remainder;
mod state;
mod stepping;
mod stuck;
mod sync;
mod transform_sync;
mod traversal;
mod unstuck;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub use agent::{AgentMode, DesiredVelocity, Held, NavAgent, RouteProgress};
pub use avoidance::Avoidance;
pub use events::{Arrival, Arrived, LinkReached, Stuck, TerrainReached, ViaReached};
pub use facing::Facing;
use moving_maps::after_moves;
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
        .init_resource::<ground::ObservedAgents>()
        .init_resource::<carried_obstacles::Carriers>()
        .add_observer(apply::restart_progress)
        .add_systems(
            schedule,
            (
                // The obstacles that agents carry must move with the map too.
                moving_maps::take_in_moves()
                    .before(stamp_obstacles)
                    .in_set(NavSystems::SyncMap),
                (
                    carried_obstacles::note_carriers,
                    encounters::resolve_encounters,
                )
                    .chain()
                    .after(stamp_obstacles)
                    .in_set(NavSystems::SyncMap),
                (
                    sync::add_optional_state,
                    avoidance::release_jammed_agents,
                    after_moves(idle::wake_agents.pipe(sync::sync_agents))
                        .after(track_maps)
                        .before(collect_requests),
                )
                    .in_set(NavSystems::Collect),
                (
                    ground::find_observed_agents,
                    after_moves(ground::sync_ground),
                    after_moves(stepping::step_agents),
                    after_moves(avoidance::steer_agents).run_if(avoidance::is_crowd_awake),
                    avoidance::find_detours.run_if(any_with_component::<avoidance::Steering>),
                    after_moves(apply::move_agents),
                    stuck::detect_stuck_agents,
                )
                    .chain()
                    .in_set(NavSystems::Move),
            ),
        );
}
