//! Plane geometry in double precision, as the map is drawn.

use bevy::{math::DVec2, prelude::*};

use crate::{compat::Aabb2d, model::nearest_on_segment};

pub(super) type Line = [DVec2; 2];

/// A box whose sides follow the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    #[inline]
    pub fn of(points: impl IntoIterator<Item = DVec2>) -> Self {
        let empty = Self {
            min: DVec2::MAX,
            max: DVec2::MIN,
        };
        points.into_iter().fold(empty, |bounds, point| Self {
            min: bounds.min.min(point),
            max: bounds.max.max(point),
        })
    }

    #[inline]
    pub fn around(centre: DVec2, reach: f64) -> Self {
        Self::of([centre]).grown(reach)
    }

    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    #[inline]
    pub fn touches(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn contains(self, point: DVec2) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    /// Anticlockwise.
    pub fn corners(self) -> [DVec2; 4] {
        let Self { min, max } = self;
        [min, min.with_x(max.x), max, max.with_x(min.x)]
    }
}

impl From<Aabb2d> for Bounds {
    #[inline]
    fn from(bounds: Aabb2d) -> Self {
        Self {
            min: bounds.min.as_dvec2(),
            max: bounds.max.as_dvec2(),
        }
    }
}

impl From<Bounds> for Aabb2d {
    /// Rounds outwards.
    #[inline]
    fn from(bounds: Bounds) -> Self {
        Self {
            min: bounds.min.as_vec2().map(f32::next_down),
            max: bounds.max.as_vec2().map(f32::next_up),
        }
    }
}

#[inline]
pub(super) fn distance_squared_to(line: Line, point: DVec2) -> f64 {
    nearest_on_segment(line, point).distance_squared(point)
}

/// The share of the way along `line` at which `other` crosses it, or ends on it.
#[inline]
pub(super) fn crossing([from, to]: Line, [start, end]: Line) -> Option<f64> {
    let (along, across) = (to - from, end - start);
    let scale = along.perp_dot(across).recip();
    let [share, other_share] = [across, along].map(|side| (start - from).perp_dot(side) * scale);
    ((0.0..=1.0).contains(&share) && (-1e-9..=1.0 + 1e-9).contains(&other_share)).then_some(share)
}

/// Everything within `reach` of a line.
#[derive(Clone, Copy)]
pub(super) struct Sweep {
    pub line: Line,
    pub reach: f64,
    /// Zero if the line is a point.
    normal: DVec2,
    pub bounds: Bounds,
}

impl Sweep {
    #[inline]
    pub fn new(line: Line, reach: f64) -> Self {
        Self {
            line,
            reach,
            normal: (line[1] - line[0]).perp().normalize_or_zero(),
            bounds: Bounds::of(line).grown(reach),
        }
    }

    #[inline]
    pub fn touches(&self, other: Line) -> bool {
        let [from, to] = self.line;
        let [near, far] = other.map(|end| self.normal.dot(end - from));
        if near.min(far) > self.reach
            || near.max(far) < -self.reach
            || !self.bounds.touches(Bounds::of(other))
        {
            return false;
        }
        let across = other[1] - other[0];
        let is_near = |line, point| distance_squared_to(line, point) <= self.reach * self.reach;
        near * far < 0.0 && across.perp_dot(from - other[0]) * across.perp_dot(to - other[0]) < 0.0
            || is_near(other, from)
            || from != to
                && (is_near(other, to) || other.into_iter().any(|end| is_near(self.line, end)))
    }

    /// A quick test that errs only by saying yes.
    #[inline]
    pub fn may_touch(&self, bounds: Bounds) -> bool {
        let spread = self.normal.abs().dot(bounds.size()) / 2.0;
        self.normal.dot(bounds.centre() - self.line[0]).abs() <= spread + self.reach
    }
}

/// Positive if the vertices run anticlockwise.
pub(super) fn signed_area(vertices: &[DVec2]) -> f64 {
    let fan = vertices.array_windows();
    fan.map(|&[a, b]| (a - vertices[0]).perp_dot(b - vertices[0]))
        .sum::<f64>()
        / 2.0
}

/// Whether a polygon of either winding is convex. A vertex may be `tolerance` out of line.
pub(super) fn is_convex(vertices: &[DVec2], tolerance: f64) -> bool {
    let (count, winding) = (vertices.len(), signed_area(vertices).signum());
    let side = |at: usize| vertices[(at + 1) % count] - vertices[at];
    let sides: Vec<_> = (0..count)
        .map(side)
        .filter(|&it| it != DVec2::ZERO)
        .collect();
    let turns = || sides.iter().zip(sides.iter().cycle().skip(1));
    // A star turns the same way at each vertex, but goes round more than once.
    let laps = turns().filter(|(a, b)| a.y < 0.0 && b.y >= 0.0).count();
    laps <= 1 && turns().all(|(&a, &b)| a.perp_dot(b) * winding >= -tolerance * (a + b).length())
}

/// The part of a polygon that lies within `margin` of the inner side of each of `sides`, which run
/// anticlockwise (Sutherland and Hodgman, 1974).
pub(super) fn clipped(
    mut vertices: Vec<DVec2>,
    sides: impl Iterator<Item = Line>,
    margin: f64,
) -> Vec<DVec2> {
    for [start, end] in sides {
        let inward = (end - start).perp().normalize_or_zero();
        let mut kept = Vec::with_capacity(vertices.len() + 1);
        for [from, to] in crate::model::edges(vertices.iter().copied()) {
            let [before, after] = [from, to].map(|vertex| inward.dot(vertex - start) + margin);
            kept.extend((before >= 0.0).then_some(from));
            if (before >= 0.0) != (after >= 0.0) {
                kept.push(from.lerp(to, before / (before - after)));
            }
        }
        vertices = kept;
    }
    vertices
}

/// Sixteen directions, about evenly spaced. The first four are along the axes.
pub(super) fn compass() -> impl Iterator<Item = DVec2> {
    let quarter =
        [(1.0, 0.0), (12.0, 5.0), (1.0, 1.0), (5.0, 12.0)].map(|way| DVec2::from(way).normalize());
    (quarter.into_iter()).flat_map(|way| [way, way.perp(), -way, -way.perp()])
}
