//! Agents that walk from one random goal to the next.

use std::time::Duration;

use bevy::{prelude::*, time::common_conditions::on_timer};
use bevy_navgraph::prelude::*;

use crate::{SeededRng, armies::Camps, map_info::MapInfo, scenes::InScene};

/// How many agents there should be, and their speed and radius. The panel's sliders edit it.
#[derive(Resource, Clone, Copy, PartialEq)]
pub struct AgentSettings {
    pub agents: usize,
    /// In cells a second.
    pub speed: f32,
    /// In cells.
    pub radius: f32,
}

impl AgentSettings {
    pub const MAX_AGENTS: usize = 10_000;
    pub const MAX_SPEED: f32 = 200.0;

    pub const fn new(agents: usize, speed: f32) -> Self {
        Self {
            agents,
            speed,
            radius: 0.0,
        }
    }
}

#[derive(Component)]
pub struct Wanderer {
    /// From 0. The first takes long journeys, which make the best ones to inspect.
    pub number: usize,
    goals_given: usize,
    has_had_path: bool,
}

/// Places that the first wanderer visits in turn, in place of random ones. It starts on the first.
#[derive(Component)]
#[require(InScene)]
pub struct Tour(pub &'static [Vec2]);

/// How many times an agent has reached a goal in this scene.
#[derive(Resource, Default)]
pub struct Arrivals(pub u64);

pub fn plugin(app: &mut App) {
    let retry = retry_failures.run_if(on_timer(Duration::from_millis(250)));
    app.init_resource::<Arrivals>()
        .add_observer(|_: On<Arrived>, mut arrivals: ResMut<Arrivals>| arrivals.0 += 1)
        .add_observer(
            |found: On<PathFound>, mut wanderers: Query<&mut Wanderer>| {
                if let Ok(mut wanderer) = wanderers.get_mut(found.entity) {
                    wanderer.has_had_path = true;
                }
            },
        )
        .add_systems(
            Update,
            (sync_agent_count, apply_speed_and_radius, retry, give_goals)
                .chain()
                .before(NavSystems::SyncMap)
                .run_if(not(any_with_component::<Camps>))
                .run_if(resource_exists::<MapInfo>.and_then(resource_exists::<NavGraph>)),
        );
}

fn tour_stop(tour: &Query<&Tour>, wanderer: usize, turn: usize) -> Option<Vec3> {
    let Tour(stops) = tour.single().ok().filter(|_| wanderer == 0)?;
    Some(stops[turn % stops.len()].extend(0.0))
}

fn sync_agent_count(
    agent_settings: Res<AgentSettings>,
    wanderers: Query<(Entity, &Wanderer)>,
    tour: Query<&Tour>,
    map_info: Res<MapInfo>,
    nav: Res<NavGraph>,
    mut rng: ResMut<SeededRng>,
    mut commands: Commands,
) {
    let present = wanderers.count();
    if present > agent_settings.agents {
        for (entity, _) in wanderers
            .iter()
            .filter(|(_, each)| each.number >= agent_settings.agents)
        {
            commands.entity(entity).despawn();
        }
    }
    for number in present..agent_settings.agents {
        let Some(position) =
            tour_stop(&tour, number, 0).or_else(|| map_info.random_position(&nav, &mut rng))
        else {
            return;
        };
        commands.spawn((
            InScene,
            Name::new(format!("Agent {}", number + 1)),
            Wanderer {
                number,
                goals_given: 0,
                has_had_path: false,
            },
            Transform::from_translation(position),
            NavAgent::new(agent_settings.speed * map_info.cell)
                .with_radius(agent_settings.radius * map_info.cell),
        ));
    }
}

/// Writes only what has changed, so that an agent that was tweaked alone keeps the rest.
fn apply_speed_and_radius(
    agent_settings: Res<AgentSettings>,
    map_info: Res<MapInfo>,
    mut agents: Query<&mut NavAgent, With<Wanderer>>,
    mut applied: Local<Vec2>,
) {
    let (speed, radius) = (
        agent_settings.speed * map_info.cell,
        agent_settings.radius * map_info.cell,
    );
    let before = std::mem::replace(&mut *applied, Vec2::new(speed, radius));
    if speed != before.x {
        agents.iter_mut().for_each(|mut agent| agent.speed = speed);
    }
    if radius != before.y {
        agents
            .iter_mut()
            .for_each(|mut agent| agent.radius = radius);
    }
}

fn give_goals(
    mut idle: Query<(Entity, &mut Wanderer, &Transform), Without<PathRequest>>,
    tour: Query<&Tour>,
    map_info: Res<MapInfo>,
    nav: Res<NavGraph>,
    mut rng: ResMut<SeededRng>,
    mut commands: Commands,
) {
    for (entity, mut wanderer, transform) in &mut idle {
        wanderer.goals_given += 1;
        let candidates = if wanderer.number == 0 { 6 } else { 1 };
        let positions = (0..candidates).filter_map(|_| map_info.random_position(&nav, &mut rng));
        let distance = |position: &Vec3| position.distance(transform.translation);
        let farthest = positions.max_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(goal) = tour_stop(&tour, wanderer.number, wanderer.goals_given).or(farthest) {
            commands.entity(entity).insert(PathRequest::to(goal));
        }
    }
}

/// Drops goals that have no path. An agent that began in an enclosed area, or that a reloaded map
/// has left outside, is also moved.
fn retry_failures(
    mut agents: Query<(Entity, &Wanderer, &PathStatus, &mut Transform)>,
    map_info: Res<MapInfo>,
    nav: Res<NavGraph>,
    mut rng: ResMut<SeededRng>,
    mut commands: Commands,
) {
    for (entity, wanderer, status, mut transform) in &mut agents {
        let PathStatus::Failed(error) = status else {
            continue;
        };
        commands.entity(entity).remove::<PathRequest>();
        if (!wanderer.has_had_path || matches!(error, PathError::StartOutside { .. }))
            && let Some(position) = map_info.random_position(&nav, &mut rng)
        {
            transform.translation = position;
        }
    }
}
