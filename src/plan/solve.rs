//! The two queries from a start to a goal: the path, and whether there is one.

use bevy::prelude::*;

use super::{
    cheapest_path::cheapest_path,
    ends::{Resolved, locate_start, resolve},
    partial::partial_path,
    planner::{Connectivity, Planner},
    search_options::SearchOptions,
};
use crate::{
    index::View,
    model::{Goal, NavPath, PathError, Place},
    search::SearchSettings,
};

#[inline]
pub(crate) async fn find_path(
    planner: &impl Planner,
    start: Place,
    goal: &Goal,
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let start = locate_start(planner, start)?;
    let resolved = resolve(planner, Some(start), goal)?;
    let error = if resolved.ends.is_empty() {
        resolved.error
    } else {
        match cheapest_path(planner, start, &resolved.ends, options).await {
            Err(PathError::Unreachable) => PathError::Unreachable,
            result => return result,
        }
    };
    if !goal.allow_partial || resolved.targets.is_empty() {
        return Err(error);
    }
    // Boxed, so that the rare case does not enlarge every query's future.
    Box::pin(partial_path(
        planner,
        start,
        &resolved.targets,
        goal.reach,
        options,
    ))
    .await
}

/// Succeeds if any path meets the goal.
pub(crate) async fn check_reachable(
    planner: &impl Planner,
    start: Place,
    goal: &Goal,
) -> Result<(), PathError> {
    let start = locate_start(planner, start)?;
    let Resolved { ends, error, .. } = resolve(planner, Some(start), goal)?;
    if ends.is_empty() {
        return Err(error);
    }
    planner.context().handle.view.build_components().await;
    if planner.connectivity(start.node, &ends) == Connectivity::Connected {
        return Ok(());
    }
    // Any path will do, and a greedy search finds one soonest.
    let options = SearchOptions {
        settings: &SearchSettings {
            weight: 4.0,
            ..default()
        },
        custom: None,
        uses_indexes: true,
    };
    cheapest_path(planner, start, &ends, options)
        .await
        .map(drop)
}
