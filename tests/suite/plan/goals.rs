//! Goals of several places, and reachability.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::{ascii_case, cost, using},
    grid_model::{GridKind, GridModel},
    rng::{ALGORITHMS, for_seeds},
};

#[test]
fn reaching_is_transitive_across_floors() {
    let mut chains = 0;
    for_seeds(150, |rng| {
        let model = GridModel::random(rng, GridKind::AllFeatures, 8);
        for _ in 0..20 {
            let settings = using(rng.pick(&ALGORITHMS));
            let reaches = |from, to| model.nav.find_path(from, to, &settings).is_ok();
            let [a, b, c] = [(); 3].map(|()| model.random_cell(rng));
            if reaches(a, b) && reaches(b, c) {
                assert!(reaches(a, c));
                chains += u32::from(a.floor != c.floor);
            }
        }
    });
    assert!(chains > 30, "only {chains} chains changed floor");
}

#[test]
fn the_nearest_of_several_goals_is_by_walking_cost() {
    let (grid, start, behind_wall) = ascii_case("S#G/.#./.../...");
    let nav = NavGraph::from(grid);
    let (wall, far, beside, outside) = (ivec2(1, 3), ivec2(0, 0), ivec2(0, 2), ivec2(9, 9));
    let find = |goals: &[IVec2]| nav.find_path(start, Goal::any_of(goals.to_vec()), &default());
    let chosen = |goals: &[IVec2]| find(goals).unwrap().goal_index();
    assert_eq!(chosen(&[behind_wall, far]), 1);
    assert_eq!(chosen(&[far, beside, beside]), 1);
    assert_eq!(chosen(&[wall, outside, behind_wall]), 2);
    assert_eq!(cost(find(&[beside, start])), Ok(0.0));
    assert_eq!(
        cost(find(&[wall, outside])),
        Err(PathError::GoalBlocked(wall.into()))
    );
    assert_eq!(cost(find(&[])), Err(PathError::NoGoal));
}
