//! The corner rule decides which diagonal steps and lines are legal.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::{ascii_case, cost, smoothed, using},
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
