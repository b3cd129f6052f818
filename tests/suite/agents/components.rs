//! An agent's components may be copied, inserted and removed at any moment.

use std::any::TypeId;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::app::{ARRIVED, Game, NavEvent, centre};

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
        assert_eq!(loaded.events(copy), [NavEvent::Found, ARRIVED]);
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
