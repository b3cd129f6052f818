//! Requests follow a map that is replaced or removed, and keep to their own among several.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::with_result;
use crate::support::{
    app::{EXECUTIONS, Game, NavEvent, ascii_grid, centre, delayed},
    assert_close,
};

#[test]
fn results_follow_the_map_when_it_is_replaced_or_removed() {
    for execution in EXECUTIONS {
        let (game, requester) = with_result("..../....");
        let mut game = game.executing(execution);
        let maps = [
            ("..../.#..", 4.414_214),
            ("....", 3.0),
            ("..../.9..", 3.828_427),
            ("..../....", 3.0),
        ];
        for (rows, expected) in maps {
            game.insert_resource(NavGraph::from(ascii_grid(rows)));
            game.run_until(|game| {
                game.path(requester)
                    .is_some_and(|path| (path.cost() - expected).abs() < 1e-4)
            });
        }
        let map = game.remove_resource::<NavGraph>().unwrap();
        game.steps(3);
        assert_eq!(game.status(requester), Some(PathStatus::Pending));
        assert!(game.path(requester).is_none());
        game.insert_resource(map);
        assert_eq!(game.wait_for_result(requester), PathStatus::Found);
    }
}

#[test]
fn a_result_from_a_map_that_has_gone_is_not_delivered() {
    let mut game = Game::from_ascii("....").executing(delayed(3));
    let requester = game
        .spawn(PathRequest::between(IVec2::ZERO, ivec2(3, 0)))
        .id();
    game.step();
    game.insert_resource(NavGraph::from(ascii_grid("....").with_cell_size(10.0)));
    game.wait_for_result(requester);
    assert_close(game.path(requester).unwrap().length(), 30.0);
}

#[test]
fn several_maps_are_independent() {
    let mut game = Game::from_ascii("...../.....");
    let maps =
        ["...../.....", "...../..#.."].map(|rows| game.spawn(NavMap(ascii_grid(rows).into())).id());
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
    assert_close(game.path_cost(second), 4.828_427);
    assert_eq!(game.path_cost(third), 4.0);

    game.despawn(maps[1]);
    game.steps(3);
    let error = PathError::MapVanished(maps[1]);
    assert_eq!(
        game.events(second),
        [NavEvent::Found, NavEvent::Failed(error)]
    );
    game.entity_mut(second).remove::<OnMap>();
    game.wait_for_result(second);
    assert_eq!(game.path_cost(second), 4.0);
}

#[test]
fn an_agent_that_changes_maps_steps_out_of_the_new_maps_walls() {
    let mut game = Game::from_ascii("#....");
    game.step();
    let other = game.spawn(NavMap(ascii_grid(".....").into())).id();
    let start = Transform::from_translation(centre(0, 0));
    let agent = game.spawn((NavAgent::new(9.0), start, OnMap(other))).id();
    game.step();
    game.set_terrain(4, 0, NavTerrain(2));
    game.steps(2);
    game.entity_mut(agent).remove::<OnMap>();
    game.steps(20);
    assert_eq!(game.position(agent), centre(1, 0));
}
