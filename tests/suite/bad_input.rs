//! Bad input gets an error that names the value and the place, and changes nothing.

use std::fmt::Display;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    assert_says,
    cases::{cost, open_map},
};

const BAD_NUMBERS: [f32; 4] = [f32::NAN, -1.5, f32::INFINITY, f32::NEG_INFINITY];

#[track_caller]
fn assert_names<T>(result: Result<T, impl Display>, what: &str, value: f32) {
    assert_says(result, &format!("{what} is {value},"));
}

fn assert_untouched(nav: &NavGraph) {
    let grid = nav.grid().unwrap();
    assert!(
        grid.cells()
            .all(|cell| grid.terrain(cell) == Some(NavTerrain::OPEN))
    );
    assert_eq!((grid.links().count(), nav.profiles().count()), (0, 1));
    assert_eq!(nav.obstacles().count(), 0);
}

#[test]
fn edits_outside_the_grid_are_refused_whole() {
    let mut nav = open_map(4, 3);
    let wall = NavTerrain::BLOCKED;
    for (cell, name) in [
        (GridCell::new(4, 0, 0), "(4, 0)"),
        (GridCell::new(0, -1, 0), "(0, -1)"),
        (GridCell::new(1, 1, 1), "(1, 1) on floor 1"),
        (
            GridCell::new(i32::MIN, 1, -1),
            "(-2147483648, 1) on floor -1",
        ),
    ] {
        let message = format!("cell {name} is outside the grid, which runs from (0, 0) to (3, 2)");
        assert_says(nav.set_terrain(cell, wall), &message);
        assert_says(nav.fill(IVec2::ZERO, cell, wall), &message);
        assert_says(nav.fill(cell, IVec2::ZERO, wall), &message);
        let link = NavLink::new(IVec2::ZERO, cell, 1.0);
        assert_says(nav.grid_mut().unwrap().add_link(link), &message);
    }
    assert_says(
        nav.place_obstacle(1, Circle::new(1.0), wall, 2),
        "on floor 2",
    );
    assert_untouched(&nav);
}

#[test]
fn a_grid_built_with_a_bad_number_reports_it_until_that_is_corrected() {
    let grid = || NavGrid::new(uvec2(3, 3)).unwrap();
    for bad in BAD_NUMBERS.into_iter().chain([0.0]) {
        assert_names(
            grid().with_floor_height(bad).check(),
            "the floor height",
            bad,
        );
        let faulty = grid().with_cell_extent(vec2(2.0, bad));
        assert_eq!(faulty.cell_size(), Vec2::ONE);
        let nav = NavGraph::from(faulty);
        nav.prepare();
        assert_names(
            nav.find_path(IVec2::ZERO, IVec2::ONE, &default()),
            "the cell size",
            bad,
        );
    }
    assert_names(
        grid().with_first_cell(ivec2(0, 2_000_000)).check(),
        "the first cell",
        2e6,
    );

    let twice = grid().with_cell_size(-2.0).with_origin(Vec3::NAN);
    assert_names(
        twice.clone().with_origin(Vec3::ONE).check(),
        "the cell size",
        -2.0,
    );
    assert_names(
        twice.clone().with_cell_size(2.0).check(),
        "the origin",
        f32::NAN,
    );
    assert_eq!(
        twice.with_origin(Vec3::ONE).with_cell_size(2.0).check(),
        Ok(())
    );
}

#[test]
fn bad_costs_links_and_profiles_are_refused() {
    let mut nav = open_map(3, 3);
    let link = |cost| NavLink::new(IVec2::ZERO, IVec2::ONE, cost);
    let grid = nav.grid_mut().unwrap();
    for bad in BAD_NUMBERS.into_iter().chain([1e6]) {
        assert_names(grid.add_link(link(bad)), "a link's cost", bad);
        assert_names(
            NavProfile::default().with_cost(NavTerrain(2), bad),
            "a terrain's cost",
            bad,
        );
    }
    assert_says(
        grid.add_link(link(1.0).only_for([ProfileId(64)])),
        "ProfileId(64)",
    );
    let id = grid.add_link(link(1.0)).unwrap();
    grid.remove_link(id).unwrap();
    assert_eq!(grid.remove_link(id), Err(MapError::UnknownLink(id)));
    assert_names(
        NavProfile::default().with_cost(NavTerrain(2), 0.0),
        "a terrain's cost",
        0.0,
    );
    assert_says(
        NavProfile::default().with_cost(NavTerrain::BLOCKED, 1.0),
        "BLOCKED",
    );
    assert_says(nav.set_profile(ProfileId(255), default()), "ProfileId(255)");
    assert_untouched(&nav);
}

#[test]
fn a_bad_shape_leaves_the_old_one_in_place() {
    let mut nav = open_map(3, 1);
    let block = NavShape::from(Circle::new(0.3)).at(vec2(1.5, 0.5));
    nav.place_obstacle(1, block.clone(), NavTerrain::BLOCKED, 0)
        .unwrap();
    for (shape, message) in [
        (Circle { radius: -1.0 }.into(), "size is -1,"),
        (Circle { radius: f32::NAN }.into(), "size is NaN,"),
        (
            Rectangle {
                half_size: vec2(1.0, -1.0),
            }
            .into(),
            "size is -2,",
        ),
        (
            Rectangle {
                half_size: vec2(f32::NAN, 1.0),
            }
            .into(),
            "is NaN,",
        ),
        (
            Capsule2d {
                radius: 1.0,
                half_length: -2.0,
            }
            .into(),
            "size is -4,",
        ),
        (Polygon::new([Vec2::ZERO, Vec2::X]).into(), "this one has 2"),
        (Polygon::new([]).into(), "this one has 0"),
        (block.clone().at(Vec2::INFINITY), "the shape is inf,"),
    ] {
        assert_says(
            nav.place_obstacle(1, shape, NavTerrain::BLOCKED, 0),
            message,
        );
    }
    assert!(nav.obstacles().map(|(_, shape, ..)| shape).eq([&block]));
    assert_eq!(
        nav.grid().unwrap().terrain(IVec2::X),
        Some(NavTerrain::BLOCKED)
    );
}

fn pair() -> (WaypointGraph, WaypointId, WaypointId) {
    let mut graph = WaypointGraph::new();
    let [a, b] = [Vec3::ZERO, Vec3::X].map(|at| graph.add(at).unwrap());
    graph.connect(a, b, 2.0).unwrap();
    (graph, a, b)
}

#[test]
fn bad_numbers_in_a_query_are_named_on_both_kinds_of_map() {
    let (start, goal) = (vec2(0.5, 0.5), vec2(1.5, 0.5));
    for nav in [open_map(2, 1), pair().0.into()] {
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
    let (graph, a, _) = pair();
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

#[test]
fn bad_waypoint_edits_change_nothing() {
    let (mut graph, a, b) = pair();
    let gone = graph.add(Vec3::Y).unwrap();
    graph.remove(gone).unwrap();
    for bad in BAD_NUMBERS {
        let message = format!("from waypoint 0 to waypoint 1 is refused: an edge's cost is {bad},");
        assert_says(graph.connect(a, b, bad), &message);
    }
    for bad in [f32::NAN, f32::INFINITY, -1e20] {
        assert_says(graph.add(vec3(1.0, bad, 0.0)), &format!("[1, {bad}, 0]"));
        assert_says(
            graph.set_position(a, vec3(1.0, bad, 0.0)),
            &format!("[1, {bad}, 0]"),
        );
    }
    for result in [
        graph.remove(gone),
        graph.connect(a, gone, 1.0),
        graph.disconnect(gone, a),
        graph.set_position(gone, Vec3::Z),
        graph.attach(gone, 1),
    ] {
        assert_says(result, "waypoint 2 is not in this graph");
    }
    assert!(graph.waypoints().eq([(a, Vec3::ZERO), (b, Vec3::X)]));
    assert!(graph.edges(a).eq([(b, 2.0)]) && graph.edges(b).eq([(a, 2.0)]));
    assert_eq!(graph.nearest(Vec3::NAN), None);
    assert_says(
        NavGraph::from(graph).find_path(a, gone, &default()),
        "the goal, waypoint 2, is outside",
    );
}
