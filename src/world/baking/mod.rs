//! Making the `NavGraph` from a running game's geometry, and keeping it in step with that.

#[cfg(feature = "avian3d")]
mod collider;
mod geometry;
mod jobs;
mod mesh_reader;
mod models;
mod parts;

use bevy::{
    asset::AssetEventSystems,
    ecs::{entity_disabling::Disabled, schedule::InternedScheduleLabel},
    prelude::*,
    reflect::serde::ReflectDeserializeWithRegistry,
};
use bevy_mesh::{Mesh, Mesh3d};

use super::stamp_obstacles;
use crate::{
    NavSystems,
    compat::{OnAdd, OnRemove},
    mesh::{BakeError, BakeSettings},
    model::{NavTerrain, read_null_as_infinity},
};

/// Makes the `NavGraph` resource from every [`NavGeometry`], in the background. When geometry is added, moved or
/// removed, only its tiles are baked again, and agents walk on meanwhile.
///
/// Requests wait until there is a mesh. The profiles, links and obstacles that the game gives that are kept from bake
/// to bake. In lockstep a bake ends on the frame that it begins.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Resource, Default, PartialEq, DeserializeWithRegistry)]
#[doc(alias = "recast", alias = "navmesh generation")]
pub struct NavBake {
    /// Changing them bakes the whole level again.
    pub settings: BakeSettings,
}

read_null_as_infinity!(NavBake);

/// Has [`NavBake`] use the `Mesh3d` of this entity and of each of its descendants, such as those of a glTF scene.
/// Agents among those descendants are left out.
///
/// With the feature `avian3d`, an entity that has a `Collider` gives that in place of its mesh, or nothing if it is a
/// sensor or is disabled.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
#[require(Transform)]
#[doc(alias = "NavMeshAffector")]
pub struct NavGeometry;

/// The terrain of the [`NavGeometry`] on this entity, and on those of its descendants that have none of their own.
/// Nothing stands on `NavTerrain::BLOCKED`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
#[doc(alias = "area type")]
pub struct GeometryTerrain(pub NavTerrain);

impl Default for GeometryTerrain {
    fn default() -> Self {
        Self(NavTerrain::OPEN)
    }
}

/// What [`NavBake`] is doing.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BakeStatus {
    /// From 0 to 1 while the map is behind the geometry, and otherwise `None`.
    pub progress: Option<f32>,
    /// How many tiles have been baked in all.
    pub tiles_baked: u64,
    /// What went wrong with the last bake, if anything did.
    pub error: Option<BakeError>,
}

/// Something could not be baked, and that was logged. The rest is baked, and the map keeps what it had of this.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeFailed {
    /// The entity whose geometry is at fault, if it is any one's.
    pub entity: Option<Entity>,
    /// What is wrong.
    pub error: BakeError,
}

pub(super) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    #[cfg(feature = "avian3d")]
    collider::build(app);
    app.register_type::<NavBake>()
        .register_type::<NavGeometry>()
        .register_type::<GeometryTerrain>()
        .init_resource::<BakeStatus>()
        .init_resource::<parts::Parts>()
        .init_resource::<jobs::Baking>()
        .add_observer(
            |on: OnRemove<(
                Mesh3d,
                NavGeometry,
                GeometryTerrain,
                ChildOf,
                Children,
                Disabled,
            )>,
             mut parts: ResMut<parts::Parts>| parts.note_change(on.entity),
        )
        .add_observer(|on: OnAdd<Disabled>, mut parts: ResMut<parts::Parts>| {
            parts.note_change(on.entity)
        })
        .add_observer(jobs::stop)
        // Outside the plugin's own sets, since a game may pause those, and messages would then be lost.
        .add_systems(
            PostUpdate,
            parts::note_mesh_changes
                .after(AssetEventSystems)
                .run_if(resource_exists::<Messages<AssetEvent<Mesh>>>),
        )
        .add_systems(
            schedule,
            (parts::gather_parts, jobs::bake)
                .chain()
                .run_if(resource_exists::<NavBake>)
                .before(stamp_obstacles)
                .in_set(NavSystems::SyncMap),
        );
}
