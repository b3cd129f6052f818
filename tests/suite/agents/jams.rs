//! Agents that are in each other's way in doors, corners and dead ends get free.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::support::{
    app::{ARRIVED, FRAME, Game, NavEvent, ascii_grid, centre},
    physics::{BODY, Motor, collide, drive},
    rng::for_seeds,
};

#[derive(Clone, Copy, Debug)]
enum Body {
    /// The plugin moves it, and it has `Avoidance` and this radius.
    Soft(f32),
    /// Physics moves it, and stops it at any contact.
    Solid,
}

/// Two of these cannot squeeze past each other in a corridor one cell wide.
const WIDE_BODIES: [Body; 2] = [Body::Soft(0.45), Body::Solid];

/// An agent for each start and goal.
fn on_trips(body: Body, rows: &str, trips: &[[IVec2; 2]]) -> (Game, Vec<Entity>) {
    let mut game = Game::from_ascii(rows);
    game.app.add_systems(PostUpdate, (drive, collide).chain());
    let mut game = game.single_threaded();
    let send = |&[start, goal]: &[IVec2; 2]| {
        let (walker, start) = (
            NavAgent::new(4.0).with_radius(BODY),
            centre(start.x, start.y),
        );
        let agent = game.spawn_agent(walker, start, goal);
        match body {
            Body::Soft(radius) => {
                game.insert(agent, (walker.with_radius(radius), Avoidance::default()))
            }
            Body::Solid => game.insert(agent, (walker.velocity_only(), Motor::new(1.0))),
        }
        agent
    };
    let agents = trips.iter().map(send).collect();
    (game, agents)
}

#[track_caller]
fn assert_all_arrive(game: &mut Game, agents: &[Entity]) {
    game.steps((20.0 / FRAME) as usize);
    for &agent in agents {
        let position = game.position(agent);
        assert_eq!(
            game.status(agent),
            Some(PathStatus::Arrived),
            "at {position}"
        );
    }
}

#[test]
fn solid_bodies_get_past_each_other() {
    let head_on = [[ivec2(0, 1), ivec2(8, 1)], [ivec2(8, 1), ivec2(0, 1)]];
    let through_a_door =
        [0, 2, 4].map(|y| [[ivec2(0, y), ivec2(8, 4 - y)], [ivec2(8, y), ivec2(0, y)]]);
    for (rows, trips) in [
        ("........./........./.........", &head_on[..]),
        (
            "....#..../....#..../........./....#..../....#....",
            through_a_door.as_flattened(),
        ),
    ] {
        let (mut game, agents) = on_trips(Body::Solid, rows, trips);
        assert_all_arrive(&mut game, &agents);
        for agent in agents {
            assert_eq!(game.get::<Avoidance>(agent), None);
        }
    }
}

#[test]
fn a_body_that_nothing_holds_back_is_not_given_avoidance() {
    let (mut game, agents) = on_trips(
        Body::Solid,
        "........./########./.........",
        &[[ivec2(0, 2), ivec2(0, 0)]],
    );
    assert!(game.walk(agents[0]).len() as f32 * FRAME > 3.0);
    assert_eq!(game.get::<Avoidance>(agents[0]), None);
}

#[test]
fn a_body_that_cannot_move_triggers_stuck() {
    let mut game = Game::from_ascii("....");
    let agent = game.spawn_agent(
        NavAgent::new(5.0).velocity_only(),
        centre(0, 0),
        ivec2(3, 0),
    );
    game.steps((6.0 / FRAME) as usize);
    assert_eq!(game.events(agent), [NavEvent::Found, NavEvent::Stuck]);
}

const DEAD_END: &str = ".........../.........../.......####/.........../.......####";

#[test]
fn an_agent_gets_out_of_a_dead_end_past_one_who_has_less_far_to_go() {
    for body in WIDE_BODIES {
        let trips = [[ivec2(10, 1), ivec2(0, 4)], [ivec2(7, 1), ivec2(10, 1)]];
        let (mut game, agents) = on_trips(body, DEAD_END, &trips);
        assert_all_arrive(&mut game, &agents);
        // The other must back out and wait, which may take longer than its patience.
        assert!(
            !game.events(agents[0]).contains(&NavEvent::Stuck),
            "{body:?}"
        );
        for agent in agents {
            let events = game.events(agent);
            assert_eq!(events.last(), Some(&ARRIVED));
        }
    }
}

#[test]
fn a_goal_under_an_idle_agent_with_nowhere_to_go_is_reached_as_nearly_as_can_be() {
    for body in WIDE_BODIES {
        let trips = [[ivec2(10, 1); 2], [ivec2(5, 1), ivec2(10, 1)]];
        let (mut game, agents) = on_trips(body, DEAD_END, &trips);
        game.insert(agents[0], Avoidance::default());
        assert_all_arrive(&mut game, &agents);
        assert!(game.position(agents[1]).x > 9.5, "{body:?}");
    }
}

#[test]
fn two_that_cannot_pass_each_trigger_stuck_and_then_stop_repeating_it() {
    let trips = [[ivec2(0, 0), ivec2(7, 0)], [ivec2(7, 0), ivec2(0, 0)]];
    let (mut game, agents) = on_trips(WIDE_BODIES[0], "........", &trips);
    game.steps((40.0 / FRAME) as usize);
    for agent in agents {
        // One may be pushed back before it has its turn at coming nearer.
        let events = game.events(agent);
        assert!(
            matches!(
                events,
                [NavEvent::Found, NavEvent::Stuck]
                    | [NavEvent::Found, NavEvent::Stuck, NavEvent::Stuck]
            ),
            "{events:?}"
        );
    }
}

const MAZE: &str = "......#.......#.#./\
                      ......#.#####.#.#./\
                      ........#...#...../\
                      ......#.#.#.#...../\
                      ###.###.###.#...../\
                      ................../\
                      .#....#..##.#...../\
                      .#....#.....#.....";

#[test]
fn random_trips_among_doors_corners_and_dead_ends_never_deadlock() {
    let grid = ascii_grid(MAZE);
    let is_open = |&cell: &GridCell| grid.terrain(cell) == Some(NavTerrain::OPEN);
    let open: Vec<_> = grid.cells().filter(is_open).map(GridCell::xy).collect();
    for_seeds(8, |rng| {
        let mut free = open.clone();
        let trips = [(); 8].map(|()| [free.swap_remove(rng.index(free.len())), rng.pick(&open)]);
        let body = rng.pick(&[Body::Soft(0.3), Body::Soft(0.35), Body::Solid]);
        let (mut game, agents) = on_trips(body, MAZE, &trips);
        let mut taken = vec![0.0; agents.len()];
        for _ in 0..(100.0 / FRAME) as usize {
            game.step();
            for (&agent, seconds) in agents.iter().zip(&mut taken) {
                *seconds += FRAME;
                assert!(
                    *seconds < 60.0,
                    "{body:?} is locked at {}",
                    game.position(agent)
                );
                if game.status(agent) == Some(PathStatus::Arrived) {
                    game.insert(agent, PathRequest::to(rng.pick(&open)));
                    *seconds = 0.0;
                }
            }
        }
    });
}
