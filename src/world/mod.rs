//! What edits the map from the ECS.

mod obstacles;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub use obstacles::{NavObstacle, ObstacleRefused};

use crate::NavSystems;

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.init_resource::<obstacles::Removed>()
        .register_type::<NavObstacle>()
        .add_systems(
            schedule,
            obstacles::stamp_obstacles.in_set(NavSystems::SyncMap),
        );
}
