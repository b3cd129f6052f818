//! Reading and writing maps.

mod bad_files;
mod bundled;
mod images;
pub mod ldtk;
mod ldtk_names;
pub mod nav_ron;
mod public_data;
mod saved_ids;
mod text;
pub mod tiled_json;
mod tiled_layouts;
mod tiled_names;
mod tiled_shapes;
pub mod tiled_walls;
