//! Why a level could not be baked.

use bevy::prelude::*;
use thiserror::Error;

use crate::mesh::MeshError;

/// Why a level, or a part of it, could not be baked.
#[derive(Clone, Copy, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum BakeError {
    /// A field of [`BakeSettings`](super::BakeSettings) is out of range.
    #[error("BakeSettings::{setting} is {value}, but must be from {least} to {most}")]
    Setting {
        /// The field's name.
        setting: &'static str,
        /// What it is.
        value: f32,
        /// The least that it may be, given the other settings.
        least: f32,
        /// The most.
        most: f32,
    },
    /// A triangle names a vertex that is not in the list.
    #[error("triangle {triangle} names vertex {vertex}, but there are only {vertices}")]
    UnknownVertex {
        /// Its position in the list.
        triangle: usize,
        /// The number that it gives.
        vertex: u32,
        /// How many vertices there are.
        vertices: usize,
    },
    /// A corner of a triangle is NaN or infinite.
    #[error("triangle {triangle} has a corner at {position}, which is not finite")]
    NotFinite {
        /// Its position in the list.
        triangle: usize,
        /// Where the corner is, in the world.
        position: Vec3,
    },
    /// There is nothing to stand on.
    #[error(
        "the level has no floor: with Y up, no ground is within BakeSettings::max_slope, has BakeSettings::headroom \
         above it, and is a few times as wide as BakeSettings::voxel_size"
    )]
    NoFloor,
    /// The level is too wide, or too far from the origin, for its voxels.
    #[error(
        "the level reaches from {min} to {max} along X and Z, which is too far for voxels of {voxel_size}: raise \
         BakeSettings::voxel_size"
    )]
    TooLarge {
        /// Its least X and Z.
        min: Vec2,
        /// Its greatest.
        max: Vec2,
        /// The setting.
        voxel_size: f32,
    },
    /// The geometry over one place spans too many voxels from top to bottom.
    #[error(
        "the geometry near {near} is {height} tall, and at most {most} fits: raise BakeSettings::voxel_height"
    )]
    TooTall {
        /// The place, in the world.
        near: Vec3,
        /// From its lowest point to its highest.
        height: f32,
        /// What the setting allows.
        most: f32,
    },
    /// The geometry at one place has more storeys or fragments than can be numbered.
    #[error(
        "the geometry near {near} is too intricate: simplify it, or change BakeSettings::voxel_size"
    )]
    TooIntricate {
        /// The place, in the world.
        near: Vec3,
    },
    /// A `Mesh` or a collider gives no triangles.
    #[error("its triangles cannot be read: {0}")]
    Unreadable(&'static str),
    /// The ground that was found is more than a mesh can hold.
    #[error(transparent)]
    Mesh(#[from] MeshError),
}
