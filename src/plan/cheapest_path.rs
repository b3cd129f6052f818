//! The cheapest path to a set of ends: by connected components, then hub labels, then a search.

use bevy::tasks::futures_lite::future;

use super::{
    locator::End,
    planner::{Connectivity, Found, Planner, ViewOf},
    search_options::SearchOptions,
    zones::cheapest_round_zones,
};
use crate::{
    index::{JoinError, ValidIndex, View},
    model::{Method, NavPath, PathError},
    search::Node,
};

#[inline]
pub(super) async fn cheapest_path(
    planner: &impl Planner,
    start: End,
    ends: &[End],
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    if planner.context().rules.has_stops() {
        // Boxed, so that it does not enlarge every query's future.
        return Box::pin(cheapest_round_zones(planner, start, ends, options)).await;
    }
    cheapest_on_map(planner, start, ends, options).await
}

/// As [`cheapest_path`], with no regard for the traveller's zones.
#[inline]
pub(super) async fn cheapest_on_map(
    planner: &impl Planner,
    start: End,
    ends: &[End],
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let connectivity = planner.connectivity(start.node, ends);
    if connectivity == Connectivity::Disconnected {
        return Err(PathError::Unreachable);
    }
    let unreachable = async {
        planner.prove_unreachable(start, ends, connectivity).await;
        Err(PathError::Unreachable)
    };
    match future::or(best_method(planner, start, ends, options), unreachable).await {
        Ok((mut path, end)) => {
            path.goal_index = ends[end].index;
            Ok(path)
        }
        // Which error is returned must not depend on whether the components happened to be built.
        Err(PathError::BudgetSpent(_)) if is_disconnected(planner, start.node, ends).await => {
            Err(PathError::Unreachable)
        }
        Err(error) => Err(error),
    }
}

/// The cheapest path from any of `starts`, where one search for all beats a query from each.
pub(super) async fn cheapest_from_any(
    planner: &impl Planner,
    starts: &[End],
    ends: &[End],
    options: SearchOptions<'_>,
) -> Option<Result<NavPath, PathError>> {
    let is_connected =
        |start: &End| planner.connectivity(start.node, ends) == Connectivity::Connected;
    let has_stops = planner.context().rules.has_stops();
    if !options.is_auto() || has_stops || ends.is_empty() || !starts.iter().any(is_connected) {
        return None;
    }
    let usable = options
        .may_use_index()
        .then(|| planner.usable_index(starts[0], ends));
    let index = usable.flatten().map(|usable| usable.index);
    if index.is_some_and(|index| index.hub_labels().is_some()) {
        return None;
    }
    let found = planner
        .search_from_any(starts, ends, options, index)
        .await?;
    Some(found.map(|(path, end)| NavPath {
        goal_index: ends[end].index,
        ..path
    }))
}

/// Builds the connected components if need be, and returns whether they rule out every end.
pub(crate) async fn is_disconnected(planner: &impl Planner, start: Node, ends: &[End]) -> bool {
    planner.context().handle.view.build_components().await;
    planner.connectivity(start, ends) == Connectivity::Disconnected
}

#[inline]
async fn best_method(
    planner: &impl Planner,
    start: End,
    ends: &[End],
    options: SearchOptions<'_>,
) -> Result<Found, PathError> {
    let usable = options
        .may_use_index()
        .then(|| planner.usable_index(start, ends))
        .flatten();
    if let Some(usable) = &usable
        && let Some(found) = query_hub_labels(planner, usable, start, ends, options)?
    {
        return Ok(found);
    }
    planner
        .search(start, ends, options, usable.map(|usable| usable.index))
        .await
}

/// No cost has decreased since the labels were built, so their path is still the cheapest if its
/// own cost is unchanged. `None` if it takes a search to tell.
#[inline]
fn query_hub_labels<P: Planner>(
    planner: &P,
    usable: &ValidIndex<ViewOf<P>>,
    start: End,
    ends: &[End],
    options: SearchOptions,
) -> Result<Option<Found>, PathError> {
    let Some(labels) = usable.index.hub_labels() else {
        return Ok(None);
    };
    let mut scratch = planner.context().cache.scratch.lease();
    let goals = ends.iter().map(|end| end.node);
    let joined = match labels.join(&*usable.index.indexed_view, start.node, goals, &mut scratch) {
        Ok(joined) => joined,
        Err(JoinError::Unreachable) => return Err(PathError::Unreachable),
        Err(JoinError::Imprecise) => return Ok(None),
    };
    let path = planner.path_from_labels(usable, &joined, [start, ends[joined.goal]], options);
    Ok(path.map(|mut path| {
        path.method = if joined.is_straight {
            Method::StraightLine
        } else {
            Method::HubLabels
        };
        (path, joined.goal)
    }))
}
