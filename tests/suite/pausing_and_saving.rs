//! Games that pause, run on a fixed step, or are saved and loaded.

use std::any::TypeId;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{EXECUTIONS, FRAME, Game, NavEvent, ascii_grid, centre};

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

/// Copies components as a scene does: as dynamic values, which keep nothing that is not reflected.
fn load(saved: &Game, entity: Entity, is_saved: impl Fn(TypeId) -> bool) -> (Game, Entity) {
    let mut game = Game::on(saved.nav().clone());
    let registry = saved.resource::<AppTypeRegistry>().clone();
    registry.write().register::<Transform>();
    let (registry, copy) = (registry.read(), game.spawn_empty().id());
    for (kind, component) in registry.iter_with_data::<ReflectComponent>() {
        if let Some(value) = component
            .reflect(saved.entity(entity))
            .filter(|_| is_saved(kind.type_id()))
        {
            component.insert(&mut game.entity_mut(copy), &*value.to_dynamic(), &registry);
        }
    }
    (game, copy)
}

#[test]
fn a_saved_agent_resumes() {
    let mut game = Game::from_ascii("......./.#####./...#...");
    let goal = Goal::any_of([ivec2(4, 0), ivec2(9, 9)]).within(1.0);
    let agent = game.spawn_agent(NavAgent::new(8.0).with_radius(0.4), centre(2, 0), goal);
    game.steps(40);
    let least = [
        TypeId::of::<PathRequest>(),
        TypeId::of::<NavAgent>(),
        TypeId::of::<Transform>(),
    ];
    let copies = [
        load(&game, agent, |kind| least.contains(&kind)),
        load(&game, agent, |_| true),
    ];
    let clone = game.entity_mut(agent).clone_and_spawn();
    let trajectory = game.walk(agent);
    assert_eq!(game.position(clone), game.position(agent));
    for (mut loaded, copy) in copies {
        assert_eq!(loaded.walk(copy), trajectory);
        assert_eq!(
            loaded.events(copy),
            [NavEvent::Found, NavEvent::Arrived(Arrival::Goal)]
        );
    }
}

#[test]
fn an_entity_may_become_an_agent_and_stop_being_one_at_any_moment() {
    #[derive(Resource)]
    struct Recruit(Entity);
    let mut game = Game::from_ascii("...../#....");
    let recruit = |recruit: If<Res<Recruit>>, mut commands: Commands| {
        commands.entity(recruit.0.0).insert(NavAgent::new(4.0));
        commands.remove_resource::<Recruit>();
    };
    game.app.add_systems(
        Update,
        recruit
            .after(NavSystems::Collect)
            .before(NavSystems::Deliver),
    );
    let request = PathRequest::between(ivec2(0, 1), ivec2(4, 0));
    let agent = game
        .spawn((request, Transform::from_translation(centre(2, 0))))
        .id();
    game.insert_resource(Recruit(agent));
    game.steps(5);
    assert_eq!(
        game.path(agent).unwrap().points(),
        [centre(2, 0), centre(4, 0)]
    );
    assert_eq!(game.events(agent), [NavEvent::Found]);

    game.entity_mut(agent).remove::<NavAgent>();
    let position = game.position(agent);
    game.steps(5);
    assert_eq!(game.position(agent), position);
    game.insert_resource(Recruit(agent));
    assert!(
        game.walk(agent)
            .is_sorted_by(|a, b| a.x <= b.x && b.y == 0.5)
    );
}
