//! Diagnostics, gizmos and the inspector.

mod diagnostics;
mod gizmos;
#[cfg(feature = "inspector")]
mod inspector;
#[cfg(feature = "inspector")]
mod panel;

use bevy::{gizmos::GizmoPlugin, mesh::MeshPlugin, prelude::*};
use bevy_navgraph::prelude::*;

use crate::support::app::Game;

const DETOUR: &str = "........./....#..../....#..../....#..../.........";

fn a_star(weight: f32) -> SearchSettings {
    SearchSettings {
        algorithm: Algorithm::AStar,
        weight,
        ..default()
    }
}

fn with_gizmos(map: impl Into<NavGraph>) -> Game {
    let mut game = Game::on(map);
    let bevy = (AssetPlugin::default(), MeshPlugin, GizmoPlugin);
    game.app.add_plugins((bevy, NavGizmosPlugin));
    game
}
