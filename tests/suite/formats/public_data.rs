//! The sample levels of Tiled and LDtk.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use bevy_navgraph::{
    formats::{LevelAsset, LevelSettings},
    prelude::*,
};

use crate::support::levels::{assert_contains_all, from_disk, grid_of};

fn levels_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let is_level = |path: &PathBuf| {
        path.extension()
            .is_some_and(|end| end == "tmx" || end == "ldtk")
    };
    let all = paths.flat_map(|path| {
        if path.is_dir() {
            levels_under(&path)
        } else {
            vec![path]
        }
    });
    all.filter(is_level).collect()
}

#[test]
fn every_published_level_loads_or_is_refused_for_a_true_reason() {
    let Some(data) = env::var_os("NAVGRAPH_DATA").map(PathBuf::from) else {
        return;
    };
    let levels = [
        levels_under(&data.join("tiled")),
        levels_under(&data.join("ldtk")),
    ]
    .concat();
    assert!(!levels.is_empty());
    for path in levels {
        let text = fs::read_to_string(&path).unwrap();
        let reason = match path.extension().unwrap().to_str() {
            Some("tmx") => text
                .contains("orientation=\"oblique\"")
                .then_some("skewed cells"),
            _ => (!text.contains("\"IntGrid\"")).then_some("no IntGrid layer"),
        };
        match (from_disk(&path), reason) {
            (Ok(_), None) => {}
            (Err(error), Some(reason)) => assert_contains_all(&error.to_string(), &[reason]),
            (outcome, _) => panic!("{}: {outcome:?}", path.display()),
        }
    }
}

#[test]
fn published_tile_layers_decode_as_the_tiled_crate_decodes_them() {
    let Some(data) = env::var_os("NAVGRAPH_DATA").map(PathBuf::from) else {
        return;
    };
    let mut compared = 0;
    for path in levels_under(&data.join("tiled")) {
        // It reads no XML tiles.
        let Ok(map) = tiled::Loader::new().load_tmx_map(&path) else {
            continue;
        };
        let is_plain = |layer: &tiled::Layer| {
            (layer.offset_x, layer.offset_y) == (0.0, 0.0)
                && map
                    .layers()
                    .filter(|other| other.name == layer.name)
                    .count()
                    == 1
        };
        for layer in map
            .layers()
            .filter(is_plain)
            .filter(|_| !map.infinite() && map.skew_x == 0)
        {
            let Some(tiles) = layer.as_tile_layer() else {
                continue;
            };
            let only = Some(vec![layer.name.clone()]);
            let settings = LevelSettings {
                layers: only.clone(),
                wall_layers: only,
                ..default()
            };
            let grid = grid_of(
                LevelAsset::read(&path, &settings, |path| fs::read(path))
                    .unwrap()
                    .map(),
            );
            for cell in grid.cells() {
                let is_drawn = tiles
                    .get_tile(cell.x, map.height as i32 - 1 - cell.y)
                    .is_some();
                assert_eq!(
                    grid.terrain(cell) == Some(NavTerrain::BLOCKED),
                    is_drawn,
                    "{}: {cell}",
                    path.display()
                );
            }
            compared += 1;
        }
    }
    assert!(compared > 0);
}
