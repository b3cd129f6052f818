//! A headless `App`, and the timing of its frames.

use std::{
    thread,
    time::{Duration, Instant},
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_navgraph::prelude::*;

use super::{PathQuality, Result};
use crate::maps::{ByteGrid, Case};

pub const FRAME: Duration = Duration::from_micros(16_667);
/// Requests that are still pending after this long fail the run.
const TIMEOUT: Duration = Duration::from_secs(120);

/// How many requests have ended in `PathFound` or `PathFailed`.
#[derive(Resource, Default)]
pub struct Answered(pub usize);

/// A game with no pathfinding, in which every frame is a sixtieth of a second.
pub fn bare() -> App {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins)
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .init_resource::<Answered>();
    app
}

/// A game with the plugin, its default settings and a map.
pub fn with_map(nav: NavGraph) -> App {
    let mut app = bare();
    app.add_plugins(NavGraphPlugin::default())
        .insert_resource(nav)
        .add_observer(|_: On<PathFound>, mut answered: ResMut<Answered>| answered.0 += 1)
        .add_observer(|_: On<PathFailed>, mut answered: ResMut<Answered>| answered.0 += 1);
    app
}

/// Runs the first frames, in which Bevy builds its schedules.
pub fn start(app: &mut App) {
    app.finish();
    app.cleanup();
    app.update();
    app.update();
}

/// Spawns through `Commands`, one entity at a time, as a game's system would.
pub fn spawn_each(app: &mut App, bundles: impl Iterator<Item = impl Bundle>) -> Vec<Entity> {
    let mut commands = app.world_mut().commands();
    let entities = bundles.map(|bundle| commands.spawn(bundle).id()).collect();
    app.world_mut().flush();
    entities
}

pub fn requests(ends: &[(Place, Place)]) -> impl Iterator<Item = PathRequest> {
    (ends.iter()).map(|&(start, goal)| PathRequest::between(start, goal))
}

/// The seconds that `work` and one update take. It then sleeps for the rest of the frame, as a game
/// would.
pub fn paced_frame(app: &mut App, work: impl FnOnce(&mut App)) -> f64 {
    let began = Instant::now();
    work(app);
    app.update();
    let took = began.elapsed();
    thread::sleep(FRAME.saturating_sub(took));
    took.as_secs_f64()
}

/// Calls `frame` until `count` requests have been answered.
pub fn until_answered(app: &mut App, count: usize, mut frame: impl FnMut(&mut App)) -> Result {
    let began = Instant::now();
    loop {
        let answered = app.world().resource::<Answered>().0;
        if answered >= count {
            return Ok(());
        }
        if began.elapsed() > TIMEOUT {
            return Err(
                format!("{answered} of {count} requests were answered in {TIMEOUT:?}").into(),
            );
        }
        frame(app);
    }
}

/// Validates the path of every request. Those with an entry in `cheapest` must also be optimal.
pub fn check_paths(
    app: &App,
    entities: &[Entity],
    case: &Case<ByteGrid>,
    cheapest: &[Option<u32>],
) -> Result {
    for (index, (&entity, &query)) in entities.iter().zip(&case.queries).enumerate() {
        let entity = app.world().entity(entity);
        let result = match (entity.get::<PathStatus>(), entity.get::<NavPath>()) {
            (Some(PathStatus::Found), Some(path)) => Ok(path.clone()),
            (Some(&PathStatus::Failed(error)), None) => Err(error),
            (status, _) => return Err(format!("request {index} was left as {status:?}").into()),
        };
        match cheapest.get(index) {
            Some(&cost) => {
                PathQuality::default().add_ours(&case.space, query, cost, 1.0, &result)?
            }
            None => PathQuality::check_legal(&case.space, query, &result)?,
        }
    }
    Ok(())
}

/// A request's data without the plugin's hooks and required components, to measure the ECS alone.
#[derive(Component)]
pub struct InertRequest(#[expect(dead_code, reason = "only its size matters")] pub PathRequest);
