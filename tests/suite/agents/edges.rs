//! Agents among thin walls, ledges and doors.

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use super::behaviour::movers::{Feature, MOVERS, Mover, STEP};
use crate::support::{
    OnFailure,
    app::{ARRIVED, Game, NavEvent, centre},
    grid_edges::{add_random_fence, crossed_edge},
    rng::{TestRng, for_seeds},
    tiling::{LAYOUTS, Tiling},
};

const WALL: NavTerrain = NavTerrain::BLOCKED;

fn game_on(grid: NavGrid) -> Game {
    let mut game = Game::on(grid).with_physics().single_threaded();
    game.insert_resource(StepClock::every(STEP));
    game
}

fn spawn(game: &mut Game, mover: Mover, start: Vec3, goal: Vec3) -> Entity {
    let agent = mover.spawn(game, start);
    game.insert(agent, PathRequest::to(goal));
    agent
}

/// A square grid with these edges between columns 3 and 4.
fn parted(rows: i32, set: impl Fn(&mut NavGrid, IVec2, IVec2)) -> NavGrid {
    let mut grid = NavGrid::new(uvec2(8, rows as u32)).unwrap();
    (0..rows).for_each(|y| set(&mut grid, ivec2(3, y), ivec2(4, y)));
    grid
}

fn random_fenced_grid(rng: &mut TestRng) -> NavGrid {
    let mut grid = NavGrid::new(uvec2(14, 12))
        .unwrap()
        .with_layout(rng.pick(&LAYOUTS))
        .with_corner_rule(rng.pick(&[CornerRule::Avoid, CornerRule::Cut, CornerRule::Squeeze]))
        .with_neighbourhood(rng.pick(&[
            Neighbourhood::Eight,
            Neighbourhood::Eight,
            Neighbourhood::Four,
        ]));
    if grid.layout() == Layout::Isometric {
        grid = grid.with_cell_extent(vec2(2.0, 1.5));
    }
    for _ in 0..rng.int(2, 9) {
        add_random_fence(&mut grid, rng);
    }
    grid
}

/// Runs a frame, on which none of `agents` may cross a blocked edge.
fn step_safely(game: &mut Game, agents: &[Entity], mover: Mover) {
    let before: Vec<_> = agents.iter().map(|&agent| game.position(agent)).collect();
    game.step();
    for (&agent, before) in agents.iter().zip(before) {
        let (grid, after) = (game.nav().grid().unwrap(), game.position(agent));
        let crossed = crossed_edge(grid, [before, after], mover.top_speed() * game.frame());
        assert_eq!(
            crossed,
            None,
            "from {before} to {after}, by {:?}",
            game.path(agent)
        );
    }
}

#[test]
fn every_kind_of_agent_gets_round_edges_and_crosses_none_that_is_blocked() {
    let mut arrivals = 0;
    for_seeds(150, |rng| {
        let (grid, mover) = (random_fenced_grid(rng), rng.pick(&MOVERS));
        let (tiling, radius) = (
            Tiling::of(&grid),
            rng.pick(&[0.0, 0.0, 0.25, 0.45, 0.7, 1.2]),
        );
        let mut game = game_on(grid.clone());
        game.settings().search.smooth = rng.chance(0.4);
        let smooth = game.settings().search.smooth;
        let [start, goal] =
            [(); 2].map(|()| grid.cell_centre(tiling.cell(rng.index(tiling.count()))));
        let agent = spawn(&mut game, mover, start, goal);
        game.get_mut::<NavAgent>(agent).unwrap().radius = radius;
        let mut edits = rng.pick(&[0, 0, 6]);
        let _note = OnFailure(|| {
            format!(
                "{mover:?} of {radius}, {start} to {goal}, smooth: {smooth}, {:?} {:?} {:?}",
                grid.layout(),
                grid.corner_rule(),
                grid.neighbourhood()
            )
        });
        for _ in 0..1000 {
            if edits > 0 && rng.chance(0.1) {
                edits -= 1;
                add_random_fence(game.nav_mut().grid_mut().unwrap(), rng);
            }
            step_safely(&mut game, &[agent], mover);
            if matches!(
                game.status(agent),
                Some(PathStatus::Arrived | PathStatus::Failed(_))
            ) {
                break;
            }
        }
        let (position, events) = (game.position(agent), game.events(agent));
        assert!(
            !events.contains(&NavEvent::Stuck),
            "at {position} with {:?}",
            game.path(agent)
        );
        if events.contains(&ARRIVED) {
            arrivals += 1;
            return assert!(position.distance(goal) < 1.3);
        }
        let traveller = Traveller::default().with_radius(radius);
        assert_eq!(
            game.nav()
                .navigator(&traveller)
                .is_reachable(position, goal),
            Ok(false),
            "at {position}: {events:?}"
        );
    });
    assert!(arrivals > 70, "only {arrivals} arrived");
}

#[test]
fn a_crowd_pushes_no_one_through_a_fence_or_up_a_ledge() {
    for_seeds(24, |rng| {
        let grid = random_fenced_grid(rng);
        let movers = MOVERS
            .into_iter()
            .filter(|mover| mover.has(Feature::Avoidance) || mover.has(Feature::Stepping));
        let (tiling, mover) = (Tiling::of(&grid), rng.pick(&Vec::from_iter(movers)));
        let mut game = game_on(grid.clone());
        let goals = [(); 2].map(|()| grid.cell_centre(tiling.cell(rng.index(tiling.count()))));
        let starts = tiling.cells().step_by(7).map(|cell| grid.cell_centre(cell));
        let agents: Vec<_> = starts
            .map(|start| spawn(&mut game, mover, start, rng.pick(&goals)))
            .collect();
        let _note = OnFailure(|| format!("{mover:?} on {:?}", grid.layout()));
        for _ in 0..150 {
            step_safely(&mut game, &agents, mover);
        }
    });
}

#[test]
fn agents_on_opposite_sides_of_a_fence_take_no_notice_of_each_other() {
    let trajectory = |has_company: bool| {
        let mut game = game_on(parted(12, |grid, left, right| {
            grid.set_edge(left, right, WALL).unwrap()
        }));
        let mut walk = |x, from, to| {
            let agent = game.spawn_agent(
                NavAgent::new(4.0).with_radius(0.5),
                centre(x, from),
                centre(x, to),
            );
            game.insert(agent, Avoidance::default());
            agent
        };
        let agent = walk(3, 0, 11);
        if has_company {
            walk(4, 11, 0);
            walk(4, 9, 11);
        }
        game.walk(agent)
    };
    assert_eq!(trajectory(true), trajectory(false));
}

#[test]
fn an_idle_agent_is_not_pushed_over_a_ledge() {
    let mut game = game_on(parted(9, |grid, top, foot| {
        grid.set_edge_one_way(foot, top, WALL).unwrap()
    }));
    let body = (NavAgent::new(4.0).with_radius(0.4), Avoidance::default());
    let idle = game.spawn((body, Transform::from_xyz(3.8, 4.5, 0.0))).id();
    let pushers = (2..7).map(|y| {
        let agent = game.spawn_agent(body.0, centre(0, y), vec3(3.7, 4.5, 0.0));
        game.insert(agent, Avoidance::default());
        agent
    });
    let agents: Vec<_> = pushers.chain([idle]).collect();
    game.steps(300);
    assert!(game.position(idle).distance(vec3(3.8, 4.5, 0.0)) > 0.1);
    assert!(agents.iter().all(|&agent| game.position(agent).x < 4.0));
}

#[test]
fn an_obstacle_pushes_no_one_out_of_a_pen() {
    let mut game = game_on(parted(1, |grid, left, right| {
        grid.set_edge(left, right, WALL).unwrap()
    }));
    let agent = game
        .spawn((NavAgent::new(4.0), Transform::from_xyz(3.9, 0.5, 0.0)))
        .id();
    game.spawn((
        NavObstacle::new(Circle::new(0.6)),
        Transform::from_xyz(3.0, 0.5, 0.0),
    ));
    game.steps(64);
    assert_eq!(game.position(agent), centre(1, 0));
}

/// The nearest place with room for it lies beyond an obstacle.
#[test]
fn a_body_with_no_room_does_not_leave_through_an_obstacle() {
    let mut game = Game::from_ascii("..#####../........./..#####..");
    let agent = game
        .spawn((
            NavAgent::new(4.0).with_radius(0.7),
            Transform::from_translation(centre(3, 1)),
        ))
        .id();
    game.nav_mut()
        .place_obstacle(
            1,
            NavShape::from(Circle::new(0.3)).at(vec2(2.5, 1.5)),
            WALL,
            0,
        )
        .unwrap();
    for _ in 0..128 {
        game.step();
        assert!(
            !game.is_wall(game.position(agent)),
            "{}",
            game.position(agent)
        );
    }
}

#[test]
fn it_does_not_arrive_next_to_what_has_been_fenced_off_from_it() {
    for mover in MOVERS {
        let (mut game, bench) = (game_on(NavGrid::new(uvec2(10, 3)).unwrap()), ivec2(8, 1));
        let agent = mover.spawn(&mut game, centre(0, 1));
        game.insert(agent, PathRequest::to(bench).next_to());
        game.run_until(|game| game.position(agent).x > 3.0);
        for y in 0..2 {
            (game.nav_mut().set_edge(ivec2(7, y), ivec2(8, y), WALL)).unwrap();
        }
        game.walk(agent);
        let end = game.position(agent);
        assert!(end.distance(centre(8, 2)) < 0.2, "{mover:?} is at {end}");
    }
}
