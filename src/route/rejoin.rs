//! Fitting a route to a traveller that has moved on since it was asked for.

use bevy::prelude::*;

use super::{
    Footing, NavPath, Navigator,
    path::{Leg, Stop},
};
use crate::map::{GridCell, Ground, Place, in_cells};

/// Where a traveller is, and where its next route must begin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Foothold {
    pub position: Vec3,
    /// Somewhere that it will go first in any case: the far end of the link or edge that it is on, or
    /// the way out of a wall.
    pub bound_for: Option<Place>,
}

impl Foothold {
    pub fn start(&self) -> Place {
        self.bound_for.unwrap_or(self.position.into())
    }
}

impl NavPath {
    /// Drops the points before `first`.
    fn skip_to(&mut self, first: usize) {
        self.points.drain(..first);
        self.stops.drain(..first);
        self.stops[0] = Stop::new(self.stops[0].place, Leg::Unchecked, 0.0);
    }

    /// What is left to pay of leg `index` from a point on it. The edge or link that a traveller is on
    /// counts as paid, as it does in a route planned from there.
    fn rest_of_leg(&self, footing: &Footing, index: usize, foothold: Foothold) -> Option<f32> {
        let point = footing.locate(foothold.position.into())?;
        match (footing, self.stops[index].leg) {
            _ if point == self.points[index - 1] => None,
            // It is still on the link that leads to this leg.
            (Footing::Grid(_), _) if foothold.bound_for.is_some() => None,
            (Footing::Grid(ground), Leg::Steps | Leg::Line) => {
                let here = ground.anchor(ground.grid.cell_at(point)?, point)?;
                ground
                    .line_cost(here, self.stops[index].cell()?)
                    .map(in_cells)
            }
            _ => Some(0.0),
        }
    }
}

impl Navigator<'_> {
    /// What is left to pay of `path`, unless it is blocked. `progress` is the index of the point that
    /// the traveller is heading for, and where it is.
    pub(crate) fn cost_left(
        self,
        path: &NavPath,
        progress: Option<(usize, Foothold)>,
    ) -> Option<f32> {
        let footing = self.footing(Some(path.stops[0].place)).ok()?;
        let next = progress.map_or(1, |(next, _)| next.max(1));
        let cost = |index| {
            let under_way = progress.filter(|_| index == next);
            let rest = under_way.map(|(_, foothold)| path.rest_of_leg(&footing, index, foothold));
            rest.flatten()
                .or_else(|| footing.leg_cost(path, index))
                .map(f64::from)
        };
        Some((next..path.points.len()).map(cost).sum::<Option<f64>>()? as f32)
    }

    /// Whether `foothold` is within a few cells of the start of `path`, and could steer onto it.
    pub(crate) fn is_beside_start(self, path: &NavPath, foothold: Foothold) -> bool {
        const CELLS: f32 = 3.0;
        let (Some(grid), Some(second)) = (self.nav.grid(), path.stops.get(1)) else {
            return false;
        };
        let (position, start) = (foothold.position, path.points[0]);
        foothold.bound_for.is_none()
            && !matches!(second.leg, Leg::Link(_))
            && position.distance(start) <= grid.geometry.least_scale() as f32 * CELLS
            && (self.footing(Some(path.stops[0].place)))
                .is_ok_and(|map| map.is_clear(position, start))
    }

    /// Makes `path` start at `foothold`. Returns whether it is still as cheap as it was, or `None`
    /// if the traveller has strayed too far to join it.
    pub(crate) fn join(self, path: &mut NavPath, foothold: Foothold, smooth: bool) -> Option<bool> {
        let start = foothold.start();
        let footing = self.footing(Some(start)).ok()?;
        let point = match (foothold.bound_for, &footing) {
            (Some(place @ Place::Cell(_)), _) => footing.position(footing.anchor(place)?),
            _ => footing.locate(start)?,
        };
        let strayed = point.distance(path.points[0]);
        let slid = match strayed > 0.0 {
            true => slide(path, &footing, start, point, smooth),
            false => Some(true),
        };
        if slid.is_none() {
            // Far enough along that a shortcut from here, if there is one, has rejoined the route.
            let mut walked = 0.0;
            let rejoin = (1..path.points.len()).find(|&index| {
                walked += path.points[index - 1].distance(path.points[index]);
                walked > strayed * 3.0
            });
            let rejoin = rejoin.unwrap_or(path.points.len() - 1);
            let detour = self.detour(start, path.place_of(rejoin, &footing), smooth)?;
            (path.points[0], path.stops[0]) = (detour.points[0], detour.stops[0]);
            path.splice(0, rejoin, detour);
        }
        let here = footing
            .locate(foothold.position.into())
            .unwrap_or(foothold.position);
        if foothold.bound_for.is_some() && here != path.points[0] {
            path.stops[0].leg = Leg::Unchecked;
            path.insert(0, here, Stop::new(here, Leg::Unchecked, 0.0));
        } else if let Footing::Grid(ground) = &footing {
            skip_passed_centre(path, ground);
        } else {
            skip_passed_waypoint(path, &footing);
        }
        path.add_up_cost();
        Some(slid == Some(true))
    }
}

/// A route from a point may go first to the centre of its cell, to clear a wall. A traveller that is
/// past the centre joins the next leg from the side instead.
fn skip_passed_centre(path: &mut NavPath, ground: &Ground) {
    let (&[here, centre, next, ..], Some(cell)) = (&path.points[..], path.stops[0].cell()) else {
        return;
    };
    if path.stops[1].cell() != Some(cell) || matches!(path.stops[2].leg, Leg::Link(_)) {
        return;
    }
    let abreast = Segment3d::new(centre, next).closest_point(here);
    let is_in_cell = |point| {
        ground
            .grid
            .cell_at(point)
            .and_then(|under| ground.anchor(under, point))
            == Some(cell)
    };
    // A route between hexagons may itself brush a corner, and the traveller may be doing so now.
    let is_clear =
        || match ground.movement.layout.is_hex() && !ground.is_clear(here, here, cell.floor) {
            true => ground.is_centre_clear(here, abreast, cell.floor),
            false => ground.is_clear(here, abreast, cell.floor),
        };
    if abreast != centre && is_in_cell(abreast) && is_clear() {
        (path.points[1], path.stops[1].leg) = (abreast, Leg::Line);
    }
}

/// A route from a point goes first to the nearest waypoint. This spares a traveller that has just come
/// from there the walk back.
fn skip_passed_waypoint(path: &mut NavPath, footing: &Footing) {
    let &[here, waypoint, next, ..] = &path.points[..] else {
        return;
    };
    let is_past = match (path.stops[1].leg, path.stops[2].leg) {
        (Leg::Line, Leg::Line) => {
            (waypoint - here).dot(next - here) < 0.0 && footing.is_clear(here, next)
        }
        (Leg::Line, _) => {
            let off_edge = Segment3d::new(waypoint, next)
                .closest_point(here)
                .distance(here);
            off_edge <= waypoint.distance(next) * 1e-3
        }
        _ => false,
    };
    if is_past {
        path.points.remove(1);
        path.stops.remove(1);
    }
}

/// Starts `path` from `point` if that lies on it. If it does, returns whether it is also in one of
/// the route's own cells: a line from off-centre clips others, from which the way may be shorter.
fn slide(
    path: &mut NavPath,
    footing: &Footing,
    start: Place,
    point: Vec3,
    smooth: bool,
) -> Option<bool> {
    let Footing::Grid(ground) = footing else {
        let passed = (0..path.points.len())
            .find(|&at| path.stops[at].place == start && path.points[at] == point);
        path.skip_to(passed?);
        return Some(true);
    };
    let cell = ground.anchor(ground.grid.cell_at(point)?, point)?;
    let tolerance = ground.geometry().least_scale() as f32 * 1e-3;
    for index in 1..path.points.len() {
        let (from, to, stop) = (
            path.points[index - 1],
            path.points[index],
            path.stops[index],
        );
        let nearest = Segment3d::new(from, to).closest_point(point);
        if matches!(stop.leg, Leg::Link(_)) || nearest.distance(point) > tolerance {
            continue;
        }
        let Some(end) = stop.cell() else { continue };
        let Some(cost) = ground.line_cost(cell, end) else {
            continue;
        };
        // The line from an off-centre end passes cells that are not on its run. Only a smoothed
        // route may go on from one of those at an angle.
        let is_angled = smooth && stop.leg != Leg::Steps;
        let is_run = ground.movement.run_between(cell.xy(), end.xy()).is_some();
        if !(is_run || is_angled)
            || stop.leg != Leg::Steps && !ground.is_clear(point, to, cell.floor)
        {
            continue;
        }
        let heading = |from: GridCell| {
            ground
                .movement
                .run_between(from.xy(), end.xy())
                .map(|run| run.0)
        };
        let is_own_cell = is_angled
            || cell == end
            || path.stops[index - 1].cell().and_then(heading) == heading(cell);
        path.skip_to(index - 1);
        (path.points[0], path.stops[0].place, path.stops[1].cost) =
            (point, cell.into(), in_cells(cost));
        return Some(is_own_cell);
    }
    None
}
