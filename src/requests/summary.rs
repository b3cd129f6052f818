//! The few bytes of a request that are read on every frame.

use bevy::prelude::*;

/// When a request must next be collected, if nothing happens to it before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Due {
    /// It has never been collected. It can wait for a frame that has time.
    #[default]
    New,
    /// It needs a search and nothing else, so it too can wait.
    Search,
    /// On every tick.
    Now,
    /// When its turn comes for an optional repath.
    Recheck,
    Never,
}

/// All that tells whether a request needs attention. Its `RequestState` is many times the size, so
/// reading that instead would make requests at rest expensive. Every transition rewrites it.
#[derive(Component, Debug, Default)]
pub(crate) struct RequestSummary {
    pub(super) map_version: u64,
    pub(super) field_goal_id: u32,
    pub(super) due: Due,
    pub(super) needs_validation: bool,
    /// Whether its status says that the entity has a `NavPath`.
    pub(super) is_found: bool,
}

impl RequestSummary {
    /// Whether all that it needs is a search, which can wait.
    pub(super) fn can_wait(&self) -> bool {
        matches!(self.due, Due::New | Due::Search)
    }
}
