//! Starts and goals that are blocked or unreachable.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, search::CustomHeuristic};

use crate::support::cases::{ascii_case, last_cell, open_map, using};

#[test]
fn an_enclosed_goal_is_unreachable_without_searching_the_whole_map() {
    let (mut nav, goal) = (open_map(1024, 1024), IVec2::splat(900));
    let estimates = Arc::new(AtomicU32::new(0));
    let counter = estimates.clone();
    let counting = CustomHeuristic::new(move |_, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        0.0
    });
    let traveller = Traveller::default();
    // The ring is drawn after a first query, so that the connected components are out of date.
    assert!(nav.find_path(IVec2::ZERO, goal, &default()).is_ok());
    nav.fill(goal - 1, goal + 1, NavTerrain::BLOCKED).unwrap();
    nav.set_terrain(goal, NavTerrain::OPEN).unwrap();
    let navigator = nav.navigator(&traveller).with_heuristic(&counting);
    let find = || navigator.find_path(IVec2::ZERO, goal, &default()).err();
    assert_eq!(find(), Some(PathError::Unreachable));
    assert!(estimates.swap(0, Ordering::Relaxed) < 100_000);
    assert_eq!(find(), Some(PathError::Unreachable));
    assert_eq!(estimates.load(Ordering::Relaxed), 0);

    let small_budget = SearchSettings {
        node_budget: Some(10),
        ..using(Algorithm::AStar)
    };
    let error = |goal| nav.find_path(IVec2::ZERO, goal, &small_budget).err();
    assert_eq!(error(goal), Some(PathError::Unreachable));
    assert_eq!(error(goal + 2), Some(PathError::BudgetSpent(10)));
}

#[test]
fn a_goal_in_a_wall_is_refused_or_approached() {
    let nav = NavGraph::from(NavGrid::from_ascii("....#").unwrap());
    let (start, wall) = (IVec2::ZERO, ivec2(4, 0));
    let find = |goal: Goal| nav.find_path(start, goal, &default());
    assert_eq!(
        find(wall.into()).err(),
        Some(PathError::GoalBlocked(wall.into()))
    );
    for (goal, is_partial) in [
        (Goal::at(wall).or_nearest(), true),
        (Goal::at(wall).next_to(), false),
        (Goal::at(wall).within(1.0), false),
    ] {
        let path = find(goal).unwrap();
        assert_eq!(
            (last_cell(&path), path.is_partial()),
            (ivec2(3, 0), is_partial)
        );
    }
}

#[test]
fn of_equally_near_cells_the_cheapest_is_taken() {
    let middle = ivec2(3, 3);
    for origin in [0.0, 5000.7] {
        let grid = NavGrid::new(uvec2(7, 7)).unwrap().with_cell_size(1.1);
        let mut nav = NavGraph::from(grid.with_origin(vec3(origin, -origin / 3.0, 0.0)));
        nav.set_terrain(middle, NavTerrain::BLOCKED).unwrap();
        for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            let path = nav.find_path(middle + side * 3, Goal::at(middle).or_nearest(), &default());
            let path = path.unwrap();
            assert_eq!((last_cell(&path), path.cost()), (middle + side, 2.0));
        }
    }
}

#[test]
fn a_distant_goal_is_approached_squarely() {
    let goal = Goal::at(ivec2(300, 20)).or_nearest();
    let path = open_map(4, 40)
        .find_path(IVec2::ZERO, goal, &default())
        .unwrap();
    assert_eq!(last_cell(&path), ivec2(3, 20));
}

#[test]
fn a_start_in_a_wall_is_an_error_whatever_the_goal() {
    let nav = NavGraph::from(NavGrid::from_ascii("#..").unwrap());
    for goal in [Goal::at(ivec2(2, 0)).or_nearest(), IVec2::ZERO.into()] {
        let error = nav.find_path(IVec2::ZERO, goal, &default()).err();
        assert_eq!(error, Some(PathError::StartBlocked(IVec2::ZERO.into())));
    }
}

#[test]
fn a_click_too_near_a_wall_stops_where_the_traveller_fits() {
    let (grid, left, right) = ascii_case("...#.../S..#..G/...#.../.......");
    let (nav, traveller) = (NavGraph::from(grid), Traveller::default().with_radius(0.5));
    let navigator = nav.navigator(&traveller);
    for (click, fit) in [
        (vec2(2.8, 2.3), vec3(2.5, 2.3, 0.0)),
        (vec2(4.2, 2.3), vec3(4.5, 2.3, 0.0)),
    ] {
        for start in [left, right] {
            let exact = navigator.find_path(start, click, &default());
            assert_eq!(exact.err(), Some(PathError::GoalBlocked(click.into())));
            let path = navigator
                .find_path(start, Goal::at(click).or_nearest(), &default())
                .unwrap();
            assert!(path.is_partial());
            assert!(
                path.points().last().unwrap().abs_diff_eq(fit, 1e-4),
                "{path:?}"
            );
        }
    }
}

#[test]
fn a_partial_field_to_a_wall_ends_beside_it() {
    let nav = NavGraph::from(NavGrid::from_ascii("...##").unwrap());
    let (traveller, wall) = (Traveller::default(), ivec2(4, 0));
    let field = |goal: Goal| nav.navigator(&traveller).distance_field(goal);
    assert_eq!(
        field(wall.into()).err(),
        Some(PathError::GoalBlocked(wall.into()))
    );
    assert_eq!(
        field(Goal::at(wall).or_nearest())
            .unwrap()
            .cost(IVec2::ZERO),
        Some(2.0)
    );
}
