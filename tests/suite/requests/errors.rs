//! A bad request fails once, with a clear error, and affects no other.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, search::CustomHeuristic};

use crate::support::app::{EXECUTIONS, Game, centre};

#[test]
fn a_bad_heuristic_fails_its_own_request_alone() {
    for execution in EXECUTIONS {
        let mut game = Game::from_ascii("....").executing(execution);
        let request = PathRequest::between(IVec2::ZERO, ivec2(3, 0));
        let mut spawn = |estimate: fn(Vec3, Vec3) -> f32| {
            game.spawn(
                request
                    .clone()
                    .with_heuristic(CustomHeuristic::new(estimate)),
            )
            .id()
        };
        let panics = spawn(|_, _| panic!("a test's heuristic panics on purpose"));
        let (nan, good) = (spawn(|_, _| f32::NAN), spawn(Vec3::distance));
        assert_eq!(
            game.wait_for_result(panics),
            PathStatus::Failed(PathError::HeuristicPanicked)
        );
        assert_fails(&mut game, nan, "estimate is NaN");
        assert_eq!(game.wait_for_result(good), PathStatus::Found);
    }
}

#[track_caller]
fn assert_fails(game: &mut Game, requester: Entity, words: &str) {
    let status = game.wait_for_result(requester);
    let says_why = matches!(status, PathStatus::Failed(error) if error.to_string().contains(words));
    assert!(says_why, "{status:?} should say {words:?}");
}

#[test]
fn bad_numbers_fail_once_with_a_clear_error() {
    let (agent, start, to) = (
        NavAgent::new(1.0),
        centre(0, 0),
        PathRequest::to(ivec2(3, 0)),
    );
    let wide = |radius| {
        to.clone()
            .with_traveller(Traveller::default().with_radius(radius))
    };
    let cases = [
        (NavAgent::new(f32::NAN), start, to.clone(), "speed is NaN"),
        (NavAgent::new(-1.0), start, to.clone(), "speed is -1"),
        (
            NavAgent::new(f32::INFINITY),
            start,
            to.clone(),
            "speed is inf",
        ),
        (
            agent.with_radius(f32::NAN),
            start,
            to.clone(),
            "radius is NaN",
        ),
        (agent.with_radius(1e9), start, to.clone(), "width in cells"),
        (agent, start, wide(-2.0), "radius is -2"),
        (agent, Vec3::NAN, to.clone(), "start, point (NaN, NaN"),
        (
            agent,
            start,
            PathRequest::to(Vec2::NAN),
            "goal, point (NaN, NaN)",
        ),
        (
            agent,
            start,
            PathRequest::to(ivec2(70, 3)),
            "outside the 4×1 grid",
        ),
        (agent, start, to.clone().within(f32::NAN), "distance is NaN"),
        (
            agent,
            start,
            to.clone().with_profile(ProfileId(9)),
            "no profile 9",
        ),
    ];
    for (agent, start, request, words) in cases {
        let mut game = Game::from_ascii("....");
        let requester = game
            .spawn((agent, Transform::from_translation(start), request.clone()))
            .id();
        assert_fails(&mut game, requester, words);
        let searches = game.stats().searches;
        for _ in 0..5 {
            game.insert(requester, (agent, request.clone()));
            game.step();
        }
        assert_eq!(
            (game.stats().searches, game.events(requester).len()),
            (searches, 1),
            "{words}"
        );

        game.set_position(requester, centre(0, 0));
        game.insert(requester, (NavAgent::new(50.0), to.clone()));
        game.walk(requester);
    }
}

#[test]
fn a_goal_that_lists_a_nan_among_good_places_is_reached() {
    let mut game = Game::from_ascii("....");
    let goal = Goal::any_of([Vec3::NAN, centre(3, 0)]);
    let agent = game.spawn_agent(NavAgent::new(9.0), centre(0, 0), goal);
    assert_eq!(game.walk(agent).last(), Some(&centre(3, 0)));
}

#[test]
fn a_request_fails_as_a_direct_query_does() {
    let mut game = Game::from_ascii("#..#.#");
    let spent = SearchSettings {
        algorithm: Algorithm::AStar,
        node_budget: Some(0),
        ..default()
    };
    for (start, goal, search) in [
        (0, 2, default()),
        (1, 5, default()),
        (1, 4, default()),
        (9, 1, default()),
        (1, 2, spent),
    ] {
        let (start, goal) = (ivec2(start, 0), ivec2(goal, 0));
        let error = game.nav().find_path(start, goal, &search).unwrap_err();
        let requester = game
            .spawn(PathRequest::between(start, goal).with_search(search))
            .id();
        assert_eq!(game.wait_for_result(requester), PathStatus::Failed(error));
    }
    let nowhere = game.spawn(PathRequest::to(ivec2(1, 0))).id();
    assert_eq!(
        game.wait_for_result(nowhere),
        PathStatus::Failed(PathError::NoStart)
    );
}
