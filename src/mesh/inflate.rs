//! Growing walls and obstacles by a body's radius, so that its centre alone need be kept out.
//!
//! A rounded corner is replaced by tangents to it, so no outline cuts inside the radius. Only square
//! roots are taken, which every machine rounds alike.

use bevy::math::DVec2;
use smallvec::{SmallVec, smallvec};

use super::{
    frame::Frame,
    geometry::{is_convex, signed_area},
    overlay::{Contour, enclosed},
};
use crate::model::NavShape;

/// The cosines of the most that an outline turns at one vertex. Each vertex is a corner to search, so
/// a box gets eight, and a circle sixteen. A point's margin is too thin to need rounding.
const BODY_TURN: f64 = 0.7;
const CURVE_TURN: f64 = 0.92;
const MARGIN_TURN: f64 = -0.87;

/// It gives a circle 32 sides, which lie within 0.5% of it.
const FINE_TURN: f64 = 0.98;

/// The margin that even a point keeps from an obstacle, in the frame's slack. It closes the crack between
/// obstacles that touch, and outlasts the rounding of a path to `f32`.
const MARGIN: f64 = 1.25;

/// Below this sine, two walls are in line.
const IN_LINE: f64 = 1e-3;

type Join = SmallVec<[DVec2; 8]>;

#[derive(Clone, Copy)]
pub(super) struct Inflation {
    pub distance: f64,
    least_cosine: f64,
}

impl Inflation {
    /// For a body of `radius`, round something that has a `rounding` of its own.
    pub fn new(frame: &Frame, radius: f64, rounding: f64) -> Self {
        // A body that exactly fits a gap must find it open.
        let clearance = (radius - frame.slack * 2.0).max(frame.slack * MARGIN);
        Self {
            distance: clearance + rounding,
            least_cosine: match (rounding > radius, radius > frame.slack * 8.0) {
                (true, _) => CURVE_TURN,
                (false, true) => BODY_TURN,
                (false, false) => MARGIN_TURN,
            },
        }
    }

    /// Adds the offsets of the vertices between two outward normals, the second anticlockwise of the first.
    fn round(self, from: DVec2, to: DVec2, offsets: &mut Join) {
        let cosine = from.dot(to);
        if cosine >= self.least_cosine {
            return offsets.push((from + to) * (self.distance / (1.0 + cosine)));
        }
        let middle = (from - to).perp().normalize();
        self.round(from, middle, offsets);
        self.round(middle, to, offsets);
    }

    /// The outline's vertices at the second of three in a row, with the solid on their left. There are
    /// none in a hollow.
    fn join(self, [before, vertex, after]: [DVec2; 3]) -> Join {
        let [from, to] = [vertex - before, after - vertex].map(|side| -side.perp().normalize());
        let (sine, mut join) = (from.perp_dot(to), Join::new());
        if sine >= 0.0 || sine > -IN_LINE && from.dot(to) > 0.0 {
            self.round(from, to, &mut join);
        }
        join.iter_mut().for_each(|offset| *offset += vertex);
        join
    }

    /// What lies beside the middle one of three walls in a row, which have the solid on their left, and
    /// round its far end.
    pub fn beside_wall(self, frame: &Frame, [before, start, end, after]: [DVec2; 4]) -> Contour {
        let outward = -(end - start).perp().normalize();
        let square = |vertex: DVec2| vertex + outward * self.distance;
        let first = self.join([before, start, end]).pop();
        let mut vertices: SmallVec<[DVec2; 16]> = smallvec![start, first.unwrap_or(square(start))];
        match self.join([start, end, after]) {
            join if join.is_empty() => vertices.push(square(end)),
            join => vertices.extend(join),
        }
        // It reaches into the solid, so that rounding leaves no sliver of ground along the wall.
        let inward = outward * -frame.tolerance * 2.0;
        vertices.extend([end, end + inward, start + inward]);
        frame.contour(&vertices)
    }

    /// The outline round a point, a line or a convex polygon, whose vertices differ and run anticlockwise.
    pub fn around_convex(self, core: &[DVec2]) -> Vec<DVec2> {
        if let &[centre] = core {
            let mut offsets = Join::new();
            self.round(DVec2::X, DVec2::NEG_X, &mut offsets);
            self.round(DVec2::NEG_X, DVec2::X, &mut offsets);
            return offsets.iter().map(|&offset| centre + offset).collect();
        }
        let vertex = |at: usize| core[at % core.len()];
        let join = |at| self.join([vertex(at), vertex(at + 1), vertex(at + 2)]);
        (0..core.len()).flat_map(join).collect()
    }

    /// Adds contours that together cover all that is near any `core`.
    fn around(self, frame: &Frame, mut core: Vec<DVec2>, contours: &mut Vec<Contour>) {
        if signed_area(&core) < 0.0 {
            core.reverse();
        }
        if core.len() <= 2 || signed_area(&core) > 0.0 && is_convex(&core, 0.0) {
            return contours.push(frame.contour(&self.around_convex(&core)));
        }
        contours.extend(enclosed(frame.contour(&core)));
        // Where an outline crosses itself, or has no area, either side of it may be the outside.
        for _ in 0..2 {
            let wall = |at: usize| [0, 1, 2, 3].map(|next| core[(at + next) % core.len()]);
            contours.extend((0..core.len()).map(|at| self.beside_wall(frame, wall(at))));
            core.reverse();
        }
    }
}

/// A shape's vertices, none the same as the one before, and its rounding.
fn core_of(shape: &NavShape) -> (Vec<DVec2>, f64) {
    let (core, rounding) = shape.parts();
    let mut core: Vec<_> = core.iter().map(|vertex| vertex.as_dvec2()).collect();
    core.dedup();
    if core.len() > 1 && core.first() == core.last() {
        core.pop();
    }
    (core, rounding.into())
}

/// Adds contours that cover all that the centre of a body must keep out of, not to touch `shape`.
pub(super) fn inflate(frame: &Frame, shape: &NavShape, radius: f64, contours: &mut Vec<Contour>) {
    let (core, rounding) = core_of(shape);
    Inflation::new(frame, radius, rounding).around(frame, core, contours);
}

/// No vertex that [`inflate`] gives is farther than this outside the shape's bounds.
pub(super) fn inflated_reach(frame: &Frame, shape: &NavShape, radius: f64) -> f64 {
    radius * 1.1 + f64::from(shape.parts().1) * 0.1 + frame.slack * 12.0
}

/// The polygon that stands for a shape which stamps a terrain.
pub(super) fn stamp_outline(shape: &NavShape) -> Vec<DVec2> {
    let (core, rounding) = core_of(shape);
    if rounding == 0.0 || core.len() > 2 {
        return core;
    }
    let inflation = Inflation {
        distance: rounding,
        least_cosine: CURVE_TURN,
    };
    inflation.around_convex(&core)
}

/// A polygon just outside a circle, with the middle of one side towards `facing`.
pub(super) fn around_circle(centre: DVec2, radius: f64, facing: DVec2) -> Vec<DVec2> {
    let inflation = Inflation {
        distance: radius,
        least_cosine: FINE_TURN,
    };
    let turn = (facing - centre).normalize_or(DVec2::X);
    let offsets = inflation.around_convex(&[DVec2::ZERO]).into_iter();
    offsets.map(|offset| centre + turn.rotate(offset)).collect()
}
