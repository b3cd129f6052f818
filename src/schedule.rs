//! The order of the plugin's work within a frame.

use bevy::prelude::*;

/// The plugin's systems, which run in this order. Pausing any of them with `run_if` loses nothing.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NavSystems {
    /// Levels and obstacles edit the map.
    SyncMap,
    /// New requests, and those whose paths edits have invalidated, go to the workers.
    Collect,
    /// Results reach their entities, and their events fire.
    Deliver,
    /// Agents move.
    Move,
}
