//! Requests a second, from the spawn to the event.

use std::{sync::Arc, time::Instant};

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use bevy_navgraph::prelude::*;
use indicatif::HumanCount;

use crate::{
    harness::{
        Bench, Result, Table,
        app::{self, Answered, InertRequest},
        duration, ratio,
    },
    maps::{ByteGrid, Case, Node, catalogue},
    peers::baseline,
};

const REQUESTS: usize = 100_000;
/// How many of them the baseline runs.
const SAMPLE: usize = 500;
const TARGET: f64 = 500.0;

type Found = Option<(Vec<Node>, u32)>;

#[derive(Component)]
struct Searching(Task<Found>);

#[derive(Component)]
struct Searched(Found);

#[derive(EntityEvent)]
struct Done(Entity);

/// The timing of one way to serve the requests.
struct Run {
    requests: usize,
    seconds: f64,
    frames: u64,
}

impl Run {
    /// Times `spawn_requests`, and then frames, back to back, until all of its entities have their
    /// results.
    fn of(
        game: &mut App,
        spawn_requests: impl FnOnce(&mut App) -> Vec<Entity>,
    ) -> Result<(Self, Vec<Entity>)> {
        app::start(game);
        let (began, mut frames) = (Instant::now(), 0);
        let entities = spawn_requests(game);
        app::until_answered(game, entities.len(), |game| {
            game.update();
            frames += 1;
        })?;
        let run = Self {
            requests: entities.len(),
            seconds: began.elapsed().as_secs_f64(),
            frames,
        };
        Ok((run, entities))
    }

    fn each(&self) -> f64 {
        self.seconds / self.requests as f64
    }
}

pub fn run(bench: &Bench) -> Result {
    let case = catalogue::one_game_map(bench, bench.count(REQUESTS))?;
    if !bench.wants(&case.name) {
        return Ok(());
    }
    let (ends, sample) = (case.ends(), bench.count(SAMPLE));
    let note = format!(
        "Random paths on {}, all requested at once, with frames run back to back. Every path is validated, \
        and the first {sample}, which are all that the tasks run, are checked to be optimal. The \
        last row is the most that the ECS allows: the same spawns, inserts and events, with no plugin.",
        case.name
    );
    let columns = [
        "Implementation",
        "Requests",
        "In all",
        "Each",
        "Frames",
        "Speed-up",
        "Target",
    ];
    let mut table = Table::new("Throughput", &columns).with_note(&note);

    bench.set_status("a task for each request");
    let tasks = (!bench.is_profiling()).then(|| a_task_each(&case, sample));
    let (baseline, cheapest): (Option<Run>, _) = tasks.transpose()?.unzip();
    let mut report = |name: &str, run: &Run, target: Option<f64>| {
        let speed_up = baseline.as_ref().map(|tasks| tasks.each() / run.each());
        table.row([
            name.into(),
            HumanCount(run.requests as u64).to_string(),
            duration(run.seconds),
            duration(run.each()),
            HumanCount(run.frames).to_string(),
            speed_up.map(ratio).unwrap_or_default(),
            target.map(ratio).unwrap_or_default(),
        ]);
        if let Some(target) = target {
            bench.speed_target(&format!("Throughput: {name}"), speed_up, target);
        }
    };
    if let Some(tasks) = &baseline {
        report("A task each, calling pathfinding::astar", tasks, None);
    }

    let mut paths = Vec::new();
    for (name, is_prepared) in [
        ("PathRequest, new map", false),
        ("PathRequest, ready", true),
    ] {
        if !bench.wants_row(name) {
            continue;
        }
        bench.set_status(name);
        let nav = case.space.nav();
        if is_prepared {
            nav.prepare();
        }
        let mut game = app::with_map(nav);
        let (run, entities) = Run::of(&mut game, |game| {
            app::spawn_each(game, app::requests(&ends))
        })?;
        report(name, &run, is_prepared.then_some(TARGET));
        if let Some(cheapest) = &cheapest {
            app::check_paths(&game, &entities, &case, cheapest)?;
            let take = |entity: Entity| game.world_mut().entity_mut(entity).take::<NavPath>();
            paths = entities.into_iter().filter_map(take).collect();
        }
    }
    if !paths.is_empty() {
        report("The ECS alone", &ecs_alone(&ends, paths)?, None);
    }
    bench.print(&table);
    Ok(())
}

fn counting_done() -> App {
    let mut game = app::bare();
    game.add_observer(|_: On<Done>, mut answered: ResMut<Answered>| answered.0 += 1);
    game
}

/// What a game would write by hand. Also returns the costs that it found.
fn a_task_each(case: &Case<ByteGrid>, count: usize) -> Result<(Run, Vec<Option<u32>>)> {
    let poll = |mut tasks: Query<(Entity, &mut Searching)>, mut commands: Commands| {
        for (entity, mut task) in &mut tasks {
            if let Some(found) = check_ready(&mut task.0) {
                let mut entity = commands.entity(entity);
                entity
                    .remove::<Searching>()
                    .insert(Searched(found))
                    .trigger(Done);
            }
        }
    };
    let (mut game, map) = (counting_done(), Arc::new(case.space.clone()));
    game.add_systems(Update, poll);
    let (run, entities) = Run::of(&mut game, |game| {
        let tasks = case.queries[..count].iter().map(|&query| {
            let map = map.clone();
            Searching(
                AsyncComputeTaskPool::get().spawn(async move { baseline::astar(&*map, query) }),
            )
        });
        app::spawn_each(game, tasks)
    })?;
    let cost = |entity| Some(game.world().get::<Searched>(entity)?.0.as_ref()?.1);
    Ok((run, entities.into_iter().map(cost).collect()))
}

/// Spawns the requests, and hands each one a path that was made beforehand.
fn ecs_alone(ends: &[(Place, Place)], paths: Vec<NavPath>) -> Result<Run> {
    let (run, _) = Run::of(&mut counting_done(), |game| {
        let requests =
            app::requests(ends).map(|request| (InertRequest(request), PathStatus::Pending));
        let entities = app::spawn_each(game, requests);
        for (&entity, path) in entities.iter().zip(paths) {
            let mut entity = game.world_mut().entity_mut(entity);
            entity.insert((PathStatus::Found, path)).trigger(Done);
        }
        entities
    })?;
    Ok(run)
}
