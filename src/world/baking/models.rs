//! The triangles of each mesh and collider that is in use. They are read once, however many entities share them.

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;
use bevy_mesh::Mesh;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mesh_reader::MeshReader;
use crate::mesh::{BakeError, Shape};

/// What gives an entity its triangles.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Mesh(AssetId<Mesh>),
    #[cfg(feature = "avian3d")]
    Collider(super::collider::ColliderShape),
}

pub(super) struct Model {
    shape: LazyLock<Arc<Shape>, Box<dyn FnOnce() -> Arc<Shape> + Send>>,
    /// How far its farthest vertex is from its origin, at most.
    pub reach: f32,
}

impl Model {
    pub fn new(reach: f32, make: impl FnOnce() -> Shape + Send + 'static) -> Self {
        Self {
            shape: LazyLock::new(Box::new(|| Arc::new(make()))),
            reach,
        }
    }

    /// The first call makes it, so that is left to the bake's job.
    pub fn shape(&self) -> Arc<Shape> {
        self.shape.clone()
    }
}

/// Why there is no model.
pub(super) enum Unread {
    NotLoaded(AssetId<Mesh>),
    /// The frame's work has run out.
    Unfinished,
    Refused(BakeError),
}

#[derive(Default)]
pub(super) struct Models {
    /// Each with the number of entities that use it.
    read: FxHashMap<Source, (Arc<Model>, usize)>,
    reading: FxHashMap<AssetId<Mesh>, MeshReader>,
    modified: FxHashSet<AssetId<Mesh>>,
}

impl Models {
    /// Counts one more user of a model. See [`MeshReader::advance`] for `work`.
    pub fn acquire(
        &mut self,
        source: &Source,
        meshes: Option<&Assets<Mesh>>,
        work: &mut usize,
    ) -> Result<Arc<Model>, Unread> {
        if let Some((model, users)) = self.read.get_mut(source) {
            *users += 1;
            return Ok(model.clone());
        }
        let model = match *source {
            Source::Mesh(id) => {
                let mesh =
                    (meshes.and_then(|meshes| meshes.get(id))).ok_or(Unread::NotLoaded(id))?;
                let progress = self.reading.entry(id).or_default().advance(mesh, work);
                let model = progress.transpose().ok_or(Unread::Unfinished)?;
                self.reading.remove(&id);
                model
            }
            #[cfg(feature = "avian3d")]
            Source::Collider(ref shape) => shape.model(),
        };
        let model = Arc::new(model.map_err(Unread::Refused)?);
        self.read.insert(source.clone(), (model.clone(), 1));
        Ok(model)
    }

    pub fn release(&mut self, source: &Source, model: &Arc<Model>) {
        if let Some((current, users)) = self.read.get_mut(source)
            && Arc::ptr_eq(current, model)
        {
            *users -= 1;
            if *users == 0 {
                self.read.remove(source);
            }
        }
    }

    pub fn note_modified(&mut self, id: AssetId<Mesh>) {
        if self.read.contains_key(&Source::Mesh(id)) || self.reading.contains_key(&id) {
            self.modified.insert(id);
        }
    }

    /// Forgets the meshes that have been modified, and returns them. One that is being read is finished first,
    /// since it may be modified on every frame.
    pub fn take_modified(&mut self) -> FxHashSet<Source> {
        let modified = self
            .modified
            .extract_if(|id| !self.reading.contains_key(id));
        let modified = FxHashSet::from_iter(modified.map(Source::Mesh));
        modified
            .iter()
            .for_each(|source| _ = self.read.remove(source));
        modified
    }

    /// For when no entity waits for any mesh that has been begun.
    pub fn stop_reading(&mut self) {
        self.reading.clear();
    }
}
