//! What an entity is told about its request.

use bevy::prelude::*;

use crate::model::PathError;

/// The entity has a new `NavPath`.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathFound {
    /// Who asked.
    pub entity: Entity,
    /// Whether this request already had a route, which the map or one of its ends has outdated.
    pub is_replan: bool,
}

/// The entity's request has no answer. It fires once for each kind of error; the request stands, and
/// is tried again when the map changes.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathFailed {
    /// Who asked.
    pub entity: Entity,
    /// Why.
    pub error: PathError,
}
