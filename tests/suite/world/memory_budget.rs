//! In a running game, the memory budget holds and no request is lost to it.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution, route::Method};

use crate::support::{
    app::{EXECUTIONS, Game},
    assert_close,
    indexing::{across, pillars, run_until, slow_indexing_app},
};

const KINDS: u8 = 16;

fn traveller(kind: u8) -> Traveller {
    Traveller::default().with_profile(ProfileId(kind))
}

/// A map with many profiles, and the size of one of its views.
fn map_of_many_kinds(side: u32) -> (NavGraph, usize) {
    let sample = pillars(side, true);
    across(&sample);
    let mut nav = pillars(side, true);
    for kind in 1..=KINDS {
        let profile = NavProfile::impassable().with_cost(NavTerrain::OPEN, kind.into());
        nav.set_profile(traveller(kind).profile, profile.unwrap())
            .unwrap();
    }
    (nav, sample.index_status().bytes)
}

fn ask(game: &mut Game, kind: u8) -> Entity {
    let mut request = PathRequest::to(ivec2(100, 0)).with_traveller(traveller(kind));
    request.start = Some(IVec2::ZERO.into());
    game.spawn(request).id()
}

#[test]
fn kinds_that_ask_at_once_take_turns_and_each_builds_its_view_once() {
    for execution in EXECUTIONS.into_iter().chain([Execution::InFrame]) {
        let (nav, view_bytes) = map_of_many_kinds(256);
        let budget = view_bytes * 7 / 2;
        let mut game = Game::on(nav.with_memory_budget(budget)).executing(execution);
        let kinds = (1..=KINDS).cycle().take(160);
        let requests: Vec<_> = kinds.map(|kind| (ask(&mut game, kind), kind)).collect();
        for (request, kind) in requests {
            assert_eq!(game.wait_for_result(request), PathStatus::Found);
            assert_close(game.path_cost(request), 100.0 * f32::from(kind));
        }
        let status = game.nav().index_status();
        assert!(status.peak_bytes <= budget, "{execution:?}: {status:?}");
        assert!(status.views_built <= 2 * u64::from(KINDS), "{status:?}");
    }
}

#[test]
fn with_no_budget_every_request_is_answered_while_the_map_changes() {
    let (nav, view_bytes) = map_of_many_kinds(128);
    let mut game = Game::on(nav.with_memory_budget(0)).executing(Execution::InFrame);
    let requests: Vec<_> = (1..=KINDS).map(|kind| ask(&mut game, kind)).collect();
    let mut frame = 0u8;
    game.run_until(|game| {
        frame = frame.wrapping_add(1);
        game.set_terrain(120, 120, NavTerrain(frame % 2));
        requests.iter().all(|&request| game.path(request).is_some())
    });
    let status = game.nav().index_status();
    assert!(status.peak_bytes < view_bytes * 4, "{status:?}");
}

#[test]
fn two_kinds_do_not_rebuild_their_views_for_every_query() {
    let nav = map_of_many_kinds(48).0.with_memory_budget(0);
    for kind in [1, 2].repeat(10) {
        let traveller = traveller(kind);
        let navigator = nav.navigator(&traveller);
        assert!(navigator.is_reachable(IVec2::ZERO, IVec2::ONE).unwrap());
    }
    assert_eq!(nav.index_status().views_built, 3);
}

#[test]
fn an_index_is_counted_while_it_is_built() {
    let mut app = slow_indexing_app(&pillars(48, false));
    let mut most_while_building = 0;
    run_until(&mut app, "an index", |nav| {
        let status = nav.index_status();
        if status.indexed_views == 0 {
            most_while_building = status.bytes.max(most_while_building);
        }
        status.indexed_views == 1
    });
    let status = app.world().resource::<NavGraph>().index_status();
    assert_eq!(most_while_building, status.bytes);
}

#[test]
fn a_budget_that_is_set_on_a_live_map_takes_effect_with_no_edit() {
    let mut app = slow_indexing_app(&pillars(48, true).with_memory_budget(15_000));
    (0..60).for_each(|_| app.update());
    assert_eq!(across(app.world().resource()).method(), Method::JumpPoints);

    let mut nav = app.world_mut().resource_mut::<NavGraph>();
    *nav = nav.clone().with_memory_budget(4 << 20);
    run_until(&mut app, "an index", |nav| {
        across(nav).method() == Method::HubLabels
    });

    (app.world_mut().resource_mut::<NavGraph>()).set_memory_budget(15_000);
    for _ in 0..60 {
        let nav = app.world().resource::<NavGraph>();
        assert!(nav.index_status().bytes <= 15_000);
        across(nav);
        app.update();
    }
}

/// Clones of one map, each with another pillar taken out.
fn edited_apart() -> [NavGraph; 3] {
    let original = pillars(48, true);
    original.prepare();
    [2, 6, 10].map(|x| {
        let mut nav = original.clone();
        nav.set_terrain(ivec2(x, 2), NavTerrain::OPEN).unwrap();
        nav
    })
}

#[test]
fn clones_that_are_edited_apart_each_keep_an_index() {
    let prepared = edited_apart();
    prepared.iter().for_each(NavGraph::prepare);
    for nav in &prepared {
        assert_eq!(across(nav).method(), Method::HubLabels);
    }

    let mut game = Game::with_plugin(default()).executing(Execution::InFrame);
    let maps = edited_apart().map(|nav| game.spawn(NavMap(nav)).id());
    let methods = |game: &Game| maps.map(|map| across(game.get::<NavMap>(map).unwrap()).method());
    game.run_until(|game| methods(game) == [Method::HubLabels; 3]);
    for _ in 0..30 {
        game.step();
        assert_eq!(methods(&game), [Method::HubLabels; 3]);
    }
}
