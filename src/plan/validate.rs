//! Checking a path against the map as it is now, with nothing built.

use std::ops::Range;

use bevy::prelude::*;

use super::rebase::AgentLocation;
use crate::model::{NavPath, Segment, Surface};

/// What edits have done to a path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PathValidity {
    /// The index of the point that ends its first impassable segment.
    pub broken_at: Option<usize>,
    /// Whether any segment is impassable, or costs more than it did.
    pub cost_rose: bool,
    /// Whether any segment costs less than it did.
    pub is_cheaper: bool,
    /// How many segments were read on the map to find that out.
    pub segments_read: u32,
    /// Their length, links apart.
    pub length_read: f32,
}

impl PathValidity {
    pub fn broken_at(index: usize) -> Self {
        Self {
            broken_at: Some(index),
            cost_rose: true,
            ..default()
        }
    }
}

/// What has become of the segments that end at these points. Only those whose line `is_touched` are
/// read, and of the first only what lies ahead of `position` counts for that.
#[inline]
pub(crate) fn validate(
    surface: &dyn Surface,
    path: &NavPath,
    ends: Range<usize>,
    position: Option<Vec3>,
    is_touched: impl Fn([Vec3; 2]) -> bool,
) -> PathValidity {
    let tolerance = surface.cost_tolerance();
    let exceeds = |cost: f32, other: f32| cost > other * 1.000_01 + tolerance;
    let mut validity = PathValidity::default();
    let first = ends.start;
    for index in first.min(path.corridor.len() - 1)..ends.end.min(path.corridor.len()) {
        let [from, to] = path.segment_ends(index);
        if !is_touched([from, to]) {
            continue;
        }
        let end = path.corridor[index];
        if let (Some(position), Segment::Steps | Segment::Line) = (position, end.segment)
            && index == first.max(1)
            && !is_touched([Segment3d::new(from, to).closest_point(position), to])
        {
            continue;
        }
        validity.segments_read += 1;
        if !end.is_link() {
            validity.length_read += from.distance(to);
        }
        let Some(cost) = surface.segment_cost(path, index) else {
            validity.broken_at = Some(index);
            validity.cost_rose = true;
            validity.is_cheaper = false;
            break;
        };
        validity.cost_rose |= exceeds(cost, end.cost);
        validity.is_cheaper |= exceeds(end.cost, cost);
    }
    validity
}

/// What is left to pay of `path`, unless it is blocked. `progress` is the index of the point that the
/// traveller is heading for, and where it is.
pub(crate) fn cost_left(
    surface: &dyn Surface,
    path: &NavPath,
    progress: Option<(usize, AgentLocation)>,
) -> Option<f32> {
    let next = progress.map_or(1, |(next, _)| next.max(1));
    let rest_of_next = || {
        let (_, location) = progress?;
        let point = surface
            .locate(location.position.into())
            .filter(|&point| point != path.points[next - 1])?;
        surface.rest_of_segment(path, next, point, location.committed_to)
    };
    let cost = |index| {
        let rest = (index == next).then(rest_of_next).flatten();
        rest.or_else(|| surface.segment_cost(path, index))
            .map(f64::from)
    };
    Some((next..path.points.len()).map(cost).sum::<Option<f64>>()? as f32)
}
