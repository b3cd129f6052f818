//! Queries whose result is not one path: reachability, raycasts, ranges and fields.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Column, Fixture, cells_around, paths::scattered_cells};
use crate::{
    harness::Result,
    maps::{colony::colony, generate},
};

pub const FIELD: &str = "`distance_field`, or a `FlowField`";

fn expect(result: bool, expected: bool) -> Result {
    let wrong = || format!("the result should be {expected}").into();
    (result == expected).then_some(()).ok_or_else(wrong)
}

pub fn time(fixture: &Fixture) -> Result {
    let traveller = Traveller::default();
    let (navigator, enclosed_cell) = (
        fixture.unbuilt.navigator(&traveller),
        generate::enclosed_cell(fixture.side),
    );
    fixture.measure_trips("`is_reachable`", |trip, _| {
        expect(navigator.is_reachable(trip.start, trip.goal)?, true)?;
        expect(navigator.is_reachable(trip.start, enclosed_cell)?, false)
    })?;
    fixture.measure_trips("`would_cut_off`, by a cell on the way", |trip, _| {
        Ok(navigator.would_cut_off(trip.start, trip.goal, [trip.middle])?)
    })?;
    fixture.measure_trips("… by a ring round the goal", |trip, _| {
        let ring = cells_around(trip.goal, 1).filter(|&cell| cell != trip.goal);
        expect(navigator.would_cut_off(trip.start, trip.goal, ring)?, true)
    })?;
    fixture.measure_trips("`line_of_sight`", |trip, _| {
        Ok(navigator.line_of_sight(trip.start, trip.goal)?)
    })?;
    fixture.measure_trips("`movement_range` of 10", |trip, _| {
        Ok(navigator.movement_range(trip.start, 10.0)?)
    })?;

    fixture.measure_trips("… among allies and zones", |trip, _| {
        let traveller = Traveller::default()
            .not_ending_on(cells_around(trip.start + IVec2::X * 3, 1))
            .stopping_at(cells_around(trip.start - IVec2::X * 3, 1));
        Ok(fixture
            .unbuilt
            .navigator(&traveller)
            .movement_range(trip.start, 10.0)?)
    })?;
    for (feature, count) in [
        ("`formation` of 10", 10),
        ("… of 10,000, or a quarter of the map", 10_000),
    ] {
        let count = count.min(fixture.side.pow(2) as usize / 4);
        let group = |start| -> Result<Vec<Place>> {
            let near = navigator.movement_range(start, 2.0 * (count as f32).sqrt())?;
            Ok(near.iter().map(|(place, _)| place).take(count).collect())
        };
        let groups = fixture.trips.iter().map(|trip| group(trip.start));
        let groups = groups.collect::<Result<Vec<_>>>()?;
        fixture.measure_trips(feature, |trip, run| {
            Ok(navigator.formation(&groups[run % groups.len()], trip.goal)?)
        })?;
    }
    time_many_goals(fixture)?;

    let goal = fixture.trips[0].goal;
    fixture.measure_call(FIELD, || Ok(navigator.distance_field(goal)?))?;
    let field = navigator.distance_field(goal)?;
    fixture.measure_trips("… `path_from`", |trip, _| {
        Ok(field.path_from(trip.start).ok_or("there is no path")?)
    })?;
    fixture.measure_call("… `fleeing`", || Ok(field.fleeing()))
}

/// A colonist looks for the nearest tree to fell.
fn time_many_goals(fixture: &Fixture) -> Result {
    let side = fixture.side.min(250);
    let map = colony(side);
    let nav = map.nav();
    let mut open = scattered_cells(side, 8000);
    open.retain(|&cell| map.cost_at(cell) > 0);
    let (trees, starts) = open.split_at(2000);
    let goal = Goal::any_of(trees.iter().copied()).next_to().or_nearest();
    nav.find_path(starts[0], goal.clone(), &default())?;
    let feature = "A path `next_to` any of 2,000, on a colony of up to 250";
    fixture.measure(feature, Column::Direct, starts.len(), |run| {
        Ok(nav.find_path(starts[run % starts.len()], goal.clone(), &default())?)
    })
}
