//! An app that loads its levels from a temporary folder.

use std::{env, fs, path::PathBuf, process, thread, time::Duration};

use bevy::{asset::LoadState, prelude::*, time::TimeUpdateStrategy};
use bevy_navgraph::prelude::*;

use crate::support::levels::drawing;

/// An app whose assets are in a folder of its own.
pub struct LevelApp {
    pub app: App,
    pub folder: PathBuf,
}

impl LevelApp {
    pub fn new(name: &str) -> Self {
        Self::with(name, false, |app, assets| {
            app.add_plugins((assets, NavGraphPlugin::default()))
        })
    }

    pub fn with(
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

    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.folder.join(name), bytes).unwrap();
    }

    pub fn server(&self) -> AssetServer {
        self.app.world().resource::<AssetServer>().clone()
    }

    pub fn level(&self, name: &'static str, bytes: impl AsRef<[u8]>) -> NavLevel {
        self.save(name, bytes);
        NavLevel::new(self.server().load(name))
    }

    pub fn resave(&self, name: &'static str, bytes: impl AsRef<[u8]>) {
        self.save(name, bytes);
        self.server().reload(name);
    }

    pub fn nav(&self) -> Option<&NavGraph> {
        self.app.world().get_resource()
    }

    pub fn grid(&self) -> &NavGrid {
        self.nav().unwrap().grid().unwrap()
    }

    #[track_caller]
    pub fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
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
    pub fn until_map_is(&mut self, rows: &str) {
        self.until(|game| game.nav().is_some() && drawing(game.grid()) == rows);
    }

    #[track_caller]
    pub fn enter(&mut self, level: NavLevel, rows: &str) {
        self.app.insert_resource(level);
        self.until_map_is(rows);
    }

    /// Lets the file watcher report every save so far, which it does after 300 ms.
    pub fn until_files_settle(&mut self) {
        thread::sleep(Duration::from_millis(800));
        self.app.update();
    }

    pub fn until_load_fails(&mut self) -> String {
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

impl Drop for LevelApp {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
