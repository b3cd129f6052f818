//! Terrain costs and links, in the cases that pathfinders tend to get wrong.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    cases::{ascii_case, cost, smoothed, using},
    grid_model::GridModel,
    grid_oracle::GridOracle,
};

#[test]
fn a_cheap_road_is_worth_the_detour() {
    let (grid, start, goal) = ascii_case("S.........G/22222222222");
    let mut nav = NavGraph::from(grid.with_neighbourhood(Neighbourhood::Four));
    let profile = NavProfile::default()
        .with_cost(NavTerrain(2), 0.25)
        .unwrap();
    nav.set_profile(ProfileId::DEFAULT, profile).unwrap();
    for algorithm in [Algorithm::Auto, Algorithm::AStar, Algorithm::Dijkstra] {
        assert_eq!(
            cost(nav.find_path(start, goal, &using(algorithm))),
            Ok(3.75)
        );
    }
}

#[test]
fn a_teleporter_behind_the_start_is_used() {
    let (mut grid, start, goal) = ascii_case("..S.........G");
    let link = NavLink::new(ivec2(0, 0), goal - IVec2::X, 0.5)
        .one_way()
        .teleporting();
    let link = grid.add_link(link).unwrap();
    let nav = NavGraph::from(grid);
    let path = nav.find_path(start, goal, &default()).unwrap();
    assert_eq!(path.cost(), 3.5);
    assert!(path.links().eq([(2, link)]));
    assert_eq!(cost(nav.find_path(goal, start, &default())), Ok(10.0));
}

#[test]
fn swamp_is_skirted_even_when_smoothing() {
    let (grid, start, goal) = ascii_case("S999G/.999./.999./.....");
    let nav = NavGraph::from(grid);
    assert_eq!(cost(nav.find_path(start, goal, &default())), Ok(8.828));
    let path = nav.find_path(start, goal, &smoothed()).unwrap();
    assert!(path.cost() <= 8.829);
    assert!(
        path.cells()
            .all(|cell| nav.grid().unwrap().terrain(cell) == Some(NavTerrain::OPEN))
    );
}

#[test]
fn a_path_costs_its_steps_and_what_the_movement_range_says() {
    let (grid, start, _) = ascii_case("S.3#./.9.../2#5.G");
    let (model, traveller) = (GridModel::of(grid), Traveller::default());
    let range = model
        .nav
        .navigator(&traveller)
        .movement_range(start, 100.0)
        .unwrap();
    assert_eq!(range.len(), 13);
    for (place, _) in range.iter() {
        let path = model.nav.find_path(start, place, &default()).unwrap();
        GridOracle::new(&model, &traveller, None).assert_legal(&path);
        assert_eq!(cost(Ok(path)), cost(Ok(range.path_to(place).unwrap())));
    }
}
