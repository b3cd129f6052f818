//! Agents that start held, are inside walls, or are off the map.

use bevy::prelude::*;
use bevy_navgraph::{agents::Held, prelude::*};

use crate::support::app::{EXECUTIONS, Game, NavEvent, centre};

#[test]
fn an_agent_that_a_wall_lands_on_steps_out_and_carries_on() {
    for execution in EXECUTIONS {
        let mut game = Game::from_ascii("......./.......").executing(execution);
        let agent = game.spawn_agent(NavAgent::new(4.0), centre(0, 0), ivec2(6, 0));
        let idle = game
            .spawn((NavAgent::new(4.0), Transform::from_xyz(2.5, 0.8, 0.0)))
            .id();
        game.run_until(|game| game.position(agent).x > 2.5);
        game.set_terrain(2, 0, NavTerrain::BLOCKED);
        game.walk(agent);
        assert_eq!(game.position(idle), centre(2, 1));
        assert!(
            !game
                .events(agent)
                .iter()
                .any(|event| matches!(event, NavEvent::Failed(_)))
        );
    }
}

#[test]
fn an_agent_stepping_out_of_a_wall_does_not_step_into_the_next() {
    let mut game = Game::from_ascii("##...");
    let agent = game
        .spawn((
            NavAgent::new(1.0),
            Transform::from_translation(centre(1, 0)),
        ))
        .id();
    game.steps(5);
    game.set_terrain(1, 0, NavTerrain::OPEN);
    game.set_terrain(2, 0, NavTerrain::BLOCKED);
    game.steps(200);
    assert!((1.0..2.0).contains(&game.position(agent).x));
}

#[test]
fn an_agent_in_a_wall_sets_off_when_there_is_a_way_out() {
    let mut game = Game::from_ascii("####");
    let agent = game.spawn_agent(NavAgent::new(9.0), centre(0, 0), ivec2(3, 0));
    let error = PathError::StartBlocked(centre(0, 0).into());
    assert_eq!(game.wait_for_result(agent), PathStatus::Failed(error));
    game.nav_mut()
        .fill(ivec2(1, 0), ivec2(3, 0), NavTerrain::OPEN)
        .unwrap();
    game.walk(agent);
}

#[test]
fn an_agent_outside_the_map_fails_until_it_is_put_back() {
    let mut game = Game::from_ascii(".....");
    let agent = game.spawn_agent(NavAgent::new(9.0), centre(0, 0), ivec2(4, 0));
    game.step();
    game.set_position(agent, centre(-3, 0));
    game.steps(10);
    assert!(matches!(
        game.events(agent),
        [
            NavEvent::Found,
            NavEvent::Failed(PathError::StartOutside { .. })
        ]
    ));
    assert_eq!(game.position(agent), centre(-3, 0));
    game.set_position(agent, centre(1, 0));
    game.walk(agent);
}

#[test]
fn an_agent_that_is_spawned_held_plans_from_where_it_is() {
    let mut game = Game::from_ascii("#....");
    let agent = game.spawn_agent(NavAgent::new(8.0), centre(2, 0), ivec2(4, 0));
    game.insert(agent, Held);
    game.steps(5);
    assert_eq!(
        game.path(agent).unwrap().points(),
        [centre(2, 0), centre(4, 0)]
    );
    assert_eq!(game.position(agent), centre(2, 0));
}
