//! A running game is saved as a scene, in RON and in JSON, and goes on in another app.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use bevy_navgraph::{map::ObstacleId, prelude::*};

use crate::support::{
    app::{Game, ascii_grid, centre},
    assert_says,
    saving::{FORMATS, Format},
};

/// A new game, in which no entity has its old id.
fn reload(saved: &Game, format: Format) -> (Game, EntityHashMap<Entity>) {
    let mut game = Game::with_plugin(default());
    for _ in 0..50 {
        game.spawn_empty();
    }
    let entities = format.load(&format.save(saved), &mut game);
    assert!(entities.iter().all(|(old, new)| old != new));
    (game, entities)
}

fn at(x: i32, y: i32) -> Transform {
    Transform::from_translation(centre(x, y))
}

#[test]
fn agents_find_their_maps_fields_targets_and_obstacles_again() {
    let room = || ascii_grid("......./.#####./.......");
    let mut roads = WaypointGraph::new();
    let ids = [(0, 0), (0, 2), (6, 2), (6, 0)].map(|(x, y)| roads.add(centre(x, y)).unwrap());
    for (from, to, cost) in [(0, 1, 2.0), (1, 2, 6.0), (2, 3, 2.0), (0, 3, 6.0)] {
        roads.connect(ids[from], ids[to], cost).unwrap();
    }
    let mesh = NavMesh::from_grid(&room()).unwrap();

    for map in [room().into(), roads.into(), NavGraph::from(mesh)] {
        // Everything is on an entity's map, and the resource is all wall.
        let mut game = Game::from_ascii("#");
        let on = OnMap(game.spawn(NavMap(map)).id());
        let gate = game.spawn((NavObstacle::default(), at(4, 0), on)).id();
        let flag = game.spawn(at(6, 0)).id();
        let key_holder = Traveller::default().ignoring(gate);
        let field = game
            .spawn((
                FlowField::follow(flag).with_traveller(key_holder.clone()),
                on,
            ))
            .id();
        let agents = [
            (PathRequest::to(centre(6, 0)), true),
            (PathRequest::follow(flag), true),
            (PathRequest::along(field), true),
            (
                PathRequest::to(centre(6, 0)).with_traveller(key_holder),
                false,
            ),
        ]
        .map(|(request, goes_round)| {
            (
                game.spawn((NavAgent::new(4.0), at(0, 0), request, on)).id(),
                goes_round,
            )
        });
        game.steps(12);

        for format in FORMATS {
            for (agent, goes_round) in agents {
                let (mut loaded, new) = reload(&game, format);
                let way = loaded.walk(new[&agent]);
                assert_eq!(way[0], game.position(agent));
                assert_eq!(way.last(), Some(&centre(6, 0)));
                assert_eq!(way.iter().any(|point| point.y >= 2.0), goes_round);
                let ignored = loaded
                    .get::<FlowField>(new[&field])
                    .unwrap()
                    .traveller
                    .ignored;
                assert_eq!(ignored, Some(new[&gate].into()));
            }
        }
    }
}

#[test]
fn a_map_keeps_all_that_the_game_has_done_to_it() {
    let mut game = Game::from_ascii("...../.....");
    let swimmer = NavProfile::default().with_cost(NavTerrain(7), 0.5).unwrap();
    let mut nav = game.nav_mut();
    nav.set_terrain(ivec2(1, 1), NavTerrain(7)).unwrap();
    nav.set_profile(ProfileId(3), swimmer).unwrap();
    nav.add_link(NavLink::new(ivec2(0, 1), ivec2(4, 1), 9.0))
        .unwrap();
    let post = NavShape::from(Circle::new(0.4)).at(centre(2, 0).xy());
    nav.place_obstacle(u64::MAX, post, NavTerrain::BLOCKED, 0)
        .unwrap();
    nav.set_memory_budget(1 << 20);
    let cart = game.spawn((NavObstacle::default(), at(3, 0))).id();
    game.step();

    for format in FORMATS {
        let (mut loaded, new) = reload(&game, format);
        loaded.step();
        assert_eq!(loaded.nav().to_ron(), game.nav().to_ron());
        assert_eq!(loaded.nav().memory_budget(), 1 << 20);
        assert!(loaded.is_wall(centre(2, 0)) && loaded.is_wall(centre(3, 0)));
        loaded.despawn(new[&cart]);
        loaded.step();
        assert!(
            loaded
                .nav()
                .obstacles()
                .map(|(id, ..)| id)
                .eq([ObstacleId::Number(u64::MAX)])
        );
    }
}

#[test]
fn limits_survive_whether_or_not_they_are_infinite() {
    let mut game = Game::from_ascii(".........");
    let limited = NavAgent::new(0.1)
        .with_acceleration(3.0)
        .with_turn_rate(1e-3);
    let far = PathRequest::to(centre(8, 0));
    let units = [
        (NavAgent::new(0.1), far.clone().in_sight()),
        (limited, far.with_range(8.3)),
    ];
    let entities = units.clone().map(|unit| game.spawn((unit, at(0, 0))).id());
    let mut bake = NavBake::default();
    bake.settings.max_drop = f32::INFINITY;
    game.insert_resource(bake);
    for format in FORMATS {
        let (loaded, new) = reload(&game, format);
        assert_eq!(loaded.resource::<NavBake>(), &bake);
        for ((agent, request), entity) in units.iter().zip(entities) {
            assert_eq!(loaded.get(new[&entity]), Some(agent));
            assert_eq!(loaded.get(new[&entity]), Some(request));
        }
    }
}

#[test]
fn a_request_that_was_refused_does_not_spoil_the_file() {
    let mut game = Game::from_ascii("...");
    let (good, gone) = (PathRequest::to(centre(2, 0)), game.spawn_empty().id());
    let refused = [
        (NavAgent::new(f32::NAN), good.clone()),
        (default(), good.clone().within(f32::INFINITY)),
        (default(), good.via([Vec2::NAN])),
        (default(), PathRequest::to(Vec3::NAN)),
        (default(), PathRequest::follow(gone)),
    ]
    .map(|unit| game.spawn((unit, at(0, 0))).id());
    game.spawn(NavObstacle::new(Circle::new(f32::NAN)));
    game.steps(2);
    game.settings().search.weight = f32::INFINITY;
    for format in FORMATS {
        let (mut loaded, new) = reload(&game, format);
        loaded.settings().search.weight = 1.0;
        let vanished = PathStatus::Failed(PathError::TargetVanished(new[&gone]));
        assert_eq!(loaded.status(new[&refused[4]]), Some(vanished));
        loaded.steps(2);
        for agent in refused {
            assert!(matches!(
                loaded.status(new[&agent]),
                Some(PathStatus::Failed(_))
            ));
        }
    }
}

#[test]
fn a_damaged_scene_says_what_is_wrong() {
    let mut game = Game::from_ascii("..#..");
    game.spawn(NavAgent::new(2.5));
    for format in FORMATS {
        let text = format.save(&game);
        assert_says(
            format.read(&text.replace("..#..", "..?.."), &game),
            "'?' in column 3",
        );
        assert_says(
            format.read(&text.replace("2.5", "true"), &game),
            "expected a number",
        );
    }
}

#[test]
fn what_was_walked_still_counts_towards_the_range() {
    let mut game = Game::from_ascii("............");
    let advance = PathRequest::to(ivec2(11, 0)).with_range(6.0).or_nearest();
    let agent = game.spawn((NavAgent::new(4.0), at(0, 0), advance)).id();
    game.run_until(|game| game.position(agent).x > 4.0);
    for format in FORMATS {
        // Saved again before it has run, as well as after.
        let (once, first) = reload(&game, format);
        let (mut loaded, second) = (Game::with_plugin(default()), format.save(&once));
        let copy = format.load(&second, &mut loaded)[&first[&agent]];
        assert_eq!(loaded.walk(copy).last(), Some(&centre(6, 0)));

        let (mut loaded, new) = reload(&game, format);
        loaded.insert(new[&agent], PathRequest::to(ivec2(9, 0)).with_range(6.0));
        assert_eq!(loaded.walk(new[&agent]).last(), Some(&centre(9, 0)));
    }
}

#[test]
fn goals_on_a_ship_are_where_it_has_carried_them() {
    let sail = |game: &mut Game, x: f32| {
        game.nav_mut().set_origin(Vec3::X * x).unwrap();
        game.step();
    };
    let mut game = Game::from_ascii("............");
    let field = game.spawn(FlowField::to(centre(9, 0))).id();
    let crew = [PathRequest::to(centre(9, 0)), PathRequest::along(field)]
        .map(|request| game.spawn((NavAgent::new(4.0), at(0, 0), request)).id());
    game.step();
    sail(&mut game, 3.0);
    let assert_arrive = |game: &mut Game, crew: [Entity; 2], x| {
        for sailor in crew {
            assert_eq!(game.walk(sailor).last(), Some(&centre(x, 0)));
        }
    };

    for format in FORMATS {
        let (mut loaded, new) = reload(&game, format);
        loaded.step();
        sail(&mut loaded, 5.0);
        let (mut again, mut crew) = (
            Game::with_plugin(default()),
            crew.map(|sailor| new[&sailor]),
        );
        let newer = format.load(&format.save(&loaded), &mut again);
        assert_arrive(&mut loaded, crew, 14);
        crew = crew.map(|sailor| newer[&sailor]);
        assert_arrive(&mut again, crew, 14);
    }

    // The player goes back to the save, without leaving the game.
    let text = Format::Ron.save(&game);
    sail(&mut game, 40.0);
    for entity in [field, crew[0], crew[1]] {
        game.despawn(entity);
    }
    let new = Format::Ron.load(&text, &mut game);
    assert_arrive(&mut game, crew.map(|sailor| new[&sailor]), 12);
}
