//! `--screenshot`.

use bevy::{
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use bevy_navgraph::debug::NavInspector;

use crate::{map_info::MapInfo, options::Options, scenes::LoadError};

/// Time for the agents to set off, and frames for the panels to settle.
const WAIT: (f32, u32) = (2.0, 20);
/// The longest wait for the inspector's plots, in seconds.
const TIMEOUT: f32 = 30.0;

pub fn plugin(app: &mut App) {
    if app.world().resource::<Options>().screenshot.is_some() {
        let has_opened = resource_exists::<MapInfo>.or_else(resource_exists::<LoadError>);
        app.add_systems(Update, take.run_if(has_opened));
    }
}

fn take(
    time: Res<Time>,
    inspector: Res<NavInspector>,
    mut waited: Local<(f32, u32)>,
    mut is_taken: Local<bool>,
    mut commands: Commands,
) {
    *waited = (waited.0 + time.delta_secs(), waited.1 + 1);
    let is_ready = waited.0 >= WAIT.0 && waited.1 >= WAIT.1 && !inspector.is_searching();
    if (is_ready || waited.0 >= TIMEOUT) && !*is_taken {
        *is_taken = true;
        commands.spawn(Screenshot::primary_window()).observe(save);
    }
}

/// Bevy's own `save_to_disk` only logs a failure.
fn save(
    captured: On<ScreenshotCaptured>,
    options: Res<Options>,
    load_error: Option<Res<LoadError>>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    let path = options
        .screenshot
        .as_ref()
        .ok_or("no --screenshot was given")?;
    let saved = captured
        .image
        .clone()
        .try_into_dynamic()?
        .to_rgb8()
        .save(path);
    match &saved {
        Ok(()) => println!("Saved {}", path.display()),
        Err(error) => eprintln!("error: cannot save {}: {error}", path.display()),
    }
    exit.write(if saved.is_ok() && load_error.is_none() {
        AppExit::Success
    } else {
        AppExit::error()
    });
    Ok(())
}
