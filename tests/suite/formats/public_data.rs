//! The sample levels of Tiled and LDtk.

use std::{fs, path::PathBuf};

use bevy::prelude::*;
use bevy_navgraph::{
    formats::{LevelAsset, LevelSettings},
    prelude::*,
};

use crate::support::{
    data,
    levels::{assert_contains_all, drawing, from_disk, grid_of},
};

#[test]
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
fn every_published_level_loads_or_is_refused_for_a_true_reason() {
    let levels = [data::files("tiled", "tmx"), data::files("ldtk", "ldtk")].concat();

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
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
fn published_tile_layers_decode_as_the_tiled_crate_decodes_them() {
    let mut compared = 0;
    for path in data::files("tiled", "tmx") {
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

/// Each level in a `levels` folder beside the data has its right grid in an `.expected` file.
#[test]
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
fn levels_load_as_the_grids_beside_them() {
    let Ok(entries) = data::folder("tiled").join("../../levels").read_dir() else {
        eprintln!("skipped: there is no `levels` folder beside NAVGRAPH_DATA");
        return;
    };
    let is_level = |path: &PathBuf| path.extension().is_some_and(|it| it != "expected");
    let paths = entries.map(|entry| entry.unwrap().path()).filter(is_level);
    let mut compared = 0;
    for path in paths.filter(|path| path.with_extension("expected").exists()) {
        let expected = data::read(path.with_extension("expected"));
        assert_eq!(
            drawing(&grid_of(from_disk(&path))),
            expected.trim().replace('\n', "/"),
            "{}",
            path.display()
        );
        compared += 1;
    }
    assert!(compared > 0);
}
