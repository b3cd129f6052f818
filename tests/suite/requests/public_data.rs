//! Requests on the Moving AI maps get the published results.

use std::{thread, time::Duration};

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use crate::support::{app::Game, data::ScenarioSet};

#[test]
#[ignore = "needs the public maps in NAVGRAPH_DATA"]
fn every_published_scenario_is_solved() {
    for set in ScenarioSet::all() {
        let mut game = Game::on(set.grid.clone()).executing(Execution::Background);
        let requests = set
            .scenarios
            .iter()
            .map(|row| PathRequest::between(row.start, row.goal));
        let requesters: Vec<_> = game.spawn_batch(requests).collect();
        game.run_until(|game| {
            thread::sleep(Duration::from_millis(2));
            requesters
                .iter()
                .all(|&requester| game.status(requester) != Some(PathStatus::Pending))
        });
        for (scenario, requester) in set.scenarios.iter().zip(requesters) {
            set.assert_solves(scenario, game.path(requester).expect("it has a path"));
        }
    }
}
