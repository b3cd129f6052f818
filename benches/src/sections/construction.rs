//! A colony that is being built: walls come and go, and cells are paved.

use std::{hint::black_box, time::Instant};

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};
use rand::RngExt;

use crate::{
    harness::{Bench, PathQuality, Report, Result, Row, Timing, app},
    maps::{
        ByteGrid, Case, Space,
        catalogue::QUERIES,
        colony::{ROAD, SOIL, WALL, colony},
        seeded,
    },
    peers::baseline,
};

const EDITED: &str = "Auto, prepared, edit after every fifth query";
/// In queries, or in frames.
const EDIT_INTERVAL: usize = 5;
const FRAMES: usize = 600;

/// A cell, and its new terrain.
type Edit = (IVec2, u8);

pub fn run(bench: &Bench) -> Result {
    let mut report = Report::default();
    for side in [250, 512] {
        let name = format!("{side}×{side} colony");
        if !bench.wants(&name) {
            continue;
        }
        let case = Case::random(&name, colony(side), bench.count(QUERIES));
        bench.set_status(name.clone());
        time_queries(bench, &mut report, &case)?;
        if bench.wants_row("through the plugin") && !bench.is_profiling() {
            let share = indexed_share(&case)?;
            let measure = format!("Construction, {name}: a game's searches that use an index");
            let result = format!("{:.1}%", share * 100.0);
            bench.target(&measure, result, "95%".into(), share >= 0.95);
        }
    }
    report.expect_overall(EDITED, 15.0);
    let note = "In turn a wall is built, a cell is paved, and a wall that was there from the start is \
        dug out. The edits are timed too, and each query is asked once. Speed-ups are over \
        `pathfinding::astar`.";
    report.publish(bench, "Construction", note);
    Ok(())
}

/// Endless edits, each of which changes the map. None is on an end of a query.
fn edits(case: &Case<ByteGrid>) -> impl Iterator<Item = Edit> {
    let (map, mut random) = (&case.space, seeded(19));
    let mut taken: Vec<_> = (case.queries.iter())
        .flat_map(|query| [query.start, query.goal])
        .collect();
    let kinds = [(SOIL, WALL), (SOIL, ROAD), (WALL, SOIL)];
    kinds.into_iter().cycle().map(move |(old, new)| {
        loop {
            let cell = (Vec2::from_array(random.random()) * map.size.as_vec2()).as_ivec2();
            let node = map.node(cell);
            let is_within_reach = map.successors(node).next().is_some();
            if map.cost(node) == old && is_within_reach && !taken.contains(&node) {
                taken.push(node);
                return (cell, new);
            }
        }
    })
}

/// The result of `work`. Its time is added to `seconds`.
fn timed<T>(seconds: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = black_box(work());
    seconds.push(began.elapsed().as_secs_f64());
    result
}

fn time_queries(bench: &Bench, report: &mut Report, case: &Case<ByteGrid>) -> Result {
    let mut edits = edits(case);
    let is_due = |index: usize| index % EDIT_INTERVAL == EDIT_INTERVAL - 1;
    let schedule: Vec<_> = (0..case.queries.len())
        .map(|index| is_due(index).then(|| edits.next()).flatten())
        .collect();

    let (mut nav, mut ours, mut results) = (case.space.nav(), Vec::new(), Vec::new());
    nav.prepare();
    for ((start, goal), &edit) in case.ends().into_iter().zip(&schedule) {
        results.push(timed(&mut ours, || -> Result<_> {
            let result = nav.find_path(start, goal, &default());
            if let Some((cell, terrain)) = edit {
                nav.set_terrain(cell, NavTerrain(terrain))?;
            }
            Ok(result.inspect(ByteGrid::collect_path))
        })?);
    }

    let (mut map, mut theirs, mut quality) = (case.space.clone(), vec![], PathQuality::default());
    let checked = case.queries.iter().zip(schedule).zip(results);
    for ((&query, edit), result) in checked.filter(|_| !bench.is_profiling()) {
        let cheapest = timed(&mut theirs, || baseline::astar(&map, query)).map(|(_, cost)| cost);
        (quality.add_ours(&map, query, cheapest, 1.0, &result))
            .map_err(|error| format!("{}, {EDITED}: {error}", case.name))?;
        if let Some((cell, terrain)) = edit {
            map.set(map.node(cell), terrain);
        }
    }
    let theirs = (!theirs.is_empty()).then(|| Timing::of(theirs));
    let baseline_row = theirs.map(|timing| Row::new(&case.name, baseline::NAME, timing, theirs));
    report.rows.extend(baseline_row);
    report.rows.push(Row {
        quality,
        ..Row::new(&case.name, EDITED, Timing::of(ours), theirs)
    });
    Ok(())
}

/// Plays a game that is edited from its first frame, and makes a request on each.
fn indexed_share(case: &Case<ByteGrid>) -> Result<f64> {
    let (mut game, mut edits) = (app::with_map(case.space.nav()), edits(case));
    app::start(&mut game);
    let (mut waiting, mut found, mut indexed) = (Vec::new(), 0_u32, 0_u32);
    for (frame, &(start, goal)) in (0..FRAMES).zip(case.ends().iter().cycle()) {
        let world = game.world_mut();
        if let Some((cell, terrain)) = (frame % EDIT_INTERVAL == 0).then(|| edits.next()).flatten()
        {
            (world.resource_mut::<NavGraph>()).set_terrain(cell, NavTerrain(terrain))?;
        }
        waiting.push(world.spawn(PathRequest::between(start, goal)).id());
        app::paced_frame(&mut game, |_| {});
        waiting.retain(|&request| {
            let Some(method) = game.world().get(request).map(NavPath::method) else {
                return true;
            };
            found += 1;
            indexed += u32::from(matches!(method, Method::HubLabels | Method::Landmarks));
            game.world_mut().despawn(request);
            false
        });
    }
    Ok(f64::from(indexed) / f64::from(found))
}
