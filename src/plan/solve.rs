//! The two queries from a start to a goal: the path, and whether there is one.

use std::cmp::Ordering;

use bevy::prelude::*;

use super::{
    cheapest_path::{cheapest_from_any, cheapest_path},
    ends::{locate_start, resolve},
    flee::{compare_gaps, flee},
    locator::End,
    many_goals::{has_many_places, nearby_end},
    partial::{compare_ends, partial_path},
    planner::{Connectivity, Planner},
    search_options::SearchOptions,
    sight::path_into_sight,
};
use crate::{
    index::View,
    model::{Goal, NavPath, PathError, Place, Reach},
    search::SearchSettings,
};

#[inline]
pub(crate) async fn find_path(
    planner: &impl Planner,
    start: Place,
    goal: &Goal,
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    if let Some(result) = planner.exact_path(start, goal, options).await {
        return result;
    }
    match &locate_start(planner, start)?[..] {
        &[start] => path_from(planner, start, goal, options).await,
        starts => Box::pin(path_from_any(planner, starts, goal, options)).await,
    }
}

/// The best of the paths from starts that are equally near the traveller.
async fn path_from_any(
    planner: &impl Planner,
    starts: &[End],
    goal: &Goal,
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    // The ends of other goals depend on the start.
    if matches!(goal.reach, Reach::At | Reach::NextTo) {
        let ends = resolve(planner, None, goal)?.ends;
        if let Some(result) = cheapest_from_any(planner, starts, &ends, options).await {
            return result;
        }
    }
    // Smoothing straightens the path that would be found without it, so it has no part in the choice.
    let settings = &SearchSettings {
        smooth: false,
        ..*options.settings
    };
    let (mut best, mut expanded) = (Err(PathError::Unreachable), 0);
    for &start in starts {
        match path_from(
            planner,
            start,
            goal,
            SearchOptions {
                settings,
                ..options
            },
        )
        .await
        {
            Ok(path) => {
                expanded = path.expanded.saturating_add(expanded);
                if best
                    .as_ref()
                    .ok()
                    .is_none_or(|(_, best)| is_better(planner, goal, &path, best))
                {
                    best = Ok((start, path));
                }
            }
            Err(
                error @ (PathError::Unreachable
                | PathError::GoalBlocked(_)
                | PathError::GoalOutside { .. }),
            ) => {
                best = best.or(Err(error));
            }
            Err(error) => return Err(error),
        }
    }
    let (start, mut path) = best?;
    if options.settings.smooth {
        path = path_from(planner, start, goal, options).await?;
    }
    path.expanded = expanded;
    Ok(path)
}

/// Whether `path` comes nearer to meeting the goal than `other`, or as near for less.
fn is_better(planner: &impl Planner, goal: &Goal, path: &NavPath, other: &NavPath) -> bool {
    let by_ends = || match path.partial {
        true => compare_ends(planner, goal, [path, other]),
        false => Ordering::Equal,
    };
    (path.partial.cmp(&other.partial))
        .then_with(|| compare_gaps(planner, goal, [path, other]))
        .then_with(by_ends)
        .then(path.cost.total_cmp(&other.cost))
        .is_lt()
}

#[inline]
async fn path_from(
    planner: &impl Planner,
    start: End,
    goal: &Goal,
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    if has_many_places(goal)
        && options.is_auto()
        && let Some(end) = Box::pin(nearby_end(planner, start, goal)).await
    {
        return Box::pin(cheapest_path(planner, start, &[end], options)).await;
    }
    let resolved = resolve(planner, Some(start), goal)?;
    if matches!(goal.reach, Reach::Beyond(_)) && !resolved.targets.is_empty() {
        // Boxed, so that it does not enlarge every query's future.
        return Box::pin(flee(planner, start, goal, &resolved, options)).await;
    }
    let error = if resolved.ends.is_empty() {
        resolved.error
    } else {
        let result = match goal.sight_range() {
            None => cheapest_path(planner, start, &resolved.ends, options).await,
            Some(distance) => {
                Box::pin(path_into_sight(
                    planner, start, goal, distance, &resolved, options,
                ))
                .await
            }
        };
        match result {
            Err(PathError::Unreachable) => PathError::Unreachable,
            result => return result,
        }
    };
    if !goal.allow_partial || resolved.targets.is_empty() {
        return Err(error);
    }
    // Boxed for the same reason.
    Box::pin(partial_path(planner, start, &resolved.targets, options)).await
}

/// Succeeds if any path meets the goal.
pub(crate) async fn check_reachable(
    planner: &impl Planner,
    start: Place,
    goal: &Goal,
) -> Result<(), PathError> {
    if let Some(result) = planner.exact_reach(start, goal).await {
        return result;
    }
    let mut result = Ok(());
    for start in locate_start(planner, start)? {
        result = check_reachable_from(planner, start, goal).await;
        if result.is_ok() {
            break;
        }
    }
    result
}

async fn check_reachable_from(
    planner: &impl Planner,
    start: End,
    goal: &Goal,
) -> Result<(), PathError> {
    let resolved = resolve(planner, Some(start), goal)?;
    let ends = &resolved.ends;
    if ends.is_empty() {
        return Err(resolved.error);
    }
    let mut connectivity = planner.connectivity(start.node, ends);
    if connectivity == Connectivity::NotBuilt && planner.are_components_due() {
        planner.context().handle.view.build_components().await;
        connectivity = planner.connectivity(start.node, ends);
    }
    let is_plain = !planner.context().rules.has_stops() && goal.sight_range().is_none();
    if is_plain && connectivity == Connectivity::Connected {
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
    let path = match goal.sight_range() {
        None => cheapest_path(planner, start, ends, options).await,
        Some(distance) => path_into_sight(planner, start, goal, distance, &resolved, options).await,
    };
    path.map(drop)
}
