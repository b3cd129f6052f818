//! The command line.

use std::{env, path::PathBuf};

use clap::{
    Parser,
    builder::{PossibleValue, PossibleValuesParser},
};

use crate::sections;

/// Times bevy_navgraph beside its peers, checks every path, and prints Markdown tables.
#[derive(Parser)]
pub struct Options {
    /// The sections to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(
        sections::ALL.iter().map(|section| PossibleValue::new(section.name).help(section.about))
    ))]
    pub sections: Vec<String>,
    /// A folder holding movingai/ and roads/ [default: NAVGRAPH_DATA, or else generated maps]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Generates the maps even if NAVGRAPH_DATA is set
    #[arg(long, conflicts_with = "data")]
    generated: bool,
    /// A Moving AI .map to use in place of the game maps, with FILE.scen if there is one
    #[arg(long, value_name = "FILE")]
    pub map: Vec<PathBuf>,
    /// Runs only the maps and cases whose names contain TEXT
    #[arg(long, value_name = "TEXT")]
    pub filter: Vec<String>,
    /// Of bevy_navgraph's rows, runs only those whose names contain TEXT
    #[arg(long, value_name = "TEXT")]
    pub row: Vec<String>,
    /// Runs a fifth of the queries
    #[arg(long)]
    pub quick: bool,
    /// Adds the peers that take minutes to build
    #[arg(long, conflicts_with = "no_peers")]
    pub all_peers: bool,
    /// Skips every peer but the pathfinding crate
    #[arg(long)]
    pub no_peers: bool,
    /// For a profiler: runs only bevy_navgraph, PASSES times over the queries, and checks nothing.
    /// The passes run inside a function named `spin`
    #[arg(long, value_name = "PASSES", value_parser = clap::value_parser!(u32).range(1..))]
    pub spin: Option<u32>,
    /// Writes an SVG bar chart of the `game` section
    #[arg(long, value_name = "FILE", conflicts_with = "spin")]
    pub chart: Option<PathBuf>,
}

impl Options {
    /// The folder of public maps, unless maps are to be generated.
    pub fn data(&self) -> Option<PathBuf> {
        let from_environment = env::var_os("NAVGRAPH_DATA").filter(|dir| !dir.is_empty());
        let named = self.data.clone().or(from_environment.map(PathBuf::from));
        named.filter(|_| !self.generated)
    }
}
