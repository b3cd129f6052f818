//! Queries whose result is not one path: reachability, raycasts, ranges and fields.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Fixture, cells_around};
use crate::{harness::Result, maps::generate};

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

    let goal = fixture.trips[0].goal;
    fixture.measure_call(FIELD, || Ok(navigator.distance_field(goal)?))?;
    let field = navigator.distance_field(goal)?;
    fixture.measure_trips("… `path_from`", |trip, _| {
        Ok(field.path_from(trip.start).ok_or("there is no path")?)
    })?;
    fixture.measure_call("… `fleeing`", || Ok(field.fleeing()))
}
