//! Checking a grid path against the cells as they are now, and moving its start.

use bevy::prelude::*;

use crate::{
    grid::{footprint::TIE, movement::in_cells, surface::GridSurface},
    model::{
        GridCell, NavLink, NavPath, PathSurface, Place, Rebased, Segment, Surface,
        nearest_on_segment,
    },
};

/// A run that was found for a body of even width is at least this many cells from the centres.
const BESIDE_RUN: f64 = 0.25;

impl GridSurface<'_> {
    /// The open cell from which a traveller at `point` sets off.
    fn anchor_at(&self, point: Vec3) -> Option<GridCell> {
        self.anchor_cell(self.grid.cell_at(point)?, point)
    }

    /// Whether the body would touch a wall between two points of a run, though its steps are legal. On
    /// hexagons a step may need a bend, and a run that was found for another size may be off-centre.
    fn brushes(&self, cells: [GridCell; 2], [from, to]: [Vec3; 2]) -> bool {
        let run = cells.map(|cell| self.anchor_point(cell.xy()));
        let offset = |point| {
            let unit = self.geometry().unit_of(point);
            nearest_on_segment(run, unit).distance(unit)
        };
        let is_off_run = |point| offset(point) > 2.0 * TIE;
        match (self.radius > 0.0, cells[0] == cells[1]) {
            // A path may start against a wall, but not end there.
            (true, true) => is_off_run(to) && !self.is_clear(to, to),
            (true, false) => {
                (self.movement.needs_flank || is_off_run(from) || is_off_run(to))
                    && !self.is_clear(from, to)
            }
            (false, true) => false,
            (false, false) => {
                offset(to) > BESIDE_RUN && offset(from) > BESIDE_RUN && !self.is_clear(from, to)
            }
        }
    }

    /// Whether the traveller may take `link` from one node to another: its body covers the link's ends.
    fn joins(&self, link: &NavLink, nodes: [GridCell; 2]) -> bool {
        let covers = |(node, end): (GridCell, GridCell)| {
            node.floor == end.floor
                && self
                    .footprint
                    .covers(self.movement.layout, node.xy(), end.xy())
        };
        link.admits(self.profile_id)
            && link
                .ways()
                .any(|ends| nodes.into_iter().zip(ends).all(covers))
    }
}

impl PathSurface for GridSurface<'_> {
    fn segment_cost(&self, path: &NavPath, index: usize) -> Option<f32> {
        let (end, [from_point, to_point]) = (path.corridor[index], path.segment_ends(index));
        if end.segment == Segment::Forced {
            return Some(end.cost);
        }
        let [Place::Cell(from), Place::Cell(to)] = path.segment_places(index) else {
            return None;
        };
        match end.segment {
            Segment::Link(id) => {
                let link = self.grid.link(id)?;
                let is_usable =
                    self.joins(link, [from, to]) && self.is_open(from) && self.is_open(to);
                is_usable.then(|| in_cells(link.exact_cost()))
            }
            Segment::Line if !self.is_clear(from_point, to_point) => None,
            Segment::Steps if self.brushes([from, to], [from_point, to_point]) => None,
            _ => self.line_cost(from, to).map(in_cells),
        }
    }

    /// Segments are cut from longer ones, which rounds their costs.
    fn cost_tolerance(&self) -> f32 {
        1e-4
    }

    fn rest_of_segment(
        &self,
        path: &NavPath,
        index: usize,
        point: Vec3,
        committed_to: Option<Place>,
    ) -> Option<f32> {
        let end = path.corridor[index];
        match end.segment {
            // It is still on the link that leads to this segment.
            _ if committed_to.is_some() => None,
            Segment::Steps | Segment::Line => self
                .line_cost(self.anchor_at(point)?, end.cell()?)
                .map(in_cells),
            Segment::Link(_) | Segment::Forced => Some(0.0),
        }
    }

    fn start_point(&self, place: Place) -> Option<Vec3> {
        match place {
            // A traveller of even width stands on a corner of the cell.
            Place::Cell(_) => Some(self.position(self.anchor(place)?)),
            _ => self.locate(place),
        }
    }

    fn trim_start(
        &self,
        path: &mut NavPath,
        _: Place,
        point: Vec3,
        smooth: bool,
    ) -> Option<Rebased> {
        let cell = self.anchor_at(point)?;
        let tolerance = self.geometry().least_scale() as f32 * 1e-3;
        for index in 1..path.points.len() {
            let ([from, to], segment) = (path.segment_ends(index), path.corridor[index].segment);
            let nearest = Segment3d::new(from, to).closest_point(point);
            if matches!(segment, Segment::Link(_)) || nearest.distance(point) > tolerance {
                continue;
            }
            let Some(end) = path.corridor[index].cell() else {
                continue;
            };
            let Some(cost) = self.line_cost(cell, end) else {
                continue;
            };
            // A line from an off-centre end clips cells that are not on its run. Only a smoothed path
            // may go on from one of those at an angle, and the way from there may be shorter.
            let heading = |from: GridCell| {
                self.movement
                    .run_between(from.xy(), end.xy())
                    .map(|(step, _)| step)
            };
            let is_angled = smooth && segment != Segment::Steps;
            if heading(cell).is_none() && !is_angled
                || segment != Segment::Steps && !self.is_clear_on_floor(point, to, cell.floor)
            {
                continue;
            }
            let is_on_run = is_angled
                || cell == end
                || path.corridor[index - 1].cell().and_then(heading) == heading(cell);
            path.skip_to(index - 1);
            path.points[0] = point;
            path.corridor[0].place = cell.into();
            path.corridor[1].cost = in_cells(cost);
            return Some(if is_on_run {
                Rebased::StillCheapest
            } else {
                Rebased::MaybeSuboptimal
            });
        }
        None
    }

    /// A traveller that is past the centre of its cell joins the next segment from the side.
    fn skip_passed_anchor(&self, path: &mut NavPath) {
        let (&[here, centre, next, ..], Some(cell)) = (&path.points[..], path.corridor[0].cell())
        else {
            return;
        };
        if path.corridor[1].cell() != Some(cell)
            || matches!(path.corridor[2].segment, Segment::Link(_))
        {
            return;
        }
        let abreast = Segment3d::new(centre, next).closest_point(here);
        if abreast != centre
            && self.anchor_at(abreast) == Some(cell)
            && self.is_clear_on_floor(here, abreast, cell.floor)
        {
            path.points[1] = abreast;
            path.corridor[1].segment = Segment::Line;
        }
    }
}
