//! A bad query gets an error that names the value, on every kind of map.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    assert_says,
    bad_input::{BAD_NUMBERS, assert_names},
    cases::{cost, open_map, waypoint_pair},
};

#[test]
fn bad_numbers_in_a_query_are_named_on_both_kinds_of_map() {
    let (start, goal) = (vec2(0.5, 0.5), vec2(1.5, 0.5));
    for nav in [open_map(2, 1), waypoint_pair().0.into()] {
        let find = |traveller: Traveller, goal: Goal| {
            nav.navigator(&traveller).find_path(start, goal, &default())
        };
        let point = Traveller::default;
        for bad in BAD_NUMBERS {
            let settings = SearchSettings {
                weight: bad,
                ..default()
            };
            assert_names(
                nav.find_path(start, goal, &settings),
                "the heuristic weight",
                bad,
            );
            assert_names(
                find(point().with_radius(bad), goal.into()),
                "the radius",
                bad,
            );
            assert_names(
                find(point().pricing(goal, bad), goal.into()),
                "a place's price",
                bad,
            );
            assert_names(
                find(point(), Goal::at(goal).within(bad)),
                "the goal's distance",
                bad,
            );
            assert_names(
                find(point(), Goal::at(goal).beyond(bad)),
                "the goal's distance",
                bad,
            );
        }
        for bad in [f32::NAN, -1.5] {
            assert_names(
                nav.navigator(&point()).movement_range(start, bad),
                "budget",
                bad,
            );
        }
        assert_says(
            find(point().with_profile(ProfileId(200)), goal.into()),
            "no profile 200",
        );
        assert_says(
            find(point(), vec2(f32::NAN, 1.0).into()),
            "the goal, point (NaN, 1), is outside",
        );
        assert_eq!(
            cost(find(point(), Goal::at(goal).within(f32::MAX))),
            Ok(0.0)
        );
        assert!(
            find(
                point().avoiding([Vec2::NAN]).pricing(IVec2::MAX, 1.0),
                goal.into()
            )
            .is_ok()
        );
    }
}

#[test]
fn a_place_off_the_map_is_named_with_the_map() {
    let (graph, a, _) = waypoint_pair();
    let (grid, mut roads) = (open_map(64, 32), NavGraph::from(graph));
    let message = "the goal, cell (70, 3), is outside the 64×32 grid";
    assert_says(
        grid.find_path(IVec2::ZERO, ivec2(70, 3), &default()),
        message,
    );
    assert_says(
        grid.find_path(a, IVec2::ZERO, &default()),
        "the start, waypoint 0, is outside",
    );
    assert_says(
        roads.find_path(a, IVec2::ZERO, &default()),
        "the graph of 2 waypoints",
    );
    assert_eq!(
        roads.set_terrain(IVec2::ZERO, NavTerrain::OPEN),
        Err(MapError::NotAGrid)
    );
    let empty = NavGraph::from(WaypointGraph::new());
    empty.prepare();
    assert_says(
        empty.find_path(Vec3::ZERO, Vec3::X, &default()),
        "the graph of 0 waypoints",
    );
    assert_says(
        empty
            .navigator(&default())
            .distance_field(Goal::at(Vec3::X).or_nearest()),
        "0 waypoints",
    );
}
