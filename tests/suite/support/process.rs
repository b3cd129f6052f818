//! Running a test again in a process of its own, since task pools and memory belong to the process.

use std::{env, process::Command};

use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool, TaskPoolBuilder};

const CASE: &str = "NAVGRAPH_TEST_CASE";
const REPORT: &str = "report: ";

/// Runs `work` once for each case, in a new process whose pools have the case's number of threads,
/// and returns what each run reported. `test` is the calling test's full name.
///
/// In such a process it does that one case, and returns `None`.
pub fn in_processes<T>(
    test: &str,
    cases: &[(usize, T)],
    work: impl Fn(&T) -> String,
) -> Option<Vec<String>> {
    if let Ok(index) = env::var(CASE) {
        let (threads, case) = &cases[index.parse::<usize>().unwrap()];
        let pool = || TaskPoolBuilder::new().num_threads(*threads).build();
        AsyncComputeTaskPool::get_or_init(pool);
        ComputeTaskPool::get_or_init(pool);
        println!("{REPORT}{}", work(case));
        return None;
    }
    let run = |index: usize| {
        let output = Command::new(env::current_exe().unwrap())
            .args([test, "--exact", "--nocapture"])
            .env(CASE, index.to_string())
            .output()
            .unwrap();
        let [said, errors] =
            [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        let report = said.lines().find_map(|line| line.split_once(REPORT));
        let (_, report) =
            report.unwrap_or_else(|| panic!("case {index} failed:\n{said}\n{errors}"));
        report.to_owned()
    };
    Some((0..cases.len()).map(run).collect())
}
