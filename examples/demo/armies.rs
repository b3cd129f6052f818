//! Units that avoid each other and march along flow fields, or in formation where the player sends
//! them. In a scene with [`Camps`] they replace the wanderers.

use std::time::Duration;

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use bevy_navgraph::prelude::*;

use crate::{scenes::InScene, wanderers::AgentSettings};

/// Where the two armies start. Each marches to the other's camp and back, until the player sends it
/// elsewhere.
#[derive(Component)]
#[require(InScene)]
pub struct Camps(pub [Vec2; 2]);

#[derive(Component)]
pub struct Unit {
    number: usize,
    /// The camp that it last set out for, or `None` once the player has sent it somewhere.
    pub camp: Option<usize>,
}

impl Unit {
    pub fn army(&self) -> usize {
        self.number % 2
    }
}

pub fn plugin(app: &mut App) {
    // Ten thousand paths at once would take seconds to deliver within the default budget.
    app.add_observer(|_: On<Add, Camps>, mut settings: ResMut<NavSettings>| {
        settings.frame_budget = Duration::from_millis(10);
    })
    .add_observer(|_: On<Remove, Camps>, mut settings: ResMut<NavSettings>| {
        settings.frame_budget = NavSettings::default().frame_budget;
    })
    .add_systems(
        Update,
        (
            sync_units.run_if(resource_changed::<AgentSettings>),
            march,
            drop_unused_fields,
        )
            .chain()
            .before(NavSystems::SyncMap)
            .run_if(any_with_component::<Camps>.and_then(resource_exists::<NavGraph>)),
    );
}

fn smoothed(request: PathRequest) -> PathRequest {
    request.with_search(SearchSettings {
        smooth: true,
        ..default()
    })
}

/// Sends `units` to `goal`, along one field.
fn send_to(commands: &mut Commands, units: impl IntoIterator<Item = Entity>, goal: Vec2) {
    let field = commands
        .spawn((InScene, FlowField::to(Goal::at(goal).or_nearest())))
        .id();
    for unit in units {
        (commands.entity(unit)).insert(smoothed(PathRequest::along(field)));
    }
}

/// Sends each of `units` from its position to a place of its own round `goal`.
pub fn send_in_formation(
    commands: &mut Commands,
    navigator: Navigator,
    (units, positions): (Vec<Entity>, Vec<Vec3>),
    goal: Vec2,
) {
    match navigator.formation(&positions, Goal::at(goal).or_nearest()) {
        Ok(places) => {
            for (unit, place) in units.into_iter().zip(places) {
                (commands.entity(unit)).insert(smoothed(PathRequest::to(place).or_nearest()));
            }
        }
        // The player may have walled some in, with no room for a place each.
        Err(_) => send_to(commands, units, goal),
    }
}

/// Spawns, despawns and updates units to match the [`AgentSettings`].
fn sync_units(
    agent_settings: Res<AgentSettings>,
    camps: Single<&Camps>,
    nav: Res<NavGraph>,
    mut units: Query<(Entity, &Unit, &mut NavAgent)>,
    mut commands: Commands,
) {
    let wanted = NavAgent::new(agent_settings.speed).with_radius(agent_settings.radius);
    for (entity, unit, mut agent) in &mut units {
        agent.set_if_neq(wanted);
        if unit.number >= agent_settings.agents {
            commands.entity(entity).despawn();
        }
    }
    let (present, Some(grid)) = (units.count(), nav.grid()) else {
        return;
    };
    for (army, camp) in camps.0.into_iter().enumerate() {
        // A golden-angle spiral, like a sunflower's seeds, fills a disc evenly, however many points
        // it has.
        let seed =
            |index: u16| Vec2::from_angle(f32::from(index) * 2.399_963) * f32::from(index).sqrt();
        let is_open = |&position: &Vec2| {
            grid.cell_at(position).and_then(|cell| grid.terrain(cell)) == Some(NavTerrain::OPEN)
        };
        let positions = (0..u16::MAX)
            .map(|index| camp + seed(index) * 0.52)
            .filter(is_open);
        let starts = (army..agent_settings.agents).step_by(2).zip(positions);
        for (number, position) in starts.filter(|&(number, _)| number >= present) {
            commands.spawn((
                (InScene, Transform::from_translation(position.extend(0.0))),
                (wanted, Avoidance::default(), Facing::default()),
                Unit {
                    number,
                    camp: Some(army),
                },
            ));
        }
    }
}

/// New units set off at once, and the rest when all of their army have arrived.
fn march(
    camps: Single<&Camps>,
    mut units: Query<(Entity, &mut Unit, Option<&PathStatus>)>,
    mut commands: Commands,
) {
    for army in 0..2 {
        let is_under_way = units.iter().any(|(_, unit, status)| {
            unit.army() == army
                && unit.camp.is_some()
                && matches!(status, Some(PathStatus::Found | PathStatus::Pending))
        });
        let mut groups = [Vec::new(), Vec::new()];
        for (entity, mut unit, status) in &mut units {
            let is_ready =
                status.is_none() || status == Some(&PathStatus::Arrived) && !is_under_way;
            if let Some(camp) = unit.camp.filter(|_| unit.army() == army && is_ready) {
                unit.camp = Some(1 - camp);
                groups[1 - camp].push(entity);
            }
        }
        for (group, camp) in groups.into_iter().zip(camps.0) {
            if !group.is_empty() {
                send_to(&mut commands, group, camp);
            }
        }
    }
}

fn drop_unused_fields(
    fields: Query<Entity, With<FlowField>>,
    requests: Query<&PathRequest>,
    mut commands: Commands,
) {
    let used: EntityHashSet = requests
        .iter()
        .filter_map(|request| request.field)
        .collect();
    for field in fields.iter().filter(|field| !used.contains(field)) {
        commands.entity(field).despawn();
    }
}
