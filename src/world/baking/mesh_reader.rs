//! Copying the triangles of a `Mesh`, over several frames if it is large.

use bevy::prelude::*;
use bevy_mesh::{Indices, Mesh, PrimitiveTopology};

use super::models::Model;
use crate::mesh::{BakeError, Shape};

const NOT_IN_MAIN_WORLD: BakeError =
    BakeError::Unreadable("its Mesh is only on the GPU, and needs RenderAssetUsages::MAIN_WORLD");
const NO_POSITIONS: BakeError = BakeError::Unreadable("its Mesh has no positions of three f32s");

/// Ends a strip of triangles.
const RESTART: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct MeshReader {
    /// How many vertices and indices there are to read.
    counts: [usize; 2],
    vertices: Vec<Vec3>,
    indices: Vec<u32>,
    /// The greatest of each coordinate, whatever its sign.
    farthest: Vec3,
}

impl MeshReader {
    /// Takes a unit from `work` for each vertex or triangle. `None` if that runs out first.
    pub fn advance(&mut self, mesh: &Mesh, work: &mut usize) -> Result<Option<Model>, BakeError> {
        let positions = mesh
            .try_attribute_option(Mesh::ATTRIBUTE_POSITION)
            .or(Err(NOT_IN_MAIN_WORLD))?;
        let positions = (positions.and_then(|it| it.as_float3())).ok_or(NO_POSITIONS)?;
        let indices = mesh.try_indices_option().or(Err(NOT_IN_MAIN_WORLD))?;
        let counts = [
            positions.len(),
            indices.map_or(positions.len(), Indices::len),
        ];
        if counts != self.counts {
            *self = Self {
                counts,
                vertices: Vec::with_capacity(counts[0]),
                indices: Vec::with_capacity(counts[1]),
                farthest: Vec3::ZERO,
            };
        }
        let mut next = |done: usize, count: usize, per_unit: usize| {
            let more = (count - done).min(work.saturating_mul(per_unit));
            *work -= more.div_ceil(per_unit);
            done..done + more
        };
        for &position in &positions[next(self.vertices.len(), counts[0], 1)] {
            self.vertices.push(position.into());
            self.farthest = self.farthest.max(Vec3::from(position).abs());
        }
        let (part, topology) = (
            next(self.indices.len(), counts[1], 3),
            mesh.primitive_topology(),
        );
        let widened = |&index: &u16| match (index, topology) {
            (u16::MAX, PrimitiveTopology::TriangleStrip) => RESTART,
            _ => index.into(),
        };
        match indices {
            Some(Indices::U32(indices)) => self.indices.extend(&indices[part]),
            Some(Indices::U16(indices)) => self.indices.extend(indices[part].iter().map(widened)),
            None => self.indices.extend(part.map(|index| index as u32)),
        }
        if [self.vertices.len(), self.indices.len()] != counts {
            return Ok(None);
        }
        let whole = std::mem::take(self);
        Ok(Some(Model::new(whole.farthest.length(), move || {
            Shape::new(whole.vertices, triangles(&whole.indices, topology))
        })))
    }
}

/// Lines and points have none.
fn triangles(indices: &[u32], topology: PrimitiveTopology) -> Vec<[u32; 3]> {
    let wound =
        |(at, &[a, b, c]): (usize, &[u32; 3])| if at % 2 == 0 { [a, b, c] } else { [b, a, c] };
    match topology {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => (indices.split(|&index| index == RESTART))
            .flat_map(|strip| strip.array_windows().enumerate().map(wound))
            .collect(),
        _ => Vec::new(),
    }
}
