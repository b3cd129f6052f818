//! Which entities are geometry, and which of those have changed.

use std::sync::{Arc, Weak};

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled, system::SystemParam},
    math::Affine3A,
    prelude::*,
};
use bevy_mesh::{Mesh, Mesh3d};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BakeFailed, GeometryTerrain, NavBake, NavGeometry, shapes::shape_of};
use crate::{
    mesh::{BakeError, Instance, Shape},
    model::NavTerrain,
    world::{NavSettings, WorldTransforms},
};

// A frame does this much of the reading, but in lockstep all of it. Work is counted in triangles.
const WORK_PER_FRAME: usize = 100_000;
const WORK_PER_ENTITY: usize = 50;

/// An entity's geometry, as the baker has been told of it.
struct Part {
    instance: Instance,
    mesh: AssetId<Mesh>,
    /// See [`Shape::reach`].
    reach: f32,
}

#[derive(Resource, Default)]
pub(super) struct Parts {
    known: EntityHashMap<Part>,
    /// Each mesh that has been read, with its reach.
    shapes: FxHashMap<AssetId<Mesh>, (Weak<Shape>, f32)>,
    /// Those whose meshes have yet to load.
    waiting: EntityHashMap<AssetId<Mesh>>,
    /// Those that may have changed, with their descendants.
    to_visit: Vec<Entity>,
    /// Whether it has seen all that there was when baking began.
    has_begun: bool,
    /// What the baker has yet to be told. `None` is a removal.
    pub changes: EntityHashMap<Option<Instance>>,
    pub failures: Vec<BakeFailed>,
}

impl Parts {
    pub fn note_change(&mut self, entity: Entity) {
        if self.has_begun {
            self.to_visit.push(entity);
        }
    }
}

pub(super) fn note_mesh_changes(
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut parts: ResMut<Parts>,
) {
    let modified = events.read().filter_map(|event| match event {
        AssetEvent::Modified { id } => parts.shapes.remove(id).map(|_| *id),
        _ => None,
    });
    let (modified, parts) = (FxHashSet::from_iter(modified), &mut *parts);
    if !modified.is_empty() {
        let users = parts
            .known
            .iter()
            .filter(|(_, part)| modified.contains(&part.mesh));
        parts.to_visit.extend(users.map(|(&entity, _)| entity));
    }
}

type Placement = (
    Option<&'static ChildOf>,
    Has<NavGeometry>,
    Option<&'static GeometryTerrain>,
);

#[derive(SystemParam)]
pub(super) struct Geometry<'w, 's> {
    hierarchy: Query<'w, 's, Placement, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
    models: Query<
        'w,
        's,
        (
            &'static Mesh3d,
            &'static Transform,
            Option<&'static ChildOf>,
        ),
    >,
    transforms: WorldTransforms<'w, 's>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
}

impl Geometry<'_, '_> {
    /// `None` unless it, or an ancestor, is marked.
    fn terrain_of(&self, entity: Entity) -> Option<NavTerrain> {
        let get = |entity| self.hierarchy.get(entity).ok();
        let line =
            std::iter::successors(get(entity), |(parent, ..)| get(parent.as_ref()?.parent()));
        let (is_marked, terrain) = line
            .fold((false, None), |(is_marked, terrain), (_, has_mark, own)| {
                (is_marked || has_mark, terrain.or(own))
            });
        is_marked.then(|| terrain.copied().unwrap_or_default().0)
    }

    fn model_of(&self, entity: Entity) -> Option<(AssetId<Mesh>, Affine3A, NavTerrain)> {
        let (mesh, transform, parent) = self.models.get(entity).ok()?;
        let terrain = self.terrain_of(entity)?;
        Some((
            mesh.id(),
            self.transforms.frame(parent) * transform.compute_affine(),
            terrain,
        ))
    }
}

pub(super) fn gather_parts(
    mut parts: ResMut<Parts>,
    changed: Query<
        (Entity, Has<Children>, Has<Mesh3d>),
        Or<(
            Changed<Transform>,
            Changed<Mesh3d>,
            Changed<ChildOf>,
            Changed<GeometryTerrain>,
            Added<NavGeometry>,
        )>,
    >,
    roots: Query<Entity, With<NavGeometry>>,
    geometry: Geometry,
    (bake, settings): (Res<NavBake>, Res<NavSettings>),
) {
    let parts = &mut *parts;
    if std::mem::replace(&mut parts.has_begun, true) {
        let may_hold_models = changed
            .iter()
            .filter(|&(_, has_children, has_mesh)| has_children || has_mesh);
        // An unmarked parent may have marked children, and one that has lost its mark is known.
        let matters = |&(entity, has_children, _): &(Entity, bool, bool)| {
            has_children
                || parts.known.contains_key(&entity)
                || geometry.terrain_of(entity).is_some()
        };
        let entities = Vec::from_iter(may_hold_models.filter(matters).map(|(entity, ..)| entity));
        parts.to_visit.extend(entities);
    } else {
        parts.to_visit.extend(&roots);
    }
    let is_loaded = |id: &AssetId<Mesh>| {
        geometry
            .meshes
            .as_ref()
            .is_some_and(|meshes| meshes.contains(*id))
    };
    let loaded = parts.waiting.iter().filter(|(_, id)| is_loaded(id));
    parts.to_visit.extend(loaded.map(|(&entity, _)| entity));

    let (mut work, mut visited) = (0, FxHashSet::default());
    while (work < WORK_PER_FRAME || settings.execution.is_deterministic())
        && let Some(entity) = parts.to_visit.pop()
    {
        if visited.insert(entity) {
            parts
                .to_visit
                .extend(geometry.children.get(entity).into_iter().flatten());
            work += parts.visit(entity, &geometry, bake.settings.voxel_height / 2.0);
        }
    }
}

impl Parts {
    /// Returns the work that it took. A move of less than `tolerance` is passed over, since bodies at rest jitter.
    fn visit(&mut self, entity: Entity, geometry: &Geometry, tolerance: f32) -> usize {
        self.waiting.remove(&entity);
        let Some((id, transform, terrain)) = geometry.model_of(entity) else {
            if self.known.remove(&entity).is_some() {
                self.changes.insert(entity, None);
            }
            return 1;
        };
        let mut work = WORK_PER_ENTITY;
        let known =
            (self.shapes.get(&id)).and_then(|(shape, reach)| Some((shape.upgrade()?, *reach)));
        let (shape, reach) = match (
            known,
            geometry
                .meshes
                .as_ref()
                .and_then(|meshes| meshes.get(id))
                .map(|mesh| move || shape_of(mesh)),
        ) {
            (Some(known), _) => known,
            (None, None) => {
                self.waiting.insert(entity, id);
                return work;
            }
            (None, Some(read)) => match read() {
                Ok(shape) => {
                    work += shape.triangle_count();
                    let (reach, shape) = (shape.reach(), Arc::new(shape));
                    self.shapes.insert(id, (Arc::downgrade(&shape), reach));
                    (shape, reach)
                }
                Err(error) => {
                    self.refuse(entity, error);
                    return work;
                }
            },
        };
        let instance = Instance {
            shape,
            transform,
            terrain,
        };
        if !self
            .known
            .get(&entity)
            .is_some_and(|old| old.is_like(&instance, tolerance))
        {
            self.changes.insert(entity, Some(instance.clone()));
            self.known.insert(
                entity,
                Part {
                    instance,
                    mesh: id,
                    reach,
                },
            );
        }
        work
    }

    fn refuse(&mut self, entity: Entity, error: BakeError) {
        self.failures.push(BakeFailed {
            entity: Some(entity),
            error,
        });
    }

    /// Whether more of the level is on its way.
    pub fn is_incomplete(&self, server: Option<&AssetServer>) -> bool {
        let is_loading =
            |&id: &AssetId<Mesh>| server.is_some_and(|server| server.load_state(id).is_loading());
        !self.to_visit.is_empty() || self.waiting.values().any(is_loading)
    }

    /// Has a new baker told of everything.
    pub fn report_all(&mut self) {
        let all = self
            .known
            .iter()
            .map(|(&entity, part)| (entity, Some(part.instance.clone())));
        self.changes = all.collect();
    }
}

impl Part {
    fn is_like(&self, new: &Instance, tolerance: f32) -> bool {
        let (old, turn) = (
            &self.instance,
            new.transform.matrix3 - self.instance.transform.matrix3,
        );
        let swing = Vec3::new(
            turn.x_axis.length(),
            turn.y_axis.length(),
            turn.z_axis.length(),
        )
        .length()
            * self.reach;
        Arc::ptr_eq(&old.shape, &new.shape)
            && old.terrain == new.terrain
            && (old.transform == new.transform
                || old
                    .transform
                    .translation
                    .distance(new.transform.translation)
                    + swing
                    <= tolerance)
    }
}
