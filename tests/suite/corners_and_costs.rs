//! Corners, widths and costs, in the cases that pathfinders tend to get wrong.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::{ascii_case, cost, smoothed, using},
    grid_model::GridModel,
    grid_oracle::GridOracle,
    rng::ALGORITHMS,
    tiling::{LAYOUTS, block},
};

#[test]
fn only_squeezing_passes_between_two_corners() {
    let (grid, start, goal) = ascii_case("S.#/.#./#.G");
    for (rule, expected) in [
        (CornerRule::Avoid, Err(PathError::Unreachable)),
        (CornerRule::Cut, Err(PathError::Unreachable)),
        (CornerRule::Squeeze, Ok(3.414)),
    ] {
        let nav = NavGraph::from(grid.clone().with_corner_rule(rule));
        for algorithm in ALGORITHMS {
            let found = cost(nav.find_path(start, goal, &using(algorithm)));
            assert_eq!(found.err(), expected.err());
            assert!(found == expected || algorithm == Algorithm::DepthFirst);
        }
        assert_eq!(
            nav.navigator(&default()).is_reachable(start, goal),
            Ok(expected.is_ok())
        );
    }
}

#[test]
fn smoothing_and_sight_obey_the_corner_rule() {
    for drawing in ["S#/.G", "S./#G"] {
        let (grid, start, goal) = ascii_case(drawing);
        // No centre of these cells is exact in an `f32`.
        let grid = grid.with_cell_size(0.3).with_origin(vec3(7.1, -3.3, 0.0));
        for (rule, thousandths) in [(CornerRule::Avoid, 2000.0), (CornerRule::Cut, 1414.0)] {
            let nav = NavGraph::from(grid.clone().with_corner_rule(rule));
            for settings in [default(), smoothed()] {
                assert_eq!(
                    cost(nav.find_path(start, goal, &settings)),
                    Ok(thousandths / 1e3)
                );
            }
            let sees = nav.navigator(&default()).line_of_sight(start, goal);
            assert_eq!(sees, Ok(rule == CornerRule::Cut));
        }
    }
}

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
fn a_cheap_road_is_worth_the_detour() {
    let (grid, start, goal) = ascii_case("S.........G/22222222222");
    let mut nav = NavGraph::from(grid.with_neighbourhood(Neighbourhood::Four));
    let profile = NavProfile::default()
        .with_cost(NavTerrain(2), 0.25)
        .unwrap();
    nav.set_profile(ProfileId::DEFAULT, profile).unwrap();
    for algorithm in [Algorithm::Auto, Algorithm::AStar, Algorithm::Dijkstra] {
        assert_eq!(
            cost(nav.find_path(start, goal, &using(algorithm))),
            Ok(3.75)
        );
    }
}

#[test]
fn a_teleporter_behind_the_start_is_used() {
    let (mut grid, start, goal) = ascii_case("..S.........G");
    let link = NavLink::new(ivec2(0, 0), goal - IVec2::X, 0.5)
        .one_way()
        .teleporting();
    let link = grid.add_link(link).unwrap();
    let nav = NavGraph::from(grid);
    let path = nav.find_path(start, goal, &default()).unwrap();
    assert_eq!(path.cost(), 3.5);
    assert!(path.links().eq([(2, link)]));
    assert_eq!(cost(nav.find_path(goal, start, &default())), Ok(10.0));
}

#[test]
fn swamp_is_skirted_even_when_smoothing() {
    let (grid, start, goal) = ascii_case("S999G/.999./.999./.....");
    let nav = NavGraph::from(grid);
    assert_eq!(cost(nav.find_path(start, goal, &default())), Ok(8.828));
    let path = nav.find_path(start, goal, &smoothed()).unwrap();
    assert!(path.cost() <= 8.829);
    assert!(
        path.cells()
            .all(|cell| nav.grid().unwrap().terrain(cell) == Some(NavTerrain::OPEN))
    );
}

#[test]
fn a_path_costs_its_steps_and_what_the_movement_range_says() {
    let (grid, start, _) = ascii_case("S.3#./.9.../2#5.G");
    let (model, traveller) = (GridModel::of(grid), Traveller::default());
    let range = model
        .nav
        .navigator(&traveller)
        .movement_range(start, 100.0)
        .unwrap();
    assert_eq!(range.len(), 13);
    for (place, _) in range.iter() {
        let path = model.nav.find_path(start, place, &default()).unwrap();
        GridOracle::new(&model, &traveller, None).assert_legal(&path);
        assert_eq!(cost(Ok(path)), cost(Ok(range.path_to(place).unwrap())));
    }
}
