//! What an observer of an event sees, and what it may do.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{ARRIVED, EXECUTIONS, Game, NavEvent, centre};

#[test]
fn events_fire_after_the_components_are_updated() {
    type Results<'w, 's> = Query<'w, 's, (&'static PathStatus, Has<NavPath>, Has<PathRequest>)>;
    let mut game = Game::from_ascii("...#.");
    game.add_observer(|on: On<PathFound>, results: Results| {
        assert_eq!(results.get(on.entity), Ok((&PathStatus::Found, true, true)));
    });
    game.add_observer(|on: On<PathFailed>, results: Results| {
        let status = PathStatus::Failed(on.error);
        assert_eq!(results.get(on.entity), Ok((&status, false, true)));
    });
    game.add_observer(|on: On<Arrived>, results: Results| {
        let status = PathStatus::Arrived;
        assert_eq!(results.get(on.entity), Ok((&status, false, false)));
    });
    let agent = game.spawn_agent(NavAgent::new(9.0), centre(0, 0), ivec2(2, 0));
    game.walk(agent);
    game.insert(agent, PathRequest::to(ivec2(4, 0)));
    game.wait_for_result(agent);
    assert_eq!(game.events(agent).len(), 3);
}

#[test]
fn an_observer_may_insert_the_next_request() {
    for execution in EXECUTIONS {
        let mut game = Game::from_ascii("....#").executing(execution);
        game.add_observer(|on: On<PathFailed>, mut commands: Commands| {
            let request = PathRequest::to(ivec2(3, 0));
            commands.entity(on.entity).insert(request);
        });
        game.add_observer(
            |on: On<Arrived>, places: Query<&Transform>, mut commands: Commands| {
                let x = 4.0 - places.get(on.entity).unwrap().translation.x;
                let request = PathRequest::to(vec2(x, 0.5));
                commands.entity(on.entity).insert(request);
            },
        );
        let agent = game.spawn_agent(NavAgent::new(50.0), centre(0, 0), ivec2(4, 0));
        game.run_until(|game| game.events(agent).len() > 20);
        let lap = [NavEvent::Found, ARRIVED];
        assert_eq!(game.events(agent)[1..21], lap.repeat(10));
    }
}

#[test]
fn an_observer_may_despawn_anything() {
    fn clear<E: Event>(_: On<E>, all: Query<Entity, With<NavAgent>>, mut commands: Commands) {
        all.iter()
            .for_each(|agent| commands.entity(agent).despawn());
        commands.remove_resource::<NavGraph>();
    }
    for (event, goal, events) in [(0, 1, 1), (1, 2, 1), (2, 1, 4)] {
        let mut game = Game::from_ascii("..#");
        match event {
            0 => game.add_observer(clear::<PathFound>),
            1 => game.add_observer(clear::<PathFailed>),
            _ => game.add_observer(clear::<Arrived>),
        };
        let agents =
            [(); 3].map(|()| game.spawn_agent(NavAgent::new(9.0), centre(0, 0), ivec2(goal, 0)));
        game.steps(20);
        assert!(agents.iter().all(|&agent| game.get_entity(agent).is_err()));
        let counts = agents.map(|agent| game.events(agent).len());
        assert_eq!(counts.iter().sum::<usize>(), events);
    }
}
