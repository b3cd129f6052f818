//! Which entities are geometry, and where each of them is.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::Affine3A,
    prelude::*,
};
use bevy_mesh::{Mesh, Mesh3d};
use bevy_world_serialization::{WorldAssetRoot, WorldInstance, WorldInstanceSpawner};

use super::{GeometryTerrain, NavGeometry, models::Source};
use crate::{
    model::NavTerrain,
    world::{WorldTransforms, ground_height::GroundHeight},
};

#[cfg(feature = "avian3d")]
type ChangedSource = Or<(Changed<Mesh3d>, Changed<avian3d::prelude::Collider>)>;
#[cfg(not(feature = "avian3d"))]
type ChangedSource = Changed<Mesh3d>;

/// Every agent has a [`GroundHeight`].
type Marks = (
    Option<&'static ChildOf>,
    Has<NavGeometry>,
    Has<GroundHeight>,
    Option<&'static GeometryTerrain>,
);

#[derive(SystemParam)]
pub(super) struct Geometry<'w, 's> {
    pub changed: Query<
        'w,
        's,
        Entity,
        Or<(
            Changed<Transform>,
            ChangedSource,
            Changed<ChildOf>,
            Changed<GeometryTerrain>,
            Added<NavGeometry>,
            Added<GroundHeight>,
        )>,
    >,
    pub roots: Query<'w, 's, Entity, With<NavGeometry>>,
    pub children: Query<'w, 's, &'static Children, Allow<Disabled>>,
    pub meshes: Option<Res<'w, Assets<Mesh>>>,
    marks: Query<'w, 's, Marks, Allow<Disabled>>,
    placed: Query<
        'w,
        's,
        (
            &'static Transform,
            Option<&'static ChildOf>,
            Option<&'static Mesh3d>,
        ),
    >,
    #[cfg(feature = "avian3d")]
    bodies: Query<'w, 's, super::collider::Body>,
    transforms: WorldTransforms<'w, 's>,
    scenes: Query<
        'w,
        's,
        (
            Entity,
            &'static WorldAssetRoot,
            Option<&'static WorldInstance>,
        ),
    >,
    spawner: Option<Res<'w, WorldInstanceSpawner>>,
    server: Option<Res<'w, AssetServer>>,
}

impl Geometry<'_, '_> {
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let parent = |&entity: &Entity| Some(self.marks.get(entity).ok()?.0?.parent());
        std::iter::successors(parent(&entity), parent)
    }

    /// `None` unless it, or an ancestor, is marked. An agent in a marked scene would otherwise wall itself in, so
    /// no mark reaches through one.
    pub fn terrain_of(&self, entity: Entity) -> Option<NavTerrain> {
        let get = |entity| self.marks.get(entity).ok();
        let line =
            || std::iter::successors(get(entity), |(parent, ..)| get(parent.as_ref()?.parent()));
        let (_, is_marked, ..) =
            line().find(|&(_, is_marked, is_agent, _)| is_marked || is_agent)?;
        is_marked.then(|| {
            line()
                .find_map(|(.., own)| own.copied())
                .unwrap_or_default()
                .0
        })
    }

    /// With the transform from that source's space to the world.
    pub fn source_of(&self, entity: Entity) -> Option<(Source, Affine3A)> {
        let (transform, parent, mesh) = self.placed.get(entity).ok()?;
        let source = mesh.map(|mesh| Source::Mesh(mesh.id()));
        #[cfg(feature = "avian3d")]
        let source = self.bodies.get(entity).map_or(source, |body| body.source());
        Some((
            source?,
            self.transforms.frame(parent) * transform.compute_affine(),
        ))
    }

    pub fn is_loading(&self, mesh: AssetId<Mesh>) -> bool {
        (self.server.as_ref()).is_some_and(|server| server.load_state(mesh).is_loading())
    }

    /// Whether a marked scene is on its way. One that has failed to load is not.
    pub fn awaits_scene(&self) -> bool {
        let (Some(server), Some(spawner)) = (&self.server, &self.spawner) else {
            return false;
        };
        self.scenes.iter().any(|(entity, scene, instance)| {
            let is_coming = || {
                let state = server.load_state(&scene.0);
                state.is_loading() || state.is_loaded()
            };
            instance.is_none_or(|instance| !spawner.instance_is_ready(**instance))
                && is_coming()
                && self.terrain_of(entity).is_some()
        })
    }
}
