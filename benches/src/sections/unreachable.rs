//! Goals with no path, which make a plain search flood the map.

use bevy::prelude::IVec2;

use super::game;
use crate::{
    harness::{Bench, Result},
    maps::{Space, queries},
};

pub fn run(bench: &Bench) -> Result {
    let note = "Each goal is an open cell inside a ring of walls.";
    game::run_with(bench, "Unreachable goals", note, |case| {
        let map = &mut case.space;
        case.queries = queries::anywhere(map, bench.count(10));
        for query in &case.queries {
            let goal = map.cell(query.goal);
            for at in (0..9).filter(|&at| at != 4) {
                map.set(map.node(goal + IVec2::new(at % 3, at / 3) - 1), 0);
            }
        }
        (case.queries).retain(|query| map.is_open(query.start) && map.is_open(query.goal));
    })
}
