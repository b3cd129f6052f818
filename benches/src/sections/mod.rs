//! The sections, a file each.

mod classic;
mod construction;
mod crowds;
mod edit_per_query;
mod edits;
mod features;
mod frames;
mod game;
mod jobs;
mod levels;
mod memory;
mod noise;
mod puzzle;
mod scaling;
mod short;
mod stalls;
mod streaming;
mod streets;
mod terrain;
mod throughput;
mod tree_checks;
mod unreachable;
mod variety;

use bevy_navgraph::prelude::*;

use crate::harness::{Bench, Result};

pub struct Section {
    pub name: &'static str,
    pub about: &'static str,
    pub run: fn(&Bench) -> Result,
}

/// A section is named after its module, whose `run` it calls.
macro_rules! sections {
    ($($module:ident: $about:literal,)*) => {
        &[$(Section { name: stringify!($module), about: $about, run: $module::run }),*]
    };
}

pub const ALL: &[Section] = sections! {
    game: "Game maps: plain A*, nothing built, an edit before every query, and ready",
    noise: "Maps of scattered walls, and weighted A* on the larger",
    terrain: "Ground of several costs: a colony, hills and patches",
    construction: "A colony whose walls come and go, directly and through the plugin",
    streets: "Road networks, beside fast_paths",
    edits: "One edit until workers can see it, beside bevy_northstar",
    short: "Short paths on the game maps",
    unreachable: "Goals that are walled in, on the game maps",
    classic: "Depth-first, breadth-first, Dijkstra, A* and whole trees, on grids and waypoints",
    variety: "Other layouts, floors, profiles, wide agents and one-way streets",
    jobs: "The nearest of many goals, movement ranges and distance fields",
    scaling: "Time and memory from 512×512 to 4096×4096",
    frames: "What a burst of requests, idle agents and a busy scene add to a frame",
    stalls: "How much longer each kind of edit makes a frame, under walking agents",
    streaming: "What loading a chunk, sliding a grid and moving its origin add to a frame",
    memory: "The worst frame and the peak memory of hordes, many fields and many kinds of traveller",
    throughput: "100,000 requests through the ECS, beside a task for each",
    crowds: "A step of a crowd, beside landmass, and of agents that keep one to a cell",
    features: "Every public feature at 32×32 and 2048×2048, directly and through the ECS",
    puzzle: "The sliding puzzle, as a graph that is never stored",
    levels: "Loading a large level in each format, beside its parser alone",
};

/// The sections with these names, or all if there are none.
pub fn chosen(names: &[String]) -> Vec<&'static Section> {
    let is_chosen = |section: &&Section| names.is_empty() || names.contains(&section.name.into());
    ALL.iter().filter(is_chosen).collect()
}

fn search(algorithm: Algorithm, weight: f32) -> SearchSettings {
    SearchSettings {
        algorithm,
        weight,
        ..SearchSettings::default()
    }
}
