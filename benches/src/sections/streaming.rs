//! What loading a chunk, sliding the window and moving the origin add to a frame of a busy game.

use std::time::Instant;

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_navgraph::prelude::*;
use rand::RngExt;

use crate::{
    harness::{Bench, Result, Table, app, duration},
    maps::{ByteGrid, generate, queries, seeded},
};

const WINDOW: i32 = 512;
const CHUNK: i32 = 32;
const AGENTS: usize = 1000;
const OBSTACLES: usize = 100;
const EDITS: usize = 15;
/// The frames from one edit to the next, in which what it has set off is done.
const FRAMES: usize = 12;

const NOTE: &str = "A window of 512×512 cells on ruins among rocks, with 1,000 agents under way and 100 obstacles. \
    Call is the game's own edit. Added is what its frame takes beyond the three before it, call included, and \
    Later is the most that one of the next eight does. Each frame is the median of 15 edits, \
    with every system on the main thread.";

#[derive(Clone, Copy)]
enum Edit {
    /// A chunk that was solid gets its terrain, cell by cell.
    Fill,
    Slide,
    Move,
}

type Equip = fn(&mut EntityWorldMut, Entity);

pub fn run(bench: &Bench) -> Result {
    let crowds: [(&str, Equip); 4] = [
        ("exact", |_, _| {}),
        ("avoiding", |agent, _| {
            _ = agent.insert(Avoidance::default())
        }),
        ("stepping", |agent, _| _ = agent.insert(Stepping::default())),
        ("along a field", |agent, field| {
            _ = agent.insert(PathRequest::along(field))
        }),
    ];
    let edits = [
        ("Fill a 32×32 chunk", Edit::Fill),
        ("Slide by 32 columns", Edit::Slide),
        ("Move the origin", Edit::Move),
    ];
    let headings = ["Edit", "Agents", "Frame before", "Call", "Added", "Later"];
    let mut table = Table::new("Worlds that stream", &headings).with_note(NOTE);
    let world = generate::ruins(WINDOW as u32);
    for (edit_name, edit) in edits {
        for (crowd, equip) in crowds {
            let name = format!("{edit_name}, {crowd}");
            if bench.wants(&name) {
                bench.set_status(&name);
                let figures = play(&world, edit, equip)?.map(|seconds| duration(seconds.max(0.0)));
                table.row([edit_name.into(), crowd.into()].into_iter().chain(figures));
            }
        }
    }
    bench.print(&table);
    Ok(())
}

/// The cells of the chunk that the edit with this number fills.
fn chunk(number: usize) -> impl Iterator<Item = IVec2> {
    let corner = ivec2(number as i32, 1) * CHUNK;
    (0..CHUNK * CHUNK).map(move |at| corner + ivec2(at % CHUNK, at / CHUNK))
}

impl Edit {
    fn make(self, nav: &mut NavGraph, world: &ByteGrid, number: usize) -> Result {
        let terrain = |cell: IVec2| NavTerrain((world.cost_at(cell & (WINDOW - 1)) > 0).into());
        match self {
            Self::Fill => {
                chunk(number).try_for_each(|cell| nav.set_terrain(cell, terrain(cell)))?
            }
            Self::Slide => {
                let first = IVec2::X * CHUNK * (1 - number as i32 % 2);
                nav.set_cells(first, UVec2::splat(WINDOW as u32), |cell| {
                    terrain(cell.xy())
                })?;
            }
            Self::Move => nav.set_origin(Vec3::X * 0.001 * (number + 1) as f32)?,
        }
        Ok(())
    }
}

fn set_up(world: &ByteGrid, equip: Equip) -> Result<App> {
    let mut nav = world.nav();
    for cell in (0..EDITS).flat_map(chunk) {
        nav.set_terrain(cell, NavTerrain::BLOCKED)?;
    }
    let mut app = app::with_map(nav);
    // Handing systems to other threads takes longer, and varies more, than what is measured.
    app.edit_schedule(Update, |schedule| {
        _ = schedule.set_executor(SingleThreadedExecutor::new())
    });
    app::start(&mut app);
    let (component, mut random) = (queries::largest_component(world), seeded(33));
    let middle = IRect::new(3 * CHUNK, 3 * CHUNK, WINDOW - 3 * CHUNK, WINDOW - 3 * CHUNK);
    let mut any_point = || loop {
        let cell = world.cell(component[random.random_range(..component.len())]);
        if middle.contains(cell) {
            return (cell.as_vec2() + 0.5).extend(0.0);
        }
    };
    let game = app.world_mut();
    for _ in 0..OBSTACLES {
        game.spawn((
            NavObstacle::new(Circle::new(0.3)),
            Transform::from_translation(any_point()),
        ));
    }
    let field = game.spawn(FlowField::to(any_point())).id();
    for _ in 0..AGENTS {
        let (start, request) = (
            Transform::from_translation(any_point()),
            PathRequest::to(any_point()),
        );
        equip(&mut game.spawn((start, NavAgent::new(4.0), request)), field);
    }
    app::until_answered(&mut app, AGENTS, |app| _ = app::paced_frame(app, |_| ()))?;
    Ok(app)
}

/// The figures of one row, in seconds.
fn play(world: &ByteGrid, edit: Edit, equip: Equip) -> Result<[f64; 4]> {
    let mut app = set_up(world, equip)?;
    let (mut calls, mut samples) = (Vec::new(), Vec::new());
    for number in 0..EDITS {
        let (mut call, mut outcome) = (0.0, Ok(()));
        let frames: [f64; FRAMES] = std::array::from_fn(|frame| {
            app::paced_frame(&mut app, |app| {
                if frame == 3 {
                    let began = Instant::now();
                    outcome = edit.make(&mut app.world_mut().resource_mut(), world, number);
                    call = began.elapsed().as_secs_f64();
                }
            })
        });
        outcome?;
        calls.push(call);
        samples.push(frames);
    }
    let frames: [f64; FRAMES] =
        std::array::from_fn(|frame| median(samples.iter().map(|frames| frames[frame]).collect()));
    let before = median(frames[..3].to_vec());
    let later = frames[4..].iter().copied().fold(0.0, f64::max);
    Ok([before, median(calls), frames[3] - before, later - before])
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
