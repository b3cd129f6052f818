//! What every section shares: options, progress, timers, tables and the list of targets.

pub mod app;
mod chart;
mod comparison;
mod options;
mod pair_comparison;
mod path_quality;
mod report;
mod table;
mod timing;

use std::{
    cell::{Cell, RefCell},
    error::Error,
    fs,
};

use indicatif::{ProgressBar, ProgressStyle};

pub use comparison::{Comparison, NOTHING_BUILT, PathOutput, READY};
pub use options::Options;
pub use pair_comparison::{OURS, PairComparison};
pub use path_quality::PathQuality;
pub use report::{Report, Row};
pub use table::{Table, bytes, duration, ratio};
pub use timing::{BuildCost, Timing, measure_build};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// One run of the benchmark.
pub struct Bench {
    pub options: Options,
    progress: ProgressBar,
    has_printed: Cell<bool>,
    targets: RefCell<Table>,
    chart: RefCell<Vec<chart::Bar>>,
}

impl Bench {
    pub fn new(options: Options, sections: usize) -> Result<Self> {
        if let Some(dir) = options.data().filter(|dir| !dir.is_dir()) {
            return Err(format!("the data folder {} does not exist", dir.display()).into());
        }
        let runs_game = options.sections.is_empty() || options.sections.contains(&"game".into());
        if options.chart.is_some() && !runs_game {
            return Err("--chart draws the `game` section: add it to the sections".into());
        }
        let style = ProgressStyle::with_template("{bar:24} {elapsed:>4} {prefix}: {wide_msg}")?;
        Ok(Self {
            options,
            progress: ProgressBar::new(sections as u64).with_style(style),
            has_printed: false.into(),
            targets: Table::new("Targets", &["Measure", "Result", "Target", ""]).into(),
            chart: RefCell::default(),
        })
    }

    pub fn begin(&self, section: &'static str) {
        self.progress
            .inc(u64::from(!self.progress.prefix().is_empty()));
        self.progress.set_prefix(section);
    }

    /// Says on the progress bar what is running.
    pub fn set_status(&self, work: impl Into<String>) {
        self.progress.set_message(work.into());
    }

    /// How many queries to run: `full`, or a fifth of it under `--quick`.
    pub fn count(&self, full: usize) -> usize {
        full.div_ceil(if self.options.quick { 5 } else { 1 })
    }

    /// Whether `--filter` lets this map or case run.
    pub fn wants(&self, name: &str) -> bool {
        matches(&self.options.filter, name)
    }

    /// Whether `--row` lets this row of ours run.
    pub fn wants_row(&self, name: &str) -> bool {
        matches(&self.options.row, name)
    }

    /// Whether `--spin` was given: only `bevy_navgraph` runs, with no checks.
    pub fn is_profiling(&self) -> bool {
        self.options.spin.is_some()
    }

    /// Whether peers other than the `pathfinding` crate run.
    pub fn wants_peers(&self) -> bool {
        !self.options.no_peers && !self.is_profiling()
    }

    pub fn print(&self, table: &Table) {
        if !table.is_empty() {
            self.has_printed.set(true);
            self.progress.suspend(|| println!("{table}"));
        }
    }

    /// Adds a line to the closing table of targets.
    pub fn target(&self, measure: &str, result: String, target: String, is_met: bool) {
        let outcome = if is_met { "met" } else { "**missed**" };
        let line = [measure.into(), result, target, outcome.into()];
        self.targets.borrow_mut().row(line);
    }

    /// Adds a speed-up, if it was measured, to the closing table of targets.
    pub fn speed_target(&self, measure: &str, speed_up: Option<f64>, target: f64) {
        if let Some(speed_up) = speed_up {
            self.target(measure, ratio(speed_up), ratio(target), speed_up >= target);
        }
    }

    /// Adds a bar to the chart.
    pub fn plot(&self, label: String, speed_up: f64, is_ours: bool) {
        self.chart.borrow_mut().push(chart::Bar {
            label,
            speed_up,
            is_ours,
        });
    }

    pub fn finish(self) -> Result {
        self.progress.finish_and_clear();
        if !self.has_printed.get() {
            let Options { filter, row, .. } = &self.options;
            return Err(format!("nothing ran with --filter {filter:?} and --row {row:?}").into());
        }
        self.print(&self.targets.borrow());
        if let Some(file) = &self.options.chart {
            fs::write(file, chart::draw(self.chart.take())?)
                .map_err(|error| format!("cannot write {}: {error}", file.display()))?;
        }
        Ok(())
    }
}

fn matches(filters: &[String], name: &str) -> bool {
    let name = name.to_lowercase();
    filters.is_empty()
        || filters
            .iter()
            .any(|text| name.contains(&text.to_lowercase()))
}
