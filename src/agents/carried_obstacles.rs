//! Obstacles that agents carry, on their own entities or on their descendants.

use bevy::{ecs::entity_disabling::Disabled, prelude::*};

use crate::{requests::PathFollower, world::NavObstacle};

/// The agents that carry obstacles on this tick.
#[derive(Resource, Default)]
pub(super) struct Carriers(pub Vec<Entity>);

/// Tells each agent of its own obstacles, which it would otherwise flee for ever.
pub(super) fn note_carriers(
    obstacles: Query<Entity, (With<NavObstacle>, Or<(With<ChildOf>, With<PathFollower>)>)>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    mut followers: Query<&mut PathFollower, Allow<Disabled>>,
    mut carriers: ResMut<Carriers>,
) {
    for carrier in carriers.0.drain(..) {
        if let Ok(mut follower) = followers.get_mut(carrier) {
            follower.ignored.clear();
            follower.is_giving_way = false;
        }
    }
    for obstacle in &obstacles {
        for carrier in std::iter::once(obstacle).chain(parents.iter_ancestors(obstacle)) {
            if let Ok(mut follower) = followers.get_mut(carrier) {
                if follower.ignored.is_empty() {
                    carriers.0.push(carrier);
                }
                follower.ignored.push(obstacle.into());
            }
        }
    }
}
