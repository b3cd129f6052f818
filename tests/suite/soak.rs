//! Thousands of agents in a world that never rests. `NAVGRAPH_ROUNDS` multiplies its length.

use bevy::prelude::*;
use bevy_navgraph::{agents::AgentMode, prelude::*, requests::Execution};

use crate::support::{
    app::{EXECUTIONS, Game, delayed},
    bustle::Bustle,
    dice::{for_seeds, rounds},
    grid_model::GridModel,
    grid_oracle::{GridOracle, cell_of},
    is_close,
    process::in_processes,
};

const ASKERS: usize = 2000;

fn map_of(game: &Game, asker: Entity) -> &NavGraph {
    let on_map = game.get::<OnMap>(asker);
    on_map.map_or(game.nav(), |on| game.get::<NavMap>(on.0).unwrap())
}

/// Runs a frame, in which nobody who is on open ground may walk off it.
fn step_safely(Bustle { game, askers, .. }: &mut Bustle) {
    let before: Vec<_> = askers.iter().map(|&asker| game.position(asker)).collect();
    game.step();
    for (&asker, before) in askers.iter().zip(before) {
        let (grid, after) = (map_of(game, asker).grid().unwrap(), game.position(asker));
        let terrain = |point| grid.cell_at(point).and_then(|cell| grid.terrain(cell));
        let is_open = |point| terrain(point).is_some_and(|terrain| terrain != NavTerrain::BLOCKED);
        // A line may run along the very edge of a wall. A body that the game moves is a little off its
        // line, and where that touches a corner only its collider keeps it from grazing the wall.
        let is_loose =
            (game.get::<NavAgent>(asker)).is_some_and(|agent| agent.mode == AgentMode::Velocity);
        let touches =
            grid.corner_rule() == CornerRule::Cut || game.entity(asker).contains::<Stepping>();
        let graze = if is_loose && touches { 0.15 } else { 1e-3 };
        let is_outside = [Vec3::ZERO, Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y]
            .iter()
            .any(|nudge| is_open(after + *nudge * graze));
        assert!(
            after.is_finite() && (is_outside || !is_open(before)),
            "{:?} went from {before} to {after} on {:?}, by {:?}",
            game.entity(asker)
                .get_components::<(&NavAgent, Option<&Stepping>, Has<Avoidance>)>(),
            (grid.layout(), grid.corner_rule()),
            game.path(asker)
        );
    }
}

/// Says what is wrong with an entity's answer, if anything is.
fn fault(game: &Game, oracle: &GridOracle, asker: Entity) -> Option<String> {
    let (request, status) = (game.get::<PathRequest>(asker)?, game.status(asker)?);
    let agent = game.get::<NavAgent>(asker);
    let describe = |problem: String| {
        Some(format!(
            "{problem}: {agent:?} at {} with {request:?}, {:?}",
            game.position(asker),
            game.path(asker)
        ))
    };
    if status == PathStatus::Pending {
        return describe("it is pending".into());
    }
    let (nav, goal) = (oracle.model.grid(), request.goal.places()[0]);
    let is_plain = request.search.is_none()
        && request.goal == Goal::at(goal)
        && agent.is_none_or(|agent| agent.radius == 0.0);
    if !is_plain || game.get::<OnMap>(asker).is_some() {
        return None;
    }
    let start = match agent {
        Some(_) => nav.cell_at(game.position(asker)),
        None => request.start.map(cell_of),
    };
    let start = start.filter(|&start| oracle.is_open(start))?;
    let cheapest = game
        .nav()
        .find_path(start, goal, &default())
        .ok()
        .map(|path| path.cost());
    let left = match game.path(asker) {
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
            "{left:?} is left, and the cheapest is {cheapest:?}"
        )),
    }
}

/// Stops the edits and the agents, and waits for the searches to end.
fn rest(bustle: &mut Bustle) {
    bustle.game.settings().search = default();
    bustle.game.set_frame(0.0);
    step_safely(bustle);
    let mut quiet = 0;
    bustle.game.run_until(|game| {
        quiet = if game.stats().in_flight == 0 {
            quiet + 1
        } else {
            0
        };
        quiet > 40
    });
    bustle.game.set_frame(1.0 / 16.0);
}

/// Waits for every answer to be the cheapest.
fn settle(bustle: &mut Bustle) {
    rest(bustle);
    let Bustle { game, askers, .. } = bustle;
    let (model, traveller) = (GridModel::of(game.nav().grid().unwrap().clone()), default());
    let oracle = GridOracle::new(&model, &traveller, None);
    let faults: Vec<_> = askers
        .iter()
        .filter_map(|&asker| fault(game, &oracle, asker))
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
    let mut bustle = Bustle::new(seed, ASKERS, execution);
    bustle.game = bustle.game.unrecorded();
    bustle.game.settings().frame_budget *= 4;
    let mut held = Vec::new();
    for _ in 0..3 * rounds() {
        for _ in 0..30 {
            bustle.stir();
            step_safely(&mut bustle);
            assert!(bustle.game.stats().in_flight < 8 * ASKERS);
        }
        settle(&mut bustle);
        held.extend(memory());
    }
    if let (Some(early), Some(late)) = (held.get(held.len() / 3), held.last()) {
        assert!(
            *late < early + early / 4 + 4096,
            "memory keeps growing: {held:?}"
        );
    }

    // Given time, every agent gets there or knows that it cannot.
    let Bustle { game, askers, .. } = &mut bustle;
    game.set_frame(1.0);
    askers.retain(|&asker| game.entity(asker).contains::<NavAgent>());
    let is_busy = |status| matches!(status, Some(PathStatus::Pending | PathStatus::Found));
    let follows = |game: &Game, asker| {
        game.get::<PathRequest>(asker)
            .is_some_and(|request| request.target.is_some())
    };
    game.run_until(|game| {
        askers
            .iter()
            .all(|&asker| !is_busy(game.status(asker)) || follows(game, asker))
    });
    format!(
        "{} searches, kilobytes held {held:?}",
        game.stats().searches
    )
}

#[test]
fn a_restless_world_does_no_harm() {
    let cases = [
        (1, (1, Execution::InFrame)),
        (3, (2, Execution::Background)),
        (1, (3, delayed(2))),
    ];
    for report in
        in_processes("soak::a_restless_world_does_no_harm", &cases, soak).unwrap_or_default()
    {
        println!("{report}");
    }
}

#[test]
fn agents_that_avoid_step_or_are_moved_by_physics_come_to_no_harm() {
    for_seeds(3, |dice| {
        let mut bustle = Bustle::new(
            dice.int(0, 1 << 30) as u64,
            ASKERS / 4,
            dice.pick(&EXECUTIONS),
        );
        bustle.game = bustle.game.unrecorded().with_physics();
        for _ in 0..90 {
            bustle.stir();
            bustle.mix_gaits();
            step_safely(&mut bustle);
        }
        rest(&mut bustle);
        for &asker in &bustle.askers {
            assert_ne!(bustle.game.status(asker), Some(PathStatus::Pending));
        }
    });
}
