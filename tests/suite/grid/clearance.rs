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

#[test]
fn a_ladder_against_any_wall_is_used_by_any_width() {
    let middle = ivec2(5, 5);
    for layout in LAYOUTS {
        for radius in [0.6, 1.0, 1.2, 1.7, 2.5] {
            for foot in [ivec2(0, 5), ivec2(10, 5), ivec2(5, 0), ivec2(5, 10)] {
                let rooms = NavGrid::from_floors(uvec2(11, 11), 2, |_| NavTerrain::OPEN);
                let mut grid = rooms.unwrap().with_layout(layout);
                let upstairs = |cell: IVec2| GridCell::new(cell.x, cell.y, 1);
                grid.add_link(NavLink::new(foot, upstairs(foot), 1.0))
                    .unwrap();
                let model = GridModel::of(grid);
                let traveller =
                    Traveller::default().with_radius(radius * model.tiling.scale() as f32);
                let path =
                    model
                        .nav
                        .navigator(&traveller)
                        .find_path(middle, upstairs(middle), &default());
                let path =
                    path.unwrap_or_else(|error| panic!("{layout:?}, {radius}, {foot}: {error}"));
                GridOracle::new(&model, &traveller, None).assert_legal(&path);
            }
        }
    }
}

/// The corners of the walls on the two sides of a corridor one hexagon wide are 0.577 apart.
#[test]
fn a_corridor_of_hexagons_admits_only_bodies_that_fit_between_its_corners() {
    for (drawing, widest) in [("#####/S...G/#####", 0.288), ("#####/S...G/.....", 0.5)] {
        let (grid, start, goal) = ascii_case(drawing);
        let model = GridModel::of(grid.with_layout(Layout::HexOddRows));
        for radius in [0.2, 0.288, 0.3, 0.4, 0.49, 0.5] {
            let traveller = Traveller::default().with_radius(radius);
            let navigator = model.nav.navigator(&traveller);
            assert_eq!(navigator.is_reachable(start, goal), Ok(radius <= widest));
            if radius <= widest {
                let path = navigator.find_path(start, goal, &default()).unwrap();
                GridOracle::new(&model, &traveller, None).assert_legal(&path);
                assert_eq!(path.cost(), 4.0);
                assert!(path.points().len() <= 6, "it weaves: {:?}", path.points());
            }
        }
    }
}
