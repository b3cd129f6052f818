//! Agents with `Stepping` never share a cell or pass through each other, and still arrive.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use crate::support::{
    app::drawn,
    throng::{Throng, open},
};

fn piece() -> (NavAgent, Stepping) {
    (NavAgent::new(4.0), Stepping::default())
}

fn board(map: impl Into<NavGraph>) -> Throng {
    let mut throng = Throng::on(map);
    throng.app.insert_resource(StepClock::manual());
    throng
}

fn step(throng: &mut Throng) {
    throng.resource_mut::<StepClock>().step();
}

/// Steps until all have arrived, and checks every step.
#[track_caller]
fn play(throng: &mut Throng, most_steps: u32) {
    throng.update();
    let mut before = throng.positions();
    step(throng);
    throng.finish_watching(most_steps as f32 / 60.0, |throng| {
        let after = throng.positions();
        let key = |point: Vec3| (point * 64.0).round().as_ivec3();
        let places: HashSet<_> = after.iter().map(|&point| key(point)).collect();
        assert_eq!(places.len(), after.len(), "two share a cell");
        // Two who swap, or cross diagonally, meet half way.
        let middles: HashSet<_> = before.iter().zip(&after).map(|(a, b)| key(a + b)).collect();
        assert_eq!(middles.len(), after.len(), "two passed through each other");
        assert!(
            before
                .iter()
                .zip(&after)
                .all(|(a, b)| a.xy().distance(b.xy()) < 1.5)
        );
        before = after;
        step(throng);
    });
}

#[test]
fn crowds_swap_rooms_on_every_kind_of_grid() {
    let terrain = |cell: IVec2| NavTerrain((cell.x != 15 || (6..9).contains(&cell.y)).into());
    let rooms = || NavGrid::from_fn(UVec2::new(31, 15), terrain).unwrap();
    for grid in [
        rooms(),
        rooms().with_neighbourhood(Neighbourhood::Four),
        rooms().with_layout(Layout::HexOddRows),
        rooms().with_layout(Layout::Isometric),
    ] {
        let mut throng = board(grid);
        for index in 0..100 {
            let (left, y) = (11 - index / 10, 2 + index % 10);
            throng.send([left, y], [30 - left, y], piece());
            throng.send([30 - left, y], [left, y], piece());
        }
        play(&mut throng, 600);
    }
}

#[test]
fn a_dead_end_is_cleared_by_backing_out() {
    let mut throng = board(drawn("#.#####/......./#.#####"));
    throng.send([3, 1], [6, 1], piece());
    throng.spawn(throng.centre(5, 1), piece());
    throng.spawn(throng.centre(6, 1), piece());
    play(&mut throng, 40);
    assert_eq!(throng.position(throng.agents[0]), throng.centre(6, 1));
}

#[test]
fn two_pass_in_a_corridor_with_one_alcove() {
    let mut throng = board(drawn("##.######/........."));
    throng.send([0, 0], [8, 0], piece());
    throng.send([8, 0], [0, 0], piece());
    play(&mut throng, 40);
}

#[test]
fn two_who_cannot_pass_say_so() {
    let mut throng = board(open(4, 1));
    throng.send([0, 0], [3, 0], piece());
    throng.send([3, 0], [0, 0], piece());
    for _ in 0..40 {
        step(&mut throng);
        throng.update();
    }
    assert_eq!(throng.stuck().len(), 2);
}

#[test]
fn those_of_higher_priority_are_gone_round() {
    let mut throng = board(open(7, 5).with_neighbourhood(Neighbourhood::Four));
    for y in 1..4 {
        throng.spawn(
            throng.centre(3, y),
            (NavAgent::new(4.0), Stepping::default().with_priority(1)),
        );
    }
    let guards = throng.positions();
    throng.send([0, 2], [6, 2], piece());
    play(&mut throng, 16);
    assert_eq!(throng.positions()[..3], guards);
}

#[test]
fn a_heap_is_spread_out_and_settles_round_one_goal() {
    let mut throng = board(open(30, 15));
    for _ in 0..60 {
        throng.send([4, 7], [22, 7], piece());
    }
    play(&mut throng, 80);
    assert!(
        throng
            .positions()
            .iter()
            .all(|point| point.distance(throng.centre(22, 7)) < 9.0)
    );
}

#[test]
fn a_step_waits_for_routes_and_nothing_moves_without_one() {
    let mut throng = board(open(9, 2));
    throng.settings().execution = Execution::Deterministic { delay: 5 };
    let quick = throng.send([0, 0], [8, 0], piece());
    let slow = throng.send(
        [0, 1],
        [8, 1],
        (NavAgent::new(4.0), Stepping::default().with_rest(1)),
    );
    (0..4).for_each(|_| step(&mut throng));
    throng.run(1.0);
    assert_eq!(throng.position(quick), throng.centre(4, 0));
    assert_eq!(
        throng.get::<Stepping>(slow).place(),
        Some(IVec2::new(2, 1).into())
    );
    assert!(throng.resource::<StepClock>().is_at_rest());
}

#[test]
fn on_a_timer_agents_slide_from_cell_to_cell() {
    for agent in [NavAgent::new(6.0), NavAgent::new(6.0).velocity_only()] {
        let mut throng = Throng::on(open(9, 1));
        let agent = throng.send([0, 0], [8, 0], (agent, Stepping::default()));
        let mut last = 0.5;
        throng.finish_watching(2.5, |throng| {
            let x = throng.position(agent).x;
            assert!((-1e-4..0.14).contains(&(x - last)), "from {last} to {x}");
            last = x;
        });
        assert!(last > 8.2);
    }
}

#[test]
fn walls_that_land_and_moves_by_the_game_keep_one_to_a_cell() {
    let mut throng = board(open(8, 3));
    let walker = throng.send([0, 1], [7, 1], piece());
    let (buried, moved) = (
        throng.spawn(throng.centre(4, 1), piece()),
        throng.spawn(throng.centre(6, 0), piece()),
    );
    throng.update();
    throng.paint(4, 1, NavTerrain::BLOCKED);
    let onto_walker = Transform::from_translation(throng.position(walker));
    throng.entity_mut(moved).insert(onto_walker);
    play(&mut throng, 15);
    assert_ne!(throng.position(buried), throng.centre(4, 1));
}

#[test]
fn a_link_is_one_step() {
    let mut grid = NavGrid::from_floors(UVec2::new(4, 3), 2, |_| NavTerrain::OPEN).unwrap();
    let upstairs = |x, y| GridCell::new(x, y, 1);
    grid.add_link(NavLink::new(IVec2::new(3, 1), upstairs(3, 1), 1.0))
        .unwrap();
    let mut throng = board(grid.clone());
    for y in 0..3 {
        throng.spawn(
            throng.centre(0, y),
            (piece(), PathRequest::to(upstairs(0, y))),
        );
        throng.spawn(
            grid.cell_centre(upstairs(0, y)),
            (piece(), PathRequest::to(IVec2::new(0, y))),
        );
    }
    play(&mut throng, 40);
}

#[test]
fn agents_take_one_waypoint_each() {
    let mut roads = WaypointGraph::new();
    let points = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Y];
    let ids = points.map(|point| roads.add(point).unwrap());
    for &tip in &ids[1..] {
        roads.connect(ids[0], tip, 1.0).unwrap();
    }
    let mut throng = board(roads);
    throng.spawn(points[1], (piece(), PathRequest::to(ids[2])));
    throng.spawn(points[2], (piece(), PathRequest::to(ids[1])));
    play(&mut throng, 15);
}

#[test]
fn one_that_physics_moves_turns_back_from_a_cell_that_is_walled_ahead_of_it() {
    let mut throng = board(open(4, 1));
    let agent = (NavAgent::new(1.0).velocity_only(), Stepping::default());
    let agent = throng.send([0, 0], [3, 0], agent);
    step(&mut throng);
    throng.run(0.3);
    assert!(throng.position(agent).x > 0.7);
    throng.paint(1, 0, NavTerrain::BLOCKED);
    throng.run(1.0);
    assert_eq!(
        throng.get::<Stepping>(agent).place(),
        Some(IVec2::ZERO.into())
    );
}

#[test]
fn those_that_physics_moves_find_room_round_a_corner() {
    let mut throng = board(drawn("..../###./...."));
    let agent = (NavAgent::new(4.0).velocity_only(), Stepping::default());
    for _ in 0..9 {
        throng.spawn(throng.centre(0, 0), agent);
    }
    throng.run(1.0);
    for &agent in &throng.agents {
        let cell = throng.nav().grid().unwrap().cell_at(throng.position(agent));
        assert_eq!(throng.get::<Stepping>(agent).place(), cell.map(Place::from));
    }
}
