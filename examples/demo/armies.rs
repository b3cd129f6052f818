//! Units that avoid each other and march along flow fields. They stand in for the wanderers.

use std::time::Duration;

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use bevy_navgraph::prelude::*;

use crate::{scenes::InScene, wanderers::Cast};

/// Where the two armies start. Each marches to the other's camp and back, until it is given an order.
#[derive(Component)]
#[require(InScene)]
pub struct Camps(pub [Vec2; 2]);

#[derive(Component)]
pub struct Unit {
    number: usize,
    /// The camp that it last set out for, while it has had no order from the player.
    pub camp: Option<usize>,
}

impl Unit {
    pub fn army(&self) -> usize {
        self.number % 2
    }
}

pub fn plugin(app: &mut App) {
    // Ten thousand orders at once would take seconds to deliver within the default budget.
    app.add_observer(|_: On<Add, Camps>, mut settings: ResMut<NavSettings>| {
        settings.frame_budget = Duration::from_millis(10);
    })
    .add_observer(|_: On<Remove, Camps>, mut settings: ResMut<NavSettings>| {
        settings.frame_budget = NavSettings::default().frame_budget;
    })
    .add_systems(
        Update,
        (
            muster.run_if(resource_changed::<Cast>),
            march,
            drop_unused_fields,
        )
            .chain()
            .before(NavSystems::SyncMap)
            .run_if(any_with_component::<Camps>.and_then(resource_exists::<NavGraph>)),
    );
}

/// Sends `units` to `goal`, along one field.
pub fn order(commands: &mut Commands, units: impl IntoIterator<Item = Entity>, goal: Vec2) {
    let field = commands
        .spawn((InScene, FlowField::to(Goal::at(goal).or_nearest())))
        .id();
    let straightened = SearchSettings {
        smooth: true,
        ..default()
    };
    for unit in units {
        (commands.entity(unit)).insert(PathRequest::along(field).with_search(straightened));
    }
}

fn muster(
    cast: Res<Cast>,
    camps: Single<&Camps>,
    nav: Res<NavGraph>,
    mut units: Query<(Entity, &Unit, &mut NavAgent)>,
    mut commands: Commands,
) {
    let build = NavAgent::new(cast.speed).with_radius(cast.radius);
    for (entity, unit, mut agent) in &mut units {
        agent.set_if_neq(build);
        if unit.number >= cast.agents {
            commands.entity(entity).despawn();
        }
    }
    let (present, Some(grid)) = (units.count(), nav.grid()) else {
        return;
    };
    for (army, camp) in camps.0.into_iter().enumerate() {
        // A sunflower's seeds fill a disc evenly, however many there are.
        let seed =
            |index: u16| Vec2::from_angle(f32::from(index) * 2.399_963) * f32::from(index).sqrt();
        let is_open = |&spot: &Vec2| {
            grid.cell_at(spot).and_then(|cell| grid.terrain(cell)) == Some(NavTerrain::OPEN)
        };
        let spots = (0..u16::MAX)
            .map(|index| camp + seed(index) * 0.52)
            .filter(is_open);
        let recruits = (army..cast.agents).step_by(2).zip(spots);
        for (number, spot) in recruits.filter(|&(number, _)| number >= present) {
            commands.spawn((
                (InScene, Transform::from_translation(spot.extend(0.0))),
                (build, Avoidance::default(), Facing::default()),
                Unit {
                    number,
                    camp: Some(army),
                },
            ));
        }
    }
}

/// Recruits set off at once, and the rest when all of their army have arrived.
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
        let mut columns = [Vec::new(), Vec::new()];
        for (entity, mut unit, status) in &mut units {
            let is_ready =
                status.is_none() || status == Some(&PathStatus::Arrived) && !is_under_way;
            if let Some(camp) = unit.camp.filter(|_| unit.army() == army && is_ready) {
                unit.camp = Some(1 - camp);
                columns[1 - camp].push(entity);
            }
        }
        for (column, camp) in columns.into_iter().zip(camps.0) {
            if !column.is_empty() {
                order(&mut commands, column, camp);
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
