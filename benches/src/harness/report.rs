//! A section's results: a row for each implementation on each map.

use super::{Bench, BuildCost, PathQuality, Table, Timing, bytes, duration, ratio};

/// One implementation's results on one map.
#[derive(Clone)]
pub struct Row {
    pub case: String,
    pub name: String,
    pub timing: Timing,
    /// Over the section's baseline, if that ran.
    pub speed_up: Option<f64>,
    pub quality: PathQuality,
    pub built: Option<BuildCost>,
}

impl Row {
    pub fn new(case: &str, name: &str, timing: Timing, baseline: Option<Timing>) -> Self {
        Self {
            case: case.into(),
            name: name.into(),
            timing,
            speed_up: baseline.map(|baseline| baseline.mean / timing.mean),
            quality: PathQuality::default(),
            built: None,
        }
    }
}

#[derive(Default)]
pub struct Report {
    pub rows: Vec<Row>,
    /// A case (or `None` for the mean of all), an implementation, and the speed-up that it should
    /// reach.
    targets: Vec<(Option<String>, String, f64)>,
}

const MEAN: &str = "geometric mean";

impl Report {
    /// Sets the speed-up that an implementation should reach in one case.
    pub fn expect(&mut self, case: &str, name: &str, target: f64) {
        self.targets.push((Some(case.into()), name.into(), target));
    }

    /// Sets the speed-up that an implementation should reach over all cases.
    pub fn expect_overall(&mut self, name: &str, target: f64) {
        self.targets.push((None, name.into(), target));
    }

    pub fn find(&self, case: &str, name: &str) -> Option<&Row> {
        let mut rows = self.rows.iter();
        rows.find(|row| row.case == case && row.name == name)
    }

    /// Each implementation's geometric mean over the cases.
    pub fn means(&self) -> Vec<Row> {
        let mut means: Vec<Row> = Vec::new();
        for first in &self.rows {
            if means.iter().any(|mean| mean.name == first.name) {
                continue;
            }
            let rows = || self.rows.iter().filter(|row| row.name == first.name);
            let mean = |figure: fn(&Row) -> Option<f64>| {
                let logs = rows().filter_map(figure).map(f64::ln);
                (logs.sum::<f64>() / rows().count() as f64).exp()
            };
            means.push(Row {
                case: MEAN.into(),
                name: first.name.clone(),
                timing: Timing {
                    mean: mean(|row| Some(row.timing.mean)),
                    p99: mean(|row| Some(row.timing.p99)),
                    first: mean(|row| Some(row.timing.first)),
                },
                speed_up: first.speed_up.map(|_| mean(|row| row.speed_up)),
                quality: rows().fold(PathQuality::default(), |all, row| all.merge(row.quality)),
                built: first.built.map(|_| BuildCost {
                    seconds: mean(|row| Some(row.built?.seconds)),
                    bytes: mean(|row| Some(row.built?.bytes as f64)) as usize,
                }),
            });
        }
        means
    }

    /// Prints the rows, and their means if a target is set on those, and records the targets.
    pub fn publish(&self, bench: &Bench, title: &str, note: &str) {
        let columns = [
            "Case",
            "Implementation",
            "Mean",
            "99th pct",
            "First pass",
            "Speed-up",
            "Target",
            "Cost over optimum",
            "Build",
            "Memory",
        ];
        let mut table = Table::new(title, &columns).with_note(note);
        let has_means = self.targets.iter().any(|(case, ..)| case.is_none());
        let means = if has_means { self.means() } else { Vec::new() };
        let checked = |seconds| (!bench.is_profiling()).then(|| duration(seconds));
        for row in self.rows.iter().chain(&means) {
            let target = self.targets.iter().find_map(|(case, name, target)| {
                (case.as_deref().unwrap_or(MEAN) == row.case && *name == row.name)
                    .then_some(*target)
            });
            if let Some(target) = target {
                let measure = format!("{title}, {}: {}", row.case, row.name);
                bench.speed_target(&measure, row.speed_up, target);
            }
            let cells = [
                Some(row.case.clone()),
                Some(row.name.clone()),
                Some(duration(row.timing.mean)),
                checked(row.timing.p99),
                checked(row.timing.first),
                row.speed_up.map(ratio),
                target.map(ratio),
                Some(row.quality.to_string()),
                row.built.map(|built| duration(built.seconds)),
                row.built.map(|built| bytes(built.bytes)),
            ];
            table.row(cells.map(Option::unwrap_or_default));
        }
        bench.print(&table);
    }
}
