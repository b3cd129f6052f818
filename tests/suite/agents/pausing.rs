//! Games that pause, or run on a fixed step.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{EXECUTIONS, FRAME, Game, ascii_grid, centre};

const ROOM: &str = "......./.......";

#[derive(Resource)]
struct Paused;

#[test]
fn pausing_in_any_way_loses_nothing() {
    use NavSystems::{Collect, Deliver, Move, SyncMap};
    for (execution, way) in EXECUTIONS
        .into_iter()
        .flat_map(|each| [0, 1, 2, 3].map(|way| (each, way)))
    {
        let mut game = Game::from_ascii(ROOM).executing(execution);
        let is_running = || not(resource_exists::<Paused>);
        match way {
            2 => game
                .app
                .configure_sets(Update, (SyncMap, Collect, Deliver).run_if(is_running())),
            _ => &mut game.app,
        }
        .configure_sets(Update, Move.run_if(is_running()));
        let pause = |game: &mut Game, agent, is_paused: bool| match (way, is_paused) {
            (0, true) => game.resource_mut::<Time<Virtual>>().pause(),
            (0, false) => game.resource_mut::<Time<Virtual>>().unpause(),
            (1, _) => game.insert(agent, NavAgent::new(if is_paused { 0.0 } else { 4.0 })),
            (_, true) => game.insert_resource(Paused),
            (_, false) => _ = game.remove_resource::<Paused>(),
        };
        let crate_at = |x| {
            (
                NavObstacle::new(Circle::new(0.3)),
                Transform::from_translation(centre(x, 1)),
            )
        };
        let obstacle = game.spawn(crate_at(3)).id();
        let agent = game.spawn_agent(NavAgent::new(4.0), centre(0, 0), ivec2(6, 1));
        game.wait_for_result(agent);

        pause(&mut game, agent, true);
        let position = game.position(agent);
        game.despawn(obstacle);
        game.set_terrain(3, 0, NavTerrain::BLOCKED);
        game.get_mut::<PathRequest>(agent).unwrap().goal = ivec2(6, 0).into();
        game.steps(10);
        assert_eq!(game.position(agent), position);
        pause(&mut game, agent, false);
        assert!(
            game.walk(agent)
                .into_iter()
                .all(|point| !game.is_wall(point))
        );
        assert_eq!(game.position(agent), centre(6, 0));
    }
}

#[test]
fn on_a_fixed_step_the_frame_rate_makes_no_difference() {
    let positions = [FRAME / 4.0, FRAME, FRAME * 8.0].map(|seconds| {
        let mut game = Game::with_plugin(NavGraphPlugin::new(FixedUpdate));
        game.insert_resource(NavGraph::from(ascii_grid(ROOM)));
        game.set_frame(seconds);
        let agent = game.spawn_agent(NavAgent::new(4.0), centre(0, 0), ivec2(6, 0));
        game.steps((1.0 / seconds) as usize);
        game.position(agent)
    });
    assert_eq!(positions, [centre(4, 0); 3]);
}
