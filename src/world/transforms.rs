//! Where an entity is now.

use bevy::{
    ecs::{entity_disabling::Disabled, system::SystemParam},
    math::Affine3A,
    prelude::*,
};

type Placed = (&'static Transform, Option<&'static ChildOf>);

/// Reads world positions from `Transform`s, since `GlobalTransform` is stale on the frame that an
/// entity is spawned or moved. Unlike Bevy's `TransformHelper`, it allows a parent with no `Transform`.
#[derive(SystemParam)]
pub(crate) struct WorldTransforms<'w, 's> {
    entities: Query<'w, 's, Placed>,
    /// Disabling an entity neither disables nor moves its children.
    ancestors: Query<'w, 's, Placed, Allow<Disabled>>,
}

impl WorldTransforms<'_, '_> {
    /// From the space of an entity with this parent to the world.
    pub fn frame(&self, parent: Option<&ChildOf>) -> Affine3A {
        let ancestor = |link: Option<&ChildOf>| self.ancestors.get(link?.parent()).ok();
        let ancestors = std::iter::successors(ancestor(parent), |&(_, parent)| ancestor(parent));
        ancestors.fold(Affine3A::IDENTITY, |inner, (outer, _)| {
            outer.compute_affine() * inner
        })
    }

    pub fn position(&self, entity: Entity) -> Option<Vec3> {
        let (transform, parent) = self.entities.get(entity).ok()?;
        Some(match parent {
            Some(_) => self.frame(parent).transform_point3(transform.translation),
            None => transform.translation,
        })
    }
}
