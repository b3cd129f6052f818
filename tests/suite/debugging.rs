//! Diagnostics, gizmos and the inspector, without a window.

use bevy::{
    diagnostic::{DiagnosticPath, DiagnosticsStore},
    gizmos::GizmoPlugin,
    mesh::MeshPlugin,
    prelude::*,
};
use bevy_navgraph::{
    debug::{NavDiagnosticsPlugin, NavInspector},
    prelude::*,
    route::Method,
};

use crate::support::{
    app::{Game, ascii_grid, centre},
    tiling::LAYOUTS,
};

const DETOUR: &str = "........./....#..../....#..../....#..../.........";

fn a_star(weight: f32) -> SearchSettings {
    SearchSettings {
        algorithm: Algorithm::AStar,
        weight,
        ..default()
    }
}

fn with_gizmos(map: impl Into<NavGraph>) -> Game {
    let mut game = Game::on(map);
    let bevy = (AssetPlugin::default(), MeshPlugin, GizmoPlugin);
    game.app.add_plugins((bevy, NavGizmosPlugin));
    game
}

/// The inspector's own search runs without egui, which is added only when an app finishes.
fn inspected(map: impl Into<NavGraph>) -> Game {
    let mut game = with_gizmos(map);
    game.app.add_plugins(NavInspectorPlugin);
    game.settings().search = a_star(1.0);
    game
}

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

fn value(game: &Game, path: DiagnosticPath) -> Option<f64> {
    game.resource::<DiagnosticsStore>().get(&path)?.value()
}

fn inspected_places(game: &mut Game) -> Vec<Place> {
    game.steps(2);
    game.run_until(|game| !game.resource::<NavInspector>().is_searching());
    game.resource::<NavInspector>().explored().to_vec()
}

fn explored(game: &Game, start: Vec3, goal: Vec3, search: SearchSettings) -> Vec<Place> {
    let search = SearchSettings {
        record_explored: true,
        ..search
    };
    let path = game.nav().find_path(start, goal, &search);
    path.unwrap().explored().to_vec()
}

#[test]
fn diagnostics_count_each_frames_searches_by_method() {
    let mut game = Game::from_ascii(DETOUR);
    game.app.add_plugins(NavDiagnosticsPlugin);
    let request = PathRequest::between(centre(0, 2), centre(8, 2)).with_search(a_star(1.0));
    let requesters = [(); 3].map(|()| game.spawn(request.clone()).id());
    game.step();
    let nodes = game.path(requesters[0]).unwrap().nodes_expanded();
    let by_a_star = || NavDiagnosticsPlugin::routes_by(Method::AStar);
    assert_eq!(value(&game, NavDiagnosticsPlugin::SEARCHES), Some(3.0));
    assert_eq!(value(&game, by_a_star()), Some(3.0));
    assert_eq!(
        value(&game, NavDiagnosticsPlugin::NODES_EXPANDED),
        Some(f64::from(3 * nodes))
    );
    game.step();
    assert_eq!(value(&game, by_a_star()), Some(0.0));
}

#[test]
fn diagnostics_show_the_index_and_its_memory() {
    let mut game = Game::on(
        NavGrid::from_fn(UVec2::splat(96), |cell| {
            NavTerrain((cell % 8 != IVec2::ONE).into())
        })
        .unwrap(),
    );
    game.app.add_plugins(NavDiagnosticsPlugin);
    game.step();
    assert_eq!(
        value(&game, NavDiagnosticsPlugin::INDEX_PROGRESS),
        Some(0.0)
    );
    game.nav().prepare();
    game.step();
    assert_eq!(
        value(&game, NavDiagnosticsPlugin::INDEX_PROGRESS),
        Some(100.0)
    );
    assert!(value(&game, NavDiagnosticsPlugin::MEMORY) > Some(0.0));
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
fn the_inspectors_search_keeps_its_start_and_follows_settings_and_edits() {
    let mut game = inspected(ascii_grid(DETOUR));
    let (start, goal) = (centre(0, 2), centre(8, 2));
    let agent = game.spawn_agent(NavAgent::new(0.0), start, goal);
    assert_eq!(
        inspected_places(&mut game),
        explored(&game, start, goal, a_star(1.0))
    );
    assert_eq!(game.resource::<NavInspector>().selected, Some(agent));
    assert_eq!(game.stats().searches, 1);

    game.set_position(agent, centre(6, 0));
    game.settings().search = a_star(0.0);
    assert_eq!(
        inspected_places(&mut game),
        explored(&game, start, goal, a_star(0.0))
    );

    game.set_terrain(1, 2, NavTerrain::BLOCKED);
    game.set_frame(1.0);
    assert_eq!(
        inspected_places(&mut game),
        explored(&game, start, goal, a_star(0.0))
    );

    game.despawn(agent);
    assert_eq!(inspected_places(&mut game), []);
}

#[test]
fn a_long_search_of_the_inspector_is_spread_over_frames() {
    let mut game = inspected(NavGrid::new(UVec2::splat(1000)).unwrap());
    game.spawn(PathRequest::between(centre(0, 0), centre(999, 999)));
    game.steps(4);
    let inspector = game.resource::<NavInspector>();
    assert!(inspector.is_searching());
    assert!(inspector.selected.is_some());
}
