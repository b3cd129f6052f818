//! An agent's components may be copied, inserted and removed at any moment.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    app::{ARRIVED, Game, NavEvent, centre},
    saving::Format,
};

/// Copies an entity to a new game, through the text of a scene.
fn load(saved: &Game, entity: Entity, filter: WorldFilter) -> (Game, Entity) {
    let mut game = Game::on(saved.nav().clone());
    let text = Format::Ron.save_entity(saved, entity, filter);
    let copy = Format::Ron.load(&text, &mut game)[&entity];
    (game, copy)
}

#[test]
fn a_saved_agent_resumes() {
    let mut game = Game::from_ascii("......./.#####./...#...");
    let goal = Goal::any_of([ivec2(4, 0), ivec2(9, 9)]).within(1.0);
    let agent = game.spawn_agent(NavAgent::new(8.0).with_radius(0.4), centre(2, 0), goal);
    game.steps(40);
    let least = WorldFilter::deny_all()
        .allow::<PathRequest>()
        .allow::<NavAgent>()
        .allow::<Transform>();
    let copies = [least, default()].map(|filter| load(&game, agent, filter));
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
