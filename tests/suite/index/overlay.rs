//! The overlay on block borders gives the cheapest paths, and follows edits of every kind.

use std::collections::HashMap;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    assert_close,
    cases::using,
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::{GridQuery, QueryGenerator},
    indexing::{across, pillars, run_until, slow_indexing_app},
    rng::{TestRng, for_seeds},
};

/// Prepares the map once, and then alternates queries and edits. Counts the paths by method.
fn check_through_edits(
    mut model: GridModel,
    rng: &mut TestRng,
    methods: &mut HashMap<Method, u32>,
) {
    // The smaller leave room for only some trees, some tables, or a few landmarks.
    let bytes_per_cell = rng.pick(&[1_000, 100, 55, 20]);
    model.nav = (model.nav).with_memory_budget(model.tiling.count() * bytes_per_cell);
    let plain = model.random_traveller(rng);
    model.nav.navigator(&plain).prepare().unwrap();
    let mut older = model.clone();
    for round in 0..8 {
        let mut traveller = plain.clone();
        for _ in 0..rng.pick(&[0, 0, 12]) {
            traveller = traveller.pricing(model.random_cell(rng), 9.0);
            traveller = traveller.avoiding([model.random_cell(rng)]);
        }
        for queried in [&model, &model, &older] {
            let generate: QueryGenerator = rng.pick(&[GridQuery::simple, GridQuery::random]);
            let query = generate(&GridOracle::new(queried, &traveller, None), rng);
            let settings = if rng.chance(0.8) {
                default()
            } else {
                rng.settings()
            };
            if let Some(method) = query.check(queried, &traveller, &settings) {
                *methods.entry(method).or_default() += 1;
            }
        }
        if round % 3 == 2 {
            older = model.clone();
        }
        (0..rng.int(1, 3)).for_each(|_| model.edit(rng));
    }
}

#[test]
fn paths_are_the_cheapest_through_edits_of_every_kind() {
    let mut methods = HashMap::new();
    for_seeds(32, |rng| {
        let kind = rng.pick(&[GridKind::Weighted, GridKind::AllFeatures]);
        let size = ivec2(rng.int(14, 52), rng.int(14, 52)).as_uvec2();
        check_through_edits(
            GridModel::random_of_size(rng, kind, size),
            rng,
            &mut methods,
        );
    });
    assert!(methods[&Method::Landmarks] > 100, "{methods:?}");
}

#[test]
fn paths_across_many_blocks_are_the_cheapest_through_edits() {
    for_seeds(8, |rng| {
        // High costs need wide tables, and one cost gives the landmarks a second bound.
        let terrains = rng.pick(&[
            &[0, 2, 3, 3, 3, 3, 3, 7][..],
            &[0, 1, 1, 1],
            &[0, 1, 90, 90, 255],
        ]);
        let grid = NavGrid::from_fn(uvec2(160, 110), |_| NavTerrain(rng.pick(terrains))).unwrap();
        let mut nav =
            NavGraph::from(grid).with_memory_budget(rng.pick(&[1_500_000, 700_000, 200_000]));
        nav.prepare();
        let mut by_landmarks = 0;
        for _ in 0..40 {
            let [from, to, edited] = [(); 3].map(|()| ivec2(rng.int(0, 140), rng.int(0, 100)));
            let reach = rng.pick(&[ivec2(3, 3), ivec2(19, 0)]);
            nav.fill(edited, edited + reach, NavTerrain(rng.pick(terrains)))
                .unwrap();
            let [path, cheapest] = [Algorithm::Auto, Algorithm::Dijkstra]
                .map(|algorithm| nav.find_path(from, to, &using(algorithm)));
            assert_eq!(path.as_ref().err(), cheapest.as_ref().err());
            if let (Ok(path), Ok(cheapest)) = (path, cheapest) {
                assert_close(path.cost(), cheapest.cost());
                by_landmarks += u32::from(path.method() == Method::Landmarks);
            }
        }
        assert!(by_landmarks > 10, "{by_landmarks}");
    });
}

#[test]
fn costs_too_high_for_a_table_or_for_the_overlay_give_the_cheapest_paths() {
    let terrain = |cell: IVec2| NavTerrain(1 + u8::from((cell.x + cell.y) % 5 == 0));
    for (high, method) in [
        (33.333, Method::Landmarks),
        (333.333, Method::Landmarks),
        (1000.0, Method::AStar),
    ] {
        let mut nav = NavGraph::from(NavGrid::from_fn(uvec2(1200, 12), terrain).unwrap());
        let profile = (NavProfile::impassable().with_cost(NavTerrain(1), high))
            .and_then(|profile| profile.with_cost(NavTerrain(2), high * 0.9));
        nav.set_profile(ProfileId::DEFAULT, profile.unwrap())
            .unwrap();
        nav.prepare();
        let [path, cheapest] = [Algorithm::Auto, Algorithm::Dijkstra].map(|algorithm| {
            (nav.find_path(IVec2::ZERO, ivec2(1199, 11), &using(algorithm))).unwrap()
        });
        assert_eq!(path.method(), method);
        assert_close(path.cost(), cheapest.cost());
    }
}

#[test]
fn a_repair_that_a_query_abandons_does_not_cost_a_tight_budget_its_index() {
    let mut nav = pillars(200, false).with_memory_budget(400_000);
    nav.fill(ivec2(150, 0), ivec2(150, 199), NavTerrain::BLOCKED)
        .unwrap();
    nav.prepare();
    for y in [10, 50, 90] {
        // The search is dropped, with its repair, as soon as the goal is known to be out of reach.
        nav.fill(ivec2(0, y), ivec2(149, y), NavTerrain::OPEN)
            .unwrap();
        let result = nav.find_path(IVec2::ZERO, IVec2::splat(199), &default());
        assert_eq!(result.err(), Some(PathError::Unreachable));
    }
    assert_eq!(across(&nav).method(), Method::Landmarks);
}

#[test]
fn no_edit_and_no_price_switches_the_index_off() {
    let edits: [fn(&mut NavGraph); 6] = [
        |nav| nav.set_terrain(ivec2(22, 22), NavTerrain::OPEN).unwrap(),
        |nav| {
            nav.fill(ivec2(8, 0), ivec2(15, 20), NavTerrain::OPEN)
                .unwrap()
        },
        |nav| {
            nav.set_edge(ivec2(0, 0), ivec2(1, 0), NavTerrain(5))
                .unwrap()
        },
        |nav| {
            nav.set_edge(ivec2(0, 0), ivec2(1, 0), NavTerrain::OPEN)
                .unwrap()
        },
        |nav| {
            let rock = NavShape::from(Circle::new(3.0)).at(Vec2::splat(30.0));
            nav.place_obstacle(1, rock, NavTerrain::BLOCKED, 0).unwrap();
        },
        |nav| {
            let link = NavLink::new(ivec2(3, 4), ivec2(19, 27), 1.0);
            nav.grid_mut().unwrap().add_link(link).unwrap();
        },
    ];
    let mut nav = pillars(48, false);
    nav.prepare();

    for edit in edits {
        edit(&mut nav);
        let path = across(&nav);
        assert_eq!(path.method(), Method::Landmarks);
        assert!(
            path.nodes_expanded() < 150,
            "{} nodes",
            path.nodes_expanded()
        );

        let traveller = (path.cells().skip(5).step_by(9))
            .fold(Traveller::default(), |traveller, cell| {
                traveller.pricing(cell, 20.0)
            });
        let [priced, cheapest] = [Algorithm::Auto, Algorithm::Dijkstra].map(|algorithm| {
            let navigator = nav.navigator(&traveller);
            (navigator.find_path(IVec2::ZERO, IVec2::splat(47), &using(algorithm))).unwrap()
        });
        assert_eq!(priced.method(), Method::Landmarks);
        assert_close(priced.cost(), cheapest.cost());
    }
}

#[test]
fn a_game_that_is_edited_on_every_frame_gets_an_index_and_keeps_it() {
    let (mut app, mut frame) = (slow_indexing_app(&pillars(48, false)), 0);
    let mut edit_and_search = |nav: &mut NavGraph| {
        frame += 1;
        let pillar = ivec2(frame % 12, frame / 12 % 12) * 4 + 2;
        nav.set_terrain(pillar, NavTerrain((frame / 144 % 2) as u8 ^ 1))
            .unwrap();
        across(nav).method() == Method::Landmarks
    };
    run_until(&mut app, "an index", &mut edit_and_search);
    for _ in 0..100 {
        assert!(edit_and_search(&mut app.world_mut().resource_mut()));
        app.update();
    }
    let status = app.world().resource::<NavGraph>().index_status();
    assert!(!status.build_time.is_zero() && (1..status.bytes).contains(&status.index_bytes));
}
