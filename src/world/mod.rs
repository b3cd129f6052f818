//! Maps in the ECS: the levels and obstacles that edit them, their snapshots and their indexes.

mod background_jobs;
#[cfg(feature = "bake")]
mod baking;
#[cfg(feature = "avian2d")]
mod colliders;
mod edit_history;
mod flatten;
mod frame_budget;
mod ground_height;
mod index_builds;
mod level;
mod map_space;
pub(crate) mod maps;
mod obstacles;
pub(crate) mod settings;
mod spawn_order;
mod transforms;

use bevy::{ecs::schedule::InternedScheduleLabel, prelude::*};

pub(crate) use background_jobs::BackgroundJobs;
#[cfg(feature = "bake")]
pub use baking::{BakeFailed, BakeStatus, GeometryTerrain, NavBake, NavGeometry};
#[cfg(feature = "avian2d")]
pub use colliders::ColliderObstacle;
pub(crate) use frame_budget::{FrameBudget, StageBudget, TimeSpent};
pub(crate) use ground_height::{GroundHeight, GroundHeights};
pub(crate) use index_builds::build_indexes;
pub use level::NavLevel;
pub(crate) use map_space::track_origins;
pub(crate) use maps::{LiveMaps, MapHistory, Maps, NavMap, OnMap, track_maps};
pub(crate) use obstacles::stamp_obstacles;
pub use obstacles::{NavObstacle, ObstacleRefused};
pub(crate) use settings::NavSettings;
pub(crate) use spawn_order::SpawnOrder;
pub(crate) use transforms::WorldTransforms;

use crate::NavSystems;

pub(crate) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    level::build(app);
    #[cfg(feature = "bake")]
    baking::build(app, schedule);
    #[cfg(feature = "avian2d")]
    colliders::build(app, schedule);
    app.init_resource::<NavSettings>()
        .init_resource::<Maps>()
        .init_resource::<TimeSpent>()
        .init_resource::<spawn_order::SpawnCounter>()
        .init_resource::<BackgroundJobs>()
        .init_resource::<obstacles::RemovedObstacles>()
        .register_type::<NavSettings>()
        .register_type::<crate::nav_graph::NavGraph>()
        .register_type::<NavMap>()
        .register_type::<OnMap>()
        .register_type::<NavObstacle>()
        .add_systems(
            schedule,
            (
                (level::install_level, stamp_obstacles)
                    .chain()
                    .in_set(NavSystems::SyncMap),
                (track_maps, build_indexes)
                    .chain()
                    .in_set(NavSystems::Collect),
            ),
        );
}
