//! Direct queries on public maps get the published results.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::using,
    data::{self, ScenarioSet, Streets},
    grid_model::GridModel,
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    rng::TestRng,
};

#[test]
fn a_sample_of_each_maps_scenarios_gets_the_published_length() {
    for set in ScenarioSet::all() {
        let nav = NavGraph::from(set.grid.clone());
        for (algorithm, rows) in [(Algorithm::Auto, 40), (Algorithm::AStar, 4)] {
            for scenario in set.scenarios.iter().step_by(set.scenarios.len() / rows) {
                let path = nav.find_path(scenario.start, scenario.goal, &using(algorithm));
                set.assert_solves(scenario, &path.unwrap());
            }
        }
    }
}

#[test]
fn amsterdams_queries_get_the_published_cost() {
    let Some(Streets { graph, queries }) = Streets::amsterdam() else {
        return;
    };
    assert_eq!((graph.len(), queries.len()), (68_213, 200));
    let nav = NavGraph::from(graph);
    for (index, (start, goal, expected)) in queries.into_iter().enumerate() {
        if index == 100 {
            nav.prepare();
        }
        let result = nav.find_path(start, goal, &default());
        let expected = expected.ok_or(PathError::Unreachable);
        let walked = result.map(|path| {
            assert_eq!(Ok(path.cost()), expected);
            let edges = path.waypoints().zip(path.waypoints().skip(1));
            edges
                .map(|(from, to)| nav.waypoints().unwrap().edge_cost(from, to).unwrap())
                .sum()
        });
        assert_eq!(walked, expected, "from {start} to {goal}");
    }
}

#[test]
fn swamp_and_water_can_be_given_costs() {
    let mut rng = TestRng::new(0);
    for file in data::files("terrain", "map") {
        let costly = |tile| "SW".find(tile).map(|index| NavTerrain(3 + 5 * index as u8));
        let model = GridModel::of(NavGrid::from_moving_ai_with(&data::read(file), costly).unwrap());
        let traveller = Traveller::default();
        let query = GridQuery::simple(&GridOracle::new(&model, &traveller, None), &mut rng);
        query.check(&model, &traveller, &default());
    }
}
