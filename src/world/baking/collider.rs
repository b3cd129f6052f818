//! The triangles of Avian's 3D colliders.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use avian3d::{
    collision::collider::trimesh_builder::{Trimesh, TrimeshBuilder},
    parry::{
        shape::{Ball, SharedShape, SupportMap, TypedShape},
        transformation::try_convex_hull,
    },
    prelude::{Collider, ColliderDisabled, Sensor},
};
use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    models::{Model, Source},
    parts::Parts,
};
use crate::{
    compat::{OnAdd, OnRemove},
    mesh::{BakeError, Shape},
};

/// The sides of a circle, which then misses by a 200th of its radius.
const SIDES: u32 = 32;

const HALF_SPACE: BakeError =
    BakeError::Unreadable("its Collider is a half space, which has no end: use a cuboid");

pub(super) fn build(app: &mut App) {
    app.add_observer(
        |on: OnRemove<(Collider, Sensor, ColliderDisabled)>, mut parts: ResMut<Parts>| {
            parts.note_change(on.entity);
        },
    )
    .add_observer(
        |on: OnAdd<(Sensor, ColliderDisabled)>, mut parts: ResMut<Parts>| {
            parts.note_change(on.entity);
        },
    );
}

#[derive(QueryData)]
pub(super) struct Body {
    collider: &'static Collider,
    is_sensor: Has<Sensor>,
    is_disabled: Has<ColliderDisabled>,
}

impl BodyItem<'_, '_> {
    /// `None` if it stops nothing. It is not scaled, since the entity's transform does that.
    pub fn source(&self) -> Option<Source> {
        let shape = ColliderShape(self.collider.shape().clone());
        (!self.is_sensor && !self.is_disabled).then_some(Source::Collider(shape))
    }
}

/// It is equal only to its own clones.
#[derive(Clone)]
pub(super) struct ColliderShape(SharedShape);

impl PartialEq for ColliderShape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.0, &other.0.0)
    }
}

impl Eq for ColliderShape {}

impl Hash for ColliderShape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0.0).cast::<()>().hash(state);
    }
}

impl ColliderShape {
    pub fn model(&self) -> Result<Model, BakeError> {
        let shape = self.0.clone();
        if shape.as_halfspace().is_some() {
            return Err(HALF_SPACE);
        }
        let bounds = shape.compute_local_aabb();
        let reach = bounds.mins.abs().max(bounds.maxs.abs()).length();
        Ok(Model::new(reach, move || {
            let Trimesh { vertices, indices } = triangles(&shape).unwrap_or_default();
            Shape::new(vertices, indices)
        }))
    }
}

/// `None` for a shape that has no surface, such as a polyline.
fn triangles(shape: &SharedShape) -> Option<Trimesh> {
    match shape.as_typed_shape() {
        TypedShape::Compound(compound) => {
            let mut whole = Trimesh::default();
            for (pose, part) in compound.shapes() {
                let mut part = triangles(part).unwrap_or_default();
                part.vertices
                    .iter_mut()
                    .for_each(|vertex| *vertex = *pose * *vertex);
                whole.extend(part);
            }
            Some(whole)
        }
        // Avian leaves out the rounding of these.
        TypedShape::RoundCuboid(_)
        | TypedShape::RoundTriangle(_)
        | TypedShape::RoundCylinder(_)
        | TypedShape::RoundCone(_)
        | TypedShape::RoundConvexPolyhedron(_)
        | TypedShape::Custom(_) => hull(shape.as_support_map()?),
        _ => TrimeshBuilder::new(shape.clone())
            .fallback_subdivisions(SIDES)
            .build()
            .ok(),
    }
}

fn hull(shape: &dyn SupportMap) -> Option<Trimesh> {
    let (directions, _) = Ball::new(1.0).to_trimesh(SIDES, SIDES / 2);
    let points = directions
        .into_iter()
        .map(|direction| shape.local_support_point(direction));
    let (vertices, indices) = try_convex_hull(&Vec::from_iter(points)).ok()?;
    Some(Trimesh { vertices, indices })
}
