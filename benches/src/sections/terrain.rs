//! Ground that costs from 1 to 5, in smooth patches.

use bevy_navgraph::prelude::*;

use super::search;
use crate::{
    harness::{Bench, Comparison, PathOutput, READY, Report, Result},
    maps::{ByteGrid, Case, catalogue::QUERIES, generate},
    peers,
};

const PATCHES: &str = "512×512 patches";
/// By how much weighted paths may be too long, on average.
const ALLOWED_EXCESS: f64 = 0.07;

pub fn run(bench: &Bench) -> Result {
    if !bench.wants(PATCHES) {
        return Ok(());
    }
    let (mut report, point) = (Report::default(), Traveller::default());
    let case = Case::random(PATCHES, generate::patches(512), bench.count(QUERIES));
    let mut comparison = Comparison::new(bench, &mut report, &case)?;
    peers::measure(&mut comparison)?;
    let nav = comparison.auto(|| case.space.nav(), &point)?;

    bench.set_status("choosing a weight");
    let weight = largest_weight(&nav, &case)?;
    let name = format!("{READY}, weight {weight:.2}");
    let settings = search(Algorithm::Auto, weight);
    comparison.ours(
        &name,
        nav.navigator(&point),
        settings,
        PathOutput::AllNodes,
        None,
    )?;

    report.expect(PATCHES, READY, 40.0);
    report.expect(PATCHES, &name, 500.0);
    let note = "Speed-ups are over `pathfinding::astar`. The weight is the largest, up to 5, that \
        leaves these paths at most 7% too long on average.";
    report.publish(bench, "Terrain", note);
    Ok(())
}

/// Bisects, in hundredths. Our own costs serve here, since the timed rows are checked.
fn largest_weight(nav: &NavGraph, case: &Case<ByteGrid>) -> Result<f32> {
    let costs = |weight: f32| -> Result<Vec<f64>> {
        let settings = search(Algorithm::Auto, weight);
        let cost = |(start, goal)| Ok(nav.find_path(start, goal, &settings)?.cost().into());
        case.ends().into_iter().map(cost).collect()
    };
    let cheapest = costs(1.0)?;
    let (mut allowed, mut refused) = (100_u16, 501);
    while refused - allowed > 1 {
        let middle = allowed.midpoint(refused);
        let pairs = costs(f32::from(middle) / 100.0)?.into_iter().zip(&cheapest);
        let excess = pairs.map(|(cost, &least)| (cost - least) / least.max(1.0));
        if excess.sum::<f64>() <= ALLOWED_EXCESS * cheapest.len() as f64 {
            allowed = middle;
        } else {
            refused = middle;
        }
    }
    Ok(f32::from(allowed) / 100.0)
}
