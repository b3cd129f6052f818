//! What edits the map from the ECS.

mod level;
mod obstacles;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub use level::NavLevel;
pub use obstacles::{NavObstacle, ObstacleRefused};

use crate::NavSystems;

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    level::build(app);
    app.init_resource::<obstacles::Removed>()
        .register_type::<NavObstacle>()
        .add_systems(
            schedule,
            (
                level::follow_level,
                obstacles::stamp_obstacles,
                obstacles::note_carriers,
            )
                .chain()
                .in_set(NavSystems::SyncMap),
        );
}
