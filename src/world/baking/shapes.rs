//! Reading the triangles of a `Mesh`.

use bevy::prelude::*;
use bevy_mesh::{Indices, Mesh, PrimitiveTopology};

use crate::mesh::{BakeError, Shape};

const NOT_IN_MAIN_WORLD: BakeError =
    BakeError::Unreadable("its Mesh is only on the GPU, and needs RenderAssetUsages::MAIN_WORLD");

/// Lines and points have none.
pub(super) fn shape_of(mesh: &Mesh) -> Result<Shape, BakeError> {
    let positions = mesh
        .try_attribute_option(Mesh::ATTRIBUTE_POSITION)
        .or(Err(NOT_IN_MAIN_WORLD))?;
    let positions = positions.and_then(|positions| positions.as_float3());
    let positions = positions.ok_or(BakeError::Unreadable(
        "its Mesh has no positions of three f32s",
    ))?;
    let indices: Vec<u32> = match mesh.try_indices_option().or(Err(NOT_IN_MAIN_WORLD))? {
        Some(Indices::U32(indices)) => indices.clone(),
        Some(Indices::U16(indices)) => indices.iter().map(|&index| index.into()).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            let is_restart = |&index: &u32| match mesh.indices() {
                Some(Indices::U16(_)) => index == u32::from(u16::MAX),
                _ => index == u32::MAX,
            };
            let wound = |(at, &[a, b, c]): (usize, &[u32; 3])| {
                if at % 2 == 0 { [a, b, c] } else { [b, a, c] }
            };
            let strips = indices.split(is_restart);
            strips
                .flat_map(|strip| strip.array_windows().enumerate().map(wound))
                .collect()
        }
        _ => Vec::new(),
    };
    Ok(Shape::new(
        positions.iter().copied().map(Vec3::from).collect(),
        triangles,
    ))
}
