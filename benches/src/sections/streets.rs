//! Road networks.

use bevy_navgraph::prelude::*;

use crate::{
    harness::{Bench, Comparison, READY, Report, Result, bytes},
    maps::{Case, catalogue, city},
    peers::contraction,
};

const QUERIES: usize = 200;
/// What a map's indexes may take by default.
const BUDGET: usize = 64 << 20;

pub fn run(bench: &Bench) -> Result {
    let (mut report, count) = (Report::default(), bench.count(QUERIES));
    let mut cases = vec![catalogue::road_network(bench, count)?];
    let large = "generated city, 3.5 times the size";
    if bench.wants(large) {
        cases.push(Case::random(
            large,
            city(catalogue::AMSTERDAM * 7 / 2, 0.0),
            count,
        ));
    }
    for case in cases.iter().filter(|case| bench.wants(&case.name)) {
        let mut comparison = Comparison::new(bench, &mut report, case)?;
        let peer = bench
            .wants_peers()
            .then(|| contraction::measure(&mut comparison));
        comparison.auto(|| case.space.nav(), &Traveller::default())?;

        let (peer, Some(ours)) = (peer.transpose()?, report.find(&case.name, READY)) else {
            continue;
        };
        let measure = format!("Streets, {}: {READY}", case.name);
        let speed_up = peer.map(|peer| peer.mean / ours.timing.mean);
        bench.speed_target(
            &format!("{measure}, over {}", contraction::NAME),
            speed_up,
            2.0,
        );
        if let Some(built) = ours.built {
            let (used, fits) = (bytes(built.bytes), built.bytes <= BUDGET);
            bench.target(&format!("{measure}, memory"), used, bytes(BUDGET), fits);
        }
    }
    let note = "Speed-ups are over `pathfinding::astar`. Every waypoint of a path is listed.";
    report.publish(bench, "Streets", note);
    Ok(())
}
