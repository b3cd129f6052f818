//! Navigation meshes: ground in convex polygons, crossed at any angle.

mod areas;
#[cfg(feature = "bake")]
mod bake;
mod base;
mod bins;
mod build;
mod changes;
mod error;
mod frame;
mod geometry;
mod ground;
mod inflate;
mod kind;
mod nav_mesh;
mod overlay;
mod placement;
mod planner;
mod radius;
mod search;
mod sites;
mod surface;
mod terrain;
mod tiling;
mod view;

pub(crate) use areas::Outline;
pub(crate) use areas::{Slopes, oriented};
#[cfg(feature = "bake")]
pub(crate) use bake::{Bake, Baker, Instance, Shape};
#[cfg(feature = "bake")]
pub use bake::{BakeError, BakeSettings};
pub use error::MeshError;
pub(crate) use frame::HeightLimits;
pub use nav_mesh::NavMesh;
#[cfg(feature = "gizmos")]
pub(crate) use view::EdgeKind;
