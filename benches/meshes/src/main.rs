//! Times meshes beside `polyanya`, on the same queries in one run, and checks every length.

mod baking;
mod large_level;
mod obstacles;
mod public;
mod requests;
#[expect(dead_code, reason = "the main benchmark uses the rest")]
#[path = "../../src/harness/table.rs"]
mod table;
#[path = "../../src/harness/timing.rs"]
mod timing;

use std::{error::Error, path::PathBuf};

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use clap::Parser;
use table::{Table, bytes, duration, ratio};
use timing::{BuildCost, Timing};

type Result<T = (), E = Box<dyn Error>> = std::result::Result<T, E>;

/// Times bevy_navgraph's meshes beside polyanya, checks every length, and prints Markdown tables.
#[derive(Parser)]
struct Options {
    /// A folder holding meshes/ [default: NAVGRAPH_DATA, or else only the generated scenes run]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Runs only the meshes whose names contain TEXT
    #[arg(long, value_name = "TEXT", default_value = "")]
    filter: String,
    /// Runs only the rows whose names contain TEXT
    #[arg(long, value_name = "TEXT", default_value = "")]
    row: String,
    /// For a profiler: runs each row PASSES times over its queries, and checks nothing
    #[arg(long, value_name = "PASSES", value_parser = clap::value_parser!(u32).range(1..))]
    spin: Option<u32>,
}

struct Bench {
    options: Options,
    table: Table,
    /// Whether a scene has printed a table of its own.
    has_printed: bool,
    /// The peer's time on the present mesh.
    baseline: Option<Timing>,
    /// Each row that has a target: its name, that target, and its speed-up on each mesh.
    targets: Vec<(&'static str, f64, Vec<f64>)>,
}

/// A start, a goal, and the length of the shortest path.
#[derive(Clone, Copy)]
struct Trip {
    start: Vec2,
    goal: Vec2,
    length: f64,
}

impl Trip {
    /// `tolerance` is a share of the length.
    fn check(&self, found: Option<f32>, tolerance: f64) -> Result {
        let Self {
            start,
            goal,
            length,
        } = *self;
        match found {
            Some(found) if (f64::from(found) - length).abs() <= 1e-4 + length * tolerance => Ok(()),
            _ => {
                Err(format!("from {start} to {goal} the length is {length}, not {found:?}").into())
            }
        }
    }
}

impl Bench {
    fn wants_row(&self, name: &str) -> bool {
        name.contains(&self.options.row)
    }

    fn record(
        &mut self,
        mesh: &str,
        name: &'static str,
        timing: Timing,
        built: Option<BuildCost>,
        target: Option<f64>,
    ) {
        let speed_up = self.baseline.map(|baseline| baseline.mean / timing.mean);
        let cells = [
            Some(mesh.into()),
            Some(name.into()),
            Some(duration(timing.mean)),
            Some(duration(timing.p99)),
            Some(duration(timing.first)),
            speed_up.map(ratio),
            built.map(|built| duration(built.seconds)),
            built.map(|built| bytes(built.bytes)),
        ];
        self.table.row(cells.map(Option::unwrap_or_default));
        if let Some((target, speed_up)) = target.zip(speed_up) {
            match self.targets.iter_mut().find(|row| row.0 == name) {
                Some(row) => row.2.push(speed_up),
                None => self.targets.push((name, target, vec![speed_up])),
            }
        }
    }

    /// Times `polyanya`, which the rows after it are compared with.
    fn peer(
        &mut self,
        mesh: &str,
        count: usize,
        built: Option<BuildCost>,
        query: impl FnMut(usize) -> Option<polyanya::Path>,
    ) -> Result {
        self.baseline = None;
        if self.wants_row("polyanya") {
            let timing = self.time(count, query, |_, _| Ok(()))?;
            self.record(mesh, "polyanya", timing, built, None);
            self.baseline = Some(timing);
        }
        Ok(())
    }

    /// Times `find_path` on a map, after one query to warm up.
    fn time_paths(&self, nav: &NavGraph, trips: &[Trip], tolerance: f64) -> Result<Timing> {
        let query = |index: usize| nav.find_path(trips[index].start, trips[index].goal, &default());
        query(0)?;
        self.time(trips.len(), query, |index, path| {
            trips[index].check(Some(path?.cost()), tolerance)
        })
    }
}

fn main() -> Result {
    let columns = [
        "Mesh",
        "Implementation",
        "Mean",
        "99th pct",
        "First pass",
        "Speed-up",
        "Build",
        "Memory",
    ];
    let mut bench = Bench {
        options: Options::parse(),
        table: Table::new("Meshes", &columns),
        has_printed: false,
        baseline: None,
        targets: Vec::new(),
    };
    let data =
        (bench.options.data.clone()).or(std::env::var_os("NAVGRAPH_DATA").map(PathBuf::from));
    if let Some(data) = data {
        // First, since a bake keeps to one thread only until an `App` has made the task pools.
        baking::run(&mut bench, &data.join("meshes"))?;
        public::run(&mut bench, &data.join("meshes"))?;
    }
    obstacles::run(&mut bench)?;
    large_level::run(&mut bench)?;
    if !bench.table.is_empty() {
        println!("{}", bench.table);
    } else if !bench.has_printed {
        return Err("nothing ran with this --filter and --row".into());
    }
    let mut targets = Table::new("Targets", &["Measure", "Geometric mean", "Target", ""]);
    for (name, target, speed_ups) in bench.targets {
        let mean = (speed_ups.iter().map(|it| it.ln()).sum::<f64>() / speed_ups.len() as f64).exp();
        let outcome = if mean >= target { "met" } else { "**missed**" };
        targets.row([name.into(), ratio(mean), ratio(target), outcome.into()]);
    }
    if !targets.is_empty() {
        println!("{targets}");
    }
    Ok(())
}
