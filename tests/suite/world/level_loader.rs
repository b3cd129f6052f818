//! What the asset server makes of levels: their settings, their refusal, and other loaders.

use std::{
    fs, io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use bevy::{
    asset::{AssetLoader, LoadContext, LoadedUntypedAsset, io::Reader},
    ecs::schedule::SingleThreadedExecutor,
    log::{
        tracing,
        tracing_subscriber::{self, layer::SubscriberExt},
    },
    prelude::*,
};
use bevy_navgraph::{
    formats::{LevelAsset, LevelSettings},
    prelude::*,
};

use super::level_app::LevelApp;
use crate::{
    formats::ldtk,
    support::levels::{ORTHOGONAL, assert_contains_all, png, walled},
};

#[test]
fn settings_come_from_the_load_or_from_a_meta_file() {
    let mut game = LevelApp::new("settings");
    game.save("a.txt", "~.");
    let swamp = |settings: &mut LevelSettings| settings.characters = [('~', NavTerrain(4))].into();
    game.enter(
        NavLevel::new(
            game.server()
                .load_builder()
                .with_settings(swamp)
                .load("a.txt"),
        ),
        "4.",
    );

    let meta = r#"(meta_format_version: "1.0", asset: Load(loader: "bevy_navgraph::LevelLoader", settings: (characters: {'~': 6})))"#;
    game.save("b.txt.meta", meta);
    game.enter(game.level("b.txt", "~."), "6.");
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let mut game = LevelApp::new("oversized");
    let file = fs::File::create(game.folder.join("a.tmx")).unwrap();
    file.set_len(LevelAsset::MAX_FILE_BYTES + 9).unwrap();
    game.app
        .insert_resource(NavLevel::new(game.server().load("a.tmx")));
    assert_contains_all(&game.until_load_fails(), &["a.tmx", "268435465 bytes"]);
}

#[test]
#[cfg(unix)]
fn a_folder_is_refused_as_a_folder() {
    let mut game = LevelApp::new("folder");
    game.app
        .insert_resource(NavLevel::new(game.server().load("maps")));
    assert_contains_all(&game.until_load_fails(), &["maps", "directory"]);
}

#[derive(Asset, TypePath)]
pub struct Art;

#[derive(TypePath)]
pub struct ArtLoader;

impl AssetLoader for ArtLoader {
    type Asset = Art;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, _: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> io::Result<Art> {
        Ok(Art)
    }

    fn extensions(&self) -> &[&str] {
        &["png", "tmx", "ldtk", "ron", "txt"]
    }
}

#[test]
fn another_loader_keeps_its_extensions() {
    let mut game = LevelApp::with("beside", false, |app, assets| {
        app.add_plugins(assets)
            .init_asset::<Art>()
            .register_asset_loader(ArtLoader);
        app.add_plugins(NavGraphPlugin::default())
    });
    let files = [
        (
            "a.png",
            png(image::GrayImage::from_raw(2, 1, vec![0, 255]).unwrap()),
        ),
        ("a.tmx", walled(ORTHOGONAL, "#.").into()),
        (
            "a.ldtk",
            ldtk::project("Free", &[ldtk::level("A", [0, 0], "#.")])
                .to_string()
                .into(),
        ),
    ];
    for (name, bytes) in files {
        game.enter(game.level(name, bytes), "#.");
        let untyped = game.server().load_builder().load_untyped(name);
        let loaded = |game: &LevelApp| {
            Some(
                game.app
                    .world()
                    .resource::<Assets<LoadedUntypedAsset>>()
                    .get(&untyped)?
                    .handle
                    .clone(),
            )
        };
        game.until(|game| loaded(game).is_some());
        assert!(loaded(&game).unwrap().try_typed::<Art>().is_ok(), "{name}");
    }
}

struct CountErrors(Arc<AtomicUsize>);

impl<S: tracing::Subscriber> tracing_subscriber::Layer<S> for CountErrors {
    fn on_event(&self, event: &tracing::Event<'_>, _: tracing_subscriber::layer::Context<'_, S>) {
        let is_error = *event.metadata().level() == tracing::Level::ERROR;
        self.0.fetch_add(is_error.into(), Ordering::Relaxed);
    }
}

#[test]
fn a_level_with_no_asset_server_gives_one_error() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, NavGraphPlugin::default()))
        .insert_resource(NavLevel::new(default()))
        // So that the system logs on this thread.
        .edit_schedule(Update, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        });
    let errors = Arc::new(AtomicUsize::new(0));
    let counter = tracing_subscriber::registry().with(CountErrors(errors.clone()));
    tracing::subscriber::with_default(counter, || (0..5).for_each(|_| app.update()));
    assert_eq!(errors.load(Ordering::Relaxed), 1);
}
