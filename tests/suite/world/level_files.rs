//! How a level's files reach it: through Bevy's asset processor, from outside the assets, and once mended.

use std::{fs, path::Path};

use bevy::{
    asset::{
        UnapprovedPathMode,
        processor::{AssetProcessor, FileTransactionLogFactory},
    },
    prelude::*,
};
use bevy_navgraph::{formats::LevelSettings, prelude::*};

use super::{
    level_app::LevelApp,
    level_loader::{Art, ArtLoader},
};
use crate::{
    formats::{ldtk, tiled_json, tiled_walls},
    support::levels::{assert_contains_all, layer, png},
};

#[test]
fn a_level_loads_once_its_broken_or_missing_tileset_is_mended() {
    for (name, broken) in [("broken", Some("<tileset")), ("missing", None)] {
        let mut game = LevelApp::with(name, true, |app, assets| {
            app.add_plugins((NavGraphPlugin::default(), assets))
        });
        let [(path, map), (tileset_path, tileset), _] =
            tiled_walls::files((2, 1), &layer("Tiles", "31"));
        broken.inspect(|text| game.save(tileset_path, text));
        game.save(path, map);
        // So that only the tileset's own change can load the level again.
        game.until_files_settle();
        game.app
            .insert_resource(NavLevel::new(game.server().load(path)));
        assert_contains_all(&game.until_load_fails(), &["things.tsx"]);
        game.save(tileset_path, tileset);
        game.until_map_is("#.");
    }
}

#[test]
fn a_tileset_outside_the_assets_follows_bevys_rule() {
    use UnapprovedPathMode::*;
    for (mode, is_allowed) in [(Forbid, false), (Deny, false), (Allow, true)] {
        let mut game = LevelApp::with("outside", false, |app, assets| {
            let assets = AssetPlugin {
                file_path: format!("{}/maps", assets.file_path),
                unapproved_path_mode: mode,
                ..assets
            };
            app.add_plugins((assets, NavGraphPlugin::default()))
        });
        for (name, text) in tiled_walls::files((2, 1), &layer("Tiles", "31")) {
            game.save(name, text);
        }
        game.app
            .insert_resource(NavLevel::new(game.server().load("a.tmx")));
        if is_allowed {
            game.until_map_is("#.");
        } else {
            assert_contains_all(
                &game.until_load_fails(),
                &[
                    "../sets/things.tsx",
                    "outside the assets folder",
                    "unapproved_path_mode",
                ],
            );
        }
    }
}

/// An app with a loader of images, whose assets are processed into `output`, or only read from there.
fn processed(name: &str, output: &Path, runs_processor: bool) -> LevelApp {
    LevelApp::with(name, runs_processor, |app, assets| {
        app.add_plugins(AssetPlugin {
            mode: AssetMode::Processed,
            use_asset_processor_override: Some(runs_processor),
            processed_file_path: output.join("maps").display().to_string(),
            ..assets
        });
        if let Some(processor) = app.world().get_resource::<AssetProcessor>() {
            let file_path = output.join("log");
            let log = Box::new(FileTransactionLogFactory { file_path });
            processor.data().set_log_factory(log).unwrap();
        }
        // In the order of `DefaultPlugins`: promised before our plugin, and added after it.
        app.init_asset::<Art>()
            .preregister_asset_loader::<ArtLoader>(&["png"])
            .add_plugins(NavGraphPlugin::default())
            .register_asset_loader(ArtLoader)
    })
}

fn grey(pixels: [u8; 2]) -> Vec<u8> {
    png(image::GrayImage::from_raw(2, 1, pixels.into()).unwrap())
}

fn load_every_format(game: &mut LevelApp) {
    for (name, rows) in [
        ("a.txt", "#.."),
        ("a.map", ".#."),
        ("maps/a.tmx", "#..."),
        ("maps/a.tmj", ".###/#4../..#./###."),
        ("a.ldtk", "..#"),
    ] {
        game.enter(NavLevel::new(game.server().load(name)), rows);
    }
    let darker = |settings: &mut LevelSettings| settings.dark_below = 200;
    let level = game
        .server()
        .load_builder()
        .with_settings(darker)
        .load("a.png");
    // Bevy 0.20 gives no way to read a handle's settings.
    game.enter(
        NavLevel::new(level),
        if cfg!(bevy_0_20) { ".." } else { "#." },
    );
    let image: Handle<Art> = game.server().load("a.png");
    game.until(|game| game.server().is_loaded(&image));
}

#[test]
fn every_format_loads_through_the_asset_processor_and_from_what_it_ships() {
    let output = LevelApp::new("processor-output");
    let mut game = processed("processor", &output.folder, true);
    let mut stub = ldtk::level("A", [0, 0], "...");
    stub["layerInstances"].take();
    stub["externalRelPath"] = "a.ldtkl".into();
    let others = [
        ("a.txt", "#..".into()),
        ("a.map", "type octile\nheight 1\nwidth 3\nmap\n.@.".into()),
        ("a.ldtk", ldtk::project("Free", &[stub]).to_string()),
        ("a.ldtkl", ldtk::level("A", [0, 0], "..#").to_string()),
    ];
    let tiled = [
        tiled_walls::files((4, 1), &layer("Tiles", "3111")),
        tiled_json::files(),
    ];
    for (name, text) in tiled.into_iter().flatten().chain(others) {
        game.save(name, text);
    }
    game.save("a.png", grey([150, 255]));
    load_every_format(&mut game);
    assert!(fs::exists(output.folder.join("maps/sets/things.tsx")).unwrap());
    load_every_format(&mut processed("shipped", &output.folder, false));

    // Bevy's processor can miss a save that comes while its first output is still being reported.
    game.until_files_settle();
    game.save("a.png", grey([255, 0]));
    game.until_map_is(".#");
}
