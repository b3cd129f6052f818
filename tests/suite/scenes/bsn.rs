//! Each component that a game spawns can be written in `bsn!`.

use bevy::{
    ecs::template::{EntityTemplate, template},
    prelude::*,
    scene::ScenePlugin,
};
use bevy_navgraph::{agents::AgentMode, prelude::*};

use crate::support::app::{Game, ascii_grid, centre};

fn game(rows: &str) -> Game {
    let mut game = Game::from_ascii(rows).with_physics();
    game.app.add_plugins((AssetPlugin::default(), ScenePlugin));
    game
}

fn spawn(game: &mut Game, scene: impl Scene) -> Entity {
    game.spawn_scene(scene).unwrap().id()
}

#[test]
fn an_agent_walks_round_an_obstacle() {
    let mut game = game("...../...../.....");
    let rock = bsn! {
        NavObstacle { shape: Circle::new(0.4) }
        Transform::from_translation(centre(2, 1))
    };
    let walker = bsn! {
        NavAgent { speed: 4.0, radius: 0.3, mode: {AgentMode::Velocity} }
        Avoidance { priority: 2 }
        Facing
        PathRequest { goal: ivec2(4, 1), smooth: true }
        Transform::from_translation(centre(0, 1))
    };
    spawn(&mut game, rock);
    let agent = spawn(&mut game, walker);
    let expected = NavAgent::new(4.0).with_radius(0.3).velocity_only();
    assert_eq!(game.get(agent), Some(&expected));
    let way = game.walk(agent);
    assert!(way.iter().all(|point| point.distance(centre(2, 1)) > 0.7));
    assert!(game.position(agent).distance(centre(4, 1)) < expected.radius);
}

#[test]
fn constructors_serve_as_well_as_fields() {
    let mut game = game(".....");
    let mud = NavTerrain(3);
    let scene = bsn! {
        NavAgent::new(2.0)
        Stepping { rest: 1 }
        Held
        PathRequest::to(ivec2(3, 0))
        PathRequest { range: 9.0 }
        NavObstacle::new(Circle::new(2.0))
        NavObstacle { terrain: mud }
        NavGeometry
        GeometryTerrain(mud)
    };
    let entity = spawn(&mut game, scene);
    assert_eq!(game.get(entity), Some(&NavAgent::new(2.0)));
    assert_eq!(game.get(entity), Some(&Stepping::default().with_rest(1)));
    let request = PathRequest::to(ivec2(3, 0)).with_range(9.0);
    assert_eq!(game.get(entity), Some(&request));
    let obstacle = NavObstacle::new(Circle::new(2.0)).with_terrain(mud);
    assert_eq!(game.get(entity), Some(&obstacle));
    assert_eq!(game.get(entity), Some(&GeometryTerrain(mud)));
}

#[test]
fn maps_and_fields_are_named_in_the_scene() {
    let mut game = game("#");
    let along = |field: EntityTemplate| {
        template(move |context| Ok(PathRequest::along(field.build_template(context)?)))
    };
    let deck = ascii_grid(".../.#./.#.");
    let scene = bsn! {
        #Ship
        NavMap(deck)
        OnMap(#Ship)
        FlowField { goal: ivec2(2, 0) }
        Children [
            NavAgent
            OnMap(#Ship)
            along(#Ship)
            Transform::from_translation(centre(0, 0))
        ]
    };
    let ship = spawn(&mut game, scene);
    let sailor = game.get::<Children>(ship).unwrap()[0];
    assert!(game.walk(sailor).iter().any(|point| point.y > 2.0));
    assert_eq!(game.position(sailor), centre(2, 0));
}

#[test]
fn a_default_obstacle_blocks_one_cell_and_what_has_no_goal_or_map_says_so() {
    let mut game = game(".../.../...");
    spawn(
        &mut game,
        bsn! { NavObstacle Transform::from_translation(centre(1, 1)) },
    );
    let field = spawn(&mut game, bsn! { FlowField });
    let at_start = Transform::from_translation(centre(2, 2));
    let aimless = spawn(
        &mut game,
        bsn! { NavAgent PathRequest Transform::from_translation(centre(2, 2)) },
    );
    let follower = game
        .spawn((NavAgent::default(), PathRequest::along(field), at_start))
        .id();
    for agent in [aimless, follower] {
        assert_eq!(
            game.wait_for_result(agent),
            PathStatus::Failed(PathError::NoGoal)
        );
        assert_eq!(game.position(agent), centre(2, 2));
    }
    let grid = game.nav().grid().unwrap();
    let walls = grid
        .cells()
        .filter(|&cell| grid.terrain(cell) == Some(NavTerrain::BLOCKED));
    assert!(walls.eq([ivec2(1, 1).into()]));

    let nowhere = spawn(&mut game, bsn! { NavMap });
    let lost = spawn(
        &mut game,
        bsn! { NavAgent OnMap(nowhere) PathRequest::to(Vec2::ONE) },
    );
    let status = game.wait_for_result(lost);
    assert!(
        matches!(status, PathStatus::Failed(PathError::StartOutside { .. })),
        "{status:?}"
    );
}
