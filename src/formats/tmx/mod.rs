//! Maps from the Tiled editor.
//!
//! The `tiled` crate reads the tilesets, templates, layers and objects. It is given only a
//! [skeleton] of each file, and the tiles are [decoded](data) here, because it trusts the sizes
//! that a file claims, reads no XML tiles, and needs C for zstd.

mod data;
mod layout;
mod marks;
mod objects;
mod paint;
mod parse;
mod skeleton;

use std::path::Path;

use super::{Files, LevelAsset, LevelError, LevelSettings};

pub(super) async fn read(
    path: &Path,
    text: &str,
    settings: &LevelSettings,
    files: &mut impl Files,
) -> Result<LevelAsset, LevelError> {
    let (skeleton, tiles) = skeleton::read(text).map_err(|cause| cause.in_file(path))?;
    let map = parse::parse(path, skeleton, files).await?;
    let (tiles, mut objects, warnings) =
        paint::paint(&map, &tiles, settings).map_err(|cause| cause.in_file(path))?;
    let mut grid = tiles.clone();
    // In this order none lies under an earlier one, so each costs only its own cells.
    objects.sort_by_key(|object| object.terrain.rank());
    for object in &objects {
        grid.replace_obstacle(object.id, Some(object.clone()));
    }
    grid.absorb_obstacles();
    let mut level = LevelAsset::new(path, grid);
    #[cfg(feature = "mesh")]
    {
        level.tiles_and_objects = (!objects.is_empty()).then(|| Box::new((tiles, objects)));
    }
    level.warnings = warnings;
    Ok(level)
}
