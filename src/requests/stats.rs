//! Running totals, for panels and tests.

use std::time::Duration;

use bevy::{platform::collections::HashMap, prelude::*};

use crate::model::{Method, NavPath};

/// What the plugin has done so far.
#[derive(Resource, Clone, Debug, Default)]
#[non_exhaustive]
pub struct NavStats {
    /// Searches handed to the workers, including repaths and checks for a cheaper path.
    pub searches: u64,
    /// Searches that are queued, running or waiting to be delivered.
    pub in_flight: usize,
    /// How often a request has been looked at. One that is at rest is not.
    pub requests_collected: u64,
    /// How often an agent has been looked at. One that is idle is not.
    pub agents_updated: u64,
    /// Paths that an edit came near enough to for a part of them to be checked on the map.
    pub paths_validated: u64,
    /// Requests that are waiting for their turn to be compared with an edit, or to be told that their map
    /// has been replaced. Their agents check each move meanwhile, or stand still.
    pub awaiting_validation: usize,
    /// Paths that were found, by method.
    #[doc(alias = "paths")]
    pub routes: HashMap<Method, u64>,
    /// The nodes that their searches expanded.
    pub nodes_expanded: u64,
    /// How long their searches ran.
    pub search_time: Duration,
}

impl NavStats {
    /// Adds a path that a search has found.
    pub(super) fn count(&mut self, path: &NavPath) {
        *self.routes.entry(path.method()).or_default() += 1;
        self.nodes_expanded += u64::from(path.nodes_expanded());
        self.search_time += path.search_time();
    }
}
