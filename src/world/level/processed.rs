//! Levels under `AssetMode::Processed`.
//!
//! Bevy's processor binds every file to the loader that claims its extension, and drops the files that
//! none claims. So we claim those that are free. A level that is bound to another loader, as an image
//! is, never reaches ours: it is read on behalf of an empty embedded file instead.

use std::{convert::Infallible, path::PathBuf, sync::Weak};

use bevy::{
    asset::{
        AssetLoader, AssetPath, AssetServerMode, LoadContext,
        io::{Reader, embedded::EmbeddedAssetRegistry},
        meta::{AssetAction, AssetMeta},
    },
    prelude::*,
    tasks::futures::now_or_never,
};
use serde::{Deserialize, Serialize};

use super::{
    NavLevel,
    loader::{AssetFiles, LevelLoader},
    parts::PartWatcher,
};
use crate::{
    compat::meta_transform,
    formats::{LevelAsset, LevelSettings},
};

/// Those of `extensions` that must be claimed. A loader that is added later still takes them over.
pub(super) fn unclaimed(server: &AssetServer, extensions: &[&'static str]) -> Vec<&'static str> {
    let is_free = |extension: &&str| {
        // A loader that is promised but not yet added keeps this waiting.
        let loader = now_or_never(server.get_asset_loader_with_extension(extension));
        server.mode() == AssetServerMode::Processed && matches!(loader, Some(Err(_)))
    };
    extensions.iter().copied().filter(is_free).collect()
}

/// A level that Bevy would not give to our loader, until it is handed to the game's handle.
#[derive(Asset, TypePath)]
pub(super) struct StandIn(Option<LevelAsset>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct StandInSettings {
    level: AssetPath<'static>,
    settings: LevelSettings,
}

#[derive(TypePath)]
#[type_path = "bevy_navgraph"]
pub(super) struct StandInLoader(pub Weak<PartWatcher>);

impl StandInLoader {
    async fn is_bound_to_another_loader(&self, level: &AssetPath<'_>) -> Option<bool> {
        let server = self.0.upgrade()?.server.clone();
        let reader = server
            .get_source(level.source())
            .ok()?
            .processed_reader()
            .ok()?;
        let meta = reader.read_meta_bytes(level.path()).await.ok()?;
        Some(
            !str::from_utf8(&meta)
                .ok()?
                .contains(LevelLoader::type_path()),
        )
    }
}

impl AssetLoader for StandInLoader {
    type Asset = StandIn;
    type Settings = StandInSettings;
    type Error = Infallible;

    async fn load(
        &self,
        _: &mut dyn Reader,
        StandInSettings { level, settings }: &StandInSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<StandIn, Infallible> {
        if self.is_bound_to_another_loader(level).await != Some(true) {
            return Ok(StandIn(None));
        }
        info!(
            "{level} is bound to another loader, so Bevy reports a mismatch; it is read as a level \
             all the same. On Bevy 0.20 it takes settings only from a `.meta` file that names ours"
        );
        let mut files = AssetFiles::new(level.clone(), None, context, &self.0);
        // A broken level is no failure, so that Bevy goes on watching its files.
        let read = files.read_level(settings).await;
        Ok(StandIn(read.inspect_err(|error| error!("{error}")).ok()))
    }
}

/// The stand-in for the level that [`NavLevel`] names.
pub(super) struct Current {
    level: AssetId<LevelAsset>,
    embedded: PathBuf,
    stand_in: Handle<StandIn>,
}

pub(super) fn load_stand_in(
    level: Option<Res<NavLevel>>,
    server: Res<AssetServer>,
    registry: Res<EmbeddedAssetRegistry>,
    mut stand_ins: ResMut<Assets<StandIn>>,
    mut levels: ResMut<Assets<LevelAsset>>,
    mut current: Local<Option<Current>>,
    mut started: Local<u64>,
) {
    let handle = level.as_deref().map(NavLevel::handle);
    if let Some(old) = current.take_if(|it| Some(it.level) != handle.map(Handle::id)) {
        registry.remove_asset(&old.embedded);
    }
    let Some((handle, path)) = handle.and_then(|handle| Some((handle, handle.path()?))) else {
        return;
    };
    let current = current.get_or_insert_with(|| {
        // Bevy loads a path once, so each level has its own.
        *started += 1;
        let embedded = PathBuf::from(format!("bevy_navgraph/level_{}", *started));
        registry.insert_asset(embedded.clone(), &embedded, Vec::new());
        let chosen = StandInSettings {
            level: path.clone(),
            settings: settings_of(handle),
        };
        let stand_in = (server.load_builder())
            .with_settings(move |settings: &mut StandInSettings| *settings = chosen.clone())
            .load(AssetPath::from_path_buf(embedded.clone()).with_source("embedded"));
        Current {
            level: handle.id(),
            embedded,
            stand_in,
        }
    });
    let read = (stand_ins.get_mut_untracked(&current.stand_in)).and_then(|it| it.0.take());
    if let Some(read) = read {
        (levels.insert(handle, read)).expect("a live handle has a valid id");
    }
}

/// The settings that the game gave when it asked for the level.
fn settings_of(handle: &Handle<LevelAsset>) -> LevelSettings {
    let mut meta = AssetMeta::<LevelLoader, ()>::new(AssetAction::Load {
        loader: LevelLoader::type_path().into(),
        settings: default(),
    });
    if let Some(apply) = meta_transform(&handle.clone().untyped()) {
        apply(&mut meta);
    }
    match meta.asset {
        AssetAction::Load { settings, .. } => settings,
        _ => default(),
    }
}
