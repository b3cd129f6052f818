//! Loads a level again when a tileset, template or level file that broke it is mended.
//!
//! Bevy learns what a level depends on only from a load that succeeds. After one that fails, each of
//! those files is held as an asset of its own, which Bevy does watch.

use std::{
    hash::BuildHasher,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, LoadContext, io::Reader},
    platform::{collections::HashMap, hash::FixedHasher},
    prelude::*,
};

use crate::formats::LevelAsset;

/// A hash of a file's bytes.
#[derive(Asset, TypePath, Clone, Copy, PartialEq, Eq)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(bytes: &[u8]) -> Self {
        Self(FixedHasher.hash_one(bytes))
    }
}

#[derive(TypePath)]
#[type_path = "bevy_navgraph"]
pub(super) struct LevelPartLoader {
    pub extensions: Vec<&'static str>,
}

impl AssetLoader for LevelPartLoader {
    type Asset = Fingerprint;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<Fingerprint> {
        let mut bytes = Vec::new();
        let mut bounded = reader.take(LevelAsset::MAX_FILE_BYTES);
        bounded.read_to_end(&mut bytes).await?;
        Ok(Fingerprint::of(&bytes))
    }

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}

/// For each level that failed to load: its other files, and what each held at the time.
type Watched = HashMap<AssetPath<'static>, Vec<(Handle<Fingerprint>, Option<Fingerprint>)>>;

pub(super) struct PartWatcher {
    pub server: AssetServer,
    watched: Mutex<Watched>,
}

/// Keeps the watcher alive for as long as the app.
#[derive(Resource)]
pub(super) struct LevelParts(pub Arc<PartWatcher>);

impl PartWatcher {
    pub fn new(server: AssetServer) -> Self {
        Self {
            server,
            watched: default(),
        }
    }

    fn watched(&self) -> MutexGuard<'_, Watched> {
        self.watched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The server keeps its `UnapprovedPathMode` private, but gives a path that it refuses no handle of
    /// its own.
    pub fn may_load(&self, path: &AssetPath<'static>) -> bool {
        self.server.load::<Fingerprint>(path).is_strong()
    }

    /// Replaces the files that are watched on a level's behalf.
    pub fn watch(
        &self,
        level: AssetPath<'static>,
        parts: &[(AssetPath<'static>, Option<Fingerprint>)],
    ) {
        if parts.is_empty() || !self.server.watching_for_changes() {
            self.watched().remove(&level);
            return;
        }
        let load = |part| self.server.load_builder().override_unapproved().load(part);
        let parts = parts
            .iter()
            .map(|(part, held)| (load(part), *held))
            .collect();
        self.watched().insert(level, parts);
    }
}

pub(super) fn reload_mended_levels(
    parts: Res<LevelParts>,
    fingerprints: Res<Assets<Fingerprint>>,
    mut events: MessageReader<AssetEvent<Fingerprint>>,
) {
    let changed: Vec<_> = (events.read())
        .filter_map(|event| match *event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(id),
            _ => None,
        })
        .collect();
    let (server, mut mended) = (&parts.0.server, Vec::new());
    parts.0.watched().retain(|level, parts| {
        let differs = |(part, held): &(Handle<Fingerprint>, Option<Fingerprint>)| {
            changed.contains(&part.id()) && fingerprints.get(part) != held.as_ref()
        };
        mended.extend(parts.iter().any(differs).then(|| level.clone()));
        server.get_handle::<LevelAsset>(level).is_some()
    });
    // With the lock released: on one thread the load runs at once, and takes it.
    mended.into_iter().for_each(|level| server.reload(level));
}
