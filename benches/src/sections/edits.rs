//! What one edit costs, up to the moment that a worker can search the new map.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::{
    harness::{Bench, OURS, Result, Row, Sheet, Tally, Timing},
    maps::{Board, Case, Node, Query, Space, catalogue, queries},
};

const CELLS: usize = 100;

/// Each cell is blocked by one edit and opened by the next, so a pass leaves the map as it was.
struct Script(Vec<Node>);

impl Script {
    fn len(&self) -> usize {
        self.0.len() * 2
    }

    /// Each call gives the next cell and its new terrain, round and round.
    fn edits(&self) -> impl FnMut() -> (Node, u8) {
        let mut done = 0;
        move || {
            let edit = (self.0[done / 2], u8::from(done % 2 == 1));
            done = (done + 1) % self.len();
            edit
        }
    }
}

pub fn run(bench: &Bench) -> Result {
    let mut sheet = Sheet::default();
    for case in catalogue::game_maps(bench)? {
        bench.doing(&case.name);
        let spots = queries::anywhere(&case.space, bench.count(CELLS));
        let script = Script(spots.iter().map(|spot| spot.goal).collect());
        let peer = northstar(bench, &case.space, &script)?;
        (sheet.rows)
            .extend(peer.map(|peer| Row::new(&case.name, "bevy_northstar", peer, Some(peer))));
        let timing =
            ours(bench, &case, &script).map_err(|error| format!("{}: {error}", case.name))?;
        sheet.rows.push(Row::new(&case.name, OURS, timing, peer));
    }
    sheet.expect_overall(OURS, 50.0);
    let note = "Ours is one edit of a prepared map, a snapshot while the last one is still held, and \
        a route of one step on the new snapshot, which brings its view up to date. Speed-ups are over \
        `set_nav` and `build` in bevy_northstar, which needs `--features northstar`.";
    sheet.publish(bench, "One edit", note);
    Ok(())
}

fn ours(bench: &Bench, case: &Case<Board>, script: &Script) -> Result<Timing> {
    let board = &case.space;
    let is_untouched = |step: &Query| {
        let (start, goal) = (board.cell(step.start), board.cell(step.goal));
        (start - goal).abs().element_sum() == 1
            && !script.0.contains(&step.start)
            && !script.0.contains(&step.goal)
    };
    let step = queries::nearby(board, CELLS, 2)
        .into_iter()
        .find(is_untouched);
    let step = step.ok_or("the map has too few open cells")?;
    let (start, goal) = (board.place(step.start), board.place(step.goal));

    let mut nav = board.nav();
    nav.prepare();
    let (mut held, mut next_edit) = (nav.clone(), script.edits());
    let edit = |_| {
        let (node, terrain) = next_edit();
        let edited = nav.set_terrain(board.cell(node), NavTerrain(terrain));
        let snapshot = nav.clone();
        let answer = snapshot.find_path(start, goal, &default());
        let seen = snapshot
            .grid()
            .and_then(|grid| grid.terrain(board.cell(node)));
        held = snapshot;
        (edited.is_ok() && seen == Some(NavTerrain(terrain)), answer)
    };
    let cheapest = board.step(step.start, step.goal);
    bench.time(script.len(), edit, |index, (is_seen, answer)| {
        if !is_seen {
            return Err(format!("the snapshot does not show edit {index}").into());
        }
        Tally::default().add_ours(board, step, cheapest, 1.0, &answer)
    })
}

#[cfg(feature = "northstar")]
fn northstar(bench: &Bench, board: &Board, script: &Script) -> Result<Option<Timing>> {
    use bevy_northstar::prelude::Nav;

    use crate::peers::northstar;

    if !bench.wants_peers() {
        return Ok(None);
    }
    let (mut grid, mut next_edit) = (northstar::grid(board, 1), script.edits());
    let edit = |_| {
        let (node, terrain) = next_edit();
        let nav = if terrain == 0 {
            Nav::Impassable
        } else {
            Nav::Passable(1)
        };
        grid.set_nav(northstar::position(board, node), nav);
        grid.build();
    };
    bench.time(script.len(), edit, |_, ()| Ok(())).map(Some)
}

#[cfg(not(feature = "northstar"))]
fn northstar(_: &Bench, _: &Board, _: &Script) -> Result<Option<Timing>> {
    Ok(None)
}
