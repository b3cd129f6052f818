//! Meshes from grids and levels, and saved ones.

use bevy::prelude::*;
use bevy_navgraph::{formats::LevelAsset, prelude::*};

use super::{assert_costs, with_radius};
use crate::support::{
    app::ascii_grid,
    assert_says,
    levels::{ORTHOGONAL, layer, read_files, tmx},
    rng::{TestRng, for_seeds},
    scene::Scene,
    tiling::LAYOUTS,
};

fn mesh_of(grid: &NavGrid) -> NavGraph {
    NavMesh::from_grid(grid).unwrap().into()
}

/// With walls, mud and two floors at times, and a link.
fn random_grid(rng: &mut TestRng) -> NavGrid {
    let (floors, terrains) = (rng.int(1, 2), rng.pick(&[[0, 1, 1, 1], [0, 1, 1, 3]]));
    let mut grid = NavGrid::from_floors(uvec2(9, 7), floors as u32, |_| {
        NavTerrain(rng.pick(&terrains))
    })
    .unwrap()
    .with_layout(rng.pick(&LAYOUTS))
    .with_neighbourhood(Neighbourhood::Four)
    .with_plane(rng.pick(&[NavPlane::XY, NavPlane::XZ]))
    .with_cell_size(rng.pick(&[0.7, 1.0, 16.0]))
    .with_floor_height(rng.pick(&[0.25, 1.0, 3.0]))
    .with_origin(vec3(-3.3, 5.0, 2.0));
    let link = NavLink::new(GridCell::new(1, 1, 0), GridCell::new(7, 5, floors - 1), 2.0);
    grid.add_link(link).unwrap();
    grid
}

#[test]
fn a_mesh_joins_the_cells_that_its_grid_does_and_so_does_its_saved_form() {
    for_seeds(24, |rng| {
        let grid = random_grid(rng);
        let (mesh, on_cells) = (mesh_of(&grid), NavGraph::from(grid.clone()));
        let restored = NavGraph::from_ron(&mesh.to_ron()).unwrap();
        let open: Vec<_> = grid
            .cells()
            .filter(|&cell| grid.terrain(cell) != Some(NavTerrain::BLOCKED))
            .collect();
        for _ in 0..12 {
            let [start, goal] = [0; 2].map(|_| grid.cell_centre(rng.pick(&open)));
            let [stepped, direct, saved] = [&on_cells, &mesh, &restored]
                .map(|nav| nav.find_path(start, goal, &default()).ok());
            assert_eq!(
                [direct.is_some(), saved.is_some()],
                [stepped.is_some(); 2],
                "{start} to {goal} on {}",
                on_cells.to_ron()
            );
            if let (Some(stepped), Some(direct), Some(saved)) = (stepped, direct, saved) {
                assert!(direct.points().last().unwrap().abs_diff_eq(goal, 1e-4));
                // A grid charges nothing for the half of a cell that a path, or its part after a link, starts on.
                assert!(direct.cost() <= (stepped.cost() * 1.02 + 2.0) * grid.cell_size().x);
                assert!((saved.cost() - direct.cost()).abs() <= direct.cost() * 0.02);
            }
        }
    });
}

#[test]
fn thin_walls_ledges_doors_and_terrains_carry_over() {
    let (left, right) = (vec2(0.5, 0.5), vec2(2.5, 0.5));
    let costs = |grid: &NavGrid| {
        let nav = mesh_of(grid);
        [[left, right], [right, left]].map(|[start, goal]| {
            nav.find_path(start, goal, &default())
                .ok()
                .map(|path| path.cost().round())
        })
    };
    assert_eq!(costs(&ascii_grid(".5.")), [Some(6.0); 2]);
    let mut grid = ascii_grid("...");
    grid.set_edge(ivec2(0, 0), ivec2(1, 0), NavTerrain(9))
        .unwrap();
    assert_eq!(costs(&grid), [Some(6.0); 2]);
    grid.set_edge(ivec2(0, 0), ivec2(1, 0), NavTerrain::BLOCKED)
        .unwrap();
    assert_eq!(costs(&grid), [None; 2]);
    grid.set_edge_one_way(ivec2(0, 0), ivec2(1, 0), NavTerrain::OPEN)
        .unwrap();
    assert_eq!(costs(&grid), [Some(2.0), None]);
    assert_says(NavMesh::from_grid(&ascii_grid("##")), "no area");
    assert_says(NavMesh::from_grid(&grid.with_cell_size(-1.0)), "-1");
}

#[test]
fn a_tiled_object_keeps_its_true_shape() {
    let triangle = r#"<objectgroup name="Walls"><object id="1" x="40" y="48"><polygon points="-10,0 0,-20 10,0"/></object></objectgroup>"#;
    let file = tmx(
        ORTHOGONAL,
        (5, 3),
        &(layer("Walls", "#..../...../.....") + triangle),
    );
    let nav = read_files(&[("a.tmx", file)], &default())
        .unwrap()
        .mesh()
        .unwrap();
    // The apex is at (32, 12).
    let path = nav
        .find_path(vec2(8.0, 2.0), vec2(56.0, 2.0), &default())
        .unwrap();
    assert_costs(&path, 52.0);
    assert_says(
        nav.find_path(vec2(8.0, 2.0), vec2(0.0, 32.0), &default()),
        "is blocked",
    );
    assert_costs(
        &NavGraph::from_ron(&nav.to_ron())
            .unwrap()
            .find_path(vec2(8.0, 2.0), vec2(56.0, 2.0), &default())
            .unwrap(),
        52.0,
    );
}

#[test]
fn the_bundled_levels_join_as_much_as_meshes_as_they_do_as_grids() {
    for file in ["assets/levels/keep.tmx", "assets/levels/caves.ldtk"] {
        let level = LevelAsset::read(file, &default(), |path| std::fs::read(path)).unwrap();
        let (on_cells, mesh) = (level.map().unwrap(), level.mesh().unwrap());
        let grid = on_cells.grid().unwrap();
        let open = grid
            .cells()
            .filter(|&cell| grid.terrain(cell) == Some(NavTerrain::OPEN));
        let points: Vec<_> = open
            .step_by(17)
            .map(|cell| grid.cell_centre(cell))
            .collect();
        let joined = points
            .iter()
            .filter(|&&goal| on_cells.find_path(points[0], goal, &default()).is_ok());
        assert!(
            joined
                .inspect(|&&goal| assert!(
                    mesh.find_path(points[0], goal, &default()).is_ok(),
                    "{goal}"
                ))
                .count()
                > 3
        );
    }
}

#[test]
fn a_saved_mesh_gives_the_same_paths() {
    for_seeds(12, |rng| {
        let scene = Scene::random(rng, 16);
        let (mut nav, body) = (scene.with_holes(), with_radius(rng.pick(&[0.0, 0.3])));
        let points = [0; 8].map(|_| scene.free_point(rng, 0.4).unwrap());
        let id = nav
            .add_link(NavLink::new(points[0], points[1], 1.0).one_way())
            .unwrap();
        let mut restored = NavGraph::from_ron(&nav.to_ron()).unwrap();
        for &[start, goal] in points.array_windows() {
            let [path, again] =
                [&nav, &restored].map(|it| it.navigator(&body).find_path(start, goal, &default()));
            assert_eq!(path.is_ok(), again.is_ok());
            if let (Ok(path), Ok(again)) = (path, again) {
                assert!((path.cost() - again.cost()).abs() <= path.cost() * 1e-3);
            }
        }
        assert!(restored.remove_link(id).is_ok());
    });
    let dented = "(version: 2, map: Mesh(spacing: 1, polygons: [[(0, 0, 0), (4, 0, 0), (1, 1, 0), (0, 4, 0)]]))";
    assert_says(NavGraph::from_ron(dented), "polygon 0 is not convex");
}

#[test]
fn a_line_that_only_touches_the_corner_of_mud_does_not_pay_for_it() {
    for x in [0.0, -3.3, 0.7, 101.9] {
        let grid = ascii_grid("..../..3./.#../....").with_origin(vec3(x, 5.0, 0.0));
        let [start, goal] = [ivec2(3, 0), ivec2(0, 3)].map(|cell| grid.cell_centre(cell));
        let path = mesh_of(&grid).find_path(start, goal, &default()).unwrap();
        assert!(path.cost() < 4.25 * 1.02, "{path:?}");
    }
}
