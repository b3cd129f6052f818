//! What differs between two snapshots of a waypoint graph.

use std::sync::Arc;

use super::graph::{Edge, OUT, WaypointGraph};

use crate::model::Changes;

impl WaypointGraph {
    /// What has changed since `older`, whose ids mean the same waypoints.
    pub(crate) fn changes_since(&self, older: &Self) -> Changes {
        let only_edges_differ = (self.slots.len(), self.plane(), &self.profiles)
            == (older.slots.len(), older.plane(), &older.profiles)
            && Arc::ptr_eq(&self.obstacles, &older.obstacles)
            && self.links.all.revision == older.links.all.revision
            && Arc::ptr_eq(&self.tree, &older.tree);
        if !only_edges_differ {
            return Changes::ANYWHERE;
        }
        let undercuts = |edges: &[Edge], others: &[Edge]| {
            let is_matched = |edge: &Edge| {
                others
                    .iter()
                    .any(|other| other.other == edge.other && other.cost <= edge.cost)
            };
            edges != others && !edges.iter().all(is_matched)
        };
        let slots = self
            .slots
            .differences(&older.slots)
            .flat_map(|(_, old, new)| old.iter().zip(new));
        let (mut any_increase, mut any_decrease) = (false, false);
        for (old, new) in slots {
            any_increase |= undercuts(&old.edges[OUT], &new.edges[OUT]);
            any_decrease |= undercuts(&new.edges[OUT], &old.edges[OUT]);
        }
        Changes {
            any_increase,
            any_decrease,
            ..Changes::ANYWHERE
        }
    }
}
