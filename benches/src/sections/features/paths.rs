//! Each kind of path, requested directly and through the ECS.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;
use rand::RngExt;

use super::{Column, Fixture, Trip, cells_around, centre, in_game};
use crate::{
    harness::Result,
    maps::{generate, seeded},
};

const WADER: ProfileId = ProfileId(1);
const DOOR: NavTerrain = NavTerrain(3);

pub fn between(trip: Trip) -> PathRequest {
    PathRequest::between(trip.start, trip.goal)
}

fn find_path(nav: &NavGraph, request: &PathRequest) -> Result<NavPath> {
    let start = request.start.ok_or("the request has no start")?;
    let (goal, search) = (request.goal.clone(), request.search.unwrap_or_default());
    let navigator = nav.navigator(&request.traveller).with_range(request.range);
    Ok(navigator.find_path(start, goal, &search)?)
}

pub fn time(fixture: &Fixture) -> Result {
    let time = |feature, request: &dyn Fn(Trip) -> PathRequest| {
        time_on(
            fixture,
            feature,
            &fixture.unbuilt,
            Some(&fixture.ready),
            request,
        )
    };
    let (samples, reach) = (
        || fixture.sample_cells.iter().copied(),
        fixture.side as f32 / 16.0,
    );
    let by = |trip, traveller| between(trip).with_traveller(traveller);
    time("A path", &between)?;
    let smooth = SearchSettings {
        smooth: true,
        ..default()
    };
    time("… smoothed", &|trip| between(trip).with_search(smooth))?;
    time("… smoothed, with a radius of 0.35", &|trip| {
        by(trip, Traveller::default().with_radius(0.35)).with_search(smooth)
    })?;
    time("… to `any_of` 20", &|trip| {
        PathRequest::between(trip.start, Goal::any_of(samples()))
    })?;
    time("… `within` 2 cells", &|trip| between(trip).within(2.0))?;
    time("… `next_to`", &|trip| between(trip).next_to())?;
    let many = scattered_cells(fixture.side, 2000);
    time("… `next_to` any of 2,000", &|trip| {
        PathRequest::between(trip.start, Goal::any_of(many.iter().copied())).next_to()
    })?;
    time("… `in_sight`, within 9 cells", &|trip| {
        between(trip).within(9.0).in_sight()
    })?;
    time("… `in_sight`, at any distance", &|trip| {
        between(trip).in_sight()
    })?;
    time("… advancing by a range of 10", &|trip| {
        between(trip).with_range(10.0).or_nearest()
    })?;
    time("… `not_ending_on` the goal, `or_nearest`", &|trip| {
        let allies = cells_around(trip.goal, 1).chain(samples());
        by(trip, Traveller::default().not_ending_on(allies)).or_nearest()
    })?;
    time("… `stopping_at` a zone on the way", &|trip| {
        by(
            trip,
            Traveller::default().stopping_at(cells_around(trip.middle, 1)),
        )
        .or_nearest()
    })?;
    time("… `stopping_at` a zone round the goal", &|trip| {
        by(
            trip,
            Traveller::default().stopping_at(cells_around(trip.goal, 1)),
        )
        .or_nearest()
    })?;
    time("… `beyond` a 16th of the map", &|trip| {
        PathRequest::between(trip.start, trip.start + IVec2::X).beyond(reach)
    })?;
    time("… `beyond` the whole map, `or_nearest`", &|trip| {
        between(trip).beyond(reach * 32.0).or_nearest()
    })?;
    time("… walled in, `or_nearest`", &|trip| {
        PathRequest::between(trip.start, generate::enclosed_cell(fixture.side)).or_nearest()
    })?;
    time("… avoiding 20 cells", &|trip| {
        by(trip, Traveller::default().avoiding(samples()))
    })?;
    time("… avoiding a cell on the way", &|trip| {
        by(trip, Traveller::default().avoiding([trip.middle]))
    })?;
    time("… avoiding the goal, `or_nearest`", &|trip| {
        by(
            trip,
            Traveller::default().avoiding(cells_around(trip.goal, 1)),
        )
        .or_nearest()
    })?;
    time("… pricing 20 cells", &|trip| {
        let priced = |traveller: Traveller, cell| traveller.pricing(cell, 5.0);
        by(trip, samples().fold(default(), priced))
    })?;
    on_other_maps(fixture)
}

/// Cells anywhere on a map with this side, whether or not they are open.
pub fn scattered_cells(side: u32, count: usize) -> Vec<IVec2> {
    let mut random = seeded(5);
    let mut coordinate = || random.random_range(..side) as i32;
    (0..count)
        .map(|_| ivec2(coordinate(), coordinate()))
        .collect()
}

/// The paths that need a map or a view of their own, which is not prepared.
fn on_other_maps(fixture: &Fixture) -> Result {
    let time = |feature, nav, request: &dyn Fn(Trip) -> PathRequest| {
        time_on(fixture, feature, &nav, None, request)
    };
    time("… with a radius of 1", fixture.map.nav(), &|trip| {
        let wide = Traveller::default().with_radius(1.0);
        between(trip).with_traveller(wide).or_nearest()
    })?;

    let (mut nav, id) = (fixture.map.nav(), |cell| u64::from(fixture.map.node(cell)));
    for trip in &fixture.trips {
        let body = NavShape::from(Circle::new(0.4)).at(centre(trip.start));
        nav.place_obstacle(id(trip.start), body, NavTerrain::BLOCKED, 0)?;
    }
    time("… from inside its own obstacle", nav, &|trip| {
        let owner = Traveller::default().ignoring(id(trip.start));
        between(trip).with_traveller(owner).or_nearest()
    })?;

    let mut grid = fixture.map.nav_grid();
    for ends in fixture.sample_cells.chunks(2).take(4) {
        grid.add_link(NavLink::new(ends[0], ends[1], 5.0).teleporting())?;
    }
    time("… with 4 teleporters", grid.into(), &between)?;

    let mut grid = fixture.map.nav_grid();
    for &first in &fixture.sample_cells {
        let rows = first.y..(first.y + fixture.side as i32 / 8).min(fixture.side as i32);
        for y in rows {
            let terrain = if y == first.y + 3 {
                DOOR
            } else {
                NavTerrain::BLOCKED
            };
            let left = IVec2::new(first.x.min(fixture.side as i32 - 2), y);
            grid.set_edge(left, left + IVec2::X, terrain)?;
        }
    }
    time("… among 20 thin walls with doors", grid.into(), &|trip| {
        between(trip).or_nearest()
    })?;

    let hexagons = fixture.map.nav_grid().with_layout(Layout::HexOddRows);
    time("… on hexagons", hexagons.into(), &|trip| {
        between(trip).or_nearest()
    })?;

    let mut nav = generate::with_patches(&fixture.map).nav();
    nav.set_profile(WADER, NavProfile::default().with_cost(NavTerrain(4), 1.5)?)?;
    time("… over 5 terrains, by profile", nav, &|trip| {
        between(trip).with_profile(WADER)
    })
}

fn time_on(
    fixture: &Fixture,
    feature: &'static str,
    unbuilt: &NavGraph,
    ready: Option<&NavGraph>,
    request: &dyn Fn(Trip) -> PathRequest,
) -> Result {
    if !fixture.wants(feature) {
        return Ok(());
    }
    let requests: Vec<_> = fixture.trips.iter().copied().map(request).collect();
    let mut costs = vec![None; requests.len()];
    let mut check = |trip: usize, path: &NavPath| -> Result {
        let cost = *costs[trip].get_or_insert(path.cost());
        // Equally cheap paths are not equally short once they are smoothed or cut short.
        let request: &PathRequest = &requests[trip];
        let may_differ =
            request.search.is_some_and(|search| search.smooth) || request.range.is_finite();
        if !may_differ && (cost - path.cost()).abs() > cost * 1e-4 {
            return Err(format!("trip {trip} cost {cost}, and then {}", path.cost()).into());
        }
        Ok(())
    };
    for (column, nav) in [(Column::Direct, Some(unbuilt)), (Column::Ready, ready)] {
        let Some(nav) = nav else { continue };
        // This builds the traveller's view, and the memory that searches work in.
        find_path(nav, &requests[0])?;
        fixture.measure(feature, column, requests.len(), |run| {
            let trip = run % requests.len();
            check(trip, &find_path(nav, &requests[trip])?)
        })?;
    }
    in_game::in_both_modes(fixture, feature, |game| {
        game.insert_map(ready.unwrap_or(unbuilt).clone());
        check(0, &game.resolve(requests[0].clone())?)
    })
}
