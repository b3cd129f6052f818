//! How a flat map lies in the 3D world.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// The world plane that a map lies in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NavPlane {
    /// For 2D games. Height is Z.
    #[default]
    XY,
    /// For 3D games. Height is Y, and rows count towards −Z, Bevy's forward, so that a map seen from
    /// above reads as it was typed.
    XZ,
}

impl NavPlane {
    /// The direction in which height grows.
    pub fn up(self) -> Vec3 {
        match self {
            Self::XY => Vec3::Z,
            Self::XZ => Vec3::Y,
        }
    }

    /// A world point as the map is drawn: right and up, then its height.
    #[inline]
    pub fn to_map(self, point: Vec3) -> (Vec2, f32) {
        match self {
            Self::XY => (point.xy(), point.z),
            Self::XZ => (Vec2::new(point.x, -point.z), point.y),
        }
    }

    /// The inverse of [`Self::to_map`].
    #[inline]
    pub fn to_world(self, point: Vec2, height: f32) -> Vec3 {
        match self {
            Self::XY => point.extend(height),
            Self::XZ => Vec3::new(point.x, height, -point.y),
        }
    }

    /// The world point that a caller means by a `Vec2`: (x, y), or (x, z).
    pub(crate) fn lift(self, point: Vec2, height: f32) -> Vec3 {
        match self {
            Self::XY => point.extend(height),
            Self::XZ => Vec3::new(point.x, height, point.y),
        }
    }
}
