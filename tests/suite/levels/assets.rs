//! `NavLevel` in a running app.

use std::{
    env, fs,
    path::PathBuf,
    process,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use bevy::{
    asset::{AssetLoader, LoadContext, LoadState, LoadedUntypedAsset, io::Reader},
    ecs::schedule::SingleThreadedExecutor,
    log::{
        tracing,
        tracing_subscriber::{self, layer::SubscriberExt},
    },
    time::TimeUpdateStrategy,
};

use super::*;

/// An app whose assets are in a folder of its own.
struct Game {
    app: App,
    folder: PathBuf,
}

impl Game {
    fn new(name: &str) -> Self {
        Self::with(name, false, |app, assets| {
            app.add_plugins((assets, NavGraphPlugin::default()))
        })
    }

    fn with(
        name: &str,
        watches: bool,
        add: impl FnOnce(&mut App, AssetPlugin) -> &mut App,
    ) -> Self {
        let folder = env::temp_dir().join(format!("navgraph-{}-{name}", process::id()));
        fs::create_dir_all(folder.join("maps"))
            .and(fs::create_dir_all(folder.join("sets")))
            .unwrap();
        let assets = AssetPlugin {
            file_path: folder.canonicalize().unwrap().display().to_string(),
            watch_for_changes_override: Some(watches),
            ..default()
        };
        let mut app = App::new();
        add(app.add_plugins(MinimalPlugins), assets).insert_resource(
            TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)),
        );
        Self { app, folder }
    }

    fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.folder.join(name), bytes).unwrap();
    }

    fn server(&self) -> AssetServer {
        self.app.world().resource::<AssetServer>().clone()
    }

    fn level(&self, name: &'static str, bytes: impl AsRef<[u8]>) -> NavLevel {
        self.save(name, bytes);
        NavLevel::new(self.server().load(name))
    }

    fn resave(&self, name: &'static str, bytes: impl AsRef<[u8]>) {
        self.save(name, bytes);
        self.server().reload(name);
    }

    fn nav(&self) -> Option<&NavGraph> {
        self.app.world().get_resource()
    }

    fn grid(&self) -> &NavGrid {
        self.nav().unwrap().grid().unwrap()
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..10_000 {
            self.app.update();
            if is_done(self) {
                return;
            }
            thread::sleep(Duration::from_millis(2));
        }
        panic!(
            "it never happened; the map is {:?}",
            self.nav().and_then(NavGraph::grid).map(drawing)
        );
    }

    #[track_caller]
    fn until_map_is(&mut self, rows: &str) {
        self.until(|game| game.nav().is_some() && drawing(game.grid()) == rows);
    }

    #[track_caller]
    fn enter(&mut self, level: NavLevel, rows: &str) {
        self.app.insert_resource(level);
        self.until_map_is(rows);
    }

    fn until_load_fails(&mut self) -> String {
        let state = |game: &Self| {
            game.server()
                .load_state(game.app.world().resource::<NavLevel>().handle())
        };
        self.until(|game| state(game).is_failed());
        let LoadState::Failed(error) = state(self) else {
            unreachable!()
        };
        error.to_string()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}

#[test]
fn a_request_waits_for_the_level_whichever_plugin_comes_first() {
    let ours_first = Game::with("first", false, |app, assets| {
        app.add_plugins((NavGraphPlugin::default(), assets))
    });
    for mut game in [ours_first, Game::new("last")] {
        let level = game.level("level.tmx", walled(ORTHOGONAL, ".../.#./..."));
        let asker = game
            .app
            .world_mut()
            .spawn(PathRequest::between(IVec2::ZERO, IVec2::splat(2)))
            .id();
        game.app.update();
        assert_eq!(game.app.world().get(asker), Some(&PathStatus::Pending));
        game.app.insert_resource(level);
        game.until(|game| game.app.world().get(asker) == Some(&PathStatus::Found));
        assert_eq!(game.app.world().get::<NavPath>(asker).unwrap().cost(), 4.0);
    }
}

#[test]
fn saving_the_file_or_its_tileset_reroutes_an_agent() {
    let mut game = Game::with("watched", true, |app, assets| {
        app.add_plugins((assets, NavGraphPlugin::default()))
    });
    let files = |rows| tiled_walls::files((5, 3), &layer("Tiles", rows));
    let [(_, map), (_, tileset), _] = files("...../.333./..1..");
    game.save("sets/things.tsx", &tileset);
    game.enter(game.level("maps/a.tmx", map), "...../.###./.....");

    let order = (
        Transform::default(),
        NavAgent::new(0.0),
        PathRequest::to(Vec2::X * 64.0),
    );
    let agent = game.app.world_mut().spawn(order).id();
    let cost = |game: &Game| game.app.world().get::<NavPath>(agent).map(NavPath::cost);
    game.until(|game| cost(game) == Some(4.0));

    game.save("maps/a.tmx", &files("...../.333./..3..")[0].1);
    game.until(|game| cost(game) == Some(8.0));
    game.save("sets/things.tsx", tileset.replace("Solid", "Pretty"));
    game.until(|game| cost(game) == Some(4.0));
    game.save("sets/things.tsx", tileset);
    game.until(|game| cost(game) == Some(8.0));

    game.app
        .world_mut()
        .get_mut::<NavAgent>(agent)
        .unwrap()
        .speed = 200.0;
    game.until(|game| {
        let at = game
            .app
            .world()
            .get::<Transform>(agent)
            .unwrap()
            .translation;
        assert_eq!(
            game.grid().terrain(game.grid().cell_at(at).unwrap()),
            Some(NavTerrain::OPEN)
        );
        game.app.world().get(agent) == Some(&PathStatus::Arrived)
    });
}

#[test]
fn obstacles_profiles_and_the_budget_survive_a_reload_and_a_failed_one() {
    let mut game = Game::new("survive");
    game.enter(game.level("a.txt", "....\n...."), "..../....");
    let world = game.app.world_mut();
    let stone = world
        .spawn((
            NavObstacle::new(Circle::new(0.2)),
            Transform::from_xyz(0.5, 0.5, 0.0),
        ))
        .id();
    let mut nav = world.resource_mut::<NavGraph>();
    nav.place_obstacle(
        7,
        NavShape::from(Circle::new(0.2)).at(Vec2::new(1.5, 0.5)),
        NavTerrain(3),
        0,
    )
    .unwrap();
    nav.set_profile(ProfileId(2), NavProfile::impassable())
        .unwrap();
    *nav = nav.clone().with_memory_budget(1234);

    game.resave("a.txt", "...#\n....");
    game.until(|game| game.grid().terrain(IVec2::new(3, 1)) == Some(NavTerrain::BLOCKED));
    assert_eq!(
        drawing(game.grid()),
        "...#/#3..",
        "on the very frame of the reload"
    );

    game.resave("a.txt", "...#\n.?..");
    assert_says(&game.until_load_fails(), &["a.txt", "line 2, column 2"]);
    assert_eq!(drawing(game.grid()), "...#/#3..");

    game.app.world_mut().despawn(stone);
    game.resave("a.txt", "#...\n....");
    game.until_map_is("#.../.3..");
    assert_eq!(
        game.nav().unwrap().profile(ProfileId(2)),
        Some(&NavProfile::impassable())
    );
    assert_eq!(game.nav().unwrap().memory_budget(), 1234);
}

#[test]
fn a_files_own_profiles_follow_the_file() {
    let mut game = Game::new("profiles");
    game.enter(game.level("a.nav.ron", saving::GRID), ".#+/..5|###/...");
    game.resave("a.nav.ron", saving::GRID.replace("5: 0.5", "5: 7"));
    game.until(|game| {
        game.nav()
            .unwrap()
            .profile(ProfileId(0))
            .unwrap()
            .cost(NavTerrain(5))
            == Some(7.0)
    });
}

#[test]
fn a_reload_while_the_plugin_is_paused_is_not_lost() {
    #[derive(Resource)]
    struct Paused;

    let mut game = Game::new("paused");
    game.app.configure_sets(
        Update,
        NavSystems::SyncMap.run_if(not(resource_exists::<Paused>)),
    );
    game.enter(game.level("a.txt", ".."), "..");
    game.app.insert_resource(Paused);
    game.resave("a.txt", ".#");
    game.until(|game| {
        let mut levels = game.app.world().resource::<Assets<LevelAsset>>().iter();
        levels.any(|(_, level)| drawing(&grid_of(level.map())) == ".#")
    });
    (0..50).for_each(|_| game.app.update());
    game.app.world_mut().remove_resource::<Paused>();
    game.until_map_is(".#");
}

#[test]
fn replacing_or_removing_the_level_removes_the_map_at_once() {
    let mut game = Game::new("replace");
    let (first, second) = (game.level("a.txt", ".#"), game.level("b.txt", "#."));
    game.enter(first.clone(), ".#");
    game.app.insert_resource(second.clone());
    assert!(game.nav().is_none());
    game.until_map_is("#.");

    *game.app.world_mut().resource_mut::<NavLevel>() = game.level("broken.txt", "?");
    game.app.update();
    assert!(game.nav().is_none());

    game.enter(first, ".#");
    game.app.world_mut().remove_resource::<NavLevel>();
    assert!(game.nav().is_none());

    game.enter(second, "#.");
    game.app
        .insert_resource(NavGraph::from(NavGrid::from_ascii("55").unwrap()));
    game.app.world_mut().remove_resource::<NavLevel>();
    game.app.update();
    assert_eq!(
        drawing(game.grid()),
        "55",
        "a map of the game's own is left alone"
    );
}

#[test]
fn the_resource_chooses_moves_scales_and_adjusts_the_level() {
    let mut game = Game::new("arrange");
    let project = ldtk::project(
        "Free",
        &[
            ldtk::level("A", [0, 0], ".."),
            ldtk::level("B", [32, 0], "#./.."),
        ],
    );
    let level = game.level("a.ldtk", project.to_string()).with_level("B");
    game.enter(
        level.clone().with_origin(Vec3::new(100.0, 200.0, 0.0)),
        "#./..",
    );
    assert_eq!(walls(game.grid()), [Vec2::new(108.0, 224.0)]);

    let level = (level.with_plane(NavPlane::XZ).with_cell_size(2.0))
        .with_profile(ProfileId(1), NavProfile::impassable())
        .with_grid(|grid| grid.with_neighbourhood(Neighbourhood::Four));
    game.enter(level, "#./..");
    assert_eq!(game.grid().cell_centre(IVec2::Y), Vec3::new(1.0, 0.0, -3.0));
    assert_eq!(game.grid().neighbourhood(), Neighbourhood::Four);
    assert!(game.nav().unwrap().profile(ProfileId(1)).is_some());

    game.app.insert_resource(
        game.level("a.nav.ron", saving::ROADS)
            .with_origin(Vec3::Y * 10.0),
    );
    game.until(|game| game.nav().is_some());
    let nav = game.nav().unwrap();
    assert_eq!(
        nav.waypoints().unwrap().waypoints().next().unwrap().1,
        Vec3::Y * 10.0
    );
    let moved = NavShape::from(Circle::new(1.0)).at(Vec2::new(6.0, 10.0));
    assert!(
        nav.obstacles()
            .map(|(_, shape, ..)| shape.outline())
            .eq([moved.outline()])
    );
}

#[test]
fn settings_come_from_the_load_or_from_a_meta_file() {
    let mut game = Game::new("settings");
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
    let mut game = Game::new("oversized");
    let file = fs::File::create(game.folder.join("a.tmx")).unwrap();
    file.set_len(LevelAsset::MAX_FILE_BYTES + 9).unwrap();
    game.app
        .insert_resource(NavLevel::new(game.server().load("a.tmx")));
    assert_says(&game.until_load_fails(), &["a.tmx", "268435465 bytes"]);
}

#[test]
#[cfg(unix)]
fn a_folder_is_refused_as_a_folder() {
    let mut game = Game::new("folder");
    game.app
        .insert_resource(NavLevel::new(game.server().load("maps")));
    assert_says(&game.until_load_fails(), &["maps", "directory"]);
}

#[derive(Asset, TypePath)]
struct Art;

#[derive(TypePath)]
struct ArtLoader;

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
    let mut game = Game::with("beside", false, |app, assets| {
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
        let loaded = |game: &Game| {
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
