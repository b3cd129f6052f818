//! The row in which the map changes before every query.

use bevy::prelude::{IVec2, default};
use bevy_navgraph::prelude::*;

use crate::{
    harness::{Comparison, PathQuality, Result},
    maps::{ByteGrid, Case, Space},
    peers::baseline,
};

/// A map with at most one cell blocked that was open.
struct ToggledMap {
    nav: NavGraph,
    blocked: Option<IVec2>,
}

impl ToggledMap {
    fn block(&mut self, cell: Option<IVec2>) {
        let reopened = std::mem::replace(&mut self.blocked, cell);
        for (cell, terrain) in [(reopened, NavTerrain::OPEN), (cell, NavTerrain::BLOCKED)] {
            if let Some(cell) = cell {
                let edit = self.nav.set_terrain(cell, terrain);
                edit.expect("the cells of a path are on the map");
            }
        }
    }
}

/// For each query, the cell to block: the middle of our path for the query before.
fn cells_to_block(case: &Case<ByteGrid>) -> Vec<Option<IVec2>> {
    let mut toggled = ToggledMap {
        nav: case.space.nav(),
        blocked: None,
    };
    let mut last: Vec<IVec2> = Vec::new();
    let next = |(start, goal): (Place, Place)| {
        let mut cells = last[last.len() / 2..].iter().copied();
        let cell = cells.find(|&cell| ![start, goal].contains(&cell.into()));
        toggled.block(cell);
        if let Ok(path) = toggled.nav.find_path(start, goal, &default()) {
            last = path.cells().map(GridCell::xy).collect();
        }
        cell
    };
    case.ends().into_iter().map(next).collect()
}

pub fn measure(comparison: &mut Comparison<ByteGrid>, name: &str, nav: NavGraph) -> Result {
    if !comparison.bench.wants_row(name) {
        return Ok(());
    }
    let case = comparison.case;
    comparison
        .bench
        .set_status(format!("{}, {name}", case.name));
    let (cells_to_block, ends) = (cells_to_block(case), case.ends());
    let mut toggled = ToggledMap { nav, blocked: None };
    let mut run_query = |index: usize| {
        toggled.block(cells_to_block[index]);
        let result = toggled
            .nav
            .find_path(ends[index].0, ends[index].1, &default());
        result.inspect(ByteGrid::collect_path)
    };
    drop(run_query(0));

    let (mut map, mut quality) = (case.space.clone(), PathQuality::default());
    let check = |index: usize, result| {
        let (query, blocked) = (
            case.queries[index],
            cells_to_block[index].map(|at| map.node(at)),
        );
        blocked.inspect(|&node| map.set(node, 0));
        // A wall makes nothing cheaper, so a legal path at the old optimal cost is still optimal.
        let mut cheapest = comparison.cheapest[index];
        let mut trial = PathQuality::default();
        if trial.add_ours(&map, query, cheapest, 1.0, &result).is_err() {
            cheapest = baseline::astar(&map, query).map(|(_, cost)| cost);
        }
        let outcome = quality.add_ours(&map, query, cheapest, 1.0, &result);
        blocked.inspect(|&node| map.set(node, 1));
        outcome
    };
    let timing = (comparison.bench.time(ends.len(), run_query, check))
        .map_err(|error| format!("{}, {name}: {error}", case.name))?;
    comparison.record(name, timing, quality, None);
    Ok(())
}
