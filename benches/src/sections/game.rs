//! The headline: routes of every length on game maps.

use bevy::prelude::default;
use bevy_navgraph::prelude::*;

use super::{search, toggling};
use crate::{
    harness::{Bench, Listing, NOTHING_BUILT, READY, Race, Result, Sheet, duration},
    maps::{Board, Case, catalogue},
    peers,
};

const PLAIN: &str = "AStar";
const EDITED: &str = "Auto, edit before each query";
const EDITED_READY: &str = "Auto, prepared, edit before each query";
const BENDS: &str = "Auto, ready, bends only";

const TARGETS: [(&str, f64); 6] = [
    (PLAIN, 6.0),
    (NOTHING_BUILT, 175.0),
    (EDITED, 175.0),
    (EDITED_READY, 175.0),
    (READY, 2200.0),
    (BENDS, 3000.0),
];
const PREPARE_SECONDS: f64 = 0.25;

pub fn run(bench: &Bench) -> Result {
    let (mut sheet, point) = (Sheet::default(), Traveller::default());
    for case in catalogue::game_maps(bench)? {
        let mut race = Race::new(bench, &mut sheet, &case)?;
        peers::enter(&mut race)?;
        let (nav, plain) = (case.space.nav(), search(Algorithm::AStar, 1.0));
        race.ours(
            PLAIN,
            nav.navigator(&point),
            plain,
            Listing::Everything,
            None,
        )?;
        let ready = race.auto(|| case.space.nav(), &point)?;
        race.ours(
            BENDS,
            ready.navigator(&point),
            default(),
            Listing::Bends,
            None,
        )?;
        toggling::enter(&mut race, EDITED, nav)?;
        toggling::enter(&mut race, EDITED_READY, ready)?;
    }
    for (name, target) in TARGETS {
        sheet.expect_overall(name, target);
    }
    let note = "Speed-ups are over `pathfinding::astar`. Every cell of a route is listed, unless the \
        row says otherwise. An edit blocks a cell of the last route and reopens the one blocked \
        before, and is timed with the query.";
    sheet.publish(bench, "Game maps", note);

    let prepared = sheet.rows.iter().filter(|row| row.name == READY);
    let seconds = prepared.filter_map(|row| Some(row.built?.seconds));
    if let Some(slowest) = seconds.reduce(f64::max) {
        let (result, target) = (duration(slowest), duration(PREPARE_SECONDS));
        let is_met = slowest <= PREPARE_SECONDS;
        bench.target("Game maps: the slowest `prepare`", result, target, is_met);
    }
    plot(bench, &sheet);
    Ok(())
}

/// Races on the game maps, once `adapt` has given each one other queries.
pub fn run_with(
    bench: &Bench,
    title: &str,
    note: &str,
    adapt: impl Fn(&mut Case<Board>),
) -> Result {
    let mut sheet = Sheet::default();
    for mut case in catalogue::game_maps(bench)? {
        adapt(&mut case);
        let mut race = Race::new(bench, &mut sheet, &case)?;
        peers::enter(&mut race)?;
        race.auto(|| case.space.nav(), &Traveller::default())?;
    }
    // No figure is set for these, but neither should be a loss.
    sheet.expect_overall(NOTHING_BUILT, 1.0);
    sheet.expect_overall(READY, 1.0);
    sheet.publish(
        bench,
        title,
        &format!("{note} Speed-ups are over `pathfinding::astar`."),
    );
    Ok(())
}

fn plot(bench: &Bench, sheet: &Sheet) {
    for row in sheet.means() {
        let is_ours = TARGETS.iter().any(|&(name, _)| name == row.name);
        let label = match row.tally.excess() * 100.0 {
            _ if is_ours => format!("bevy_navgraph: {}", row.name),
            ..-0.01 => format!("{} (cuts corners)", row.name),
            excess @ 0.01.. => format!("{} ({excess:.0}% too long)", row.name),
            _ => row.name.clone(),
        };
        if let Some(speed_up) = row.speed_up.filter(|_| row.name != EDITED_READY) {
            bench.plot(label, speed_up, is_ours);
        }
    }
}
