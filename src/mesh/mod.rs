//! Navigation meshes: ground in convex polygons, crossed at any angle.

mod base;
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
mod planner;
mod radius;
mod search;
mod sites;
mod surface;
mod terrain;
mod tiling;
mod view;

pub use error::MeshError;
pub use nav_mesh::NavMesh;
