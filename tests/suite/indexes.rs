//! Indexes are built in the background, and give right results when complete, half built or outdated.

use std::{collections::HashSet, time::Duration};

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution, route::Method};

use crate::support::{
    assert_close,
    cases::using,
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    rng::{TestRng, for_seeds},
};

/// A game whose frames each do one small slice of background work.
fn slow_indexing_app(nav: &NavGraph) -> App {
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

fn run_until(app: &mut App, what: &str, mut is_done: impl FnMut(&mut NavGraph) -> bool) {
    let began = std::time::Instant::now();
    while !is_done(&mut app.world_mut().resource_mut()) {
        assert!(began.elapsed().as_secs() < 60, "waited in vain for {what}");
        app.update();
    }
}

/// Pillars every four cells, on ground of one cost or of two.
fn pillars(side: u32, is_uniform: bool) -> NavGraph {
    let terrain = |cell: IVec2| match (cell.x % 4, cell.y % 4) {
        (2, 2) => NavTerrain::BLOCKED,
        _ => NavTerrain(1 + u8::from(!is_uniform && cell.x / 8 % 2 == 1)),
    };
    NavGrid::from_fn(UVec2::splat(side), terrain)
        .unwrap()
        .into()
}

fn across(nav: &NavGraph) -> NavPath {
    let find = |settings| {
        nav.find_path(IVec2::ZERO, IVec2::splat(47), &settings)
            .unwrap()
    };
    let path = find(default());
    assert_close(path.cost(), find(using(Algorithm::Dijkstra)).cost());
    path
}

#[test]
fn edits_half_built_indexes_and_queries_interleave() {
    let (mut methods, mut queried_mid_build) = (HashSet::new(), 0);
    for_seeds(6, |rng: &mut TestRng| {
        let kind = if rng.chance(0.6) {
            GridKind::Uniform
        } else {
            GridKind::AllFeatures
        };
        let mut model = GridModel::random_of_size(rng, kind, UVec2::new(44, 36));
        let (mut app, traveller) = (slow_indexing_app(&model.nav), Traveller::default());
        for round in 0..24 {
            match round % 8 {
                0 => run_until(&mut app, "a build", |nav| {
                    nav.index_status().progress.is_some() || round > 0
                }),
                3 => model.nav.prepare(),
                _ => (0..rng.int(1, 30)).for_each(|_| app.update()),
            }
            queried_mid_build += u32::from(model.nav.index_status().progress.is_some());
            for _ in 0..2 {
                let query = GridQuery::simple(&GridOracle::new(&model, &traveller, None), rng);
                methods.extend(query.check(&model, &traveller, &default()));
            }
            if rng.chance(0.4) {
                model.edit(rng);
                app.insert_resource(model.nav.clone());
            }
        }
    });
    assert!(queried_mid_build > 0);
    for method in [
        Method::StraightLine,
        Method::HubLabels,
        Method::JumpPoints,
        Method::Landmarks,
        Method::AStar,
    ] {
        assert!(methods.contains(&method), "{method:?} found no path");
    }
}

#[test]
fn an_unchanging_map_is_indexed_automatically() {
    for (is_uniform, method) in [(true, Method::HubLabels), (false, Method::Landmarks)] {
        let mut app = slow_indexing_app(&pillars(48, is_uniform));
        run_until(&mut app, "an index", |nav| {
            nav.index_status().indexed_views == 1
        });
        assert_eq!(across(app.world().resource()).method(), method);
    }
}

#[test]
fn a_tiny_or_constantly_edited_map_builds_nothing() {
    let (mut tiny, mut edited) = (
        slow_indexing_app(&pillars(20, true)),
        slow_indexing_app(&pillars(48, true)),
    );
    for frame in 0..200 {
        let mut nav = edited.world_mut().resource_mut::<NavGraph>();
        nav.set_terrain(IVec2::ONE, NavTerrain(frame % 2)).unwrap();
        for app in [&mut tiny, &mut edited] {
            app.update();
            let status = app.world().resource::<NavGraph>().index_status();
            assert_eq!((status.indexed_views, status.progress), (0, None));
        }
    }
}

#[test]
fn a_map_that_only_plain_a_star_searches_builds_nothing() {
    let nav = pillars(48, true);
    nav.find_path(IVec2::ZERO, IVec2::ONE, &using(Algorithm::AStar))
        .unwrap();
    let mut app = slow_indexing_app(&nav);
    for _ in 0..60 {
        app.update();
        let status = nav.index_status();
        assert_eq!((status.indexed_views, status.progress), (0, None));
    }
    across(&nav);
    run_until(&mut app, "an index", |nav| {
        nav.index_status().indexed_views == 1
    });
}

#[test]
fn an_index_outlives_obstacles_that_keep_moving() {
    let (mut app, mut frame) = (slow_indexing_app(&pillars(48, true)), 0.0f32);
    let mut shift = |nav: &mut NavGraph| {
        frame += 1.0;
        let crate_ = NavShape::from(Circle::new(0.3)).at(Vec2::new(40.5 + frame % 2.0, 3.5));
        nav.place_obstacle(7, crate_, NavTerrain::BLOCKED, 0)
            .unwrap();
        nav.index_status().indexed_views == 1
    };
    run_until(&mut app, "an index", &mut shift);
    for _ in 0..3 {
        let mut nav = app.world_mut().resource_mut::<NavGraph>();
        shift(&mut nav);
        assert_eq!(across(&nav).method(), Method::HubLabels);
    }
}

#[test]
fn an_index_serves_until_something_is_cheaper_and_again_once_that_is_undone() {
    let mut nav = pillars(48, true);
    nav.prepare();
    nav.set_terrain(IVec2::new(40, 3), NavTerrain::BLOCKED)
        .unwrap();
    assert_eq!(across(&nav).method(), Method::HubLabels);
    nav.set_terrain(IVec2::splat(2), NavTerrain::OPEN).unwrap();
    assert_eq!(across(&nav).method(), Method::JumpPoints);
    nav.set_terrain(IVec2::splat(2), NavTerrain::BLOCKED)
        .unwrap();
    assert_eq!(across(&nav).method(), Method::HubLabels);
}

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

/// A lattice of streets with random costs, some of them one-way.
fn streets(rng: &mut TestRng, side: usize, one_way: f64) -> (WaypointGraph, Vec<WaypointId>) {
    let mut graph = WaypointGraph::new();
    let position = |at: usize| Vec3::new((at % side) as f32, (at / side) as f32, 0.0);
    let ids: Vec<_> = (0..side * side)
        .map(|at| graph.add(position(at)).unwrap())
        .collect();
    for (from, to) in
        (0..ids.len()).flat_map(|at| [(at, at + 1), (at, at + side), (at, at + side + 1)])
    {
        let cost = if rng.chance(0.02) {
            0.0
        } else {
            rng.real(0.01, 9.0) as f32
        };
        match ids.get(to) {
            Some(&to) if rng.chance(one_way) => graph.connect_one_way(to, ids[from], cost).unwrap(),
            Some(&to) if rng.chance(0.8) => graph.connect(ids[from], to, cost).unwrap(),
            _ => {}
        }
    }
    (graph, ids)
}

#[test]
fn hub_labels_and_landmarks_on_graphs_agree_with_dijkstra_through_edits() {
    let mut methods = HashSet::new();
    for_seeds(16, |rng| {
        let one_way = rng.pick(&[0.0, 0.3]);
        let (graph, ids) = streets(rng, 20, one_way);
        let mut nav =
            NavGraph::from(graph).with_memory_budget(rng.pick(&[64 << 20, 900_000, 75_000]));
        nav.prepare();
        for _ in 0..40 {
            let [from, to] = [(); 2].map(|()| rng.pick(&ids));
            let truth = crate::support::network::Network(
                (ids.iter())
                    .map(|&id| {
                        nav.waypoints()
                            .unwrap()
                            .edges(id)
                            .map(|(to, cost)| (to.index(), cost.into()))
                            .collect()
                    })
                    .collect(),
            );
            let cheapest = truth.costs_from(from.index())[to.index()];
            let Ok(path) = nav.find_path(from, to, &default()) else {
                assert!(cheapest.is_infinite());
                continue;
            };
            let passed: Vec<_> = path.waypoints().collect();
            assert_eq!((passed[0], passed[passed.len() - 1]), (from, to));
            assert_close(
                passed
                    .windows(2)
                    .map(|hop| truth.edge(hop[0].index(), hop[1].index()))
                    .sum::<f64>(),
                cheapest,
            );
            assert_close(path.cost(), cheapest);
            methods.insert(path.method());
            if let (&[a, b, ..], true) = (&passed[..], rng.chance(0.2)) {
                let cost =
                    truth.edge(a.index(), b.index()) as f32 * rng.pick(&[9.0, 9.0, 9.0, 0.5]);
                nav.waypoints_mut()
                    .unwrap()
                    .connect_one_way(a, b, cost)
                    .unwrap();
            }
        }
    });
    for method in [Method::HubLabels, Method::Landmarks, Method::AStar] {
        assert!(methods.contains(&method), "{method:?} found no path");
    }
}

#[test]
fn edges_far_cheaper_than_the_rest_do_not_make_a_search_explode() {
    // With last-in, first-out ties, each rung is first reached by its expensive edge, and every
    // later rung is then reopened.
    let mut graph = WaypointGraph::new();
    let ids: Vec<_> = (0..3000).map(|_| graph.add(Vec3::ZERO).unwrap()).collect();
    for rung in 0..20 {
        let (from, side, to) = (ids[rung * 2], ids[rung * 2 + 1], ids[rung * 2 + 2]);
        graph.connect_one_way(from, side, 0.0).unwrap();
        graph.connect_one_way(side, to, 0.0).unwrap();
        graph
            .connect_one_way(from, to, 0.5f32.powi(rung as i32))
            .unwrap();
    }
    for pair in ids[40..].windows(2) {
        graph.connect_one_way(pair[0], pair[1], 1000.0).unwrap();
    }
    let path = NavGraph::from(graph)
        .find_path(ids[0], ids[42], &using(Algorithm::Dijkstra))
        .unwrap();
    assert_eq!(path.cost(), 2000.0);
    assert!(path.nodes_expanded() < 20_000, "{}", path.nodes_expanded());
}
