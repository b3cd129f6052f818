//! Work that can wait is spread over frames, and nothing goes wrong while it waits.

use std::time::Duration;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use super::edits::{block, both_kinds, lattice};
use crate::support::{
    app::{Game, centre},
    rng::for_seeds,
};

fn open_grid(width: u32, height: u32) -> NavGraph {
    NavGrid::new(uvec2(width, height)).unwrap().into()
}

fn spawn_crate(game: &mut Game, at: Vec3) -> Entity {
    let obstacle = NavObstacle::new(Rectangle::from_length(0.8));
    game.spawn((obstacle, Transform::from_translation(at))).id()
}

#[test]
fn obstacles_that_all_move_take_turns_and_none_waits_long() {
    for (count, most_frames) in [(128, 1), (1000, 8), (3000, 8)] {
        let mut game = Game::on(open_grid(120, 120)).executing(Execution::InFrame);
        game.settings().frame_budget = Duration::ZERO;
        let cell = |index: i32| centre(index % 60 * 2, index / 60 * 2);
        let crates: Vec<_> = (0..count)
            .map(|index| spawn_crate(&mut game, cell(index)))
            .collect();
        let door = spawn_crate(&mut game, centre(0, 119));
        game.step();
        assert!((0..count).all(|index| game.is_wall(cell(index))));

        let shown = |game: &Game| {
            (0..count)
                .filter(|&index| game.is_wall(cell(index) + Vec3::X))
                .count()
        };
        let jiggle = |game: &mut Game, by: f32| {
            for (index, &entity) in (0..).zip(&crates) {
                game.set_position(entity, cell(index) + Vec3::X * by);
            }
            game.step();
        };
        jiggle(&mut game, 1.0);
        assert_eq!(shown(&game), 128.max(count as usize / 8));
        for frame in 1..most_frames {
            jiggle(&mut game, 1.0 + frame as f32 / 100.0);
        }
        assert_eq!(shown(&game), count as usize);

        game.set_position(door, centre(9, 119));
        jiggle(&mut game, 0.0);
        assert!(game.is_wall(centre(9, 119)));
        game.steps(most_frames);
        assert_eq!(shown(&game), 0);
    }
}

#[test]
fn a_crowd_whose_validation_lags_walks_into_no_moving_obstacle() {
    for_seeds(1, |rng| {
        let mut game = Game::on(open_grid(120, 120))
            .unrecorded()
            .executing(Execution::InFrame);
        game.settings().frame_budget = Duration::from_secs(60);
        let mut point = || centre(rng.int(2, 117), rng.int(2, 117));
        let agents = [(); 300].map(|()| game.spawn_agent(NavAgent::new(9.0), point(), point()));
        game.steps(3);
        game.settings().frame_budget = Duration::ZERO;
        let crates = [(); 300].map(|()| spawn_crate(&mut game, point()));
        let mut most_waiting = 0;
        for _ in 0..60 {
            let before = agents.map(|agent| game.position(agent));
            for (index, &entity) in crates.iter().enumerate() {
                let drift = Vec2::from_angle(index as f32).extend(0.0) * 0.1;
                let position = game.position(entity) + drift;
                game.set_position(entity, position);
            }
            game.step();
            for (agent, before) in agents.into_iter().zip(before) {
                let after = game.position(agent);
                assert!(
                    game.is_wall(before) || !game.is_wall(after),
                    "{before} to {after}"
                );
            }
            most_waiting = game.stats().awaiting_validation.max(most_waiting);
        }
        assert!(most_waiting > 100, "{most_waiting}");
    });
}

#[test]
fn a_crowd_hears_of_a_new_map_in_turns_and_stands_still_until_then() {
    let size = ivec2(40, 4);
    for (old, new) in both_kinds(size)
        .into_iter()
        .zip(both_kinds(size + 1).into_iter().rev())
    {
        let mut game = Game::on(old).unrecorded();
        let agents =
            [(); 1500].map(|()| game.spawn_agent(NavAgent::new(8.0), centre(0, 1), centre(39, 1)));
        game.steps(2);
        let start = game.position(agents[0]);
        game.insert_resource(new);
        game.step();
        let waiting = game.stats().awaiting_validation;
        assert!((900..1500).contains(&waiting), "{waiting}");
        assert!(
            agents[1500 - waiting..]
                .iter()
                .all(|&agent| game.position(agent) == start)
        );
        game.steps(6);
        assert_eq!(
            (game.stats().awaiting_validation, game.stats().searches),
            (0, 3000)
        );
        assert!(agents.iter().all(|&agent| game.position(agent).x > start.x));
    }
}

/// A request whose path winds through every other row of a grid, and has been found.
fn serpentine() -> (Game, Entity) {
    let terrain = |IVec2 { x, y }| {
        let gap = if y % 4 == 1 { 599 } else { 0 };
        NavTerrain((y % 2 == 0 || x == gap).into())
    };
    let mut game = Game::on(NavGrid::from_fn(uvec2(600, 601), terrain).unwrap());
    let request = game
        .spawn(PathRequest::between(IVec2::ZERO, ivec2(300, 600)))
        .id();
    game.step();
    (game, request)
}

#[test]
fn one_long_path_is_validated_over_several_frames_and_no_edit_is_missed() {
    let (mud, unused) = (NavTerrain(3), NavTerrain(9));
    for late_edit in [ivec2(300, 0), ivec2(300, 598)] {
        let (mut game, request) = serpentine();
        let cost = game.path_cost(request);
        let profile = NavProfile::default().with_cost(unused, 50.0).unwrap();
        game.nav_mut().set_profile(default(), profile).unwrap();
        game.step();
        assert_eq!(game.stats().awaiting_validation, 1);
        game.set_terrain(late_edit.x, late_edit.y, mud);
        game.run_until(|game| game.stats().awaiting_validation == 0);
        assert!((game.path_cost(request) - cost - 2.0).abs() < 0.1);
    }
}

#[test]
fn buried_agents_are_freed_in_turns_by_their_nearest_ways() {
    for nav in [open_grid(100, 100), lattice(IVec2::splat(100))] {
        let mut game = Game::on(nav);
        let middle = centre(50, 50);
        let start = |index: usize| middle + Vec2::from_angle(index as f32).extend(0.0) * 8.0;
        let agents: Vec<_> = (0..200)
            .map(|index| {
                game.spawn((
                    NavAgent::new(64.0),
                    Transform::from_translation(start(index)),
                ))
                .id()
            })
            .collect();
        game.step();
        block(
            &mut game.nav_mut(),
            NavShape::from(Circle::new(40.0)).at(middle.xy()),
        );
        game.step();
        let has_set_off =
            |&(index, &agent): &(usize, &Entity)| game.position(agent) != start(index);
        let under_way = agents.iter().enumerate().filter(has_set_off).count();
        assert!((1..100).contains(&under_way), "{under_way}");
        game.steps(110);
        for (index, agent) in agents.into_iter().enumerate() {
            let end = game.position(agent);
            assert!(
                end.distance(middle) >= 40.0 && end.distance(start(index)) < 34.0,
                "{end}"
            );
        }
    }
}

#[test]
fn a_large_obstacle_leaves_the_ground_and_its_neighbours_as_they_were() {
    let terrain = |cell: IVec2| NavTerrain(1 + (cell.x % 7 == 0) as u8);
    let mut nav = NavGraph::from(NavGrid::from_fn(uvec2(900, 200), terrain).unwrap());
    let rock = NavShape::from(Circle::new(3.0)).at(vec2(20.0, 100.0));
    nav.place_obstacle(1, rock, NavTerrain::BLOCKED, 0).unwrap();
    let before = nav.clone();
    block(
        &mut nav,
        NavShape::from(Circle::new(99.0)).at(vec2(450.0, 100.0)),
    );
    let cost = |nav: &NavGraph| {
        nav.find_path(ivec2(0, 100), ivec2(899, 100), &default())
            .unwrap()
            .cost()
    };
    assert!(cost(&nav) > cost(&before));
    nav.remove_obstacle(0);
    let [old, new] = [&before, &nav].map(|nav| nav.grid().unwrap());
    assert!(
        old.cells()
            .all(|cell| old.terrain(cell) == new.terrain(cell))
    );
    assert_eq!(cost(&nav), cost(&before));
}
