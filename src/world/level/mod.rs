//! Levels as assets: the map appears when its file has loaded, and follows the file's changes.

mod install;
mod loader;
mod nav_level;
mod parts;
mod processed;

use std::sync::Arc;

use bevy::{
    asset::{AssetServerMode, AssetTrackingSystems, LoadedFolder},
    prelude::*,
};

use self::{
    loader::LevelLoader,
    parts::{Fingerprint, LevelPartLoader, LevelParts, PartWatcher},
    processed::{StandIn, StandInLoader, unclaimed},
};
use crate::{compat::OnAdd, formats::LevelAsset};
pub(super) use install::install_level;
pub use nav_level::NavLevel;

pub(super) fn build(app: &mut App) {
    app.init_resource::<install::LevelState>()
        .add_observer(install::on_insert)
        .add_observer(install::on_remove);
    if app.world().contains_resource::<AssetServer>() {
        register_asset(app);
    } else {
        app.add_observer(register_asset_later);
    }
}

fn register_asset(app: &mut App) {
    let server = app.world().resource::<AssetServer>().clone();
    let watcher = Arc::new(PartWatcher::new(server.clone()));
    let levels = LevelLoader {
        watcher: Arc::downgrade(&watcher),
        extensions: [vec!["nav.ron"], unclaimed(&server, &LevelAsset::EXTENSIONS)].concat(),
    };
    let parts = LevelPartLoader {
        extensions: unclaimed(&server, &LevelAsset::PART_EXTENSIONS),
    };
    app.init_asset::<LevelAsset>()
        .init_asset::<Fingerprint>()
        .register_asset_loader(levels)
        .register_asset_loader(parts);
    if server.watching_for_changes() {
        app.add_systems(
            PreUpdate,
            parts::reload_mended_levels.after(AssetTrackingSystems),
        );
    }
    if server.mode() == AssetServerMode::Processed {
        app.init_asset::<StandIn>()
            .register_asset_loader(StandInLoader(Arc::downgrade(&watcher)))
            .add_systems(
                PreUpdate,
                processed::load_stand_in.after(AssetTrackingSystems),
            );
    }
    app.insert_resource(LevelParts(watcher));
}

/// Runs while an `AssetPlugin` that comes after ours is built, once its server is set up. `finish`
/// would be too late for a load straight after `add_plugins`, and `App::update` never calls it.
fn register_asset_later(added: OnAdd<Assets<LoadedFolder>>, mut commands: Commands) {
    commands.entity(added.observer()).despawn();
    commands.queue(|world: &mut World| {
        // Bevy registers assets only through an `App`, so one borrows the world.
        let mut app = App::empty();
        std::mem::swap(app.world_mut(), world);
        register_asset(&mut app);
        std::mem::swap(app.world_mut(), world);
    });
}
