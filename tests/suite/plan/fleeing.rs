//! A path that flees comes no nearer a threat than it must.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    app::{Game, ascii_grid, centre},
    cases::{ascii_case, last_cell, smoothed},
    grid_model::{GridKind, GridModel},
    grid_oracle::GridOracle,
    grid_query::{GridQuery, Reach},
    rng::for_seeds,
};

/// The start is two cells west of the threat. Going east past it costs 10, and west through the mud 14.
const CORRIDOR: &str = "..9.....S.G............";

fn corridor() -> (NavGraph, IVec2, IVec2) {
    let (grid, start, threat) = ascii_case(CORRIDOR);
    (grid.into(), start, threat)
}

#[test]
fn it_pays_more_to_keep_away_from_the_threat() {
    let (nav, start, threat) = corridor();
    let (traveller, goal) = (Traveller::default(), Goal::at(threat).beyond(7.0));
    let field = nav
        .navigator(&traveller)
        .distance_field(goal.clone())
        .unwrap();
    assert_eq!(field.next(start), Some((start - IVec2::X).into()));
    let searched = [default(), smoothed()]
        .map(|settings| nav.find_path(start, goal.clone(), &settings).unwrap());
    for path in searched.iter().chain(&field.path_from(start)) {
        assert_eq!((last_cell(path), path.cost()), (ivec2(2, 0), 14.0));
    }
}

#[test]
fn it_passes_a_threat_that_it_must_on_the_far_side_of_the_room() {
    let (grid, start, threat) =
        ascii_case("#............./#............./#............./#............./S....G........");
    let path = NavGraph::from(grid)
        .find_path(start, Goal::at(threat).beyond(7.0), &smoothed())
        .unwrap();
    let gaps = path.cells().map(|cell| cell.xy().distance_squared(threat));
    assert_eq!(gaps.min(), Some(16));
}

#[test]
fn with_nowhere_safe_it_does_not_run_through_the_threat_to_get_farther() {
    let (nav, start, threat) = corridor();
    let (traveller, goal) = (
        Traveller::default(),
        Goal::at(threat).beyond(50.0).or_nearest(),
    );
    let path = nav.find_path(start, goal.clone(), &default()).unwrap();
    assert!(path.is_partial());
    assert_eq!(last_cell(&path), IVec2::ZERO);
    let field = nav.navigator(&traveller).distance_field(goal).unwrap();
    assert_eq!(last_cell(&field.path_from(start).unwrap()), IVec2::ZERO);
    assert_eq!(
        last_cell(&field.path_from(threat + IVec2::X).unwrap()),
        ivec2(22, 0)
    );
}

#[test]
fn an_edge_that_passes_the_threat_is_near_it_but_a_teleporter_is_not() {
    let mut graph = WaypointGraph::new();
    let [west, here, east] = [-20.0, 0.0, 20.0].map(|x| graph.add(Vec3::X * x).unwrap());
    graph.connect(here, west, 30.0).unwrap();
    graph.connect(here, east, 20.0).unwrap();
    let end = |graph: &WaypointGraph| {
        let goal = Goal::at(Vec3::X * 3.0).beyond(7.0);
        let path = NavGraph::from(graph.clone()).find_path(here, goal, &default());
        path.unwrap().waypoints().last()
    };
    assert_eq!(end(&graph), Some(west));
    graph
        .add_link(NavLink::new(here, east, 1.0).teleporting())
        .unwrap();
    assert_eq!(end(&graph), Some(east));
}

#[test]
fn random_flights_agree_with_the_oracle() {
    for_seeds(150, |rng| {
        let kind = rng.pick(&[GridKind::Weighted, GridKind::AllFeatures]);
        let model = GridModel::random(rng, kind, 20);
        let traveller = model.random_traveller(rng);
        for _ in 0..4 {
            let mut query = GridQuery::random(&GridOracle::new(&model, &traveller, None), rng);
            query.reach = Reach::Beyond((rng.real(4.0, 16.0) * model.tiling.scale()) as f32);
            query.check(&model, &traveller, &rng.settings());
        }
    });
}

#[test]
fn an_agent_that_flees_an_entity_never_nears_it() {
    let mut game = Game::on(corridor().0);
    let threat = game.spawn(Transform::from_translation(centre(10, 0))).id();
    let request = PathRequest::follow(threat).beyond(7.0);
    let agent = game
        .spawn((
            NavAgent::new(8.0),
            Transform::from_translation(centre(8, 0)),
            request,
        ))
        .id();
    assert!(game.walk(agent).is_sorted_by(|a, b| a.x >= b.x));
    assert_eq!(game.position(agent), centre(2, 0));
}

#[test]
fn a_safer_way_that_opens_is_taken_though_it_costs_more() {
    let mut game = Game::on(ascii_grid("..9..#................."));
    let goal = Goal::at(ivec2(10, 0)).beyond(7.0);
    let agent = game.spawn_agent(NavAgent::new(0.1), centre(8, 0), goal);
    game.wait_for_result(agent);
    assert_eq!(last_cell(game.path(agent).unwrap()), ivec2(18, 0));
    game.set_terrain(5, 0, NavTerrain::OPEN);
    game.steps(90);
    assert_eq!(last_cell(game.path(agent).unwrap()), ivec2(2, 0));
}
