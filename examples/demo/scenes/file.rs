//! The level that `--map` names.

use std::{
    path::PathBuf,
    time::{Duration, SystemTime},
};

use bevy::{
    asset::{AssetLoadError, AssetLoadFailedEvent, AssetPath},
    prelude::*,
    time::common_conditions::on_real_timer,
};
use bevy_navgraph::{formats::LevelAsset, prelude::*};

use super::{LoadError, Scene};
use crate::{options::Options, wanderers::AgentSettings};

pub const SCENE: Scene = Scene {
    name: "file",
    title: "Your map",
    hint: "Save the file in its editor, and the agents take the new paths.",
    agent_settings: AgentSettings::new(24, 8.0),
    set_up,
};

/// A game would leave this to Bevy's file watcher. That watches all of a folder and what is under it,
/// and this file may lie in any folder at all.
#[derive(Resource)]
struct Watched {
    path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
}

impl Watched {
    fn read_stamp(&self) -> Option<(SystemTime, u64)> {
        let metadata = self.path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}

pub fn plugin(app: &mut App) {
    let reload = reload_if_saved.run_if(on_real_timer(Duration::from_millis(250)));
    app.add_systems(Update, (reload, report).run_if(resource_exists::<Watched>));
}

fn set_up(world: &mut World) -> Result {
    let path = world
        .resource::<Options>()
        .map
        .as_ref()
        .ok_or("no --map was given")?;
    // Bevy would take a relative path as being under `assets/`.
    let path = std::path::absolute(path)?;
    if path.is_dir() {
        return Err(format!("{} is a folder, not a level", path.display()).into());
    }
    let level = world
        .resource::<AssetServer>()
        .load(AssetPath::from_path_buf(path.clone()));
    world.insert_resource(NavLevel::new(level));
    let mut watched = Watched { path, stamp: None };
    watched.stamp = watched.read_stamp();
    world.insert_resource(watched);
    Ok(())
}

pub fn close(world: &mut World) {
    world.remove_resource::<Watched>();
    world.remove_resource::<NavLevel>();
    world.flush();
}

fn reload_if_saved(mut watched: ResMut<Watched>, server: Res<AssetServer>) {
    let stamp = watched.read_stamp();
    // Some editors remove the file for a moment as they save it.
    if stamp.is_some() && stamp != watched.stamp {
        watched.stamp = stamp;
        server.reload(AssetPath::from_path_buf(watched.path.clone()));
    }
}

fn report(
    level: Res<NavLevel>,
    levels: Res<Assets<LevelAsset>>,
    mut loads: MessageReader<AssetEvent<LevelAsset>>,
    mut failures: MessageReader<AssetLoadFailedEvent<LevelAsset>>,
    mut commands: Commands,
) {
    let id = level.handle().id();
    if loads
        .read()
        .any(|event| event.is_added(id) || event.is_modified(id))
    {
        match levels.get(id).map(LevelAsset::map) {
            Some(Err(error)) => commands.insert_resource(LoadError::of(error)),
            _ => commands.remove_resource::<LoadError>(),
        }
    }
    if let Some(failure) = failures.read().last() {
        commands.insert_resource(match &failure.error {
            AssetLoadError::AssetLoaderError(error) => LoadError::of(error.error()),
            error => LoadError::of(error),
        });
    }
}
