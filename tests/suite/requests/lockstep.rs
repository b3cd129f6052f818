//! In lockstep, no result or event depends on the order of a query.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, world::ObstacleRefused};

use crate::support::app::{Game, centre, delayed};

#[derive(Component)]
struct Selected;

#[derive(Component)]
struct Number(i32);

/// The number of the entity of each event, in order, with a -1 after each frame.
#[derive(Resource, Default)]
struct Sequence(Vec<i32>);

fn record<E: EntityEvent>(event: On<E>, numbers: Query<&Number>, mut sequence: ResMut<Sequence>) {
    sequence
        .0
        .push(numbers.get(event.event_target()).unwrap().0);
}

/// With `is_marked`, some entities are in other archetypes, and ids are given out in another order.
fn play(is_marked: bool) -> Vec<i32> {
    let mut game = Game::from_ascii("......./...#.../...#...").executing(delayed(2));
    game.init_resource::<Sequence>();
    game.add_observer(record::<PathFound>);
    game.add_observer(record::<PathFailed>);
    game.add_observer(record::<ObstacleRefused>);
    if is_marked {
        let bystanders = Vec::from_iter(game.spawn_batch(vec![Transform::default(); 300]));
        bystanders
            .into_iter()
            .for_each(|each| _ = game.despawn(each));
    }
    let field = game.spawn(FlowField::to(ivec2(6, 0))).id();
    for number in 0..700 {
        let mut entity = game.spawn((Number(number), Transform::from_translation(centre(0, 0))));
        match number % 20 {
            0 => entity.insert(NavObstacle::new(Circle::new(-1.0))),
            1 => entity.insert(PathRequest::along(field)),
            2 => entity.insert(PathRequest::to(ivec2(3, 0))),
            3..9 => entity.insert((NavAgent::new(0.5), PathRequest::to(ivec2(6, 0)))),
            _ => entity.insert(PathRequest::to(ivec2(6, 0))),
        };
        if is_marked && number % 7 == 0 {
            entity.insert(Selected);
        }
    }
    for frame in 0..16 {
        if frame == 5 {
            // More want to recheck than one frame allows.
            game.set_terrain(3, 0, NavTerrain::OPEN);
        }
        game.step();
        game.resource_mut::<Sequence>().0.push(-1);
    }
    game.remove_resource::<Sequence>().unwrap().0
}

#[test]
fn markers_and_reused_ids_change_neither_the_order_nor_the_frame_of_events() {
    let plain = play(false);
    assert!(plain.len() > 1300, "{}", plain.len());
    assert!(plain == play(true));
}
