//! Agents with `Stepping` never share a cell or pass through each other, and still arrive.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_navgraph::{
    agents::{Held, LinkReached},
    prelude::*,
    requests::Execution,
};

use crate::support::{
    app::ascii_grid,
    crowd::{Crowd, open_grid},
};

fn stepping_agent() -> (NavAgent, Stepping) {
    (NavAgent::new(4.0), Stepping::default())
}

fn manually_stepped(map: impl Into<NavGraph>) -> Crowd {
    let mut crowd = Crowd::on(map);
    crowd.app.insert_resource(StepClock::manual());
    crowd
}

fn step(crowd: &mut Crowd) {
    crowd.resource_mut::<StepClock>().step();
}

/// Steps until all have arrived, and checks every step.
#[track_caller]
fn step_until_arrived(crowd: &mut Crowd, most_steps: u32) {
    crowd.update();
    let mut before = crowd.positions();
    step(crowd);
    crowd.finish_watching(most_steps as f32 / 60.0, |crowd| {
        let after = crowd.positions();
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
        step(crowd);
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
        let mut crowd = manually_stepped(grid);
        for index in 0..100 {
            let (left, y) = (11 - index / 10, 2 + index % 10);
            crowd.spawn_agent([left, y], [30 - left, y], stepping_agent());
            crowd.spawn_agent([30 - left, y], [left, y], stepping_agent());
        }
        step_until_arrived(&mut crowd, 600);
    }
}

#[test]
fn a_dead_end_is_cleared_by_backing_out() {
    let mut crowd = manually_stepped(ascii_grid("#.#####/......./#.#####"));
    crowd.spawn_agent([3, 1], [6, 1], stepping_agent());
    crowd.spawn(crowd.centre(5, 1), stepping_agent());
    crowd.spawn(crowd.centre(6, 1), stepping_agent());
    step_until_arrived(&mut crowd, 40);
    assert_eq!(crowd.position(crowd.agents[0]), crowd.centre(6, 1));
}

#[test]
fn two_pass_in_a_corridor_with_one_alcove() {
    let mut crowd = manually_stepped(ascii_grid("##.######/........."));
    crowd.spawn_agent([0, 0], [8, 0], stepping_agent());
    crowd.spawn_agent([8, 0], [0, 0], stepping_agent());
    step_until_arrived(&mut crowd, 40);
}

#[test]
fn two_that_cannot_pass_trigger_stuck() {
    let mut crowd = manually_stepped(open_grid(4, 1));
    crowd.spawn_agent([0, 0], [3, 0], stepping_agent());
    crowd.spawn_agent([3, 0], [0, 0], stepping_agent());
    for _ in 0..40 {
        step(&mut crowd);
        crowd.update();
    }
    assert_eq!(crowd.stuck().len(), 2);
}

#[test]
fn those_of_higher_priority_are_gone_round() {
    let mut crowd = manually_stepped(open_grid(7, 5).with_neighbourhood(Neighbourhood::Four));
    for y in 1..4 {
        crowd.spawn(
            crowd.centre(3, y),
            (NavAgent::new(4.0), Stepping::default().with_priority(1)),
        );
    }
    let guards = crowd.positions();
    crowd.spawn_agent([0, 2], [6, 2], stepping_agent());
    step_until_arrived(&mut crowd, 16);
    assert_eq!(crowd.positions()[..3], guards);
}

#[test]
fn agents_spawned_on_one_cell_spread_out_and_gather_round_one_goal() {
    let mut crowd = manually_stepped(open_grid(30, 15));
    for _ in 0..60 {
        crowd.spawn_agent([4, 7], [22, 7], stepping_agent());
    }
    step_until_arrived(&mut crowd, 80);
    assert!(
        crowd
            .positions()
            .iter()
            .all(|point| point.distance(crowd.centre(22, 7)) < 9.0)
    );
}

#[test]
fn a_heap_of_any_size_spreads_over_the_nearest_cells_on_its_side_of_a_wall() {
    for (count, heap_width) in [(18_000, 1), (3000, 12)] {
        let terrain = |cell: GridCell| NavTerrain((cell.x != 130).into());
        let mut crowd =
            manually_stepped(NavGrid::from_floors(uvec2(200, 200), 1, terrain).unwrap());
        for index in 0..count {
            let (x, y) = (index % heap_width, index / heap_width % heap_width);
            crowd.spawn(crowd.centre(100 + x, 100 + y), stepping_agent());
        }
        crowd.step();
        let cells: HashSet<_> = crowd
            .positions()
            .iter()
            .map(|at| at.xy().as_ivec2())
            .collect();
        assert_eq!(cells.len(), count as usize);
        let reach = count.isqrt() * 3 / 4 + heap_width;
        for cell in cells {
            assert!(
                cell.x < 130 && cell.chebyshev_distance(IVec2::splat(100)) <= reach as u32,
                "{cell}"
            );
        }
    }
}

#[test]
fn a_step_waits_for_paths_and_nothing_moves_without_one() {
    let mut crowd = manually_stepped(open_grid(9, 2));
    crowd.settings().execution = Execution::Deterministic { delay: 5 };
    let quick = crowd.spawn_agent([0, 0], [8, 0], stepping_agent());
    let slow = crowd.spawn_agent(
        [0, 1],
        [8, 1],
        (NavAgent::new(4.0), Stepping::default().with_rest(1)),
    );
    (0..4).for_each(|_| step(&mut crowd));
    crowd.run(1.0);
    assert_eq!(crowd.position(quick), crowd.centre(4, 0));
    assert_eq!(
        crowd.get::<Stepping>(slow).place(),
        Some(IVec2::new(2, 1).into())
    );
    assert!(crowd.resource::<StepClock>().is_at_rest());
}

#[test]
fn on_a_timer_agents_slide_from_cell_to_cell() {
    for agent in [NavAgent::new(6.0), NavAgent::new(6.0).velocity_only()] {
        let mut crowd = Crowd::on(open_grid(9, 1));
        let agent = crowd.spawn_agent([0, 0], [8, 0], (agent, Stepping::default()));
        let mut last = 0.5;
        crowd.finish_watching(2.5, |crowd| {
            let x = crowd.position(agent).x;
            assert!((-1e-4..0.14).contains(&(x - last)), "from {last} to {x}");
            last = x;
        });
        assert!(last > 8.2);
    }
}

#[test]
fn walls_that_land_and_moves_by_the_game_keep_one_to_a_cell() {
    let mut crowd = manually_stepped(open_grid(8, 3));
    let walker = crowd.spawn_agent([0, 1], [7, 1], stepping_agent());
    let (walled_in, moved) = (
        crowd.spawn(crowd.centre(4, 1), stepping_agent()),
        crowd.spawn(crowd.centre(6, 0), stepping_agent()),
    );
    crowd.update();
    crowd.set_terrain(4, 1, NavTerrain::BLOCKED);
    let onto_walker = Transform::from_translation(crowd.position(walker));
    crowd.entity_mut(moved).insert(onto_walker);
    step_until_arrived(&mut crowd, 15);
    assert_ne!(crowd.position(walled_in), crowd.centre(4, 1));
}

#[test]
fn a_link_is_one_step() {
    let mut grid = NavGrid::from_floors(UVec2::new(4, 3), 2, |_| NavTerrain::OPEN).unwrap();
    let upstairs = |x, y| GridCell::new(x, y, 1);
    grid.add_link(NavLink::new(IVec2::new(3, 1), upstairs(3, 1), 1.0))
        .unwrap();
    let mut crowd = manually_stepped(grid.clone());
    for y in 0..3 {
        crowd.spawn(
            crowd.centre(0, y),
            (stepping_agent(), PathRequest::to(upstairs(0, y))),
        );
        crowd.spawn(
            grid.cell_centre(upstairs(0, y)),
            (stepping_agent(), PathRequest::to(IVec2::new(0, y))),
        );
    }
    step_until_arrived(&mut crowd, 40);
}

#[test]
fn agents_take_one_waypoint_each() {
    let mut roads = WaypointGraph::new();
    let points = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Y];
    let ids = points.map(|point| roads.add(point).unwrap());
    for &tip in &ids[1..] {
        roads.connect(ids[0], tip, 1.0).unwrap();
    }
    let mut crowd = manually_stepped(roads);
    crowd.spawn(points[1], (stepping_agent(), PathRequest::to(ids[2])));
    crowd.spawn(points[2], (stepping_agent(), PathRequest::to(ids[1])));
    step_until_arrived(&mut crowd, 15);
}

#[test]
fn one_that_physics_moves_turns_back_from_a_cell_that_is_walled_ahead_of_it() {
    let mut crowd = manually_stepped(open_grid(4, 1));
    let agent = (NavAgent::new(1.0).velocity_only(), Stepping::default());
    let agent = crowd.spawn_agent([0, 0], [3, 0], agent);
    step(&mut crowd);
    crowd.run(0.3);
    assert!(crowd.position(agent).x > 0.7);
    crowd.set_terrain(1, 0, NavTerrain::BLOCKED);
    crowd.run(1.0);
    assert_eq!(
        crowd.get::<Stepping>(agent).place(),
        Some(IVec2::ZERO.into())
    );
}

#[test]
fn those_that_physics_moves_find_room_round_a_corner() {
    let mut crowd = manually_stepped(ascii_grid("..../###./...."));
    let agent = (NavAgent::new(4.0).velocity_only(), Stepping::default());
    for _ in 0..9 {
        crowd.spawn(crowd.centre(0, 0), agent);
    }
    crowd.run(1.0);
    for &agent in &crowd.agents {
        let cell = crowd.nav().grid().unwrap().cell_at(crowd.position(agent));
        assert_eq!(crowd.get::<Stepping>(agent).place(), cell.map(Place::from));
    }
}

#[test]
fn neither_markers_nor_bystanders_change_a_game() {
    #[derive(Component)]
    struct Selected;
    #[derive(Resource, Default)]
    struct Arrivals(Vec<Entity>);

    let play = |marked: usize, bystanders: usize| {
        let mut crowd = manually_stepped(open_grid(40, 20));
        crowd.init_resource::<Arrivals>();
        crowd.add_observer(|on: On<Arrived>, mut arrivals: ResMut<Arrivals>| {
            arrivals.0.push(on.entity)
        });
        crowd.spawn_batch(vec![Transform::default(); bystanders]);
        for index in 0..400 {
            let (x, y) = (index / 20, index % 20);
            let x = if x < 10 { x } else { x + 20 };
            crowd.spawn_agent([x, y], [39 - x, y], stepping_agent());
        }
        for frame in 0..90 {
            step(&mut crowd);
            crowd.update();
            for index in (0..marked).filter(|_| frame == 1) {
                let agent = crowd.agents[index * 37];
                crowd.insert(agent, Selected);
            }
        }
        let arrivals = crowd.resource::<Arrivals>().0.iter();
        let order = arrivals.map(|agent| crowd.agents.iter().position(|each| each == agent));
        (crowd.positions(), Vec::from_iter(order))
    };
    let plain = play(0, 0);
    assert!(plain.1.len() > 100);
    assert!(plain == play(10, 0) && plain == play(0, 77));
}

#[test]
fn a_body_that_is_held_back_triggers_stuck_and_one_that_is_slow_does_not() {
    for (is_pinned, speed) in [(true, 4.0), (false, 0.2)] {
        let mut crowd = Crowd::on(open_grid(4, 1));
        let body = (NavAgent::new(speed).velocity_only(), Stepping::default());
        let body = crowd.spawn_agent([0, 0], [3, 0], body);
        let start = crowd.position(body);
        for _ in 0..400 {
            crowd.update();
            if is_pinned {
                crowd.set_position(body, start);
            }
        }
        assert_eq!(crowd.stuck().len(), usize::from(is_pinned));
    }
}

#[test]
fn the_game_may_take_over_a_step_across_a_link() {
    for agent in [NavAgent::new(8.0), NavAgent::new(8.0).velocity_only()] {
        for teleports in [false, true] {
            let mut grid = ascii_grid("..##..");
            let mut link = NavLink::new(ivec2(1, 0), ivec2(4, 0), 1.0);
            link.teleports = teleports;
            grid.add_link(link).unwrap();
            let mut crowd = Crowd::on(grid);
            crowd.add_observer(|on: On<LinkReached>, mut commands: Commands| {
                commands.entity(on.entity).insert(Held);
            });
            let agent = crowd.spawn_agent([0, 0], [5, 0], (agent, Stepping::default()));
            crowd.run(2.0);
            assert_eq!(crowd.position(agent), crowd.centre(1, 0));
            let exit = crowd.centre(4, 0);
            crowd.set_position(agent, exit);
            crowd.entity_mut(agent).remove::<Held>();
            crowd.finish_watching(2.0, |crowd| assert!(crowd.position(agent).x >= exit.x));
        }
    }
}
