//! Levels as assets: the map appears when its file has loaded, and follows the file's changes.

mod install;
mod loader;
mod nav_level;

use bevy::{asset::LoadedFolder, prelude::*};

use self::loader::LevelLoader;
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
    app.init_asset::<LevelAsset>()
        .register_asset_loader(LevelLoader);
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
