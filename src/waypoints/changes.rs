//! What differs between two snapshots of a waypoint graph.

use std::sync::Arc;

use super::graph::{Edge, OUT, WaypointGraph};

impl WaypointGraph {
    /// Whether some edge may be dearer than in `older`, and whether some may be cheaper.
    pub(crate) fn compare(&self, older: &Self) -> (bool, bool) {
        let only_edges_differ = (self.slots.len(), self.plane(), &self.profiles)
            == (older.slots.len(), older.plane(), &older.profiles)
            && Arc::ptr_eq(&self.obstacles, &older.obstacles)
            && Arc::ptr_eq(&self.tree, &older.tree);
        if !only_edges_differ {
            return (true, true);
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
        slots.fold((false, false), |(dearer, cheaper), (old, new)| {
            let (old, new) = (&old.edges[OUT], &new.edges[OUT]);
            (
                dearer || undercuts(old, new),
                cheaper || undercuts(new, old),
            )
        })
    }
}
