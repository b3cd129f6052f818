//! From the shape of a collider to those of obstacles.

use avian2d::{
    collision::collider::{EllipseColliderShape, RegularPolygonColliderShape},
    parry::{
        math::Vector,
        shape::{Segment, SharedShape, SupportMap, TypedShape},
    },
};
use bevy::{math::Affine2, prelude::*};

use crate::model::NavShape;

/// How far a half space is taken to reach.
const FAR: f32 = 1e6;

/// The sides of the polygon that stands for a convex shape with curves.
const SIDES: u8 = 24;

fn point(vector: Vector) -> Vec2 {
    vec2(vector.x, vector.y)
}

fn polygon(vertices: &[Vector]) -> NavShape {
    Polygon::new(vertices.iter().copied().map(point)).into()
}

fn line(segment: Segment, radius: f32) -> NavShape {
    NavShape::from_parts(vec![point(segment.a), point(segment.b)], radius)
}

/// A polygon of tangents to a convex shape.
fn around(shape: &dyn SupportMap) -> NavShape {
    let tangent = |side: u8| {
        let normal = Vec2::from_angle(f32::from(side) * std::f32::consts::TAU / f32::from(SIDES));
        (
            normal,
            normal.dot(point(
                shape.local_support_point(Vector::new(normal.x, normal.y)),
            )),
        )
    };
    let vertex = |side| {
        let [(first, near), (second, far)] = [side, side + 1].map(tangent);
        (first.perp() * far - second.perp() * near) / first.perp_dot(second)
    };
    Polygon::new((0..SIDES).map(vertex)).into()
}

/// Shapes that together cover a collider's, before it is scaled.
pub(super) fn outlines(shape: &SharedShape) -> Vec<NavShape> {
    let whole = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => Circle::new(ball.radius).into(),
        TypedShape::Cuboid(cuboid) => Rectangle::from_size(point(cuboid.half_extents) * 2.0).into(),
        TypedShape::Capsule(capsule) => line(capsule.segment, capsule.radius),
        TypedShape::Segment(&segment) => line(segment, 0.0),
        TypedShape::Triangle(triangle) => polygon(triangle.vertices()),
        TypedShape::ConvexPolygon(convex) => polygon(convex.points()),
        TypedShape::HalfSpace(half) => {
            let (inward, along) = (point(half.normal) * -FAR, point(half.normal).perp() * FAR);
            Polygon::new([along, along + inward, inward - along, -along]).into()
        }
        TypedShape::TriMesh(mesh) => {
            return mesh.triangles().map(|it| polygon(it.vertices())).collect();
        }
        TypedShape::Polyline(lines) => return lines.segments().map(|it| line(it, 0.0)).collect(),
        TypedShape::HeightField(field) => {
            return field.segments().map(|it| line(it, 0.0)).collect();
        }
        TypedShape::Voxels(voxels) => {
            let square = NavShape::from(Rectangle::from_size(point(voxels.voxel_size())));
            let filled = voxels.voxels().filter(|voxel| !voxel.state.is_empty());
            return filled
                .map(|voxel| square.clone().at(point(voxel.center)))
                .collect();
        }
        TypedShape::Compound(compound) => {
            let parts = compound.shapes().iter().flat_map(|(pose, part)| {
                let [x_axis, y_axis] =
                    [Vector::X, Vector::Y].map(|axis| point(pose.rotation * axis));
                let placed = Affine2::from_cols(x_axis, y_axis, point(pose.translation));
                outlines(part)
                    .into_iter()
                    .map(move |shape| shape.transformed(placed))
            });
            return parts.collect();
        }
        _ => other_outline(shape),
    };
    vec![whole]
}

fn other_outline(shape: &SharedShape) -> NavShape {
    if let Some(ellipse) = shape.as_shape::<EllipseColliderShape>() {
        return ellipse.0.into();
    }
    if let Some(regular) = shape.as_shape::<RegularPolygonColliderShape>() {
        return regular.0.into();
    }
    shape.as_support_map().map(around).unwrap_or_else(|| {
        let bounds = shape.compute_local_aabb();
        NavShape::from(Rectangle::from_size(point(bounds.extents()))).at(point(bounds.center()))
    })
}
