//! A traveller with a radius gets only paths that it fits along.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::ascii_case,
    grid_model::GridModel,
    grid_oracle::GridOracle,
    tiling::{LAYOUTS, block},
};

#[test]
fn each_width_takes_the_nearest_gap_that_it_fits() {
    let (grid, start, goal) = ascii_case(
        "............/
         ............/
         ..S........./
         ............/
         ##.####...##/
         ............/
         ............/
         ..G........./
         ............",
    );
    let nav = NavGraph::from(grid);
    let gap_taken = |width: f32| {
        let traveller = Traveller::default().with_radius(width / 2.0);
        let path = nav
            .navigator(&traveller)
            .find_path(start, goal, &default())?;
        Ok(path.cells().find(|cell| cell.y == 4).unwrap().x)
    };
    let expected = [Ok(2), Ok(7), Ok(8), Err(PathError::Unreachable)];
    assert_eq!([1.0, 2.0, 3.0, 4.0].map(gap_taken), expected);
}

#[test]
fn a_wide_traveller_turns_to_reach_a_point_just_round_a_corner() {
    let (grid, start, _) = ascii_case(".#.../.#.../S...G/.....");
    let (model, traveller) = (GridModel::of(grid), Traveller::default().with_radius(1.0));
    let (point, navigator) = (vec2(2.91, 1.54), model.nav.navigator(&traveller));
    let oracle = GridOracle::new(&model, &traveller, None);
    oracle.assert_legal(&navigator.find_path(start, point, &default()).unwrap());
    oracle.assert_legal(&navigator.find_path(point, ivec2(2, 2), &default()).unwrap());
}

#[test]
fn a_hexagon_too_tight_for_a_traveller_is_not_swapped_for_its_neighbour() {
    for &layout in &LAYOUTS[2..] {
        let model = GridModel::of(NavGrid::new(uvec2(7, 7)).unwrap().with_layout(layout));
        let (traveller, middle) = (Traveller::default().with_radius(1.0), ivec2(3, 3));
        for goal in block(3).map(|offset| middle + offset) {
            let result = model
                .nav
                .navigator(&traveller)
                .find_path(middle, goal, &default());
            assert_eq!(
                result.is_ok(),
                (goal - middle).abs().max_element() < 3,
                "{goal}"
            );
        }
    }
}
