//! Direct queries on the Moving AI maps get the published results.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::using,
    data::{self, ScenarioSet},
    grid_model::GridModel,
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    rng::TestRng,
};

#[test]
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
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
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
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
