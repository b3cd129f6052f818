//! Flat shapes, and how near they come to points, segments and cells.

use std::f32::consts::{PI, TAU};

use bevy::{
    math::{Affine2, DVec2},
    prelude::*,
};

use super::{
    distances::{distance_to_polygon, edges, encloses, nearest_on_segment},
    map_error::{MapError, Quantity},
};
use crate::compat::Aabb2d;

/// The outline of an obstacle, made from a Bevy `Rectangle`, `Circle`, `Ellipse`, `Capsule2d`,
/// `Triangle2d`, `RegularPolygon`, `ConvexPolygon` or `Polygon` (which may be concave).
///
/// It lies as the map is drawn: +Y is up the map, which on the XZ plane is −Z.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct NavShape {
    /// A point, a segment or a polygon. The shape is everything within `rounding` of it.
    core: Vec<Vec2>,
    rounding: f32,
    /// The least dimension that it was given, kept to report a negative one.
    least_size: f32,
    is_polygon: bool,
}

impl From<Circle> for NavShape {
    fn from(circle: Circle) -> Self {
        Self::rounded(vec![Vec2::ZERO], circle.radius, circle.radius)
    }
}

impl From<Capsule2d> for NavShape {
    fn from(capsule: Capsule2d) -> Self {
        let end = Vec2::Y * capsule.half_length;
        Self::rounded(vec![-end, end], capsule.radius, capsule.half_length * 2.0)
    }
}

impl From<Rectangle> for NavShape {
    fn from(rectangle: Rectangle) -> Self {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        let corners = corners.map(|corner| Vec2::from(corner) * rectangle.half_size);
        Self {
            least_size: rectangle.size().min_element(),
            ..Polygon::new(corners).into()
        }
    }
}

impl From<Triangle2d> for NavShape {
    fn from(triangle: Triangle2d) -> Self {
        Polygon::new(triangle.vertices).into()
    }
}

impl From<Polygon> for NavShape {
    fn from(polygon: Polygon) -> Self {
        Self {
            is_polygon: true,
            ..Self::rounded(polygon.vertices, 0.0, 0.0)
        }
    }
}

impl From<ConvexPolygon> for NavShape {
    fn from(polygon: ConvexPolygon) -> Self {
        Polygon::from(polygon).into()
    }
}

impl From<RegularPolygon> for NavShape {
    fn from(polygon: RegularPolygon) -> Self {
        Polygon::new(polygon.vertices(0.0)).into()
    }
}

impl From<Ellipse> for NavShape {
    fn from(ellipse: Ellipse) -> Self {
        let circle = Self::rounded(vec![Vec2::ZERO], 1.0, ellipse.half_size.min_element() * 2.0);
        circle.transformed(Affine2::from_scale(ellipse.half_size))
    }
}

impl NavShape {
    fn rounded(core: Vec<Vec2>, rounding: f32, least_size: f32) -> Self {
        Self {
            core,
            rounding,
            least_size,
            is_polygon: false,
        }
    }

    /// Everything within `rounding` of a point, a segment or a polygon.
    pub(crate) fn from_parts(core: Vec<Vec2>, rounding: f32) -> Self {
        Self {
            is_polygon: !(1..=2).contains(&core.len()),
            ..Self::rounded(core, rounding, 0.0)
        }
    }

    pub(crate) fn parts(&self) -> (&[Vec2], f32) {
        (&self.core, self.rounding)
    }

    /// The shape, moved by `offset`.
    pub fn at(self, offset: Vec2) -> Self {
        self.transformed(Affine2::from_translation(offset))
    }

    /// The shape, moved, turned and scaled.
    pub fn transformed(mut self, transform: Affine2) -> Self {
        let (x_axis, y_axis) = (transform.matrix2.x_axis, transform.matrix2.y_axis);
        let scale = x_axis.length_squared();
        let distortion = (scale - y_axis.length_squared()).abs() + x_axis.dot(y_axis).abs();
        if self.rounding > 0.0 && distortion > 1e-4 * scale {
            // A stretched circle is no longer round.
            self.core = self.outline();
            self.rounding = 0.0;
        }
        self.rounding *= scale.sqrt();
        for vertex in &mut self.core {
            *vertex = transform.transform_point2(*vertex);
        }
        self
    }

    /// The vertices of a polygon that just encloses the shape.
    pub fn outline(&self) -> Vec<Vec2> {
        const SIDES: usize = 32;
        let (Some(&first), Some(&last)) = (self.core.first(), self.core.last()) else {
            return Vec::new();
        };
        if self.rounding == 0.0 {
            return self.core.clone();
        }
        let along = (last - first).normalize_or(Vec2::Y);
        let reach = self.rounding / (PI / SIDES as f32).cos();
        let vertex = |side: usize| {
            let out = Vec2::from_angle((side as f32 + 0.5) * TAU / SIDES as f32).rotate(along);
            out * reach + if out.dot(along) > 0.0 { last } else { first }
        };
        (0..SIDES).map(vertex).collect()
    }

    pub(crate) fn check(&self) -> Result<(), MapError> {
        if self.is_polygon && self.core.len() < 3 {
            return Err(MapError::TooFewVertices(self.core.len()));
        }
        Quantity::ShapeSize.check_all(&[self.least_size, self.rounding])?;
        for vertex in &self.core {
            Quantity::ShapePosition.check_all(&vertex.to_array())?;
        }
        Ok(())
    }

    pub(crate) fn bounds(&self) -> Aabb2d {
        let vertices = || self.core.iter().copied();
        Aabb2d {
            min: vertices().fold(Vec2::MAX, Vec2::min) - self.rounding,
            max: vertices().fold(Vec2::MIN, Vec2::max) + self.rounding,
        }
    }

    fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> + Clone {
        edges(self.core.iter().map(|vertex| vertex.as_dvec2()))
    }

    /// How far `point` is from the shape's outline; negative inside it.
    pub(crate) fn signed_distance_to(&self, point: DVec2) -> f64 {
        let gaps = self
            .edges()
            .map(|edge| nearest_on_segment(edge, point).distance_squared(point));
        let gap = gaps.fold(f64::INFINITY, f64::min).sqrt();
        let side = if encloses(self.edges(), point) {
            -1.0
        } else {
            1.0
        };
        gap * side - f64::from(self.rounding)
    }

    /// The direction and the distance from a point to the shape, unless the point is in its core.
    pub(crate) fn contact(&self, point: DVec2) -> Option<(DVec2, f64)> {
        let offsets = self
            .edges()
            .map(|edge| nearest_on_segment(edge, point) - point);
        let nearest = offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
        let toward = nearest
            .try_normalize()
            .filter(|_| !encloses(self.edges(), point))?;
        Some((toward, nearest.length() - f64::from(self.rounding)))
    }

    /// How far a segment is from the shape: zero or less if they touch.
    pub(crate) fn gap_to(&self, segment: [Vec2; 2]) -> f64 {
        distance_to_polygon(self.edges(), segment.map(|end| end.as_dvec2()))
            - f64::from(self.rounding)
    }

    /// Reports shares of the way along a line, among which are all those where it crosses the outline.
    pub(crate) fn possible_crossings(&self, [from, to]: [DVec2; 2], mut report: impl FnMut(f64)) {
        let (along, rounding) = (to - from, f64::from(self.rounding));
        let mut offer = |share: f64| {
            if (0.0..1.0).contains(&share) {
                report(share);
            }
        };
        for [start, end] in self.edges() {
            let normal = (end - start).perp().normalize_or_zero();
            let abreast = (start - from).dot(along) / along.length_squared();
            let miss = (from + along * abreast).distance_squared(start);
            let half_chord = ((rounding * rounding - miss) / along.length_squared()).sqrt();
            for side in [-1.0, 1.0] {
                offer(((start - from).dot(normal) + side * rounding) / along.dot(normal));
                offer(abreast + side * half_chord);
            }
        }
    }

    /// Whether the shape touches the segment.
    pub(crate) fn touches(&self, from: Vec2, to: Vec2) -> bool {
        self.gap_to([from, to]) <= 0.0
    }

    /// Whether the shape touches the polygon with these corners.
    pub(crate) fn overlaps(&self, corners: &[DVec2]) -> bool {
        self.comes_within(0.0, corners)
    }

    /// Whether the shape is at most `margin` from the polygon with these corners.
    pub(crate) fn comes_within(&self, margin: f64, corners: &[DVec2]) -> bool {
        let outline = edges(corners.iter().copied());
        let reach = f64::from(self.rounding) + margin;
        encloses(self.edges(), corners[0])
            || self
                .edges()
                .any(|edge| distance_to_polygon(outline.clone(), edge) <= reach)
    }
}
