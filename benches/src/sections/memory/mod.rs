//! The worst frame and the peak memory of scenes that ask for more than the memory budget holds.

mod scenes;

use std::{env, fs, process::Command};

use serde::{Deserialize, Serialize};

use crate::harness::{Bench, Result, Table, bytes, duration};
use scenes::SCENES;

/// Names the one scene that a child process runs.
const SCENE_VARIABLE: &str = "NAVGRAPH_BENCH_SCENE";
const REPORT: &str = "report: ";
/// The most seconds by which a frame may be longer than usual.
const MAX_STALL: f64 = 4e-3;

/// What a scene measured.
#[derive(Default, Serialize, Deserialize)]
struct Figures {
    /// The seconds by which its worst frame was longer than usual.
    stall: Option<f64>,
    /// Of all its maps together.
    budget: usize,
    counted: usize,
    map_bytes: usize,
    peak: Option<usize>,
    outcome: String,
}

/// A line of the process's status in bytes, where the system has one.
fn status(field: &str) -> Option<usize> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    let kilobytes: usize = line.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes << 10)
}

pub fn run(bench: &Bench) -> Result {
    if let Ok(index) = env::var(SCENE_VARIABLE) {
        let before = status("VmRSS:");
        let mut figures = SCENES[index.parse::<usize>()?].1()?;
        figures.peak = (status("VmHWM:").zip(before)).map(|(peak, before)| peak - before);
        println!("{REPORT}{}", serde_json::to_string(&figures)?);
        return Ok(());
    }
    let columns = [
        "Scene",
        "Worst frame",
        "Counted",
        "Peak",
        "Limit",
        "Outcome",
    ];
    let mut table = Table::new("Frames and memory", &columns).with_note(
        "Each scene runs in a process of its own, with default settings. The worst frame is over the \
        median of those in which nothing changes. Counted is `IndexStatus::peak_bytes`. Peak is the most \
        that the process's resident memory grew, on Linux, and its limit is twice the budget plus the map.",
    );
    for (index, (name, _)) in SCENES.iter().enumerate() {
        if !bench.wants(name) {
            continue;
        }
        bench.set_status(*name);
        let figures = in_own_process(index).map_err(|error| format!("{name}: {error}"))?;
        let limit = 2 * figures.budget + figures.map_bytes;
        if let Some(stall) = figures.stall {
            let measure = format!("{name}: worst frame");
            bench.target(
                &measure,
                duration(stall),
                duration(MAX_STALL),
                stall <= MAX_STALL,
            );
        }
        if let Some(peak) = figures.peak {
            bench.target(
                &format!("{name}: memory"),
                bytes(peak),
                bytes(limit),
                peak <= limit,
            );
        }
        table.row([
            (*name).into(),
            figures.stall.map(duration).unwrap_or_default(),
            bytes(figures.counted),
            figures.peak.map(bytes).unwrap_or_default(),
            bytes(limit),
            figures.outcome,
        ]);
    }
    bench.print(&table);
    Ok(())
}

/// A process keeps much of the memory that it frees, so one scene would hide the next one's.
fn in_own_process(scene: usize) -> Result<Figures> {
    let output = Command::new(env::current_exe()?)
        .arg("memory")
        .env(SCENE_VARIABLE, scene.to_string())
        .output()?;
    let said = String::from_utf8_lossy(&output.stdout);
    let report = said.lines().find_map(|line| line.strip_prefix(REPORT));
    let report = report.ok_or_else(|| String::from_utf8_lossy(&output.stderr))?;
    Ok(serde_json::from_str(report)?)
}
