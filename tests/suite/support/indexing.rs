//! Maps that are worth indexing, and an app that builds indexes slowly.

use std::time::Duration;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use super::{assert_close, cases::using};

/// A game whose frames each do one small slice of background work.
pub fn slow_indexing_app(nav: &NavGraph) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, NavGraphPlugin::default()))
        .insert_resource(nav.clone())
        .insert_resource(NavSettings {
            execution: Execution::InFrame,
            frame_budget: Duration::from_micros(60),
            ..default()
        });
    app
}

pub fn run_until(app: &mut App, what: &str, mut is_done: impl FnMut(&mut NavGraph) -> bool) {
    let began = std::time::Instant::now();
    while !is_done(&mut app.world_mut().resource_mut()) {
        assert!(began.elapsed().as_secs() < 60, "waited in vain for {what}");
        app.update();
    }
}

/// Pillars every four cells, on ground of one cost or of two.
pub fn pillars(side: u32, is_uniform: bool) -> NavGraph {
    let terrain = |cell: IVec2| match (cell.x % 4, cell.y % 4) {
        (2, 2) => NavTerrain::BLOCKED,
        _ => NavTerrain(1 + u8::from(!is_uniform && cell.x / 8 % 2 == 1)),
    };
    NavGrid::from_fn(UVec2::splat(side), terrain)
        .unwrap()
        .into()
}

pub fn across(nav: &NavGraph) -> NavPath {
    let find = |settings| {
        nav.find_path(IVec2::ZERO, IVec2::splat(47), &settings)
            .unwrap()
    };
    let path = find(default());
    assert_close(path.cost(), find(using(Algorithm::Dijkstra)).cost());
    path
}
