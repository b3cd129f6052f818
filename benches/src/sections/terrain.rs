//! Ground of several costs: a colony, hills and patches.

use bevy_navgraph::prelude::*;

use crate::{
    harness::{Bench, Comparison, READY, Report, Result},
    maps::{ByteGrid, Case, catalogue::QUERIES, colony::colony, generate},
    peers,
};

type Generator = fn() -> ByteGrid;

const MAPS: [(&str, Generator); 4] = [
    ("250×250 colony", || colony(250)),
    ("512×512 colony", || colony(512)),
    ("512×512 hills", || generate::hills(512)),
    ("512×512 patches", || generate::patches(512)),
];

pub fn run(bench: &Bench) -> Result {
    let mut report = Report::default();
    for (name, generate) in MAPS.into_iter().filter(|(name, _)| bench.wants(name)) {
        let case = Case::random(name, generate(), bench.count(QUERIES));
        let mut comparison = Comparison::new(bench, &mut report, &case)?;
        peers::measure(&mut comparison)?;
        comparison.auto(|| case.space.nav(), &Traveller::default())?;
    }
    report.expect_overall(READY, 130.0);
    let note = "Speed-ups are over `pathfinding::astar`, whose heuristic is scaled by the cheapest \
        ground.";
    report.publish(bench, "Terrain", note);
    Ok(())
}
