//! All that needs a window.

mod armies;
mod camera;
mod canvas;
mod dragging;
mod ground;
mod meshes;
mod panel;
mod pointer;
mod report;
mod screenshot;
mod theme;

use bevy::{prelude::*, render::RenderPlugin};
use bevy_navgraph::prelude::*;

use crate::options::Options;

pub fn add(app: &mut App, assets: AssetPlugin) {
    let window = Window {
        title: "bevy_navgraph".into(),
        resolution: (1400, 860).into(),
        fit_canvas_to_parent: true,
        ..default()
    };
    let rendering = RenderPlugin {
        // A picture must not be taken while shaders are still compiling.
        synchronous_pipeline_compilation: app.world().resource::<Options>().screenshot.is_some(),
        ..default()
    };
    app.add_plugins((
        DefaultPlugins.set(assets).set(rendering).set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        }),
        NavInspectorPlugin,
        (
            camera::plugin,
            ground::plugin,
            meshes::plugin,
            armies::plugin,
        ),
        (
            panel::plugin,
            pointer::plugin,
            dragging::plugin,
            report::plugin,
            screenshot::plugin,
        ),
    ))
    .insert_resource(ClearColor(theme::BACKDROP.into()));
}
