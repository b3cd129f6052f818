//! Agents walk round a level while a panel tunes their search.
//!
//! `cargo run --example demo -- --help` lists the options. The simulation is in this folder, each map
//! is in `scenes/`, and all that needs a window is in `view/`.

mod armies;
mod headless;
mod map_info;
mod moving_obstacles;
mod options;
mod scenes;
mod view;
mod wanderers;

use bevy::{
    asset::{AssetMetaCheck, UnapprovedPathMode},
    prelude::*,
};
use bevy_navgraph::prelude::*;
use clap::Parser;
use options::Options;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};

/// Decides the generated maps and the agents' goals.
#[derive(Resource, Deref, DerefMut)]
struct SeededRng(Xoshiro256PlusPlus);

impl SeededRng {
    fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }
}

fn main() -> AppExit {
    let options = Options::parse();
    let assets = AssetPlugin {
        // `--map` may name a file anywhere, and watches it itself.
        unapproved_path_mode: UnapprovedPathMode::Allow,
        watch_for_changes_override: Some(false),
        meta_check: AssetMetaCheck::Never,
        ..default()
    };
    let mut app = App::new();
    app.insert_resource(options.clone());
    if options.headless {
        headless::add(&mut app, assets);
    } else if has_display() {
        view::add(&mut app, assets);
    } else if options.screenshot.is_some() {
        eprintln!("error: --screenshot needs a display, and there is none");
        return AppExit::error();
    } else {
        println!("There is no display, so the demo runs without a window.");
        headless::add(&mut app, assets);
    }
    app.add_plugins((
        NavGraphPlugin::default(),
        scenes::plugin,
        map_info::plugin,
        wanderers::plugin,
        armies::plugin,
        moving_obstacles::plugin,
    ))
    .insert_resource(NavSettings {
        // Plain A* shows what the weight does. `Auto`, which games get by default, is far faster.
        search: SearchSettings {
            algorithm: Algorithm::AStar,
            weight: options.weight,
            ..default()
        },
        ..default()
    })
    .run()
}

/// Bevy panics if it is asked for a window where there is no display server.
fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(all(unix, not(target_os = "macos")))
        || ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .into_iter()
            .any(is_set)
}
