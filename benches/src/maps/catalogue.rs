//! The standard maps: read from the data folder, or generated if there is none.

use std::{fs, path::Path};

use bevy_navgraph::{formats::Scenario, prelude::*};

use super::{ByteGrid, Case, Query, RoadGraph, Space, city, generate};
use crate::harness::{Bench, Result};

pub const QUERIES: usize = 300;

/// A public map, and the generated one that stands in for it.
pub struct StandardMap {
    /// Under `movingai/`, with no extension.
    file: &'static str,
    generated_name: &'static str,
    generate: fn() -> ByteGrid,
}

const GAME_MAPS: [StandardMap; 6] = [
    StandardMap {
        file: "dao/brc202d",
        generated_name: "tunnels",
        generate: || generate::caves(512, 24, 0.48),
    },
    StandardMap {
        file: "bg512/AR0011SR",
        generated_name: "caverns",
        generate: || generate::caves(512, 64, 0.42),
    },
    StandardMap {
        file: "sc1/Aftershock",
        generated_name: "caves",
        generate: || generate::caves(512, 40, 0.4),
    },
    STREETS,
    StandardMap {
        file: "room/16room_000",
        generated_name: "rooms",
        generate: || generate::rooms(512, 16),
    },
    StandardMap {
        file: "maze/maze512-8-0",
        generated_name: "maze",
        generate: || generate::maze(512, 8),
    },
];

pub const STREETS: StandardMap = StandardMap {
    file: "street/Berlin_0_512",
    generated_name: "streets",
    generate: || generate::streets(512),
};

pub const SPARSE_NOISE: StandardMap = StandardMap {
    file: "random/random512-10-0",
    generated_name: "512×512, 10% walls",
    generate: || generate::noise(512, 0.1),
};

impl StandardMap {
    pub fn name(&self, bench: &Bench) -> &'static str {
        match bench.options.data() {
            Some(_) => self.file.rsplit('/').next().unwrap_or(self.file),
            None => self.generated_name,
        }
    }

    pub fn load(&self, bench: &Bench) -> Result<Case<ByteGrid>> {
        let count = bench.count(QUERIES);
        match bench.options.data() {
            Some(dir) => read(&dir.join(format!("movingai/{}.map", self.file)), count),
            None => Ok(Case::random(self.generated_name, (self.generate)(), count)),
        }
    }
}

/// The six game maps, or those named by `--map`.
pub fn game_maps(bench: &Bench) -> Result<Vec<Case<ByteGrid>>> {
    if bench.options.map.is_empty() {
        let wanted = GAME_MAPS.iter().filter(|map| bench.wants(map.name(bench)));
        return wanted.map(|map| map.load(bench)).collect();
    }
    let files = bench.options.map.iter();
    files.map(|file| read(file, bench.count(QUERIES))).collect()
}

/// The map of streets, or the first named by `--map`, with `count` random queries.
pub fn one_game_map(bench: &Bench, count: usize) -> Result<Case<ByteGrid>> {
    let Case { name, space, .. } = match bench.options.map.first() {
        Some(file) => read(file, 1)?,
        None => STREETS.load(bench)?,
    };
    Ok(Case::random(&name, space, count))
}

/// How many waypoints Amsterdam's streets have.
pub const AMSTERDAM: usize = 68_213;

/// Amsterdam with its published queries, or a generated city as large.
pub fn road_network(bench: &Bench, count: usize) -> Result<Case<RoadGraph>> {
    let Some(dir) = bench.options.data() else {
        return Ok(Case::random("generated town", city(AMSTERDAM, 0.0), count));
    };
    let file = |extension: &str| dir.join("roads/amsterdam").with_extension(extension);
    let points = parse(&file("co"), |text| triples(text, "v"))?;
    let node = |number: i32| match u32::try_from(number) {
        Ok(number) if (1..=points.len()).contains(&(number as usize)) => Ok(number - 1),
        _ => Result::Err(format!("there is no waypoint {number}").into()),
    };
    let edges = parse(&file("gr"), |text| {
        let edge = |[from, to, cost]: [i32; 3]| Ok((node(from)?, node(to)?, cost.try_into()?));
        triples(text, "a")?.into_iter().map(edge).collect()
    })?;
    let queries: Vec<_> = parse(&file("queries.tsv"), |text| {
        let rows = triples(text.split_once('\n').map_or("", |(_header, rows)| rows), "")?;
        // A pair with no path fails without a search, which would inflate our speed-up.
        let solved = rows.into_iter().filter(|&[.., cost]| cost >= 0);
        let query = |[start, goal, _]: [i32; 3]| {
            Ok(Query {
                start: node(start)?,
                goal: node(goal)?,
            })
        };
        solved.map(query).collect()
    })?;
    let stride = queries.len().div_ceil(count).max(1);
    let queries = queries.into_iter().step_by(stride).collect();
    let points = points.iter().map(|&[_, x, y]| [x as f32, y as f32].into());
    Ok(Case {
        name: "Amsterdam".into(),
        space: RoadGraph::new(points.collect(), edges)?,
        queries,
    })
}

/// The three numbers on each line that starts with `tag`, as DIMACS files have them.
fn triples(text: &str, tag: &str) -> Result<Vec<[i32; 3]>> {
    let triple = |line: &str| {
        let numbers: Option<Vec<i32>> = line.split_whitespace().map(|it| it.parse().ok()).collect();
        let triple = numbers.and_then(|numbers| numbers.try_into().ok());
        triple.ok_or_else(|| format!("expected three whole numbers, found \"{line}\"").into())
    };
    let lines = text.lines().filter_map(|line| line.strip_prefix(tag));
    lines.map(triple).collect()
}

/// Reads and parses a file, and names it in any error.
fn parse<T>(file: &Path, parser: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let parsed = fs::read_to_string(file)
        .map_err(Into::into)
        .and_then(|text| parser(&text));
    Ok(parsed.map_err(|error| format!("{}: {error}", file.display()))?)
}

/// A Moving AI map, with evenly spaced rows of its scenario, or random queries if it has none.
fn read(file: &Path, count: usize) -> Result<Case<ByteGrid>> {
    let grid = parse(file, |text| Ok(NavGrid::from_moving_ai(text)?))?;
    let map = ByteGrid::from_fn(grid.size(), |cell| grid.terrain(cell).map_or(0, |it| it.0));
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let scenario = file.with_added_extension("scen");
    let case = if scenario.exists() {
        Case {
            name: name.into(),
            queries: parse(&scenario, |text| evenly_spaced(&map, text, count))?,
            space: map,
        }
    } else {
        Case::random(&name, map, count)
    };
    if case.queries.is_empty() {
        return Err(format!("{} has no open cell or no scenario row", file.display()).into());
    }
    Ok(case)
}

fn evenly_spaced(map: &ByteGrid, scenario: &str, count: usize) -> Result<Vec<Query>> {
    let rows = Scenario::read_all(scenario)?;
    let count = count.min(rows.len());
    let query = |index: usize| {
        let row = &rows[index * rows.len() / count];
        let (start, goal) = (map.node(row.start), map.node(row.goal));
        if map.is_open(start) && map.is_open(goal) {
            return Ok(Query { start, goal });
        }
        Err(format!("cell {} or {} is not open ground", row.start, row.goal).into())
    };
    (0..count).map(query).collect()
}
