//! Paths through `PathRequest`, from the spawn to the event.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::{Result, Trip, timing::Timing};

pub const NAME: &str = "PathRequest";

const REQUESTS: usize = 20_000;
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Resource, Default)]
struct Found(usize);

/// Spawns all the requests at once, and runs frames back to back until each has its path.
pub fn time(nav: NavGraph, trips: &[Trip], tolerance: f64) -> Result<Timing> {
    let mut game = App::new();
    game.add_plugins((MinimalPlugins, NavGraphPlugin::default()))
        .insert_resource(nav)
        .init_resource::<Found>()
        .add_observer(|_: On<PathFound>, mut found: ResMut<Found>| found.0 += 1);
    game.finish();
    game.update();
    game.update();
    let trips = || trips.iter().cycle().take(REQUESTS);
    let began = Instant::now();
    let mut commands = game.world_mut().commands();
    let spawn = |trip: &Trip| {
        commands
            .spawn(PathRequest::between(trip.start, trip.goal))
            .id()
    };
    let requests: Vec<_> = trips().map(spawn).collect();
    game.world_mut().flush();
    while game.world().resource::<Found>().0 < REQUESTS && began.elapsed() < TIMEOUT {
        game.update();
    }
    let each = began.elapsed().as_secs_f64() / REQUESTS as f64;
    for (trip, request) in trips().zip(requests) {
        trip.check(
            game.world().get::<NavPath>(request).map(NavPath::cost),
            tolerance,
        )?;
    }
    Ok(Timing::of(vec![each]))
}
