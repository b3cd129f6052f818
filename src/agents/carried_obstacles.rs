//! Obstacles that agents carry, on their own entities or on their descendants.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{requests::PathFollower, world::NavObstacle};

/// Tells each agent of its own obstacles, which it would otherwise flee for ever.
pub(super) fn note_carriers(
    obstacles: Query<Entity, With<NavObstacle>>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    mut followers: Query<&mut PathFollower, Allow<Disabled>>,
    mut carriers: Local<Vec<Entity>>,
) {
    for carrier in carriers.drain(..) {
        if let Ok(mut follower) = followers.get_mut(carrier) {
            follower.ignored.clear();
        }
    }
    for obstacle in &obstacles {
        for carrier in std::iter::once(obstacle).chain(parents.iter_ancestors(obstacle)) {
            if let Ok(mut follower) = followers.get_mut(carrier) {
                follower.ignored.push(obstacle.into());
                carriers.push(carrier);
            }
        }
    }
}
