//! Each kind of route, asked for directly and through the ECS.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Column, Site, Trip, block, centre, playing};
use crate::{harness::Result, maps::generate};

const WADER: ProfileId = ProfileId(1);

pub fn between(trip: Trip) -> PathRequest {
    PathRequest::between(trip.start, trip.goal)
}

fn ask(nav: &NavGraph, request: &PathRequest) -> Result<NavPath> {
    let start = request.start.ok_or("the request has no start")?;
    let (goal, search) = (request.goal.clone(), request.search.unwrap_or_default());
    let navigator = nav.navigator(&request.traveller);
    Ok(navigator.find_path(start, goal, &search)?)
}

pub fn time(site: &Site) -> Result {
    let time = |feature, request: &dyn Fn(Trip) -> PathRequest| {
        time_on(site, feature, &site.unbuilt, Some(&site.ready), request)
    };
    let (spots, reach) = (|| site.spots.iter().copied(), site.side as f32 / 16.0);
    let by = |trip, traveller| between(trip).with_traveller(traveller);
    time("A route", &between)?;
    let smooth = SearchSettings {
        smooth: true,
        ..default()
    };
    time("… smoothed", &|trip| between(trip).with_search(smooth))?;
    time("… smoothed, with a radius of 0.35", &|trip| {
        by(trip, Traveller::default().with_radius(0.35)).with_search(smooth)
    })?;
    time("… to `any_of` 20", &|trip| {
        PathRequest::between(trip.start, Goal::any_of(spots()))
    })?;
    time("… `within` 2 cells", &|trip| between(trip).within(2.0))?;
    time("… `next_to`", &|trip| between(trip).next_to())?;
    time("… `beyond` a 16th of the map", &|trip| {
        PathRequest::between(trip.start, trip.start + IVec2::X).beyond(reach)
    })?;
    time("… `beyond` the whole map, `or_nearest`", &|trip| {
        between(trip).beyond(reach * 32.0).or_nearest()
    })?;
    time("… walled in, `or_nearest`", &|trip| {
        PathRequest::between(trip.start, generate::vault(site.side)).or_nearest()
    })?;
    time("… avoiding 20 cells", &|trip| {
        by(trip, Traveller::default().avoiding(spots()))
    })?;
    time("… avoiding a cell on the way", &|trip| {
        by(trip, Traveller::default().avoiding([trip.middle]))
    })?;
    time("… avoiding the goal, `or_nearest`", &|trip| {
        by(trip, Traveller::default().avoiding(block(trip.goal, 1))).or_nearest()
    })?;
    time("… pricing 20 cells", &|trip| {
        let priced = |traveller: Traveller, cell| traveller.pricing(cell, 5.0);
        by(trip, spots().fold(default(), priced))
    })?;
    on_other_maps(site)
}

/// The routes that need a map or a view of their own, which is not prepared.
fn on_other_maps(site: &Site) -> Result {
    let time = |feature, nav, request: &dyn Fn(Trip) -> PathRequest| {
        time_on(site, feature, &nav, None, request)
    };
    time("… with a radius of 1", site.board.nav(), &|trip| {
        let wide = Traveller::default().with_radius(1.0);
        between(trip).with_traveller(wide).or_nearest()
    })?;

    let (mut nav, id) = (site.board.nav(), |cell| u64::from(site.board.node(cell)));
    for trip in &site.trips {
        let body = NavShape::from(Circle::new(0.4)).at(centre(trip.start));
        nav.place_obstacle(id(trip.start), body, NavTerrain::BLOCKED, 0)?;
    }
    time("… from inside its own obstacle", nav, &|trip| {
        let owner = Traveller::default().ignoring(id(trip.start));
        between(trip).with_traveller(owner).or_nearest()
    })?;

    let mut grid = site.board.grid();
    for ends in site.spots.chunks(2).take(4) {
        grid.add_link(NavLink::new(ends[0], ends[1], 5.0).teleporting())?;
    }
    time("… with 4 teleporters", grid.into(), &between)?;

    let hexagons = site.board.grid().with_layout(Layout::HexOddRows);
    time("… on hexagons", hexagons.into(), &|trip| {
        between(trip).or_nearest()
    })?;

    let mut nav = generate::with_patches(&site.board).nav();
    nav.set_profile(WADER, NavProfile::default().with_cost(NavTerrain(4), 1.5)?)?;
    time("… over 5 terrains, by profile", nav, &|trip| {
        between(trip).with_profile(WADER)
    })
}

fn time_on(
    site: &Site,
    feature: &'static str,
    unbuilt: &NavGraph,
    ready: Option<&NavGraph>,
    request: &dyn Fn(Trip) -> PathRequest,
) -> Result {
    if !site.wants(feature) {
        return Ok(());
    }
    let requests: Vec<_> = site.trips.iter().copied().map(request).collect();
    let mut costs = vec![None; requests.len()];
    let mut check = |trip: usize, path: &NavPath| -> Result {
        let cost = *costs[trip].get_or_insert(path.cost());
        // Equally cheap routes are not equally short once they are smoothed.
        let is_smoothed = requests[trip].search.is_some_and(|search| search.smooth);
        if !is_smoothed && (cost - path.cost()).abs() > cost * 1e-4 {
            return Err(format!("trip {trip} cost {cost}, and then {}", path.cost()).into());
        }
        Ok(())
    };
    for (column, nav) in [(Column::Direct, Some(unbuilt)), (Column::Ready, ready)] {
        let Some(nav) = nav else { continue };
        // This builds the traveller's view, and the memory that searches work in.
        ask(nav, &requests[0])?;
        site.clock(feature, column, requests.len(), |run| {
            let trip = run % requests.len();
            check(trip, &ask(nav, &requests[trip])?)
        })?;
    }
    playing::both_ways(site, feature, |game| {
        game.settle_on(ready.unwrap_or(unbuilt).clone());
        check(0, &game.answer(requests[0].clone())?)
    })
}
