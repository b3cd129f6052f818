//! The headline: paths of every length on game maps.

use bevy::prelude::default;
use bevy_navgraph::prelude::*;

use super::{edit_per_query, search};
use crate::{
    harness::{Bench, Comparison, NOTHING_BUILT, PathOutput, READY, Report, Result, duration},
    maps::{ByteGrid, Case, catalogue},
    peers,
};

const PLAIN: &str = "AStar";
const EDITED: &str = "Auto, edit before each query";
const EDITED_READY: &str = "Auto, prepared, edit before each query";
const BENDS: &str = "Auto, ready, bends only";

const TARGETS: [(&str, f64); 6] = [
    (PLAIN, 6.0),
    (NOTHING_BUILT, 320.0),
    (EDITED, 175.0),
    (EDITED_READY, 175.0),
    (READY, 2200.0),
    (BENDS, 3000.0),
];
const PREPARE_SECONDS: f64 = 0.25;

pub fn run(bench: &Bench) -> Result {
    let (mut report, point) = (Report::default(), Traveller::default());
    for case in catalogue::game_maps(bench)? {
        let mut comparison = Comparison::new(bench, &mut report, &case)?;
        peers::measure(&mut comparison)?;
        let (nav, plain) = (case.space.nav(), search(Algorithm::AStar, 1.0));
        comparison.ours(
            PLAIN,
            nav.navigator(&point),
            plain,
            PathOutput::AllNodes,
            None,
        )?;
        let ready = comparison.auto(|| case.space.nav(), &point)?;
        comparison.ours(
            BENDS,
            ready.navigator(&point),
            default(),
            PathOutput::BendsOnly,
            None,
        )?;
        edit_per_query::measure(&mut comparison, EDITED, nav)?;
        edit_per_query::measure(&mut comparison, EDITED_READY, ready)?;
    }
    for (name, target) in TARGETS {
        report.expect_overall(name, target);
    }
    let note = "Speed-ups are over `pathfinding::astar`. Every cell of a path is listed, unless the \
        row says otherwise. An edit blocks a cell of the last path and reopens the one blocked \
        before, and is timed with the query.";
    report.publish(bench, "Game maps", note);

    let prepared = report.rows.iter().filter(|row| row.name == READY);
    let seconds = prepared.filter_map(|row| Some(row.built?.seconds));
    if let Some(slowest) = seconds.reduce(f64::max) {
        let (result, target) = (duration(slowest), duration(PREPARE_SECONDS));
        let is_met = slowest <= PREPARE_SECONDS;
        bench.target("Game maps: the slowest `prepare`", result, target, is_met);
    }
    plot(bench, &report);
    Ok(())
}

/// Runs the comparison on the game maps, once `adapt` has given each one other queries.
pub fn run_with(
    bench: &Bench,
    title: &str,
    note: &str,
    adapt: impl Fn(&mut Case<ByteGrid>),
) -> Result {
    let mut report = Report::default();
    for mut case in catalogue::game_maps(bench)? {
        adapt(&mut case);
        let mut comparison = Comparison::new(bench, &mut report, &case)?;
        peers::measure(&mut comparison)?;
        comparison.auto(|| case.space.nav(), &Traveller::default())?;
    }
    // These have no target of their own, but must not be slower than the baseline.
    report.expect_overall(NOTHING_BUILT, 1.0);
    report.expect_overall(READY, 1.0);
    report.publish(
        bench,
        title,
        &format!("{note} Speed-ups are over `pathfinding::astar`."),
    );
    Ok(())
}

fn plot(bench: &Bench, report: &Report) {
    for row in report.means() {
        let is_ours = TARGETS.iter().any(|&(name, _)| name == row.name);
        let label = match row.quality.excess() * 100.0 {
            _ if is_ours => format!("bevy_navgraph: {}", row.name),
            ..-0.01 => format!("{} (cuts corners)", row.name),
            excess @ 0.01.. => format!("{} ({excess:.0}% too long)", row.name),
            _ => row.name.clone(),
        };
        if let Some(speed_up) = row.speed_up.filter(|_| row.name != EDITED_READY) {
            bench.plot(label, speed_up, is_ours);
        }
    }
}
