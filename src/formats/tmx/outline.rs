//! The areas and lines that Tiled's shapes stand for.

use bevy::{math::Affine2, prelude::*};
use tiled::{ObjectData, ObjectShape};

use crate::{grid::Geometry, model::NavShape};

/// Half the width of a line, in cells.
const LINE_RADIUS: f32 = 0.01;

#[derive(Clone)]
pub(super) enum Outline {
    Area(NavShape),
    Line([Vec2; 2]),
}

/// Points and labels have neither an area nor a length.
pub(super) fn has_extent(shape: &ObjectShape) -> bool {
    match shape {
        ObjectShape::Point(..) | ObjectShape::Text { .. } => false,
        ObjectShape::Polygon { points } | ObjectShape::Polyline { points } => {
            points.iter().any(|&point| point != points[0])
        }
        &(ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height }) => (width, height) != (0.0, 0.0),
    }
}

/// From an object's own pixels to those round it. `projection` takes its position there.
pub(super) fn placement(object: &ObjectData, projection: Affine2) -> Affine2 {
    let position = projection.transform_point2(Vec2::new(object.x, object.y));
    Affine2::from_angle_translation(object.rotation.to_radians(), position)
}

/// From the coordinates of objects on an isometric grid to pixels. They run along the cells' sides,
/// each of which counts as a cell's height.
pub(super) fn isometric_projection(cell: Vec2) -> Affine2 {
    let across = cell.x / cell.y / 2.0;
    Affine2::from_mat2(Mat2::from_cols_array(&[across, 0.5, -across, 0.5]))
}

impl Outline {
    /// The outlines of an object that shows no tile.
    pub fn all_of(object: &ObjectData, projection: Affine2, pixels_to_world: Affine2) -> Vec<Self> {
        let to_world = pixels_to_world
            * placement(object, projection)
            * Affine2::from_mat2(projection.matrix2);
        let line = |ends: [Vec2; 2]| Self::Line(ends.map(|end| to_world.transform_point2(end)));
        let size = match &object.shape {
            ObjectShape::Polygon { points } if points.len() > 2 => {
                let polygon = Polygon::new(points.iter().copied().map(Vec2::from));
                return vec![Self::Area(NavShape::from(polygon).transformed(to_world))];
            }
            ObjectShape::Polygon { points } | ObjectShape::Polyline { points } => {
                let segments = points.array_windows().filter(|[from, to]| from != to);
                return segments.map(|ends| line(ends.map(Vec2::from))).collect();
            }
            ObjectShape::Point(..) | ObjectShape::Text { .. } => return Vec::new(),
            &(ObjectShape::Rect { width, height }
            | ObjectShape::Ellipse { width, height }
            | ObjectShape::Capsule { width, height }) => Vec2::new(width, height),
        };
        let (narrow, wide) = (size.abs().min_element(), size.abs().max_element());
        let centred = match object.shape {
            _ if narrow == 0.0 => return vec![line([Vec2::ZERO, size])],
            ObjectShape::Ellipse { .. } => Ellipse::from_size(size.abs()).into(),
            ObjectShape::Capsule { .. } => {
                let angle = if size.x > size.y {
                    90_f32.to_radians()
                } else {
                    0.0
                };
                NavShape::from(Capsule2d::new(narrow / 2.0, wide - narrow))
                    .transformed(Affine2::from_angle(angle))
            }
            _ => Rectangle::from_size(size.abs()).into(),
        };
        vec![Self::Area(centred.at(size / 2.0).transformed(to_world))]
    }

    pub fn shape(&self, geometry: &Geometry) -> NavShape {
        match *self {
            Self::Area(ref shape) => shape.clone(),
            Self::Line([from, to]) => {
                let radius = geometry.cell_size.max_element() * LINE_RADIUS;
                let angle = Vec2::Y.angle_to((to - from).normalize_or(Vec2::Y));
                NavShape::from(Capsule2d::new(radius, from.distance(to)))
                    .transformed(Affine2::from_angle_translation(angle, from.midpoint(to)))
            }
        }
    }

    /// Whether it is the very outline of a cell that is centred on the origin.
    pub fn is_whole_cell(&self, geometry: &Geometry) -> bool {
        let Self::Area(shape) = self else {
            return false;
        };
        let vertices = shape.outline();
        let tolerance = geometry.cell_size.min_element() * LINE_RADIUS;
        let mut corners = (geometry.layout.corners())
            .map(|it| (geometry.unit_to_map(it) - geometry.unit_to_map(default())).as_vec2());
        vertices.len() == corners.clone().count()
            && corners.all(|corner| vertices.iter().any(|it| it.distance(corner) <= tolerance))
    }
}
