//! The lines that the gizmos draw, without a window.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::with_gizmos;
use crate::support::{
    app::{Game, ascii_grid, centre},
    tiling::LAYOUTS,
};

/// The ends of all separate lines, and the points of all strips.
fn lines(game: &mut Game) -> (Vec<Vec3>, Vec<Vec3>) {
    game.steps(3);
    let (mut ends, mut strips) = (Vec::new(), Vec::new());
    for (_, gizmo) in game.resource::<Assets<GizmoAsset>>().iter() {
        ends.extend(&gizmo.list_positions);
        strips.extend(
            gizmo
                .strip_positions
                .iter()
                .filter(|point| point.is_finite()),
        );
    }
    (ends, strips)
}

#[test]
fn a_wall_is_outlined_on_every_layout_plane_and_floor() {
    let wall = GridCell::new(2, 1, 1);
    for (layout, plane) in LAYOUTS
        .into_iter()
        .flat_map(|it| [(it, NavPlane::XY), (it, NavPlane::XZ)])
    {
        let grid = NavGrid::from_floors(uvec2(5, 4), 2, |cell| NavTerrain((cell != wall).into()));
        let grid = grid.unwrap().with_layout(layout).with_plane(plane);
        let corners: Vec<_> = grid.cell_corners(wall).collect();
        let (ends, _) = lines(&mut with_gizmos(grid));
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let is_side =
                |line: &&[Vec3]| line[0].midpoint(line[1]).distance(from.midpoint(to)) < 1e-4;
            assert_eq!(
                ends.chunks(2).filter(is_side).count(),
                1,
                "{layout:?} on {plane:?}"
            );
        }
    }
}

#[test]
fn a_large_map_is_drawn_only_near_the_camera() {
    let mut game = with_gizmos(NavGrid::new(UVec2::splat(1000)).unwrap());
    let eye = vec3(700.0, 300.0, 0.0);
    game.spawn((Camera::default(), GlobalTransform::from_translation(eye)));
    let (ends, _) = lines(&mut game);
    assert!(!ends.is_empty());
    assert!(ends.iter().all(|end| end.distance(eye) < 110.0));
}

#[test]
fn a_one_way_edge_has_an_arrowhead_and_lines_follow_edits() {
    let mut graph = WaypointGraph::new();
    let [a, b] = [Vec3::ZERO, Vec3::X].map(|at| graph.add(at).unwrap());
    graph.connect(a, b, 1.0).unwrap();
    let mut game = with_gizmos(graph);
    assert_eq!(lines(&mut game).0, [Vec3::ZERO, Vec3::X]);
    game.nav_mut()
        .waypoints_mut()
        .unwrap()
        .disconnect_one_way(b, a)
        .unwrap();
    assert_eq!(lines(&mut game).0.len(), 6);
}

#[test]
fn only_so_many_paths_of_a_crowd_are_drawn() {
    let mut game = with_gizmos(ascii_grid("....."));
    game.spawn_batch((0..1000).map(|_| PathRequest::between(centre(0, 0), centre(4, 0))));
    assert_eq!(
        lines(&mut game).1.len(),
        NavGizmos::default().max_routes * 2
    );
}

#[test]
fn a_thin_wall_is_drawn_once_and_a_ledge_points_down() {
    let (top, foot) = (ivec2(1, 1), ivec2(2, 1));
    for layout in LAYOUTS {
        let grid = NavGrid::new(uvec2(5, 4)).unwrap().with_layout(layout);
        let ([left, right], below) = (grid.edge_ends(top, foot).unwrap(), grid.cell_centre(foot));
        let mut game = with_gizmos(grid);
        let plain = lines(&mut game).0.len();

        game.nav_mut()
            .set_edge(top, foot, NavTerrain::BLOCKED)
            .unwrap();
        let (ends, _) = lines(&mut game);
        assert_eq!(ends.len(), plain, "{layout:?}");
        let gizmos = game.resource::<Assets<GizmoAsset>>().iter();
        let colours = gizmos.flat_map(|(_, gizmo)| &gizmo.list_colors);
        let bold = ends
            .iter()
            .zip(colours)
            .filter(|(_, colour)| colour.alpha > 0.5);
        let bold: Vec<_> = bold.map(|(&end, _)| end).collect();
        assert!(
            bold == [left, right] || bold == [right, left],
            "{layout:?}: {bold:?}"
        );

        game.nav_mut()
            .set_edge_one_way(top, foot, NavTerrain::OPEN)
            .unwrap();
        let tip = left.midpoint(right).midpoint(below);
        let (ends, _) = lines(&mut game);
        assert_eq!(
            ends.iter().filter(|end| end.distance(tip) < 1e-4).count(),
            2,
            "{layout:?}"
        );
    }
}

#[test]
fn lines_follow_a_grid_that_slides_and_moves() {
    let mut game = with_gizmos(ascii_grid("...."));
    game.spawn(PathRequest::between(ivec2(2, 0), ivec2(3, 0)));
    let bounds = |game: &mut Game| {
        let (ends, path) = lines(game);
        assert_eq!(
            path,
            [2, 3].map(|x| game.nav().grid().unwrap().cell_centre(ivec2(x, 0)))
        );
        (ends.iter()).fold(Rect::EMPTY, |bounds, end| bounds.union_point(end.xy()))
    };
    assert_eq!(bounds(&mut game), Rect::new(0.0, 0.0, 4.0, 1.0));
    game.nav_mut()
        .set_cells(ivec2(2, -1), uvec2(4, 2), |_| NavTerrain::OPEN)
        .unwrap();
    assert_eq!(bounds(&mut game), Rect::new(2.0, -1.0, 6.0, 1.0));
    game.nav_mut().set_origin(vec3(10.0, 0.5, 0.0)).unwrap();
    assert_eq!(bounds(&mut game), Rect::new(12.0, -0.5, 16.0, 1.5));
}

#[test]
fn a_mesh_is_drawn_as_its_obstacles_carve_it_for_the_chosen_radius() {
    let mut game = with_gizmos(NavMesh::from_rect(Rect::new(0.0, 0.0, 20.0, 20.0)).unwrap());
    let pillar = game.spawn(NavObstacle::new(Rectangle::new(2.0, 2.0))).id();
    for (radius, x) in [(0.0, 5.0), (0.5, 5.0), (0.5, 12.0)] {
        game.set_position(pillar, vec3(x, 9.0, 0.0));
        game.app
            .world_mut()
            .resource_mut::<GizmoConfigStore>()
            .config_mut::<NavGizmos>()
            .1
            .mesh_radius = radius;
        // Carving is spread over frames by the clock.
        let is_drawn = (0..1000).any(|_| {
            let gaps = lines(&mut game).0.into_iter().map(|end| {
                ((end.xy() - vec2(x, 9.0)).abs() - 1.0)
                    .max(Vec2::ZERO)
                    .length()
            });
            (gaps.fold(f32::MAX, f32::min) - radius).abs() < 0.05
        });
        assert!(is_drawn, "radius {radius}, at {x}");
    }
}
