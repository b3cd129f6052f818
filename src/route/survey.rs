//! Holding a route against the map as it is now, with nothing built.

use bevy::prelude::*;

use super::{Changes, Foothold, Footing, Leg, NavPath, Navigator, changes::margin};
use crate::map::{Place, in_cells};

/// What edits have done to a route.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wear {
    /// The index of the point that ends its first impassable leg.
    pub broken_at: Option<usize>,
    /// Whether any leg is broken, or costs more than it did.
    pub is_dearer: bool,
    /// Whether any leg costs less than it did.
    pub is_cheaper: bool,
}

impl Wear {
    fn broken_at(index: usize) -> Self {
        Self {
            broken_at: Some(index),
            is_dearer: true,
            is_cheaper: false,
        }
    }
}

impl Navigator<'_> {
    /// See [`Footing::survey`]. A traveller that the map refuses can walk none of it.
    pub(crate) fn survey(
        self,
        path: &NavPath,
        progress: Option<(usize, Foothold)>,
        changes: Option<&Changes>,
    ) -> Wear {
        let next = progress.map_or(1, |(next, _)| next);
        let free = progress.filter(|(_, foothold)| foothold.bound_for.is_none());
        let position = free.map(|(_, foothold)| foothold.position);
        self.footing(Some(path.stops[0].place))
            .map_or(Wear::broken_at(next), |footing| {
                footing.survey(path, next, position, changes)
            })
    }
}

impl Footing<'_> {
    /// What the leg that ends at point `index` costs now, unless it cannot be walked.
    pub fn leg_cost(&self, path: &NavPath, index: usize) -> Option<f32> {
        let (before, stop) = (&path.stops[index.saturating_sub(1)], &path.stops[index]);
        let (start, end) = (path.points[index.saturating_sub(1)], path.points[index]);
        if stop.leg == Leg::Unchecked {
            let has_moved =
                matches!(stop.place, Place::Waypoint(_)) && self.locate(stop.place) != Some(end);
            return (!has_moved).then_some(stop.cost);
        }
        if stop.leg == Leg::Line && !self.is_clear(start, end) {
            return None;
        }
        match (self, before.place, stop.place) {
            (Self::Grid(ground), Place::Cell(from), Place::Cell(to)) => {
                let Leg::Link(id) = stop.leg else {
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
                match stop.leg {
                    Leg::Steps => roads.cost(from, to).filter(|_| roads.position(to) == end),
                    _ => Some(0.0),
                }
            }
            _ => None,
        }
    }

    /// What has become of the legs that end at point `from` and later. With `changes`, only the legs
    /// that they touch are looked at, and of the first only what lies ahead of `position`.
    pub fn survey(
        &self,
        path: &NavPath,
        from: usize,
        position: Option<Vec3>,
        changes: Option<&Changes>,
    ) -> Wear {
        // A grid's legs are cut from longer ones, which rounds their costs.
        let (margin, rounding) = match self {
            Self::Grid(ground) => (margin(ground.radius), 1e-4),
            Self::Graph(_) => (0, 0.0),
        };
        let exceeds = |cost: f32, other: f32| cost > other * 1.000_01 + rounding;
        let mut wear = Wear::default();
        for index in from.min(path.stops.len() - 1)..path.stops.len() {
            let (before, stop) = (&path.stops[index.saturating_sub(1)], &path.stops[index]);
            let is_touched =
                |start| changes.is_none_or(|changes| changes.touch(start, stop.cell(), margin));
            if !is_touched(before.cell()) {
                continue;
            }
            if let (Self::Grid(ground), Some(position), Leg::Steps | Leg::Line) =
                (self, position, stop.leg)
                && index == from.max(1)
                && let leg = Segment3d::new(path.points[index - 1], path.points[index])
                && !is_touched(ground.grid.cell_at(leg.closest_point(position)))
            {
                continue;
            }
            let Some(cost) = self.leg_cost(path, index) else {
                return Wear::broken_at(index);
            };
            wear.is_dearer |= exceeds(cost, stop.cost);
            wear.is_cheaper |= exceeds(stop.cost, cost);
        }
        wear
    }
}
