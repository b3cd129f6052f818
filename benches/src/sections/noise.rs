//! Scattered walls, where nearly every cell is a corner.

use bevy_navgraph::prelude::*;

use super::search;
use crate::{
    harness::{Bench, Comparison, PathOutput, READY, Report, Result},
    maps::{Case, catalogue::SPARSE_NOISE, generate},
    peers,
};

const DENSE: &str = "1000×1000, 30% walls";
const WEIGHTS: [(&str, f32); 2] = [("AStar", 1.0), ("AStar, weight 2", 2.0)];

pub fn run(bench: &Bench) -> Result {
    let (mut report, point) = (Report::default(), Traveller::default());
    let mut cases = Vec::new();
    if bench.wants(SPARSE_NOISE.name(bench)) {
        cases.push((SPARSE_NOISE.load(bench)?, 12.0));
    }
    if bench.wants(DENSE) {
        let map = generate::noise(1000, 0.3);
        cases.push((Case::random(DENSE, map, bench.count(100)), 112.0));
    }
    for (case, target) in cases {
        report.expect(&case.name, READY, target);
        let mut comparison = Comparison::new(bench, &mut report, &case)?;
        peers::measure(&mut comparison)?;
        let nav = case.space.nav();
        for (name, weight) in WEIGHTS {
            let settings = search(Algorithm::AStar, weight);
            comparison.ours(
                name,
                nav.navigator(&point),
                settings,
                PathOutput::AllNodes,
                None,
            )?;
        }
        comparison.auto(|| case.space.nav(), &point)?;
    }
    report.publish(bench, "Noise", "Speed-ups are over `pathfinding::astar`.");

    if let [Some(exact), Some(weighted)] = WEIGHTS.map(|(name, _)| report.find(DENSE, name)) {
        let measure = format!("Noise, {DENSE}: AStar at weight 2, over weight 1");
        bench.speed_target(
            &measure,
            Some(exact.timing.mean / weighted.timing.mean),
            10.0,
        );
    }
    Ok(())
}
