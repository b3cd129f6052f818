//! An agent that comes no nearer its goal says so, even if it is moving.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{FRAME, Game, NavEvent, centre};

fn times_stuck(game: &Game, agent: Entity) -> usize {
    game.events(agent)
        .iter()
        .filter(|&&event| event == NavEvent::Stuck)
        .count()
}

#[test]
fn one_that_the_game_keeps_putting_back_is_stuck() {
    let walker = NavAgent::new(2.0);
    for (agent, avoids) in [
        (walker, false),
        (walker, true),
        (walker.velocity_only(), false),
        (walker.with_acceleration(9.0), false),
    ] {
        let mut game = Game::from_ascii("..........").with_physics();
        let entity = game.spawn_agent(agent, centre(0, 0), ivec2(9, 0));
        if avoids {
            game.insert(entity, Avoidance::default());
        }
        for _ in 0..16 {
            game.steps(32);
            game.set_position(entity, centre(0, 0));
        }
        assert_eq!(times_stuck(&game, entity), 1, "{agent:?}");
        game.walk(entity);
        assert_eq!(times_stuck(&game, entity), 1, "{agent:?}");
    }
}

#[test]
fn a_long_detour_a_slow_walk_and_a_long_chase_are_not() {
    let mut game =
        Game::from_ascii("..................../.##################./....................");
    let sent_back = game.spawn_agent(NavAgent::new(3.0), centre(0, 0), ivec2(19, 0));
    let slow = game.spawn_agent(NavAgent::new(0.01), centre(0, 2), ivec2(19, 2));
    let quarry = game.spawn_agent(NavAgent::new(1.0), centre(5, 2), ivec2(19, 2));
    let chaser = game.spawn_agent(NavAgent::new(0.9), centre(0, 2), ivec2(0, 2));
    game.insert(chaser, PathRequest::follow(quarry));
    game.steps((5.0 / FRAME) as usize);
    game.set_terrain(18, 0, NavTerrain::BLOCKED);
    game.walk(sent_back);
    for agent in [sent_back, slow, quarry, chaser] {
        assert_eq!(times_stuck(&game, agent), 0);
    }
}
