//! Reading and writing maps.

mod bad_files;
mod bundled;
mod images;
pub mod ldtk;
pub mod nav_ron;
mod public_data;
mod saved_ids;
mod text;
mod tiled_layouts;
pub mod tiled_walls;
