//! Flow fields stay few and small, however their goals move, and lead to entities.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use crate::support::{
    app::{ARRIVED, Game, NavEvent, centre, delayed},
    assert_close,
    cases::open_map,
    indexing::pillars,
    rng::for_seeds,
};

const MODES: [Execution; 4] = [
    delayed(0),
    delayed(3),
    Execution::InFrame,
    Execution::Background,
];

fn follower(game: &mut Game, field: Entity, at: Vec3) -> Entity {
    let agent = NavAgent::new(16.0).with_radius(0.3);
    let at = Transform::from_translation(at);
    game.spawn((agent, at, PathRequest::along(field))).id()
}

fn request_from(game: &mut Game, field: Entity, start: IVec2) -> Entity {
    let mut request = PathRequest::along(field);
    request.start = Some(start.into());
    game.spawn(request).id()
}

#[test]
fn a_goal_that_is_set_on_every_frame_builds_few_fields_and_everyone_moves() {
    for (execution, replaces) in MODES.into_iter().zip([false, true, true, false]) {
        let mut game = Game::on(pillars(160, true)).executing(execution);
        let field = game.spawn(FlowField::to(centre(0, 0))).id();
        let mut followers = Vec::new();
        for frame in 0..60 {
            let goal = centre(frame, 0);
            match replaces {
                true => game.insert(field, FlowField::to(goal)),
                false => game.get_mut::<FlowField>(field).unwrap().goal = goal.into(),
            }
            followers.push(follower(&mut game, field, centre(frame * 2, 159)));
            game.step();
        }
        let status = game.nav().index_status();
        assert!(status.fields_built <= 12, "{execution:?}: {status:?}");
        let mut frame = 60;
        game.run_until(|game| {
            frame += 1;
            game.get_mut::<FlowField>(field).unwrap().goal = centre(frame % 100, 0).into();
            (followers.iter()).all(|&agent| game.position(agent).y < 159.0)
        });
        game.get_mut::<FlowField>(field).unwrap().goal = centre(80, 156).into();
        game.run_until(|game| (followers.iter()).all(|&it| game.events(it).contains(&ARRIVED)));
        for agent in followers {
            assert_eq!(game.position(agent), centre(80, 156));
        }
    }
}

#[test]
fn nobody_arrives_at_a_goal_that_has_moved_on() {
    let mut game = Game::on(open_map(30, 1));
    let field = game.spawn(FlowField::to(centre(9, 0))).id();
    let agent = follower(&mut game, field, centre(0, 0));
    for x in [9, 1, 29] {
        game.get_mut::<FlowField>(field).unwrap().goal = (centre(x, 0) - Vec3::X * 0.1).into();
        game.step();
    }
    game.walk(agent);
    assert!(game.position(agent).x > 29.0);
}

#[test]
fn a_field_reaches_no_farther_than_its_followers_and_takes_a_few_bytes_a_cell() {
    let mut game = Game::on(open_map(1024, 256)).executing(Execution::InFrame);
    let field = game.spawn(FlowField::to(ivec2(10, 10))).id();
    let near = request_from(&mut game, field, ivec2(20, 20));
    game.wait_for_result(near);
    game.steps(5);
    let status = game.nav().index_status();
    assert_eq!((status.fields, status.fields_built), (1, 1));
    assert!(status.field_bytes < 200_000, "{status:?}");

    let far = request_from(&mut game, field, ivec2(1023, 255));
    game.wait_for_result(far);
    let status = game.nav().index_status();
    assert_eq!((status.fields_built, game.stats().nodes_expanded), (1, 0));
    assert!(
        (1024 * 256 * 4..1024 * 256 * 6).contains(&status.field_bytes),
        "{status:?}"
    );

    // The game's own is built once it asks.
    game.run_until(|game| game.get::<FlowField>(field).unwrap().distances().is_some());
    assert_eq!(game.nav().index_status().fields, 2);
    game.despawn(field);
    game.run_until(|game| game.nav().index_status().field_bytes == 0);
}

#[test]
fn many_fields_keep_to_the_budget_and_those_that_do_not_fit_search() {
    for execution in MODES {
        let budget = 1 << 20;
        let nav = pillars(200, true).with_memory_budget(budget);
        let mut game = Game::on(nav).executing(execution);
        let ends = |index: i32| (ivec2(199, 199 - index * 4), ivec2(0, index * 4));
        let requests: Vec<_> = (0..20)
            .map(|index| {
                let field = game.spawn(FlowField::to(ends(index).1)).id();
                request_from(&mut game, field, ends(index).0)
            })
            .collect();
        for (index, request) in (0..).zip(requests) {
            assert_eq!(game.wait_for_result(request), PathStatus::Found);
            let (start, goal) = ends(index);
            let searched = game.nav().find_path(start, goal, &default()).unwrap();
            assert_close(game.path_cost(request), searched.cost());
        }
        let built = game.nav().index_status().fields_built;
        game.set_terrain(102, 103, NavTerrain::BLOCKED);
        game.steps(10);
        let status = game.nav().index_status();
        assert!(status.peak_bytes <= budget, "{execution:?}: {status:?}");
        assert!(
            status.fields_built < built + 10,
            "{execution:?}: {status:?}"
        );
    }
}

#[test]
fn a_path_does_not_depend_on_how_far_the_field_had_grown() {
    for_seeds(6, |rng| {
        let neighbourhood = rng.pick(&[Neighbourhood::Four, Neighbourhood::Eight]);
        let terrain = |_| NavTerrain(rng.pick(&[0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3]));
        let mut grid = NavGrid::from_fn(UVec2::splat(90), terrain).unwrap();
        grid.fill(ivec2(44, 44), ivec2(46, 46), NavTerrain::OPEN)
            .unwrap();
        let nav = NavGraph::from(grid.with_neighbourhood(neighbourhood));
        let traveller = Traveller::default().with_radius(rng.pick(&[0.0, 0.9]));
        let mut starts: Vec<_> = (0..12)
            .map(|_| ivec2(rng.int(0, 89), rng.int(0, 89)))
            .collect();
        let paths_in_order = |starts: &[IVec2]| {
            let mut game = Game::on(nav.clone());
            let field = game.spawn(FlowField::to(ivec2(45, 45))).id();
            let path_from = |&start: &IVec2| {
                let mut request = PathRequest::along(field).with_traveller(traveller.clone());
                request.start = Some(start.into());
                let request = game.spawn(request).id();
                game.step();
                let searched =
                    nav.navigator(&traveller)
                        .find_path(start, ivec2(45, 45), &default());
                assert_eq!(searched.is_ok(), game.path(request).is_some());
                assert_close(game.path(request)?.cost(), searched.unwrap().cost());
                Some(game.path(request)?.points().to_vec())
            };
            starts.iter().map(path_from).collect::<Vec<_>>()
        };
        let mut forward = paths_in_order(&starts);
        starts.reverse();
        forward.reverse();
        assert_eq!(forward, paths_in_order(&starts));
    });
}

#[test]
fn chasers_keep_their_orders_when_they_catch_up() {
    for execution in MODES {
        let mut game = Game::on(pillars(48, true)).executing(execution);
        let player = game.spawn(Transform::from_translation(centre(20, 20))).id();
        let field = game.spawn(FlowField::follow(player)).id();
        let chasers = [0, 8, 16, 47].map(|x| follower(&mut game, field, centre(x, 0)));
        let arrivals = |game: &Game, agent| {
            let events = game.events(agent).iter();
            events
                .filter(|event| matches!(event, NavEvent::Arrived(_)))
                .count()
        };
        for chase in 1..=2 {
            game.run_until(|game| chasers.iter().all(|&agent| arrivals(game, agent) == chase));
            game.steps(20);
            for agent in chasers {
                assert_eq!(game.position(agent), game.position(player));
                assert_eq!(arrivals(&game, agent), chase);
                assert!(game.get::<PathRequest>(agent).is_some());
            }
            for _ in 0..30 {
                let ahead = game.position(player) + Vec3::X * 0.4;
                game.set_position(player, ahead);
                game.step();
            }
        }
        game.run_until(|game| {
            let field = game.get::<FlowField>(field).unwrap();
            let distances = field.distances().and_then(Result::ok);
            distances.is_some_and(|it| it.cost(game.position(player)) == Some(0.0))
        });

        game.despawn(player);
        let vanished = Some(PathStatus::Failed(PathError::TargetVanished(player)));
        game.run_until(|game| chasers.iter().all(|&agent| game.status(agent) == vanished));
    }
}

#[test]
fn chasers_share_one_field_stop_within_their_range_and_can_be_given_another_target() {
    let mut game = Game::on(pillars(48, true));
    let [player, decoy] =
        [centre(40, 40), centre(4, 40)].map(|at| game.spawn(Transform::from_translation(at)).id());
    let field = game.spawn(FlowField::follow(player)).id();
    let chasers = [0, 8, 16, 47].map(|x| {
        let agent = follower(&mut game, field, centre(x, 0));
        game.insert(
            agent,
            (Avoidance::default(), PathRequest::along(field).within(4.0)),
        );
        agent
    });
    game.step();
    assert_eq!(game.stats().nodes_expanded, 0);
    for target in [player, decoy] {
        game.get_mut::<FlowField>(field).unwrap().target = Some(target);
        game.run_until(|game| {
            chasers.iter().all(|&agent| {
                let distance = game.position(agent).distance(game.position(target));
                game.status(agent) == Some(PathStatus::Arrived) && (1.0..4.5).contains(&distance)
            })
        });
    }
}

#[test]
fn in_lockstep_a_field_that_nobody_reads_is_not_built_and_reading_it_changes_nothing() {
    let last_reading = |reads_all_along: bool| {
        let mut game = Game::on(pillars(160, true)).executing(delayed(3));
        let field = game.spawn(FlowField::to(centre(0, 0))).id();
        let read = |game: &Game| {
            let distances = game.get::<FlowField>(field).unwrap().distances()?;
            distances.ok()?.cost(ivec2(159, 0))
        };
        for frame in 0..10 {
            game.get_mut::<FlowField>(field).unwrap().goal = centre(frame, 0).into();
            game.step();
            if reads_all_along {
                read(&game);
            }
        }
        assert_eq!(game.nav().index_status().fields_built > 0, reads_all_along);
        read(&game).unwrap()
    };
    assert_eq!(last_reading(false), last_reading(true));
}
