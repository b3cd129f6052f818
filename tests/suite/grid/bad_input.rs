//! Bad settings and edits of a grid get an error that names the value, and change nothing.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    assert_says,
    bad_input::{BAD_NUMBERS, assert_names},
    cases::open_map,
};

fn assert_untouched(nav: &NavGraph) {
    let grid = nav.grid().unwrap();
    assert!(
        grid.cells()
            .all(|cell| grid.terrain(cell) == Some(NavTerrain::OPEN))
    );
    assert_eq!((grid.links().count(), nav.profiles().count()), (0, 1));
    assert_eq!(nav.obstacles().count(), 0);
}

#[test]
fn edits_outside_the_grid_are_refused_whole() {
    let mut nav = open_map(4, 3);
    let wall = NavTerrain::BLOCKED;
    for (cell, name) in [
        (GridCell::new(4, 0, 0), "(4, 0)"),
        (GridCell::new(0, -1, 0), "(0, -1)"),
        (GridCell::new(1, 1, 1), "(1, 1) on floor 1"),
        (
            GridCell::new(i32::MIN, 1, -1),
            "(-2147483648, 1) on floor -1",
        ),
    ] {
        let message = format!("cell {name} is outside the grid, which runs from (0, 0) to (3, 2)");
        assert_says(nav.set_terrain(cell, wall), &message);
        assert_says(nav.fill(IVec2::ZERO, cell, wall), &message);
        assert_says(nav.fill(cell, IVec2::ZERO, wall), &message);
        let link = NavLink::new(IVec2::ZERO, cell, 1.0);
        assert_says(nav.grid_mut().unwrap().add_link(link), &message);
    }
    assert_says(
        nav.place_obstacle(1, Circle::new(1.0), wall, 2),
        "on floor 2",
    );
    assert_untouched(&nav);
}

#[test]
fn a_grid_built_with_a_bad_number_reports_it_until_that_is_corrected() {
    let grid = || NavGrid::new(uvec2(3, 3)).unwrap();
    for bad in BAD_NUMBERS.into_iter().chain([0.0]) {
        assert_names(
            grid().with_floor_height(bad).check(),
            "the floor height",
            bad,
        );
        let faulty = grid().with_cell_extent(vec2(2.0, bad));
        assert_eq!(faulty.cell_size(), Vec2::ONE);
        let nav = NavGraph::from(faulty);
        nav.prepare();
        assert_names(
            nav.find_path(IVec2::ZERO, IVec2::ONE, &default()),
            "the cell size",
            bad,
        );
    }
    assert_names(
        grid().with_first_cell(ivec2(0, 2_000_000)).check(),
        "the first cell",
        2e6,
    );

    let twice = grid().with_cell_size(-2.0).with_origin(Vec3::NAN);
    assert_names(
        twice.clone().with_origin(Vec3::ONE).check(),
        "the cell size",
        -2.0,
    );
    assert_names(
        twice.clone().with_cell_size(2.0).check(),
        "the origin",
        f32::NAN,
    );
    assert_eq!(
        twice.with_origin(Vec3::ONE).with_cell_size(2.0).check(),
        Ok(())
    );
}

#[test]
fn bad_costs_links_and_profiles_are_refused() {
    let mut nav = open_map(3, 3);
    let link = |cost| NavLink::new(IVec2::ZERO, IVec2::ONE, cost);
    let grid = nav.grid_mut().unwrap();
    for bad in BAD_NUMBERS.into_iter().chain([1e6]) {
        assert_names(grid.add_link(link(bad)), "a link's cost", bad);
        assert_names(
            NavProfile::default().with_cost(NavTerrain(2), bad),
            "a terrain's cost",
            bad,
        );
    }
    assert_says(
        grid.add_link(link(1.0).only_for([ProfileId(64)])),
        "ProfileId(64)",
    );
    let id = grid.add_link(link(1.0)).unwrap();
    grid.remove_link(id).unwrap();
    assert_eq!(grid.remove_link(id), Err(MapError::UnknownLink(id)));
    assert_names(
        NavProfile::default().with_cost(NavTerrain(2), 0.0),
        "a terrain's cost",
        0.0,
    );
    assert_says(
        NavProfile::default().with_cost(NavTerrain::BLOCKED, 1.0),
        "BLOCKED",
    );
    assert_says(nav.set_profile(ProfileId(255), default()), "ProfileId(255)");
    assert_untouched(&nav);
}
