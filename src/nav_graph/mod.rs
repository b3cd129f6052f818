//! [`NavGraph`] and [`Navigator`]: the only code that asks which kind a map is.

mod cache_handle;
mod changes;
mod distance_field;
mod edits;
mod field_memory;
mod follower_field;
mod formation;
mod geometry;
mod goal_area;
#[cfg(feature = "mesh")]
mod grid_to_mesh;
mod ground;
mod growing_field;
mod indexing;
mod kinds;
mod links;
mod map;
#[cfg(all(feature = "mesh", feature = "gizmos"))]
mod mesh_edges;
mod navigator;
mod path_tree;
mod path_upkeep;
mod range;
mod reached_places;
mod searched_places;
mod thin_walls;

pub use distance_field::DistanceField;
pub(crate) use follower_field::FollowerField;
pub use indexing::IndexStatus;
pub(crate) use kinds::MapSurface;
pub(crate) use kinds::{Map, SearchCache};
pub use map::NavGraph;
pub use navigator::Navigator;
pub use path_tree::PathTree;
