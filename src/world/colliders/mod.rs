//! Obstacles that take their shapes from Avian's colliders.

mod shapes;

use avian2d::{parry::shape::SharedShape, prelude::Collider};
use bevy::{
    ecs::{entity_disabling::Disabled, schedule::InternedScheduleLabel},
    prelude::*,
};

use super::{NavObstacle, OnMap, stamp_obstacles};
use crate::{NavSystems, model::NavTerrain};

/// Makes the entity's Avian `Collider` its obstacle, on any kind of map. It follows the collider's shape and the
/// entity's `Transform`.
///
/// The plugin gives the entity a [`NavObstacle`]. A collider of several parts, such as a compound or a polyline,
/// gets a child entity with one for each part.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, PartialEq)]
#[require(Transform, Outlined)]
#[doc(alias = "avian", alias = "physics")]
#[non_exhaustive]
pub struct ColliderObstacle {
    /// The terrain that it stamps: a wall by default.
    pub terrain: NavTerrain,
}

impl Default for ColliderObstacle {
    fn default() -> Self {
        Self {
            terrain: NavTerrain::BLOCKED,
        }
    }
}

impl ColliderObstacle {
    /// Stamps a terrain instead, as a sensor over mud would.
    pub fn with_terrain(mut self, terrain: NavTerrain) -> Self {
        self.terrain = terrain;
        self
    }
}

/// What has been made of an entity's collider.
#[derive(Component, Default)]
struct Outlined {
    /// The shape, the terrain and the map. Avian marks a collider as changed whenever it is scaled.
    source: Option<(SharedShape, NavTerrain, Option<Entity>)>,
    /// Whether the entity itself has been given a `NavObstacle`.
    is_whole: bool,
}

/// Marks a child that stands for one part of its parent's collider, so that it is known after a scene has loaded.
#[derive(Component, Clone, Default, Reflect)]
#[reflect(Component, Default)]
struct ColliderPart;

pub(super) fn build(app: &mut App, schedule: InternedScheduleLabel) {
    app.register_type::<ColliderObstacle>()
        .register_type::<ColliderPart>()
        .add_systems(
            schedule,
            outline_colliders
                .before(stamp_obstacles)
                .in_set(NavSystems::SyncMap),
        );
}

fn outline_colliders(
    mut entities: Query<(
        Entity,
        Option<(&Collider, &ColliderObstacle)>,
        Option<&OnMap>,
        &mut Outlined,
    )>,
    children: Query<&Children>,
    parts: Query<(), (With<ColliderPart>, Allow<Disabled>)>,
    mut commands: Commands,
) {
    for (entity, wanted, on_map, mut outlined) in &mut entities {
        let source = wanted
            .map(|(collider, obstacle)| (collider.shape(), obstacle.terrain, OnMap::key(on_map)));
        let identity = |(shape, terrain, map): (&SharedShape, _, _)| {
            (std::sync::Arc::as_ptr(&shape.0).cast::<()>(), terrain, map)
        };
        let last = outlined
            .source
            .as_ref()
            .map(|(shape, terrain, map)| (shape, *terrain, *map));
        if source.map(identity) == last.map(identity) {
            continue;
        }
        outlined.source = source.map(|(shape, terrain, map)| (shape.clone(), terrain, map));
        if std::mem::take(&mut outlined.is_whole) {
            commands.entity(entity).try_remove::<NavObstacle>();
        }
        for &child in children.get(entity).into_iter().flatten() {
            if parts.contains(child) {
                commands.entity(child).try_despawn();
            }
        }
        let Some((shape, terrain, _)) = source else {
            continue;
        };
        let shapes = shapes::outlines(shape);
        let is_whole = shapes.len() == 1;
        outlined.is_whole = is_whole;
        for shape in shapes {
            let mut part = match is_whole {
                true => commands.entity(entity),
                false => commands.spawn((ColliderPart, ChildOf(entity))),
            };
            part.try_insert(NavObstacle::new(shape).with_terrain(terrain));
            if let Some(&on_map) = on_map.filter(|_| !is_whole) {
                part.try_insert(on_map);
            }
        }
    }
}
