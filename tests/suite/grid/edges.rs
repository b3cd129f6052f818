//! Thin walls, ledges and doors, in cases that are worked out by hand.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    assert_says,
    cases::{cost, open_map, smoothed, waypoint_pair},
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    rng::for_seeds,
};

const WALL: NavTerrain = NavTerrain::BLOCKED;
const DOOR: NavTerrain = NavTerrain(5);

/// Sets the edges between columns 3 and 4, in some rows.
fn fence(nav: &mut NavGraph, rows: impl IntoIterator<Item = i32>, terrain: NavTerrain) {
    for y in rows {
        nav.set_edge(ivec2(3, y), ivec2(4, y), terrain).unwrap();
    }
}

/// As [`fence`], for a ledge whose top is to the left.
fn ledge(nav: &mut NavGraph, rows: impl IntoIterator<Item = i32>) {
    for y in rows {
        nav.set_edge_one_way(ivec2(4, y), ivec2(3, y), WALL)
            .unwrap();
    }
}

fn cost_for(
    nav: &NavGraph,
    traveller: &Traveller,
    from: IVec2,
    to: IVec2,
) -> Result<f32, PathError> {
    cost(nav.navigator(traveller).find_path(from, to, &default()))
}

#[test]
fn a_door_adds_its_cost_and_is_a_wall_to_a_profile_without_it() {
    let (mut nav, from, to) = (open_map(8, 5), ivec2(1, 2), ivec2(6, 2));
    fence(&mut nav, 0..5, WALL);
    assert_eq!(
        cost_for(&nav, &default(), from, to),
        Err(PathError::Unreachable)
    );
    fence(&mut nav, [2], DOOR);
    assert_eq!(cost_for(&nav, &default(), from, to), Ok(10.0));
    assert_eq!(cost(nav.find_path(from, to, &smoothed())), Ok(10.0));

    let keyless = Traveller::default().with_profile(ProfileId(1));
    nav.set_profile(keyless.profile, NavProfile::default().without(DOOR))
        .unwrap();
    assert_eq!(
        cost_for(&nav, &keyless, from, to),
        Err(PathError::Unreachable)
    );
    fence(&mut nav, [2], NavTerrain::OPEN);
    assert_eq!(cost_for(&nav, &keyless, from, to), Ok(5.0));
}

#[test]
fn a_ledge_is_crossed_only_downwards_by_a_body_of_any_width() {
    let (mut nav, top, foot) = (open_map(8, 9), ivec2(1, 4), ivec2(6, 4));
    ledge(&mut nav, 0..9);
    for radius in [0.0, 0.5, 1.0, 1.5] {
        let traveller = Traveller::default().with_radius(radius);
        let navigator = nav.navigator(&traveller);
        assert_eq!(navigator.is_reachable(top, foot), Ok(true), "{radius}");
        assert_eq!(navigator.is_reachable(foot, top), Ok(false), "{radius}");
        assert_eq!(
            navigator.is_reachable(ivec2(4, 4), ivec2(3, 4)),
            Ok(false),
            "{radius}"
        );
        assert_eq!(
            navigator.is_reachable(ivec2(3, 4), top),
            Ok(true),
            "{radius}"
        );
    }
}

#[test]
fn a_body_needs_a_gap_of_its_width_in_a_fence_or_a_ledge() {
    for (gap, width) in (1..=3).flat_map(|gap| (1..=3).map(move |width| (gap, width))) {
        let (mut fenced, mut steep) = (open_map(8, 9), open_map(8, 9));
        let rows = || (0..3).chain(3 + gap..9);
        fence(&mut fenced, rows(), WALL);
        ledge(&mut steep, rows());
        let traveller = Traveller::default().with_radius(width as f32 / 2.0);
        for nav in [fenced, steep] {
            let found = nav
                .navigator(&traveller)
                .is_reachable(ivec2(6, 4), ivec2(1, 4));
            assert_eq!(found, Ok(width <= gap), "{width} wide, through {gap}");
        }
    }
}

#[test]
fn a_diagonal_may_cut_the_end_of_a_fence_but_never_slips_through_one() {
    for (rule, past_end) in [
        (CornerRule::Avoid, 2.0),
        (CornerRule::Cut, 1.414),
        (CornerRule::Squeeze, 1.414),
    ] {
        let mut nav = NavGraph::from(NavGrid::new(uvec2(8, 2)).unwrap().with_corner_rule(rule));
        let across = |nav: &NavGraph| cost_for(nav, &default(), ivec2(3, 0), ivec2(4, 1));
        fence(&mut nav, [0], WALL);
        assert_eq!(across(&nav), Ok(past_end), "{rule:?}");
        nav.set_terrain(ivec2(3, 1), WALL).unwrap();
        assert_eq!(across(&nav), Err(PathError::Unreachable), "{rule:?}");
    }
}

#[test]
fn nothing_is_next_to_a_goal_or_sees_it_across_a_fence() {
    let (mut nav, start, goal) = (open_map(8, 4), ivec2(3, 0), ivec2(4, 0));
    fence(&mut nav, 0..3, WALL);
    let path = nav.find_path(start, Goal::at(goal).next_to(), &default());
    assert_eq!(cost(path), Ok(6.0));
    assert_eq!(
        nav.navigator(&default()).line_of_sight(start, goal),
        Ok(false)
    );
}

#[test]
fn bad_edges_are_refused_and_change_nothing() {
    let mut grid = NavGrid::from_floors(uvec2(4, 4), 2, |_| NavTerrain::OPEN).unwrap();
    let cell = GridCell::new(1, 1, 0);
    for other in [
        cell,
        GridCell::new(2, 2, 0),
        GridCell::new(3, 1, 0),
        GridCell::new(2, 1, 1),
    ] {
        let message = format!("cells {cell} and {other} do not share a side");
        assert_says(grid.set_edge(cell, other, WALL), &message);
        assert_says(grid.set_edge_one_way(cell, other, WALL), &message);
        assert_eq!(grid.edge(cell, other), None);
    }
    for outside in [ivec2(-1, 0), IVec2::MAX, IVec2::MIN] {
        let message = format!("cell {} is outside", GridCell::from(outside));
        assert_says(grid.set_edge(IVec2::ZERO, outside, WALL), &message);
        assert_says(grid.set_edge(outside, IVec2::ZERO, WALL), &message);
    }
    assert_eq!(grid.edges().count(), 0);
    let mut waypoints = NavGraph::from(waypoint_pair().0);
    assert_eq!(
        waypoints.set_edge(IVec2::ZERO, IVec2::X, WALL),
        Err(MapError::NotAGrid)
    );
}

#[test]
fn edges_stay_on_their_ground_when_cells_are_renumbered_or_reshaped() {
    let mut grid = NavGrid::new(uvec2(4, 4))
        .unwrap()
        .with_layout(Layout::HexOddRows);
    grid.set_edge_one_way(ivec2(1, 1), ivec2(2, 1), DOOR)
        .unwrap();
    grid.set_edge(ivec2(1, 1), ivec2(2, 2), WALL).unwrap();
    let grid = grid
        .with_layout(Layout::Square)
        .with_first_cell(ivec2(-5, 2));
    let (from, to) = (ivec2(-4, 3), ivec2(-3, 3));
    assert_eq!(
        Vec::from_iter(grid.edges()),
        [(from.into(), to.into(), DOOR)]
    );
    assert_eq!(grid.edge(to, from), Some(NavTerrain::OPEN));
    assert_eq!(
        grid.edge_ends(from, to),
        Some([vec3(-3.0, 3.0, 0.0), vec3(-3.0, 4.0, 0.0)])
    );
}

#[test]
fn a_grid_whose_edges_are_cleared_gets_its_fastest_methods_back() {
    let mut nav = open_map(40, 40);
    let method = |nav: &NavGraph| {
        nav.find_path(ivec2(0, 0), ivec2(30, 9), &default())
            .unwrap()
            .method()
    };
    fence(&mut nav, 0..30, WALL);
    assert_eq!(method(&nav), Method::JumpPoints);
    fence(&mut nav, 0..30, NavTerrain::OPEN);
    assert_eq!(method(&nav), Method::StraightLine);
}

#[test]
fn jps_obeys_edges_through_edits() {
    let mut by_jps = 0;
    for_seeds(40, |rng| {
        let size = uvec2(rng.int(30, 70) as u32, 24);
        let size = rng.pick(&[size, size.yx()]);
        let mut model = GridModel::random_of_size(rng, GridKind::Fenced, size);
        let traveller = Traveller::default()
            .with_radius(rng.pick(&[0.0, 0.0, 0.0, 1.0]) * model.tiling.scale() as f32);
        for _ in 0..6 {
            let query = GridQuery::simple(&GridOracle::new(&model, &traveller, None), rng);
            by_jps += usize::from(
                query.check(&model, &traveller, &default()) == Some(Method::JumpPoints),
            );
            model.edit(rng);
        }
    });
    assert!(by_jps > 50, "only {by_jps} paths were found by JPS");
}
