//! From a goal to the nodes that meet it, and from those to a route.

use bevy::{prelude::*, tasks::futures_lite::future};
use smallvec::SmallVec;

use super::{
    Goal, NavPath, PathError,
    board::{Board, End, Verdict},
    goal::Reach,
    searching::{Approach, NODES_A_SLICE},
    settle::settle,
};
use crate::{
    map::{Place, Quantity},
    search::{SearchSettings, pause},
};

pub(super) type Ends = SmallVec<[End; 1]>;

/// A goal, as one map reads it.
struct Resolved {
    /// The nodes that meet the goal.
    ends: Ends,
    /// Each place that means something on the map, by its index in the goal.
    wishes: SmallVec<[(u32, Vec3); 1]>,
    /// What to report if there are no ends.
    error: PathError,
}

/// Without a `start`, every node that meets the goal is listed; with one, only those that a route
/// from it could come to first.
#[inline]
fn resolve(board: &impl Board, start: Option<End>, goal: &Goal) -> Result<Resolved, PathError> {
    if let Reach::Within(distance) | Reach::Beyond(distance) = goal.reach {
        Quantity::Distance.check(distance)?;
    }
    let (mut ends, mut wishes, mut error) = (Ends::new(), SmallVec::new(), None);
    for (index, &place) in (0..).zip(goal.places()) {
        let located = board.locate(place);
        error.get_or_insert(match located {
            Some(located) if located.is_inside => PathError::GoalBlocked(place),
            _ => PathError::GoalOutside {
                place,
                map: board.extent(),
            },
        });
        let Some(located) = located else { continue };
        let point = located.point;
        wishes.push((index, point));
        let exact = located.node.filter(|&node| board.fits(node, point));
        let exact = exact.map(|node| End { node, point, index });
        let on = |node| End {
            node,
            point: board.position(node),
            index,
        };
        match goal.reach {
            Reach::At => ends.extend(exact),
            Reach::NextTo => {
                ends.extend(board.next_to(place).into_iter().map(on));
                if located.node.is_some() {
                    error = Some(PathError::Unreachable);
                }
            }
            Reach::Within(distance) => {
                let near = board
                    .near_circle(point, distance, start.is_none())
                    .into_iter()
                    .map(on);
                let near = start
                    .map(|start| End { index, ..start })
                    .into_iter()
                    .chain(near)
                    .chain(exact);
                ends.extend(near.filter(|end| is_within(board, end.point, point, distance)));
            }
            Reach::Beyond(distance) => match start {
                Some(start) => {
                    let near = board.near_circle(point, distance, false);
                    ends.extend([start, on(start.node)]);
                    ends.extend(near.into_iter().map(on));
                }
                None if ends.is_empty() => ends.extend(board.open_nodes().map(on)),
                None => {}
            },
        }
    }
    let mut error = error.ok_or(PathError::NoGoal)?;
    if let Reach::Beyond(distance) = goal.reach
        && !wishes.is_empty()
    {
        ends.retain(|end| {
            !wishes
                .iter()
                .any(|&(_, wish)| is_within(board, end.point, wish, distance))
        });
        error = PathError::Unreachable;
    }
    Ok(Resolved {
        ends,
        wishes,
        error,
    })
}

fn is_within(board: &impl Board, point: Vec3, centre: Vec3, distance: f32) -> bool {
    let (floors, gap) = board.gap(point, centre);
    floors == 0 && gap - rounding(point, distance) <= distance
}

/// How far out a distance from `point` can be: it grows with the coordinates too.
pub(super) fn rounding(point: Vec3, distance: f32) -> f32 {
    (point.abs().max_element() + distance) * 5e-7
}

#[inline]
pub(super) async fn route(
    board: &impl Board,
    start: Place,
    goal: &Goal,
    approach: Approach<'_>,
) -> Result<NavPath, PathError> {
    let start = board.start(start)?;
    let resolved = resolve(board, Some(start), goal)?;
    let error = if resolved.ends.is_empty() {
        resolved.error
    } else {
        match search(board, start, &resolved.ends, approach).await {
            Err(PathError::Unreachable) => PathError::Unreachable,
            answer => return answer,
        }
    };
    if !goal.settles || resolved.wishes.is_empty() {
        return Err(error);
    }
    // Boxed, so that the rare case does not enlarge every question's state.
    Box::pin(settle(board, start, &resolved.wishes, goal.reach, approach)).await
}

/// Searches, unless labels show that it is hopeless.
#[inline]
pub(super) async fn search(
    board: &impl Board,
    start: End,
    ends: &[End],
    approach: Approach<'_>,
) -> Result<NavPath, PathError> {
    let verdict = board.verdict(start.node, ends);
    if verdict == Verdict::Apart {
        return Err(PathError::Unreachable);
    }
    let is_hopeless = async || {
        board.label().await;
        board.verdict(start.node, ends) == Verdict::Apart
    };
    // This is polled once for each slice of the search, and so counts its nodes.
    let doubt = async {
        if board.is_sealed_off(start, ends) {
            return Err(PathError::Unreachable);
        }
        while verdict != Verdict::Unlabelled || !board.runs_out_of_patience(NODES_A_SLICE as usize)
        {
            pause().await;
        }
        if is_hopeless().await {
            Err(PathError::Unreachable)
        } else {
            future::pending().await
        }
    };
    match future::or(board.search(start, ends, approach), doubt).await {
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
pub(super) async fn reach(board: &impl Board, start: Place, goal: &Goal) -> Result<(), PathError> {
    let start = board.start(start)?;
    let Resolved { ends, error, .. } = resolve(board, Some(start), goal)?;
    if ends.is_empty() {
        return Err(error);
    }
    board.label().await;
    if board.verdict(start.node, &ends) == Verdict::Joined {
        return Ok(());
    }
    // Any route will do, and a greedy search finds one soonest.
    let approach = Approach {
        settings: &SearchSettings {
            weight: 4.0,
            ..default()
        },
        custom: None,
        uses_indexes: true,
    };
    search(board, start, &ends, approach).await.map(drop)
}

/// The nodes that a distance field counts from.
pub(super) fn field_ends(board: &impl Board, goal: &Goal) -> Result<Ends, PathError> {
    let Resolved {
        mut ends,
        wishes,
        error,
    } = resolve(board, None, goal)?;
    if ends.is_empty() && goal.settles {
        for (index, wish) in wishes {
            let node = board.nearest_open(wish);
            ends.extend(node.map(|node| End {
                node,
                point: board.settle(node, wish),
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
