//! What is within the stated limits works, and what is past them is refused at once.

use std::f64::consts::SQRT_2;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    assert_close, assert_says,
    cases::{cost, open_map, using},
};

#[test]
fn a_grid_past_the_limits_is_refused_before_it_is_filled() {
    for (size, floors) in [
        (uvec2(0, 5), 1),
        (uvec2(NavGrid::MAX_SIDE + 1, 1), 1),
        (UVec2::splat(NavGrid::MAX_SIDE), 1),
        (UVec2::MAX, u32::MAX),
        (UVec2::splat(4096), 3),
        (UVec2::ONE, 0),
        (UVec2::ONE, NavGrid::MAX_FLOORS + 1),
    ] {
        let grid = NavGrid::from_floors(size, floors, |_| panic!("no cell should be asked for"));
        assert_says(
            grid,
            &format!("{}×{} cells and {floors} floor(s)", size.x, size.y),
        );
    }
}

#[test]
fn a_4096_square_grid_is_crossed() {
    let mut nav = open_map(4096, 4096);
    nav.fill(ivec2(2048, 0), ivec2(2048, 4094), NavTerrain::BLOCKED)
        .unwrap();
    let path = nav
        .find_path(ivec2(0, 0), ivec2(4095, 0), &default())
        .unwrap();
    // Up to the gap, straight through it, and down again.
    let diagonals = 2047.0 + 2046.0;
    assert_close(
        path.cost(),
        diagonals * SQRT_2 + (2.0 * 4095.0 - diagonals) + 2.0,
    );
    assert_eq!(path.cells().count(), 2 * 4095 + 2 + 1);
}

#[test]
fn the_longest_side_of_the_most_expensive_terrain_overflows_nothing() {
    let last = NavGrid::MAX_SIDE as i32 - 1;
    for along in [IVec2::X, IVec2::Y] {
        let grid = NavGrid::from_fn((along * last + 1).as_uvec2(), |_| NavTerrain(255));
        let mut nav = NavGraph::from(grid.unwrap());
        for price in [255.0, 1000.0, 0.001] {
            let profile = NavProfile::default().with_cost(NavTerrain(255), price);
            nav.set_profile(ProfileId::DEFAULT, profile.unwrap())
                .unwrap();
            for algorithm in [Algorithm::Auto, Algorithm::AStar, Algorithm::Dijkstra] {
                let path = nav.find_path(IVec2::ZERO, along * last, &using(algorithm));
                assert_close(path.unwrap().cost(), price * last as f32);
            }
        }
    }
}

#[test]
fn the_farthest_first_cell_keeps_its_paths() {
    let first = ivec2(1_000_000, -1_000_000);
    let grid = NavGrid::new(uvec2(9, 9))
        .unwrap()
        .with_first_cell(first)
        .with_cell_size(0.3);
    let nav = NavGraph::from(grid);
    // Two cells wide, it goes between the nearest corners of the cells.
    for (radius, expected) in [(0.0, 6.0), (0.3, 5.0), (0.45, 6.0)] {
        let traveller = Traveller::default().with_radius(radius);
        let result =
            nav.navigator(&traveller)
                .find_path(first + 1, first + ivec2(7, 1), &default());
        assert_eq!(cost(result), Ok(expected));
    }
}

#[test]
fn the_most_floors_are_climbed() {
    let top = NavGrid::MAX_FLOORS as i32 - 1;
    let mut grid =
        NavGrid::from_floors(uvec2(2, 1), NavGrid::MAX_FLOORS, |_| NavTerrain::OPEN).unwrap();
    for floor in 0..top {
        let stairs = NavLink::new(
            GridCell::new(1, 0, floor),
            GridCell::new(0, 0, floor + 1),
            2.0,
        );
        grid.add_link(stairs).unwrap();
    }
    let result =
        NavGraph::from(grid).find_path(IVec2::ZERO, vec3(0.5, 0.5, top as f32), &default());
    assert_eq!(cost(result), Ok(3.0 * top as f32));
}

#[test]
fn the_most_links_are_searched_and_no_more_are_taken() {
    let mut grid = NavGrid::new(uvec2(512, 512)).unwrap();
    let link = |n: i32| NavLink::new(ivec2(n % 512, n / 512), ivec2(n % 512, 256 + n / 512), 1.0);
    for n in 0..NavGrid::MAX_LINKS {
        grid.add_link(link(n as i32)).unwrap();
    }
    assert_says(grid.add_link(link(0)), "at most 131072 links");
    assert_eq!(
        cost(NavGraph::from(grid).find_path(IVec2::ZERO, ivec2(0, 260), &default())),
        Ok(5.0)
    );
}

#[test]
fn the_widest_traveller_moves_and_a_wider_is_refused() {
    let nav = open_map(70, 64);
    let find = |radius| {
        let traveller = Traveller::default().with_radius(radius);
        cost(
            nav.navigator(&traveller)
                .find_path(ivec2(31, 31), ivec2(37, 31), &default()),
        )
    };
    // From the east corner of one cell to the west corner of the other.
    assert_eq!(find(32.0), Ok(5.0));
    assert_says(find(32.5), "width in cells is 65,");
    assert_says(find(f32::MAX), "at most 64");
}

#[test]
fn a_field_measures_a_way_of_two_million_cells() {
    let size = ivec2(2048, 1801);
    let serpentine = NavGrid::from_fn(size.as_uvec2(), |cell| {
        let gap = if cell.y % 4 == 1 { size.x - 1 } else { 0 };
        NavTerrain((cell.y % 2 == 0 || cell.x == gap).into())
    });
    let nav = NavGraph::from(serpentine.unwrap());
    let field = nav
        .navigator(&default())
        .distance_field(IVec2::ZERO)
        .unwrap();
    assert_eq!(field.cost(size - 1), Some(901.0 * 2047.0 + 1800.0));
}
