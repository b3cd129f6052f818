//! Physics bodies that avoid each other only while they are in each other's way.

use bevy::prelude::*;

use super::Steering;

/// A body that has had no neighbour for this many seconds goes back to keeping to its path.
const CLEAR_AFTER: f32 = 3.0;

/// Makes an agent that physics is holding back steer as if it had the default `Avoidance`.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Steering)]
pub(in crate::agents) struct Jammed {
    clear_for: f32,
}

pub(in crate::agents) fn release_jammed_agents(
    mut agents: Query<(Entity, &mut Jammed, &Steering)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut jammed, steering) in &mut agents {
        jammed.clear_for = if steering.body.solver.has_neighbours {
            0.0
        } else {
            jammed.clear_for + time.delta_secs()
        };
        if jammed.clear_for > CLEAR_AFTER {
            commands.entity(entity).try_remove::<Jammed>();
        }
    }
}
