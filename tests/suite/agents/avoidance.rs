//! Agents with `Avoidance` keep clear of each other and of walls, and still arrive.

use std::{
    f32::consts::TAU,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use bevy::prelude::*;
use bevy_navgraph::{agents::Held, prelude::*, requests::Execution};

use crate::support::{
    app::ascii_grid,
    crowd::{Crowd, RADIUS, avoiding_agent, open_grid},
};

/// Two rooms, with a door 3 cells wide in the wall between them.
fn two_rooms() -> NavGrid {
    let terrain = |cell: IVec2| NavTerrain((cell.x != 20 || (9..12).contains(&cell.y)).into());
    NavGrid::from_fn(UVec2::new(41, 21), terrain).unwrap()
}

fn swap_rooms(grid: NavGrid, each_side: i32, agent: NavAgent) -> Crowd {
    let mut crowd = Crowd::on(grid);
    for index in 0..each_side {
        let (left, y) = (15 - index / 11, 5 + index % 11);
        crowd.spawn_agent([left, y], [40 - left, y], (agent, Avoidance::default()));
        crowd.spawn_agent([40 - left, y], [left, y], (agent, Avoidance::default()));
    }
    crowd
}

#[test]
fn two_pass_in_a_corridor_three_wide() {
    let mut crowd = Crowd::on(open_grid(12, 3));
    let east = crowd.spawn_agent([0, 1], [11, 1], avoiding_agent());
    crowd.spawn_agent([11, 1], [0, 1], avoiding_agent());
    crowd.finish(3.5);
    crowd.assert_kept_clear();
    assert_eq!(crowd.position(east), crowd.centre(11, 1));
    assert!(
        crowd
            .arrivals()
            .iter()
            .all(|(_, how)| *how == Arrival::Goal)
    );
}

#[test]
fn one_backs_out_of_a_corridor_one_wide() {
    let mut crowd = Crowd::on(ascii_grid("...######.../............/...######..."));
    crowd.spawn_agent([0, 1], [11, 1], avoiding_agent());
    crowd.spawn_agent([11, 1], [0, 1], avoiding_agent());
    crowd.finish(10.0);
    crowd.assert_kept_clear();
}

#[test]
fn idle_agents_give_way_and_then_stand_still() {
    let mut crowd = Crowd::on(open_grid(14, 3));
    for index in 0..12 {
        crowd.spawn(crowd.centre(5 + index / 3, index % 3), avoiding_agent());
    }
    crowd.spawn_agent([0, 1], [13, 1], avoiding_agent());
    crowd.finish(6.0);
    crowd.run(2.0);
    let rest = crowd.positions();
    crowd.run(1.0);
    assert_eq!(crowd.positions(), rest);
    crowd.assert_kept_clear();
}

#[test]
fn agents_that_will_not_move_are_gone_round() {
    let mut crowd = Crowd::on(open_grid(16, 5));
    let (agent, avoidance) = avoiding_agent();
    crowd.spawn(crowd.centre(4, 2), (agent, avoidance.with_priority(1)));
    crowd.spawn(
        crowd.centre(8, 2),
        (NavAgent::new(0.0).with_radius(0.5), avoidance),
    );
    crowd.spawn(crowd.centre(12, 2), (avoiding_agent(), Held));
    let posts = crowd.positions();
    crowd.spawn_agent([0, 2], [15, 2], avoiding_agent());
    let onto_post = crowd.spawn_agent([4, 4], [4, 2], avoiding_agent());
    crowd.finish(6.0);
    assert_eq!(crowd.positions()[..3], posts);
    assert!(crowd.arrivals().contains(&(onto_post, Arrival::Crowd)));
    crowd.assert_kept_clear();
}

#[test]
fn a_blocked_agent_triggers_stuck_once_and_goes_on_when_it_can() {
    let mut crowd = Crowd::on(open_grid(10, 1));
    let guard = crowd.spawn(crowd.centre(5, 0), (avoiding_agent(), Held));
    let agent = crowd.spawn_agent([0, 0], [8, 0], avoiding_agent());
    crowd.run(3.0);
    assert_eq!(crowd.stuck(), []);
    crowd.run(9.0);
    assert_eq!(crowd.stuck(), [agent]);
    crowd.entity_mut(guard).remove::<Held>();
    crowd.finish(5.0);
}

#[test]
fn two_hundred_cross_a_circle() {
    let mut crowd = Crowd::on(open_grid(60, 60));
    for index in 0..200 {
        let (middle, out) = (
            Vec2::splat(30.0),
            Vec2::from_angle(index as f32 * TAU / 200.0) * 25.0,
        );
        crowd.spawn(
            (middle + out).extend(0.0),
            (avoiding_agent(), PathRequest::to(middle - out)),
        );
    }
    crowd.finish(45.0);
    crowd.assert_kept_clear();
}

#[test]
fn two_crowds_swap_rooms_through_one_door() {
    let mut crowd = swap_rooms(two_rooms(), 110, avoiding_agent().0);
    let body = Traveller::default().with_radius(RADIUS - 0.01);
    let stalled = Arc::new(AtomicUsize::new(0));
    let count = stalled.clone();
    crowd.add_observer(move |stuck: On<Stuck>| {
        count.fetch_add(usize::from(!stuck.is_queueing), Ordering::Relaxed);
    });
    crowd.finish_watching(70.0, |crowd| {
        let navigator = crowd.nav().navigator(&body);
        for point in crowd
            .positions()
            .into_iter()
            .filter(|point| (point.x - 20.5).abs() < 1.0)
        {
            assert_eq!(
                navigator.line_of_sight(point, point),
                Ok(true),
                "{point} touches the wall"
            );
        }
    });
    crowd.assert_kept_clear();
    let stalled = stalled.load(Ordering::Relaxed);
    assert!(stalled < 5, "{stalled} were stuck and not queueing");
}

#[test]
fn five_hundred_come_to_rest_round_one_point() {
    let mut crowd = Crowd::on(open_grid(60, 40));
    for index in 0..500 {
        crowd.spawn_agent([2 + index / 25, 8 + index % 25], [40, 20], avoiding_agent());
    }
    crowd.finish(40.0);
    crowd.run(6.0);
    let rest = crowd.positions();
    crowd.run(0.5);
    assert_eq!(crowd.positions(), rest);
    crowd.assert_kept_clear();
    assert_eq!(crowd.arrivals().len(), 500);
    let middle = rest.iter().sum::<Vec3>() / 500.0;
    assert!(
        middle.distance(crowd.centre(40, 20)) < 4.0,
        "they are round {middle}"
    );
}

#[test]
fn every_kind_of_agent_gets_through_a_door() {
    let sized = avoiding_agent().0;
    let heavy = sized.with_acceleration(12.0).with_turn_rate(8.0);
    for agent in [
        NavAgent::new(4.0),
        sized.velocity_only(),
        heavy,
        sized.with_radius(0.5),
    ] {
        let mut crowd = swap_rooms(two_rooms(), 22, agent);
        crowd.finish(45.0);
        crowd.assert_kept_clear();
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
        let mut crowd = swap_rooms(grid, 16, avoiding_agent().0);
        crowd.finish(40.0);
        crowd.assert_kept_clear();
    }
}

#[test]
fn large_and_small_make_room_for_each_other() {
    let mut crowd = Crowd::on(two_rooms());
    let giant = crowd.spawn_agent(
        [5, 10],
        [35, 10],
        (NavAgent::new(3.0).with_radius(1.4), Avoidance::default()),
    );
    for index in 0..20 {
        crowd.spawn_agent(
            [30 + index / 5, 8 + index % 5],
            [2, index],
            avoiding_agent(),
        );
    }
    crowd.finish_watching(40.0, |crowd| {
        let is_clear = |point: &Vec3| point.distance(crowd.position(giant)) > (1.4 + RADIUS) * 0.75;
        assert!(crowd.positions()[1..].iter().all(is_clear));
    });
}

#[test]
fn an_agent_with_no_radius_goes_wherever_a_point_can() {
    let mut crowd = Crowd::on(ascii_grid("..#/.#./#..").with_corner_rule(CornerRule::Squeeze));
    let corner = Vec3::new(2.99, 0.01, 0.0);
    let bundle = (
        NavAgent::new(4.0),
        Avoidance::default(),
        PathRequest::to(corner),
    );
    let agent = crowd.spawn(crowd.centre(0, 2), bundle);
    crowd.finish(3.0);
    assert_eq!(crowd.position(agent), corner);
}

#[test]
fn a_long_frame_and_an_empty_one_put_no_one_in_a_wall() {
    let mut crowd = swap_rooms(two_rooms(), 50, avoiding_agent().0);
    for seconds in [5.0, 5.0, 0.0, 5.0, 0.0, 0.3] {
        crowd.set_frame(seconds);
        crowd.update();
    }
    crowd.set_frame(0.1);
    crowd.finish(60.0);
    crowd.assert_kept_clear();
}

#[test]
fn agents_spawned_on_one_point_spread_out() {
    let mut crowd = Crowd::on(open_grid(21, 21));
    for _ in 0..100 {
        crowd.spawn(crowd.centre(10, 10), avoiding_agent());
    }
    crowd.run(6.0);
    let points = crowd.positions();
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
    let mut crowd = Crowd::on(grid.clone());
    let second_map = crowd.add(NavMap(open_grid(9, 5).into()));
    crowd.spawn(grid.cell_centre(upstairs(0, 0)), avoiding_agent());
    crowd.spawn(crowd.centre(0, 0), avoiding_agent());
    crowd.spawn(crowd.centre(0, 0), (avoiding_agent(), OnMap(second_map)));
    let apart = crowd.positions();
    crowd.run(0.5);
    assert_eq!(crowd.positions(), apart);
    for y in 0..5 {
        crowd.spawn(
            crowd.centre(3, y),
            (avoiding_agent(), PathRequest::to(upstairs(3, y))),
        );
        crowd.spawn(
            grid.cell_centre(upstairs(4, y)),
            (avoiding_agent(), PathRequest::to(IVec2::new(4, y))),
        );
    }
    crowd.finish(20.0);
}

#[test]
fn agents_pass_on_a_waypoint_graph_and_keep_near_its_edges() {
    let mut roads = WaypointGraph::new();
    let corners = [Vec3::ZERO, Vec3::X * 12.0, Vec3::new(12.0, 12.0, 3.0)];
    let ids = corners.map(|corner| roads.add(corner).unwrap());
    roads.connect(ids[0], ids[1], 12.0).unwrap();
    roads.connect(ids[1], ids[2], 12.0).unwrap();
    let mut crowd = Crowd::on(roads);
    for _ in 0..5 {
        crowd.spawn(corners[0], (avoiding_agent(), PathRequest::to(ids[2])));
        crowd.spawn(corners[2], (avoiding_agent(), PathRequest::to(ids[0])));
        crowd.run(0.3);
    }
    crowd.finish_watching(20.0, |crowd| {
        for point in crowd.positions() {
            let off = |segment: &[Vec3]| {
                Segment3d::new(segment[0], segment[1])
                    .closest_point(point)
                    .distance(point)
            };
            assert!(
                corners
                    .windows(2)
                    .any(|segment| off(segment) < RADIUS * 3.5),
                "{point} has strayed"
            );
        }
    });
    crowd.assert_kept_clear();
}

#[test]
fn a_crowd_gets_past_an_obstacle_that_keeps_moving() {
    for delay in 0..6 {
        let mut crowd = swap_rooms(two_rooms(), 22, avoiding_agent().0);
        crowd.settings().execution = Execution::Deterministic { delay };
        let cart = crowd.add(NavObstacle::new(Circle::new(1.2)));
        let mut time = 0.0f32;
        crowd.finish_watching(60.0, |crowd| {
            time += 0.01;
            let place = Transform::from_xyz(17.5, 10.0 + time.sin() * 8.0, 0.0);
            crowd.entity_mut(cart).insert(place);
        });
    }
}

#[test]
fn followers_gather_round_their_leader_without_pushing_it() {
    let mut crowd = Crowd::on(open_grid(20, 12));
    let leader = crowd.spawn(crowd.centre(12, 6), avoiding_agent());
    for y in 0..10 {
        crowd.spawn(
            crowd.centre(1, y),
            (avoiding_agent(), PathRequest::follow(leader)),
        );
    }
    crowd.finish(12.0);
    assert!(crowd.position(leader).distance(crowd.centre(12, 6)) < 0.5);
    assert!(
        crowd
            .positions()
            .iter()
            .all(|point| point.distance(crowd.position(leader)) < 3.0)
    );
}

#[test]
fn the_same_requests_give_the_same_crowd() {
    let play = |bystanders: usize| {
        let mut crowd = swap_rooms(two_rooms(), 40, avoiding_agent().0);
        crowd.settings().execution = Execution::Deterministic { delay: 2 };
        // In lockstep, entities that only one peer has must not matter.
        crowd.spawn_batch(vec![Transform::default(); bystanders]);
        let field = crowd.add(FlowField::to(IVec2::new(38, 2)));
        for y in 0..20 {
            crowd.spawn(
                crowd.centre(1, y),
                (avoiding_agent(), PathRequest::along(field)),
            );
        }
        crowd.run(2.0);
        crowd.set_terrain(20, 3, NavTerrain::OPEN);
        crowd.run(4.0);
        crowd.positions()
    };
    assert_eq!(play(0), play(77));
}

#[test]
fn agents_that_stop_avoiding_or_stepping_walk_on_safely() {
    let mut crowd = swap_rooms(two_rooms(), 44, avoiding_agent().0);
    crowd.spawn_agent([18, 0], [22, 0], (NavAgent::new(4.0), Stepping::default()));
    crowd.run(3.1);
    for agent in crowd.agents.clone() {
        crowd.entity_mut(agent).remove::<(Avoidance, Stepping)>();
    }
    crowd.finish(10.0);
}

#[test]
fn the_default_background_searches_serve_a_crowd() {
    let mut crowd = swap_rooms(two_rooms(), 33, avoiding_agent().0);
    crowd.settings().execution = Execution::Background;
    let field = crowd.add(FlowField::to(IVec2::new(38, 2)));
    for y in 0..10 {
        crowd.spawn(
            crowd.centre(1, y),
            (avoiding_agent(), PathRequest::along(field)),
        );
    }
    // Game time runs on while a busy machine keeps the workers waiting.
    crowd.finish(6000.0);
    crowd.assert_kept_clear();
}

#[test]
fn a_new_request_does_not_turn_an_agent_round_on_a_one_way_edge() {
    let mut roads = WaypointGraph::new();
    let ids = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|point| roads.add(point * 20.0).unwrap());
    for index in 0..3 {
        roads
            .connect_one_way(ids[index], ids[(index + 1) % 3], 20.0)
            .unwrap();
    }
    let mut crowd = Crowd::on(roads);
    let agent = crowd.spawn(Vec3::ZERO, (avoiding_agent(), PathRequest::to(ids[1])));
    crowd.run(1.0);
    crowd.entity_mut(agent).insert(PathRequest::to(ids[0]));
    crowd.run(1.0);
    assert!(crowd.position(agent).x > 7.0);
    crowd.finish(18.0);
}

#[test]
fn agents_put_on_the_very_edge_of_a_wall_are_not_pushed_into_it() {
    let mut crowd = Crowd::on(ascii_grid("....../....../######"));
    for index in 0..12 {
        crowd.spawn(
            vec3(1.1 + 0.3 * index as f32, 1.0, 0.0),
            (NavAgent::new(4.0), Avoidance::default()),
        );
    }
    crowd.run(1.0);
    assert!(crowd.positions().iter().all(|point| point.y > 1.0));
}

#[test]
fn a_marker_on_some_agents_changes_nothing() {
    #[derive(Component)]
    struct Selected;

    let play = |is_marked: bool| {
        let mut crowd = swap_rooms(two_rooms(), 60, avoiding_agent().0);
        for second in 0..12 {
            let agent = crowd.agents[second * 7 + 3];
            if is_marked {
                crowd.insert(agent, Selected);
            }
            crowd.run(1.0);
        }
        (crowd.positions(), crowd.arrivals(), crowd.stuck())
    };
    assert_eq!(play(false), play(true));
}
