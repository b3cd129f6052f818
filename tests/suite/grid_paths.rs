//! On random grids, through random edits, every path is legal and within its cost bound.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::{GridQuery, Reach},
    rng::{TestRng, for_seeds},
};

type QueryGenerator = fn(&GridOracle, &mut TestRng) -> GridQuery;

/// Alternates queries and edits. Older snapshots are queried too, since they share views and
/// indexes with the map. Returns the methods that found paths.
fn check_through_edits(
    mut model: GridModel,
    rng: &mut TestRng,
    is_varied: bool,
    generate: QueryGenerator,
) -> Vec<Method> {
    let (mut snapshots, mut methods) = (vec![model.clone()], Vec::new());
    for _ in 0..5 {
        let traveller = if is_varied {
            model.random_traveller(rng)
        } else {
            default()
        };
        if rng.chance(0.5) {
            model.nav.navigator(&traveller).prepare().unwrap();
        }
        let older = &snapshots[rng.index(snapshots.len())];
        for queried in [&model, &model, older, &model] {
            let query = generate(&GridOracle::new(queried, &traveller, None), rng);
            methods.extend(query.check(queried, &traveller, &rng.settings()));
        }
        snapshots.push(model.clone());
        for _ in 0..rng.int(1, 3) {
            model.edit(rng);
        }
        model.assert_terrain_matches();
    }
    methods
}

#[test]
fn every_method_finds_some_paths_on_uniform_grids() {
    let mut methods = HashSet::new();
    for_seeds(100, |rng| {
        let model = GridModel::random(rng, GridKind::Uniform, 32);
        methods.extend(check_through_edits(model, rng, false, GridQuery::simple));
    });
    for method in [
        Method::StraightLine,
        Method::HubLabels,
        Method::JumpPoints,
        Method::AStar,
        Method::Dijkstra,
        Method::BreadthFirst,
        Method::DepthFirst,
    ] {
        assert!(methods.contains(&method), "{method:?} found no path");
    }
}

fn check_many(seeds: u64, kind: GridKind, side: i32, is_varied: bool, generate: QueryGenerator) {
    let mut found = 0;
    for_seeds(seeds, |rng| {
        found +=
            check_through_edits(GridModel::random(rng, kind, side), rng, is_varied, generate).len();
    });
    assert!(found as u64 > seeds * 5, "only {found} queries had a path");
}

#[test]
fn terrain_costs_are_paid() {
    check_many(50, GridKind::Weighted, 28, false, GridQuery::simple);
}

#[test]
fn tiny_grids_are_no_exception() {
    check_many(200, GridKind::AllFeatures, 3, true, GridQuery::random);
}

#[test]
fn any_traveller_gets_any_goal_on_uniform_grids() {
    check_many(50, GridKind::Uniform, 22, true, GridQuery::random);
}

fn field_with_fences(rng: &mut TestRng) -> NavGrid {
    let mut grid = NavGrid::new(uvec2(rng.int(36, 56) as u32, 40)).unwrap();
    let size = grid.size().as_ivec2();
    for _ in 0..rng.int(0, 12) {
        let from = ivec2(rng.int(0, size.x - 1), rng.int(0, size.y - 1));
        let along = rng.pick(&[IVec2::X, IVec2::Y, IVec2::ONE]);
        let to = (from + along * rng.int(0, 12)).min(size - 1);
        grid.fill(from, to, NavTerrain::BLOCKED).unwrap();
    }
    grid
}

#[test]
fn one_jps_search_serves_a_cluster_of_goal_cells() {
    // With no index, and with landmarks.
    let mut by_jps = [0; 2];
    for_seeds(60, |rng| {
        let (mut model, traveller) = (GridModel::of(field_with_fences(rng)), default());
        if rng.chance(0.5) {
            // These make so many subgoals that hub labels do not fit the budget.
            for _ in 0..40 {
                let post = model.random_cell(rng);
                model.fill(post, post, NavTerrain::BLOCKED);
            }
            model.nav = model.nav.with_memory_budget(40_000);
            model.nav.prepare();
        }
        for _ in 0..6 {
            let mut query = GridQuery::simple(&GridOracle::new(&model, &traveller, None), rng);
            query.reach = rng.pick(&[Reach::NextTo, Reach::Within(1.0), Reach::Within(2.5)]);
            let method = query.check(&model, &traveller, &default());
            let indexes = model.nav.index_status().indexed_views;
            by_jps[indexes] += usize::from(method == Some(Method::JumpPoints));
        }
    });
    assert!(by_jps.iter().all(|&found| found > 50), "{by_jps:?}");
}

/// On open maps JPS finds these. It must stop at links, and at avoided and priced cells.
#[test]
fn jps_stops_at_links_and_at_avoided_and_priced_cells() {
    let mut by_jps = 0;
    for_seeds(60, |rng| {
        let mut grid = field_with_fences(rng);
        let size = grid.size().as_ivec2();
        let cell = |rng: &mut TestRng| ivec2(rng.int(0, size.x - 1), rng.int(0, size.y - 1));
        for _ in 0..rng.pick(&[0, 0, 1, 3]) {
            let mut link = NavLink::new(cell(rng), cell(rng), rng.pick(&[0.0, 3.0, 20.0]));
            link.one_way = rng.chance(0.5);
            grid.add_link(link).unwrap();
        }
        let model = GridModel::of(grid);
        for _ in 0..6 {
            let radius = rng.pick(&[0.0, 0.0, 0.0, 1.0]);
            let mut traveller = Traveller::default().with_radius(radius);
            let generate: QueryGenerator =
                rng.pick(&[GridQuery::simple as QueryGenerator, GridQuery::random]);
            let query = generate(&GridOracle::new(&model, &traveller, None), rng);
            let navigator = model.nav.navigator(&traveller);
            let way = navigator.find_path(query.start.place, query.goal(), &default());
            let way: Vec<_> = way.iter().flat_map(NavPath::cells).skip(1).collect();
            for _ in 0..way.len().min(8) {
                traveller = match rng.pick(&[None, None, Some(0.3), Some(9.0)]) {
                    None => traveller.avoiding([rng.pick(&way)]),
                    Some(price) => traveller.pricing(rng.pick(&way), price),
                };
            }
            let method = query.check(&model, &traveller, &default());
            by_jps += usize::from(method == Some(Method::JumpPoints));
        }
    });
    assert!(by_jps > 100, "only {by_jps} paths were found by JPS");
}

#[test]
fn layouts_rules_links_and_travellers_combine() {
    check_many(100, GridKind::AllFeatures, 18, true, GridQuery::simple);
}

#[test]
fn every_kind_of_goal_works_with_every_layout_rule_and_traveller() {
    check_many(120, GridKind::AllFeatures, 16, true, GridQuery::random);
}

/// Rows are read 56 or 64 bits at a time, with a border cell at each end.
#[test]
fn sides_may_end_anywhere_in_a_word() {
    for_seeds(1, |rng| {
        for long in (53..=66).chain(109..=114).chain(126..=129) {
            for kind in [
                GridKind::Uniform,
                rng.pick(&[GridKind::Uniform, GridKind::AllFeatures]),
            ] {
                let size = uvec2(long, rng.int(1, 5) as u32);
                let size = rng.pick(&[size, size.yx()]);
                let model = GridModel::random_of_size(rng, kind, size);
                check_through_edits(model, rng, kind != GridKind::Uniform, GridQuery::simple);
            }
        }
    });
}

/// Terrain is stored 4,096 cells to a chunk, borders included.
#[test]
fn grids_may_span_several_chunks() {
    for_seeds(1, |rng| {
        for (kind, size) in [
            (GridKind::Uniform, uvec2(62, 62)),
            (GridKind::Uniform, uvec2(62, 65)),
            (GridKind::Uniform, uvec2(120, 75)),
            (GridKind::Uniform, uvec2(4100, 2)),
            (GridKind::Weighted, uvec2(63, 64)),
            (GridKind::AllFeatures, uvec2(70, 60)),
        ] {
            let model = GridModel::random_of_size(rng, kind, size);
            check_through_edits(model, rng, kind != GridKind::Uniform, GridQuery::simple);
        }
    });
}

/// An index outlives edits that only add walls, so its results must be checked against the new map.
#[test]
fn walls_added_after_preparing_are_respected() {
    for_seeds(40, |rng| {
        let kind = rng.pick(&[GridKind::Uniform, GridKind::Uniform, GridKind::Weighted]);
        let (mut model, traveller) = (GridModel::random(rng, kind, 30), Traveller::default());
        model.nav.prepare();
        for _ in 0..8 {
            let query = GridQuery::simple(&GridOracle::new(&model, &traveller, None), rng);
            query.check(&model, &traveller, &default());
            if let Ok(path) = model
                .nav
                .find_path(query.start.place, query.goal(), &default())
            {
                let cell = rng.pick(&path.cells().collect::<Vec<_>>());
                model.fill(cell, cell, NavTerrain::BLOCKED);
                query.check(&model, &traveller, &default());
            }
        }
    });
}
