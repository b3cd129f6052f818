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
