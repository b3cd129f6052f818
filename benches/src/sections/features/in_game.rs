//! Features through the ECS: how long a result takes to arrive, and the worst frame until then.

use bevy::prelude::*;
use bevy_navgraph::{prelude::*, requests::Execution};

use super::{Column, Fixture, editing, other_queries, paths::between};
use crate::harness::{Result, app, measure_build};

/// A scene that has not finished in this many seconds fails the run.
const TIMEOUT: f64 = 120.0;
/// The plugin builds no index for a map as small as the first.
const LEAST_INDEXED_SIDE: u32 = 64;

pub struct Game {
    pub app: App,
    is_paced: bool,
    /// Whether the scene ends when a result arrives, so that its duration is a latency.
    ends_on_result: bool,
    /// The seconds of every frame so far, sleep included, and of the longest, sleep excluded.
    elapsed: f64,
    worst: f64,
}

impl Game {
    fn new(execution: Execution) -> Self {
        let mut app = app::bare();
        app.add_plugins(NavGraphPlugin::default());
        app.world_mut().resource_mut::<NavSettings>().execution = execution;
        app::start(&mut app);
        Self {
            app,
            is_paced: execution == Execution::Background,
            ends_on_result: true,
            elapsed: 0.0,
            worst: 0.0,
        }
    }

    /// Inserts a map, in a frame that is not timed.
    pub fn insert_map(&mut self, nav: NavGraph) {
        self.app.insert_resource(nav).update();
    }

    /// Runs frames, each of which begins with `work`, until `is_done`.
    fn run(
        &mut self,
        mut work: impl FnMut(&mut World),
        is_done: impl Fn(&World) -> bool,
    ) -> Result {
        while self.elapsed < TIMEOUT {
            let seconds = if self.is_paced {
                app::paced_frame(&mut self.app, |app| work(app.world_mut()))
            } else {
                let frame = || {
                    work(self.app.world_mut());
                    self.app.update();
                };
                measure_build(frame).1.seconds
            };
            self.worst = self.worst.max(seconds);
            if is_done(self.app.world()) {
                self.elapsed += seconds;
                return Ok(());
            }
            self.elapsed += seconds.max(app::FRAME.as_secs_f64() * f64::from(self.is_paced));
        }
        Err(format!("it was not done in {TIMEOUT} s").into())
    }

    /// Runs this many frames, each of which begins with `work`.
    pub fn play(&mut self, frames: usize, mut work: impl FnMut(&mut World)) -> Result {
        (0..frames).try_for_each(|_| self.run(&mut work, |_| true))?;
        self.ends_on_result = false;
        Ok(())
    }

    pub fn resolve(&mut self, request: PathRequest) -> Result<NavPath> {
        self.resolve_with(request, |_| ())
    }

    fn resolve_with(
        &mut self,
        request: PathRequest,
        work: impl FnMut(&mut World),
    ) -> Result<NavPath> {
        let entity = self.app.world_mut().spawn(request).id();
        let status = |world: &World| world.get::<PathStatus>(entity).copied();
        self.run(work, |world| status(world) != Some(PathStatus::Pending))?;
        let world = self.app.world();
        let path = world.get::<NavPath>(entity).cloned();
        Ok(path.ok_or_else(|| format!("the request was left as {:?}", status(world)))?)
    }
}

/// Plays a scene with worker threads, and then without.
pub fn in_both_modes(
    fixture: &Fixture,
    feature: &'static str,
    mut scene: impl FnMut(&mut Game) -> Result,
) -> Result {
    if !fixture.wants(feature) {
        return Ok(());
    }
    for execution in [Execution::Background, Execution::InFrame] {
        let mut game = Game::new(execution);
        scene(&mut game).map_err(|error| format!("{feature}, {execution:?}: {error}"))?;
        if game.is_paced {
            if game.ends_on_result {
                fixture.record(feature, Column::Answered, game.elapsed);
            }
            fixture.record(feature, Column::Frame, game.worst);
        } else {
            fixture.record(feature, Column::Alone, game.worst);
        }
    }
    Ok(())
}

pub fn time(fixture: &Fixture) -> Result {
    let trip = fixture.trips[0];
    in_both_modes(fixture, editing::FIRST_PATH, |game| {
        game.app.insert_resource(fixture.map.nav());
        game.resolve(between(trip)).map(drop)
    })?;
    if fixture.side >= LEAST_INDEXED_SIDE {
        in_both_modes(fixture, editing::PREPARE, |game| {
            game.app.insert_resource(fixture.map.nav());
            let status = |world: &World| world.resource::<NavGraph>().index_status();
            game.run(|_| (), |world| status(world).progress.is_some())?;
            game.run(|_| (), |world| status(world).progress.is_none())
        })?;
    }
    in_both_modes(fixture, other_queries::FIELD, |game| {
        game.insert_map(fixture.ready.clone());
        let field = game.app.world_mut().spawn(FlowField::to(trip.goal)).id();
        let mut request = PathRequest::along(field);
        request.start = Some(trip.start.into());
        game.resolve(request).map(drop)
    })?;
    in_both_modes(fixture, "5 A* paths, with an edit on every frame", |game| {
        let nav = fixture.map.nav();
        nav.find_path(trip.start, trip.goal, &default())?;
        game.insert_map(nav);
        let mut terrains = [NavTerrain::BLOCKED, NavTerrain::OPEN].into_iter().cycle();
        let mut edit = |world: &mut World| {
            let (mut nav, terrain) = (world.resource_mut::<NavGraph>(), terrains.next());
            nav.set_terrain(
                fixture.sample_cells[0],
                terrain.expect("a cycle has no end"),
            )
            .expect("the cell is on the map");
        };
        // Plain A* is slow enough for edits to arrive while it runs.
        let slowly = crate::sections::search(Algorithm::AStar, 1.0);
        for &trip in fixture.trips.iter().take(5) {
            game.resolve_with(between(trip).with_search(slowly), &mut edit)?;
        }
        Ok(())
    })
}
