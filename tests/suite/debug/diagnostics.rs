//! The diagnostics report searches and indexes.

use bevy::{
    diagnostic::{DiagnosticPath, DiagnosticsStore},
    prelude::*,
};
use bevy_navgraph::{debug::NavDiagnosticsPlugin, prelude::*, route::Method};

use super::{DETOUR, a_star};
use crate::support::app::{Game, centre};

fn value(game: &Game, path: DiagnosticPath) -> Option<f64> {
    game.resource::<DiagnosticsStore>().get(&path)?.value()
}

#[test]
fn diagnostics_count_each_frames_searches_by_method() {
    let mut game = Game::from_ascii(DETOUR);
    game.app.add_plugins(NavDiagnosticsPlugin);
    let request = PathRequest::between(centre(0, 2), centre(8, 2)).with_search(a_star(1.0));
    let requesters = [(); 3].map(|()| game.spawn(request.clone()).id());
    game.step();
    let nodes = game.path(requesters[0]).unwrap().nodes_expanded();
    let by_a_star = || NavDiagnosticsPlugin::routes_by(Method::AStar);
    assert_eq!(value(&game, NavDiagnosticsPlugin::SEARCHES), Some(3.0));
    assert_eq!(value(&game, by_a_star()), Some(3.0));
    assert_eq!(
        value(&game, NavDiagnosticsPlugin::NODES_EXPANDED),
        Some(f64::from(3 * nodes))
    );
    game.step();
    assert_eq!(value(&game, by_a_star()), Some(0.0));
}

#[test]
fn diagnostics_show_the_index_and_its_memory() {
    let mut game = Game::on(
        NavGrid::from_fn(UVec2::splat(96), |cell| {
            NavTerrain((cell % 8 != IVec2::ONE).into())
        })
        .unwrap(),
    );
    game.app.add_plugins(NavDiagnosticsPlugin);
    game.step();
    assert_eq!(
        value(&game, NavDiagnosticsPlugin::INDEX_PROGRESS),
        Some(0.0)
    );
    game.nav().prepare();
    game.step();
    assert_eq!(
        value(&game, NavDiagnosticsPlugin::INDEX_PROGRESS),
        Some(100.0)
    );
    assert!(value(&game, NavDiagnosticsPlugin::MEMORY) > Some(0.0));
}
