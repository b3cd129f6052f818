//! Making a grid, and changing it.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::{Column, Fixture, centre};
use crate::harness::{Result, measure_build};

pub const FIRST_PATH: &str = "A new map, and its first path";
pub const PREPARE: &str = "`prepare`, or the plugin's indexing";

pub fn time(fixture: &Fixture) -> Result {
    let (map, trip) = (&fixture.map, fixture.trips[0]);
    fixture.measure_call("`from_fn`", || Ok(map.nav_grid()))?;
    let symbols = map.cells().flat_map(|cell| {
        let symbol = if map.cost_at(cell) > 0 { '.' } else { '#' };
        (cell.x == 0).then_some('\n').into_iter().chain([symbol])
    });
    let text: String = symbols.collect();
    fixture.measure_call("`from_ascii`", || Ok(NavGrid::from_ascii(&text)?))?;
    let grid = map.nav_grid();
    fixture.measure_call(FIRST_PATH, || {
        Ok(NavGraph::from(grid.clone()).find_path(trip.start, trip.goal, &default())?)
    })?;
    let saved = fixture.unbuilt.to_ron();
    fixture.measure_call("`to_ron`", || Ok(fixture.unbuilt.to_ron()))?;
    fixture.measure_call("`from_ron`", || Ok(NavGraph::from_ron(&saved)?))?;
    let ((), took) = measure_build(|| fixture.ready.prepare());
    fixture.record(PREPARE, Column::Direct, took.seconds);
    edits(fixture, &grid)
}

/// Each edit is made while a snapshot shares the map, as the plugin's does. The path after it pays
/// for bringing the view up to date.
fn edits(fixture: &Fixture, grid: &NavGrid) -> Result {
    let start = fixture.trips[0].start;
    let time = |feature, edit: &dyn Fn(&mut NavGraph, usize) -> Result| {
        let mut nav = NavGraph::from(grid.clone());
        let step = |nav: &NavGraph| nav.find_path(start, start + IVec2::X, &default());
        edit(&mut nav, 0)?;
        step(&nav)?;
        fixture.measure(feature, Column::Direct, 2, |run| {
            let snapshot = nav.clone();
            edit(&mut nav, run + 1)?;
            Ok((step(&nav)?, snapshot))
        })
    };
    // The quarter of the map that is farthest from the path.
    let half = fixture.side as i32 / 2;
    let corner = (1 - start / half) * half;
    let far = corner + half / 2;
    let terrain = |run: usize| NavTerrain(run as u8 % 2);
    time("Edit a cell, and find a short path", &|nav, run| {
        Ok(nav.set_terrain(far, terrain(run))?)
    })?;
    time("… fill 8×8 cells", &|nav, run| {
        Ok(nav.fill(far - 4, far + 3, terrain(run))?)
    })?;
    time("… fill a quarter of the map", &|nav, run| {
        Ok(nav.fill(corner + 2, corner + half - 3, terrain(run))?)
    })?;
    time("… slide the grid by 8 columns", &|nav, run| {
        let (first, size) = (IVec2::X * -8 * (run % 2) as i32, grid.size() + UVec2::X * 8);
        Ok(nav.set_cells(first, size, |_| NavTerrain::OPEN)?)
    })?;
    time("… move its origin", &|nav, run| {
        Ok(nav.set_origin(Vec3::X * run as f32)?)
    })?;
    time("… set or clear a thin wall", &|nav, run| {
        Ok(nav.set_edge(far, far + IVec2::X, terrain(run))?)
    })?;
    let shift = |nav: &mut NavGraph, id: u64, radius, run: usize| -> Result {
        let shape = NavShape::from(Circle::new(radius)).at(centre(far) + (run % 2) as f32);
        Ok(nav.place_obstacle(id, shape, NavTerrain::BLOCKED, 0)?)
    };
    time("… move a small obstacle", &|nav, run| {
        shift(nav, 0, 2.0, run)
    })?;
    time("… move one a tenth of the map wide", &|nav, run| {
        shift(nav, 0, fixture.side as f32 / 20.0, run)
    })?;
    time("… move one of 32 or 2,048 obstacles", &|nav, run| {
        let others = 1..fixture.side as i32 * i32::from(run == 0);
        for id in others {
            let cell = corner + 2 + IVec2::new(id * 37, id * 101 / 7) % (half - 4);
            let shape = NavShape::from(Circle::new(0.4)).at(centre(cell));
            nav.place_obstacle(id as u64, shape, NavTerrain::BLOCKED, 0)?;
        }
        shift(nav, 0, 2.0, run)
    })?;
    time("… change a profile's cost", &|nav, run| {
        let profile = NavProfile::default().with_cost(NavTerrain(2), 2.0 + (run % 2) as f32)?;
        Ok(nav.set_profile(ProfileId::DEFAULT, profile)?)
    })?;
    time("… add or remove a link", &|nav, _| {
        let grid = nav.grid_mut().ok_or("the map is not a grid")?;
        let link = grid.links().next().map(|(id, _)| id);
        match link {
            Some(id) => _ = grid.remove_link(id)?,
            None => {
                _ = grid.add_link(NavLink::new(
                    fixture.sample_cells[0],
                    fixture.sample_cells[1],
                    5.0,
                ))?
            }
        }
        Ok(())
    })
}
