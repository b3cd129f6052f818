//! Bending the steps of a path on hexagons round the corners of walls.
//!
//! A step crosses the middle of a side, and a wall beside it has a corner at the end of that side. A
//! body that is too wide for that crosses further along, where the tangents from the two centres to
//! its circle round the corner meet. At a radius of half a cell, that is the side's other end.

use bevy::prelude::*;

use super::{
    layout::HEX_PITCH, movement::in_cells, path_builder::cell_of, path_cells::Cells,
    surface::GridSurface,
};
use crate::model::{GridCell, NavPath, PathPoint, Segment};

/// Half the side of a hexagon, in unit space: how near a step comes to a wall beside it.
pub(super) const HALF_SIDE: f64 = HEX_PITCH / 3.0;

/// The largest radius whose bend stays off the side's other end, where a ledge or a door may begin.
const SHORT_OF_CORNER: f64 = 0.4995;

impl GridSurface<'_> {
    /// Where a legal step must bend, if a straight one would brush a wall.
    pub fn bend_between(&self, from: GridCell, to: GridCell) -> Option<Vec3> {
        let layout = self.movement.layout;
        if !self.movement.needs_flank
            || from.floor != to.floor
            || layout.steps_between(from.xy(), to.xy()) != 1
        {
            return None;
        }
        let mut flanks = layout.flanks(from.xy(), to.xy());
        let edges = self.edge_rules();
        let wall = flanks.find(|&flank| {
            !self.is_open(from.with_xy(flank))
                || edges.is_some_and(|edges| edges.walls_off(from, to.xy() - from.xy(), flank))
        })?;
        let middle = layout.centre(from.xy()).midpoint(layout.centre(to.xy()));
        let away = (middle - layout.centre(wall)) / HEX_PITCH;
        // A centre is one side's length from the corner, at 60° to the side. Of the angle there between
        // the centre and its point of tangency, these are the cosine and the sine.
        let radius = self.radius.min(if edges.is_some() {
            SHORT_OF_CORNER
        } else {
            0.5
        });
        let cosine = radius / (2.0 * HALF_SIDE);
        let sine = (1.0 - cosine * cosine).sqrt();
        let from_corner = radius / (0.5 * cosine + HEX_PITCH * sine);
        let bend = middle + away * (from_corner - HALF_SIDE);
        Some(self.geometry().world_of(bend, from.floor))
    }

    /// The same path, whose points are all centres, with a bend in each step that needs one.
    pub(super) fn bent(&self, path: &NavPath) -> NavPath {
        let mut bent = NavPath::new(vec![path.points[0]], vec![path.corridor[0]], path.layout);
        for (ends, &point) in path.corridor.windows(2).zip(&path.points[1..]) {
            if ends[1].segment == Segment::Steps {
                self.add_run(&mut bent, ends);
            } else {
                bent.points.push(point);
                bent.corridor.push(ends[1]);
            }
        }
        bent.add_up_cost();
        bent
    }

    /// Adds the steps between the two `ends` of a run to `path`, which has got to the first.
    fn add_run(&self, path: &mut NavPath, ends: &[PathPoint]) {
        let mut from = cell_of(&ends[0]);
        let mut is_going_straight = false;
        for to in Cells::new(ends, path.layout).skip(1) {
            let mut end = PathPoint::new(to, Segment::Steps, in_cells(self.step_cost(from, to)));
            if let Some(bend) = self.bend_between(from, to) {
                self.add_bend(path, from, bend);
                end.segment = Segment::Line;
            } else if is_going_straight {
                path.points.pop();
                end.cost += path.corridor.pop().map_or(0.0, |last| last.cost);
            }
            is_going_straight = end.segment == Segment::Steps;
            path.points.push(self.cell_position(to));
            path.corridor.push(end);
            from = to;
        }
    }

    /// Adds a bend on the way out of `cell`, on whose centre the path ends. From one bend to the next it
    /// leaves the centre out if it can, so that it runs straight along a straight wall.
    fn add_bend(&self, path: &mut NavPath, cell: GridCell, bend: Vec3) {
        let last = path.points.len() - 1;
        let follows_bend = last > 0
            && path.corridor[last].segment == Segment::Line
            && path.points[last - 1] != self.cell_position(cell_of(&path.corridor[last - 1]));
        if follows_bend && self.is_clear_on_floor(path.points[last - 1], bend, cell.floor) {
            path.points[last] = bend;
        } else {
            path.points.push(bend);
            path.corridor.push(PathPoint::new(cell, Segment::Line, 0.0));
        }
    }
}
