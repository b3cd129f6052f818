//! Why a mesh could not be made.

use bevy::prelude::*;
use thiserror::Error;

use super::NavMesh;
use crate::model::MapError;

/// Why a [`NavMesh`] could not be made. An outline counts as polygon 0, and its holes from 1.
#[derive(Clone, Copy, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum MeshError {
    /// A polygon has fewer than three vertices.
    #[error("polygon {polygon} has {vertices} vertices, and needs at least 3")]
    TooFewVertices {
        /// Its position in the list.
        polygon: usize,
        /// How many it has.
        vertices: usize,
    },
    /// A polygon names a vertex that is not in the list.
    #[error("polygon {polygon} names vertex {vertex}, but there are only {vertices}")]
    UnknownVertex {
        /// Its position in the list.
        polygon: usize,
        /// The number that it gives.
        vertex: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A vertex is NaN, infinite or too far out.
    #[error(
        "polygon {polygon} has a vertex at {position}: each coordinate must be within ±{:e}",
        NavMesh::MAX_COORDINATE
    )]
    Position {
        /// The polygon's position in the list.
        polygon: usize,
        /// Where the vertex is, as the map is drawn.
        position: Vec2,
    },
    /// A polygon has a hollow, or crosses itself.
    #[error("polygon {polygon} is not convex: split it, or use `NavMesh::from_outline`")]
    NotConvex {
        /// Its position in the list.
        polygon: usize,
    },
    /// The grid that it was to be made from has a fault.
    #[error(transparent)]
    Grid(#[from] MapError),
    /// There is nothing to walk on.
    #[error("the mesh has no area: its polygons are empty, or its holes cover them")]
    NoArea,
    /// There is more of something than a mesh can hold.
    #[error("a mesh holds at most {limit} {things}")]
    TooMany {
        /// What there is too much of.
        things: &'static str,
        /// How many fit.
        limit: usize,
    },
    /// The spacing is not a number, or too fine for the mesh's size.
    #[error("the spacing is {spacing}, but for this mesh must be between {least} and 1e9")]
    Spacing {
        /// What was asked for.
        spacing: f32,
        /// The finest that the mesh allows.
        least: f32,
    },
}
