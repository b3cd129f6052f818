//! Obstacles that agents carry on their descendants.

use bevy::prelude::*;

use crate::{requests::PathFollower, world::NavObstacle};

/// Tells each agent of an obstacle among its descendants, which it would otherwise flee for ever.
pub(super) fn note_carriers(
    obstacles: Query<Entity, (With<NavObstacle>, With<ChildOf>)>,
    parents: Query<&ChildOf>,
    mut followers: Query<&mut PathFollower>,
    mut carriers: Local<Vec<Entity>>,
) {
    for carrier in carriers.drain(..) {
        if let Ok(mut follower) = followers.get_mut(carrier) {
            follower.carried = None;
        }
    }
    for obstacle in &obstacles {
        let mut ancestors = parents.iter_ancestors(obstacle);
        if let Some(carrier) = ancestors.find(|&ancestor| followers.contains(ancestor))
            && let Ok(mut follower) = followers.get_mut(carrier)
        {
            follower.carried = Some(obstacle);
            carriers.push(carrier);
        }
    }
}
