//! What one edit costs, up to the moment that a worker can search the new map.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::{
    harness::{Bench, OURS, PathQuality, Report, Result, Row, Timing},
    maps::{ByteGrid, Case, Node, Query, Space, catalogue, queries},
};

const CELLS: usize = 100;

/// Each cell is blocked by one edit and opened by the next, so a pass leaves the map as it was.
struct EditSequence(Vec<Node>);

impl EditSequence {
    fn len(&self) -> usize {
        self.0.len() * 2
    }

    /// Each call gives the next cell and its new terrain, in a cycle.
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
    let mut report = Report::default();
    for case in catalogue::game_maps(bench)? {
        bench.set_status(&case.name);
        let samples = queries::anywhere(&case.space, bench.count(CELLS));
        let sequence = EditSequence(samples.iter().map(|query| query.goal).collect());
        let peer = northstar(bench, &case.space, &sequence)?;
        (report.rows)
            .extend(peer.map(|peer| Row::new(&case.name, "bevy_northstar", peer, Some(peer))));
        let timing =
            ours(bench, &case, &sequence).map_err(|error| format!("{}: {error}", case.name))?;
        report.rows.push(Row::new(&case.name, OURS, timing, peer));
    }
    report.expect_overall(OURS, 50.0);
    let note = "Ours is one edit of a prepared map, a snapshot while the last one is still held, and \
        a path of one step on the new snapshot, which brings its view up to date. Speed-ups are over \
        `set_nav` and `build` in bevy_northstar, which needs `--features northstar`.";
    report.publish(bench, "One edit", note);
    Ok(())
}

fn ours(bench: &Bench, case: &Case<ByteGrid>, sequence: &EditSequence) -> Result<Timing> {
    let map = &case.space;
    let is_untouched = |step: &Query| {
        let (start, goal) = (map.cell(step.start), map.cell(step.goal));
        (start - goal).abs().element_sum() == 1
            && !sequence.0.contains(&step.start)
            && !sequence.0.contains(&step.goal)
    };
    let step = queries::nearby(map, CELLS, 2)
        .into_iter()
        .find(is_untouched);
    let step = step.ok_or("the map has too few open cells")?;
    let (start, goal) = (map.place(step.start), map.place(step.goal));

    let mut nav = map.nav();
    nav.prepare();
    let (mut previous_snapshot, mut next_edit) = (nav.clone(), sequence.edits());
    let edit = |_| {
        let (node, terrain) = next_edit();
        let edited = nav.set_terrain(map.cell(node), NavTerrain(terrain));
        let snapshot = nav.clone();
        let result = snapshot.find_path(start, goal, &default());
        let seen = snapshot
            .grid()
            .and_then(|grid| grid.terrain(map.cell(node)));
        previous_snapshot = snapshot;
        (edited.is_ok() && seen == Some(NavTerrain(terrain)), result)
    };
    let cheapest = map.step(step.start, step.goal);
    bench.time(sequence.len(), edit, |index, (is_seen, result)| {
        if !is_seen {
            return Err(format!("the snapshot does not show edit {index}").into());
        }
        PathQuality::default().add_ours(map, step, cheapest, 1.0, &result)
    })
}

#[cfg(feature = "northstar")]
fn northstar(bench: &Bench, map: &ByteGrid, sequence: &EditSequence) -> Result<Option<Timing>> {
    use bevy_northstar::prelude::Nav;

    use crate::peers::northstar;

    if !bench.wants_peers() {
        return Ok(None);
    }
    let (mut grid, mut next_edit) = (northstar::grid(map, 1), sequence.edits());
    let edit = |_| {
        let (node, terrain) = next_edit();
        let nav = if terrain == 0 {
            Nav::Impassable
        } else {
            Nav::Passable(1)
        };
        grid.set_nav(northstar::position(map, node), nav);
        grid.build();
    };
    bench.time(sequence.len(), edit, |_, ()| Ok(())).map(Some)
}

#[cfg(not(feature = "northstar"))]
fn northstar(_: &Bench, _: &ByteGrid, _: &EditSequence) -> Result<Option<Timing>> {
    Ok(None)
}
