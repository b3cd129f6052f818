//! The public maps under `NAVGRAPH_DATA`.
//!
//! A test that reads them goes in a module called `public_data` and is marked `#[ignore]`, so that
//! plain `cargo test` reports it as skipped. To run those tests:
//!
//! ```text
//! NAVGRAPH_DATA=DIR cargo test --test suite -- --ignored public_data::
//! ```

use std::{
    fs,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use bevy_navgraph::{formats::Scenario, prelude::*};

/// A folder of the data. Panics without it, so that no test passes by checking nothing.
pub fn folder(name: &str) -> PathBuf {
    let root = std::env::var_os("NAVGRAPH_DATA").filter(|root| !root.is_empty());
    let root = root.expect("this test needs NAVGRAPH_DATA to name the folder of public maps");
    let folder = Path::new(&root).join(name);
    assert!(folder.is_dir(), "NAVGRAPH_DATA has no {}", folder.display());
    folder
}

/// Every file with this extension in a folder of the data, or below it, in order.
pub fn files(name: &str, extension: &str) -> Vec<PathBuf> {
    let (mut pending, mut found) = (vec![folder(name)], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == extension) {
            found.push(path);
        }
    }
    assert!(!found.is_empty(), "{name} holds no .{extension} file");
    found.sort();
    found
}

pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A Moving AI map, with its scenarios.
pub struct ScenarioSet {
    pub path: PathBuf,
    pub grid: NavGrid,
    pub scenarios: Vec<Scenario>,
}

impl ScenarioSet {
    /// Each is read as it is asked for.
    pub fn all() -> impl Iterator<Item = Self> {
        files("movingai", "map").into_iter().map(|path| Self {
            grid: NavGrid::from_moving_ai(&read(&path)).unwrap(),
            scenarios: Scenario::read_all(&read(path.with_extension("map.scen"))).unwrap(),
            path,
        })
    }

    /// Asserts that a path joins the scenario's ends by legal steps, at the published length.
    pub fn assert_solves(&self, scenario: &Scenario, path: &NavPath) {
        let is_open = |cell: IVec2| self.grid.terrain(cell) == Some(NavTerrain::OPEN);
        let cells: Vec<_> = path.cells().map(GridCell::xy).collect();
        let place = || format!("{}: {scenario:?}", self.path.display());
        let ends = (cells[0], cells[cells.len() - 1]);
        assert_eq!(ends, (scenario.start, scenario.goal), "{}", place());
        let mut length = 0.0;
        for &[from, to] in cells.array_windows() {
            let is_legal = (to - from).abs().max_element() == 1
                && [to, to.with_x(from.x), to.with_y(from.y)]
                    .into_iter()
                    .all(is_open);
            assert!(is_legal, "{}: the step from {from} to {to}", place());
            length += (to - from).as_dvec2().length();
        }
        // One family of files gives lengths to two decimals.
        let tolerance = match self.path.iter().any(|part| part == "bg512") {
            true => 0.006,
            false => scenario.length * 1e-5,
        };
        for found in [length, path.cost().into()] {
            assert!(
                (found - scenario.length).abs() <= tolerance,
                "{}: found {found}",
                place()
            );
        }
    }
}

/// Amsterdam's streets, with solved queries.
pub struct Streets {
    pub graph: WaypointGraph,
    /// The start, the goal and the cheapest cost, if there is a path.
    pub queries: Vec<(WaypointId, WaypointId, Option<f32>)>,
}

impl Streets {
    pub fn amsterdam() -> Self {
        let folder = folder("roads");
        // The rows of every file end in three whole numbers.
        let rows = |file: &str, prefix: &str| -> Vec<[i32; 3]> {
            let row = |line: &str| {
                let fields = line.strip_prefix(prefix)?.split_whitespace();
                let numbers: Option<Vec<_>> = fields.map(|field| field.parse().ok()).collect();
                numbers?.try_into().ok()
            };
            read(folder.join(file)).lines().filter_map(row).collect()
        };
        let mut graph = WaypointGraph::new();
        let add = |[_, x, y]: [i32; 3]| graph.add(ivec3(x, y, 0).as_vec3()).unwrap();
        let ids: Vec<_> = rows("amsterdam.co", "v ").into_iter().map(add).collect();
        let id = |number: i32| ids[number as usize - 1];
        for [from, to, cost] in rows("amsterdam.gr", "a ") {
            graph
                .connect_one_way(id(from), id(to), cost as f32)
                .unwrap();
        }
        let query =
            |[from, to, cost]: [i32; 3]| (id(from), id(to), (cost >= 0).then_some(cost as f32));
        let queries = rows("amsterdam.queries.tsv", "")
            .into_iter()
            .map(query)
            .collect();
        Self { graph, queries }
    }
}
