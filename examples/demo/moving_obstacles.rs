//! Dynamic obstacles that slide and turn.

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_navgraph::prelude::*;

use crate::scenes::InScene;

/// Whether the scene's moving obstacles are on the map.
#[derive(Resource)]
pub struct ObstaclesEnabled(pub bool);

#[derive(Component)]
#[require(InScene, Transform)]
pub struct MovingObstacle {
    pub shape: NavShape,
    ends: [Vec2; 2],
    turns: f32,
    period: f32,
}

impl MovingObstacle {
    /// Goes there and back in `period` seconds.
    pub fn sliding(shape: impl Into<NavShape>, from: Vec2, to: Vec2, period: f32) -> Self {
        Self {
            shape: shape.into(),
            ends: [from, to],
            turns: 0.0,
            period,
        }
    }

    /// Turns once in `period` seconds.
    pub fn turning(shape: impl Into<NavShape>, centre: Vec2, period: f32) -> Self {
        Self {
            turns: 1.0,
            ..Self::sliding(shape, centre, centre, period)
        }
    }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(ObstaclesEnabled(true))
        .add_systems(Update, move_obstacles.before(NavSystems::SyncMap));
}

/// Writing the `Transform` is all that it takes: the plugin updates the map, and agents repath.
fn move_obstacles(
    enabled: Res<ObstaclesEnabled>,
    time: Res<Time>,
    mut obstacles: Query<(Entity, &MovingObstacle, &mut Transform, Has<NavObstacle>)>,
    mut commands: Commands,
) {
    for (entity, obstacle, mut transform, is_on) in &mut obstacles {
        let phase = time.elapsed_secs() / obstacle.period * TAU;
        let [from, to] = obstacle.ends;
        transform.translation = from.lerp(to, 0.5 - 0.5 * phase.cos()).extend(0.0);
        transform.rotation = Quat::from_rotation_z(phase * obstacle.turns);
        match (is_on, enabled.0) {
            (false, true) => {
                _ = commands
                    .entity(entity)
                    .insert(NavObstacle::new(obstacle.shape.clone()))
            }
            (true, false) => _ = commands.entity(entity).remove::<NavObstacle>(),
            _ => {}
        }
    }
}
