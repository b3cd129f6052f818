//! Growing, shrinking, sliding and moving a grid.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    OnFailure,
    app::ascii_grid,
    assert_says,
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::GridQuery,
    rng::for_seeds,
};

#[test]
fn a_resized_grid_matches_its_record_gives_the_cheapest_paths_and_is_saved_whole() {
    for_seeds(60, |rng| {
        let kind = rng.pick(&[GridKind::Uniform, GridKind::Fenced, GridKind::AllFeatures]);
        // Some are large enough to be stored in several chunks.
        let side = rng.pick(&[12, 12, 12, 12, 12, 80]);
        let mut model = GridModel::random(rng, kind, side);
        for _ in 0..4 {
            let snapshot = model.clone();
            model.set_random_cells(rng);
            let _note = OnFailure(|| model.describe());
            snapshot.assert_terrain_matches();
            model.assert_terrain_matches();
            let links = model.grid().links().map(|(id, link)| (id, link.clone()));
            assert_eq!(
                links.collect::<Vec<_>>(),
                Vec::from_iter(model.links.clone())
            );
            let traveller = Traveller::default();
            let query = GridQuery::simple(&GridOracle::new(&model, &traveller, None), rng);
            query.check(&model, &traveller, &default());
            drop(_note);
            model.edit(rng);
        }

        let loaded = NavGraph::from_ron(&model.nav.to_ron()).unwrap();
        let [saved, loaded] = [model.grid(), loaded.grid().unwrap()];
        assert!(saved.cells().eq(loaded.cells()));
        assert!(saved.links().eq(loaded.links()));
        assert!(saved.edges().eq(loaded.edges()));
        for cell in saved.cells() {
            assert_eq!(loaded.terrain(cell), saved.terrain_beneath(cell), "{cell}");
            assert_eq!(loaded.cell_centre(cell), saved.cell_centre(cell), "{cell}");
        }
    });
}

#[test]
fn only_new_cells_are_asked_for_and_each_once() {
    let mut grid = NavGrid::from_floors(uvec2(3, 2), 2, |_| NavTerrain::OPEN).unwrap();
    for (first, size) in [
        (ivec2(0, 0), uvec2(3, 2)),
        (ivec2(-1, -2), uvec2(6, 6)),
        (ivec2(1, 1), uvec2(2, 2)),
        (ivec2(2, 0), uvec2(2, 2)),
        (ivec2(-900, 0), uvec2(3, 1)),
        (ivec2(40, 70), uvec2(2, 3)),
        (ivec2(40, -70), uvec2(2, 3)),
    ] {
        let (old, mut asked) = (grid.clone(), Vec::new());
        let fill = |cell| {
            asked.push(cell);
            NavTerrain(2)
        };
        grid.set_cells(first, size, fill).unwrap();
        asked.sort_by_key(|cell| (cell.floor, cell.y, cell.x));
        let new = grid.cells().filter(|&cell| old.terrain(cell).is_none());
        assert_eq!(asked, new.collect::<Vec<_>>());
    }
}

#[test]
fn edges_stay_with_their_cells_and_go_with_either() {
    let mut grid = ascii_grid("....");
    for x in 0..3 {
        grid.set_edge_one_way(ivec2(x, 0), ivec2(x + 1, 0), NavTerrain(x as u8 + 2))
            .unwrap();
    }
    grid.set_cells(ivec2(1, -3), uvec2(2, 9), |_| NavTerrain::OPEN)
        .unwrap();
    grid.set_cells(ivec2(0, 0), uvec2(4, 1), |_| NavTerrain::OPEN)
        .unwrap();
    let edges = [0, 1, 2].map(|x| grid.edge(ivec2(x, 0), ivec2(x + 1, 0)).unwrap().0);
    assert_eq!(edges, [1, 3, 1]);
}

#[test]
fn an_obstacle_that_the_game_placed_stays_in_the_world_when_the_grid_moves() {
    let mut nav = NavGraph::from(ascii_grid("...."));
    let shape = NavShape::from(Circle::new(0.3)).at(vec2(3.5, 0.5));
    nav.place_obstacle(0, shape, NavTerrain::BLOCKED, 0)
        .unwrap();
    let reaches = |nav: &NavGraph, x| nav.find_path(IVec2::ZERO, ivec2(x, 0), &default()).is_ok();
    assert!(reaches(&nav, 2) && !reaches(&nav, 3));
    nav.set_origin(Vec3::X).unwrap();
    assert!(reaches(&nav, 1) && !reaches(&nav, 2));
    nav.set_origin(Vec3::Y * 9.0).unwrap();
    assert!(reaches(&nav, 3));
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let mut nav = NavGraph::from(NavGrid::from_floors(uvec2(3, 2), 3, |_| NavTerrain(2)).unwrap());
    let before = nav.to_ron();
    let mut set = |first, size| nav.set_cells(first, size, |_| panic!("no cell is asked for"));
    assert_says(set(IVec2::ZERO, uvec2(0, 4)), "0×4 cells");
    assert_says(set(IVec2::ZERO, UVec2::MAX), "4294967295×4294967295");
    assert_says(set(IVec2::ZERO, UVec2::splat(4096)), "3 floor(s)");
    assert_says(
        set(ivec2(0, 1_000_001), UVec2::ONE),
        "first cell is 1000001",
    );
    assert_says(set(IVec2::MIN, UVec2::ONE), "first cell");
    assert_says(nav.set_origin(Vec3::NAN), "origin is NaN");
    assert_says(nav.set_origin(Vec3::INFINITY), "origin is inf");
    assert_eq!(nav.to_ron(), before);

    let mut roads = NavGraph::from(WaypointGraph::new());
    assert_says(
        roads.set_cells(IVec2::ZERO, UVec2::ONE, |_| NavTerrain::OPEN),
        "waypoint graph",
    );
    assert_says(roads.set_origin(Vec3::ZERO), "waypoint graph");
}
