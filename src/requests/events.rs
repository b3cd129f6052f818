//! The events that tell an entity about its request.

use bevy::prelude::*;

use crate::model::PathError;

/// The entity has a new `NavPath`.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathFound {
    /// The entity with the request.
    pub entity: Entity,
    /// Whether this request already had a path, which a change of the map or of an end has outdated.
    #[doc(alias = "is_repath")]
    pub is_replan: bool,
}

/// The entity's request has no path. It fires once for each kind of error; the request remains, and
/// is tried again when the map changes.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathFailed {
    /// The entity with the request.
    pub entity: Entity,
    /// Why there is no path.
    pub error: PathError,
}
