//! A request repaths when an edit or new settings invalidate its result.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    app::{EXECUTIONS, Game, NavEvent, ascii_grid, centre, delayed},
    assert_close,
};

const WALL: NavTerrain = NavTerrain::BLOCKED;
const OPEN: NavTerrain = NavTerrain::OPEN;

/// A game with a completed request along the bottom row.
fn with_result(rows: &str) -> (Game, Entity) {
    let grid = ascii_grid(rows).with_neighbourhood(Neighbourhood::Four);
    let goal = ivec2(grid.size().x as i32 - 1, 0);
    let mut game = Game::on(grid);
    let requester = game.spawn(PathRequest::between(IVec2::ZERO, goal)).id();
    game.wait_for_result(requester);
    (game, requester)
}

fn cost(game: &Game, requester: Entity) -> f32 {
    game.path(requester).expect("it has a path").cost()
}

#[test]
fn blocking_or_raising_a_step_repaths_at_once() {
    for (terrain, meanwhile) in [
        (WALL, PathStatus::Pending),
        (NavTerrain(9), PathStatus::Found),
    ] {
        let (game, requester) = with_result("...../.....");
        let mut game = game.executing(delayed(1));
        game.set_terrain(2, 0, terrain);
        game.step();
        assert_eq!(game.status(requester), Some(meanwhile));
        game.step();
        assert_eq!(cost(&game, requester), 6.0);
        assert_eq!(
            game.events(requester),
            [NavEvent::Found, NavEvent::Repathed]
        );
    }
}

#[test]
fn a_wall_off_the_path_or_behind_the_agent_causes_no_search() {
    let mut game = Game::from_ascii("............/............/............");
    let agent = game.spawn_agent(NavAgent::new(8.0), centre(0, 0), ivec2(11, 0));
    game.run_until(|game| game.position(agent).x > 5.0);
    game.set_terrain(1, 0, WALL);
    game.step();
    game.set_terrain(9, 2, WALL);
    game.walk(agent);
    assert_eq!(game.stats().searches, 1);
}

#[test]
fn a_shortcut_is_taken_and_any_other_opening_is_silent() {
    let (mut game, requester) = with_result("#..../...../..#..");
    game.set_terrain(0, 2, OPEN);
    game.steps(40);
    assert_eq!(game.events(requester), [NavEvent::Found]);
    game.set_terrain(2, 0, OPEN);
    game.steps(40);
    assert_eq!(cost(&game, requester), 4.0);
    assert_eq!(
        game.events(requester),
        [NavEvent::Found, NavEvent::Repathed]
    );
}

#[test]
fn a_path_whose_own_ground_gets_cheaper_has_its_new_cost() {
    let (mut game, requester) = with_result("9999/.9..");
    assert_eq!(cost(&game, requester), 11.0);
    game.set_terrain(1, 0, OPEN);
    game.steps(40);
    assert_eq!(cost(&game, requester), 3.0);
}

#[test]
fn checks_for_a_cheaper_path_are_rate_limited_and_silent_for_a_walker() {
    for delay in [0, 3] {
        let mut game = Game::on(NavGrid::new(uvec2(30, 12)).unwrap()).executing(delayed(delay));
        let agent = game.spawn_agent(NavAgent::new(4.0), centre(0, 0), ivec2(29, 7));
        for frame in 0..300 {
            game.set_terrain(0, 11, [WALL, OPEN][frame % 2]);
            game.step();
        }
        assert!(
            (5..=11).contains(&game.stats().searches),
            "{:?}",
            game.stats()
        );
        assert_eq!(game.events(agent), [NavEvent::Found]);
    }
}

#[test]
fn failed_requests_wait_for_the_map_to_change() {
    let mut game = Game::from_ascii("...#.");
    let agents =
        [(); 500].map(|()| game.spawn_agent(NavAgent::new(9.0), centre(0, 0), ivec2(4, 0)));
    game.steps(600);
    assert_eq!(game.stats().searches, 500);
    game.set_terrain(1, 0, NavTerrain(2));
    game.steps(40);
    game.set_terrain(3, 0, OPEN);
    game.steps(60);
    let expected = [
        NavEvent::Failed(PathError::Unreachable),
        NavEvent::Found,
        NavEvent::Arrived(Arrival::Goal),
    ];
    assert!(agents.iter().all(|&agent| game.events(agent) == expected));
}

#[test]
fn each_distinct_error_is_reported_once() {
    let (mut game, requester) = with_result("..#..");
    for terrain in [NavTerrain(2), WALL] {
        game.set_terrain(4, 0, terrain);
        game.steps(40);
    }
    let errors = [
        PathError::Unreachable,
        PathError::GoalBlocked(ivec2(4, 0).into()),
    ];
    assert_eq!(game.events(requester), errors.map(NavEvent::Failed));
}

#[test]
fn a_failure_that_an_edit_has_invalidated_is_not_reported() {
    let mut game = Game::from_ascii("..#..").executing(delayed(3));
    let requester = game
        .spawn(PathRequest::between(IVec2::ZERO, ivec2(4, 0)))
        .id();
    game.step();
    game.set_terrain(2, 0, OPEN);
    assert_eq!(game.wait_for_result(requester), PathStatus::Found);
}

#[test]
fn no_request_starves_on_a_map_that_is_edited_on_every_frame() {
    let mut game = Game::from_ascii("...#./####.");
    game.settings().recheck_interval = 0;
    let request = |goal| PathRequest::between(ivec2(0, 1), ivec2(goal, 1));
    let requesters: Vec<_> = [2, 4]
        .into_iter()
        .flat_map(|goal| [goal; 600])
        .map(|goal| game.spawn(request(goal)).id())
        .collect();
    for frame in 0..30 {
        game.set_terrain(4, 0, [WALL, OPEN][frame % 2]);
        game.set_terrain(3, 1, if frame < 10 { WALL } else { OPEN });
        game.step();
    }
    assert!(
        requesters
            .iter()
            .all(|&requester| game.path(requester).is_some())
    );
}

#[test]
fn a_moving_obstacle_starves_no_request() {
    let mut game = Game::on(NavGrid::new(uvec2(20, 9)).unwrap()).executing(delayed(2));
    let obstacle = game.spawn(NavObstacle::new(Rectangle::new(0.9, 4.9))).id();
    let mut waiting = Vec::new();
    for frame in 0..100 {
        game.set_position(obstacle, centre(3 + frame * 5 % 13, 2 + frame % 5));
        let request = PathRequest::between(ivec2(0, frame % 9), ivec2(19, 4));
        waiting.push((game.spawn(request).id(), frame));
        game.step();
        waiting.retain(|&(requester, _)| game.events(requester).is_empty());
        assert!(waiting.iter().all(|&(_, spawned)| frame - spawned < 6));
    }
}

#[test]
fn a_path_is_walkable_when_delivered_even_after_an_edit_between_the_sets() {
    let mut game = Game::from_ascii(".#./.../.../...");
    game.nav().prepare();
    let block = |mut nav: ResMut<NavGraph>| nav.set_terrain(ivec2(0, 0), WALL).unwrap();
    let block = block.after(NavSystems::Collect).before(NavSystems::Deliver);
    game.app.add_systems(Update, block);
    let requester = game
        .spawn(PathRequest::between(ivec2(0, 1), ivec2(1, 0)))
        .id();
    game.wait_for_result(requester);
    assert_eq!(cost(&game, requester), 2.0);
    assert_eq!(game.events(requester), [NavEvent::Found]);
}

#[test]
fn a_wall_that_is_lifted_only_while_results_are_delivered_is_noticed() {
    let mut game = Game::from_ascii("...").executing(delayed(1));
    let requester = game
        .spawn(PathRequest::between(IVec2::ZERO, ivec2(2, 0)))
        .id();
    game.step();
    let paint =
        |terrain| move |mut nav: ResMut<NavGraph>| nav.set_terrain(ivec2(1, 0), terrain).unwrap();
    game.app.add_systems(
        Update,
        (
            paint(WALL).before(NavSystems::SyncMap),
            paint(OPEN)
                .after(NavSystems::Collect)
                .before(NavSystems::Deliver),
        ),
    );
    game.steps(2);
    assert_eq!(game.status(requester), Some(PathStatus::Pending));
}

#[test]
fn results_follow_the_map_when_it_is_replaced_or_removed() {
    for execution in EXECUTIONS {
        let (game, requester) = with_result("..../....");
        let mut game = game.executing(execution);
        let maps = [
            ("..../.#..", 4.414_214),
            ("....", 3.0),
            ("..../.9..", 3.828_427),
            ("..../....", 3.0),
        ];
        for (rows, expected) in maps {
            game.insert_resource(NavGraph::from(ascii_grid(rows)));
            game.run_until(|game| {
                game.path(requester)
                    .is_some_and(|path| (path.cost() - expected).abs() < 1e-4)
            });
        }
        let map = game.remove_resource::<NavGraph>().unwrap();
        game.steps(3);
        assert_eq!(game.status(requester), Some(PathStatus::Pending));
        assert!(game.path(requester).is_none());
        game.insert_resource(map);
        assert_eq!(game.wait_for_result(requester), PathStatus::Found);
    }
}

#[test]
fn a_result_from_a_map_that_has_gone_is_not_delivered() {
    let mut game = Game::from_ascii("....").executing(delayed(3));
    let requester = game
        .spawn(PathRequest::between(IVec2::ZERO, ivec2(3, 0)))
        .id();
    game.step();
    game.insert_resource(NavGraph::from(ascii_grid("....").with_cell_size(10.0)));
    game.wait_for_result(requester);
    assert_close(game.path(requester).unwrap().length(), 30.0);
}

#[test]
fn new_default_settings_repath_only_requests_that_set_none() {
    let (mut game, plain) = with_result("...../..#..");
    let request = PathRequest::between(IVec2::ZERO, ivec2(4, 0)).with_search(default());
    let own = game.spawn(request).id();
    game.step();
    game.settings().search.algorithm = Algorithm::Dijkstra;
    game.step();
    game.settings().recheck_interval = 5;
    game.step();
    assert_eq!(game.path(plain).unwrap().method(), Method::Dijkstra);
    assert_eq!(game.events(plain), [NavEvent::Found, NavEvent::Repathed]);
    assert_eq!(game.events(own), [NavEvent::Found]);

    game.settings().search.weight = f32::NAN;
    let PathStatus::Failed(error) = game.wait_for_result(plain) else {
        panic!("the weight was accepted");
    };
    assert!(error.to_string().contains("weight is NaN"), "{error}");
    game.settings().search.weight = 1.0;
    assert_eq!(game.wait_for_result(plain), PathStatus::Found);
}

#[test]
fn a_path_that_the_game_removes_comes_back() {
    let (mut game, requester) = with_result("....");
    game.entity_mut(requester).remove::<NavPath>();
    game.step();
    assert_eq!(cost(&game, requester), 3.0);
}

#[test]
fn a_disabled_entity_catches_up_when_it_is_enabled() {
    let (mut game, requester) = with_result("..../....");
    game.insert(
        requester,
        (Disabled, PathRequest::between(IVec2::ZERO, ivec2(2, 0))),
    );
    game.set_terrain(1, 0, WALL);
    game.steps(3);
    game.entity_mut(requester).remove::<Disabled>();
    game.wait_for_result(requester);
    assert_eq!(cost(&game, requester), 4.0);
}

#[test]
fn several_maps_are_independent() {
    let mut game = Game::from_ascii("...../.....");
    let maps =
        ["...../.....", "...../..#.."].map(|rows| game.spawn(NavMap(ascii_grid(rows).into())).id());
    let request = PathRequest::between(IVec2::ZERO, ivec2(4, 0));
    let [first, second] = maps.map(|map| game.spawn((request.clone(), OnMap(map))).id());
    let third = game.spawn(request).id();
    let wall = NavObstacle::new(Rectangle::new(0.5, 9.0));
    game.spawn((
        wall,
        Transform::from_translation(centre(2, 0)),
        OnMap(maps[0]),
    ));
    game.step();
    assert_eq!(
        game.status(first),
        Some(PathStatus::Failed(PathError::Unreachable))
    );
    assert_close(cost(&game, second), 4.828_427);
    assert_eq!(cost(&game, third), 4.0);

    game.despawn(maps[1]);
    game.steps(3);
    let error = PathError::MapVanished(maps[1]);
    assert_eq!(
        game.events(second),
        [NavEvent::Found, NavEvent::Failed(error)]
    );
    game.entity_mut(second).remove::<OnMap>();
    game.wait_for_result(second);
    assert_eq!(cost(&game, second), 4.0);
}

#[test]
fn an_agent_that_changes_maps_steps_out_of_the_new_maps_walls() {
    let mut game = Game::from_ascii("#....");
    game.step();
    let other = game.spawn(NavMap(ascii_grid(".....").into())).id();
    let start = Transform::from_translation(centre(0, 0));
    let agent = game.spawn((NavAgent::new(9.0), start, OnMap(other))).id();
    game.step();
    game.set_terrain(4, 0, NavTerrain(2));
    game.steps(2);
    game.entity_mut(agent).remove::<OnMap>();
    game.steps(20);
    assert_eq!(game.position(agent), centre(1, 0));
}

#[test]
fn a_range_admits_what_the_movement_range_holds_and_follows_edits() {
    let mut game = Game::from_ascii(".#..\n.#3.\n....");
    let (start, traveller) = (ivec2(0, 2), Traveller::default());
    let range = game
        .nav()
        .navigator(&traveller)
        .movement_range(start, 4.0)
        .unwrap();
    let request = |game: &mut Game, goal, range| {
        game.spawn(PathRequest::between(start, goal).with_range(range))
            .id()
    };
    for goal in game.nav().grid().unwrap().cells() {
        let requester = request(&mut game, goal, 4.0);
        game.wait_for_result(requester);
        assert_eq!(
            game.path(requester).map(NavPath::cost),
            range.cost(goal),
            "{goal}"
        );
    }

    let requester = request(&mut game, GridCell::new(3, 0, 0), 4.0);
    let error = PathError::OutOfRange {
        cost: 5.0,
        range: 4.0,
    };
    assert_eq!(game.wait_for_result(requester), PathStatus::Failed(error));
    game.set_terrain(1, 1, OPEN);
    game.set_terrain(1, 2, OPEN);
    game.run_until(|game| game.status(requester) == Some(PathStatus::Found));

    let requester = request(&mut game, start.into(), f32::NAN);
    assert!(matches!(
        game.wait_for_result(requester),
        PathStatus::Failed(PathError::InvalidSettings(_))
    ));
}
