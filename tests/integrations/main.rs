//! Tests that need a physics engine or the glTF loader, which are slow to build:
//!
//! `cargo test --features avian2d,avian3d,bevy/bevy_gltf --test integrations`

mod avian_2d;
mod avian_3d;
mod gltf;

use std::time::Duration;

use bevy::{app::Plugins, prelude::*, time::TimeUpdateStrategy};
use bevy_navgraph::{prelude::*, requests::Execution};

/// In lockstep, with one fixed step a frame and no renderer.
fn game_with<Marker>(plugins: impl Plugins<Marker>) -> App {
    let mut game = App::new();
    let step = Time::<Fixed>::default().timestep();
    game.add_plugins((
        MinimalPlugins,
        TransformPlugin,
        plugins,
        NavGraphPlugin::default(),
    ))
    .insert_resource(TimeUpdateStrategy::ManualDuration(step));
    game.world_mut().resource_mut::<NavSettings>().execution =
        Execution::Deterministic { delay: 0 };
    game.finish();
    game
}

/// Leaves time between frames for assets to load.
fn run_until(game: &mut App, mut is_done: impl FnMut(&mut World) -> bool) {
    for _ in 0..20_000 {
        game.update();
        if is_done(game.world_mut()) {
            return;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    panic!("it never happened");
}
