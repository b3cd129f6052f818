//! Cells and world points name each other, under every layout.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::{cost, open_map},
    grid_model::{GridKind, GridModel},
    grid_query::Endpoint,
    rng::for_seeds,
    tiling::{LAYOUTS, block},
};

#[test]
fn negative_cells_round_down() {
    let grid = NavGrid::new(UVec2::splat(64)).unwrap();
    let grid = grid.with_first_cell(IVec2::splat(-32)).with_cell_size(16.0);
    assert_eq!(grid.cell_at(Vec2::splat(-0.1)), Some(IVec2::NEG_ONE.into()));
    let result = NavGraph::from(grid).find_path(IVec2::splat(-16), IVec2::splat(16), &default());
    assert_eq!(cost(result), Ok(45.255));
}

#[test]
fn every_cell_of_every_layout_goes_to_the_world_and_back() {
    for_seeds(150, |rng| {
        let model = GridModel::random(rng, GridKind::AllFeatures, 9);
        let (grid, tiling) = (model.grid(), &model.tiling);
        assert!(grid.cells().eq(tiling.cells()));
        for cell in tiling.cells() {
            let is_at = |point: Vec3, unit| point.abs_diff_eq(tiling.world(unit, cell.floor), 1e-3);
            assert!(is_at(grid.cell_centre(cell), tiling.centre(cell)));
            assert_eq!(grid.cell_at(grid.cell_centre(cell)), Some(cell));
            assert_eq!(
                grid.cell_at(Endpoint::within(&model, cell, rng).place),
                Some(cell)
            );
            for corner in tiling.corners(cell, 1.0) {
                assert!(grid.cell_corners(cell).any(|found| is_at(found, corner)));
            }
            for nearly in tiling.corners(cell, 0.99) {
                assert_eq!(grid.cell_at(tiling.world(nearly, cell.floor)), Some(cell));
            }
        }
    });
}

#[test]
fn a_grid_knows_its_bounds_and_can_be_placed_by_its_middle_or_a_cell() {
    for_seeds(100, |rng| {
        let model = GridModel::random(rng, GridKind::AllFeatures, 9);
        let (grid, point) = (model.grid(), vec3(-40.0, 7.0, 12.0));
        let flat = |point| grid.plane().to_map(point).0;
        let corners = grid.cells().flat_map(|cell| grid.cell_corners(cell));
        let bounds = corners.fold(Rect::EMPTY, |all, corner| all.union_point(flat(corner)));
        assert_eq!(grid.bounds(), bounds);

        let centred = grid.clone().with_centre(point);
        assert!(centred.bounds().center().abs_diff_eq(flat(point), 0.01));
        let cell = model.random_cell(rng);
        let pinned = grid.clone().with_cell_centre(cell, point);
        assert!(pinned.cell_centre(cell).abs_diff_eq(point, 0.01));
    });
}

#[test]
fn the_near_edge_is_inside_and_the_far_edge_is_not() {
    let grid = NavGrid::new(uvec2(4, 3)).unwrap().with_cell_size(2.0);
    assert_eq!(grid.cell_at(Vec2::ZERO), Some(IVec2::ZERO.into()));
    assert_eq!(
        grid.cell_at(vec2(8.0_f32.next_down(), 5.0)),
        Some(ivec2(3, 2).into())
    );
    for outside in [vec2(8.0, 1.0), vec2(1.0, 6.0), vec2(-1e-20, 1.0)] {
        assert_eq!(grid.cell_at(outside), None);
    }
}

#[test]
fn huge_and_non_finite_places_are_outside_under_every_layout() {
    let numbers = [
        f32::NAN,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::MAX,
        f32::MIN,
    ];
    let cells = [IVec2::MAX, IVec2::MIN, ivec2(i32::MIN, i32::MAX)].map(Place::from);
    let points = numbers.map(|number| Place::from(vec2(1.0, number)));
    for layout in LAYOUTS {
        let nav = NavGraph::from(NavGrid::new(uvec2(4, 4)).unwrap().with_layout(layout));
        for place in cells.into_iter().chain(points) {
            assert_eq!(nav.grid().unwrap().cell_at(place), None);
            let outward = nav.find_path(IVec2::ONE, place, &default());
            assert!(matches!(outward, Err(PathError::GoalOutside { .. })));
            let inward = nav.find_path(place, IVec2::ONE, &default());
            assert!(matches!(inward, Err(PathError::StartOutside { .. })));
            for goal in [Goal::at(place).within(2.0), Goal::at(place).next_to()] {
                assert!(nav.find_path(IVec2::ONE, goal.clone(), &default()).is_err());
                let partial = nav.find_path(IVec2::ONE, goal.or_nearest(), &default());
                assert!(
                    partial
                        .ok()
                        .is_none_or(|path| path.is_partial() && path.length() < 9.0)
                );
            }
        }
    }
}

#[test]
fn a_levels_top_left_wall_lies_at_its_top_left() {
    let text = format!(
        "#{}\n{}",
        ".".repeat(29),
        format!("{}\n", ".".repeat(30)).repeat(7)
    );
    let grid = NavGrid::from_ascii(&text).unwrap().with_cell_size(16.0);
    let walls = grid
        .cells()
        .filter(|&cell| grid.terrain(cell) == Some(NavTerrain::BLOCKED));
    assert!(walls.eq([ivec2(0, 7).into()]));
    assert_eq!(grid.cell_centre(ivec2(0, 7)), vec3(8.0, 120.0, 0.0));
    // Seen from above, −Z is up the screen.
    let grid = grid.with_plane(NavPlane::XZ);
    assert_eq!(grid.cell_at(vec2(8.0, -120.0)), Some(ivec2(0, 7).into()));
}

#[test]
fn axial_distance_is_the_same_under_every_offset_layout() {
    for &layout in &LAYOUTS[2..] {
        let grid = NavGrid::new(uvec2(11, 11))
            .unwrap()
            .with_first_cell(IVec2::splat(-5));
        let [start, goal] = [ivec2(0, 0), ivec2(3, -1)].map(|axial| layout.from_axial(axial));
        let path = NavGraph::from(grid.with_layout(layout))
            .find_path(start, goal, &default())
            .unwrap();
        assert_eq!((path.cost(), path.cells().count()), (3.0, 4));
    }
}

#[test]
fn a_distance_of_one_cell_takes_in_every_neighbour() {
    for &layout in &LAYOUTS[2..] {
        let grid = NavGrid::new(uvec2(9, 9)).unwrap().with_layout(layout);
        let nav = NavGraph::from(grid.with_cell_size(32.0).with_first_cell(IVec2::splat(200)));
        for middle in block(3).map(|offset| offset + 204) {
            let field = nav
                .navigator(&default())
                .distance_field(Goal::at(middle).within(32.0));
            assert_eq!(
                field
                    .unwrap()
                    .iter()
                    .filter(|&(_, cost)| cost == 0.0)
                    .count(),
                7
            );
        }
    }
}

#[test]
fn a_path_to_its_own_start_is_one_point() {
    let nav = open_map(1, 1);
    for place in [Place::from(IVec2::ZERO), vec2(0.1, 0.9).into()] {
        let path = nav.find_path(place, place, &default()).unwrap();
        assert_eq!(
            (path.cost(), path.points().len(), path.cells().count()),
            (0.0, 1, 1)
        );
    }
}

#[test]
fn a_map_gives_the_position_of_each_kind_of_place_that_it_has() {
    let (graph, _, waypoint) = crate::support::cases::waypoint_pair();
    let (mut roads, mut grid) = (NavGraph::from(graph), open_map(4, 4));
    grid.set_origin(vec3(10.0, 0.0, 0.0)).unwrap();
    grid.set_terrain(IVec2::X, NavTerrain::BLOCKED).unwrap();
    assert_eq!(grid.position(IVec2::X), Some(vec3(11.5, 0.5, 0.0)));
    assert_eq!(grid.position(vec2(12.0, 1.0)), Some(vec3(12.0, 1.0, 0.0)));
    assert_eq!(grid.position(waypoint), None);
    assert_eq!(roads.position(waypoint), Some(Vec3::X));
    assert_eq!(roads.position(IVec2::X), None);
    roads.waypoints_mut().unwrap().remove(waypoint).unwrap();
    assert_eq!(roads.position(waypoint), None);
}
