//! Running totals, for panels and tests.

use std::time::Duration;

use bevy::{platform::collections::HashMap, prelude::*};

use crate::model::Method;

/// What the plugin has done so far.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct NavStats {
    /// Searches handed to the workers, re-plans and re-checks included.
    pub searches: u64,
    /// Searches that are queued, running or waiting to be delivered.
    pub in_flight: usize,
    /// Routes that came back, by how they were found.
    pub routes: HashMap<Method, u64>,
    /// The nodes that their searches expanded.
    pub nodes_expanded: u64,
    /// How long their searches ran.
    pub search_time: Duration,
}
