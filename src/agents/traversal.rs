//! Moves that an agent cannot leave half done.

use bevy::prelude::*;

use crate::model::Place;

/// A straight move that an agent finishes before it does anything else. Meanwhile, its paths start
/// from the far end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Traversal {
    pub kind: TraversalKind,
    pub from: TraversalEnd,
    pub to: TraversalEnd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct TraversalEnd {
    pub place: Place,
    pub point: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TraversalKind {
    /// Out of a wall.
    StepOut,
    /// Through a gap of no width, which steering cannot enter.
    Squeeze,
    Link,
    Teleport,
}

impl From<Vec3> for TraversalEnd {
    fn from(point: Vec3) -> Self {
        Self {
            place: point.into(),
            point,
        }
    }
}

impl Traversal {
    pub fn reversed(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            ..self
        }
    }

    pub fn is_link(self) -> bool {
        matches!(self.kind, TraversalKind::Link | TraversalKind::Teleport)
    }
}
