//! Reads levels for the asset server.

use std::{
    io::{self, SeekFrom},
    path::Path,
    sync::Weak,
};

use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, AsyncSeekExt, LoadContext, io::Reader},
    prelude::*,
};

use super::parts::{Fingerprint, PartWatcher};
use crate::formats::{Files, LevelAsset, LevelError, LevelSettings, check_length};

/// The one loader of [`LevelAsset`], so Bevy picks it by that type whatever the extension. Claiming
/// `png`, `tmx` or `ldtk` would take over the game's untyped loads of those.
#[derive(TypePath)]
#[type_path = "bevy_navgraph"]
pub(super) struct LevelLoader {
    /// Weak, since it holds the server that holds this loader.
    pub watcher: Weak<PartWatcher>,
    pub extensions: Vec<&'static str>,
}

impl AssetLoader for LevelLoader {
    type Asset = LevelAsset;
    type Settings = LevelSettings;
    type Error = LevelError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &LevelSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<LevelAsset, LevelError> {
        let path = context.path().clone();
        let mut files = AssetFiles::new(path.clone(), Some(reader), context, &self.watcher);
        let level = files.read_level(settings).await;
        if let Some(watcher) = self.watcher.upgrade() {
            watcher.watch(path, if level.is_ok() { &[] } else { &files.parts });
        }
        level
    }

    fn extensions(&self) -> &[&str] {
        &self.extensions
    }
}

/// A level's files, from its asset source.
pub(super) struct AssetFiles<'a, 'b> {
    level: AssetPath<'static>,
    /// The level's own file, if Bevy has opened it.
    reader: Option<&'a mut dyn Reader>,
    context: &'a mut LoadContext<'b>,
    watcher: &'a Weak<PartWatcher>,
    /// The other files that were asked for, and what each held if it could be read.
    parts: Vec<(AssetPath<'static>, Option<Fingerprint>)>,
}

impl<'a, 'b> AssetFiles<'a, 'b> {
    pub fn new(
        level: AssetPath<'static>,
        reader: Option<&'a mut dyn Reader>,
        context: &'a mut LoadContext<'b>,
        watcher: &'a Weak<PartWatcher>,
    ) -> Self {
        Self {
            level,
            reader,
            context,
            watcher,
            parts: Vec::new(),
        }
    }

    /// Reads the level, and logs what its designer should know.
    pub async fn read_level(&mut self, settings: &LevelSettings) -> Result<LevelAsset, LevelError> {
        let path = self.level.clone();
        let level = LevelAsset::read_from(path.path(), settings, self).await?;
        if let Some(legend) = level.legend() {
            info!("{path}: {legend}");
        }
        for warning in level.warnings() {
            warn!("{path}: {warning}");
        }
        Ok(level)
    }

    async fn read_part(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let part =
            AssetPath::from_path_buf(path.into()).with_source(self.level.source().clone_owned());
        // `read_asset_bytes` does not check this. A level that is itself outside has had Bevy's leave.
        if part.is_unapproved()
            && !self.level.is_unapproved()
            && !self.watcher.upgrade().is_some_and(|it| it.may_load(&part))
        {
            return Err(io::Error::other(
                "it is outside the assets folder, so it would not ship with the game; move it in, \
                 or change `AssetPlugin::unapproved_path_mode`",
            ));
        }
        // Reading it this way also reloads the level when that file changes.
        let bytes = self.context.read_asset_bytes(part.clone()).await;
        (self.parts).push((part, bytes.as_deref().ok().map(Fingerprint::of)));
        bytes.map_err(io::Error::other)
    }
}

impl Files for AssetFiles<'_, '_> {
    async fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(reader) = self.reader.as_mut().filter(|_| path == self.level.path()) else {
            return self.read_part(path).await;
        };
        if let Ok(file) = reader.seekable() {
            let length = file.seek(SeekFrom::End(0)).await?;
            file.seek(SeekFrom::Start(0)).await?;
            if let Err(too_long) = check_length(length) {
                // A folder can open and claim a huge length. Only reading it gives the true error.
                file.read_exact(&mut [0]).await?;
                return Err(too_long);
            }
        }
        let mut bytes = Vec::new();
        let mut bounded = (&mut **reader).take(LevelAsset::MAX_FILE_BYTES + 1);
        bounded.read_to_end(&mut bytes).await?;
        Ok(bytes)
    }
}
