//! How time and memory grow with the map.

use bevy::prelude::default;
use bevy_navgraph::prelude::*;

use crate::{
    harness::{
        Bench, Comparison, NOTHING_BUILT, READY, Report, Result, Row, Timing, measure_build, ratio,
    },
    maps::{ByteGrid, Case, colony::colony, generate, queries},
};

const SIDES: [u32; 4] = [512, 1024, 2048, 4096];
const QUERIES: usize = 10;
const LOAD: &str = "New map, to its first answer";

type Generator = fn(u32) -> ByteGrid;
type Figure = fn(&Row) -> Option<f64>;

pub fn run(bench: &Bench) -> Result {
    let kinds: [(_, Generator); 3] = [
        ("caves", |side| generate::caves(side, 40, 0.4)),
        ("rooms", |side| generate::rooms(side, 16)),
        ("colony", colony),
    ];
    let mut report = Report::default();
    for (kind, generate) in kinds {
        let name = |side: u32| format!("{kind}, {side}×{side}");
        for side in SIDES.into_iter().filter(|&side| bench.wants(&name(side))) {
            let space = generate(side);
            let case = Case {
                name: name(side),
                queries: queries::to_scale(&space, bench.count(QUERIES)),
                space,
            };
            let mut comparison = Comparison::new(bench, &mut report, &case)?;
            comparison.auto(|| case.space.nav(), &Traveller::default())?;

            let (start, goal) = case.ends()[0];
            let ((_nav, result), built) = measure_build(|| {
                let nav = case.space.nav();
                let result = nav.find_path(start, goal, &default());
                (nav, result)
            });
            result?;
            report.rows.push(Row {
                built: Some(built),
                ..Row::new(&case.name, LOAD, Timing::of(vec![built.seconds]), None)
            });
        }
        let largest = name(SIDES[3]);
        check_growth(bench, &report, &name(SIDES[0]), &largest);
        let [plain, ready] = [NOTHING_BUILT, READY].map(|row| report.find(&largest, row));
        let gain = plain
            .zip(ready)
            .map(|(plain, ready)| plain.timing.mean / ready.timing.mean);
        bench.speed_target(
            &format!("Scaling, {largest}: ready, over nothing built"),
            gain,
            10.0,
        );
    }
    report.publish(bench, "Scaling", "Paths join the same points of each map, to scale. Speed-ups are over `pathfinding::astar`.");
    Ok(())
}

/// Nothing should grow faster than the number of cells.
fn check_growth(bench: &Bench, report: &Report, small: &str, large: &str) {
    let cells = f64::from(SIDES[3] / SIDES[0]).powi(2);
    let figures: [(_, _, Figure); 6] = [
        (LOAD, "time", |row| Some(row.built?.seconds)),
        (LOAD, "memory", |row| Some(row.built?.bytes as f64)),
        (NOTHING_BUILT, "query", |row| Some(row.timing.mean)),
        (READY, "query", |row| Some(row.timing.mean)),
        (READY, "`prepare`", |row| Some(row.built?.seconds)),
        (READY, "memory", |row| Some(row.built?.bytes as f64)),
    ];
    for (name, what, figure) in figures {
        let [small_figure, large_figure] =
            [small, large].map(|case| figure(report.find(case, name)?));
        if let Some(growth) = large_figure
            .zip(small_figure)
            .map(|(large, small)| large / small)
        {
            let measure = format!("Scaling, {large} over {0}×{0}: {name}, {what}", SIDES[0]);
            let target = format!("at most {}", ratio(cells));
            bench.target(&measure, ratio(growth), target, growth <= cells);
        }
    }
}
