//! Holding a route against the map as it is now, with nothing built.

use bevy::prelude::*;

use super::rebase::AgentLocation;
use crate::{
    grid::in_cells,
    model::{NavPath, Place, Segment},
    nav_graph::{Changes, MapSurface, Navigator, margin},
};

/// What edits have done to a route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PathValidity {
    /// The index of the point that ends its first impassable leg.
    pub broken_at: Option<usize>,
    /// Whether any leg is broken, or costs more than it did.
    pub cost_rose: bool,
    /// Whether any leg costs less than it did.
    pub is_cheaper: bool,
}

impl PathValidity {
    fn broken_at(index: usize) -> Self {
        Self {
            broken_at: Some(index),
            cost_rose: true,
            is_cheaper: false,
        }
    }
}

impl Navigator<'_> {
    /// See [`MapSurface::validate`]. A traveller that the map refuses can walk none of it.
    pub(crate) fn validate(
        self,
        path: &NavPath,
        progress: Option<(usize, AgentLocation)>,
        changes: Option<&Changes>,
    ) -> PathValidity {
        let next = progress.map_or(1, |(next, _)| next);
        let free = progress.filter(|(_, location)| location.committed_to.is_none());
        let position = free.map(|(_, location)| location.position);
        self.surface(Some(path.corridor[0].place))
            .map_or(PathValidity::broken_at(next), |surface| {
                surface.validate(path, next, position, changes)
            })
    }
}

impl MapSurface<'_> {
    /// What the leg that ends at point `index` costs now, unless it cannot be walked.
    pub fn segment_cost(&self, path: &NavPath, index: usize) -> Option<f32> {
        let (before, path_point) = (
            &path.corridor[index.saturating_sub(1)],
            &path.corridor[index],
        );
        let (start, end) = (path.points[index.saturating_sub(1)], path.points[index]);
        if path_point.segment == Segment::Forced {
            let has_moved = matches!(path_point.place, Place::Waypoint(_))
                && self.locate(path_point.place) != Some(end);
            return (!has_moved).then_some(path_point.cost);
        }
        if path_point.segment == Segment::Line && !self.is_clear(start, end) {
            return None;
        }
        match (self, before.place, path_point.place) {
            (Self::Grid(ground), Place::Cell(from), Place::Cell(to)) => {
                let Segment::Link(id) = path_point.segment else {
                    return ground.line_cost(from, to).map(in_cells);
                };
                let link = ground
                    .grid
                    .link(id)
                    .filter(|link| link.admits(ground.profile_id))?;
                let leads_there = (link.from, link.to) == (from, to)
                    || !link.one_way && (link.to, link.from) == (from, to);
                (leads_there && ground.is_open(from) && ground.is_open(to))
                    .then(|| in_cells(link.exact_cost()))
            }
            (Self::Graph(roads), Place::Waypoint(from), Place::Waypoint(to)) => {
                let (from, to) = (roads.graph.node(from).ok()?, roads.graph.node(to).ok()?);
                match path_point.segment {
                    Segment::Steps => roads.cost(from, to).filter(|_| roads.position(to) == end),
                    _ => Some(0.0),
                }
            }
            _ => None,
        }
    }

    /// What has become of the legs that end at point `from` and later. With `changes`, only the legs
    /// that they touch are looked at, and of the first only what lies ahead of `position`.
    pub fn validate(
        &self,
        path: &NavPath,
        from: usize,
        position: Option<Vec3>,
        changes: Option<&Changes>,
    ) -> PathValidity {
        // A grid's legs are cut from longer ones, which rounds their costs.
        let (margin, rounding) = match self {
            Self::Grid(ground) => (margin(ground.radius), 1e-4),
            Self::Graph(_) => (0, 0.0),
        };
        let exceeds = |cost: f32, other: f32| cost > other * 1.000_01 + rounding;
        let mut validity = PathValidity::default();
        for index in from.min(path.corridor.len() - 1)..path.corridor.len() {
            let (before, path_point) = (
                &path.corridor[index.saturating_sub(1)],
                &path.corridor[index],
            );
            let is_touched = |start| {
                changes.is_none_or(|changes| changes.touch(start, path_point.cell(), margin))
            };
            if !is_touched(before.cell()) {
                continue;
            }
            if let (Self::Grid(ground), Some(position), Segment::Steps | Segment::Line) =
                (self, position, path_point.segment)
                && index == from.max(1)
                && let segment = Segment3d::new(path.points[index - 1], path.points[index])
                && !is_touched(ground.grid.cell_at(segment.closest_point(position)))
            {
                continue;
            }
            let Some(cost) = self.segment_cost(path, index) else {
                return PathValidity::broken_at(index);
            };
            validity.cost_rose |= exceeds(cost, path_point.cost);
            validity.is_cheaper |= exceeds(path_point.cost, cost);
        }
        validity
    }
}
