//! One job, done by `bevy_navgraph` and by the `pathfinding` crate.

use super::{Bench, Result, Row, Sheet, Tally};

pub const OURS: &str = "bevy_navgraph";

pub struct Duel<'a> {
    pub bench: &'a Bench,
    pub sheet: &'a mut Sheet,
    pub case: String,
    /// The function that we are compared with.
    pub peer: &'a str,
    /// How many queries there are.
    pub count: usize,
    pub target: f64,
}

impl Duel<'_> {
    /// Times both sides. `check` judges each of our answers, given the peer's.
    pub fn run<Theirs, Ours>(
        self,
        theirs: impl FnMut(usize) -> Theirs,
        ours: impl FnMut(usize) -> Ours,
        mut check: impl FnMut(usize, &Theirs, Ours, &mut Tally) -> Result,
    ) -> Result {
        let (bench, case) = (self.bench, &self.case);
        if !bench.wants(case) {
            return Ok(());
        }
        bench.doing(case);
        let (mut answers, mut baseline) = (Vec::new(), None);
        if !bench.spins() {
            let timing = bench.time(self.count, theirs, |_, answer| {
                answers.push(answer);
                Ok(())
            })?;
            baseline = Some(timing);
            self.sheet
                .rows
                .push(Row::new(case, self.peer, timing, baseline));
        }
        let mut tally = Tally::default();
        let check = |index, answer| check(index, &answers[index], answer, &mut tally);
        let timing =
            (bench.time(self.count, ours, check)).map_err(|error| format!("{case}: {error}"))?;
        self.sheet.rows.push(Row {
            tally,
            ..Row::new(case, OURS, timing, baseline)
        });
        self.sheet.expect(case, OURS, self.target);
        Ok(())
    }
}
