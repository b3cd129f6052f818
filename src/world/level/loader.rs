//! Reads levels for the asset server.

use std::{
    io::{self, SeekFrom},
    path::Path,
};

use bevy::{
    asset::{AssetLoader, AssetPath, AsyncReadExt, AsyncSeekExt, LoadContext, io::Reader},
    prelude::*,
};

use crate::formats::{Files, LevelAsset, LevelError, LevelSettings, check_length};

/// The one loader of [`LevelAsset`], so Bevy picks it by that type whatever the extension. Claiming
/// `png`, `tmx` or `ldtk` would take over the game's untyped loads of those.
#[derive(TypePath)]
#[type_path = "bevy_navgraph"]
pub(super) struct LevelLoader;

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
        let mut files = AssetFiles { reader, context };
        let level = LevelAsset::read_from(path.path(), settings, &mut files).await?;
        if let Some(legend) = level.legend() {
            info!("{path}: {legend}");
        }
        for warning in level.warnings() {
            warn!("{path}: {warning}");
        }
        Ok(level)
    }

    fn extensions(&self) -> &[&str] {
        &["nav.ron"]
    }
}

struct AssetFiles<'a, 'b> {
    reader: &'a mut dyn Reader,
    context: &'a mut LoadContext<'b>,
}

impl Files for AssetFiles<'_, '_> {
    async fn read(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let level = self.context.path();
        if path != level.path() {
            // Reading it this way also reloads the level when that file changes.
            let other = AssetPath::from_path(path).with_source(level.source().clone_owned());
            return (self.context.read_asset_bytes(other).await).map_err(io::Error::other);
        }
        if let Ok(file) = self.reader.seekable() {
            let length = file.seek(SeekFrom::End(0)).await?;
            file.seek(SeekFrom::Start(0)).await?;
            if let Err(too_long) = check_length(length) {
                // A folder can open and claim a huge length. Only reading it gives the true error.
                file.read_exact(&mut [0]).await?;
                return Err(too_long);
            }
        }
        let mut bytes = Vec::new();
        let mut bounded = (&mut *self.reader).take(LevelAsset::MAX_FILE_BYTES + 1);
        bounded.read_to_end(&mut bytes).await?;
        Ok(bytes)
    }
}
