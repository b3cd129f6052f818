//! What the weight, a game's own heuristic, the node budget and the record of a search do.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, search::CustomHeuristic};

use crate::support::{
    cases::{ascii_case, cost, using},
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    rng::{TestRng, for_seeds},
};

fn across_rubble(settings: SearchSettings) -> Result<NavPath, PathError> {
    let mut rng = TestRng::new(1);
    let grid = NavGrid::from_fn(uvec2(80, 80), |cell| {
        NavTerrain(u8::from(cell.x % 79 == 0 || rng.chance(0.75)))
    });
    NavGraph::from(grid.unwrap()).find_path(ivec2(0, 20), ivec2(79, 60), &settings)
}

#[test]
fn more_weight_explores_less_and_none_is_dijkstra() {
    let expanded = |settings| across_rubble(settings).unwrap().nodes_expanded();
    let [none, one, two] = [0.0, 1.0, 2.0].map(|weight| {
        expanded(SearchSettings {
            weight,
            ..using(Algorithm::AStar)
        })
    });
    assert!(none > one && one > two, "{none}, {one}, {two}");
    assert_eq!(none, expanded(using(Algorithm::Dijkstra)));
    assert!(
        across_rubble(SearchSettings {
            weight: f32::MAX,
            ..using(Algorithm::AStar)
        })
        .is_ok()
    );
}

#[test]
fn a_budget_of_the_nodes_needed_is_just_enough() {
    for algorithm in [Algorithm::Auto, Algorithm::AStar, Algorithm::Dijkstra] {
        let needed = across_rubble(using(algorithm)).unwrap().nodes_expanded();
        for budget in [0, needed - 1, needed, u32::MAX] {
            let error = across_rubble(SearchSettings {
                node_budget: Some(budget),
                ..using(algorithm)
            })
            .err();
            assert_eq!(
                error,
                (budget < needed).then_some(PathError::BudgetSpent(budget))
            );
        }
    }
}

#[test]
fn explored_cells_are_kept_only_on_request() {
    let settings = using(Algorithm::AStar);
    assert!(across_rubble(settings).unwrap().explored().is_empty());
    let path = across_rubble(SearchSettings {
        record_explored: true,
        ..settings
    })
    .unwrap();
    assert_eq!(path.explored()[0], ivec2(0, 20).into());
    assert_eq!(path.explored().len(), path.nodes_expanded() as usize);
    let cells: Vec<_> = path.cells().map(Place::from).collect();
    let (_goal, on_the_way) = cells.split_last().unwrap();
    assert!(on_the_way.iter().all(|cell| path.explored().contains(cell)));
}

#[test]
fn an_admissible_but_inconsistent_heuristic_still_finds_the_cheapest() {
    for_seeds(100, |rng| {
        let (model, traveller) = (
            GridModel::random(rng, GridKind::Weighted, 20),
            Traveller::default(),
        );
        let (oracle, tiling) = (GridOracle::new(&model, &traveller, None), model.tiling);
        let heuristic = CustomHeuristic::new(move |from, goal| {
            let [from, goal] = [from, goal].map(|point| tiling.unit(point).0);
            (from.distance(goal) * from.element_product().sin().abs()) as f32
        });
        let query = GridQuery::simple(&oracle, rng);
        let navigator = model.nav.navigator(&traveller).with_heuristic(&heuristic);
        let result = navigator.find_path(query.start.place, query.goal(), &default());
        oracle.assert_correct(&query, &default(), &result);
    });
}

#[test]
fn a_faulty_heuristic_fails_its_own_query_alone() {
    let (grid, start, goal) = ascii_case("S#G/...");
    let (nav, traveller) = (NavGraph::from(grid), Traveller::default());
    let find = |heuristic: CustomHeuristic| {
        cost(
            nav.navigator(&traveller)
                .with_heuristic(&heuristic)
                .find_path(start, goal, &default()),
        )
    };
    let panics = CustomHeuristic::new(|_, _| panic!("a game's own fault"));
    assert_eq!(find(panics), Err(PathError::HeuristicPanicked));
    for estimate in [f32::NAN, -1.0] {
        let error = find(CustomHeuristic::new(move |_, _| estimate)).unwrap_err();
        assert!(
            error
                .to_string()
                .contains(&format!("estimate is {estimate}")),
            "{error}"
        );
    }
    assert_eq!(find(CustomHeuristic::new(|_, _| f32::INFINITY)), Ok(4.0));
    assert_eq!(cost(nav.find_path(start, goal, &default())), Ok(4.0));
}

#[test]
fn deterministic_paths_do_not_depend_on_what_was_built() {
    for_seeds(100, |rng| {
        let kind = rng.pick(&[GridKind::Uniform, GridKind::AllFeatures]);
        let mut model = GridModel::random(rng, kind, 24);
        let traveller = model.random_traveller(rng);
        for _ in 0..4 {
            model.nav.navigator(&traveller).prepare().unwrap();
            if rng.chance(0.5) {
                model.edit(rng);
            }
            let query = GridQuery::random(&GridOracle::new(&model, &traveller, None), rng);
            let (fresh, settings) = (NavGraph::from(model.grid().clone()), rng.settings());
            let [used, fresh] = [&model.nav, &fresh].map(|nav| {
                let navigator = nav.navigator(&traveller).deterministic(true);
                let result = navigator.find_path(query.start.place, query.goal(), &settings);
                result.map(|path| path.points().to_vec())
            });
            assert_eq!(used, fresh);
        }
    });
}
