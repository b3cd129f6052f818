//! Times `bevy_navgraph` beside its peers, on the same queries in one run, and checks every path.

mod harness;
mod maps;
mod peers;
mod sections;

use std::process::ExitCode;

use clap::Parser;
use harness::{Bench, Options, Result};

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result {
    let chosen = sections::chosen(&options.sections);
    let bench = Bench::new(options, chosen.len())?;
    for section in chosen {
        bench.begin(section.name);
        (section.run)(&bench).map_err(|error| format!("{}: {error}", section.name))?;
    }
    bench.finish()
}
