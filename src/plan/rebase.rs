//! Fitting a route to a traveller that has moved on since it was asked for.

use bevy::prelude::*;

use crate::{
    grid::{GridSurface, in_cells},
    model::{GridCell, NavPath, PathPoint, Place, Segment},
    nav_graph::{MapSurface, Navigator},
};

/// Where a traveller is, and where its next route must begin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AgentLocation {
    pub position: Vec3,
    /// Somewhere that it will go first in any case: the far end of the link or edge that it is on, or
    /// the way out of a wall.
    pub committed_to: Option<Place>,
}

impl AgentLocation {
    pub fn start(&self) -> Place {
        self.committed_to.unwrap_or(self.position.into())
    }
}

impl NavPath {
    /// Drops the points before `first`.
    fn skip_to(&mut self, first: usize) {
        self.points.drain(..first);
        self.corridor.drain(..first);
        self.corridor[0] = PathPoint::new(self.corridor[0].place, Segment::Forced, 0.0);
    }

    /// What is left to pay of leg `index` from a point on it. The edge or link that a traveller is on
    /// counts as paid, as it does in a route planned from there.
    fn rest_of_segment(
        &self,
        surface: &MapSurface,
        index: usize,
        location: AgentLocation,
    ) -> Option<f32> {
        let point = surface.locate(location.position.into())?;
        match (surface, self.corridor[index].segment) {
            _ if point == self.points[index - 1] => None,
            // It is still on the link that leads to this leg.
            (MapSurface::Grid(_), _) if location.committed_to.is_some() => None,
            (MapSurface::Grid(ground), Segment::Steps | Segment::Line) => {
                let here = ground.anchor(ground.grid.cell_at(point)?, point)?;
                ground
                    .line_cost(here, self.corridor[index].cell()?)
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
        progress: Option<(usize, AgentLocation)>,
    ) -> Option<f32> {
        let surface = self.surface(Some(path.corridor[0].place)).ok()?;
        let next = progress.map_or(1, |(next, _)| next.max(1));
        let cost = |index| {
            let under_way = progress.filter(|_| index == next);
            let rest =
                under_way.map(|(_, location)| path.rest_of_segment(&surface, index, location));
            rest.flatten()
                .or_else(|| surface.segment_cost(path, index))
                .map(f64::from)
        };
        Some((next..path.points.len()).map(cost).sum::<Option<f64>>()? as f32)
    }

    /// Whether `location` is within a few cells of the start of `path`, and could steer onto it.
    pub(crate) fn is_beside_start(self, path: &NavPath, location: AgentLocation) -> bool {
        const CELLS: f32 = 3.0;
        let (Some(grid), Some(second)) = (self.nav.grid(), path.corridor.get(1)) else {
            return false;
        };
        let (position, start) = (location.position, path.points[0]);
        location.committed_to.is_none()
            && !matches!(second.segment, Segment::Link(_))
            && position.distance(start) <= grid.geometry.least_scale() as f32 * CELLS
            && (self.surface(Some(path.corridor[0].place)))
                .is_ok_and(|map| map.is_clear(position, start))
    }

    /// Makes `path` start at `location`. Returns whether it is still as cheap as it was, or `None`
    /// if the traveller has strayed too far to join it.
    pub(crate) fn rebase(
        self,
        path: &mut NavPath,
        location: AgentLocation,
        smooth: bool,
    ) -> Option<bool> {
        let start = location.start();
        let surface = self.surface(Some(start)).ok()?;
        let point = match (location.committed_to, &surface) {
            (Some(place @ Place::Cell(_)), _) => surface.position(surface.anchor(place)?),
            _ => surface.locate(start)?,
        };
        let strayed = point.distance(path.points[0]);
        let slid = match strayed > 0.0 {
            true => trim_start(path, &surface, start, point, smooth),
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
            let detour = self.detour(start, path.place_of(rejoin, &surface), smooth)?;
            (path.points[0], path.corridor[0]) = (detour.points[0], detour.corridor[0]);
            path.splice(0, rejoin, detour);
        }
        let here = surface
            .locate(location.position.into())
            .unwrap_or(location.position);
        if location.committed_to.is_some() && here != path.points[0] {
            path.corridor[0].segment = Segment::Forced;
            path.insert(0, here, PathPoint::new(here, Segment::Forced, 0.0));
        } else if let MapSurface::Grid(ground) = &surface {
            skip_passed_centre(path, ground);
        } else {
            skip_passed_waypoint(path, &surface);
        }
        path.add_up_cost();
        Some(slid == Some(true))
    }
}

/// A route from a point may go first to the centre of its cell, to clear a wall. A traveller that is
/// past the centre joins the next leg from the side instead.
fn skip_passed_centre(path: &mut NavPath, ground: &GridSurface) {
    let (&[here, centre, next, ..], Some(cell)) = (&path.points[..], path.corridor[0].cell())
    else {
        return;
    };
    if path.corridor[1].cell() != Some(cell) || matches!(path.corridor[2].segment, Segment::Link(_))
    {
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
        (path.points[1], path.corridor[1].segment) = (abreast, Segment::Line);
    }
}

/// A route from a point goes first to the nearest waypoint. This spares a traveller that has just come
/// from there the walk back.
fn skip_passed_waypoint(path: &mut NavPath, surface: &MapSurface) {
    let &[here, waypoint, next, ..] = &path.points[..] else {
        return;
    };
    let is_past = match (path.corridor[1].segment, path.corridor[2].segment) {
        (Segment::Line, Segment::Line) => {
            (waypoint - here).dot(next - here) < 0.0 && surface.is_clear(here, next)
        }
        (Segment::Line, _) => {
            let off_edge = Segment3d::new(waypoint, next)
                .closest_point(here)
                .distance(here);
            off_edge <= waypoint.distance(next) * 1e-3
        }
        _ => false,
    };
    if is_past {
        path.points.remove(1);
        path.corridor.remove(1);
    }
}

/// Starts `path` from `point` if that lies on it. If it does, returns whether it is also in one of
/// the route's own cells: a line from off-centre clips others, from which the way may be shorter.
fn trim_start(
    path: &mut NavPath,
    surface: &MapSurface,
    start: Place,
    point: Vec3,
    smooth: bool,
) -> Option<bool> {
    let MapSurface::Grid(ground) = surface else {
        let passed = (0..path.points.len())
            .find(|&at| path.corridor[at].place == start && path.points[at] == point);
        path.skip_to(passed?);
        return Some(true);
    };
    let cell = ground.anchor(ground.grid.cell_at(point)?, point)?;
    let tolerance = ground.geometry().least_scale() as f32 * 1e-3;
    for index in 1..path.points.len() {
        let (from, to, path_point) = (
            path.points[index - 1],
            path.points[index],
            path.corridor[index],
        );
        let nearest = Segment3d::new(from, to).closest_point(point);
        if matches!(path_point.segment, Segment::Link(_)) || nearest.distance(point) > tolerance {
            continue;
        }
        let Some(end) = path_point.cell() else {
            continue;
        };
        let Some(cost) = ground.line_cost(cell, end) else {
            continue;
        };
        // The line from an off-centre end passes cells that are not on its run. Only a smoothed
        // route may go on from one of those at an angle.
        let is_angled = smooth && path_point.segment != Segment::Steps;
        let is_run = ground.movement.run_between(cell.xy(), end.xy()).is_some();
        if !(is_run || is_angled)
            || path_point.segment != Segment::Steps && !ground.is_clear(point, to, cell.floor)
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
            || path.corridor[index - 1].cell().and_then(heading) == heading(cell);
        path.skip_to(index - 1);
        (
            path.points[0],
            path.corridor[0].place,
            path.corridor[1].cost,
        ) = (point, cell.into(), in_cells(cost));
        return Some(is_own_cell);
    }
    None
}
