//! Views and indexes keep to the memory budget, and paths stay optimal.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    assert_close,
    cases::{cost, open_map},
    grid_model::GridModel,
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    indexing::{across, pillars},
    rng::for_seeds,
};

#[test]
fn indexes_keep_to_the_budget_and_stay_exact_as_it_shrinks() {
    let mut methods = Vec::new();
    for budget in [
        4 << 20,
        1 << 20,
        700_000,
        500_000,
        300_000,
        100_000,
        40_000,
        15_000,
    ] {
        let nav = pillars(48, false).with_memory_budget(budget);
        nav.prepare();
        methods.push(across(&nav).method());
        let uniform = pillars(48, true).with_memory_budget(budget);
        uniform.prepare();
        methods.push(across(&uniform).method());
        for nav in [nav, uniform] {
            assert!(
                nav.index_status().bytes <= budget,
                "{:?}",
                nav.index_status()
            );
        }
    }
    assert_eq!(methods[..2], [Method::Landmarks, Method::HubLabels]);
    assert_eq!(methods[14..], [Method::AStar, Method::JumpPoints]);
}

#[test]
fn jps_with_landmarks_stays_optimal_where_hub_labels_do_not_fit() {
    let mut by_jps = 0;
    for_seeds(12, |rng| {
        let ground = NavTerrain(rng.pick(&[1, 7]));
        let is_pillar = |cell: IVec2| cell % 7 == IVec2::splat(3);
        let terrain = |cell| {
            if is_pillar(cell) {
                NavTerrain::BLOCKED
            } else {
                ground
            }
        };
        let grid = NavGrid::from_fn(UVec2::splat(64), terrain).unwrap();
        let mut model = GridModel::of(grid);
        for _ in 0..12 {
            let low = GridCell::new(rng.int(0, 50), rng.int(0, 50), 0);
            let [x, y] = rng.pick(&[[13, 0], [0, 13], [3, 3]]);
            model.fill(
                low,
                GridCell::new(low.x + x, low.y + y, 0),
                NavTerrain::BLOCKED,
            );
        }
        model.nav = model.nav.with_memory_budget(70_000);
        model.nav.prepare();
        assert_eq!(model.nav.index_status().indexed_views, 1);
        let traveller = Traveller::default();
        for _ in 0..12 {
            let query = GridQuery::simple(&GridOracle::new(&model, &traveller, None), rng);
            let method = query.check(&model, &traveller, &default());
            by_jps += usize::from(method == Some(Method::JumpPoints));
        }
    });
    assert!(by_jps > 24, "only {by_jps} paths were found by JPS");
}

#[test]
fn views_that_do_not_fit_the_memory_budget_are_made_again() {
    let mut nav = open_map(9, 1).with_memory_budget(0);
    for id in 1..10 {
        let profile = NavProfile::impassable().with_cost(NavTerrain::OPEN, id.into());
        nav.set_profile(ProfileId(id), profile.unwrap()).unwrap();
    }
    for id in (1..10).cycle().take(30) {
        let traveller = Traveller::default().with_profile(ProfileId(id));
        let result = nav
            .navigator(&traveller)
            .find_path(ivec2(0, 0), ivec2(8, 0), &default());
        assert_eq!(cost(result), Ok(8.0 * f32::from(id)));
    }
}

#[test]
fn a_map_of_4096_cells_a_side_gets_an_index_within_the_default_budget() {
    // Each room has a door in two of its walls.
    let terrain = |cell: IVec2| {
        let (room, within) = (cell / 24, cell % 24);
        let door = (room.x * 7 + room.y * room.y * 13 + room.x * room.y) % 23 + 1;
        NavTerrain(u8::from(
            within.min_element() > 0 || within.max_element() == door,
        ))
    };
    let mut nav = NavGraph::from(NavGrid::from_fn(UVec2::splat(4096), terrain).unwrap());
    let find = |nav: &NavGraph| nav.find_path(ivec2(30, 50), ivec2(2000, 3003), &default());
    let plain = find(&nav).unwrap();
    nav.prepare();
    let (status, ready) = (nav.index_status(), find(&nav).unwrap());
    assert!(
        status.indexed_views == 1 && status.bytes <= 64 << 20,
        "{status:?}"
    );
    assert_close(ready.cost(), plain.cost());
    let expanded = [&ready, &plain].map(NavPath::nodes_expanded);
    assert!(expanded[0] * 3 < expanded[1], "{expanded:?}");

    // Its view holds no copy of the terrain until that has several costs.
    let step = |nav: &NavGraph, traveller: &Traveller| {
        cost(
            nav.navigator(traveller)
                .find_path(ivec2(5, 5), ivec2(7, 5), &default()),
        )
    };
    assert_eq!(
        step(&nav, &Traveller::default().pricing(ivec2(7, 5), 2.0)),
        Ok(4.0)
    );
    nav.set_terrain(ivec2(7, 5), NavTerrain(4)).unwrap();
    assert_eq!(step(&nav, &default()), Ok(5.0));
}
