//! Standing answers through edits, new maps and new settings.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_navgraph::{prelude::*, route::Method};

use crate::support::{
    app::{EXECUTIONS, Game, Heard, centre, delayed, drawn},
    assert_close,
};

const WALL: NavTerrain = NavTerrain::BLOCKED;
const OPEN: NavTerrain = NavTerrain::OPEN;

/// A game with an answered request along the bottom row.
fn asked(rows: &str) -> (Game, Entity) {
    let grid = drawn(rows).with_neighbourhood(Neighbourhood::Four);
    let goal = ivec2(grid.size().x as i32 - 1, 0);
    let mut game = Game::on(grid);
    let asker = game.spawn(PathRequest::between(IVec2::ZERO, goal)).id();
    game.answer(asker);
    (game, asker)
}

fn cost(game: &Game, asker: Entity) -> f32 {
    game.path(asker).expect("it has a route").cost()
}

#[test]
fn blocking_or_raising_a_step_replans_at_once() {
    for (terrain, meanwhile) in [
        (WALL, PathStatus::Pending),
        (NavTerrain(9), PathStatus::Found),
    ] {
        let (game, asker) = asked("...../.....");
        let mut game = game.executing(delayed(1));
        game.paint(2, 0, terrain);
        game.step();
        assert_eq!(game.status(asker), Some(meanwhile));
        game.step();
        assert_eq!(cost(&game, asker), 6.0);
        assert_eq!(game.heard(asker), [Heard::Found, Heard::Replanned]);
    }
}

#[test]
fn a_wall_off_the_route_or_behind_the_agent_causes_no_search() {
    let mut game = Game::drawn("............/............/............");
    let agent = game.send(NavAgent::new(8.0), centre(0, 0), ivec2(11, 0));
    game.run_until(|game| game.position(agent).x > 5.0);
    game.paint(1, 0, WALL);
    game.step();
    game.paint(9, 2, WALL);
    game.walk(agent);
    assert_eq!(game.stats().searches, 1);
}

#[test]
fn a_shortcut_is_taken_and_any_other_opening_is_silent() {
    let (mut game, asker) = asked("#..../...../..#..");
    game.paint(0, 2, OPEN);
    game.steps(40);
    assert_eq!(game.heard(asker), [Heard::Found]);
    game.paint(2, 0, OPEN);
    game.steps(40);
    assert_eq!(cost(&game, asker), 4.0);
    assert_eq!(game.heard(asker), [Heard::Found, Heard::Replanned]);
}

#[test]
fn a_route_whose_own_ground_gets_cheaper_has_its_new_cost() {
    let (mut game, asker) = asked("9999/.9..");
    assert_eq!(cost(&game, asker), 11.0);
    game.paint(1, 0, OPEN);
    game.steps(40);
    assert_eq!(cost(&game, asker), 3.0);
}

#[test]
fn checks_for_a_cheaper_route_are_rate_limited_and_silent_for_a_walker() {
    for delay in [0, 3] {
        let mut game = Game::on(NavGrid::new(uvec2(30, 12)).unwrap()).executing(delayed(delay));
        let agent = game.send(NavAgent::new(4.0), centre(0, 0), ivec2(29, 7));
        for frame in 0..300 {
            game.paint(0, 11, [WALL, OPEN][frame % 2]);
            game.step();
        }
        assert!(
            (5..=11).contains(&game.stats().searches),
            "{:?}",
            game.stats()
        );
        assert_eq!(game.heard(agent), [Heard::Found]);
    }
}

#[test]
fn failed_requests_wait_for_the_map_to_change() {
    let mut game = Game::drawn("...#.");
    let agents = [(); 500].map(|()| game.send(NavAgent::new(9.0), centre(0, 0), ivec2(4, 0)));
    game.steps(600);
    assert_eq!(game.stats().searches, 500);
    game.paint(1, 0, NavTerrain(2));
    game.steps(40);
    game.paint(3, 0, OPEN);
    game.steps(60);
    let heard = [
        Heard::Failed(PathError::Unreachable),
        Heard::Found,
        Heard::Arrived(Arrival::Goal),
    ];
    assert!(agents.iter().all(|&agent| game.heard(agent) == heard));
}

#[test]
fn each_distinct_error_is_reported_once() {
    let (mut game, asker) = asked("..#..");
    for terrain in [NavTerrain(2), WALL] {
        game.paint(4, 0, terrain);
        game.steps(40);
    }
    let errors = [
        PathError::Unreachable,
        PathError::GoalBlocked(ivec2(4, 0).into()),
    ];
    assert_eq!(game.heard(asker), errors.map(Heard::Failed));
}

#[test]
fn a_failure_that_an_edit_has_overtaken_is_not_reported() {
    let mut game = Game::drawn("..#..").executing(delayed(3));
    let asker = game
        .spawn(PathRequest::between(IVec2::ZERO, ivec2(4, 0)))
        .id();
    game.step();
    game.paint(2, 0, OPEN);
    assert_eq!(game.answer(asker), PathStatus::Found);
}

#[test]
fn every_request_gets_its_turn_on_a_map_that_never_rests() {
    let mut game = Game::drawn("...#./####.");
    game.settings().recheck_interval = 0;
    let ask = |goal| PathRequest::between(ivec2(0, 1), ivec2(goal, 1));
    let askers: Vec<_> = [2, 4]
        .into_iter()
        .flat_map(|goal| [goal; 600])
        .map(|goal| game.spawn(ask(goal)).id())
        .collect();
    for frame in 0..30 {
        game.paint(4, 0, [WALL, OPEN][frame % 2]);
        game.paint(3, 1, if frame < 10 { WALL } else { OPEN });
        game.step();
    }
    assert!(askers.iter().all(|&asker| game.path(asker).is_some()));
}

#[test]
fn a_moving_obstacle_starves_no_request() {
    let mut game = Game::on(NavGrid::new(uvec2(20, 9)).unwrap()).executing(delayed(2));
    let obstacle = game.spawn(NavObstacle::new(Rectangle::new(0.9, 4.9))).id();
    let mut waiting = Vec::new();
    for frame in 0..100 {
        game.put(obstacle, centre(3 + frame * 5 % 13, 2 + frame % 5));
        let request = PathRequest::between(ivec2(0, frame % 9), ivec2(19, 4));
        waiting.push((game.spawn(request).id(), frame));
        game.step();
        waiting.retain(|&(asker, _)| game.heard(asker).is_empty());
        assert!(waiting.iter().all(|&(_, asked)| frame - asked < 6));
    }
}

#[test]
fn a_route_is_walkable_when_delivered_even_after_an_edit_between_the_sets() {
    let mut game = Game::drawn(".#./.../.../...");
    game.nav().prepare();
    let block = |mut nav: ResMut<NavGraph>| nav.set_terrain(ivec2(0, 0), WALL).unwrap();
    let block = block.after(NavSystems::Collect).before(NavSystems::Deliver);
    game.app.add_systems(Update, block);
    let asker = game
        .spawn(PathRequest::between(ivec2(0, 1), ivec2(1, 0)))
        .id();
    game.answer(asker);
    assert_eq!(cost(&game, asker), 2.0);
    assert_eq!(game.heard(asker), [Heard::Found]);
}

#[test]
fn a_wall_that_is_lifted_only_while_answers_are_delivered_is_noticed() {
    let mut game = Game::drawn("...").executing(delayed(1));
    let asker = game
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
    assert_eq!(game.status(asker), Some(PathStatus::Pending));
}

#[test]
fn answers_follow_the_map_when_it_is_replaced_or_removed() {
    for execution in EXECUTIONS {
        let (game, asker) = asked("..../....");
        let mut game = game.executing(execution);
        let maps = [
            ("..../.#..", 4.414_214),
            ("....", 3.0),
            ("..../.9..", 3.828_427),
            ("..../....", 3.0),
        ];
        for (rows, expected) in maps {
            game.insert_resource(NavGraph::from(drawn(rows)));
            game.run_until(|game| {
                game.path(asker)
                    .is_some_and(|path| (path.cost() - expected).abs() < 1e-4)
            });
        }
        let map = game.remove_resource::<NavGraph>().unwrap();
        game.steps(3);
        assert_eq!(game.status(asker), Some(PathStatus::Pending));
        assert!(game.path(asker).is_none());
        game.insert_resource(map);
        assert_eq!(game.answer(asker), PathStatus::Found);
    }
}

#[test]
fn an_answer_from_a_map_that_has_gone_is_not_delivered() {
    let mut game = Game::drawn("....").executing(delayed(3));
    let asker = game
        .spawn(PathRequest::between(IVec2::ZERO, ivec2(3, 0)))
        .id();
    game.step();
    game.insert_resource(NavGraph::from(drawn("....").with_cell_size(10.0)));
    game.answer(asker);
    assert_close(game.path(asker).unwrap().length(), 30.0);
}

#[test]
fn new_default_settings_replan_only_requests_that_set_none() {
    let (mut game, plain) = asked("...../..#..");
    let request = PathRequest::between(IVec2::ZERO, ivec2(4, 0)).with_search(default());
    let own = game.spawn(request).id();
    game.step();
    game.settings().search.algorithm = Algorithm::Dijkstra;
    game.step();
    game.settings().recheck_interval = 5;
    game.step();
    assert_eq!(game.path(plain).unwrap().method(), Method::Dijkstra);
    assert_eq!(game.heard(plain), [Heard::Found, Heard::Replanned]);
    assert_eq!(game.heard(own), [Heard::Found]);

    game.settings().search.weight = f32::NAN;
    let PathStatus::Failed(error) = game.answer(plain) else {
        panic!("the weight was accepted");
    };
    assert!(error.to_string().contains("weight is NaN"), "{error}");
    game.settings().search.weight = 1.0;
    assert_eq!(game.answer(plain), PathStatus::Found);
}

#[test]
fn a_route_that_the_game_removes_comes_back() {
    let (mut game, asker) = asked("....");
    game.entity_mut(asker).remove::<NavPath>();
    game.step();
    assert_eq!(cost(&game, asker), 3.0);
}

#[test]
fn a_disabled_entity_catches_up_when_it_is_enabled() {
    let (mut game, asker) = asked("..../....");
    game.give(
        asker,
        (Disabled, PathRequest::between(IVec2::ZERO, ivec2(2, 0))),
    );
    game.paint(1, 0, WALL);
    game.steps(3);
    game.entity_mut(asker).remove::<Disabled>();
    game.answer(asker);
    assert_eq!(cost(&game, asker), 4.0);
}

#[test]
fn several_maps_are_independent() {
    let mut game = Game::drawn("...../.....");
    let maps =
        ["...../.....", "...../..#.."].map(|rows| game.spawn(NavMap(drawn(rows).into())).id());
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
    assert_eq!(game.heard(second), [Heard::Found, Heard::Failed(error)]);
    game.entity_mut(second).remove::<OnMap>();
    game.answer(second);
    assert_eq!(cost(&game, second), 4.0);
}

#[test]
fn an_agent_that_changes_maps_takes_its_bearings_on_the_new_one() {
    let mut game = Game::drawn("#....");
    game.step();
    let other = game.spawn(NavMap(drawn(".....").into())).id();
    let start = Transform::from_translation(centre(0, 0));
    let agent = game.spawn((NavAgent::new(9.0), start, OnMap(other))).id();
    game.step();
    game.paint(4, 0, NavTerrain(2));
    game.steps(2);
    game.entity_mut(agent).remove::<OnMap>();
    game.steps(20);
    assert_eq!(game.position(agent), centre(1, 0));
}

#[test]
fn a_range_admits_what_the_movement_range_holds_and_follows_edits() {
    let mut game = Game::drawn(".#..\n.#3.\n....");
    let (start, traveller) = (ivec2(0, 2), Traveller::default());
    let range = game
        .nav()
        .navigator(&traveller)
        .movement_range(start, 4.0)
        .unwrap();
    let ask = |game: &mut Game, goal, range| {
        game.spawn(PathRequest::between(start, goal).with_range(range))
            .id()
    };
    for goal in game.nav().grid().unwrap().cells() {
        let asker = ask(&mut game, goal, 4.0);
        game.answer(asker);
        assert_eq!(
            game.path(asker).map(NavPath::cost),
            range.cost(goal),
            "{goal}"
        );
    }

    let asker = ask(&mut game, GridCell::new(3, 0, 0), 4.0);
    let error = PathError::OutOfRange {
        cost: 5.0,
        range: 4.0,
    };
    assert_eq!(game.answer(asker), PathStatus::Failed(error));
    game.paint(1, 1, OPEN);
    game.paint(1, 2, OPEN);
    game.run_until(|game| game.status(asker) == Some(PathStatus::Found));

    let asker = ask(&mut game, start.into(), f32::NAN);
    assert!(matches!(
        game.answer(asker),
        PathStatus::Failed(PathError::InvalidSettings(_))
    ));
}
