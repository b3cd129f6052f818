//! From a start and a goal to the nodes that a search runs between.

use bevy::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{
    locator::{End, Ends, Located, Region},
    map_kind::MapKind,
    planner::{Edges, Planner},
};
use crate::{
    model::{Goal, MapGeometry, PathError, Place, Quantity, Reach},
    search::Node,
};

/// A goal, as one map reads it.
pub(super) struct Resolved {
    /// The nodes that meet the goal.
    pub ends: Ends,
    /// Each place that means something on the map, by its index in the goal.
    pub targets: SmallVec<[(u32, Vec3); 1]>,
    /// What to report if there are no ends.
    pub error: PathError,
}

/// Without a `start`, every node that meets the goal is listed; with one, only those that a path
/// from it could come to first.
#[inline]
pub(super) fn resolve(
    planner: &impl Planner,
    start: Option<End>,
    goal: &Goal,
) -> Result<Resolved, PathError> {
    resolve_area(planner, start, goal, start.is_none())
}

/// As [`resolve`], with every node that is within the goal's distance, whatever the start.
pub(super) fn resolve_whole(
    planner: &impl Planner,
    start: Option<End>,
    goal: &Goal,
) -> Result<Resolved, PathError> {
    resolve_area(planner, start, goal, true)
}

#[inline]
fn resolve_area(
    planner: &impl Planner,
    start: Option<End>,
    goal: &Goal,
    is_whole: bool,
) -> Result<Resolved, PathError> {
    if goal.in_sight && matches!(goal.reach, Reach::Beyond(_)) {
        return Err(PathError::FleesInSight);
    }
    if let Reach::Within(distance) | Reach::Beyond(distance) = goal.reach {
        Quantity::Distance.check(distance)?;
    }
    let (mut ends, mut targets, mut error) = (Ends::new(), SmallVec::new(), None);
    for (index, &place) in (0..).zip(goal.places()) {
        let located = planner.locate(place);
        error.get_or_insert(match &located {
            Some(located) if located.is_inside => PathError::GoalBlocked(place),
            _ => PathError::GoalOutside {
                place,
                map: planner.context().map.extent(),
            },
        });
        let Some(located) = located else { continue };
        let point = located.point;
        targets.push((index, point));
        let anchors = located.anchors.iter().map(|&end| End { index, ..end });
        let exact = anchors.filter(|end| planner.fits(end.node, end.point));
        let on = |node| End {
            node,
            point: planner.position(node),
            index,
        };
        match goal.reach {
            Reach::At => exact.for_each(|end| ends.push(end)),
            Reach::NextTo => {
                ends.extend(planner.nodes_in(Region::NextTo(place)).into_iter().map(on));
                if !located.anchors.is_empty() {
                    error = Some(PathError::Unreachable);
                }
            }
            Reach::Within(radius) => {
                let region = match is_whole {
                    false => Region::Circle {
                        centre: point,
                        radius,
                    },
                    true => Region::Disc {
                        centre: point,
                        radius,
                    },
                };
                let is_met_at_start = |start| meets_any_distance(planner, start, point, radius);
                let near = match !is_whole && start.is_some_and(is_met_at_start) {
                    true => Vec::new(),
                    false => past_occupied(planner, planner.nodes_in(region)),
                };
                let near = near.into_iter().map(on);
                let near = start
                    .map(|start| End { index, ..start })
                    .into_iter()
                    .chain(near);
                ends.extend(near.filter(|end| is_within(planner, end.point, point, radius)));
                // An anchor's own point may be out of range, and will do only if there is no room nearer.
                ends.extend(exact.map(|end| match planner.fits(end.node, point) {
                    true => End { point, ..end },
                    false => end,
                }));
            }
            Reach::Beyond(radius) => match start {
                Some(start) => {
                    let near = planner.nodes_in(Region::Circle {
                        centre: point,
                        radius,
                    });
                    ends.extend([start, on(start.node)]);
                    ends.extend(past_occupied(planner, near).into_iter().map(on));
                }
                None if ends.is_empty() => {
                    ends.extend(planner.nodes_in(Region::Everywhere).into_iter().map(on));
                }
                None => {}
            },
        }
    }
    let mut error = error.ok_or(PathError::NoGoal)?;
    let rules = planner.context().rules;
    if rules.has_occupied() {
        ends.retain(|end| rules.may_end_on(end.node));
    }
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

/// Whether a goal has no limit on its `distance`, and but for sight is met at `start`. Its rim is then
/// not listed, since on a network that is every node.
pub(super) fn meets_any_distance(
    planner: &impl Planner,
    start: End,
    target: Vec3,
    distance: f32,
) -> bool {
    Reach::Within(distance) == Reach::ANY_DISTANCE
        && planner.context().rules.may_end_on(start.node)
        && is_within(planner, start.point, target, distance)
}

/// `nodes`, and those that a path comes to if it goes on from an occupied one.
fn past_occupied(planner: &impl Planner, mut nodes: Vec<Node>) -> Vec<Node> {
    let rules = planner.context().rules;
    if !rules.has_occupied() {
        return nodes;
    }
    let (edges, mut seen) = (
        planner.edges(false),
        FxHashSet::from_iter(nodes.iter().copied()),
    );
    for node in rules.occupied() {
        edges.for_each(node, |next, _, _| {
            nodes.extend(seen.insert(next).then_some(next))
        });
    }
    nodes
}

pub(super) fn is_within(planner: &impl Planner, point: Vec3, centre: Vec3, distance: f32) -> bool {
    let (floors, gap) = planner.context().map.separation(point, centre);
    floors == 0 && gap - rounding(point, distance) <= distance
}

/// The rounding error in a distance from `point`. It grows with the coordinates too.
pub(crate) fn rounding(point: Vec3, distance: f32) -> f32 {
    point.abs().max_element() * 2e-7 + distance * 5e-7
}

#[inline]
pub(crate) fn locate_start(planner: &impl Planner, place: Place) -> Result<Ends, PathError> {
    match planner.locate(place) {
        Some(Located { anchors, .. }) if !anchors.is_empty() => Ok(anchors),
        Some(Located {
            is_inside: true, ..
        }) => Err(PathError::StartBlocked(place)),
        _ => Err(PathError::StartOutside {
            place,
            map: planner.context().map.extent(),
        }),
    }
}
