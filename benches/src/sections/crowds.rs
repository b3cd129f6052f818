//! A step of a crowd: avoiding agents beside `landmass`, and agents that keep one to a cell.

use std::{collections::HashSet, time::Instant};

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::{
    harness::{Bench, Result, Table, app, duration, ratio},
    maps::crowd_scenario::{CrowdScenario, RADIUS, SPEED},
    peers::navmesh::Landmass,
};

const CROWD: usize = 10_000;
const STEPPERS: usize = 1000;
/// The warm-up steps, in which agents begin to meet each other, and the timed steps.
const STEPS: [usize; 2] = [60, 40];

pub fn run(bench: &Bench) -> Result {
    let note = "Each agent crosses 20 to 30 cells in its own direction. Ours is the median of a whole \
        `App::update` on all cores; landmass has one thread and no ECS. Progress is how much nearer \
        their goals the agents got, as a share of what their speed allows.";
    let columns = [
        "Scene",
        "Implementation",
        "Step",
        "An agent",
        "Speed-up",
        "Progress",
    ];
    let mut table = Table::new("Crowds", &columns).with_note(note);
    for (name, cells_each, has_pillars) in [
        ("open ground", 4.0, false),
        ("pillars", 4.0, true),
        ("packed", 1.5, false),
    ] {
        let mut scenario = CrowdScenario::new(CROWD, cells_each, has_pillars);
        for (map, is_mesh) in [("", false), (" on a mesh", true)] {
            let name = format!("10,000 avoiding{map}, {name}");
            scenario.is_mesh = is_mesh;
            if bench.wants(&name) {
                compare_with_landmass(bench, &mut table, &name, &scenario)?;
            }
        }
    }
    if bench.wants("growth") {
        let mut each = Vec::new();
        for (name, agents) in [("growth, 1,000", 1000), ("growth, 100,000", 100_000)] {
            bench.set_status(name);
            let run = run_avoidance(bench, &CrowdScenario::new(agents, 4.0, true))?;
            table.row(run.row(name, "bevy_navgraph", None));
            each.push(run.seconds / agents as f64);
        }
        let (measure, growth) = (
            "An avoiding agent's cost among 100,000, over 1,000",
            each[1] / each[0],
        );
        bench.target(measure, ratio(growth), ratio(1.5), growth <= 1.5);
    }
    let name = "1,000 one to a cell";
    if bench.wants(name) {
        bench.set_status(name);
        let run = run_stepping(&CrowdScenario::new(STEPPERS, 4.0, true))?;
        table.row(run.row(name, "bevy_navgraph", None));
        bench.target(
            name,
            duration(run.seconds),
            duration(1e-3),
            run.seconds < 1e-3,
        );
    }
    bench.print(&table);
    Ok(())
}

fn compare_with_landmass(
    bench: &Bench,
    table: &mut Table,
    name: &str,
    scenario: &CrowdScenario,
) -> Result {
    bench.set_status(name);
    let peer = bench.wants_peers().then(|| {
        let step = |peer: &mut Landmass| peer.step(app::FRAME.as_secs_f32());
        let steps = STEPS.map(|steps| bench.count(steps));
        Run::of(
            scenario,
            steps,
            stride(),
            &mut Landmass::new(scenario),
            step,
            Landmass::positions,
        )
    });
    let ours = run_avoidance(bench, scenario)?;
    let speed_up = peer.as_ref().map(|peer| peer.seconds / ours.seconds);
    if let Some(peer) = peer {
        table.row(peer.row(name, "landmass", None));
    }
    table.row(ours.row(name, "bevy_navgraph", speed_up));
    bench.speed_target(&format!("{name}, beside landmass"), speed_up, 6.0);
    bench.target(
        name,
        duration(ours.seconds),
        duration(8e-3),
        ours.seconds <= 8e-3,
    );
    Ok(())
}

/// How far an agent moves in one frame at full speed.
fn stride() -> f32 {
    SPEED * app::FRAME.as_secs_f32()
}

struct Run {
    /// The time of the median step.
    seconds: f64,
    progress: f32,
    ends: Vec<Vec2>,
}

impl Run {
    fn of<S>(
        scenario: &CrowdScenario,
        [untimed, timed]: [usize; 2],
        stride: f32,
        subject: &mut S,
        mut step: impl FnMut(&mut S),
        positions: impl Fn(&S) -> Vec<Vec2>,
    ) -> Self {
        let left = |positions: &[Vec2]| {
            let pairs = positions.iter().zip(&scenario.trips);
            pairs
                .map(|(at, [_, goal])| f64::from(at.distance(*goal)))
                .sum::<f64>()
        };
        (0..untimed).for_each(|_| step(subject));
        let before = left(&positions(subject));
        let time = |_| {
            let began = Instant::now();
            step(subject);
            began.elapsed().as_secs_f64()
        };
        let mut seconds: Vec<_> = (0..timed).map(time).collect();
        seconds.sort_by(f64::total_cmp);
        let ends = positions(subject);
        Self {
            seconds: seconds[timed / 2],
            progress: (before - left(&ends)) as f32 / ((ends.len() * timed) as f32 * stride),
            ends,
        }
    }

    fn row(&self, scene: &str, implementation: &str, speed_up: Option<f64>) -> [String; 6] {
        [
            scene.into(),
            implementation.into(),
            duration(self.seconds),
            duration(self.seconds / self.ends.len() as f64),
            speed_up.map(ratio).unwrap_or_default(),
            format!("{:.0}%", self.progress * 100.0),
        ]
    }
}

/// Gives every agent a path while virtual time is paused, and then runs the steps.
fn simulate(
    scenario: &CrowdScenario,
    movement: impl Bundle + Copy,
    steps: [usize; 2],
    stride: f32,
    step: impl FnMut(&mut App),
) -> Result<Run> {
    let mut game = app::with_map(scenario.nav());
    game.insert_resource(StepClock::manual());
    app::start(&mut game);
    let agents = scenario.trips.iter().map(|&[start, goal]| {
        let agent = NavAgent::new(SPEED).with_radius(RADIUS);
        (
            agent,
            movement,
            Transform::from_translation(start.extend(0.0)),
            PathRequest::to(goal),
        )
    });
    let agents = app::spawn_each(&mut game, agents);
    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    app::until_answered(&mut game, agents.len(), App::update)?;
    game.world_mut().resource_mut::<Time<Virtual>>().unpause();
    let run = Run::of(scenario, steps, stride, &mut game, step, |game| {
        let transforms = agents
            .iter()
            .filter_map(|&it| game.world().get::<Transform>(it));
        transforms.map(|at| at.translation.xy()).collect()
    });
    match run
        .ends
        .iter()
        .find(|at| !scenario.is_open(at.floor().as_ivec2()))
    {
        Some(at) => Err(format!("an agent is in a wall, at {at}").into()),
        None => Ok(run),
    }
}

fn run_avoidance(bench: &Bench, scenario: &CrowdScenario) -> Result<Run> {
    let steps = STEPS.map(|steps| bench.count(steps));
    simulate(scenario, Avoidance::default(), steps, stride(), App::update)
}

fn run_stepping(scenario: &CrowdScenario) -> Result<Run> {
    // Few enough steps that no agent arrives.
    let run = simulate(scenario, Stepping::default(), [2, 11], 1.0, |game| {
        game.world_mut().resource_mut::<StepClock>().step();
        game.update();
    })?;
    let cells: HashSet<_> = run.ends.iter().map(|at| at.as_ivec2()).collect();
    match cells.len() == run.ends.len() {
        true => Ok(run),
        false => Err("two agents share a cell".into()),
    }
}
