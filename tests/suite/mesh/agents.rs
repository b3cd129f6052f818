//! Agents on a mesh, where that differs from what `agents::behaviour` checks on every map.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, route::Method};

use super::{ground, rooms};
use crate::support::{
    app::{Game, delayed},
    rng::for_seeds,
    scene::{Scene, random_polygon},
};

#[test]
fn a_crowd_that_is_pressed_along_a_cliff_stays_on_the_mesh() {
    let scene = Scene {
        size: Vec2::splat(20.0),
        solids: vec![vec![
            vec2(-1.0, 3.0),
            vec2(21.0, 9.0),
            vec2(21.0, -1.0),
            vec2(-1.0, -1.0),
        ]],
    };
    let mut game = Game::on(scene.with_holes()).executing(delayed(0));
    let spawn = |at: i32| {
        let start = vec3((at % 8 * 2 + 2) as f32, (at / 8 + 11) as f32, 0.0);
        let agent = game.spawn_agent(NavAgent::new(5.0).with_radius(0.4), start, vec2(10.0, 6.5));
        game.insert(agent, Avoidance::default());
        agent
    };
    let crowd: Vec<_> = (0..32).map(spawn).collect();
    for _ in 0..180 {
        game.step();
        for position in crowd.iter().map(|&agent| game.position(agent).xy()) {
            assert!(
                scene.clearance([position; 2]) > 0.38,
                "one is at {position}"
            );
        }
    }
    assert!(
        crowd
            .iter()
            .all(|&agent| game.position(agent).xy().distance(vec2(10.0, 6.5)) < 7.0)
    );
}

/// A random game, played twice.
#[test]
fn agents_among_moving_shapes_arrive_and_do_so_alike_in_lockstep() {
    for_seeds(4, |rng| {
        let mut scene = Scene::random(rng, 8);
        let mut games = [0; 2].map(|_| Game::on(scene.with_obstacles()).executing(delayed(2)));
        let mut agents = Vec::new();
        for _ in 0..6 {
            let (radius, avoids) = (rng.pick(&[0.0, 0.3, 0.45]), rng.chance(0.5));
            let [start, goal] = [0; 2].map(|_| scene.free_point(rng, 0.6).unwrap());
            agents.push(games.each_mut().map(|game| {
                let settings = NavAgent::new(12.0).with_radius(radius);
                let agent =
                    game.spawn_agent(settings, start.extend(0.0), Goal::at(goal).or_nearest());
                if avoids {
                    game.insert(agent, Avoidance::default());
                }
                agent
            }));
        }
        for frame in 0..600 {
            let moved = (frame < 100 && frame % 20 == 10).then(|| rng.index(scene.solids.len()));
            if let Some(id) = moved {
                scene.solids[id] = random_polygon(rng, scene.size);
            }
            for game in &mut games {
                if let Some(id) = moved {
                    let shape = Polygon::new(scene.solids[id].clone());
                    game.nav_mut()
                        .place_obstacle(id as u64, shape, NavTerrain::BLOCKED, 0)
                        .unwrap();
                }
                game.step();
            }
        }
        for [agent, twin] in agents {
            let (game, position) = (&games[0], games[0].position(agent));
            assert_eq!(position, games[1].position(twin));
            assert!(
                scene.clearance([position.xy(); 2]) > -1e-4,
                "one is at {position} in {scene:?}"
            );
            let path = game
                .path(agent)
                .map(|path| (path.is_partial(), path.points()));
            let is_as_near_as_can_be = path.is_some_and(|(is_partial, points)| {
                is_partial && points.last().unwrap().distance(position) < 1.0
            });
            let status = game.status(agent);
            assert!(
                status == Some(PathStatus::Arrived) || is_as_near_as_can_be,
                "{status:?} at {position} on {path:?} after {:?} in {scene:?}",
                game.events(agent)
            );
        }
    });
}

#[test]
fn the_followers_of_a_field_take_the_shortest_way() {
    let mut game = Game::on(rooms()).executing(delayed(0));
    let (start, goal) = (vec3(4.0, 8.0, 0.0), vec3(16.0, 8.0, 0.0));
    let field = game.spawn(FlowField::to(goal)).id();
    let agent = game
        .spawn((
            NavAgent::new(8.0),
            Transform::from_translation(start),
            PathRequest::along(field),
        ))
        .id();
    game.wait_for_result(agent);
    assert_eq!(
        game.path_cost(agent),
        game.nav()
            .find_path(start, goal, &default())
            .unwrap()
            .cost()
    );
    game.walk(agent);
    assert_eq!(game.position(agent), goal);
}

#[test]
fn a_formation_gives_each_unit_room() {
    let (nav, body) = (ground(), super::with_radius(0.7));
    let units: Vec<_> = (0..9)
        .map(|at| ivec2(at % 3 * 2 + 2, at / 3 * 2 + 2).as_vec2())
        .collect();
    let places = nav
        .navigator(&body)
        .formation(&units, vec2(19.0, 19.0))
        .unwrap();
    let point = |place: &Place| match *place {
        Place::Point(point) => point.xy(),
        other => panic!("{other} is not on a mesh"),
    };
    let points: Vec<_> = places.iter().map(point).collect();
    for (nth, point) in points.iter().enumerate() {
        assert!(
            point.max_element() <= 19.301 && point.min_element() > 10.0,
            "{points:?}"
        );
        assert!(
            points[..nth]
                .iter()
                .all(|other| other.distance(*point) > 1.39)
        );
    }
}

#[test]
fn stepping_is_refused_until_it_is_removed() {
    let mut game = Game::on(ground()).executing(delayed(0));
    let agent = game.spawn_agent(NavAgent::new(8.0), vec3(1.0, 1.0, 0.0), vec2(5.0, 4.0));
    game.insert(agent, Stepping::default());
    assert_eq!(
        game.wait_for_result(agent),
        PathStatus::Failed(PathError::SteppingOnMesh)
    );
    game.entity_mut(agent).remove::<Stepping>();
    game.run_until(|game| game.status(agent) == Some(PathStatus::Arrived));
}

#[test]
fn an_entitys_obstacle_stands_on_the_storey_at_its_height() {
    let grid = NavGrid::from_floors(uvec2(5, 1), 2, |_| NavTerrain::OPEN).unwrap();
    let mut game = Game::on(NavMesh::from_grid(&grid.with_floor_height(3.0)).unwrap());
    let pillar = game.spawn(NavObstacle::new(Circle::new(0.7))).id();
    for (height, open) in [(0.5, [false, true]), (3.5, [true, false])] {
        game.set_position(pillar, vec3(2.5, 0.5, height));
        game.step();
        let is_open = |z| {
            game.nav()
                .find_path(vec3(0.5, 0.5, z), vec3(4.5, 0.5, z), &default())
                .is_ok()
        };
        assert_eq!([0.0, 3.0].map(is_open), open);
    }
}

#[test]
fn a_field_of_a_large_mesh_is_built_only_for_many_followers() {
    let mut nav = NavGraph::from(NavMesh::from_rect(Rect::new(0.0, 0.0, 130.0, 130.0)).unwrap());
    for at in 0..400u64 {
        let centre = vec2((at % 20) as f32, (at / 20) as f32) * 6.0 + 8.0;
        let rock = NavShape::from(Rectangle::from_length(2.0)).at(centre);
        nav.place_obstacle(at, rock, NavTerrain::BLOCKED, 0)
            .unwrap();
    }
    let mut game = Game::on(nav).executing(delayed(0));
    let field = game.spawn(FlowField::to(vec2(23.0, 17.0))).id();
    let mut read_from_field = |followers: usize| {
        let follower = (
            Transform::from_xyz(2.0, 2.0, 0.0),
            PathRequest::along(field),
        );
        let all = Vec::from_iter((0..followers).map(|_| game.spawn(follower.clone()).id()));
        game.run_until(|game| all.iter().all(|&entity| game.path(entity).is_some()));
        let methods = all
            .iter()
            .map(|&entity| game.path(entity).unwrap().method());
        methods.filter(|&method| method == Method::Dijkstra).count()
    };
    assert_eq!(read_from_field(5), 0);
    assert!(read_from_field(300) > 250);
}

#[test]
fn an_agent_on_the_move_joins_a_flight_with_no_second_search() {
    let threat = vec2(5.0, 7.0);
    let ally = Traveller::default().not_ending_on([vec2(18.0, 18.0)]);
    for request in [
        PathRequest::to(threat).beyond(8.0),
        PathRequest::to(vec2(5.0, 18.0)).with_traveller(ally),
    ] {
        let mut game = Game::on(ground()).executing(delayed(3));
        let agent = game.spawn_agent(NavAgent::new(4.0), vec3(4.0, 10.0, 0.0), vec2(19.0, 10.0));
        game.run_until(|game| game.position(agent).x > 5.0);
        game.insert(agent, request);
        for _ in 0..12 {
            let before = game.position(agent);
            game.step();
            assert_ne!(game.position(agent), before, "it stopped to search again");
        }
        assert!(game.position(agent).y > 10.2);
    }
}
