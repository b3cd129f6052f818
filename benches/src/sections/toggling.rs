//! The row in which the map changes before every query.

use bevy::prelude::{IVec2, default};
use bevy_navgraph::prelude::*;

use crate::{
    harness::{Race, Result, Tally},
    maps::{Board, Case, Space},
    peers::yardstick,
};

/// A map with at most one cell blocked that was open.
struct Toggled {
    nav: NavGraph,
    blocked: Option<IVec2>,
}

impl Toggled {
    fn block(&mut self, cell: Option<IVec2>) {
        let reopened = std::mem::replace(&mut self.blocked, cell);
        for (cell, terrain) in [(reopened, NavTerrain::OPEN), (cell, NavTerrain::BLOCKED)] {
            if let Some(cell) = cell {
                let edit = self.nav.set_terrain(cell, terrain);
                edit.expect("the cells of a route are on the map");
            }
        }
    }
}

/// For each query, the cell to block: the middle of our route for the query before.
fn script(case: &Case<Board>) -> Vec<Option<IVec2>> {
    let mut map = Toggled {
        nav: case.space.nav(),
        blocked: None,
    };
    let mut last: Vec<IVec2> = Vec::new();
    let next = |(start, goal): (Place, Place)| {
        let mut cells = last[last.len() / 2..].iter().copied();
        let cell = cells.find(|&cell| ![start, goal].contains(&cell.into()));
        map.block(cell);
        if let Ok(path) = map.nav.find_path(start, goal, &default()) {
            last = path.cells().map(GridCell::xy).collect();
        }
        cell
    };
    case.ends().into_iter().map(next).collect()
}

pub fn enter(race: &mut Race<Board>, name: &str, nav: NavGraph) -> Result {
    if !race.bench.wants_row(name) {
        return Ok(());
    }
    let case = race.case;
    race.bench.doing(format!("{}, {name}", case.name));
    let (script, ends) = (script(case), case.ends());
    let mut map = Toggled { nav, blocked: None };
    let mut ask = |index: usize| {
        map.block(script[index]);
        let answer = map.nav.find_path(ends[index].0, ends[index].1, &default());
        answer.inspect(Board::list)
    };
    drop(ask(0));

    let (mut board, mut tally) = (case.space.clone(), Tally::default());
    let check = |index: usize, answer| {
        let (query, blocked) = (case.queries[index], script[index].map(|at| board.node(at)));
        blocked.inspect(|&node| board.set(node, 0));
        // A wall makes nothing cheaper, so a route at the old cost needs no search to vouch for it.
        let mut cheapest = race.cheapest[index];
        let mut trial = Tally::default();
        if trial
            .add_ours(&board, query, cheapest, 1.0, &answer)
            .is_err()
        {
            cheapest = yardstick::astar(&board, query).map(|(_, cost)| cost);
        }
        let verdict = tally.add_ours(&board, query, cheapest, 1.0, &answer);
        blocked.inspect(|&node| board.set(node, 1));
        verdict
    };
    let timing = (race.bench.time(ends.len(), ask, check))
        .map_err(|error| format!("{}, {name}: {error}", case.name))?;
    race.record(name, timing, tally, None);
    Ok(())
}
