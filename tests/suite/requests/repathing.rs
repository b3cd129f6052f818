//! A request repaths when an edit or new settings invalidate its result.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_navgraph::{prelude::*, route::Method};

use super::with_result;
use crate::support::app::{ARRIVED, Game, NavEvent, centre, delayed};

#[test]
fn blocking_or_raising_a_step_repaths_at_once() {
    for (terrain, meanwhile) in [
        (NavTerrain::BLOCKED, PathStatus::Pending),
        (NavTerrain(9), PathStatus::Found),
    ] {
        let (game, requester) = with_result("...../.....");
        let mut game = game.executing(delayed(1));
        game.set_terrain(2, 0, terrain);
        game.step();
        assert_eq!(game.status(requester), Some(meanwhile));
        game.step();
        assert_eq!(game.path_cost(requester), 6.0);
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
    game.set_terrain(1, 0, NavTerrain::BLOCKED);
    game.step();
    game.set_terrain(9, 2, NavTerrain::BLOCKED);
    game.walk(agent);
    assert_eq!(game.stats().searches, 1);
}

#[test]
fn a_shortcut_is_taken_and_any_other_opening_is_silent() {
    let (mut game, requester) = with_result("#..../...../..#..");
    game.set_terrain(0, 2, NavTerrain::OPEN);
    game.steps(40);
    assert_eq!(game.events(requester), [NavEvent::Found]);
    game.set_terrain(2, 0, NavTerrain::OPEN);
    game.steps(40);
    assert_eq!(game.path_cost(requester), 4.0);
    assert_eq!(
        game.events(requester),
        [NavEvent::Found, NavEvent::Repathed]
    );
}

#[test]
fn a_path_whose_own_ground_gets_cheaper_has_its_new_cost() {
    let (mut game, requester) = with_result("9999/.9..");
    assert_eq!(game.path_cost(requester), 11.0);
    game.set_terrain(1, 0, NavTerrain::OPEN);
    game.steps(40);
    assert_eq!(game.path_cost(requester), 3.0);
}

#[test]
fn checks_for_a_cheaper_path_are_rate_limited_and_silent_for_a_walker() {
    for delay in [0, 3] {
        let mut game = Game::on(NavGrid::new(uvec2(30, 12)).unwrap()).executing(delayed(delay));
        let agent = game.spawn_agent(NavAgent::new(4.0), centre(0, 0), ivec2(29, 7));
        for frame in 0..300 {
            game.set_terrain(0, 11, [NavTerrain::BLOCKED, NavTerrain::OPEN][frame % 2]);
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
    game.set_terrain(3, 0, NavTerrain::OPEN);
    game.steps(60);
    let expected = [
        NavEvent::Failed(PathError::Unreachable),
        NavEvent::Found,
        ARRIVED,
    ];
    assert!(agents.iter().all(|&agent| game.events(agent) == expected));
}

#[test]
fn each_distinct_error_is_reported_once() {
    let (mut game, requester) = with_result("..#..");
    for terrain in [NavTerrain(2), NavTerrain::BLOCKED] {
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
    game.set_terrain(2, 0, NavTerrain::OPEN);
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
        game.set_terrain(4, 0, [NavTerrain::BLOCKED, NavTerrain::OPEN][frame % 2]);
        game.set_terrain(
            3,
            1,
            if frame < 10 {
                NavTerrain::BLOCKED
            } else {
                NavTerrain::OPEN
            },
        );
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
    let block =
        |mut nav: ResMut<NavGraph>| nav.set_terrain(ivec2(0, 0), NavTerrain::BLOCKED).unwrap();
    let block = block.after(NavSystems::Collect).before(NavSystems::Deliver);
    game.app.add_systems(Update, block);
    let requester = game
        .spawn(PathRequest::between(ivec2(0, 1), ivec2(1, 0)))
        .id();
    game.wait_for_result(requester);
    assert_eq!(game.path_cost(requester), 2.0);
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
            paint(NavTerrain::BLOCKED).before(NavSystems::SyncMap),
            paint(NavTerrain::OPEN)
                .after(NavSystems::Collect)
                .before(NavSystems::Deliver),
        ),
    );
    game.steps(2);
    assert_eq!(game.status(requester), Some(PathStatus::Pending));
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
    assert_eq!(game.path_cost(requester), 3.0);
}

#[test]
fn a_disabled_entity_catches_up_when_it_is_enabled() {
    let (mut game, requester) = with_result("..../....");
    game.insert(
        requester,
        (Disabled, PathRequest::between(IVec2::ZERO, ivec2(2, 0))),
    );
    game.set_terrain(1, 0, NavTerrain::BLOCKED);
    game.steps(3);
    game.entity_mut(requester).remove::<Disabled>();
    game.wait_for_result(requester);
    assert_eq!(game.path_cost(requester), 4.0);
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
    game.set_terrain(1, 1, NavTerrain::OPEN);
    game.set_terrain(1, 2, NavTerrain::OPEN);
    game.run_until(|game| game.status(requester) == Some(PathStatus::Found));

    let requester = request(&mut game, start.into(), f32::NAN);
    assert!(matches!(
        game.wait_for_result(requester),
        PathStatus::Failed(PathError::InvalidSettings(_))
    ));
}
