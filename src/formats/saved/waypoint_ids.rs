//! Checking the waypoint ids of a saved graph, and making up those that it leaves out.

use rustc_hash::FxHashMap;

use super::MAX_COUNTER;
use crate::{formats::FormatError, model::WaypointId, search::Node};

/// How many nodes below the highest a file may leave out, as it does once lines have been deleted by
/// hand. Each takes memory, so one huge id must not be able to claim them all.
const MAX_UNLISTED: usize = 1 << 16;

/// The id of each of `waypoints`, and then those that later additions reuse. Every node up to the
/// highest is there once.
pub(super) fn complete_ids(
    waypoints: &[Option<WaypointId>],
    next_ids: &[WaypointId],
) -> Result<Vec<WaypointId>, FormatError> {
    let name = |index: usize| match index.checked_sub(waypoints.len()) {
        None => format!("waypoint {index}"),
        Some(index) => format!("entry {index} of next_ids"),
    };
    let all = || {
        waypoints
            .iter()
            .copied()
            .chain(next_ids.iter().copied().map(Some))
    };
    let listed = all().flatten().count();
    let mut indexes = FxHashMap::default();
    for (index, id) in all()
        .enumerate()
        .filter_map(|(index, id)| Some((index, id?)))
    {
        let WaypointId { node, generation } = id;
        let cause = if id.index() >= listed + MAX_UNLISTED {
            format!("its id has node {node}, which is too high for a file that lists {listed} ids")
        } else if generation % 2 == 0 || generation > MAX_COUNTER {
            format!("its id has generation {generation}, which must be odd and under {MAX_COUNTER}")
        } else if let Some(other) = indexes.insert(node, index) {
            format!("its id has node {node}, and so has that of {}", name(other))
        } else {
            continue;
        };
        return Err(FormatError::at(name(index), cause));
    }

    let end = indexes.keys().max().map_or(0, |&highest| highest + 1);
    let mut new_ids = (end..Node::MAX).map(|node| WaypointId {
        node,
        generation: 1,
    });
    let given = all().filter_map(|id| id.or_else(|| new_ids.next()));
    // The first id of an unlisted node was probably in use, and must not name another waypoint.
    let unlisted = (0..end).filter(|node| !indexes.contains_key(node));
    let unlisted = unlisted.map(|node| WaypointId {
        node,
        generation: 3,
    });
    Ok(given.chain(unlisted).collect())
}
