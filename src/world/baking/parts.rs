//! The geometry that the baker has been told of, and what has changed since.

use std::sync::Arc;

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    math::Affine3A,
    prelude::*,
};
use bevy_mesh::Mesh;

use super::{
    BakeFailed, NavBake,
    geometry::Geometry,
    models::{Model, Models, Source, Unread},
};
use crate::{mesh::Instance, model::NavTerrain, nav_graph::NavGraph, world::NavSettings};

// A frame does this much of the reading, but in lockstep all of it. Work is counted in triangles.
const WORK_PER_FRAME: usize = 100_000;
const WORK_PER_ENTITY: usize = 50;

/// An entity's geometry.
#[derive(Clone)]
pub(super) struct Part {
    source: Source,
    model: Arc<Model>,
    transform: Affine3A,
    terrain: NavTerrain,
}

#[derive(Resource, Default)]
pub(super) struct Parts {
    known: EntityHashMap<Part>,
    /// At least the ancestors of all marked entities. Moving any other parent moves no geometry.
    ancestors: EntityHashSet,
    models: Models,
    /// Those whose meshes have yet to load.
    waiting: EntityHashMap<AssetId<Mesh>>,
    /// Those that may have changed, with their descendants.
    to_visit: Vec<Entity>,
    /// Whether it has seen all that there was when baking began.
    has_begun: bool,
    /// Whether there is no map yet, and more of the level is on its way. A request would fail on part of a level.
    pub holds_first_bake: bool,
    /// What the baker has yet to be told. `None` is a removal.
    pub changes: EntityHashMap<Option<Part>>,
    pub failures: Vec<BakeFailed>,
}

pub(super) fn note_mesh_changes(
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut parts: ResMut<Parts>,
) {
    for event in events.read() {
        if let AssetEvent::Modified { id } = *event {
            parts.models.note_modified(id);
        }
    }
}

pub(super) fn gather_parts(
    mut parts: ResMut<Parts>,
    geometry: Geometry,
    nav: Option<Res<NavGraph>>,
    (bake, settings): (Res<NavBake>, Res<NavSettings>),
) {
    parts.list_changes(&geometry);
    let mut work = match settings.execution.is_deterministic() {
        true => usize::MAX,
        false => WORK_PER_FRAME,
    };
    let (mut visited, tolerance) = (EntityHashSet::new(), bake.settings.voxel_height / 2.0);
    while work > 0
        && let Some(entity) = parts.to_visit.pop()
    {
        if visited.insert(entity) {
            parts.visit(entity, &geometry, tolerance, &mut work);
            work = work.saturating_sub(WORK_PER_ENTITY);
        }
    }
    if parts.to_visit.is_empty() {
        parts.models.stop_reading();
    }
    parts.holds_first_bake = nav.is_none()
        && (!parts.to_visit.is_empty()
            || parts
                .waiting
                .values()
                .any(|&mesh| geometry.is_loading(mesh))
            || geometry.awaits_scene());
}

impl Parts {
    pub fn note_change(&mut self, entity: Entity) {
        if self.has_begun {
            self.to_visit.push(entity);
        }
    }

    fn list_changes(&mut self, geometry: &Geometry) {
        if !self.has_begun {
            self.has_begun = true;
            return self.to_visit.extend(geometry.roots);
        }
        self.to_visit
            .extend(geometry.changed.iter().filter(|entity| {
                self.known.contains_key(entity)
                    || self.ancestors.contains(entity)
                    || geometry.terrain_of(*entity).is_some()
            }));
        let modified = self.models.take_modified();
        if !modified.is_empty() {
            let users = (self.known.iter()).filter(|(_, part)| modified.contains(&part.source));
            self.to_visit.extend(users.map(|(&entity, _)| entity));
        }
        if let Some(meshes) = &geometry.meshes {
            let loaded = self.waiting.iter().filter(|&(_, &id)| meshes.contains(id));
            self.to_visit.extend(loaded.map(|(&entity, _)| entity));
        }
    }

    /// A move of less than `tolerance` is passed over, since bodies at rest jitter.
    fn visit(&mut self, entity: Entity, geometry: &Geometry, tolerance: f32, work: &mut usize) {
        self.waiting.remove(&entity);
        let terrain = geometry.terrain_of(entity);
        if terrain.is_some() {
            self.ancestors.extend(geometry.ancestors(entity));
        }
        if let Some((terrain, (source, transform))) = terrain.zip(geometry.source_of(entity)) {
            match self
                .models
                .acquire(&source, geometry.meshes.as_deref(), work)
            {
                Ok(model) => self.replace(
                    entity,
                    Some(Part {
                        source,
                        model,
                        transform,
                        terrain,
                    }),
                    tolerance,
                ),
                Err(Unread::NotLoaded(mesh)) => _ = self.waiting.insert(entity, mesh),
                Err(Unread::Unfinished) => return self.to_visit.push(entity),
                Err(Unread::Refused(error)) => self.failures.push(BakeFailed {
                    entity: Some(entity),
                    error,
                }),
            }
        } else {
            self.replace(entity, None, tolerance);
        }
        match geometry.children.get(entity) {
            Ok(children) => self.to_visit.extend(children),
            Err(_) => _ = self.ancestors.remove(&entity),
        }
    }

    fn replace(&mut self, entity: Entity, new: Option<Part>, tolerance: f32) {
        let unused = match (self.known.get(&entity), new) {
            (None, None) => None,
            (Some(old), Some(new)) if old.is_like(&new, tolerance) => Some(new),
            (_, new) => {
                self.changes.insert(entity, new.clone());
                match new {
                    Some(new) => self.known.insert(entity, new),
                    None => self.known.remove(&entity),
                }
            }
        };
        if let Some(part) = unused {
            self.models.release(&part.source, &part.model);
        }
    }

    /// Has a new baker told of everything.
    pub fn report_all(&mut self) {
        let all = (self.known.iter()).map(|(&entity, part)| (entity, Some(part.clone())));
        self.changes = all.collect();
    }
}

impl Part {
    /// See [`Model::shape`].
    pub fn instance(self) -> Instance {
        Instance {
            shape: self.model.shape(),
            transform: self.transform,
            terrain: self.terrain,
        }
    }

    fn is_like(&self, new: &Self, tolerance: f32) -> bool {
        let turn = new.transform.matrix3 - self.transform.matrix3;
        let swing = Vec3::from([turn.x_axis, turn.y_axis, turn.z_axis].map(Vec3A::length)).length();
        let shift = new
            .transform
            .translation
            .distance(self.transform.translation);
        Arc::ptr_eq(&self.model, &new.model)
            && self.terrain == new.terrain
            && (self.transform == new.transform || shift + swing * self.model.reach <= tolerance)
    }
}
