//! The corner rule decides which diagonal steps and lines are legal.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::{ascii_case, cost, last_cell, smoothed, using},
    rng::ALGORITHMS,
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
fn the_step_onto_a_goal_that_a_path_ends_next_to_obeys_the_corner_rule() {
    let (grid, start, goal) = ascii_case("....../.###../.#G.../..###./S.....");
    for (rule, end) in [
        (CornerRule::Avoid, ivec2(3, 2)),
        (CornerRule::Cut, ivec2(3, 2)),
        (CornerRule::Squeeze, ivec2(1, 1)),
    ] {
        let nav = NavGraph::from(grid.clone().with_corner_rule(rule));
        let beside = Goal::at(goal).next_to();
        let path = nav.find_path(start, beside.clone(), &default()).unwrap();
        assert_eq!(last_cell(&path), end);
        let field = nav.navigator(&default()).distance_field(beside).unwrap();
        assert_eq!(last_cell(&field.path_from(start).unwrap()), end);
    }
}

#[test]
fn a_building_is_reached_at_its_outer_corner_and_one_cell_of_a_wall_from_the_front() {
    let (grid, start, _) = ascii_case("....G/..##./..##./...../S....");
    let nav = NavGraph::from(grid);
    let end = |cells: &[IVec2]| {
        let goal = Goal::any_of(cells.iter().copied()).next_to();
        last_cell(&nav.find_path(start, goal, &default()).unwrap())
    };
    let building = [ivec2(2, 2), ivec2(3, 2), ivec2(2, 3), ivec2(3, 3)];
    assert_eq!(end(&building), ivec2(1, 1));
    assert_eq!(end(&[ivec2(3, 2)]), ivec2(3, 1));
}
