//! The questions whose answer is not one route.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Site, block};
use crate::{harness::Result, maps::generate};

pub const FIELD: &str = "`distance_field`, or a `FlowField`";

fn expect(answer: bool, expected: bool) -> Result {
    let wrong = || format!("the answer should be {expected}").into();
    (answer == expected).then_some(()).ok_or_else(wrong)
}

pub fn time(site: &Site) -> Result {
    let traveller = Traveller::default();
    let (ask, vault) = (
        site.unbuilt.navigator(&traveller),
        generate::vault(site.side),
    );
    site.each_trip("`is_reachable`", |trip, _| {
        expect(ask.is_reachable(trip.start, trip.goal)?, true)?;
        expect(ask.is_reachable(trip.start, vault)?, false)
    })?;
    site.each_trip("`would_cut_off`, by a cell on the way", |trip, _| {
        Ok(ask.would_cut_off(trip.start, trip.goal, [trip.middle])?)
    })?;
    site.each_trip("… by a ring round the goal", |trip, _| {
        let ring = block(trip.goal, 1).filter(|&cell| cell != trip.goal);
        expect(ask.would_cut_off(trip.start, trip.goal, ring)?, true)
    })?;
    site.each_trip("`line_of_sight`", |trip, _| {
        Ok(ask.line_of_sight(trip.start, trip.goal)?)
    })?;
    site.each_trip("`movement_range` of 10", |trip, _| {
        Ok(ask.movement_range(trip.start, 10.0)?)
    })?;

    let goal = site.trips[0].goal;
    site.once(FIELD, || Ok(ask.distance_field(goal)?))?;
    let field = ask.distance_field(goal)?;
    site.each_trip("… `path_from`", |trip, _| {
        Ok(field.path_from(trip.start).ok_or("there is no route")?)
    })?;
    site.once("… `fleeing`", || Ok(field.fleeing()))
}
