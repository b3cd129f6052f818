//! The same scene without a window, as fast as it will go.

use std::time::Duration;

use bevy::{log::LogPlugin, prelude::*, time::TimeUpdateStrategy};
use bevy_navgraph::{
    prelude::*,
    requests::{Execution, NavStats},
};

use crate::{
    map_info::MapInfo,
    options::Options,
    scenes::{CurrentScene, LoadError},
    wanderers::Arrivals,
};

const TICK: Duration = Duration::from_millis(20);

pub fn add(app: &mut App, assets: AssetPlugin) {
    app.add_plugins((MinimalPlugins, LogPlugin::default(), assets))
        .insert_resource(TimeUpdateStrategy::ManualDuration(TICK))
        .add_systems(Startup, make_deterministic)
        .add_systems(
            Last,
            (
                exit_with_error.run_if(resource_exists::<LoadError>),
                finish.run_if(resource_exists::<MapInfo>),
            ),
        );
}

/// Simulated time would otherwise outrun the searches. It also makes a seed give one result.
fn make_deterministic(mut settings: ResMut<NavSettings>) {
    settings.execution = Execution::Deterministic { delay: 1 };
}

fn exit_with_error(load_error: Res<LoadError>, mut exit: MessageWriter<AppExit>) {
    eprintln!("error: {}", load_error.0);
    exit.write(AppExit::error());
}

fn finish(
    options: Res<Options>,
    current: Res<CurrentScene>,
    arrivals: Res<Arrivals>,
    stats: Res<NavStats>,
    agents: Query<(), With<NavAgent>>,
    mut simulated: Local<Duration>,
    mut exit: MessageWriter<AppExit>,
) {
    *simulated += TICK;
    if simulated.as_secs_f32() >= options.seconds {
        println!(
            "{}: {} agents walked for {:.1} s, and {} arrived. {} searches expanded {} nodes in {:.1?}.",
            current.title,
            agents.count(),
            simulated.as_secs_f32(),
            arrivals.0,
            stats.searches,
            stats.nodes_expanded,
            stats.search_time,
        );
        exit.write(AppExit::Success);
    }
}
