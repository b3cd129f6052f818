//! On random grids, through random edits, every path is legal and within its cost bound.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::{GridQuery, QueryGenerator},
    rng::{TestRng, for_seeds},
};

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
            match rng.chance(0.15) {
                true => model.set_random_cells(rng),
                false => model.edit(rng),
            }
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

#[test]
fn thin_walls_ledges_and_doors_are_obeyed() {
    check_many(60, GridKind::Fenced, 26, false, GridQuery::simple);
    check_many(40, GridKind::Fenced, 16, true, GridQuery::random);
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
            (GridKind::Fenced, uvec2(130, 70)),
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
