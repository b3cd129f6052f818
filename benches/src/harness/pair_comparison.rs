//! Times one kind of query, as run by `bevy_navgraph` and by the `pathfinding` crate.

use super::{Bench, PathQuality, Report, Result, Row};

pub const OURS: &str = "bevy_navgraph";

pub struct PairComparison<'a> {
    pub bench: &'a Bench,
    pub report: &'a mut Report,
    pub case: String,
    /// The function that we are compared with.
    pub peer: &'a str,
    /// How many queries there are.
    pub count: usize,
    /// The speed-up that we should reach.
    pub target: f64,
}

impl PairComparison<'_> {
    /// Times both sides. `check` validates each of our results against the peer's.
    pub fn run<Theirs, Ours>(
        self,
        theirs: impl FnMut(usize) -> Theirs,
        ours: impl FnMut(usize) -> Ours,
        mut check: impl FnMut(usize, &Theirs, Ours, &mut PathQuality) -> Result,
    ) -> Result {
        let (bench, case) = (self.bench, &self.case);
        if !bench.wants(case) {
            return Ok(());
        }
        bench.set_status(case);
        let (mut peer_results, mut baseline) = (Vec::new(), None);
        if !bench.is_profiling() {
            let timing = bench.time(self.count, theirs, |_, result| {
                peer_results.push(result);
                Ok(())
            })?;
            baseline = Some(timing);
            self.report
                .rows
                .push(Row::new(case, self.peer, timing, baseline));
        }
        let mut quality = PathQuality::default();
        let check = |index, result| check(index, &peer_results[index], result, &mut quality);
        let timing =
            (bench.time(self.count, ours, check)).map_err(|error| format!("{case}: {error}"))?;
        self.report.rows.push(Row {
            quality,
            ..Row::new(case, OURS, timing, baseline)
        });
        self.report.expect(case, OURS, self.target);
        Ok(())
    }
}
