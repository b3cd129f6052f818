//! Times what the gizmos and the panel add to a frame with 10,000 walking agents.
//!
//! Nothing is rendered, so these are the costs to the processor alone.

use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    time::TimeUpdateStrategy,
    winit::WinitPlugin,
};
use bevy_egui::{EguiContext, egui};
use bevy_navgraph::{debug::NavInspector, prelude::*};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

const AGENTS: usize = 10_000;
const SIDE: u32 = 512;
const FRAME: Duration = Duration::from_micros(16_667);

/// Each setting is timed for a stretch of frames, in turn, so that all are measured under the same
/// load.
const ROUNDS: usize = 8;
const FRAMES_PER_ROUND: usize = 30;

/// What is on: the gizmos, and the panel.
const SETTINGS: [(&str, [bool; 2]); 3] = [
    ("neither", [false, false]),
    ("gizmos", [true, false]),
    ("gizmos and panel", [true, true]),
];

fn main() -> Result {
    let mut app = game()?;
    (0..FRAMES_PER_ROUND * 4).for_each(|_| _ = frame(&mut app));
    let mut times = SETTINGS.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for ((_, [gizmos, panel]), times) in SETTINGS.into_iter().zip(&mut times) {
            let world = app.world_mut();
            world.resource_mut::<NavInspector>().is_open = panel;
            let mut store = world.resource_mut::<GizmoConfigStore>();
            store.config_mut::<NavGizmos>().0.enabled = gizmos;
            times.extend((0..FRAMES_PER_ROUND).map(|_| frame(&mut app)));
        }
    }

    let mut contexts = app.world_mut().query::<&mut EguiContext>();
    let mut context = contexts.single_mut(app.world_mut())?;
    let is_panel = |layer: &egui::LayerId| layer.order == egui::Order::Middle;
    if !(context.get_mut()).memory(|memory| memory.areas().visible_layer_ids().iter().any(is_panel))
    {
        return Err("the panel was not laid out, so its time means nothing".into());
    }
    for ((name, _), mut times) in SETTINGS.into_iter().zip(times) {
        times.sort();
        let [median, high] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        println!("{name}: median frame {median:.2?}, 99th percentile {high:.2?}");
    }
    Ok(())
}

fn game() -> Result<App> {
    let no_renderer = RenderPlugin {
        render_creation: WgpuSettings {
            backends: None,
            ..default()
        }
        .into(),
        ..default()
    };
    let bevy = DefaultPlugins
        .set(no_renderer)
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>();
    let mut app = App::new();
    app.add_plugins((bevy, NavGraphPlugin::default(), NavInspectorPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));

    let is_pillar = |cell: IVec2| (cell % 16).max_element() < 5;
    let grid = NavGrid::from_fn(UVec2::splat(SIDE), |cell| {
        NavTerrain((!is_pillar(cell)).into())
    })?;
    let open: Vec<_> = grid.cells().filter(|cell| !is_pillar(cell.xy())).collect();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let ends: Vec<_> = open.sample(&mut rng, AGENTS * 2).collect();
    for &[&start, &goal] in ends.as_chunks().0 {
        let place = Transform::from_translation(grid.cell_centre(start));
        app.world_mut()
            .spawn((NavAgent::new(2.0), place, PathRequest::to(goal)));
    }
    app.world_mut().spawn(Camera2d);
    app.insert_resource(NavGraph::from(grid));
    app.finish();
    app.cleanup();
    Ok(app)
}

/// Runs a frame and sleeps out the rest of it, as a game would. Returns how long it ran.
fn frame(app: &mut App) -> Duration {
    let began = Instant::now();
    app.update();
    let took = began.elapsed();
    thread::sleep(FRAME.saturating_sub(took));
    took
}
