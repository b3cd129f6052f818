//! Boolean operations on outlines, in a mesh's integer coordinates.

use bevy::math::DVec2;
use i_overlay::{
    core::{
        fill_rule::FillRule,
        overlay::{IntOverlayOptions, Overlay, ShapeType},
        overlay_rule::OverlayRule,
        solver::Solver,
    },
    i_float::int::point::IntPoint,
};

use super::{
    frame::Frame,
    geometry::{Bounds, clipped},
};
use crate::model::edges;

/// A closed outline. Ground lies on its left.
pub(super) type Contour = Vec<IntPoint<i32>>;

/// An outer contour, then its holes.
pub(super) type Shape = Vec<Contour>;

impl Frame {
    /// Leaves out whatever is too far from the mesh for integer coordinates.
    pub fn contour(&self, vertices: &[DVec2]) -> Contour {
        let to_integers = |vertex: &DVec2| {
            let point = ((*vertex - self.centre) / self.quantum).round();
            IntPoint::new(point.x as i32, point.y as i32)
        };
        let range = self.integer_bounds();
        if vertices.iter().all(|&vertex| range.contains(vertex)) {
            return vertices.iter().map(to_integers).collect();
        }
        let near = clipped(vertices.to_vec(), edges(range.corners().into_iter()), 0.0);
        let clamped = near.iter().map(|vertex| vertex.clamp(range.min, range.max));
        clamped.map(|vertex| to_integers(&vertex)).collect()
    }

    #[inline]
    pub fn vertex(&self, point: IntPoint<i32>) -> DVec2 {
        self.centre + DVec2::new(point.x.into(), point.y.into()) * self.quantum
    }

    /// The part of `contours` that lies in `bounds`.
    pub fn crop(&self, contours: &[Contour], bounds: Bounds) -> Vec<Contour> {
        intersection(contours, &[self.contour(&bounds.corners())])
    }
}

fn combine(
    [subject, clip]: [&[Contour]; 2],
    rule: OverlayRule,
    fill: FillRule,
    options: IntOverlayOptions<u64>,
) -> Vec<Shape> {
    let capacity = subject.iter().chain(clip).map(Vec::len).sum();
    let mut overlay = Overlay::<i32>::new_custom(capacity, options, Solver::default());
    for (contours, role) in [(subject, ShapeType::Subject), (clip, ShapeType::Clip)] {
        for contour in contours.iter().filter(|contour| contour.len() >= 3) {
            overlay.add_contour(contour, role);
        }
    }
    overlay.overlay(rule, fill)
}

fn contours_of(operands: [&[Contour]; 2], rule: OverlayRule, fill: FillRule) -> Vec<Contour> {
    let shapes = combine(operands, rule, fill, IntOverlayOptions::default());
    shapes.into_iter().flatten().collect()
}

/// What an outline encloses by the even-odd rule, whichever way it runs and even if it crosses itself.
pub(super) fn enclosed(outline: Contour) -> Vec<Contour> {
    contours_of([&[outline], &[]], OverlayRule::Subject, FillRule::EvenOdd)
}

pub(super) fn intersection(one: &[Contour], other: &[Contour]) -> Vec<Contour> {
    contours_of([one, other], OverlayRule::Intersect, FillRule::NonZero)
}

pub(super) fn difference(subject: &[Contour], removed: &[Contour]) -> Vec<Contour> {
    contours_of(
        [subject, removed],
        OverlayRule::Difference,
        FillRule::NonZero,
    )
}

/// As [`difference`], in shapes that can be triangulated: where two contours touch, both have a vertex.
pub(super) fn shapes_left(subject: &[Contour], removed: &[Contour]) -> Vec<Shape> {
    let options = IntOverlayOptions::keep_output_points();
    combine(
        [subject, removed],
        OverlayRule::Difference,
        FillRule::NonZero,
        options,
    )
}
