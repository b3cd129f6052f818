//! Thousands of agents in a world that keeps changing. `NAVGRAPH_ROUNDS` multiplies its length.

use bevy::prelude::*;
use bevy_navgraph::{agents::AgentMode, prelude::*, requests::Execution};

use crate::support::{
    app::{Game, delayed},
    grid_edges::{crossed_edge, side_between},
    grid_model::GridModel,
    grid_oracle::{GridOracle, cell_of},
    is_close,
    outline::distance_between,
    process::in_processes,
    rng::{for_seeds, rounds},
    simulation::Simulation,
    tiling::{Tiling, block, shifted},
};

const REQUESTERS: usize = 2000;

fn map_of(game: &Game, requester: Entity) -> &NavGraph {
    let on_map = game.get::<OnMap>(requester);
    on_map.map_or(game.nav(), |on| game.get::<NavMap>(on.0).unwrap())
}

/// How far a body of less than three quarters of a cell in radius overlaps the walls, in cells.
fn overlap(grid: &NavGrid, point: Vec3, radius: f32) -> f64 {
    let tiling = Tiling::of(grid);
    let (unit, floor) = tiling.unit(point);
    let own = tiling.cell_under(unit, floor);
    let walls = block(1).map(|by| shifted(own, by)).filter(|&cell| {
        grid.terrain(cell)
            .is_none_or(|terrain| terrain == NavTerrain::BLOCKED)
    });
    let gaps = walls.map(|wall| distance_between(&tiling.corners(wall, 1.0), &[unit]));
    f64::from(radius) / tiling.scale() - gaps.fold(1.0, f64::min)
}

/// Whether a body overlaps a blocked edge, or has no node to set off from. Its way out may brush a wall.
fn has_no_room(nav: &NavGraph, point: Vec3, radius: f32) -> bool {
    let (grid, traveller) = (
        nav.grid().unwrap(),
        Traveller::default().with_radius(radius),
    );
    let stay = nav
        .navigator(&traveller)
        .find_path(point, point, &default());
    let tiling = Tiling::of(grid);
    let unit = tiling.unit(point).0;
    matches!(stay, Err(PathError::StartBlocked(_)))
        || grid.edges().any(|(from, to, terrain)| {
            let gap = distance_between(&side_between(&tiling, from, to), &[unit]);
            terrain == NavTerrain::BLOCKED && gap < f64::from(radius) / tiling.scale()
        })
}

/// Runs a frame, in which nobody who is on open ground may walk off it or across a blocked edge, and no
/// body that walks its path exactly may come to overlap a wall.
fn step_safely(
    Simulation {
        game, requesters, ..
    }: &mut Simulation,
) {
    let before: Vec<_> = requesters
        .iter()
        .map(|&requester| game.position(requester))
        .collect();
    game.step();
    for (&requester, before) in requesters.iter().zip(before) {
        let (grid, after) = (
            map_of(game, requester).grid().unwrap(),
            game.position(requester),
        );
        let terrain = |point| grid.cell_at(point).and_then(|cell| grid.terrain(cell));
        let is_open = |point| terrain(point).is_some_and(|terrain| terrain != NavTerrain::BLOCKED);
        // A line may run along the very edge of a wall. A body that the game moves is a little off its
        // line, and where that touches a corner only its collider keeps it from grazing the wall.
        let is_physics_body = (game.get::<NavAgent>(requester))
            .is_some_and(|agent| agent.mode == AgentMode::Velocity);
        let exact = (game.get::<NavAgent>(requester)).filter(|agent| {
            let entity = game.entity(requester);
            **agent == NavAgent::new(agent.speed).with_radius(agent.radius)
                && !entity.contains::<Stepping>()
                && !entity.contains::<Avoidance>()
        });
        if let Some(agent) = exact.filter(|agent| agent.radius > 0.0 && before != after) {
            let [was, is] = [before, after].map(|point| overlap(grid, point, agent.radius));
            assert!(
                was > 0.0
                    || is < 0.01
                    || has_no_room(map_of(game, requester), before, agent.radius),
                "{agent:?} went from {before} to {after}, {is} into a wall of {:?}, by {:?}",
                grid.layout(),
                game.path(requester)
            );
        }
        if let Some(agent) = game.get::<NavAgent>(requester) {
            let is_on_link =
                |end| grid.cell_centre(end).distance(after) <= agent.speed * game.frame() + 1.0;
            // A stepping agent jumps to a free node when it loses its own.
            let may_jump = game.entity(requester).contains::<Stepping>() && !is_physics_body
                || grid
                    .links()
                    .any(|(_, link)| is_on_link(link.from) || is_on_link(link.to));
            let crossed = crossed_edge(grid, [before, after], agent.speed * game.frame());
            assert!(
                crossed.is_none() || may_jump || !is_open(before),
                "{:?} went from {before} to {after} across {crossed:?} on {:?}, by {:?}",
                game.entity(requester)
                    .get_components::<(&NavAgent, Option<&Stepping>, Has<Avoidance>)>(),
                (grid.layout(), grid.corner_rule()),
                game.path(requester)
            );
        }
        let touches =
            grid.corner_rule() == CornerRule::Cut || game.entity(requester).contains::<Stepping>();
        let tolerance = if is_physics_body && touches {
            0.15
        } else {
            1e-3
        };
        let is_outside = [Vec3::ZERO, Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y]
            .iter()
            .any(|nudge| is_open(after + *nudge * tolerance));
        assert!(
            after.is_finite() && (is_outside || !is_open(before)),
            "{:?} went from {before} to {after} on {:?}, by {:?}",
            game.entity(requester)
                .get_components::<(&NavAgent, Option<&Stepping>, Has<Avoidance>)>(),
            (grid.layout(), grid.corner_rule()),
            game.path(requester)
        );
    }
}

/// Says what is wrong with an entity's result, if anything is.
fn path_error(game: &Game, oracle: &GridOracle, requester: Entity) -> Option<String> {
    let (request, status) = (game.get::<PathRequest>(requester)?, game.status(requester)?);
    let agent = game.get::<NavAgent>(requester);
    let describe = |problem: String| {
        Some(format!(
            "{problem}: {agent:?} at {} with {request:?}, {:?}",
            game.position(requester),
            game.path(requester)
        ))
    };
    if status == PathStatus::Pending {
        return describe("it is pending".into());
    }
    let (nav, goal) = (oracle.model.grid(), request.goal.places()[0]);
    let is_plain = request.search.is_none()
        && request.goal == Goal::at(goal)
        && agent.is_none_or(|agent| agent.radius == 0.0);
    if !is_plain || game.get::<OnMap>(requester).is_some() {
        return None;
    }
    let start = match agent {
        Some(_) => nav.cell_at(game.position(requester)),
        None => request.start.map(cell_of),
    };
    let start = start.filter(|&start| oracle.is_open(start))?;
    let cheapest = game
        .nav()
        .find_path(start, goal, &default())
        .ok()
        .map(|path| path.cost());
    let left = match game.path(requester) {
        Some(path) if agent.is_some() && path.links().count() == 0 => {
            let cells: Vec<_> = path.cells().collect();
            let ahead = &cells[cells.iter().rposition(|&cell| cell == start)?..];
            let step =
                |&[from, to]: &[GridCell; 2]| Some(oracle.steps(from).find(|step| step.0 == to)?.1);
            Some(ahead.array_windows().map(step).sum::<Option<f64>>()? as f32)
        }
        Some(_) if agent.is_some() => return None,
        path => path.map(NavPath::cost),
    };
    match (left, cheapest) {
        (None, None) => None,
        (Some(left), Some(cheapest)) if is_close(left, cheapest) => None,
        _ => describe(format!(
            "{left:?} is left, and the cheapest is {cheapest:?} under {:?}, or {:?} with no index, by {:?}",
            nav.corner_rule(),
            game.nav()
                .navigator(&default())
                .deterministic(true)
                .find_path(game.position(requester), goal, &default())
                .map(|path| path.cost()),
            game.nav()
                .find_path(start, goal, &default())
                .map(|path| path.points().to_vec())
        )),
    }
}

/// Stops the edits and the agents, and waits for the searches to end.
fn finish_searches(simulation: &mut Simulation) {
    simulation.game.settings().search = default();
    simulation.game.set_frame(0.0);
    step_safely(simulation);
    let (mut quiet, mut searches) = (0, 0);
    simulation.game.run_until(|game| {
        // A search may begin and end within one frame.
        let stats = game.stats();
        let is_busy = stats.in_flight + stats.awaiting_validation > 0 || stats.searches != searches;
        searches = stats.searches;
        quiet = if is_busy { 0 } else { quiet + 1 };
        quiet > 40
    });
    simulation.game.set_frame(1.0 / 16.0);
}

/// Waits for the searches to end, and asserts that every path is the cheapest.
fn assert_paths_become_optimal(simulation: &mut Simulation) {
    finish_searches(simulation);
    let Simulation {
        game, requesters, ..
    } = simulation;
    let (model, traveller) = (GridModel::of(game.nav().grid().unwrap().clone()), default());
    let oracle = GridOracle::new(&model, &traveller, None);
    let faults: Vec<_> = requesters
        .iter()
        .filter_map(|&requester| path_error(game, &oracle, requester))
        .collect();
    assert!(
        faults.is_empty(),
        "{} faults, such as {}",
        faults.len(),
        faults[0]
    );
}

/// The memory that the process holds, in kilobytes, where the system tells.
fn memory() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"))?;
    line.split_whitespace().next()?.parse().ok()
}

fn soak(&(seed, execution): &(u64, Execution)) -> String {
    let mut simulation = Simulation::new(seed, REQUESTERS, execution);
    simulation.game = simulation.game.unrecorded();
    simulation.game.settings().frame_budget *= 4;
    let mut held = Vec::new();
    for _ in 0..3 * rounds() {
        for _ in 0..30 {
            simulation.change_at_random();
            step_safely(&mut simulation);
            assert!(simulation.game.stats().in_flight < 8 * REQUESTERS);
        }
        assert_paths_become_optimal(&mut simulation);
        held.extend(memory());
    }
    if let (Some(early), Some(late)) = (held.get(held.len() / 3), held.last()) {
        assert!(
            *late < early + early / 4 + 4096,
            "memory keeps growing: {held:?}"
        );
    }

    // Given time, every agent gets there or knows that it cannot.
    let Simulation {
        game, requesters, ..
    } = &mut simulation;
    game.set_frame(1.0);
    requesters.retain(|&requester| game.entity(requester).contains::<NavAgent>());
    let is_busy = |status| matches!(status, Some(PathStatus::Pending | PathStatus::Found));
    let follows = |game: &Game, requester| {
        game.get::<PathRequest>(requester)
            .is_some_and(|request| request.target.is_some())
    };
    game.run_until(|game| {
        requesters
            .iter()
            .all(|&requester| !is_busy(game.status(requester)) || follows(game, requester))
    });
    format!(
        "{} searches, kilobytes held {held:?}",
        game.stats().searches
    )
}

#[test]
fn constant_change_leaks_no_memory_and_leaves_every_path_optimal() {
    let cases = [
        (1, (1, Execution::InFrame)),
        (3, (2, Execution::Background)),
        (1, (3, delayed(2))),
    ];
    for report in in_processes(
        "soak::constant_change_leaks_no_memory_and_leaves_every_path_optimal",
        &cases,
        soak,
    )
    .unwrap_or_default()
    {
        println!("{report}");
    }
}

#[test]
fn constant_change_puts_no_avoiding_stepping_or_physics_agent_in_a_wall() {
    for_seeds(4, |rng| {
        let mut simulation = Simulation::new(
            rng.int(0, 1 << 30) as u64,
            REQUESTERS / 4,
            delayed(rng.pick(&[0, 3, 8])),
        );
        simulation.game = simulation.game.unrecorded().with_physics();
        for _ in 0..90 {
            simulation.change_at_random();
            simulation.vary_movement();
            step_safely(&mut simulation);
        }
        finish_searches(&mut simulation);
        for &requester in &simulation.requesters {
            assert_ne!(simulation.game.status(requester), Some(PathStatus::Pending));
        }
    });
}

#[test]
fn paths_stay_safe_and_become_optimal_when_results_are_slow_to_come() {
    for_seeds(2, |rng| {
        let seed = rng.int(0, 1 << 30) as u64;
        let mut simulation = Simulation::new(seed, REQUESTERS / 2, delayed(8));
        simulation.game = simulation.game.unrecorded();
        for _ in 0..45 {
            simulation.change_at_random();
            step_safely(&mut simulation);
        }
        assert_paths_become_optimal(&mut simulation);
    });
}
