//! From a goal to the nodes that meet it, and from those to a route.

use bevy::{prelude::*, tasks::futures_lite::future};
use smallvec::SmallVec;

use super::{
    partial::partial_path,
    planner::{Connectivity, End, Planner},
    search_options::{NODES_A_SLICE, SearchOptions},
};
use crate::{
    model::{Goal, NavPath, PathError, Place, Quantity, Reach},
    search::SearchSettings,
    task::yield_now,
};

pub(crate) type Ends = SmallVec<[End; 1]>;

/// A goal, as one map reads it.
struct Resolved {
    /// The nodes that meet the goal.
    ends: Ends,
    /// Each place that means something on the map, by its index in the goal.
    targets: SmallVec<[(u32, Vec3); 1]>,
    /// What to report if there are no ends.
    error: PathError,
}

/// Without a `start`, every node that meets the goal is listed; with one, only those that a route
/// from it could come to first.
#[inline]
fn resolve(planner: &impl Planner, start: Option<End>, goal: &Goal) -> Result<Resolved, PathError> {
    if let Reach::Within(distance) | Reach::Beyond(distance) = goal.reach {
        Quantity::Distance.check(distance)?;
    }
    let (mut ends, mut targets, mut error) = (Ends::new(), SmallVec::new(), None);
    for (index, &place) in (0..).zip(goal.places()) {
        let located = planner.locate(place);
        error.get_or_insert(match located {
            Some(located) if located.is_inside => PathError::GoalBlocked(place),
            _ => PathError::GoalOutside {
                place,
                map: planner.extent(),
            },
        });
        let Some(located) = located else { continue };
        let point = located.point;
        targets.push((index, point));
        let exact = located.node.filter(|&node| planner.fits(node, point));
        let exact = exact.map(|node| End { node, point, index });
        let on = |node| End {
            node,
            point: planner.position(node),
            index,
        };
        match goal.reach {
            Reach::At => ends.extend(exact),
            Reach::NextTo => {
                ends.extend(planner.next_to(place).into_iter().map(on));
                if located.node.is_some() {
                    error = Some(PathError::Unreachable);
                }
            }
            Reach::Within(distance) => {
                let near = planner
                    .near_circle(point, distance, start.is_none())
                    .into_iter()
                    .map(on);
                let near = start
                    .map(|start| End { index, ..start })
                    .into_iter()
                    .chain(near)
                    .chain(exact);
                ends.extend(near.filter(|end| is_within(planner, end.point, point, distance)));
            }
            Reach::Beyond(distance) => match start {
                Some(start) => {
                    let near = planner.near_circle(point, distance, false);
                    ends.extend([start, on(start.node)]);
                    ends.extend(near.into_iter().map(on));
                }
                None if ends.is_empty() => ends.extend(planner.open_nodes().map(on)),
                None => {}
            },
        }
    }
    let mut error = error.ok_or(PathError::NoGoal)?;
    if let Reach::Beyond(distance) = goal.reach
        && !targets.is_empty()
    {
        ends.retain(|end| {
            !targets
                .iter()
                .any(|&(_, target)| is_within(planner, end.point, target, distance))
        });
        error = PathError::Unreachable;
    }
    Ok(Resolved {
        ends,
        targets,
        error,
    })
}

fn is_within(planner: &impl Planner, point: Vec3, centre: Vec3, distance: f32) -> bool {
    let (floors, gap) = planner.gap(point, centre);
    floors == 0 && gap - rounding(point, distance) <= distance
}

/// How far out a distance from `point` can be: it grows with the coordinates too.
pub(crate) fn rounding(point: Vec3, distance: f32) -> f32 {
    (point.abs().max_element() + distance) * 5e-7
}

#[inline]
pub(crate) async fn find_path(
    planner: &impl Planner,
    start: Place,
    goal: &Goal,
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let start = planner.start(start)?;
    let resolved = resolve(planner, Some(start), goal)?;
    let error = if resolved.ends.is_empty() {
        resolved.error
    } else {
        match search(planner, start, &resolved.ends, options).await {
            Err(PathError::Unreachable) => PathError::Unreachable,
            answer => return answer,
        }
    };
    if !goal.allow_partial || resolved.targets.is_empty() {
        return Err(error);
    }
    // Boxed, so that the rare case does not enlarge every question's state.
    Box::pin(partial_path(
        planner,
        start,
        &resolved.targets,
        goal.reach,
        options,
    ))
    .await
}

/// Searches, unless labels show that it is hopeless.
#[inline]
pub(crate) async fn search(
    planner: &impl Planner,
    start: End,
    ends: &[End],
    options: SearchOptions<'_>,
) -> Result<NavPath, PathError> {
    let connectivity = planner.connectivity(start.node, ends);
    if connectivity == Connectivity::Disconnected {
        return Err(PathError::Unreachable);
    }
    let is_hopeless = async || {
        planner.label_components().await;
        planner.connectivity(start.node, ends) == Connectivity::Disconnected
    };
    // This is polled once for each slice of the search, and so counts its nodes.
    let doubt = async {
        if planner.is_enclosed(start, ends) {
            return Err(PathError::Unreachable);
        }
        while connectivity != Connectivity::Unlabelled
            || !planner.should_relabel(NODES_A_SLICE as usize)
        {
            yield_now().await;
        }
        if is_hopeless().await {
            Err(PathError::Unreachable)
        } else {
            future::pending().await
        }
    };
    match future::or(planner.search(start, ends, options), doubt).await {
        Ok((mut path, end)) => {
            path.goal_index = ends[end].index;
            Ok(path)
        }
        // Which error comes back must not depend on whether labels happened to be ready.
        Err(PathError::BudgetSpent(_)) if is_hopeless().await => Err(PathError::Unreachable),
        Err(error) => Err(error),
    }
}

/// Succeeds if any route meets the goal.
pub(crate) async fn check_reachable(
    planner: &impl Planner,
    start: Place,
    goal: &Goal,
) -> Result<(), PathError> {
    let start = planner.start(start)?;
    let Resolved { ends, error, .. } = resolve(planner, Some(start), goal)?;
    if ends.is_empty() {
        return Err(error);
    }
    planner.label_components().await;
    if planner.connectivity(start.node, &ends) == Connectivity::Connected {
        return Ok(());
    }
    // Any route will do, and a greedy search finds one soonest.
    let options = SearchOptions {
        settings: &SearchSettings {
            weight: 4.0,
            ..default()
        },
        custom: None,
        uses_indexes: true,
    };
    search(planner, start, &ends, options).await.map(drop)
}

/// The nodes that a distance field counts from.
pub(crate) fn field_ends(planner: &impl Planner, goal: &Goal) -> Result<Ends, PathError> {
    let Resolved {
        mut ends,
        targets,
        error,
    } = resolve(planner, None, goal)?;
    if ends.is_empty() && goal.allow_partial {
        for (index, target) in targets {
            let node = planner.nearest_open(target);
            ends.extend(node.map(|node| End {
                node,
                point: planner.partial_end(node, target),
                index,
            }));
        }
    }
    if ends.is_empty() {
        Err(error)
    } else {
        Ok(ends)
    }
}
