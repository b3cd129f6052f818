//! Jump point search stays optimal with goal regions, links, and avoided and priced cells.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    grid_model::GridModel,
    grid_oracle::GridOracle,
    grid_query::{GridQuery, QueryGenerator, Reach},
    rng::{TestRng, for_seeds},
};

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
fn jps_is_optimal_on_a_grid_too_large_for_a_record_of_each_cell() {
    let mut rng = TestRng::new(1);
    let mut grid = NavGrid::new(uvec2(2100, 1024)).unwrap();
    let mut cell = || ivec2(2000 + rng.int(0, 80), 900 + rng.int(0, 80));
    for along in [IVec2::X, IVec2::Y].repeat(40) {
        let from = cell();
        grid.fill(from, from + along * 9, NavTerrain::BLOCKED)
            .unwrap();
    }
    let (nav, mut by_jps) = (NavGraph::from(grid), 0);
    let dijkstra = SearchSettings {
        algorithm: Algorithm::Dijkstra,
        ..default()
    };
    let explored = SearchSettings {
        record_explored: true,
        ..default()
    };
    for _ in 0..20 {
        let (start, goal) = (cell(), cell());
        let [found, plain] =
            [explored, dijkstra].map(|settings| nav.find_path(start, goal, &settings).ok());
        assert_eq!(
            found.as_ref().map(NavPath::cost),
            plain.as_ref().map(NavPath::cost)
        );
        if let Some(path) = found.filter(|path| path.method() == Method::JumpPoints) {
            assert_eq!(path.explored()[0], start.into());
            assert!(
                path.cells()
                    .all(|cell| nav.grid().unwrap().terrain(cell) == Some(NavTerrain::OPEN))
            );
            by_jps += 1;
        }
    }
    assert!(by_jps > 8, "{by_jps}");
}
