//! Every public feature, on a tiny map and a huge one.

mod agents;
mod editing;
mod in_game;
mod other_queries;
mod paths;
mod waypoints;

use std::{cell::RefCell, hint::black_box};

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use rand::RngExt;

use crate::{
    harness::{Bench, Result, Table, duration, measure_build},
    maps::{ByteGrid, generate, queries, seeded},
};

/// The side of each map, and how many trips are made on it.
const SIZES: [(u32, usize); 2] = [(32, 30), (2048, 5)];
/// Quick work is repeated for this many seconds.
const REPEAT_FOR: f64 = 0.02;

const NOTE: &str = "On ruins among rocks, 32 and 2048 cells a side. Direct is one call with nothing built, and \
    Ready one after `prepare`. Answered is the time from a `PathRequest` to its answer, at 60 frames a second. \
    Frame is the longest `App::update` meanwhile, and Alone the same with `Execution::InFrame`, as on the web.";

#[derive(Clone, Copy, Debug)]
enum Column {
    Direct,
    Ready,
    Answered,
    Frame,
    Alone,
}

const COLUMNS: [Column; 5] = [
    Column::Direct,
    Column::Ready,
    Column::Answered,
    Column::Frame,
    Column::Alone,
];

/// A feature's figures, by map and column.
type FeatureRow = (&'static str, [[String; COLUMNS.len()]; SIZES.len()]);

#[derive(Clone, Copy)]
struct Trip {
    start: IVec2,
    goal: IVec2,
    /// A cell half way along a cheapest path.
    middle: IVec2,
}

/// One of the maps with its test data, and the table rows that its figures go into.
struct Fixture<'a> {
    bench: &'a Bench,
    rows: &'a RefCell<Vec<FeatureRow>>,
    /// An index into [`SIZES`].
    size: usize,
    side: u32,
    map: ByteGrid,
    unbuilt: NavGraph,
    ready: NavGraph,
    trips: Vec<Trip>,
    /// Cells of the largest component, away from the trips' ends.
    sample_cells: Vec<IVec2>,
}

pub fn run(bench: &Bench) -> Result {
    let rows = RefCell::default();
    for size in 0..SIZES.len() {
        let fixture = Fixture::new(bench, &rows, size)?;
        editing::time(&fixture)?;
        paths::time(&fixture)?;
        other_queries::time(&fixture)?;
        waypoints::time(&fixture)?;
        in_game::time(&fixture)?;
        agents::time(&fixture)?;
    }
    let headings = SIZES.map(|(side, _)| COLUMNS.map(|column| format!("{side}: {column:?}")));
    let headings = headings.iter().flatten().map(String::as_str);
    let headings: Vec<_> = ["Feature"].into_iter().chain(headings).collect();
    let mut table = Table::new("Every feature", &headings).with_note(NOTE);
    for (feature, figures) in rows.take() {
        let figures = figures.into_iter().flatten();
        table.row([feature.into()].into_iter().chain(figures));
    }
    bench.print(&table);
    Ok(())
}

/// The cells up to `reach` steps from `centre`.
fn cells_around(centre: IVec2, reach: i32) -> impl Iterator<Item = IVec2> {
    (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| centre + IVec2::new(x, y)))
}

fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() + 0.5
}

impl<'a> Fixture<'a> {
    fn new(bench: &'a Bench, rows: &'a RefCell<Vec<FeatureRow>>, size: usize) -> Result<Self> {
        let (side, trips) = SIZES[size];
        let map = generate::ruins(side);
        let (component, mut random) = (queries::largest_component(&map), seeded(21));
        let mut clear_cells =
            std::iter::repeat_with(|| component[random.random_range(..component.len())])
                .map(|node| map.cell(node))
                .filter(|&cell| cells_around(cell, 1).all(|near| map.cost_at(near) > 0));
        let unbuilt = map.nav();
        let ends = std::iter::from_fn(|| clear_cells.next().zip(clear_cells.next()));
        let trips = ends
            .filter(|(start, goal)| start.chebyshev_distance(*goal) > side / 4)
            .take(bench.count(trips))
            .map(|(start, goal)| {
                let path = unbuilt.find_path(start, goal, &default())?;
                let cells: Vec<_> = path.cells().collect();
                let middle = cells[cells.len() / 2].xy();
                Ok(Trip {
                    start,
                    goal,
                    middle,
                })
            })
            .collect::<Result<Vec<_>>>()?;
        let is_end = |cell| trips.iter().any(|it| cell == it.start || cell == it.goal);
        let sample_cells = clear_cells.filter(|&cell| !is_end(cell)).take(20).collect();
        Ok(Self {
            ready: map.nav(),
            bench,
            rows,
            size,
            side,
            map,
            unbuilt,
            trips,
            sample_cells,
        })
    }

    fn wants(&self, feature: &str) -> bool {
        let name = format!("{}: {feature}", self.side);
        self.bench.set_status(&name);
        self.bench.wants(&name)
    }

    fn record(&self, feature: &'static str, column: Column, seconds: f64) {
        let mut rows = self.rows.borrow_mut();
        let known = rows.iter().position(|row| row.0 == feature);
        let at = known.unwrap_or_else(|| {
            rows.push((feature, default()));
            rows.len() - 1
        });
        rows[at].1[self.size][column as usize] = duration(seconds);
    }

    /// Records the mean time of `work`, which is given the number of the run. It runs in whole passes
    /// of `count`, so that a slow feature is timed on the same trips as a quick one.
    fn measure<A>(
        &self,
        feature: &'static str,
        column: Column,
        count: usize,
        mut work: impl FnMut(usize) -> Result<A>,
    ) -> Result {
        if !self.wants(feature) {
            return Ok(());
        }
        let (mut runs, mut seconds) = (0, 0.0);
        while seconds < REPEAT_FOR {
            let mut batch = runs..runs + runs.max(count);
            runs = batch.end;
            let (outcome, took) = measure_build(|| {
                batch.try_for_each(|run| work(run).map(|made| drop(black_box(made))))
            });
            outcome.map_err(|error| format!("{feature}: {error}"))?;
            seconds += took.seconds;
        }
        self.record(feature, column, seconds / runs as f64);
        Ok(())
    }

    /// Records the mean time of `work` over the trips, with nothing built.
    fn measure_trips<A>(
        &self,
        feature: &'static str,
        mut work: impl FnMut(Trip, usize) -> Result<A>,
    ) -> Result {
        let count = self.trips.len();
        self.measure(feature, Column::Direct, count, |run| {
            work(self.trips[run % count], run)
        })
    }

    fn measure_call<A>(
        &self,
        feature: &'static str,
        mut work: impl FnMut() -> Result<A>,
    ) -> Result {
        self.measure(feature, Column::Direct, 1, |_| work())
    }
}
