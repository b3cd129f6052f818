//! Short paths, where the fixed cost of a query shows.

use super::game;
use crate::{
    harness::{Bench, Result},
    maps::{catalogue::QUERIES, queries},
};

pub fn run(bench: &Bench) -> Result {
    let note = "Each goal is among the 1,000 cells nearest its start.";
    game::run_with(bench, "Short paths", note, |case| {
        case.queries = queries::nearby(&case.space, bench.count(QUERIES), 1000);
    })
}
