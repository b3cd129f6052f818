//! The limits of backing off from doors that open and shut.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{Game, NavEvent, centre, delayed};

fn set_door(game: &mut Game, door: IVec2, is_open: bool) {
    game.set_terrain(
        door.x,
        door.y,
        if is_open {
            NavTerrain::OPEN
        } else {
            NavTerrain::BLOCKED
        },
    );
}

const CORRIDORS: &str = "...................../.###################./.....................";
const DOORS: [IVec2; 2] = [ivec2(0, 1), ivec2(20, 1)];

/// A slow agent, for which the first door is the nearer.
fn between_doors() -> (Game, Entity) {
    let mut game = Game::from_ascii(CORRIDORS).single_threaded();
    let agent = game.spawn_agent(NavAgent::new(0.5), centre(6, 0), ivec2(6, 2));
    (game, agent)
}

#[test]
fn a_map_that_stops_changing_gives_the_cheapest_path_or_a_failure() {
    for in_turn in [false, true] {
        for last in [[true, true], [true, false], [false, true], [false, false]] {
            let (mut game, agent) = between_doors();
            for flip in 0..9 {
                set_door(&mut game, DOORS[0], flip % 2 == 0);
                set_door(&mut game, DOORS[1], flip % 2 == 1 || !in_turn);
                game.steps(30);
            }
            for (door, is_open) in DOORS.into_iter().zip(last) {
                set_door(&mut game, door, is_open);
            }
            game.steps(250);
            let passes = |door: IVec2| {
                game.path(agent)
                    .is_some_and(|path| path.cells().any(|cell| cell.xy() == door))
            };
            match last.iter().position(|&is_open| is_open) {
                Some(door) => assert!(
                    passes(DOORS[door]) && game.status(agent) == Some(PathStatus::Found),
                    "{in_turn} {last:?}"
                ),
                None => assert_eq!(
                    game.status(agent),
                    Some(PathStatus::Failed(PathError::Unreachable))
                ),
            }
        }
    }
}

#[test]
fn it_does_not_dither_between_doors_whose_costs_rise_in_turn() {
    let mut game = Game::from_ascii(CORRIDORS).single_threaded();
    let agent = game.spawn_agent(NavAgent::new(6.0), centre(10, 0), ivec2(10, 2));
    for flip in 0..20 {
        for (index, door) in DOORS.into_iter().enumerate() {
            game.set_terrain(
                door.x,
                door.y,
                NavTerrain(if flip % 2 == index { 1 } else { 90 }),
            );
        }
        game.steps(30);
    }
    assert_eq!(game.status(agent), Some(PathStatus::Arrived));
}

#[test]
fn a_door_that_is_open_for_less_time_than_a_search_takes_is_used() {
    let mut game = Game::from_ascii("................/###############.")
        .executing(delayed(4))
        .single_threaded();
    let agent = game.spawn_agent(NavAgent::new(40.0), centre(0, 1), ivec2(14, 1));
    for frame in 0..900 {
        set_door(&mut game, ivec2(12, 1), frame % 90 >= 88);
        set_door(&mut game, ivec2(15, 0), frame % 2 == 0);
        game.step();
    }
    assert_eq!(game.status(agent), Some(PathStatus::Arrived));
}

#[test]
fn a_thousand_get_through_with_few_searches_each() {
    let mut game = Game::from_ascii(".........#.").single_threaded();
    let agents =
        [(); 1000].map(|()| game.spawn_agent(NavAgent::new(20.0), centre(0, 0), ivec2(8, 0)));
    for frame in 0..600 {
        set_door(&mut game, ivec2(6, 0), frame % 30 >= 15);
        set_door(&mut game, ivec2(10, 0), frame % 2 == 0);
        game.step();
    }
    let has_arrived =
        |&agent: &Entity| matches!(game.events(agent).last(), Some(NavEvent::Arrived(_)));
    assert!(agents.iter().all(has_arrived));
    assert!(game.stats().searches < 12_000, "{:?}", game.stats());
}
