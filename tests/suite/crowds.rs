//! Agents with `Avoidance` keep clear of each other and of walls, and still arrive.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_navgraph::{agents::Held, prelude::*, requests::Execution};

use crate::support::{
    app::drawn,
    throng::{RADIUS, Throng, open, walker},
};

/// Two rooms, with a door 3 cells wide in the wall between them.
fn two_rooms() -> NavGrid {
    let terrain = |cell: IVec2| NavTerrain((cell.x != 20 || (9..12).contains(&cell.y)).into());
    NavGrid::from_fn(UVec2::new(41, 21), terrain).unwrap()
}

fn swap_rooms(grid: NavGrid, each_side: i32, agent: NavAgent) -> Throng {
    let mut throng = Throng::on(grid);
    for index in 0..each_side {
        let (left, y) = (15 - index / 11, 5 + index % 11);
        throng.send([left, y], [40 - left, y], (agent, Avoidance::default()));
        throng.send([40 - left, y], [left, y], (agent, Avoidance::default()));
    }
    throng
}

#[test]
fn two_pass_in_a_corridor_three_wide() {
    let mut throng = Throng::on(open(12, 3));
    let east = throng.send([0, 1], [11, 1], walker());
    throng.send([11, 1], [0, 1], walker());
    throng.finish(3.5);
    throng.assert_kept_clear();
    assert_eq!(throng.position(east), throng.centre(11, 1));
    assert!(
        throng
            .arrivals()
            .iter()
            .all(|(_, how)| *how == Arrival::Goal)
    );
}

#[test]
fn one_backs_out_of_a_corridor_one_wide() {
    let mut throng = Throng::on(drawn("...######.../............/...######..."));
    throng.send([0, 1], [11, 1], walker());
    throng.send([11, 1], [0, 1], walker());
    throng.finish(10.0);
    throng.assert_kept_clear();
}

#[test]
fn idle_agents_give_way_and_then_stand_still() {
    let mut throng = Throng::on(open(14, 3));
    for index in 0..12 {
        throng.spawn(throng.centre(5 + index / 3, index % 3), walker());
    }
    throng.send([0, 1], [13, 1], walker());
    throng.finish(6.0);
    throng.run(2.0);
    let rest = throng.positions();
    throng.run(1.0);
    assert_eq!(throng.positions(), rest);
    throng.assert_kept_clear();
}

#[test]
fn those_who_will_not_move_are_gone_round() {
    let mut throng = Throng::on(open(16, 5));
    let (agent, avoidance) = walker();
    throng.spawn(throng.centre(4, 2), (agent, avoidance.with_priority(1)));
    throng.spawn(
        throng.centre(8, 2),
        (NavAgent::new(0.0).with_radius(0.5), avoidance),
    );
    throng.spawn(throng.centre(12, 2), (walker(), Held));
    let posts = throng.positions();
    throng.send([0, 2], [15, 2], walker());
    let onto_post = throng.send([4, 4], [4, 2], walker());
    throng.finish(6.0);
    assert_eq!(throng.positions()[..3], posts);
    assert!(throng.arrivals().contains(&(onto_post, Arrival::Crowd)));
    throng.assert_kept_clear();
}

#[test]
fn a_blocked_agent_says_so_once_and_goes_on_when_it_can() {
    let mut throng = Throng::on(open(10, 1));
    let guard = throng.spawn(throng.centre(5, 0), (walker(), Held));
    let agent = throng.send([0, 0], [8, 0], walker());
    throng.run(3.0);
    assert_eq!(throng.stuck(), []);
    throng.run(9.0);
    assert_eq!(throng.stuck(), [agent]);
    throng.entity_mut(guard).remove::<Held>();
    throng.finish(5.0);
}

#[test]
fn two_hundred_cross_a_circle() {
    let mut throng = Throng::on(open(60, 60));
    for index in 0..200 {
        let (middle, out) = (
            Vec2::splat(30.0),
            Vec2::from_angle(index as f32 * TAU / 200.0) * 25.0,
        );
        throng.spawn(
            (middle + out).extend(0.0),
            (walker(), PathRequest::to(middle - out)),
        );
    }
    throng.finish(45.0);
    throng.assert_kept_clear();
}

#[test]
fn two_crowds_swap_rooms_through_one_door() {
    let mut throng = swap_rooms(two_rooms(), 110, walker().0);
    let body = Traveller::default().with_radius(RADIUS - 0.01);
    throng.finish_watching(70.0, |throng| {
        let ask = throng.nav().navigator(&body);
        for point in throng
            .positions()
            .into_iter()
            .filter(|point| (point.x - 20.5).abs() < 1.0)
        {
            assert_eq!(
                ask.line_of_sight(point, point),
                Ok(true),
                "{point} touches the wall"
            );
        }
    });
    throng.assert_kept_clear();
    assert!(
        throng.stuck().len() < 5,
        "{} were stuck",
        throng.stuck().len()
    );
}

#[test]
fn five_hundred_settle_round_one_point() {
    let mut throng = Throng::on(open(60, 40));
    for index in 0..500 {
        throng.send([2 + index / 25, 8 + index % 25], [40, 20], walker());
    }
    throng.finish(40.0);
    throng.run(6.0);
    let rest = throng.positions();
    throng.run(0.5);
    assert_eq!(throng.positions(), rest);
    throng.assert_kept_clear();
    assert_eq!(throng.arrivals().len(), 500);
    let middle = rest.iter().sum::<Vec3>() / 500.0;
    assert!(
        middle.distance(throng.centre(40, 20)) < 4.0,
        "they are round {middle}"
    );
}

#[test]
fn every_kind_of_agent_gets_through_a_door() {
    let sized = walker().0;
    let heavy = sized.with_acceleration(12.0).with_turn_rate(8.0);
    for agent in [
        NavAgent::new(4.0),
        sized.velocity_only(),
        heavy,
        sized.with_radius(0.5),
    ] {
        let mut throng = swap_rooms(two_rooms(), 22, agent);
        throng.finish(45.0);
        throng.assert_kept_clear();
    }
}

#[test]
fn crowds_work_on_every_layout_and_plane() {
    for grid in [
        two_rooms()
            .with_layout(Layout::Isometric)
            .with_cell_extent(Vec2::new(3.0, 1.5)),
        two_rooms().with_layout(Layout::HexOddRows),
        two_rooms().with_layout(Layout::HexEvenColumns),
        two_rooms()
            .with_plane(NavPlane::XZ)
            .with_origin(Vec3::new(-9.0, 2.0, 5.0)),
        two_rooms().with_neighbourhood(Neighbourhood::Four),
    ] {
        let mut throng = swap_rooms(grid, 16, walker().0);
        throng.finish(40.0);
        throng.assert_kept_clear();
    }
}

#[test]
fn large_and_small_make_room_for_each_other() {
    let mut throng = Throng::on(two_rooms());
    let giant = throng.send(
        [5, 10],
        [35, 10],
        (NavAgent::new(3.0).with_radius(1.4), Avoidance::default()),
    );
    for index in 0..20 {
        throng.send([30 + index / 5, 8 + index % 5], [2, index], walker());
    }
    throng.finish_watching(40.0, |throng| {
        let is_clear =
            |point: &Vec3| point.distance(throng.position(giant)) > (1.4 + RADIUS) * 0.75;
        assert!(throng.positions()[1..].iter().all(is_clear));
    });
}

#[test]
fn an_agent_with_no_radius_goes_wherever_a_point_can() {
    let mut throng = Throng::on(drawn("..#/.#./#..").with_corner_rule(CornerRule::Squeeze));
    let corner = Vec3::new(2.99, 0.01, 0.0);
    let order = (
        NavAgent::new(4.0),
        Avoidance::default(),
        PathRequest::to(corner),
    );
    let agent = throng.spawn(throng.centre(0, 2), order);
    throng.finish(3.0);
    assert_eq!(throng.position(agent), corner);
}

#[test]
fn a_long_frame_and_an_empty_one_put_no_one_in_a_wall() {
    let mut throng = swap_rooms(two_rooms(), 50, walker().0);
    for seconds in [5.0, 5.0, 0.0, 5.0, 0.0, 0.3] {
        throng.set_frame(seconds);
        throng.update();
    }
    throng.set_frame(0.1);
    throng.finish(60.0);
    throng.assert_kept_clear();
}

#[test]
fn a_heap_on_one_spot_spreads_out() {
    let mut throng = Throng::on(open(21, 21));
    for _ in 0..100 {
        throng.spawn(throng.centre(10, 10), walker());
    }
    throng.run(6.0);
    let points = throng.positions();
    for (index, point) in points.iter().enumerate() {
        assert!(
            points[..index]
                .iter()
                .all(|other| other.distance(*point) > RADIUS * 1.5)
        );
    }
}

#[test]
fn floors_and_maps_are_apart_and_stairs_join_floors() {
    let mut grid = NavGrid::from_floors(UVec2::new(9, 5), 2, |_| NavTerrain::OPEN).unwrap();
    let upstairs = |x, y| GridCell::new(x, y, 1);
    grid.add_link(NavLink::new(IVec2::new(7, 2), upstairs(8, 2), 1.0))
        .unwrap();
    let mut throng = Throng::on(grid.clone());
    let annexe = throng.add(NavMap(open(9, 5).into()));
    throng.spawn(grid.cell_centre(upstairs(0, 0)), walker());
    throng.spawn(throng.centre(0, 0), walker());
    throng.spawn(throng.centre(0, 0), (walker(), OnMap(annexe)));
    let apart = throng.positions();
    throng.run(0.5);
    assert_eq!(throng.positions(), apart);
    for y in 0..5 {
        throng.spawn(
            throng.centre(3, y),
            (walker(), PathRequest::to(upstairs(3, y))),
        );
        throng.spawn(
            grid.cell_centre(upstairs(4, y)),
            (walker(), PathRequest::to(IVec2::new(4, y))),
        );
    }
    throng.finish(20.0);
}

#[test]
fn agents_pass_on_a_waypoint_graph_and_keep_near_its_edges() {
    let mut roads = WaypointGraph::new();
    let corners = [Vec3::ZERO, Vec3::X * 12.0, Vec3::new(12.0, 12.0, 3.0)];
    let ids = corners.map(|corner| roads.add(corner).unwrap());
    roads.connect(ids[0], ids[1], 12.0).unwrap();
    roads.connect(ids[1], ids[2], 12.0).unwrap();
    let mut throng = Throng::on(roads);
    for _ in 0..5 {
        throng.spawn(corners[0], (walker(), PathRequest::to(ids[2])));
        throng.spawn(corners[2], (walker(), PathRequest::to(ids[0])));
        throng.run(0.3);
    }
    throng.finish_watching(20.0, |throng| {
        for point in throng.positions() {
            let off = |leg: &[Vec3]| {
                Segment3d::new(leg[0], leg[1])
                    .closest_point(point)
                    .distance(point)
            };
            assert!(
                corners.windows(2).any(|leg| off(leg) < RADIUS * 3.5),
                "{point} has strayed"
            );
        }
    });
    throng.assert_kept_clear();
}

#[test]
fn a_crowd_gets_past_an_obstacle_that_keeps_moving() {
    for delay in 0..6 {
        let mut throng = swap_rooms(two_rooms(), 22, walker().0);
        throng.settings().execution = Execution::Deterministic { delay };
        let cart = throng.add(NavObstacle::new(Circle::new(1.2)));
        let mut time = 0.0f32;
        throng.finish_watching(60.0, |throng| {
            time += 0.01;
            let place = Transform::from_xyz(17.5, 10.0 + time.sin() * 8.0, 0.0);
            throng.entity_mut(cart).insert(place);
        });
    }
}

#[test]
fn followers_gather_round_their_leader_without_pushing_it() {
    let mut throng = Throng::on(open(20, 12));
    let leader = throng.spawn(throng.centre(12, 6), walker());
    for y in 0..10 {
        throng.spawn(throng.centre(1, y), (walker(), PathRequest::follow(leader)));
    }
    throng.finish(12.0);
    assert!(throng.position(leader).distance(throng.centre(12, 6)) < 0.5);
    assert!(
        throng
            .positions()
            .iter()
            .all(|point| point.distance(throng.position(leader)) < 3.0)
    );
}

#[test]
fn the_same_orders_give_the_same_crowd() {
    let play = |bystanders: usize| {
        let mut throng = swap_rooms(two_rooms(), 40, walker().0);
        throng.settings().execution = Execution::Deterministic { delay: 2 };
        // Entities that only one peer has must not matter.
        throng.spawn_batch(vec![Transform::default(); bystanders]);
        let field = throng.add(FlowField::to(IVec2::new(38, 2)));
        for y in 0..20 {
            throng.spawn(throng.centre(1, y), (walker(), PathRequest::along(field)));
        }
        throng.run(2.0);
        throng.paint(20, 3, NavTerrain::OPEN);
        throng.run(4.0);
        throng.positions()
    };
    assert_eq!(play(0), play(77));
}

#[test]
fn agents_that_stop_avoiding_or_stepping_walk_on_safely() {
    let mut throng = swap_rooms(two_rooms(), 44, walker().0);
    throng.send([18, 0], [22, 0], (NavAgent::new(4.0), Stepping::default()));
    throng.run(3.1);
    for agent in throng.agents.clone() {
        throng.entity_mut(agent).remove::<(Avoidance, Stepping)>();
    }
    throng.finish(10.0);
}

#[test]
fn the_default_background_searches_serve_a_crowd() {
    let mut throng = swap_rooms(two_rooms(), 33, walker().0);
    throng.settings().execution = Execution::Background;
    let field = throng.add(FlowField::to(IVec2::new(38, 2)));
    for y in 0..10 {
        throng.spawn(throng.centre(1, y), (walker(), PathRequest::along(field)));
    }
    // Game time runs on while a busy machine keeps the workers waiting.
    throng.finish(6000.0);
    throng.assert_kept_clear();
}

#[test]
fn a_new_order_does_not_turn_an_agent_round_in_a_one_way_street() {
    let mut roads = WaypointGraph::new();
    let ids = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|point| roads.add(point * 20.0).unwrap());
    for index in 0..3 {
        roads
            .connect_one_way(ids[index], ids[(index + 1) % 3], 20.0)
            .unwrap();
    }
    let mut throng = Throng::on(roads);
    let agent = throng.spawn(Vec3::ZERO, (walker(), PathRequest::to(ids[1])));
    throng.run(1.0);
    throng.entity_mut(agent).insert(PathRequest::to(ids[0]));
    throng.run(1.0);
    assert!(throng.position(agent).x > 7.0);
    throng.finish(18.0);
}

#[test]
fn agents_put_on_the_very_edge_of_a_wall_are_not_pushed_into_it() {
    let mut throng = Throng::on(drawn("....../....../######"));
    for index in 0..12 {
        throng.spawn(
            vec3(1.1 + 0.3 * index as f32, 1.0, 0.0),
            (NavAgent::new(4.0), Avoidance::default()),
        );
    }
    throng.run(1.0);
    assert!(throng.positions().iter().all(|point| point.y > 1.0));
}
