//! Indexes are built in the background, and give right results when complete, half built or outdated.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    assert_close,
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    indexing::{across, pillars, run_until, slow_indexing_app},
    rng::{TestRng, for_seeds},
};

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
                match round % 5 {
                    4 => model.set_random_cells(rng),
                    _ => model.edit(rng),
                }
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
        let (graph, mut ids) = streets(rng, 20, one_way);
        let budget = rng.pick(&[64 << 20, 900_000, 75_000]);
        let mut nav = NavGraph::from(graph).with_memory_budget(budget);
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
            assert!(budget < 900_000 || path.method() != Method::AStar);
            if let (&[a, b, ..], true) = (&passed[..], rng.chance(0.2)) {
                let cost =
                    truth.edge(a.index(), b.index()) as f32 * rng.pick(&[9.0, 9.0, 9.0, 0.5]);
                nav.waypoints_mut()
                    .unwrap()
                    .connect_one_way(a, b, cost)
                    .unwrap();
            }
            if rng.chance(0.05) {
                let graph = nav.waypoints_mut().unwrap();
                let added = graph.add(Vec3::splat(rng.real(0.0, 20.0) as f32)).unwrap();
                for _ in 0..2 {
                    graph.connect(added, rng.pick(&ids), 0.5).unwrap();
                }
                ids.push(added);
            }
        }
    });
    for method in [Method::HubLabels, Method::Landmarks, Method::AStar] {
        assert!(methods.contains(&method), "{method:?} found no path");
    }
}
