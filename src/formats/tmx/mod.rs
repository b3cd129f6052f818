//! Maps from the Tiled editor.
//!
//! XML and [JSON](json) files give the same [events]. The `tiled` crate reads the tilesets, templates,
//! layers and objects. It is given only a [skeleton] of each file, and the tiles are [decoded](data)
//! here, because it trusts the sizes that a file claims, reads no XML tiles, and needs C for zstd.

mod art;
mod data;
mod events;
mod json;
mod layers;
mod layout;
mod marks;
mod notes;
mod objects;
mod outline;
mod paint;
mod parse;
mod properties;
mod skeleton;
mod thin_walls;
mod tile_image;

use std::path::Path;

use self::{
    data::TileData,
    layers::Layers,
    layout::TileLayout,
    paint::{Painting, Source},
};
use super::{
    Files, FormatError, LevelAsset, LevelError, LevelSettings, names::listed, roles::Role,
    uniform::Uniform,
};
use crate::model::NavTerrain;

pub(super) async fn read(
    path: &Path,
    text: &str,
    settings: &LevelSettings,
    files: &mut impl Files,
) -> Result<LevelAsset, LevelError> {
    let (skeleton, tiles) = skeleton::read(text).map_err(|cause| cause.in_file(path))?;
    if skeleton.root != "map" {
        let cause = format!("it holds a {}, and not a map from Tiled", skeleton.root);
        return Err(FormatError::unusable(cause).in_file(path));
    }
    let map = parse::parse(path, skeleton, files).await?;
    level_of(path, &map, &tiles, settings).map_err(|cause| cause.in_file(path))
}

fn level_of(
    path: &Path,
    map: &tiled::Map,
    data: &TileData,
    settings: &LevelSettings,
) -> Result<LevelAsset, FormatError> {
    let layout = TileLayout::of(map, data)?;
    data.check_if_sparse(layout.geometry.lattice.size.element_product())?;
    let source = &Source {
        map,
        layout: &layout,
        first_gids: &data.first_gids,
    };
    let Layers { mut read, names } = Layers::of(map, data, settings)?;
    art::find_wall_art(source, &mut read)?;
    let mut painting = Painting::of(source, read.iter())?;
    if !painting.has_wall && art::lower_foreground(&mut read) {
        painting = Painting::of(source, read.iter())?;
    }

    let mut notes = std::mem::take(&mut painting.notes);
    read.iter().for_each(|layer| notes.describe(layer));
    let has_floor = (read.iter()).any(|it| it.rules.role == Some(Role::Floor) && it.has_tiles());
    let mut empty = settings.empty;
    if has_floor && !painting.has_wall && painting.has_gaps() && settings.may_wall_round_ground() {
        empty = NavTerrain::BLOCKED;
        notes.guess(
            "only ground is painted, so the rest is wall unless `walls_round_ground` is false"
                .into(),
        );
    }
    let is_unmarked = !painting.has_wall && empty != NavTerrain::BLOCKED;

    let ground = painting.ground(empty)?;
    let grid = painting.with_shapes(ground.clone());
    let layers = listed(names.iter().map(String::as_str));
    let mut warnings = Vec::from_iter(settings.missing_layers(&names));
    warnings.extend(notes.warning());
    match Uniform::of(&grid) {
        None | Some(Uniform::Open) if is_unmarked => warnings.push(format!(
            "nothing marks a wall, so the level is all open; the layers are {layers}. Name one \
             \"walls\", give tiles a collision shape or a `solid` property, or set \
             `LevelSettings::wall_layers` or `empty`"
        )),
        Some(uniform) => warnings.push(uniform.warning(
            &format!("the level, whose layers are {layers},"),
            "`LevelSettings::wall_layers`, `layers`, `wall_properties`, `collision_shapes` and `empty`",
        )),
        None => {}
    }
    let mut level = LevelAsset::new(path, grid);
    level.warnings = warnings;
    level.legend = notes.legend();
    #[cfg(feature = "mesh")]
    {
        level.true_shapes = painting.into_true_shapes(ground).map(Box::new);
    }
    Ok(level)
}
