//! How much of its request's range an agent has used.

use bevy::prelude::*;

use crate::{
    model::{NavPath, PathError, Place, Segment, Surface},
    plan::AgentLocation,
};

/// The index of the point that an agent is heading for, and where it is.
pub(super) type Progress = (usize, AgentLocation);

/// What an agent has walked for one request, over all its paths.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Odometer {
    pub cost: f32,
    /// How far along its present path that has been counted. `None` unless the request has a range.
    pub counted_to: Option<Progress>,
    /// Whether the game had just moved it then. Its cursor may have yet to catch up.
    pub has_jumped: bool,
    /// Where its first path began. `None` unless its traveller has rules for a turn.
    pub origin: Option<Place>,
}

impl Odometer {
    /// `error`, with what has been walked added to any cost that it reports.
    pub fn add_to(self, error: PathError) -> PathError {
        match error {
            PathError::OutOfRange { cost, range } => PathError::OutOfRange {
                cost: cost + self.cost,
                range,
            },
            _ => error,
        }
    }
}

/// What it costs to go along `path` from one progress to another. It is counted as a new search from
/// each would count it, so a repath along the same way adds up to the same total.
pub(super) fn cost_between(
    surface: &dyn Surface,
    path: &NavPath,
    from: Progress,
    to: Progress,
) -> f32 {
    let last = from.0.max(to.0).min(path.points().len() - 1);
    let whole = |index| {
        surface
            .segment_cost(path, index)
            .unwrap_or(path.corridor[index].cost)
    };
    let rest = |index: usize, location: AgentLocation| {
        let before = path.corridor[index - 1];
        let is_on_link_before = matches!(before.segment, Segment::Link(_))
            && location.committed_to == Some(before.place);
        let Some(point) = surface
            .locate(location.position.into())
            .filter(|&point| point != path.points()[index - 1] && !is_on_link_before)
        else {
            return whole(index);
        };
        // One that steps may be heading for a point before its body has reached the one before.
        let anchor = location
            .committed_to
            .is_none()
            .then(|| surface.anchor(point.into()))
            .flatten();
        // A path that starts part of the way along an edge has no point on its first node.
        let starts_on_edge_from = |node| {
            let [first, second] = path.segment_places(1);
            surface.node_of(first) == Some(node) && surface.has_edge(first, second)
        };
        let is_anchor = |&at: &usize| {
            anchor.is_some_and(|node| {
                surface.position(node) == path.points()[at] || at == 0 && starts_on_edge_from(node)
            })
        };
        if let Some(start) = (index.saturating_sub(2)..index).rfind(is_anchor) {
            return (start + 1..=index).map(whole).sum();
        }
        // A segment that is blocked has only the cost that it was found with.
        let exact = surface
            .segment_cost(path, index)
            .and_then(|_| surface.rest_of_segment(path, index, point, location.committed_to));
        exact.unwrap_or_else(|| whole(index) * share_left(path, index, point).min(1.0))
    };
    let cost_to_last = |(next, location): Progress| -> f32 {
        // One that steps holds its last node before its body is there.
        let is_free = location.committed_to.is_none();
        let next = if is_free { next.min(last) } else { next }.max(1);
        (next..=last)
            .map(|index| {
                if index == next {
                    rest(index, location)
                } else {
                    whole(index)
                }
            })
            .sum()
    };
    cost_to_last(from) - cost_to_last(to)
}

/// How much of the segment that ends at point `index` lies ahead of `point`: over 1 if that is short of its start.
pub(super) fn share_left(path: &NavPath, index: usize, point: Vec3) -> f32 {
    let [from, to] = path.segment_ends(index);
    let along = to - from;
    ((to - point).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).max(0.0)
}
