//! Queries see edits at once, and snapshots do not.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::cases::{ascii_case, cost, open_map};

#[test]
fn a_new_field_knows_of_a_closed_gap_and_of_a_shortcut() {
    let (grid, start, goal) = ascii_case("S#G/.#./...");
    let mut nav = NavGraph::from(grid);
    let field = |nav: &NavGraph| nav.navigator(&default()).distance_field(goal).unwrap();
    let first = field(&nav);
    nav.set_terrain(ivec2(1, 0), NavTerrain::BLOCKED).unwrap();
    assert_eq!(
        (field(&nav).cost(start), field(&nav).next(start)),
        (None, None)
    );
    nav.set_terrain(ivec2(1, 2), NavTerrain::OPEN).unwrap();
    assert_eq!(field(&nav).next(start), Some(ivec2(1, 2).into()));
    assert_eq!(first.path_from(start).unwrap().cost(), 6.0);
}

#[test]
fn obstacles_move_grow_and_overlap_without_harming_the_terrain() {
    let mut nav = NavGraph::from(NavGrid::from_ascii("234567").unwrap());
    let row = |nav: &NavGraph| -> String {
        let grid = nav.grid().unwrap();
        grid.cells()
            .map(|cell| grid.terrain(cell).unwrap().0.to_string())
            .collect()
    };
    let place = |nav: &mut NavGraph, id: u64, left: f32, right: f32| {
        let shape = NavShape::from(Rectangle::new(right - left, 1.0));
        nav.place_obstacle(
            id,
            shape.at(vec2(left.midpoint(right), 0.5)),
            NavTerrain::BLOCKED,
            0,
        )
        .unwrap();
        row(nav)
    };
    assert_eq!(place(&mut nav, 1, 0.0, 1.0), "034567");
    assert_eq!(place(&mut nav, 1, 1.0, 2.0), "204567");
    assert_eq!(place(&mut nav, 1, 1.0, 4.0), "200067");
    assert_eq!(place(&mut nav, 2, 3.0, 5.0), "200007");
    nav.set_terrain(ivec2(3, 0), NavTerrain(9)).unwrap();
    nav.remove_obstacle(1);
    assert_eq!(row(&nav), "234007");
    nav.remove_obstacle(2);
    assert_eq!(row(&nav), "234967");
}

#[test]
fn a_wall_added_after_preparing_bars_the_diagonal() {
    let (grid, start, goal) = ascii_case(".#./.../S../.G.");
    let mut nav = NavGraph::from(grid);
    nav.prepare();
    nav.set_terrain(IVec2::ZERO, NavTerrain::BLOCKED).unwrap();
    assert_eq!(cost(nav.find_path(start, goal, &default())), Ok(2.0));
}

#[test]
fn a_grid_swapped_in_place_inherits_nothing() {
    let (mut linked, start, goal) = ascii_case("S#G/.#./...");
    linked.add_link(NavLink::new(start, goal, 0.5)).unwrap();
    let mut nav = open_map(3, 3);
    for (grid, expected) in [
        (linked, Ok(0.5)),
        (ascii_case("S#G/.#./...").0, Ok(6.0)),
        (ascii_case("S#G/.#./.#.").0, Err(PathError::Unreachable)),
        (ascii_case("S.G./..../....").0, Ok(2.0)),
    ] {
        nav.prepare();
        *nav.grid_mut().unwrap() = grid;
        assert_eq!(cost(nav.find_path(start, goal, &default())), expected);
    }
}

#[test]
fn views_that_do_not_fit_the_memory_budget_are_made_again() {
    let mut nav = open_map(9, 1).with_memory_budget(0);
    for id in 1..10 {
        let profile = NavProfile::impassable().with_cost(NavTerrain::OPEN, id.into());
        nav.set_profile(ProfileId(id), profile.unwrap()).unwrap();
    }
    for id in (1..10).cycle().take(30) {
        let traveller = Traveller::default().with_profile(ProfileId(id));
        let result = nav
            .navigator(&traveller)
            .find_path(ivec2(0, 0), ivec2(8, 0), &default());
        assert_eq!(cost(result), Ok(8.0 * f32::from(id)));
    }
}

#[test]
fn threads_may_each_edit_and_search_a_clone() {
    let nav = open_map(90, 90);
    std::thread::scope(|scope| {
        for column in 1..5 {
            let mut nav = nav.clone();
            scope.spawn(move || {
                for top in 0..80 {
                    nav.set_terrain(ivec2(column, top), NavTerrain::BLOCKED)
                        .unwrap();
                    let result =
                        nav.find_path(ivec2(column - 1, 0), ivec2(column + 1, 0), &default());
                    assert_eq!(cost(result), Ok(4.0 + 2.0 * top as f32));
                }
            });
        }
    });
}

#[test]
fn bevys_rounder_shapes_are_obstacles_too() {
    let kite = ConvexPolygon::new([
        vec2(-2.4, 0.0),
        vec2(0.0, -0.4),
        vec2(0.9, 0.0),
        vec2(0.0, 0.4),
    ]);
    for (shape, expected) in [
        (NavShape::from(Ellipse::new(2.3, 0.6)), ".###./#####/.###."),
        (RegularPolygon::new(0.9, 4).into(), "..#../.###./..#.."),
        (kite.unwrap().into(), "...../####./....."),
    ] {
        let mut nav = NavGraph::from(NavGrid::new(uvec2(5, 3)).unwrap());
        nav.place_obstacle(0, shape.at(vec2(2.5, 1.5)), NavTerrain::BLOCKED, 0)
            .unwrap();
        let (grid, expected) = (
            nav.grid().unwrap(),
            crate::support::app::ascii_grid(expected),
        );
        assert!(
            grid.cells()
                .all(|cell| grid.terrain(cell) == expected.terrain(cell))
        );
    }
}
