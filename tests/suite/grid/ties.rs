//! Of equally cheap paths, one that keeps near the straight line between its turns is returned.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    OnFailure,
    app::Game,
    cases::using,
    outline::distance_to_segment,
    rng::for_seeds,
    tiling::{LAYOUTS, Tiling},
};

/// An open grid under each set of rules on which paths tie widely.
fn open_grids() -> Vec<NavGrid> {
    let open = || NavGrid::new(UVec2::splat(64)).unwrap();
    let squares = [
        open().with_diagonal_cost(DiagonalCost::One),
        open().with_neighbourhood(Neighbourhood::Four),
        open().with_corner_rule(CornerRule::Cut),
    ];
    let hexagons = LAYOUTS[2..]
        .iter()
        .map(|&layout| open().with_layout(layout));
    squares.into_iter().chain(hexagons).collect()
}

/// How far, in cells, the farthest of `cells` is from the lines through `turns`.
fn stray(grid: &NavGrid, cells: impl Iterator<Item = GridCell>, turns: &[IVec2]) -> f64 {
    let centre = |cell: GridCell| Tiling::of(grid).centre(cell);
    let gap = |cell| {
        let lines = turns.array_windows();
        let gaps = lines.map(|&[from, to]| {
            distance_to_segment(centre(cell), centre(from.into()), centre(to.into()))
        });
        gaps.fold(f64::INFINITY, f64::min)
    };
    cells.map(gap).fold(0.0, f64::max)
}

/// Asserts that searches, ranges and fields all keep within `paths` cells of the lines through `turns`,
/// and walks from parent to parent within `walks`.
fn assert_follows(
    grid: &NavGrid,
    traveller: &Traveller,
    turns: &[IVec2],
    [paths, walks]: [f64; 2],
) {
    let _note = OnFailure(|| {
        format!(
            "{:?} {:?} {:?} {turns:?}",
            grid.layout(),
            grid.neighbourhood(),
            grid.diagonal_cost()
        )
    });
    let (nav, start, goal) = (
        NavGraph::from(grid.clone()),
        turns[0],
        turns[turns.len() - 1],
    );
    let navigator = nav.navigator(traveller);
    let range = navigator.movement_range(start, f32::INFINITY).unwrap();
    let field = navigator.distance_field(goal).unwrap();
    let search = |algorithm| navigator.find_path(start, goal, &using(algorithm)).unwrap();
    let mut found = vec![search(Algorithm::AStar), search(Algorithm::Dijkstra)];
    found.extend([
        range.path_to(goal).unwrap(),
        field.path_from(start).unwrap(),
    ]);
    navigator.prepare().unwrap();
    found.push(search(Algorithm::Auto));
    for (index, path) in found.iter().enumerate() {
        assert!((path.cost() - range.cost(goal).unwrap()).abs() < 1e-3);
        let stray = stray(grid, path.cells(), turns);
        assert!(stray <= paths, "path {index} strays {stray}");
    }
    let walk = |from: IVec2, next: &dyn Fn(Place) -> Option<Place>| {
        let places = std::iter::successors(Some(from.into()), |&place| next(place));
        stray(
            grid,
            places.map(|place| grid.cell_at(place).unwrap()),
            turns,
        )
    };
    let strays = [
        walk(start, &|at| field.next(at)),
        walk(goal, &|at| range.parent(at)),
    ];
    assert!(
        strays.iter().all(|&stray| stray <= walks),
        "walks stray {strays:?}"
    );
}

#[test]
fn paths_along_rows_and_columns_keep_to_them() {
    for grid in open_grids() {
        for ends in [
            [ivec2(2, 32), ivec2(42, 32)],
            [ivec2(32, 2), ivec2(32, 42)],
            [ivec2(0, 60), ivec2(0, 0)],
        ] {
            assert_follows(&grid, &default(), &ends, [1.0, 1.0]);
        }
    }
}

#[test]
fn paths_over_open_ground_keep_within_a_cell_of_the_line() {
    let grids = open_grids();
    for_seeds(70, |rng| {
        let index = rng.index(grids.len());
        // A body cannot cut corners, which leaves it the default rules.
        let radius = if index == 2 {
            0.0
        } else {
            rng.pick(&[0.0, 0.25, 1.1])
        };
        let ends = [(); 2].map(|()| ivec2(rng.int(3, 60), rng.int(3, 60)));
        assert_follows(
            &grids[index],
            &Traveller::default().with_radius(radius),
            &ends,
            [1.0, 2.5],
        );
    });
}

#[test]
fn paths_are_taut_round_walls_and_expensive_ground() {
    for mut grid in open_grids() {
        for terrain in [NavTerrain::BLOCKED, NavTerrain(9)] {
            grid.fill(ivec2(8, 0), ivec2(50, 34), terrain).unwrap();
            let turns = [ivec2(1, 31), ivec2(7, 35), ivec2(51, 35), ivec2(60, 30)];
            // The corners of a block of hexagons are up to half a cell from these.
            let paths = if grid.layout().is_hex() { 1.5 } else { 1.0 };
            assert_follows(&grid, &default(), &turns, [paths, 3.0]);
        }
    }
}

#[test]
fn each_side_of_a_link_is_straight() {
    for mut grid in open_grids() {
        grid.fill(ivec2(0, 30), ivec2(63, 32), NavTerrain::BLOCKED)
            .unwrap();
        let turns = [ivec2(2, 10), ivec2(50, 20), ivec2(55, 50), ivec2(4, 44)];
        grid.add_link(NavLink::new(turns[1], turns[2], 1.0))
            .unwrap();
        assert_follows(&grid, &default(), &turns, [1.0, 2.0]);
    }
}

#[test]
fn an_agent_that_repaths_all_the_way_never_turns_back() {
    for grid in open_grids() {
        let (start, goal) = (
            grid.cell_centre(ivec2(3, 5)),
            grid.cell_centre(ivec2(33, 17)),
        );
        let mut game = Game::on(grid).single_threaded();
        let [steady, repathing] =
            [(); 2].map(|()| game.spawn_agent(NavAgent::new(12.0), start, goal));
        let mut at = start;
        game.run_until(|game| {
            let step = game.position(repathing) - at;
            assert!(step.dot(goal - start) >= -1e-4, "it turned back at {at}");
            at += step;
            game.insert(repathing, PathRequest::to(goal));
            game.status(steady) == Some(PathStatus::Arrived)
        });
        assert!(at.distance(goal) < 1.0, "it has only got to {at}");
    }
}
